// Joins the menu of scenes, the editor and the user's files to the player.

import { init, Scene } from "towline-wasm";
import { Editor } from "./editor.js";
import { download, element, messageOf, notify, onClick, setOptions, setText } from "./page.js";
import { Player } from "./player.js";
import {
  argumentFor,
  builtInSheets,
  fileName,
  freshName,
  newSheet,
  type Sheet,
  shellWord,
  stateName,
} from "./sheets.js";
import { Shelf, showcase } from "./shelf.js";

await init().catch((error: unknown) => {
  notify(`towline could not be loaded: ${messageOf(error)}`);
  throw error;
});

const FIRST_SCENE = "sentry";
const sheets = builtInSheets();
const shelf = new Shelf();
const player = new Player(shelf);
const editor = new Editor((text) => Object.assign(sheet, { text }), applyText);
const menu = element("scenes", HTMLSelectElement);
const picker = element("files", HTMLInputElement);
const named = (name: string) => sheets.find((each) => each.name === name);
let sheet = (named(location.hash.slice(1)) ?? named(FIRST_SCENE)) as Sheet;

function open(name: string, text: string): Scene {
  return new Scene(text, { name, models: shelf.modelsFor(text) });
}

/** Takes the scene's warnings before the player looks ahead in it. */
function begin(scene: Scene): Scene {
  editor.clearWarnings();
  editor.addWarnings(scene.takeWarnings());
  return scene;
}

function choose(next: Sheet, scene = open(next.name, next.goodText)): void {
  sheet = next;
  setOptions(
    menu,
    sheets.map(({ name }) => [name, name]),
  );
  menu.value = sheet.name;
  editor.show(sheet.text);
  player.open(begin(scene), sheet.shot, sheet.target);
  if (sheet.text !== sheet.goodText) applyText();
}

/** A text that does not load leaves the last good scene playing. */
function applyText(): void {
  try {
    player.replace(begin(open(sheet.name, sheet.text)));
    sheet.goodText = sheet.text;
    editor.showError(undefined);
  } catch (error) {
    editor.showError(error);
  }
}

function addSheet(file: string, text: string): void {
  const added = newSheet(freshName(file, sheets), text);
  const scene = open(added.name, text);
  sheets.push(added);
  choose(added, scene);
}

/** As the command reads it: UTF-16 if it has that mark, and otherwise UTF-8. */
function textOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name}: ${reader.error?.message}`));
    reader.readAsText(file);
  });
}

/** Models come first, since the scenes among the files may name them. */
async function openFiles(files: File[]): Promise<void> {
  const isScene = (file: File) => /\.jsonc?$/i.test(file.name);
  const scenes = files.filter(isScene);
  const complaints: string[] = [];
  for (const file of [...files.filter((file) => !isScene(file)), ...scenes]) {
    try {
      if (isScene(file)) {
        addSheet(file.name, await textOf(file));
        continue;
      }
      const asset = await shelf.add(file);
      if (asset.complaint) complaints.push(asset.complaint);
      if (scenes.length > 0) continue;
      if (Object.values(shelf.modelsFor(sheet.text)).includes(asset.model)) applyText();
      else addSheet(file.name, showcase(file.name, asset));
    } catch (error) {
      complaints.push(messageOf(error));
    }
  }
  if (complaints.length > 0) notify(complaints.join(" — "));
}

function showProof(): void {
  const { isByHand, scene, firstTick } = player.playing.run;
  const [file, ticks] = isByHand
    ? [stateName(sheet), 0]
    : [argumentFor(sheet), scene.tick - firstTick];
  setText(
    "proof-words",
    isByHand ? "after your changes. Save the state, and run" : "equals that of",
  );
  setText("command", `towline run ${shellWord(file)} --ticks ${ticks} --digest`);
  editor.addWarnings(scene.takeWarnings());
}

function orNotify(action: () => void): void {
  try {
    action();
  } catch (error) {
    menu.value = sheet.name;
    notify(messageOf(error));
  }
}

menu.addEventListener("change", () => orNotify(() => choose(named(menu.value) ?? sheet)));
onClick("open", () => picker.click());
onClick("download", () => download(fileName(sheet), sheet.text));
onClick("save", () => orNotify(() => download(stateName(sheet), player.playing.run.scene.save())));
picker.addEventListener("change", () => {
  void openFiles([...(picker.files ?? [])]);
  picker.value = "";
});
for (const type of ["dragover", "dragleave", "drop"] as const) {
  window.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") void openFiles([...event.dataTransfer.files]);
  });
}
window.addEventListener("beforeunload", (event) => {
  if (sheets.some(({ text, firstText }) => text !== firstText)) event.preventDefault();
});

choose(sheet);
let lastFrame = performance.now();
requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame);
  if (player.advance(Math.max(0, now - lastFrame) / 1000)) showProof();
  lastFrame = now;
});
