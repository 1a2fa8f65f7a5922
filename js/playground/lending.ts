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
 * The text in which `wearer` plays a clip of the asset, or nothing if the asset is rather a model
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
  // The view is framed on this clip, so it had best be an upright one.
  const first = playable.find((clip) => /^walk/i.test(clip.name)) ?? playable[0];
  if (src === undefined || !first) return undefined;
  // A model whose clips all have the names of this one's is another version of it.
  const own = shelf.find(src)?.model.clips.map((clip) => clip.name);
  if (hasMesh(asset) && model.clips.every((clip) => own?.includes(clip.name) ?? true))
    return undefined;
  const index = model.clips.indexOf(first);
  // The choices of clips so far would hide the new one.
  const kept = new Script(script.without(({ node, op }) => node === wearer && op === "play"));
  const attempt = (prefix: string) => {
    const file = prefix ? { src: name, prefix } : name;
    const text = kept.withClips(wearer, file, prefix + (first.name || index));
    new Scene(text, { name, models: shelf.modelsFor(text) }).free();
    return text;
  };
  const prefix = `${name.replace(/\.[^.]*$/, "")}/`;
  for (const each of first.name ? ["", prefix] : [prefix]) {
    try {
      return attempt(each);
    } catch (error) {
      if (each && !hasMesh(asset)) throw error;
    }
  }
  return undefined;
}
