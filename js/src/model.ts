import type * as generated from "./generated/towline.js";
import { toBytes, toText } from "./input.js";
import { wasm } from "./module.js";
import type { Bytes, ModelContents, ModelOptions } from "./types.js";

const inner = new WeakMap<Model, generated.Model>();

/** The bones and clips of a glTF model, which any number of scenes and entities can share. */
export class Model implements ModelContents {
  readonly bones: ModelContents["bones"];
  readonly clips: ModelContents["clips"];
  /** Whether it has springs or node constraints of VRM, which `springs` in a `Model` component plays. */
  readonly hasSprings: boolean;

  /** Reads a `.glb`, `.gltf`, `.vrm` or `.vrma`. The options may be just its name. */
  constructor(bytes: Bytes, options: ModelOptions | string = {}) {
    const { name = "model", files = {} } =
      typeof options === "string" ? { name: options } : options;
    const [file, label] = [toBytes(bytes), toText(name, "a model's name")];
    const buffers = Object.entries(files).map(([path, bytes]) => [path, toBytes(bytes)] as const);
    const given = new (wasm().Files)();
    for (const [path, bytes] of buffers) given.add(path, bytes);
    const model = new (wasm().Model)(file, label, given);
    ({ bones: this.bones, clips: this.clips } = JSON.parse(model.contents()) as ModelContents);
    this.hasSprings = model.has_springs();
    inner.set(this, model);
  }

  /** The files that a model's buffers are in, relative to it. They go in the option `files`. */
  static bufferFiles(bytes: Bytes, name = "model"): string[] {
    return wasm().Model.buffer_files(toBytes(bytes), toText(name, "a model's name"));
  }

  /** The index of each humanoid bone, by its name in VRM 1.0, such as `leftHand`. Empty if it is no humanoid. */
  humanoidBones(): Record<string, number> {
    return JSON.parse(innerModel(this).humanoid_bones());
  }

  /** Gives back its memory without waiting for the garbage collector. Scenes that have it keep it. */
  free(): void {
    inner.get(this)?.free();
    inner.delete(this);
  }
}

/** @internal */
export function innerModel(model: Model): generated.Model {
  const found = inner.get(model);
  if (!found) throw new TypeError("expected a Model that has not been freed");
  return found;
}
