// A textarea with numbered lines that can be marked. Behind it lies an unseen
// copy of its text, a block for each line, which wraps just as the text does.

import { element, setText } from "./ui.js";

export class Sheet {
  constructor(area, backdrop) {
    Object.assign(this, { area, backdrop });
    area.onbeforeinput = (event) => this.#keepIndent(event);
  }

  /** Starts a new line as deep as the one before. Unlike setRangeText, execCommand can be undone. */
  #keepIndent(event) {
    if (event.inputType !== "insertLineBreak") return;
    const [indent] = this.area.value.slice(0, this.area.selectionStart).split("\n").at(-1).match(/^ */);
    if (indent && document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  }

  /** Replaces a stretch of the text as typing would, so that it can be undone. */
  replace({ start, end, text }) {
    this.area.focus();
    this.area.setSelectionRange(start, end);
    document.execCommand("insertText", false, text);
  }

  /** Brings the copy up to date with the text. */
  layOut() {
    const lines = this.area.value.split("\n");
    const blocks = [...this.backdrop.children];
    lines.forEach((line, i) => setText(blocks[i] ?? this.backdrop.appendChild(element("div")), line));
    for (const spare of blocks.slice(lines.length)) spare.remove();
  }

  /** Shows each fault beside its line. */
  mark(faults) {
    const blocks = this.backdrop.children;
    for (const block of this.backdrop.querySelectorAll("[data-fault]")) delete block.dataset.fault;
    for (const { line, field = "", message } of faults.filter((fault) => fault.line)) {
      // A line may hold several fields, and a message goes on from its field's name.
      const words = `${field.split(".").at(-1)} ${message}`.trim();
      const { dataset } = blocks[Math.min(line, blocks.length) - 1];
      dataset.fault = dataset.fault ? `${dataset.fault} · ${words}` : words;
    }
  }

  /** Puts the caret at the end of a line, counted from 1. */
  goTo(line = 1) {
    const end = this.area.value.split("\n", line).join("\n").length;
    this.area.setSelectionRange(end, end);
    this.area.focus({ preventScroll: true });
    this.backdrop.children[line - 1]?.scrollIntoView({ block: "center" });
  }
}
