// Plays a run: time, and what the page says of it.

import { type Box3, Sphere, Vector3 } from "three";
import type { Scene } from "towline-wasm";
import { BonePanel } from "./bones.js";
import { caption } from "./caption.js";
import { Figures, MOST_FIGURES } from "./figures.js";
import { Hand } from "./hand.js";
import { element, messageOf, notify, onClick, setText } from "./page.js";
import type { Changeable, Playing } from "./playing.js";
import { Run } from "./run.js";
import type { Script } from "./script.js";
import type { Shelf } from "./shelf.js";
import { Shot, WHOLE_SCENE } from "./shot.js";
import { survey } from "./survey.js";
import { View } from "./view.js";

/** A scene too heavy for these slows down, and the page still answers. */
const STEP_MS = 40;
const SEEK_MS = 100;
/** How far the slider goes before anything has played. */
const FIRST_TICKS = 600;
const NEWS_TICKS = 180;
const ANSWER_TICKS = 30;

function namesIn(scene: Scene): Set<string> {
  return new Set(scene.entities().map(({ name }) => name));
}

/** Whether two versions of a text are of different scenes. A change of one name does not make them so. */
function areStrangers(before: Set<string>, after: Set<string>): boolean {
  const shared = [...after].filter((name) => before.has(name)).length;
  const sizes = [before.size, after.size];
  return before.size === 0 || (2 * shared < Math.min(...sizes) && Math.max(...sizes) > 1);
}

/** Whether a camera that suited one box would show the other badly. */
function areApart(before: Box3, after: Box3): boolean {
  const [a, b] = [before.getBoundingSphere(new Sphere()), after.getBoundingSphere(new Sphere())];
  const [least, most] = [Math.min(a.radius, b.radius), Math.max(a.radius, b.radius)];
  return most > 2 * least || a.center.distanceTo(b.center) > most;
}

