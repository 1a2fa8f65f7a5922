// Moving an entity with the pointer or the keys.

import { Mesh, MeshBasicMaterial, Plane, Raycaster, RingGeometry, Vector2, Vector3 } from "three";
import { GLIDE_TICKS, isMove, Move, release } from "./move.js";
import { element, setOptions } from "./page.js";
import type { Changeable } from "./playing.js";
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

export class Hand {
  readonly select = element("target", HTMLSelectElement);
  readonly #ring = new Mesh(
    new RingGeometry(0.88, 1, 40),
    new MeshBasicMaterial({ color: "#ffb347", depthTest: false, transparent: true, opacity: 0.9 }),
  );
  readonly #ray = new Raycaster();
  readonly #pressedAt = new Vector2();
  #grip: { plane: Plane; offset: Vector3 } | undefined;
  #move: Move | undefined;
  /** The move before, while the entity may still be gliding to its goal. */
  #last: { move: Move; tick: number } | undefined;

  constructor(
    readonly view: View,
    readonly player: Changeable,
  ) {
    view.world.add(this.#ring);
    // On the way down, so that a grab is known before the orbit hears of the press.
    view.canvas.parentElement?.addEventListener("pointerdown", (event) => this.#press(event), true);
    view.canvas.addEventListener("pointermove", (event) => this.#drag(event));
    view.canvas.addEventListener("pointerup", (event) => this.#click(event));
    view.canvas.addEventListener("lostpointercapture", () => this.letGo());
    window.addEventListener("keyup", ({ code }) => code in KEYS && !this.#grip && this.letGo());
    window.addEventListener("blur", () => this.letGo());
    this.select.addEventListener("change", () => {
      view.isStale = true;
    });
  }

  get isHolding(): boolean {
    return this.#grip !== undefined;
  }

  /** Whether there is a move that is not yet in the text. */
  get isMoving(): boolean {
    return this.#move !== undefined;
  }

  list(names: string[]): void {
    const options = names.map((name): [string, string] => [name, name]);
    setOptions(this.select, options, { keepsChoice: true });
  }

  /** The first entity, if there is none of that name. */
  choose(name: string | undefined): void {
    this.select.selectedIndex = this.player.playing.figures.entities.length > 0 ? 0 : -1;
    if (name !== undefined && this.player.playing.run.scene.has(name)) this.select.value = name;
    this.#last = undefined;
  }

  /** Ends the move, and writes it into the text. */
  letGo(): void {
    const move = this.#move;
    this.#grip = this.#move = undefined;
    this.view.controls.enabled = true;
    if (!move) return;
    const { scene, dt } = this.player.playing.run;
    this.#last = { move, tick: scene.tick };
    const isWritten = this.player.rewrite((script) => {
      move.glide(scene, dt);
      return script.with(move.changes);
    });
    if (isWritten) this.player.showAnswer();
  }

  beforeStep(): void {
    const { scene, dt } = this.player.playing.run;
    this.#move?.beforeStep(scene, dt);
  }

  /** Puts the ring round the chosen entity. */
  mark(isShown: boolean): void {
    const [position, { camera }] = [this.#position(), this.view];
    this.#ring.visible = isShown && position !== undefined;
    if (!position) return;
    this.#ring.position.copy(position);
    this.#ring.quaternion.copy(camera.quaternion);
    this.#ring.scale.setScalar(RING * camera.position.distanceTo(position));
  }

  /** False if the key is not one that moves. */
  press(code: string): boolean {
    const [way, position, { camera }] = [KEYS[code], this.#goal() ?? this.#position(), this.view];
    if (!way || !position) return false;
    const [right, { up }] = [new Vector3(1, 0, 0).applyQuaternion(camera.quaternion), camera];
    const length = NUDGE * camera.position.distanceTo(position);
    for (const [axis, direction] of [right, up, up.clone().cross(right)].entries()) {
      position.addScaledVector(direction, length * (way[axis] ?? 0));
    }
    this.#put(position);
    return true;
  }

  #position(): Vector3 | undefined {
    const pose = this.player.playing.run.scene.world(this.select.value);
    return pose && new Vector3(...pose.position);
  }

  /** Where the chosen entity is on its way to, so that quick presses add up. */
  #goal(): Vector3 | undefined {
    const since = this.player.playing.run.scene.tick - (this.#last?.tick ?? Number.NaN);
    const move = this.#move ?? (since >= 0 && since < GLIDE_TICKS ? this.#last?.move : undefined);
    return move?.node === this.select.value ? move.goal.clone() : undefined;
  }

  /** A new move replaces those of the same entity that were to come later. */
  #put(goal: Vector3): void {
    if (this.#move) {
      this.#move.goal = goal;
      return;
    }
    const node = this.select.value;
    let move: Move | undefined;
    const canWrite = this.player.rewrite((script) => {
      const { run, figures } = this.player.playing;
      const now = run.scene.tick;
      move = new Move(node, goal, figures.unit, release(script, node, now));
      return script.without(
        (change) => change.node === node && change.tick > now && isMove(change),
      );
    });
    if (canWrite) this.#move = move;
    else this.letGo();
  }

  #aim({ clientX, clientY }: PointerEvent): void {
    const { left, top, width, height } = this.view.canvas.getBoundingClientRect();
    const point = new Vector2(
      (2 * (clientX - left)) / width - 1,
      1 - (2 * (clientY - top)) / height,
    );
    this.#ray.setFromCamera(point, this.view.camera);
  }

  #nameUnderPointer(): string | undefined {
    const { figures } = this.player.playing;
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
    const facing = this.view.camera.getWorldDirection(new Vector3());
    const plane = new Plane().setFromNormalAndCoplanarPoint(facing, position);
    const touched = this.#ray.ray.intersectPlane(plane, new Vector3()) ?? position;
    this.#grip = { plane, offset: position.clone().sub(touched) };
    this.view.controls.enabled = false;
    this.view.canvas.setPointerCapture(event.pointerId);
  }

  #drag(event: PointerEvent): void {
    this.#aim(event);
    if (!this.#grip) {
      if (event.buttons === 0) this.view.canvas.style.cursor = this.#isInRing() ? "grab" : "";
      return;
    }
    if (!this.#move && !this.#hasWandered(event)) return;
    const touched = this.#ray.ray.intersectPlane(this.#grip.plane, new Vector3());
    if (touched) this.#put(touched.add(this.#grip.offset));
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
