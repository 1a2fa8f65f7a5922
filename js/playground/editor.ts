// A text area with line numbers, which marks the line of an error.

import { TowlineError } from "towline-wasm";
import { element, messageOf, onClick, setText } from "./page.js";

const TYPING_PAUSE_MS = 350;
const MOST_WARNINGS = 20;
/** Characters. A browser takes seconds to make a longer change one that can be undone. */
const MOST_UNDOABLE = 20_000;

export class Editor {
  readonly #area = element("text", HTMLTextAreaElement);
  readonly #gutter = element("gutter", HTMLElement);
  readonly #fault = element("fault", HTMLElement);
  readonly #goTo = element("go-to", HTMLButtonElement);
  readonly #warnings = element("warnings", HTMLElement);
  #place: { line: number; column: number } | undefined;
  #timer: number | undefined;
  #isChanging = false;

  /** `onInput` hears of every key, and `onPause` of the end of a burst of them. */
  constructor(
    onInput: (text: string) => void,
    readonly onPause: () => void,
  ) {
    this.#area.addEventListener("input", () => {
      if (this.#isChanging) return;
      onInput(this.#area.value);
      this.#layOut();
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.finishTyping(), TYPING_PAUSE_MS);
    });
    this.#area.addEventListener("scroll", () => this.#layOut());
    new ResizeObserver(() => this.#layOut()).observe(this.#area);
    onClick("go-to", () => this.#moveCaretToFault());
  }

  get hasError(): boolean {
    return this.#area.ariaInvalid === "true";
  }

  /** Tells of what has been typed now, without waiting for the pause. */
  finishTyping(): void {
    if (this.#stopTimer()) this.onPause();
  }

  /** Makes the text another as one step of the browser's undo, and scrolls to where it differs. */
  change(text: string): void {
    const [area, old, focused] = [this.#area, this.#area.value, document.activeElement];
    const most = Math.min(old.length, text.length);
    let [start, tail] = [0, 0];
    while (start < most && old[start] === text[start]) start++;
    while (start + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const inserted = text.slice(start, text.length - tail);
    // Only execCommand keeps the undo history. It needs the focus, which must raise no keyboard.
    [this.#isChanging, area.inputMode] = [true, "none"];
    area.setSelectionRange(start, old.length - tail);
    area.focus({ preventScroll: true });
    if (inserted.length < MOST_UNDOABLE) document.execCommand("insertText", false, inserted);
    if (area.value !== text) area.value = text;
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
    if (focused !== area) area.blur();
    [this.#isChanging, area.inputMode] = [false, ""];
    const line = text.slice(0, start + inserted.length).split("\n").length;
    area.scrollTo(0, line * this.#rowHeight - area.clientHeight / 2);
    this.#layOut();
  }

  show(text: string): void {
    this.#stopTimer();
    this.#area.value = text;
    this.#area.setSelectionRange(0, 0);
    this.#area.scrollTo(0, 0);
    this.showError(undefined);
  }

  showError(error: unknown): void {
    const { line, column = 1 } = error instanceof TowlineError ? error : {};
    this.#place = line === undefined ? undefined : { line, column };
    setText("problem", error === undefined ? "" : messageOf(error));
    this.#area.ariaInvalid = String(error !== undefined);
    this.#fault.hidden = this.#goTo.hidden = !this.#place;
    this.#goTo.textContent = `Go to line ${line}`;
    this.#layOut();
  }

  clearWarnings(): void {
    this.#warnings.replaceChildren();
  }

  /** A replay gives the same warnings again, and they are shown once. */
  addWarnings(warnings: string[]): void {
    for (const warning of warnings) {
      const shown = [...this.#warnings.children];
      if (shown.length >= MOST_WARNINGS) return;
      if (shown.some((item) => item.textContent === warning)) continue;
      this.#warnings.appendChild(document.createElement("li")).textContent = warning;
    }
  }

  /** True if it was running. */
  #stopTimer(): boolean {
    const timer = this.#timer;
    clearTimeout(timer);
    this.#timer = undefined;
    return timer !== undefined;
  }

  get #rowHeight(): number {
    return Number.parseFloat(getComputedStyle(this.#area).lineHeight);
  }

  /** Numbers only the lines in view, since a file may have a million. */
  #layOut(): void {
    const [row, { scrollTop, clientHeight, value }] = [this.#rowHeight, this.#area];
    const first = Math.floor(scrollTop / row);
    const lines = value.split("\n").length;
    const length = Math.max(0, Math.min(lines - first, Math.ceil(clientHeight / row) + 1));
    const digits = String(lines).length;
    const numbers = Array.from({ length }, (_, place) => `${first + place + 1}`.padStart(digits));
    this.#gutter.textContent = numbers.join("\n");
    this.#gutter.style.top = `${first * row - scrollTop}px`;
    this.#fault.style.top = `${((this.#place?.line ?? 1) - 1) * row - scrollTop}px`;
  }

  #moveCaretToFault(): void {
    if (!this.#place) return;
    const { line, column } = this.#place;
    const lines = this.#area.value.split("\n", line);
    // Columns count characters, and a caret counts UTF-16 units.
    const start = [...(lines.pop() ?? "")].slice(0, column - 1).join("");
    const offset = [...lines, start].join("\n").length;
    this.#area.focus();
    this.#area.setSelectionRange(offset, offset);
    this.#area.scrollTop = (line - 1) * this.#rowHeight - this.#area.clientHeight / 2;
  }
}
