// A textarea over a painted copy of its text, which shows the file's line numbers, keywords and faults.
const editor = (() => {
  "use strict";
  const { byId, make } = review;
  const [typed, painted, scroller] = [byId("typed"), byId("painted"), byId("editor")];
  const TOKENS = /("(?:[^"\\]|\\.)*"?|#.*|\b(?:WORD|FORMS|SENSE|IF|THEN|OTHERWISE|CUES|ELSE|TEST|IS|LIST|AND|OR|NOT|IN|NEAR|WITHIN|PHRASE|ALWAYS)\b)/;
  let [shown, first] = [[], 1];

  function lineOf(text) {
    const classOf = (token) => ({ '"': "as-string", "#": "as-comment" })[token[0]] ?? "as-keyword";
    return make("div", {}, ...text.split(TOKENS).map((token, at) => (at % 2 ? make("span", { className: classOf(token) }, token) : token)));
  }

  // How many items two sequences share at their start, and then at their end.
  function shared(one, other) {
    const most = Math.min(one.length, other.length);
    let [head, tail] = [0, 0];
    while (head < most && one[head] === other[head]) head++;
    while (head + tail < most && one.at(-1 - tail) === other.at(-1 - tail)) tail++;
    return [head, tail];
  }

  function paint() {
    const lines = typed.value.split("\n");
    const [head, tail] = shared(shown, lines);
    for (let gone = shown.length - head - tail; gone > 0; gone--) painted.children[head].remove();
    const fresh = document.createDocumentFragment();
    for (const line of lines.slice(head, lines.length - tail)) fresh.append(lineOf(line));
    painted.insertBefore(fresh, painted.children[head] ?? null);
    shown = lines;
  }
  typed.addEventListener("input", paint);

  const offsetOf = (line) => shown.slice(0, line).reduce((sum, text) => sum + text.length + 1, 0);

  // Lines count from 0 here.
  function reveal(start, stop = start + 1) {
    for (const line of painted.querySelectorAll(".here")) line.classList.remove("here");
    const lines = [...painted.children].slice(start, stop);
    if (start < 0 || !lines.length) return;
    for (const line of lines) line.classList.add("here");
    const then = shown[stop - 1].search(/ THEN\b|$/);
    typed.selectionStart = typed.selectionEnd = offsetOf(stop - 1) + then;
    typed.focus({ preventScroll: true });
    scroller.scrollTop = lines[0].offsetTop - scroller.clientHeight / 3;
  }

  return {
    reveal,
    revealLine: (number) => reveal(number - first),
    text: () => typed.value,
    without: (start, stop) => shown.toSpliced(start, stop - start).join("\n"),
    load(text) {
      typed.value = text;
      paint();
    },
    // As if it were typed, so that Ctrl+Z takes it back. Nothing but execCommand reaches the undo history.
    change(text) {
      if (text === typed.value) return;
      const [before, after] = [[...typed.value], [...text]];
      const [line, rest] = shared(shown, text.split("\n"));
      const [head, tail] = shared(before, after);
      const length = (count) => before.slice(0, count).join("").length;
      const inserted = after.slice(head, after.length - tail).join("");
      typed.focus({ preventScroll: true });
      typed.setSelectionRange(length(head), length(before.length - tail));
      document.execCommand(inserted ? "insertText" : "delete", false, inserted);
      reveal(line, Math.max(line + 1, shown.length - rest));
      if (shown.length - rest === line) painted.children[line]?.classList.remove("here");
    },
    mark(firstLine, marks) {
      first = firstLine;
      painted.style.counterReset = `line ${first - 1}`;
      for (const line of painted.querySelectorAll("[data-mark]")) delete line.dataset.mark;
      for (const [number, severity] of Object.entries(marks)) painted.children[number - first]?.setAttribute("data-mark", severity);
    },
  };
})();
