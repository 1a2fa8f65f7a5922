// The models that the user has opened, and the files that go with them.

import { Box3, Vector3 } from "three";
import type { Model } from "towline-wasm";
import { type Asset, lastPart, readAsset } from "./asset.js";
import { messageOf } from "./page.js";

/** A model's file, with the buffers and textures that it names, by their names. */
interface Source {
  file: File;
  parts: Map<string, File>;
  named: Set<string>;
}

const STRING = /"(?:[^"\\]|\\.)*"/.source;
/** The value of a field that names files. */
const NAMING = new RegExp(
  `(?<=src"\\s*:\\s*)${STRING}|(?<=clips_?from"\\s*:\\s*)\\[(?:${STRING}|[^"\\]])*`,
  "gi",
);

async function isModel(file: File): Promise<boolean> {
  if (/\.(glb|gltf|vrm|vrma)$/i.test(file.name)) return true;
  return (await file.slice(0, 4).text().catch(String)) === "glTF";
}

export class Shelf {
  readonly #assets = new Map<string, Asset>();
  readonly #sources = new Map<string, Source>();
  /** Files that no model has named yet. */
  readonly #spares = new Map<string, File>();

  /**
   * Takes models and their other files, together or in any order. A model replaces one of the same
   * name, unless it is bad.
   */
  async add(files: File[]): Promise<{ assets: Asset[]; complaints: string[] }> {
    const areModels = await Promise.all(files.map(isModel));
    const parts = files.filter((_, place) => !areModels[place]);
    for (const part of parts) this.#spares.set(lastPart(part.name), part);
    const dropped = files.filter((_, place) => areModels[place]);
    // Many models call their buffer scene.bin, so one that comes with a model is only that model's.
    const sources =
      dropped.length > 0 ? dropped.map((file) => this.#renew(file)) : this.#takers(parts);

    const [assets, complaints] = [[] as Asset[], [] as string[]];
    for (const source of sources) {
      try {
        const asset = await readAsset(source.file, (name) => this.#part(source, name));
        this.#assets.set(asset.name, asset);
        assets.push(asset);
        if (asset.complaint) complaints.push(asset.complaint);
      } catch (error) {
        complaints.push(messageOf(error));
      }
    }
    for (const { named } of sources) for (const name of named) this.#spares.delete(name);
    // A model that could not be read has not named its textures yet.
    const strays = assets.length < sources.length ? [] : parts;
    for (const { name } of strays.filter(({ name }) => this.#spares.has(lastPart(name)))) {
      complaints.push(
        `${name}: not a scene or a glTF model. It is kept for a model that names it.`,
      );
    }
    return { assets, complaints };
  }

  #renew(file: File): Source {
    const parts = this.#sources.get(file.name)?.parts ?? new Map();
    const source = { file, parts, named: new Set<string>() };
    this.#sources.delete(file.name);
    this.#sources.set(file.name, source);
    return source;
  }

  /** For each file, the latest model that names it. */
  #takers(parts: File[]): Source[] {
    const sources = [...this.#sources.values()];
    const taker = ({ name }: File) =>
      sources.findLast(({ named }) => named.has(lastPart(name))) ?? [];
    return [...new Set(parts.flatMap(taker))];
  }

  #part({ parts, named }: Source, name: string): File | undefined {
    named.add(name);
    const file = this.#spares.get(name) ?? parts.get(name);
    if (file) parts.set(name, file);
    return file;
  }

  /** As it is now, for a scene that must keep the models that it was opened with. */
  copy(): Shelf {
    const copy = new Shelf();
    for (const [name, asset] of this.#assets) copy.#assets.set(name, asset);
    return copy;
  }

  /** A browser gives files without their folders, so a `src` is matched by its last part. */
  find(src: string): Asset | undefined {
    return this.#assets.get(src) ?? this.#assets.get(lastPart(src));
  }

  /** The models that a scene's text may mean, by `src`, `glbSrc` or `clipsFrom`. */
  modelsFor(text: string): Record<string, Model> {
    const models = new Map<string, Model>();
    const naming = text.match(NAMING) ?? [];
    for (const quoted of naming.flatMap((value) => value.match(new RegExp(STRING, "g")) ?? [])) {
      try {
        const src: string = JSON.parse(quoted);
        const asset = this.find(src);
        if (asset) models.set(src, asset.model);
      } catch {
        // towline says what is wrong with the string, and where.
      }
    }
    return Object.fromEntries(models);
  }
}

/** A scene in which the model plays its first clip, about two units across, on the ground. */
export function showcase({ name, model, gltf }: Asset): string {
  const box = gltf?.scene ? new Box3().setFromObject(gltf.scene, true) : new Box3();
  const size = Math.max(...box.getSize(new Vector3()).toArray());
  const hasSize = size > 0 && Number.isFinite(size);
  const scale = hasSize ? Number((2 / size).toPrecision(2)) : 1;
  const y = hasSize ? Number((-box.min.y * scale).toFixed(3)) : 0;
  const index = model.clips.findIndex((clip) => clip.duration !== null);
  let more = index < 0 ? "" : `, "clip": ${JSON.stringify(model.clips[index]?.name || index)}`;
  // An avatar has no clips, and its hair hangs still until something moves it.
  if (model.clips.length === 0 && model.hasSprings && "hips" in model.humanoidBones()) {
    more = `, "clipsFrom": [{ "src": "builtin:knight", "prefix": "knight/" }], "clip": "knight/run"`;
  }
  if (model.hasSprings) more += `, "springs": true`;
  // VRM 0.x faces the other way.
  const turn = gltf?.parser.json.extensions?.VRM ? `, "qy": 1, "qw": 0` : "";
  return `// towline moves the bones, and three.js only skins the mesh.
{
  "Model": {
    "components": {
      "Transform": { "y": ${y}, "sx": ${scale}, "sy": ${scale}, "sz": ${scale}${turn} },
      "Model": { "src": ${JSON.stringify(name)}${more} }
    }
  }
}
`;
}
