// Plays the clips of a dropped file on the model that is on the stage.

import { Scene } from "towline-wasm";
import type { Asset } from "./asset.js";
import { Script } from "./script.js";
import type { Shelf } from "./shelf.js";

export function hasMesh({ gltf }: Asset): boolean {
  return !gltf || gltf.parser.json.meshes?.length > 0;
}

/** Bodies before the files that may lend them clips. */
export function bodiesFirst(assets: Asset[]): Asset[] {
  const rank = (asset: Asset) => Number(asset.model.clips.length > 0) + Number(!hasMesh(asset));
  return assets.toSorted((a, b) => rank(a) - rank(b));
}

/**
 * The text in which `wearer` plays the asset's first clip, or nothing if the asset is rather a model
 * to look at. One without a mesh is not, and so throws if its clips do not fit.
 */
export function withClipsOf(
  asset: Asset,
  script: Script,
  wearer: string,
  shelf: Shelf,
): string | undefined {
  const [src, { name, model }] = [script.modelOf(wearer), asset];
  const playable = model.clips.filter((clip) => clip.duration !== null);
  // A library often starts with a pose.
  const first = playable.find((clip) => (clip.duration ?? 0) > 0.5) ?? playable[0];
  if (src === undefined || !first || (hasMesh(asset) && !shelf.find(src))) return undefined;
  const index = model.clips.indexOf(first);
  // The choices of clips so far would hide the new one.
  const kept = new Script(script.without(({ node, op }) => node === wearer && op === "play"));
  const attempt = (prefix: string) => {
    const file = prefix ? { src: name, prefix } : name;
    const text = kept.withClips(wearer, file, prefix + (first.name || index));
    new Scene(text, { name, models: shelf.modelsFor(text) }).free();
    return text;
  };
  if (hasMesh(asset) && !first.name && shelf.find(src)?.model.clips.length) return undefined;
  const prefix = `${name.replace(/\.[^.]*$/, "")}/`;
  try {
    return attempt(first.name ? "" : prefix);
  } catch {
    // A model whose clips have the same names is another version of this one.
    return hasMesh(asset) ? undefined : attempt(prefix);
  }
}
