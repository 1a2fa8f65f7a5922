import type * as generated from "./generated/towline.js";
import { toBytes, toText } from "./input.js";
import { wasm } from "./module.js";
import type { Bytes, ModelContents } from "./types.js";

const inner = new WeakMap<Model, generated.Model>();

/** The bones and clips of a glTF model, which any number of scenes and entities can share. */
export class Model implements ModelContents {
  readonly bones: ModelContents["bones"];
  readonly clips: ModelContents["clips"];

  /** Reads a `.glb`, or a `.gltf` whose buffers are embedded. Messages call it `name`. */
  constructor(bytes: Bytes, name = "model") {
    const model = new (wasm().Model)(toBytes(bytes), toText(name, "a model's name"));
    ({ bones: this.bones, clips: this.clips } = JSON.parse(model.contents()) as ModelContents);
    inner.set(this, model);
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
