// Joins the menu of scenes, the editor and the user's files to the player. The text is all there is
// to a scene: whatever the user does to it is written there, and run from there.

import { init, Scene } from "towline-wasm";
import { nameInAddress, showInAddress } from "./address.js";
import type { Asset } from "./asset.js";
import { crowdOf } from "./crowd.js";
import { onFiles, textOf } from "./drop.js";
import { Editor } from "./editor.js";
import { bodiesFirst, hasMesh, withClipsOf } from "./lending.js";
import { element, messageOf, notify, onClick, setOptions } from "./page.js";
import { Player } from "./player.js";
import { Proof } from "./proof.js";
import { Script } from "./script.js";
import { builtInSheets, freshName, newSheet, type Sheet } from "./sheets.js";
import { Shelf, showcase } from "./shelf.js";

onClick("dismiss", () => notify(""));
window.addEventListener("keydown", ({ key }) => key === "Escape" && notify(""));
await init().catch((error: unknown) => {
  notify(`towline could not be loaded: ${messageOf(error)}`);
  throw error;
});

const FIRST_SCENE = "sentry";
const sheets = builtInSheets();
const shelf = new Shelf();
const proof = new Proof();
const player = new Player(shelf, readText, editText);
const editor = new Editor((text) => Object.assign(sheet, { text }), applyText);
const menu = element("scenes", HTMLSelectElement);
const forget = element("forget", HTMLButtonElement);
const named = (name: string) => sheets.find((each) => each.name === name);
let sheet = named(FIRST_SCENE) as Sheet;
/** The `src` of each model that the playing scene was given. */
let modelFiles: string[] = [];
let script = new Script("{}");

/** Takes the scene's warnings before the player looks ahead in it. */
function load(text: string): Scene {
  const models = shelf.modelsFor(text);
  const scene = new Scene(text, { name: sheet.name, models });
  sheet.goodText = text;
  modelFiles = Object.keys(models);
  forget.hidden = !Script.hasChanges(text);
  editor.clearWarnings();
  editor.addWarnings(scene.takeWarnings());
  return scene;
}

/** Marks the error, if the editor's text has one. */
function loadText(): Scene | undefined {
  try {
    const scene = load(sheet.text);
    editor.showError(undefined);
    return scene;
  } catch (error) {
    editor.showError(error);
    return undefined;
  }
}

/** The stage is empty if the sheet has never loaded, or if its models no longer suit it. */
function loadLastGoodText(): Scene {
  try {
    return load(sheet.goodText ?? "{}");
  } catch {
    return load("{}");
  }
}

/** A sheet always reaches the editor, whether or not it loads. */
function choose(next: Sheet, isVisit = true): void {
  player.hand.letGo();
  sheet = next;
  setOptions(
    menu,
    sheets.map(({ name }) => [name, name]),
  );
  menu.value = sheet.name;
  showInAddress(sheet.name, isVisit);
  proof.hideSaved();
  editor.show(sheet.text);
  player.open(loadText() ?? loadLastGoodText(), sheet.shot, sheet.target);
}

function followAddress(): void {
  const name = nameInAddress();
  const found = named(name || FIRST_SCENE) ?? named(name.toLowerCase());
  choose(found ?? sheet, false);
  if (!found) notify(`There is no scene ${name} here. If it is a file of yours, drop it again.`);
}

/** A text that does not load leaves the last good scene playing. */
function applyText(): void {
  player.hand.letGo();
  const scene = loadText();
  if (!scene) return;
  notify("");
  player.replace(scene);
}

function readText(): Script {
  if (script.text !== sheet.goodText) script = new Script(sheet.goodText ?? "{}");
  return script;
}

function editText(edit: (script: Script) => string): void {
  editor.finishTyping();
  if (editor.hasError) throw new Error("Mend the JSON first, since changes are written into it.");
  const text = edit(readText());
  if (text === sheet.text) return;
  try {
    player.rerun(load(text));
  } catch (error) {
    // The scene on the screen may have run some of what could not be written.
    player.rerun(loadLastGoodText());
    throw error;
  }
  sheet.text = text;
  editor.change(text);
}

function addSheet(file: string, text: string, origin?: string): Sheet {
  const added = newSheet(freshName(file, sheets), text, origin);
  sheets.push(added);
  proof.know(added);
  return added;
}

/** Plays its clips on the model that is there, or else shows it. Gives what the user should know. */
function openAsset(asset: Asset): string[] {
  if (Object.values(shelf.modelsFor(sheet.text)).includes(asset.model)) {
    applyText();
    return [];
  }
  editor.finishTyping();
  const wearer = element("wearer", HTMLSelectElement).value;
  let [text, complaints]: [string | undefined, string[]] = [undefined, []];
  try {
    if (!editor.hasError) text = withClipsOf(asset, readText(), wearer, shelf);
  } catch (error) {
    complaints = [`${asset.name} does not play on ${wearer}: ${messageOf(error)}`];
  }
  if (text === undefined) {
    choose(addSheet(asset.name, showcase(asset)));
    return complaints;
  }
  const own = hasMesh(asset) ? [addSheet(asset.name, showcase(asset))] : [];
  sheet.text = text;
  choose(sheet, false);
  return own.map(
    ({ name }) =>
      `The clips of ${asset.name} play on ${wearer}. Its own model is ${name}, in the menu.`,
  );
}

/** Models come first, since the scenes among the files may name them. */
async function openFiles(files: File[]): Promise<void> {
  const scenes = files.filter(({ name }) => /\.jsonc?$/i.test(name));
  const { assets, complaints } = await shelf.add(files.filter((file) => !scenes.includes(file)));
  for (const asset of scenes.length === 0 ? bodiesFirst(assets) : []) {
    complaints.push(...openAsset(asset));
  }
  for (const file of scenes) {
    try {
      choose(addSheet(file.name, await textOf(file), file.name));
    } catch (error) {
      complaints.push(messageOf(error));
    }
  }
  if (complaints.length > 0) notify(complaints.join("\n"));
}

function showProof(): void {
  if (editor.hasError) proof.withhold("is not of this JSON, which has an error");
  else if (player.hand.isMoving) proof.withhold("can be checked once you let go");
  else if (player.isBehind || sheet.text !== sheet.goodText)
    proof.withhold("is from before the edit");
  else proof.show(sheet, player.playing.run, modelFiles);
}

for (const each of sheets) proof.know(each);
menu.addEventListener("change", () => choose(named(menu.value) ?? sheet));
window.addEventListener("hashchange", followAddress);
onFiles((files) => void openFiles(files));
onClick("forget", () => player.rewrite((text) => text.without(() => true)));
onClick("crowd", () => {
  const [{ figures }, wearer] = [player.playing, element("wearer", HTMLSelectElement).value];
  choose(addSheet("crowd", crowdOf(figures.scene, wearer, figures.objectOf(wearer))));
});
onClick("download", () => proof.downloadText(sheet));
onClick("save", () => {
  try {
    proof.saveState(sheet, player.playing.run.scene, modelFiles);
  } catch (error) {
    notify(messageOf(error));
  }
});
window.addEventListener("beforeunload", (event) => {
  if (sheets.some(({ text, keptText }) => text !== keptText)) event.preventDefault();
});

followAddress();
let lastFrame = performance.now();
requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame);
  player.advance(Math.max(0, now - lastFrame) / 1000);
  lastFrame = now;
  editor.addWarnings(player.playing.run.scene.takeWarnings());
  showProof();
});
