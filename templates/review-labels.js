// The labeller: a key for each sense. A label is on disk before the next sentence shows; learning follows behind.
(() => {
  "use strict";
  const { byId, make, ask, latest, actions, follow } = review;
  const KEYS = "123456789abcdefghijklmnopqrstuvwxyz";
  const NEAR = 80; // characters
  const dialog = byId("labeller");
  let word = null;
  let queue = []; // [row, before, target, after]; the first is shown
  let state = { senses: [], done: 0, left: 0 };
  let turns = Promise.resolve();
  let isBusy = false;
  const untaught = new Set();

  // Requests that change the queue take turns, so that none works from an old one.
  const inTurn = (work) => (turns = turns.then(work));

  function take(answer) {
    if (answer.faults) byId("label-remarks").innerHTML = answer.faults;
    else state = answer;
    return !answer.faults;
  }

  // The words furthest from the target are fainter, so that the eye finds its place.
  function focused(before, target, after) {
    const start = before.length > NEAR ? before.lastIndexOf(" ", before.length - NEAR) + 1 : 0;
    const stop = after.includes(" ", NEAR) ? after.indexOf(" ", NEAR) : after.length;
    const far = (text) => make("span", { className: "far" }, text);
    return [far(before.slice(0, start)), before.slice(start), make("b", { className: "target" }, target), after.slice(0, stop), far(after.slice(stop))];
  }

  // A sense that is named like a key gets that key: else 1 would give the sense "2".
  function keys() {
    const names = state.senses.map(([name]) => name.toLowerCase());
    const free = [...KEYS].filter((key) => !names.includes(key));
    return names.map((name, at) => (/^[0-9a-z]$/.test(name) && names.indexOf(name) === at ? name : free.shift()));
  }

  function show() {
    const [, before, target, after] = queue[0] ?? [];
    const waiting = state.left ? "Choosing…" : "No sentence is left to label.";
    byId("label-text").replaceChildren(...(target ? focused(before, target, after) : [waiting]));
    byId("label-text").querySelector(".target")?.scrollIntoView({ block: "nearest" });
    byId("label-count").textContent = `${state.done.toLocaleString("en")} labelled, ${state.left.toLocaleString("en")} left`;
    const names = JSON.stringify(state.senses);
    if (byId("label-senses").shown === names) return;
    byId("label-senses").shown = names;
    const keyed = keys();
    byId("label-senses").replaceChildren(...state.senses.map(([name, description, colour], at) =>
      make("button", { type: "button", onclick: () => answer({ sense: name }) },
        make("kbd", { hidden: !keyed[at] }, keyed[at] ?? ""),
        make("span", { className: "sense", style: `--c:${colour}` }, name),
        make("span", { className: "note" }, description))));
  }

  // The sentence that is being read stays.
  const refill = () => inTurn(async () => {
    if (!take(await ask("suggest", { word }))) return;
    queue = [...queue.slice(0, 1), ...state.queue.filter(([row]) => row !== queue[0]?.[0])];
    show();
  });

  const learn = latest(async () => {
    for (const one of untaught) {
      untaught.delete(one);
      byId("label-learning").ariaBusy = true;
      const learned = await ask("learn", { word: one });
      byId("label-learning").ariaBusy = false;
      if (one !== word) continue;
      byId("label-remarks").innerHTML = learned.faults ?? learned.remarks;
      byId("label-learning").textContent = learned.said ?? "";
      if (dialog.open) await refill();
    }
    if (!dialog.open) follow();
  });

  // A key that comes before the next sentence shows was not meant for it.
  async function act(path, body, then) {
    if (isBusy) return;
    isBusy = true;
    await inTurn(async () => {
      const before = state.done;
      if (!take(await ask(path, { word, ...body }))) return;
      then();
      show();
      if (state.done === before) return;
      untaught.add(word);
      learn();
    });
    isBusy = false;
    if (!queue.length && state.left) refill();
  }

  function answer(body) {
    if (!queue.length) return;
    dialog.focus();
    act("label", { row: queue[0][0], ...body }, () => {
      const [, before, target, after] = queue.shift();
      const excerpt = `…${before.slice(-30)}${target}${after.slice(0, 30)}…`;
      byId("label-last").textContent = body.skip ? `Skipped: ${excerpt}` : `Saved as ${body.sense}: ${excerpt}`;
    });
  }

  Object.assign(actions, {
    async label(_, section) {
      await turns;
      [word, queue] = [section.id, []];
      byId("label-title").textContent = `Which sense of “${section.dataset.name}”?`;
      for (const id of ["label-senses", "label-remarks", "label-learning", "label-count"]) byId(id).replaceChildren();
      byId("label-senses").shown = null;
      byId("label-text").textContent = "Choosing the sentences that would teach the rules most…";
      dialog.showModal();
      dialog.focus();
      refill();
    },
    skip: () => answer({ skip: true }),
    undo: () => act("undo", {}, () => {
      queue.unshift(state.again);
      byId("label-last").textContent = "Your answer was taken back.";
    }),
  });

  dialog.addEventListener("keydown", (event) => {
    if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
    const [sense] = state.senses[keys().indexOf(event.key.toLowerCase())] ?? [];
    const special = { " ": event.target === dialog && actions.skip, Backspace: actions.undo, "+": () => byId("new-sense").focus() };
    const work = sense === undefined ? special[event.key] : () => answer({ sense });
    if (!work) return;
    event.preventDefault();
    if (!event.repeat) work();
  });
  byId("label-others").addEventListener("submit", (event) => {
    event.preventDefault();
    const sense = byId("new-sense").value.trim();
    byId("new-sense").value = "";
    if (sense) answer({ sense });
  });
  dialog.addEventListener("close", follow);
})();
