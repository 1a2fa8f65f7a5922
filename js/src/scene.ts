import { Caster } from "./caster.js";
import { TowlineError } from "./error.js";
import { Extract, innerExtract } from "./extract.js";
import type { Command, Components, ComponentsPatch, SceneFile } from "./generated/format.js";
import type * as generated from "./generated/towline.js";
import {
  isBytes,
  kindOf,
  toBytes,
  toIndex,
  toJson,
  toNumber,
  toNumbers,
  toText,
  wrongType,
  xyz,
  xyzw,
} from "./input.js";
import { innerModel, type Model } from "./model.js";
import { wasm } from "./module.js";
import { plain } from "./plain.js";
import { SceneReader } from "./reader.js";
import { Tokens } from "./tokens.js";
import type {
  Bytes,
  Cast,
  ClipSample,
  Handle,
  InsertOptions,
  MatrixOptions,
  NodeRef,
  Quaternion,
  SceneEvent,
  SceneOptions,
  Vector,
} from "./types.js";

const MODES = ["blend", "override", "additive"];

/** The names that `Scene.builtIn` knows. */
export function builtInScenes(): string[] {
  return wasm().built_in_scenes();
}

/** The text of a built-in scene. */
export function builtInScene(name: string): string {
  const text = wasm().built_in_scene(toText(name, "a scene's name"));
  if (text !== undefined) return text;
  throw new TowlineError(`${name}: not a built-in scene (${builtInScenes().join(", ")})`);
}

/** A small number that no other living node has. Its matrix starts at 16 times that. */
export function indexOf(node: Handle): number {
  return node % 2 ** 22;
}

const snapshots = new WeakMap<Snapshot, { inner: generated.Snapshot; pace: number }>();

/** A scene at one moment, from `Scene.snapshot`. */
export class Snapshot {
  readonly tick: number;

  /** @internal */
  constructor(inner: generated.Snapshot, tick: number, pace: number) {
    this.tick = tick;
    snapshots.set(this, { inner, pace });
  }

  /** Gives back its memory now. Do so if you take one in every frame: the garbage collector cannot see its size. */
  free(): void {
    snapshots.get(this)?.inner.free();
    snapshots.delete(this);
  }
}

/** A running scene. A call that is refused throws a `TowlineError` and changes nothing. */
export class Scene extends SceneReader {
  readonly name: string;
  /**
   * While it is set, booms ask it what is in their way, in place of the scene's colliders. It may be
   * asked several times in a step, and may not call the scene. What it throws is thrown once the step is over.
   */
  cast: Cast | undefined;
  #inner: generated.Stage | undefined;
  #isCasting = false;
  readonly #tokens: Tokens;
  /** The last `dt` in which time passed. */
  #pace: number;
  #matrices = new Float32Array(0);
  #skins = new Float32Array(0);

  /** Opens a scene file or a saved state, as text, bytes or an object. By default it is empty. */
  constructor(source: string | Bytes | SceneFile = {}, options: SceneOptions = {}) {
    super();
    const { Models, Stage } = wasm();
    this.name = toText(options.name ?? "scene", "a scene's name");
    const isObject = typeof source !== "string" && !isBytes(source);
    if (isObject && kindOf(source) !== "Object") {
      throw wrongType("a scene", "text, bytes or a plain object", source);
    }
    const given = Object.entries(options.models ?? {});
    const inners = given.map(([src, model]) => [src, innerModel(model)] as const);
    for (const [, model] of given) this.learnBoneNames(model);
    const names = { entityName: noHandles, boneName: (name: string) => this.boneName(name) };
    const file = isObject ? toJson(plain(source, ["SceneFile"], names), this.name) : source;
    const bytes = typeof file === "string" ? new TextEncoder().encode(file) : toBytes(file);
    const models = new Models();
    for (const [src, model] of inners) models.add(src, model);
    this.#inner = new Stage(bytes, this.name, models, !isObject);
    this.#tokens = new Tokens(this.#inner);
    this.#pace = this.dt || 1 / 60;
  }

  /** Opens one of the `builtInScenes()`. */
  static builtIn(name: string): Scene {
    return new Scene(builtInScene(name), { name });
  }

