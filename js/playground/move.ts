// One drag, or one press of the keys, as commands for the timeline. They also run at once, so that the
// scene answers before its text has been written and run again.

import { Vector3 } from "three";
import type { Format, Scene } from "towline-wasm";
import type { Change, Script } from "./script.js";

/** A drag is written as one glide for each of these. */
export const GLIDE_TICKS = 6;
/** Moves that come this close together need to stop the entity's drivers only once. */
const FREE_TICKS = 300;
/** The components that would put an entity straight back. */
const DRIVERS = ["Boom", "Constraint", "Follow", "FreighterCar", "OnRail", "Tow"];

type Command = Format.Command & { node: string };

export function isMove(change: Change): boolean {
  if (change.op === "set") return DRIVERS.some((name) => name in change.components);
  return ["moveTo", "deactivatePath", "stopBlend"].includes(change.op);
}

/** What takes an entity from its drivers, and has not been done just now. */
export function release(script: Script, node: string, tick: number): Command[] {
  const mentions = script.mentions(node);
  const drivers = DRIVERS.filter(mentions);
  const components = Object.fromEntries(drivers.map((name) => [name, null]));
  const commands: Command[] = [];
  if (drivers.length > 0) commands.push({ op: "set", node, components });
  if (mentions("Paths")) commands.push({ op: "deactivatePath", node });
  if (mentions("blendTo")) commands.push({ op: "stopBlend", node });
  return commands.filter((command) => !script.has(command, tick - FREE_TICKS, tick));
}

export class Move {
  readonly changes: Change[] = [];
  #nextTick = 0;
  #lastGoal = "";

  /** `goal` is in the world, and `unit` is a length that is small in this scene. */
  constructor(
    readonly node: string,
    public goal: Vector3,
    readonly unit: number,
    readonly first: Command[],
  ) {}

  /** Keeps the entity gliding to the goal, whatever its velocity or its parent does. */
  beforeStep(scene: Scene, dt: number): void {
    if (scene.tick >= this.#nextTick) this.glide(scene, dt);
  }

  /** Sets off for the goal in the next tick, unless the entity is there, is on its way or is dead. */
  glide(scene: Scene, dt: number): void {
    const { node } = this;
    const pose = scene.world(node);
    if (!pose) return;
    const to = this.#localGoal(scene);
    if (scene.tick < this.#nextTick && `${to}` === this.#lastGoal) return;
    this.#nextTick = scene.tick + GLIDE_TICKS;
    const isThere = this.goal.distanceTo(new Vector3(...pose.position)) < 0.1 * this.unit;
    if (isThere && this.changes.length > 0) return;
    const seconds = Number((GLIDE_TICKS * dt).toPrecision(3));
    const glide: Command = { op: "moveTo", node, to, seconds };
    this.#lastGoal = `${to}`;
    for (const command of [...this.first.splice(0), glide]) {
      scene.run(command);
      this.changes.push({ tick: scene.tick + 1, ...command });
    }
  }

  /** The scene knows what the entity inherits, so it does the sum. No more digits than can be seen. */
  #localGoal(scene: Scene): [number, number, number] {
    const before = scene.snapshot();
    try {
      scene.setWorldPosition(this.node, this.goal);
      const [local, world] = [scene.local(this.node), scene.world(this.node)];
      const scale = Math.hypot(...(world?.scale ?? [])) / Math.hypot(...(local?.scale ?? [])) || 1;
      const digits = Math.min(20, Math.max(0, 1 - Math.floor(Math.log10(this.unit / scale))));
      const [x = 0, y = 0, z = 0] = local?.position.map((part) => +part.toFixed(digits)) ?? [];
      return [x, y, z];
    } finally {
      scene.restore(before);
      before.free();
    }
  }
}
