// The scenes in the menu. Each keeps the user's text, good or bad, for as long as the page is open.

import { builtInScene, builtInScenes } from "towline-wasm";

export interface Sheet {
  /** Its name in the menu, in the address and in messages. */
  readonly name: string;
  /** The file or built-in scene that it came from, if any. */
  readonly origin: string | undefined;
  /** What the editor holds. */
  text: string;
  /** The last text that loaded. */
  goodText?: string;
  /** The text as it came, or as it was last downloaded. */
  keptText: string;
  /** What to choose at first in the menus of the camera and of the hand. */
  readonly shot?: string;
  readonly target?: string;
}

const OPENINGS: Record<string, Pick<Sheet, "shot" | "target">> = {
  chase: { shot: "through Lens", target: "Hero" },
  convoy: { shot: "follow Car 3", target: "Tug" },
  docking: { shot: "follow Station", target: "Station" },
  frog: { target: "Log" },
  parade: { shot: "follow Knight" },
  railway: { target: "Lorry" },
  sentry: { target: "Drone" },
  ship: { shot: "follow Hull", target: "Hull" },
  stairs: { shot: "follow Knight" },
};

export function newSheet(name: string, text: string, origin?: string): Sheet {
  return { name, origin, text, keptText: text };
}

export function builtInSheets(): Sheet[] {
  return builtInScenes().map((name) => ({
    ...newSheet(name, builtInScene(name), name),
    ...OPENINGS[name],
  }));
}

/** A file's name that no sheet has yet, so that opening a file never costs the user a text. */
export function freshName(file: string, sheets: Sheet[]): string {
  const stem = file.replace(/\.[^.]*$/, "");
  for (let count = 1; ; count++) {
    const name = count === 1 ? `${stem}.json` : `${stem}-${count}.json`;
    if (!sheets.some((sheet) => sheet.name === name)) return name;
  }
}