  /** @internal */
  protected get stage(): generated.Stage {
    if (this.#inner && !this.#isCasting) return this.#inner;
    const cause = this.#inner ? "a cast may not call its scene" : "the scene has been freed";
    throw new TowlineError(`${this.name}: ${cause}`);
  }

  /** Gives back its memory without waiting for the garbage collector. */
  free(): void {
    if (this.#inner) this.stage.free();
    this.#inner = undefined;
  }

  /** Gives the model that later `Model` components mean by `src`. */
  addModel(src: string, model: Model): void {
    this.stage.add_model(toText(src, "src"), innerModel(model));
    this.learnBoneNames(model);
  }

  /** Runs a command now. It is written as in `$timeline`, without the `tick`. */
  run(command: Command & { node: NodeRef }): void {
    const [stage, written] = [this.stage, plain(command, ["Command"], this)];
    if (!this.#tokens.run(written)) stage.run(toJson(written ?? null, this.name));
  }

  /** Makes an entity. Those that it names must exist already. Without a name it gets one, such as `#7v2`. */
  spawn(name: string, components?: Components, tags?: string[]): Handle;
  spawn(components: Components, tags?: string[]): Handle;
  spawn(...given: unknown[]): Handle {
    if (given[0] && typeof given[0] === "object") given.unshift(this.stage.next_name());
    const [name, components = {}, tags = []] = given as [string, Components?, string[]?];
    this.run({ op: "spawn", node: toText(name, "a name"), components, tags });
    return this.require(name);
  }

  /** Changes the fields that are named. Null removes a component, or resets a field. */
  set(entity: NodeRef, components: ComponentsPatch): void {
    this.run({ op: "set", node: entity, components });
  }

  /** Removes an entity and all that it owns. */
  despawn(entity: NodeRef): void {
    this.run({ op: "despawn", node: entity });
  }

  /** Copies an entity and all that it owns, with every driver in mid-motion. */
  extract(entity: NodeRef): Extract {
    return new Extract(this.stage.extract(this.require(entity)));
  }

  /** Makes new entities that go on as the extract's did, and gives the first. One that they name outside it is the entity of that name here. */
  insert(extract: Extract, { suffix, position, rotation }: InsertOptions = {}): Handle {
    const ending = toText(suffix ?? this.stage.next_name(), "a suffix");
    const at = new Float64Array(position === undefined ? [] : xyz(position));
    const turn = new Float64Array(rotation === undefined ? [] : xyzw(rotation));
    return this.stage.insert(innerExtract(extract), ending, at, turn);
  }

  /** Runs the next tick. By default `dt` is that of the last one in which time passed, or else 1/60 s. */
  step(dt: number = this.#pace): void {
    this.#beginStep(dt, true);
  }

  /** The first stage of `step`: the timeline, velocities, tweens and clips. It finishes a step that was left unfinished. */
  beginStep(dt: number = this.#pace): void {
    this.#beginStep(dt, false);
  }

  /** The second stage: followers, cameras and rigs. Outside a step they answer what you have moved, with no time passing. */
  placeFollowers(): void {
    this.#lendCast((stage, caster) => stage.place_followers(caster));
  }

  /** The rest of the step, if one has begun: followers of what has moved, handlers and histories. */
  finishStep(): void {
    this.#lendCast((stage, caster) => stage.finish_step(caster));
  }

  /** The events since the last call, in order. They gather until taken. */
  takeEvents(): SceneEvent[] {
    const json = this.stage.take_events();
    const pairs: [Handle, SceneEvent][] = json ? JSON.parse(json) : [];
    return pairs.map(([value, event]) => Object.defineProperty(event, "handle", { value }));
  }

  /** The warnings since the last call, such as a field that is not known. */
  takeWarnings(): string[] {
    return this.stage.take_warnings();
  }

  /** The nodes whose world pose may have changed since the last call. */
  takeChanges(): Float64Array {
    return this.stage.take_changes();
  }

  /** Keeps the node's last `seconds`, for `poseAt`, `socketAt` and `keepVelocity`. Null stops it. */
  recordHistory(node: NodeRef, seconds: number | null): void {
    const span = seconds === null ? undefined : toNumber(seconds, "seconds");
    this.stage.record_history(this.require(node), span);
  }

  setPosition(node: NodeRef, position: Vector): void {
    this.stage.set_position(this.require(node), ...xyz(position));
  }

  setRotation(node: NodeRef, rotation: Quaternion): void {
    this.stage.set_rotation(this.require(node), ...xyzw(rotation));
  }

  setScale(node: NodeRef, scale: Vector): void {
    this.stage.set_scale(this.require(node), ...xyz(scale));
  }

  setWorldPosition(node: NodeRef, position: Vector): void {
    this.stage.set_world_position(this.require(node), ...xyz(position));
  }

  setWorldRotation(node: NodeRef, rotation: Quaternion): void {
    this.stage.set_world_rotation(this.require(node), ...xyzw(rotation));
  }

  /** The matrix is column-major, as three.js's `elements` are, and may have shear. */
  setLocalMatrix(node: NodeRef, matrix: ArrayLike<number>): void {
    this.stage.set_matrix(this.require(node), toNumbers(matrix, "a matrix"), false);
  }

  setWorldMatrix(node: NodeRef, matrix: ArrayLike<number>): void {
    this.stage.set_matrix(this.require(node), toNumbers(matrix, "a matrix"), true);
  }

  /** Hangs a node on any other, even a bone with no name. It keeps its local pose and what it inherits. */
  setParent(node: NodeRef, parent: NodeRef): void {
    this.stage.set_parent(this.require(node), this.require(parent));
  }

  addTag(node: NodeRef, tag: string): void {
    this.stage.set_tag(this.require(node), toText(tag, "a tag"), true);
  }

  removeTag(node: NodeRef, tag: string): void {
    this.stage.set_tag(this.require(node), toText(tag, "a tag"), false);
  }

  /**
   * Sets many local poses, or none if one is refused. Each is ten numbers: position, rotation and
   * scale. Both lists are quickest as `Float64Array`s.
   */
  setLocals(nodes: ArrayLike<NodeRef>, poses: ArrayLike<number>): void {
    const handles = toNumbers(nodes, "nodes", (node) => this.require(node));
    this.stage.set_poses(handles, toNumbers(poses, "poses"), false);
  }

  /** The same for world poses, as from a physics engine. */
  setWorlds(nodes: ArrayLike<NodeRef>, poses: ArrayLike<number>): void {
    const handles = toNumbers(nodes, "nodes", (node) => this.require(node));
    this.stage.set_poses(handles, toNumbers(poses, "poses"), true);
  }

  /** Replaces all layers with times and weights from your own animation system. They hold until the next call. */
  setClipSamples(entity: NodeRef, samples: readonly ClipSample[]): void {
    const [stage, node] = [this.stage, this.require(entity)];
    const numbers = samples.flatMap(({ clip, time, weight = 1, mode = "blend", layer, mask }) => {
      if (!MODES.includes(mode)) throw new TypeError(`mode must be one of ${MODES.join(", ")}`);
      const bone = typeof mask === "string" ? stage.find_bone(node, this.boneName(mask)) : mask;
      return [
        typeof clip === "string" ? stage.find_clip(node, clip) : toIndex(clip, "a clip"),
        toNumber(time, "time"),
        toNumber(weight, "weight"),
        MODES.indexOf(mode),
        layer === undefined ? NaN : toIndex(layer, "a layer"),
        bone === undefined ? NaN : toIndex(bone, "a mask"),
      ];
    });
    stage.set_clip_samples(node, new Float64Array(numbers));
  }

  /** Makes the entity play what `playback` gave for another instance of its model, `elapsed` seconds ago. */
  setPlayback(entity: NodeRef, playback: string, elapsed = 0): void {
    const text = toText(playback, "a playback");
    this.stage.set_playback(this.require(entity), text, toNumber(elapsed, "elapsed"));
  }

  /**
   * World matrices to draw with, 16 column-major numbers each. A node that is dead or has no pose gets zeros and a
   * last element of 1.
   */
  matrices<Numbers extends Float32Array | Float64Array = Float32Array>(
    options: MatrixOptions<Numbers> = {},
  ): Numbers {
    const { into, bones } = options;
    const [stage, handles, fraction, origin] = this.#drawing(options);
    const indices = toNumbers(bones ?? [], "bones");
    if (bones && indices.length !== handles?.length) {
      throw new TowlineError(`${this.name}: bones needs one number for each of nodes`);
    }
    const length = 16 * (handles?.length ?? stage.index_count());
    if (into === undefined && this.#matrices.length !== length) {
      this.#matrices = new Float32Array(length);
    }
    const target = (into ?? this.#matrices) as Numbers;
    this.#requireRoom(target, length);
    if (length === 0) return target;
    if (kindOf(target) === "Float32Array" && fraction === undefined && !bones) {
      stage.export(target, handles, ...origin);
    } else {
      stage.export_exact(target, handles, indices, fraction, Float64Array.from(origin));
    }
    return target;
  }

  /**
   * Skinning matrices, 16 column-major numbers each: for each of the `nodes` in turn, each joint of each skin
   * of its model. By default it is every entity that has a model, by ascending `indexOf`. The result is as long as
   * they need. No bone needs a node for this.
   */
  skinMatrices(options: Omit<MatrixOptions, "bones"> = {}): Float32Array {
    const [stage, handles, fraction, origin] = this.#drawing(options);
    const length = 16 * stage.export_skins(handles, fraction, Float64Array.from(origin));
    if (!options.into && this.#skins.length < length) this.#skins = new Float32Array(length);
    const target = options.into ?? this.#skins;
    this.#requireRoom(target, length);
    stage.copy_skins(target);
    return target.subarray(0, length);
  }

  #drawing({ nodes, origin = [0, 0, 0], fraction }: MatrixOptions<unknown>) {
    const handles = nodes && toNumbers(nodes, "nodes", (node) => this.find(node));
    if (fraction !== undefined && Number.isNaN(toNumber(fraction, "fraction"))) {
      throw new TowlineError(`${this.name}: the fraction is not a number`);
    }
    return [this.stage, handles, fraction, xyz(origin)] as const;
  }

  #requireRoom(target: Float32Array | Float64Array, length: number): void {
    const kind = kindOf(target);
    if (kind !== "Float32Array" && kind !== "Float64Array") {
      throw wrongType("into", "a Float32Array or a Float64Array", target);
    }
    if (target.length < length) {
      const cause = `the array holds ${target.length} numbers, and ${length} are needed`;
      throw new TowlineError(`${this.name}: ${cause}`);
    }
  }

  /** Copies everything that decides what happens next. */
  snapshot(): Snapshot {
    return new Snapshot(this.stage.snapshot(), this.tick, this.#pace);
  }

  /** Goes back to a snapshot, after which the same calls give the same bits and the same handles. */
  restore(snapshot: Snapshot): void {
    const kept = snapshots.get(snapshot);
    if (!kept) throw new TypeError("expected a Snapshot that has not been freed");
    this.stage.restore(kept.inner);
    this.#pace = kept.pace;
  }

  /** A saved state, from which `new Scene` and the `towline` command go on bit for bit. */
  save(): Uint8Array<ArrayBuffer> {
    return this.stage.save() as Uint8Array<ArrayBuffer>;
  }

  #beginStep(dt: number, finishes: boolean): void {
    if (toNumber(dt, "dt") > 0 && dt < Infinity) this.#pace = dt;
    this.#lendCast((stage, caster) => stage.begin_step(dt, caster, finishes));
  }

  #lendCast(call: (stage: generated.Stage, caster?: Caster) => void): void {
    const stage = this.stage;
    const caster = this.cast ? new Caster(this.cast) : undefined;
    this.#isCasting = true;
    try {
      call(stage, caster);
    } finally {
      this.#isCasting = false;
    }
    caster?.throwIfFailed();
  }
}

function noHandles(node: Handle): never {
  throw new TypeError(`a new scene has no handles yet, so ${node} must be an entity's name`);
}
