// The models that the user has opened, each read by towline for its bones and by three.js for its mesh.

import { Box3, LoadingManager, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Model } from "towline-wasm";
import { messageOf } from "./page.js";

export interface Asset {
  model: Model;
  /** Missing if three.js cannot read it. The bones are drawn then. */
  gltf: GLTF | undefined;
  complaint: string;
}

const draco = new DRACOLoader().setDecoderPath({
  js: "draco/draco_wasm_wrapper.js",
  wasm: "draco/draco_decoder.wasm",
});

function loader(): GLTFLoader {
  // A model may name any address for a texture or a buffer. Only what it holds itself is read.
  const manager = new LoadingManager().setURLModifier((url) =>
    /^(blob|data):/i.test(url) ? url : "data:,",
  );
  return new GLTFLoader(manager).setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
}

export class Shelf {
  readonly #assets = new Map<string, Asset>();

  /** Replaces a model of the same name, unless the file is bad. */
  async add(file: File): Promise<Asset> {
    const bytes = await file.arrayBuffer();
    const asset: Asset = { model: new Model(bytes, file.name), gltf: undefined, complaint: "" };
    try {
      asset.gltf = await loader().parseAsync(bytes, "");
    } catch (error) {
      asset.complaint = `${file.name}: only its bones are drawn: ${messageOf(error)}`;
    }
    this.#assets.set(file.name, asset);
    return asset;
  }

  /** As it is now, for a scene that must keep the models that it was opened with. */
  copy(): Shelf {
    const copy = new Shelf();
    for (const [name, asset] of this.#assets) copy.#assets.set(name, asset);
    return copy;
  }

  /** A browser gives files without their folders, so a `src` is matched by its last part. */
  find(src: string): Asset | undefined {
    return this.#assets.get(src) ?? this.#assets.get(src.split(/[/\\]/).at(-1) ?? "");
  }

  /** The models that a scene's text may mean, by `src` or `glbSrc`. */
  modelsFor(text: string): Record<string, Model> {
    const models = new Map<string, Model>();
    for (const [, quoted = ""] of text.matchAll(/src"\s*:\s*("(?:[^"\\]|\\.)*")/gi)) {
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
export function showcase(src: string, { model, gltf }: Asset): string {
  const box = gltf?.scene ? new Box3().setFromObject(gltf.scene, true) : new Box3();
  const size = Math.max(...box.getSize(new Vector3()).toArray());
  const hasSize = size > 0 && Number.isFinite(size);
  const scale = hasSize ? Number((2 / size).toPrecision(2)) : 1;
  const y = hasSize ? Number((-box.min.y * scale).toFixed(3)) : 0;
  const index = model.clips.findIndex((clip) => clip.duration !== null);
  const clip = index < 0 ? "" : `, "clip": ${JSON.stringify(model.clips[index]?.name || index)}`;
  return `// towline moves the bones, and three.js only skins the mesh.
{
  "Model": {
    "components": {
      "Transform": { "y": ${y}, "sx": ${scale}, "sy": ${scale}, "sz": ${scale} },
      "Model": { "src": ${JSON.stringify(src)}${clip} }
    }
  }
}
`;
}
