// Moving an entity with the pointer or the keys.

import { Mesh, MeshBasicMaterial, Plane, Raycaster, RingGeometry, Vector2, Vector3 } from "three";
import type { Figures } from "./figures.js";
import { element, setOptions } from "./page.js";
import type { Run } from "./run.js";
import type { View } from "./view.js";

/** The ring's radius, and one press of a key, as shares of the distance from the camera. */
const RING = 0.028;
const NUDGE = 0.015;
/** Pixels that a click may wander without being a drag. */
const SLACK = 4;
/** To the right, up and away from the camera. */
const KEYS: Record<string, [number, number, number]> = {
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyQ: [0, -1, 0],
  KeyE: [0, 1, 0],
  KeyS: [0, 0, -1],
  KeyW: [0, 0, 1],
};
/** The drivers that would put an entity straight back. */
const LET_GO = {
  Boom: null,
  Constraint: null,
  Follow: null,
  FreighterCar: null,
  OnRail: null,
  Tow: null,
};

export interface Playing {
  run: Run;
  figures: Figures;
}

export class Hand {
  readonly select = element("target", HTMLSelectElement);
  readonly #ring = new Mesh(
    new RingGeometry(0.88, 1, 40),
    new MeshBasicMaterial({ color: "#ffb347", depthTest: false, transparent: true, opacity: 0.9 }),
  );
  readonly #ray = new Raycaster();
  readonly #pressedAt = new Vector2();
  #grip: { plane: Plane; offset: Vector3; goal: Vector3 | undefined } | undefined;

  constructor(
    readonly view: View,
    readonly playing: () => Playing,
    readonly attempt: (action: () => void) => void,
  ) {
    view.world.add(this.#ring);
    // On the way down, so that a grab is known before the orbit hears of the press.
    view.canvas.parentElement?.addEventListener("pointerdown", (event) => this.#press(event), true);
    view.canvas.addEventListener("pointermove", (event) => this.#move(event));
    view.canvas.addEventListener("pointerup", (event) => this.#click(event));
    view.canvas.addEventListener("lostpointercapture", () => this.letGo());
    this.select.addEventListener("change", () => {
      view.isStale = true;
    });
  }

  get isHolding(): boolean {
    return this.#grip !== undefined;
  }

  list(names: string[]): void {
    setOptions(
      this.select,
      names.map((name) => [name, name]),
    );
  }

  letGo(): void {
    this.#grip = undefined;
    this.view.controls.enabled = true;
  }

  /** Keeps what is held under the pointer, whatever its velocity or its parent does. */
  hold(): void {
    if (this.#grip?.goal) this.#put(this.#grip.goal);
  }

  /** Puts the ring round the chosen entity. */
  mark(isShown: boolean): void {
    const [position, { eye }] = [this.#position(), this.view];
    this.#ring.visible = isShown && position !== undefined;
    if (!position) return;
    this.#ring.position.copy(position);
    this.#ring.quaternion.copy(eye.quaternion);
    this.#ring.scale.setScalar(RING * eye.position.distanceTo(position));
  }

  /** False if the key is not one that moves. */
  press(code: string): boolean {
    const [way, position, { eye }] = [KEYS[code], this.#position(), this.view];
    if (!way || !position) return false;
    const [right, { up }] = [
      new Vector3(1, 0, 0).applyQuaternion(eye.quaternion),
      this.view.camera,
    ];
    const length = NUDGE * eye.position.distanceTo(position);
    for (const [axis, direction] of [right, up, up.clone().cross(right)].entries()) {
      position.addScaledVector(direction, length * (way[axis] ?? 0));
    }
    this.#put(position);
    return true;
  }

  #position(): Vector3 | undefined {
    const pose = this.playing().run.scene.world(this.select.value);
    return pose && new Vector3(...pose.position);
  }

  #put(position: Vector3): void {
    const node = this.select.value;
    this.attempt(() =>
      this.playing().run.change((scene) => {
        scene.set(node, LET_GO);
        scene.run({ op: "deactivatePath", node });
        scene.run({ op: "cancelTweens", node });
        scene.run({ op: "blendTo", node, to: node, seconds: 0 });
        scene.setWorldPosition(node, position);
      }),
    );
  }

  #aim({ clientX, clientY }: PointerEvent): void {
    const { left, top, width, height } = this.view.canvas.getBoundingClientRect();
    const point = new Vector2(
      (2 * (clientX - left)) / width - 1,
      1 - (2 * (clientY - top)) / height,
    );
    this.#ray.setFromCamera(point, this.view.eye);
  }

  #nameUnderPointer(): string | undefined {
    const { figures } = this.playing();
    const [nearest] = this.#ray.intersectObject(figures.group);
    return nearest && figures.nameOf(nearest.object);
  }

  #isInRing(): boolean {
    const { position, scale, visible } = this.#ring;
    return visible && this.#ray.ray.distanceToPoint(position) < 1.3 * scale.x;
  }

  #press(event: PointerEvent): void {
    this.#pressedAt.set(event.clientX, event.clientY);
    this.#aim(event);
    const position = this.#position();
    if (event.button !== 0 || !event.isPrimary || !position || !this.#isInRing()) return;
    const facing = this.view.eye.getWorldDirection(new Vector3());
    const plane = new Plane().setFromNormalAndCoplanarPoint(facing, position);
    const touched = this.#ray.ray.intersectPlane(plane, new Vector3()) ?? position;
    this.#grip = { plane, offset: position.clone().sub(touched), goal: undefined };
    this.view.controls.enabled = false;
    this.view.canvas.setPointerCapture(event.pointerId);
  }

  #move(event: PointerEvent): void {
    this.#aim(event);
    if (!this.#grip) {
      if (event.buttons === 0) this.view.canvas.style.cursor = this.#isInRing() ? "grab" : "";
      return;
    }
    if (!this.#grip.goal && !this.#hasWandered(event)) return;
    const touched = this.#ray.ray.intersectPlane(this.#grip.plane, new Vector3());
    this.#grip.goal = touched?.add(this.#grip.offset) ?? this.#grip.goal;
    this.hold();
  }

  #click(event: PointerEvent): void {
    if (event.button !== 0 || this.#grip || this.#hasWandered(event)) return;
    this.#aim(event);
    this.select.value = this.#nameUnderPointer() ?? this.select.value;
    this.view.isStale = true;
  }

  #hasWandered({ clientX, clientY }: PointerEvent): boolean {
    return this.#pressedAt.distanceTo(new Vector2(clientX, clientY)) > SLACK;
  }
}
