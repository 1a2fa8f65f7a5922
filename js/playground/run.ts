// One run of a scene, with its past. Stepping is deterministic, so snapshots now and then, and one
// after each change by hand, are enough to come back to any tick.

import type { Scene, SceneEvent, Snapshot } from "towline-wasm";

const TICKS_BETWEEN_KEYS = 30;
/** Nodes in all the snapshots together. The oldest go first. */
const KEPT_NODES = 400_000;
const MOST_KEYS = 2000;

interface Key {
  snapshot: Snapshot;
  isByHand: boolean;
}

export class Run {
  readonly firstTick: number;
  /** The latest tick that has been reached. */
  reached: number;
  /** Whether the scene as it stands has been changed by hand, and so is no longer the file's. */
  isByHand = false;
  lastEvent: SceneEvent | undefined;
  readonly #start: Snapshot;
  readonly #mostKeys: number;
  readonly #keys: Key[] = [];

  constructor(readonly scene: Scene) {
    this.firstTick = this.reached = scene.tick;
    this.#start = scene.snapshot();
    const nodes = Math.max(1, scene.matrices().length / 16);
    this.#mostKeys = Math.min(MOST_KEYS, Math.max(4, Math.floor(KEPT_NODES / nodes)));
    this.#keep();
  }

  get dt(): number {
    return this.scene.dt ?? 1 / 60;
  }

  /** The earliest tick that can be come back to. */
  get earliest(): number {
    return this.#keys[0]?.snapshot.tick ?? this.firstTick;
  }

  step(): void {
    const next = this.scene.tick + 1;
    const key = next <= this.reached ? this.#keyAt(next) : undefined;
    if (key?.isByHand && key.snapshot.tick === next) {
      this.#restore(key);
      return;
    }
    this.scene.step();
    this.lastEvent = this.scene.takeEvents().at(-1) ?? this.lastEvent;
    if (next <= this.reached) return;
    this.reached = next;
    if (next % TICKS_BETWEEN_KEYS === 0) this.#keep();
  }

  /** Goes to a tick, or as near as it gets in the time allowed. */
  seek(tick: number, milliseconds: number): void {
    const key = this.#keyAt(tick) ?? this.#keys[0];
    if (key && (tick < this.scene.tick || key.snapshot.tick > this.scene.tick)) {
      this.#restore(key);
      this.lastEvent = undefined;
    }
    const deadline = performance.now() + milliseconds;
    while (this.scene.tick < tick && performance.now() < deadline) this.step();
  }

  /** Changes the scene by hand. What had come after this tick is forgotten. */
  change(edit: (scene: Scene) => void): void {
    try {
      edit(this.scene);
    } finally {
      this.scene.placeFollowers();
      this.#forgetFrom(this.scene.tick);
      this.isByHand = true;
      this.reached = this.scene.tick;
      this.#keep();
    }
  }

  restart(): void {
    this.#forgetFrom(0);
    this.#restore({ snapshot: this.#start, isByHand: false });
    this.lastEvent = undefined;
    this.reached = this.firstTick;
    this.#keep();
  }

  free(): void {
    this.#forgetFrom(0);
    this.#start.free();
    this.scene.free();
  }

  #keyAt(tick: number): Key | undefined {
    return this.#keys.findLast((key) => key.snapshot.tick <= tick);
  }

  #keep(): void {
    this.#keys.push({ snapshot: this.scene.snapshot(), isByHand: this.isByHand });
    if (this.#keys.length > this.#mostKeys) this.#keys.shift()?.snapshot.free();
  }

  #restore(key: Key): void {
    this.scene.restore(key.snapshot);
    this.isByHand = key.isByHand;
  }

  #forgetFrom(tick: number): void {
    while ((this.#keys.at(-1)?.snapshot.tick ?? -1) >= tick) this.#keys.pop()?.snapshot.free();
  }
}
