import { wrongType } from "./input.js";
import type { Cast, Triple } from "./types.js";

/** Lends the user's cast to WebAssembly, through which no exception may pass. */
export class Caster {
  readonly #cast: Cast;
  #failure: { error: unknown } | undefined;

  constructor(cast: Cast) {
    if (typeof cast !== "function") throw wrongType("cast", "a function", cast);
    this.#cast = cast;
  }

  /** The numbers are those of `stepping.rs`. A cast that fails hits nothing. */
  cast(numbers: Float64Array): number | undefined {
    const [camera = 0, target, ...rest] = numbers;
    const [origin, direction] = [rest.slice(0, 3) as Triple, rest.slice(3, 6) as Triple];
    const [length = 0, radius = 0] = rest.slice(6);
    try {
      const probe = { camera, target: target || undefined, origin, direction, length, radius };
      const hit = this.#cast(probe) ?? undefined;
      if (hit === undefined || (typeof hit === "number" && !Number.isNaN(hit))) return hit;
      throw wrongType("what a cast gives", "a distance or null", hit);
    } catch (error) {
      this.#failure ??= { error };
      return undefined;
    }
  }

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }
}
