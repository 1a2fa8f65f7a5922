// The scenes in the menu. Each keeps the user's text, good or bad, for as long as the page is open.

import { builtInScene, builtInScenes } from "towline-wasm";

export interface Sheet {
  /** Its name in the menu and in messages. */
  readonly name: string;
  /** What the editor holds. */
  text: string;
  /** The last text that loaded. */
  goodText: string;
  readonly firstText: string;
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
};

export function newSheet(name: string, text: string): Sheet {
  return { name, text, goodText: text, firstText: text };
}

export function builtInSheets(): Sheet[] {
  return builtInScenes().map((name) => ({
    ...newSheet(name, builtInScene(name)),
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

export function fileName({ name }: Sheet): string {
  return name.endsWith(".json") ? name : `${name}.json`;
}

export function stateName(sheet: Sheet): string {
  return fileName(sheet).replace(/(\.state)?\.json$/, ".state.json");
}

/** What `towline run` takes for the scene that is playing. */
export function argumentFor(sheet: Sheet): string {
  return sheet.goodText === sheet.firstText ? sheet.name : fileName(sheet);
}

/** One word for a POSIX shell, since people paste the command. */
export function shellWord(name: string): string {
  const path = name.startsWith("-") ? `./${name}` : name;
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
