// What the desk and the labeller share: asking the server, and keeping the report in step with the file.
// All tagging is the server's. All markup comes from its templates, escaped there.
const review = (() => {
  "use strict";
  const POLL = 1000; // milliseconds
  const byId = (id) => document.getElementById(id);
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const GONE = '<div class="fault is-error"><b>The review has stopped.</b> Copy any unsaved rules before you start it again.</div>';

  async function ask(path, body) {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    try {
      const response = await fetch(path + location.search, options);
      if (response.ok) return await response.json();
      if (response.status !== 403) return { faults: `<div class="fault is-error">The request failed (${response.status}).</div>` };
    } catch {}
    return { faults: GONE };
  }

  // Runs `work` once more after the latest call, and never twice at a time.
  function latest(work) {
    let [running, wanted] = [null, false];
    async function run() {
      try {
        while (wanted) {
          wanted = false;
          await work();
        }
      } finally {
        running = null;
      }
    }
    return () => {
      wanted = true;
      return (running ??= run());
    };
  }

  const actions = {};
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-do]");
    if (button) actions[button.dataset.do](button, button.closest(".word"));
  });

  async function refresh(anchor) {
    const { section, overview } = await ask("section", { word: anchor });
    if (!section) return false;
    const opened = [...byId(anchor).querySelectorAll("details[id][open]")].map((one) => one.id);
    const top = scrollY;
    byId(anchor).outerHTML = section;
    for (const id of opened) byId(id)?.setAttribute("open", "");
    const fresh = new DOMParser().parseFromString(overview, "text/html");
    const parts = ["#overview .lead", "#overview .cards", "#basis", ".weakest"];
    const columns = (page) => [...page.querySelectorAll("[data-sort]")].map((one) => one.dataset.sort).join();
    // The first labels give the table new columns. That takes a new page, unless someone is at work in this one.
    if (columns(fresh) === columns(document)) parts.push(`tr[data-word="${anchor}"]`);
    else if (!document.querySelector("dialog[open], #desk[data-used]")) location.reload();
    for (const part of parts) {
      document.querySelector(part)?.replaceChildren(...(fresh.querySelector(part)?.childNodes ?? []));
    }
    scrollTo({ top });
    return true;
  }

  let version = "";
  const follow = latest(async () => {
    const shown = new Map([...document.querySelectorAll("[data-stamp]")].map((one) => [one.closest(".word").id, one.dataset.stamp]));
    const state = await ask("state", { version, words: [...shown.keys()].join(" ") });
    if (byId("alarm").shown !== state.faults) {
      byId("alarm").innerHTML = (byId("alarm").shown = state.faults) ?? "";
      version = ""; // the file may come back just as it was, and the desk must hear of that
    }
    if (state.faults || state.version === version) return;
    version = state.version;
    document.dispatchEvent(new Event("filechange"));
    for (const [anchor, stamp] of shown) if (state.stamps[anchor] !== stamp && !(await refresh(anchor))) version = "";
  });
  // The labeller hides the report, and changes the file with every key.
  setInterval(() => document.hidden || byId("labeller")?.open || follow(), POLL);

  function addButtons() {
    for (const source of document.querySelectorAll(".step .source:not(:has(button))")) {
      const number = Number(source.closest(".step").querySelector(".number").textContent) || 0;
      for (const [name, action] of [["Edit", "locate"], ["Try without", "remove"]].slice(0, number ? 2 : 1)) {
        const button = make("button", { type: "button" }, name);
        Object.assign(button.dataset, { do: action, number });
        source.append(button);
      }
    }
  }
  addButtons();
  new MutationObserver((changes) => {
    addButtons();
    if (changes.some((change) => !change.removedNodes.length)) version = ""; // a packed word was opened, and may be old
  }).observe(byId("sections"), { childList: true });

  return { byId, make, ask, latest, actions, follow };
})();