export class Player implements Changeable {
  readonly view = new View(element("canvas", HTMLCanvasElement));
  readonly hand = new Hand(this.view, this);
  readonly #bones = new BonePanel(this);
  readonly #shot = new Shot(
    this.view,
    () => this.playing,
    () => this.hand.select.value,
  );
  readonly #scrub = element("scrub", HTMLInputElement);
  #playing: Playing | undefined;
  /** The entities that the scene starts with, and the room that it takes. */
  #names = new Set<string>();
  #box: Box3 | undefined;
  /** The tick that is being sought. Nothing plays until it is reached. */
  #goal: number | undefined;
  /** A new version of the scene, which is shown once it has reached the goal. */
  #next: { run: Run; shelf: Shelf; box: Box3 } | undefined;
  #isPaused = false;
  /** The tick up to which it plays even in a pause. */
  #answerUntil = 0;
  #hasChanged = true;
  /** Seconds of the scene that are due but not yet stepped. */
  #owed = 0;

  /** `editText` throws if the text cannot be edited, and otherwise calls `rerun`. */
  constructor(
    readonly shelf: Shelf,
    readonly readText: () => Script,
    readonly editText: (edit: (script: Script) => string) => void,
  ) {
    this.#pause(matchMedia("(prefers-reduced-motion: reduce)").matches);
    onClick("play", () => this.#pause(!this.#isPaused));
    onClick("step", () => this.#pauseAt(this.#tick + 1));
    onClick("restart", () => this.#seek((this.#next ?? this.playing).run.firstTick));
    this.#scrub.addEventListener("input", () => this.#pauseAt(this.#scrub.valueAsNumber));
    this.view.canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === " ") this.#pause(!this.#isPaused);
      else if (!this.view.press(event.key) && !this.hand.press(event.code)) return;
      event.preventDefault();
    });
  }

  get playing(): Playing {
    if (!this.#playing) throw new Error("no scene is open");
    return this.#playing;
  }

  get script(): Script {
    return this.readText();
  }

  /** Whether an older version of the scene is still on the screen. */
  get isBehind(): boolean {
    return this.#next !== undefined;
  }

  /** Plays another scene from its start. `shot` and `target` are what to choose in those menus. */
  open(scene: Scene, shot = WHOLE_SCENE, target?: string): void {
    this.#names = namesIn(scene);
    this.#answerUntil = 0;
    notify(this.view.canDraw ? "" : "This browser has no WebGL 2, so the scene runs unseen.");
    this.#load(scene, survey(scene), scene.tick, true);
    this.hand.choose(target);
    this.#shot.choose(shot);
    this.#refresh();
  }

  /** Plays a text that was typed: from the same moment, unless it is another scene altogether. */
  replace(scene: Scene): void {
    const names = namesIn(scene);
    if (areStrangers(this.#names, names)) {
      this.open(scene);
      return;
    }
    this.#names = names;
    this.#load(scene, survey(scene), this.#tick);
  }

  /** Plays a text that was changed by hand, from the same moment and on the same ground. */
  rerun(scene: Scene): void {
    this.#load(scene, this.#next?.box ?? this.#box ?? survey(scene), this.#tick);
  }

  rewrite(edit: (script: Script) => string): boolean {
    return this.#attempt(() => this.editText(edit));
  }

  showAnswer(): void {
    const tick = this.#tick;
    this.#seek(tick + 1);
    this.#answerUntil = tick + ANSWER_TICKS;
  }

  /** Steps for as long as `seconds` is, and draws. */
  advance(seconds: number): void {
    if (this.#goal !== undefined) this.#approach(this.#goal);
    else this.#play(seconds);
    if (this.#hasChanged && !this.#next) this.#refresh();
    if (this.view.isStale) this.#draw();
    this.#showTime();
  }

  get #tick(): number {
    return this.#goal ?? this.playing.run.scene.tick;
  }

  get #isAnswering(): boolean {
    return this.hand.isMoving || this.#tick < this.#answerUntil;
  }

  #load(scene: Scene, box: Box3, tick: number, isAnother = false): void {
    this.#next?.run.free();
    this.#next = { run: new Run(scene), shelf: this.shelf.copy(), box };
    if (isAnother) this.#box = undefined;
    this.#approach(tick);
  }

  /** Seeks for one frame's worth of time. A run that fails on the way stops there. */
  #approach(goal: number): void {
    const { run } = this.#next ?? this.playing;
    this.#goal = goal;
    const isSound = this.#attempt(() => {
      if (run.seek(goal, SEEK_MS)) this.#goal = undefined;
    });
    if (!isSound) {
      this.#goal = undefined;
      this.#pause(true);
    }
    if (this.#goal === undefined) this.#showNext();
  }

  #showNext(): void {
    if (!this.#next) return;
    const [{ run, shelf, box }, old, oldBox] = [this.#next, this.#playing, this.#box];
    const figures = new Figures(run.scene, shelf, 0.004 * box.getSize(new Vector3()).length());
    [this.#playing, this.#next, this.#box] = [{ run, figures }, undefined, box];
    old?.figures.retire();
    old?.run.free();
    this.view.world.add(figures.group);
    this.#refresh();
    if (box === oldBox) return;
    this.view.setStage(figures.meshBounds().union(box), new Vector3(...run.scene.axes.up));
    if (oldBox && areApart(oldBox, box)) this.#shot.frame();
    const wasCrowded = oldBox && old && old.figures.entities.length > MOST_FIGURES;
    if (figures.entities.length > MOST_FIGURES && !wasCrowded) {
      notify(`Only the first ${MOST_FIGURES} entities are drawn.`);
    }
  }

  /** False, with a notice, if the action throws. */
  #attempt(action: () => void): boolean {
    this.#hasChanged = true;
    try {
      action();
      return true;
    } catch (error) {
      notify(messageOf(error));
      return false;
    }
  }

  #pause(isPaused: boolean): void {
    this.#isPaused = isPaused;
    this.#answerUntil = 0;
    setText("play", isPaused ? "Play" : "Pause");
  }

  #pauseAt(tick: number): void {
    this.#pause(true);
    this.#seek(tick);
  }

  #seek(tick: number): void {
    this.hand.letGo();
    this.#answerUntil = 0;
    this.#approach(tick);
  }

  #play(seconds: number): void {
    const { run } = this.playing;
    const deadline = performance.now() + STEP_MS;
    const isDue = () => !this.#isPaused || this.#isAnswering;
    // To the nearest tick, or jitter would make frames of none and of two in turn.
    this.#owed = isDue() ? this.#owed + Math.min(seconds, 0.25) : 0;
    while (this.#owed > run.dt / 2 && isDue()) {
      const isSound = this.#attempt(() => {
        this.hand.beforeStep();
        run.step();
      });
      if (!isSound) {
        this.hand.letGo();
        this.#pause(true);
        return;
      }
      this.#owed = performance.now() < deadline ? this.#owed - run.dt : 0;
    }
  }

  #refresh(): void {
    const { figures, run } = this.playing;
    const { scene, lastEvent } = run;
    figures.dress();
    figures.pose();
    const names = figures.entities.slice(0, MOST_FIGURES).map(({ name }) => name);
    this.#shot.list(names);
    this.hand.list(names);
    this.#bones.refresh();
    setText("digest", scene.digest());
    setText(
      "news",
      lastEvent && scene.tick - lastEvent.tick < NEWS_TICKS ? caption(lastEvent) : "",
    );
    this.#hasChanged = false;
    this.view.isStale = true;
  }

  #showTime(): void {
    const [{ run }, tick] = [this.#next ?? this.playing, this.#tick];
    const { scene, firstTick, reached } = run;
    const isSeeking = this.#goal !== undefined;
    const range = { min: firstTick, max: Math.max(reached, tick, firstTick + FIRST_TICKS) };
    Object.assign(this.#scrub, range, { value: tick });
    const rest = isSeeking ? `on the way to ${tick}` : `${scene.time.toFixed(2)} s`;
    setText("clock", `tick ${scene.tick} · ${rest}`);
    element("stage", HTMLElement).ariaBusy = String(isSeeking || this.#isAnswering);
  }

  #draw(): void {
    const lens = this.#shot.place(this.hand.isHolding);
    this.hand.mark(!lens || this.#shot.subject[1] !== this.hand.select.value);
    this.playing.figures.showAllBut(lens);
    this.view.draw();
  }
}
