// The rules, at a fixed step. Nothing here draws.

import { Quaternion, Vector3 } from "three";
import { type Handle, type Model, Scene } from "towline-wasm";
import { cast, ground, RISE } from "./level.js";

export const DT = 1 / 60;
export const MOST_BULLETS = 32;

const SPEED = 1.5;
const UP = new Vector3(0, 1, 0);
const FEET = ["foot_l", "foot_r"];

export interface Input {
  /** From −1 to 1, as the camera sees it. */
  ahead: number;
  right: number;
  yaw: number;
  pitch: number;
  fire: boolean;
}

export class Game {
  readonly scene: Scene;
  /** The oldest first. */
  readonly bullets: Handle[] = [];
  readonly #hero: Handle;
  readonly #position = new Vector3();
  readonly #facing = new Quaternion();
  #pace = 0;
  #nextShot = 0;

  constructor(knight: Model) {
    const scene = new Scene({}, { models: { knight } });
    this.scene = scene;
    this.#hero = scene.spawn("Hero", { Transform: {}, Model: { src: "knight", clip: "walk" } });
    const knees = { entity: this.#hero, offset: new Vector3(0, 0.5, 2) };
    const legs = FEET.map((bone) => {
      const foothold = scene.spawn(bone, { Transform: {} });
      return { bone, target: { entity: foothold }, pole: knees };
    });
    scene.set(this.#hero, { Reach: legs });
    scene.spawn("Staff", { Transform: { z: 0.2 }, Parent: { entity: "Hero", socket: "hand_r" } });
    scene.spawn("Camera", {
      Transform: {},
      Axes: { forward: "-z" },
      Boom: { target: { entity: "Hero", offset: [0, 1.3, 0] }, length: 4.5, halfLife: 0.06 },
    });
    scene.cast = cast;
  }

  tick(input: Input): void {
    const { scene } = this;
    this.#walk(input);
    scene.set("Camera", { Boom: { yaw: input.yaw, pitch: input.pitch } });
    scene.beginStep(DT);
    this.#plantFeet();
    scene.finishStep();

    for (const { kind, handle, layer } of scene.takeEvents()) {
      if (kind === "despawned") this.bullets.splice(this.bullets.indexOf(handle), 1);
      if (kind === "clipFinished") scene.run({ op: "stopLayer", node: handle, layer, fade: 0.2 });
    }
    if (input.fire && scene.tick >= this.#nextShot) this.#fire();
  }

  #walk({ ahead, right, yaw }: Input): void {
    const wish = new Vector3(-right, 0, ahead).applyAxisAngle(UP, yaw).normalize();
    const next = this.#position.clone().addScaledVector(wish, SPEED * this.#pace * DT);
    const front = next.clone().addScaledVector(wish, 0.3);
    const rise = ground(front.x, front.z) - ground(next.x, next.z);
    const walks = wish.length() > 0 && rise < 1.5 * RISE;
    if (walks) {
      this.#position.copy(next);
      this.#facing.slerp(new Quaternion().setFromAxisAngle(UP, Math.atan2(wish.x, wish.z)), 0.2);
    }
    this.#pace += (Number(walks) - this.#pace) * 0.15;
    this.scene.setPosition(this.#hero, this.#position);
    this.scene.setRotation(this.#hero, this.#facing);
    this.scene.run({ op: "setLayer", node: this.#hero, weight: this.#pace });
  }

  /** In mid-step the clip has posed the legs and the rigs have not, so these are the feet on a flat floor. */
  #plantFeet(): void {
    const [scene, hips] = [this.scene, this.#position];
    const under = ground(hips.x, hips.z);
    const heights = FEET.map((foot) => {
      const [x = 0, y = 0, z = 0] = scene.socket(this.#hero, foot)?.subarray(12) ?? [];
      const found = ground(x, z);
      const height = Math.abs(found - under) < 2.5 * RISE ? found : under;
      scene.setPosition(foot, [x, height + y - hips.y, z]);
      return height;
    });
    // He sinks to the lower foot, and the other knee bends.
    hips.y += (Math.min(...heights) - 0.03 - hips.y) * 0.25;
    scene.setPosition(this.#hero, hips);
  }

  #fire(): void {
    const { scene } = this;
    this.#nextShot = scene.tick + 6;
    if (!scene.layer(this.#hero, 1)) {
      const upperBody = { layer: 1, mode: "override", mask: "chest" } as const;
      scene.run({ op: "play", node: "Hero", clip: "throw", loop: false, fade: 0.1, ...upperBody });
    }
    const [x, y, z] = scene.pointToWorld("Staff", [0, 0, 0.6]) ?? [];
    const far = scene.pointToWorld(this.#hero, [0, 1.5, 25]) ?? [0, 0, 0];
    const bullet = scene.spawn({
      Transform: { x, y, z },
      Paths: { flight: { waypoints: [{ to: far }], speed: 12, active: true } },
      On: [{ event: "pathComplete", do: { op: "despawn" } }],
    });
    this.bullets.push(bullet);
  }
}
