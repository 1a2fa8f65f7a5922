// One run of a scene, with its past. Stepping is deterministic, so snapshots now and then are enough
// to come back to any tick.

import type { Scene, SceneEvent, Snapshot } from "towline-wasm";

/** Nodes in all the snapshots together. Past that, every other snapshot goes. */
const KEPT_NODES = 400_000;
const MOST_KEYS = 2000;

interface Key {
  snapshot: Snapshot;
  lastEvent: SceneEvent | undefined;
}

export class Run {
  readonly firstTick: number;
  /** The latest tick that has been reached. */
  reached: number;
  lastEvent: SceneEvent | undefined;
  readonly #mostKeys: number;
  #keys: Key[] = [];
  #ticksBetweenKeys = 30;

  constructor(readonly scene: Scene) {
    this.firstTick = this.reached = scene.tick;
    const nodes = Math.max(1, scene.matrices().length / 16);
    this.#mostKeys = Math.min(MOST_KEYS, Math.max(4, Math.floor(KEPT_NODES / nodes)));
    this.#keep();
  }

  get dt(): number {
    return this.scene.dt ?? 1 / 60;
  }

  /** A tick that fails throws, and leaves the scene at the end of the tick before. */
  step(): void {
    const { tick } = this.scene;
    try {
      this.scene.step();
    } catch (error) {
      this.#restore(this.#keyAt(tick));
      while (this.scene.tick < tick) this.step();
      throw error;
    }
    this.lastEvent = this.scene.takeEvents().at(-1) ?? this.lastEvent;
    if (tick < this.reached) return;
    this.reached = tick + 1;
    if ((this.reached - this.firstTick) % this.#ticksBetweenKeys === 0) this.#keep();
  }

  /** Goes toward a tick for the time allowed. True once it is there, or at its start if that is later. */
  seek(tick: number, milliseconds: number): boolean {
    const key = this.#keyAt(tick);
    if (tick < this.scene.tick || key.snapshot.tick > this.scene.tick) this.#restore(key);
    const deadline = performance.now() + milliseconds;
    while (this.scene.tick < tick && performance.now() < deadline) this.step();
    return this.scene.tick >= tick;
  }

  free(): void {
    for (const { snapshot } of this.#keys) snapshot.free();
    this.scene.free();
  }

  #keyAt(tick: number): Key {
    return this.#keys.findLast((key, place) => place === 0 || key.snapshot.tick <= tick) as Key;
  }

  #keep(): void {
    this.#keys.push({ snapshot: this.scene.snapshot(), lastEvent: this.lastEvent });
    if (this.#keys.length <= this.#mostKeys) return;
    for (const [place, { snapshot }] of this.#keys.entries()) if (place % 2 === 1) snapshot.free();
    this.#keys = this.#keys.filter((_, place) => place % 2 === 0);
    this.#ticksBetweenKeys *= 2;
  }

  #restore({ snapshot, lastEvent }: Key): void {
    this.scene.restore(snapshot);
    this.lastEvent = lastEvent;
  }
}
