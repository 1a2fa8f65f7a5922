// The command that prints the page's digest, and the files that it needs. A download is named by its
// contents, so that an older one can never be taken for it.

import type { Scene } from "towline-wasm";
import { download, element, setText } from "./page.js";
import type { Run } from "./run.js";
import type { Sheet } from "./sheets.js";

/** FNV-1a. */
function hash(parts: Iterable<number>): string {
  let sum = 0x811c9dc5;
  for (const part of parts) sum = Math.imul(sum ^ part, 0x01000193);
  return (sum >>> 0).toString(16).padStart(8, "0");
}

/** Without what an earlier download added, and with nothing that a browser would rewrite. */
function stem({ name }: Sheet): string {
  const bare = name.replace(/(-[0-9a-f]{8})?(\.state)?\.json$/, "");
  return bare.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 48);
}

/** One word for a POSIX shell, since people paste the command. */
function shellWord(name: string): string {
  const path = name.startsWith("-") ? `./${name}` : name;
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

function command(file: string, ticks: number): string {
  return `towline run ${shellWord(file)} --ticks ${ticks} --digest`;
}

function beside(models: string[]): string {
  return models.length === 0 ? "" : `in a folder that has ${models.join(", ")}`;
}

export class Proof {
  /** The text that the command finds under each name. */
  readonly #known = new Map<string, string>();
  readonly #line = element("proof", HTMLElement);
  #hashed = { text: "", hash: hash([]) };

  /** The sheet is as it came from its file or built-in scene. */
  know({ origin, text }: Sheet): void {
    if (origin !== undefined) this.#known.set(origin, text);
  }

  /** The run is of the sheet's text, and `models` are the files that it reads. */
  show(sheet: Sheet, { scene, firstTick }: Run, models: string[]): void {
    const { origin, text } = sheet;
    const file = origin && this.#known.get(origin) === text ? origin : this.#fileName(sheet);
    const isThere = this.#known.get(file) === text;
    setText("proof-words", isThere ? "equals that of" : "can be checked: press Download, and run");
    setText("command", command(file, scene.tick - firstTick));
    setText("proof-models", beside(models));
    this.#line.style.minHeight = "";
  }

  /** Says why no command gives the digest. */
  withhold(reason: string): void {
    // The view must not change its size under a drag.
    this.#line.style.minHeight ||= `${this.#line.offsetHeight}px`;
    setText("proof-words", reason);
    setText("command", "");
    setText("proof-models", "");
  }

  downloadText(sheet: Sheet): void {
    const file = this.#fileName(sheet);
    download(file, sheet.text);
    this.#known.set(file, sheet.text);
    sheet.keptText = sheet.text;
  }

  /** The digest of what was saved stays on the page while the scene plays on. */
  saveState(sheet: Sheet, scene: Scene, models: string[]): void {
    const bytes = scene.save();
    const file = `${stem(sheet)}-${hash(bytes)}.state.json`;
    download(file, bytes);
    setText("saved-tick", `${scene.tick}`);
    setText("saved-digest", scene.digest());
    setText("saved-command", command(file, 0));
    setText("saved-models", beside(models));
    element("saved", HTMLElement).hidden = false;
  }

  hideSaved(): void {
    element("saved", HTMLElement).hidden = true;
  }

  #fileName(sheet: Sheet): string {
    const { text } = sheet;
    if (this.#hashed.text !== text) {
      this.#hashed = { text, hash: hash(new TextEncoder().encode(text)) };
    }
    return `${stem(sheet)}-${this.#hashed.hash}.json`;
  }
}
