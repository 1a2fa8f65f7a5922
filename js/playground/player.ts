// Plays a run: time, the camera's shot, and what the page says of them.

import { Box3, Sphere, Vector3 } from "three";
import type { Scene } from "towline-wasm";
import { BonePanel } from "./bones.js";
import { Figures, MOST_FIGURES } from "./figures.js";
import { Hand, type Playing } from "./hand.js";
import { element, messageOf, notify, onClick, setOptions, setText } from "./page.js";
import { Run } from "./run.js";
import { noseTurn } from "./shapes.js";
import type { Shelf } from "./shelf.js";
import { survey } from "./survey.js";
import { View } from "./view.js";

/** A scene too heavy for these slows down, and the page still answers. */
const STEP_MS = 40;
const SEEK_MS = 1000;
/** How far the slider goes before anything has played. */
const FIRST_TICKS = 600;
const NEWS_TICKS = 180;

export class Player {
  readonly view = new View(element("canvas", HTMLCanvasElement));
  readonly #hand = new Hand(this.view, () => this.playing, this.#attempt.bind(this));
  readonly #bones = new BonePanel(() => this.playing, this.#attempt.bind(this));
  readonly #shot = element("camera", HTMLSelectElement);
  readonly #scrub = element("scrub", HTMLInputElement);
  #playing: Playing | undefined;
  #isPaused = false;
  #hasChanged = true;
  /** Seconds of the scene that are due but not yet stepped. */
  #owed = 0;

  constructor(readonly shelf: Shelf) {
    this.#pause(matchMedia("(prefers-reduced-motion: reduce)").matches);
    onClick("play", () => this.#pause(!this.#isPaused));
    onClick("step", () => this.#seek(this.playing.run.scene.tick + 1));
    onClick("restart", () => this.#restart());
    this.#scrub.addEventListener("input", () => this.#seek(this.#scrub.valueAsNumber));
    this.#shot.addEventListener("change", () => this.#frameShot());
    this.view.canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === " ") this.#pause(!this.#isPaused);
      else if (!this.view.press(event.key) && !this.#hand.press(event.code)) return;
      event.preventDefault();
    });
  }

  get playing(): Playing {
    if (!this.#playing) throw new Error("no scene is open");
    return this.#playing;
  }

  /** Plays another scene from its start. `shot` and `target` are what to choose in those menus. */
  open(scene: Scene, shot = "orbit", target?: string): void {
    this.#load(scene);
    this.#shot.value = shot;
    if (this.#shot.selectedIndex < 0) this.#shot.selectedIndex = 0;
    this.#hand.select.selectedIndex = 0;
    if (target !== undefined && scene.has(target)) this.#hand.select.value = target;
    this.#frameShot();
  }

  /** Plays another version of the same scene, from the same moment and with the same camera. */
  replace(scene: Scene): void {
    const { tick } = this.playing.run.scene;
    this.#load(scene);
    this.#attempt(() => this.playing.run.seek(tick, SEEK_MS));
  }

  /** Steps for as long as `seconds` is, and draws. True if the scene is not what it was. */
  advance(seconds: number): boolean {
    if (!this.#isPaused) this.#play(seconds);
    const hasChanged = this.#hasChanged;
    this.#hasChanged = false;
    if (hasChanged) this.#refresh();
    if (hasChanged || this.view.isStale) this.#draw();
    return hasChanged;
  }

  #load(scene: Scene): void {
    const box = survey(scene);
    const unit = 0.004 * box.getSize(new Vector3()).length();
    const playing = { run: new Run(scene), figures: new Figures(scene, this.shelf.copy(), unit) };
    this.#playing?.figures.dispose();
    this.#playing?.run.free();
    this.#playing = playing;
    this.view.world.add(playing.figures.group);
    this.#hand.letGo();
    this.#bones.reset();
    this.#refresh();
    this.#hasChanged = true;
    this.view.setStage(box.union(playing.figures.meshBounds()), new Vector3(...scene.axes.up));
    const isCrowded = playing.figures.entities.length > MOST_FIGURES;
    if (!this.view.canDraw) notify("This browser has no WebGL 2, so the scene runs unseen.");
    else notify(isCrowded ? `Only the first ${MOST_FIGURES} entities are drawn.` : "");
  }

  #attempt(action: () => void): void {
    this.#hasChanged = true;
    try {
      action();
    } catch (error) {
      notify(messageOf(error));
      this.#pause(true);
    }
  }

  #pause(isPaused: boolean): void {
    this.#isPaused = isPaused;
    setText("play", isPaused ? "Play" : "Pause");
  }

  #seek(tick: number): void {
    this.#pause(true);
    this.#attempt(() => this.playing.run.seek(tick, SEEK_MS));
  }

