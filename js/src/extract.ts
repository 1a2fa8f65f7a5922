import type * as generated from "./generated/towline.js";

const inner = new WeakMap<Extract, generated.Extract>();

/** An entity and all that it owns, in mid-motion, from `Scene.extract`. Any scene can insert it, any number of times. */
export class Extract {
  /** @internal */
  constructor(extract: generated.Extract) {
    inner.set(this, extract);
  }

  /** Gives back its memory without waiting for the garbage collector. */
  free(): void {
    inner.get(this)?.free();
    inner.delete(this);
  }
}

/** @internal */
export function innerExtract(extract: Extract): generated.Extract {
  const found = inner.get(extract);
  if (!found) throw new TypeError("expected an Extract that has not been freed");
  return found;
}
