// A text area with line numbers, which marks the line of an error.

import { TowlineError } from "towline-wasm";
import { element, messageOf, onClick, setText } from "./page.js";

const TYPING_PAUSE_MS = 350;
const MOST_WARNINGS = 20;

export class Editor {
  readonly #area = element("text", HTMLTextAreaElement);
  readonly #gutter = element("gutter", HTMLElement);
  readonly #fault = element("fault", HTMLElement);
  readonly #goTo = element("go-to", HTMLButtonElement);
  readonly #warnings = element("warnings", HTMLElement);
  #place: { line: number; column: number } | undefined;
  #timer = 0;

  /** `onInput` hears of every key, and `onPause` of the end of a burst of them. */
  constructor(onInput: (text: string) => void, onPause: () => void) {
    this.#area.addEventListener("input", () => {
      onInput(this.#area.value);
      this.#layOut();
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(onPause, TYPING_PAUSE_MS);
    });
    this.#area.addEventListener("scroll", () => this.#layOut());
    new ResizeObserver(() => this.#layOut()).observe(this.#area);
    onClick("go-to", () => this.#moveCaretToFault());
  }

  show(text: string): void {
    clearTimeout(this.#timer);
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
