// The desk: one word's draft at a time, tried on the data as it is typed. Each word keeps its own draft.
(() => {
  "use strict";
  const { byId, make, ask, latest, actions, follow } = review;
  const PAUSE = 30; // milliseconds after a key
  const drafts = new Map();
  let draft = null; // { word, base, text }
  let asked = {}; // { sentence, sense } or { record }
  let conflict = null;
  let proposal = null;
  const isEdited = (one) => one.text.trimEnd() !== one.base.trimEnd();

  function showState(saying) {
    byId("desk-state").textContent = saying ?? (isEdited(draft) ? "Not saved yet" : "");
    byId("save").disabled = byId("revert").disabled = !isEdited(draft);
  }

  function showTab(name) {
    for (const tab of document.querySelectorAll("[data-tab]")) {
      tab.ariaPressed = tab.dataset.tab === name;
      byId(`tab-${tab.dataset.tab}`).hidden = tab.dataset.tab !== name;
    }
    if (name === "sentence") explain();
  }

  function showTrouble(answer) {
    conflict = answer.conflict ? answer : null;
    byId("remarks").innerHTML = answer.conflict ?? answer.faults ?? answer.remarks;
    byId("results").classList.toggle("stale", !answer.runs);
    if (!answer.runs) byId("results").scrollTop = 0;
  }

  // An answer about a draft that has changed since is dropped; a newer one is on its way.
  async function askAbout(path, more) {
    const sent = { ...draft };
    const answer = await ask(path, { ...sent, ...more });
    return Object.keys(sent).every((key) => sent[key] === draft[key]) ? answer : null;
  }

  const tryOut = latest(async () => {
    const answer = await askAbout("trial");
    if (!answer) return;
    if (answer.conflict && !isEdited(draft)) return adopt(answer.theirs, answer.theirs);
    showTrouble(answer);
    if (answer.marks) editor.mark(answer.first, answer.marks);
    if (!answer.runs) return;
    byId("tab-effect").innerHTML = answer.effect;
    const counts = [["fixed", "+"], ["broken", "−"]].map(([kind, sign]) => [kind, sign, document.querySelector(`.tally .${kind} dd`)?.textContent ?? "0"]);
    byId("gain").replaceChildren(...counts.filter((one) => one[2] !== "0").map(([kind, sign, count]) => make("span", { className: `tag ${kind}` }, sign + count)));
    if (!byId("tab-sentence").hidden) explain();
  });

  const explain = latest(async () => {
    const question = asked;
    const answer = question.record || question.sentence?.trim() ? await askAbout("why", question) : { html: "" };
    if (!answer || question !== asked) return;
    proposal = answer.mended ? { from: draft.text, to: answer.mended } : null;
    byId("why").innerHTML = answer.html ?? (byId("results").matches(".stale") ? "" : answer.faults ?? "");
    if (answer.others) byId("why").append(make("p", { className: "note" }, "This is the word’s first occurrence. Put another in [brackets] to see that."));
  });

  function adopt(base, text) {
    Object.assign(draft, { base, text });
    if (editor.text() !== text) editor.load(text);
    showState();
    tryOut();
  }

  // The page narrows for the desk; `button` stays where it was clicked.
  async function open(section, button) {
    if (!drafts.has(section.id)) {
      const block = await ask("block", { word: section.id });
      if (block.faults) return !(byId("alarm").innerHTML = byId("alarm").shown = block.faults);
      drafts.set(section.id, { word: section.id, base: block.text, text: block.text });
    }
    if (draft?.word !== section.id) {
      [draft, asked] = [drafts.get(section.id), {}];
      byId("sentence").value = "";
      for (const id of ["why", "tab-effect", "remarks", "gain"]) byId(id).replaceChildren();
      byId("desk-title").textContent = section.dataset.name;
      editor.load(draft.text);
      byId("editor").scrollTop = 0;
    }
    const { top } = button.getBoundingClientRect();
    byId("desk").hidden = false;
    byId("desk").dataset.used = "";
    scrollBy(0, button.getBoundingClientRect().top - top);
    showState();
    await tryOut();
    return true;
  }

  async function locate(button, section) {
    if (!(await open(section, button))) return null;
    showTab("effect");
    const lines = await askAbout("locate", { number: Number(button.dataset.number) });
    if (lines?.stop) return lines;
    if (lines) showTrouble({ ...lines, runs: !byId("results").matches(".stale") });
    return null;
  }

  Object.assign(actions, {
    async edit(button, section) {
      if (!(await open(section, button))) return;
      showTab("effect");
      byId("typed").focus({ preventScroll: true });
    },
    async try(button, section) {
      if (!(await open(section, button))) return;
      showTab("sentence");
      byId("sentence").focus();
    },
    async locate(button, section) {
      const lines = await locate(button, section);
      if (lines) editor.reveal(lines.start, lines.stop);
    },
    async remove(button, section) {
      const lines = await locate(button, section);
      if (lines) editor.change(editor.without(lines.start, lines.stop));
    },
    async fix(button) {
      const { record } = button.dataset; // the button may be a copy, in the drawer
      byId("drawer").close();
      const section = document.querySelector(`.word [data-record="${record}"]`).closest(".word");
      if (!(await open(section, button))) return;
      [asked, byId("sentence").value] = [{ record }, ""];
      byId("why").replaceChildren();
      showTab("sentence");
    },
    accept() {
      if (proposal?.from !== draft.text) return;
      showTab("effect");
      editor.change(proposal.to);
    },
    async combine() {
      await tryOut(); // so that the last keys are in it
      if (!conflict) return;
      const { theirs, merged } = conflict;
      editor.change(merged);
      adopt(theirs, merged);
    },
    revert() {
      editor.change(draft.base);
    },
    async save() {
      if (!isEdited(draft)) return;
      const [saving, sent] = [draft, draft.text];
      const answer = await ask("save", saving);
      if (answer.text) Object.assign(saving, { base: answer.text, text: saving.text === sent ? answer.text : saving.text });
      if (saving !== draft) return;
      if (!answer.text) {
        showTrouble(answer);
        return showState("Not saved: see below");
      }
      adopt(draft.base, draft.text);
      if (!isEdited(draft)) showState("Saved");
      follow();
    },
    close() {
      byId("desk").hidden = true;
      byId(draft.word).querySelector("[data-do=edit]").focus({ preventScroll: true });
    },
  });

  let timer;
  const soon = (work) => {
    clearTimeout(timer);
    timer = setTimeout(work, PAUSE);
  };
  byId("typed").addEventListener("input", () => {
    draft.text = editor.text();
    showState();
    soon(tryOut);
  });
  byId("sentence").addEventListener("input", (event) => {
    asked = { sentence: event.target.value };
    explain();
  });
  byId("desk").addEventListener("click", (event) => {
    const { tab, line, sense } = event.target.closest("button")?.dataset ?? {};
    if (tab) showTab(tab);
    if (line) editor.revealLine(Number(line));
    if (sense) {
      asked = { ...asked, sense };
      explain();
    }
  });
  document.addEventListener("keydown", (event) => {
    if (byId("desk").hidden || document.querySelector("dialog[open]")) return;
    if (event.key === "Escape" && !event.isComposing) actions.close();
    if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      actions.save();
    }
  });
  document.addEventListener("filechange", () => draft && tryOut());
  addEventListener("beforeunload", (event) => [...drafts.values()].some(isEdited) && event.preventDefault());
})();
