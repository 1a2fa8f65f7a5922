// Reads a scene's text, and writes the changes made by hand into its timeline. The rest of the text,
// with its comments and layout, stays as it is.

import { getNodeValue, type Node, parseTree } from "jsonc-parser";
import type { Format } from "towline-wasm";

export type Change = Format.Command & { tick: number; node: string };

const MARK = "// by hand";
const AFTER_CHANGE = /,[ \t]*\/\/ by hand[ \t]*$/my;

/** The format reads names of components, fields and ops in any letter case, and in snake_case. */
function plain(word: string): string {
  return word.replaceAll("_", "").toLowerCase();
}

function field(object: Node | undefined, matches: (key: string) => boolean): Node | undefined {
  if (object?.type !== "object") return undefined;
  return object.children?.find(({ children }) => matches(children?.[0]?.value))?.children?.[1];
}

function at(node: Node | undefined, ...path: string[]): Node | undefined {
  return path.reduce((inner, name) => field(inner, (key) => plain(key) === name), node);
}

function oneLine(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(oneLine).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, part]) => `"${key}": ${oneLine(part)}`);
  return fields.length === 0 ? "{}" : `{ ${fields.join(", ")} }`;
}

/** A text that towline has accepted. */
export class Script {
  readonly #root: Node | undefined;
  readonly #timeline: Node | undefined;
  /** Each with the stretch of text from its brace to the end of its mark. */
  readonly #byHand: { change: Change; start: number; end: number }[] = [];

  constructor(readonly text: string) {
    this.#root = parseTree(text, [], { allowTrailingComma: true });
    this.#timeline = field(this.#root, (key) => plain(key) === "$timeline");
    for (const command of this.#timeline?.children ?? []) {
      AFTER_CHANGE.lastIndex = command.offset + command.length;
      if (!AFTER_CHANGE.test(text)) continue;
      const [start, end] = [command.offset, AFTER_CHANGE.lastIndex];
      this.#byHand.push({ change: getNodeValue(command), start, end });
    }
  }

  static hasChanges(text: string): boolean {
    return text.includes(MARK);
  }

  /** Whether the timeline has this very command by hand, at a tick from `first` to `last`. */
  has(command: Format.Command, first: number, last: number): boolean {
    return this.#byHand.some(({ change: { tick, ...rest } }) => {
      return first <= tick && tick <= last && oneLine(rest) === oneLine(command);
    });
  }

  /** Tells whether the entity may have a component or get an op. A saved state may hold any. */
  mentions(entity: string): (word: string) => boolean {
    if (!this.#root || field(this.#root, (key) => key === "$state")) return () => true;
    const words = new Set<string>();
    const own = field(this.#root, (key) => key === entity);
    const open: [Node, boolean][] = [[this.#root, false]];
    for (const [node, isInside] of open) {
      const subject = field(node, (key) => plain(key) === "node")?.value;
      const isAbout = subject === undefined ? isInside || node === own : subject === entity;
      if (isAbout && node.type === "string") words.add(plain(node.value));
      for (const child of node.children ?? []) open.push([child, isAbout]);
    }
    return (word) => words.has(plain(word));
  }

  /** The clip that the entity's `Model` or the timeline has last given its first layer by then. */
  clipAt(entity: string, tick: number): string | number | undefined {
    const clipIn = (node: Node | undefined) => at(node, "components", "model", "clip");
    let latest = { tick: 0, clip: clipIn(field(this.#root, (key) => key === entity))?.value };
    for (const command of this.#timeline?.children ?? []) {
      const when = at(command, "tick")?.value;
      if (at(command, "node")?.value !== entity || when > tick || when < latest.tick) continue;
      const clip = at(command, "layer")?.value
        ? undefined
        : (at(command, "clip") ?? clipIn(command));
      if (clip) latest = { tick: when, clip: clip.value };
    }
    return latest.clip ?? undefined;
  }

  /** The text with more changes. They come before the file's own commands, as a host's do. */
  with(changes: Change[]): string {
    if (changes.length === 0 || !this.#root) return this.text;
    const lines = changes.map((change) => `\n    ${oneLine(change)}, ${MARK}`).join("");
    const [timeline, last] = [this.#timeline, this.#root.children?.at(-1)];
    if (!timeline) {
      const end = last ? last.offset + last.length : this.#root.offset + 1;
      return this.#splice(end, end, `${last ? "," : ""}\n  "$timeline": [${lines}\n  ]`);
    }
    if (timeline.type !== "array") {
      return this.#splice(timeline.offset, timeline.offset + timeline.length, `[${lines}\n  ]`);
    }
    const place = this.#byHand.at(-1)?.end ?? timeline.offset + 1;
    return this.#splice(
      place,
      place,
      /[\r\n]/.test(this.text[place] ?? "") ? lines : `${lines}\n  `,
    );
  }

  /** The `src` of the entity's own `Model`, if the text gives it one. */
  modelOf(entity: string): string | undefined {
    return at(this.#model(entity), "src")?.value;
  }

  /** The text in which that model has one more file of clips, and starts with `clip`. */
  withClips(entity: string, file: string | Format.ClipsFrom, clip: string | number): string {
    const model = this.#model(entity) as Node;
    const [files, old] = [at(model, "clipsfrom"), at(model, "clip")];
    const entries = oneLine([...((files && getNodeValue(files)) ?? []), file]);
    const src = at(model, "src") as Node;
    const put = (node: Node | undefined, key: string, value: string): [number, number, string] => {
      const end = (node ?? src).offset + (node ?? src).length;
      return node ? [node.offset, end, value] : [end, end, `, "${key}": ${value}`];
    };
    const edits = [put(old, "clip", oneLine(clip)), put(files, "clipsFrom", entries)];
    // From the end, so that the places stay right.
    edits.sort(([a], [b]) => b - a);
    return edits.reduce(
      (text, [start, end, value]) => text.slice(0, start) + value + text.slice(end),
      this.text,
    );
  }

  #model(entity: string): Node | undefined {
    return at(
      field(this.#root, (key) => key === entity),
      "components",
      "model",
    );
  }

  /** The text without some of its changes by hand. */
  without(isUnwanted: (change: Change) => boolean): string {
    let [kept, place] = ["", 0];
    for (const { change, start, end } of this.#byHand) {
      if (!isUnwanted(change)) continue;
      kept += this.text.slice(place, start).trimEnd();
      place = end;
    }
    return kept + this.text.slice(place);
  }

  #splice(start: number, end: number, inserted: string): string {
    return this.text.slice(0, start) + inserted + this.text.slice(end);
  }
}