  #restart(): void {
    this.#bones.reset();
    this.#attempt(() => this.playing.run.restart());
  }

  #play(seconds: number): void {
    const { run } = this.playing;
    const deadline = performance.now() + STEP_MS;
    // To the nearest tick, or jitter would make frames of none and of two in turn.
    this.#owed += Math.min(seconds, 0.25);
    while (this.#owed > run.dt / 2 && !this.#isPaused) {
      this.#attempt(() => run.step());
      this.#hand.hold();
      this.#owed = performance.now() < deadline ? this.#owed - run.dt : 0;
    }
  }

  /** The kind of shot, and the entity that it is of. */
  get #subject(): [kind: string, name: string] {
    const [kind = "", ...name] = this.#shot.value.split(" ");
    return [kind, name.join(" ")];
  }

  #frameShot(): void {
    const [kind, name] = this.#subject;
    const { figures } = this.playing;
    const object = kind === "follow" ? figures.objectOf(name) : undefined;
    if (!object) {
      this.view.frame();
      return;
    }
    const { center, radius } = new Box3().setFromObject(object).getBoundingSphere(new Sphere());
    const followed = new Vector3().setFromMatrixPosition(object.matrixWorld);
    this.view.frame(new Sphere(center, Math.max(2.2 * radius, 36 * figures.unit)), followed);
  }

  #refresh(): void {
    const { figures, run } = this.playing;
    const { scene, lastEvent } = run;
    figures.dress();
    figures.pose();
    const names = figures.entities.slice(0, MOST_FIGURES).map(({ name }) => name);
    const shots = (kind: string, label: string) =>
      names.map((name): [string, string] => [`${kind} ${name}`, `${label} ${name}`]);
    const whole: [string, string] = ["orbit", "The whole scene"];
    setOptions(this.#shot, [whole, ...shots("follow", "Follow"), ...shots("through", "Look from")]);
    this.#hand.list(names);
    this.#bones.refresh();

    this.#scrub.min = `${run.earliest}`;
    this.#scrub.max = `${Math.max(run.reached, run.firstTick + FIRST_TICKS)}`;
    this.#scrub.value = `${scene.tick}`;
    setText("clock", `tick ${scene.tick} · ${scene.time.toFixed(2)} s`);
    setText("digest", scene.digest());
    const news = lastEvent && scene.tick - lastEvent.tick < NEWS_TICKS ? lastEvent : undefined;
    const words = [news?.node, news?.kind, news?.other ?? news?.path ?? news?.name];
    setText("news", words.join(" ").trim());
  }

  #draw(): void {
    const [kind, name] = this.#subject;
    const { figures, run } = this.playing;
    const pose = kind === "follow" && !this.#hand.isHolding ? run.scene.world(name) : undefined;
    this.view.follow(pose && new Vector3(...pose.position));
    const lens = kind === "through" && run.scene.world(name) ? figures.objectOf(name) : undefined;
    this.view.lookThrough(lens, noseTurn(run.scene));
    this.#hand.mark(!lens || name !== this.#hand.select.value);
    figures.showAllBut(lens);
    this.view.draw();
  }
}
