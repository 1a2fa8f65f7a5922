import { TowlineError } from "./error.js";
import type { Command, Components, ComponentsPatch, SceneFile } from "./generated/format.js";
import type * as generated from "./generated/towline.js";
import { isBytes, toBytes, toJson, toNumber, toNumbers, toText, xyz, xyzw } from "./input.js";
import { innerModel, type Model } from "./model.js";
import { wasm } from "./module.js";
import type {
  Bytes,
  EntityInfo,
  Handle,
  MatrixOptions,
  ModelContents,
  NodeRef,
  Pose,
  Quaternion,
  SceneEvent,
  SceneOptions,
  Triple,
  Vector,
} from "./types.js";

/** The names that `Scene.builtIn` knows. */
export function builtInScenes(): string[] {
  return wasm().builtInScenes();
}

/** The text of a built-in scene. */
export function builtInScene(name: string): string {
  const text = wasm().builtInScene(toText(name, "a scene's name"));
  if (text !== undefined) return text;
  throw new TowlineError(`${name}: not a built-in scene (${builtInScenes().join(", ")})`);
}

/** A small number that no other living node has. Its matrix starts at 16 times that. */
export function indexOf(node: Handle): number {
  return node % 2 ** 22;
}

const snapshots = new WeakMap<Snapshot, generated.Snapshot>();

/** A scene at one moment, from `Scene.snapshot`. */
export class Snapshot {
  /** @internal */
  constructor(
    inner: generated.Snapshot,
    readonly tick: number,
  ) {
    snapshots.set(this, inner);
  }

  /** Gives back its memory now. Do so if you take one in every frame: the garbage collector cannot see its size. */
  free(): void {
    snapshots.get(this)?.free();
    snapshots.delete(this);
  }
}

/**
 * A running scene. A call that is refused throws a `TowlineError` and changes nothing.
 * A read of a node that is dead or has no pose gives `undefined`.
 */
export class Scene {
  /** What messages call it. */
  readonly name: string;
  #inner: generated.Stage | undefined;
  #matrices = new Float32Array();

  /** Opens a scene file or a saved state, as text, bytes or an object. By default it is empty. */
  constructor(source: string | Bytes | SceneFile = {}, options: SceneOptions = {}) {
    const { Models, Stage } = wasm();
    this.name = toText(options.name ?? "scene", "a scene's name");
    const isObject = typeof source !== "string" && !isBytes(source);
    const file = isObject ? toJson(source, this.name) : source;
    const bytes = typeof file === "string" ? new TextEncoder().encode(file) : toBytes(file);
    const models = new Models();
    for (const [src, model] of Object.entries(options.models ?? {})) {
      models.add(src, innerModel(model));
    }
    this.#inner = new Stage(bytes, this.name, models, !isObject);
  }

  /** Opens one of the `builtInScenes()`. */
  static builtIn(name: string): Scene {
    return new Scene(builtInScene(name), { name });
  }

  get #stage(): generated.Stage {
    if (!this.#inner) throw new TowlineError(`${this.name}: the scene has been freed`);
    return this.#inner;
  }

  /** Gives back its memory without waiting for the garbage collector. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }

  /** Gives the model that later `Model` components mean by `src`. */
  addModel(src: string, model: Model): void {
    this.#stage.addModel(toText(src, "src"), innerModel(model));
  }

  /** Runs a command now. It is written as in `$timeline`, without the `tick`. */
  run(command: Command & { node: string }): void {
    this.#stage.run(toJson(command ?? null, this.name));
  }

  /** Makes an entity. Those that it names must exist already. */
  spawn(name: string, components: Components = {}, tags: string[] = []): Handle {
    this.run({ op: "spawn", node: name, components, tags });
    return this.#require(name);
  }

  /** Changes the fields that are named. Null removes a component, or resets a field. */
  set(name: string, components: ComponentsPatch): void {
    this.run({ op: "set", node: name, components });
  }

  /** Removes an entity and all that it owns. */
  despawn(name: string): void {
    this.run({ op: "despawn", node: name });
  }

  /** Runs the next tick. By default `dt` is that of the last one, or else 1/60 s. */
  step(dt: number = this.dt ?? 1 / 60): void {
    this.#stage.step(toNumber(dt, "dt"));
  }

  /** Lets followers and rigs answer what you have moved, with no time passing. */
  placeFollowers(): void {
    this.#stage.placeFollowers();
  }

  get tick(): number {
    return this.#stage.tick();
  }

  /** Seconds since tick 0. */
  get time(): number {
    return this.#stage.time();
  }

  /** The length of the last step, which a saved state remembers. */
  get dt(): number | undefined {
    return this.#stage.dt();
  }

  /** Where a nose points, and what upright means. */
  get axes(): { forward: Triple; up: Triple } {
    const numbers = [...this.#stage.axes()];
    return { forward: numbers.slice(0, 3) as Triple, up: numbers.slice(3) as Triple };
  }

  /** The events since the last call, in order. They gather until taken. */
  takeEvents(): SceneEvent[] {
    return JSON.parse(this.#stage.takeEvents() ?? "[]");
  }

  /** The warnings since the last call, such as a field that is not known. */
  takeWarnings(): string[] {
    return this.#stage.takeWarnings();
  }

  /** The living entities: the file's in its order, and then those that were spawned. */
  entities(): EntityInfo[] {
    return JSON.parse(this.#stage.entities());
  }

  /** The handle of a living entity. */
  node(name: string): Handle | undefined {
    return this.#stage.node(toText(name, "a name"));
  }

  /** Whether the node is alive. */
  has(node: NodeRef): boolean {
    return this.#stage.has(this.#find(node));
  }

  /** The bones and clips of the entity's model. */
  model(entity: NodeRef): ModelContents | undefined {
    const contents = this.#stage.model(this.#find(entity));
    return contents === undefined ? undefined : JSON.parse(contents);
  }

  /** The handle of the bone with this name. */
  bone(entity: NodeRef, name: string): Handle | undefined {
    return this.#stage.bone(this.#find(entity), toText(name, "a bone's name"));
  }

  /** The handles of the bones of the entity's model, by the asset's node index. */
  bones(entity: NodeRef): Handle[] {
    return [...this.#stage.bones(this.#find(entity))];
  }

  /** Points along the entity's rail in its own frame, three numbers each, for drawing. */
  railOutline(entity: NodeRef, mostPoints = 256): Float64Array | undefined {
    return this.#stage.railOutline(this.#find(entity), toNumber(mostPoints, "mostPoints"));
  }

  /** The pose in the parent's frame. */
  local(node: NodeRef): Pose | undefined {
    return toPose(this.#stage.local(this.#find(node)));
  }

  /** The pose in the world; the nearest fit, if there is shear. */
  world(node: NodeRef): Pose | undefined {
    return toPose(this.#stage.world(this.#find(node)));
  }

  /** The exact world matrix, column-major. */
  worldMatrix(node: NodeRef): Float64Array | undefined {
    return this.#stage.worldMatrix(this.#find(node));
  }

  /** The world matrix of a bone now. */
  socket(entity: NodeRef, name: string): Float64Array | undefined {
    return this.#stage.socket(this.#find(entity), toText(name, "a socket's name"));
  }

  /** The same at an earlier `time`, as far back as `recordHistory` keeps. */
  socketAt(entity: NodeRef, name: string, time: number): Float64Array | undefined {
    const socket = toText(name, "a socket's name");
    return this.#stage.socketAt(this.#find(entity), socket, toNumber(time, "time"));
  }

  /** The same some seconds from now, if the clips play on and the entity stays where it is. */
  socketAhead(entity: NodeRef, name: string, seconds: number): Float64Array | undefined {
    const socket = toText(name, "a socket's name");
    return this.#stage.socketAhead(this.#find(entity), socket, toNumber(seconds, "seconds"));
  }

  /** Keeps the node's last `seconds`, for `socketAt` and for `keepVelocity`. Null stops it. */
  recordHistory(node: NodeRef, seconds: number | null): void {
    const span = seconds === null ? undefined : toNumber(seconds, "seconds");
    this.#stage.recordHistory(this.#require(node), span);
  }

  setPosition(node: NodeRef, position: Vector): void {
    this.#stage.setPosition(this.#require(node), ...xyz(position));
  }

  setRotation(node: NodeRef, rotation: Quaternion): void {
    this.#stage.setRotation(this.#require(node), ...xyzw(rotation));
  }

  setScale(node: NodeRef, scale: Vector): void {
    this.#stage.setScale(this.#require(node), ...xyz(scale));
  }

  setWorldPosition(node: NodeRef, position: Vector): void {
    this.#stage.setWorldPosition(this.#require(node), ...xyz(position));
  }

  setWorldRotation(node: NodeRef, rotation: Quaternion): void {
    this.#stage.setWorldRotation(this.#require(node), ...xyzw(rotation));
  }

  /** Hangs a node on any other, even a bone with no name. It keeps its local pose and what it inherits. */
  setParent(node: NodeRef, parent: NodeRef): void {
    this.#stage.setParent(this.#require(node), this.#require(parent));
  }

  /**
   * Sets many local poses, or none if one is refused. Each is ten numbers: position, rotation and
   * scale. Both lists are quickest as `Float64Array`s.
   */
  setLocals(nodes: ArrayLike<Handle>, poses: ArrayLike<number>): void {
    this.#stage.setLocals(toNumbers(nodes), toNumbers(poses));
  }

  /**
   * World matrices, 16 column-major numbers each. A node that is dead or has no pose gets zeros and a
   * last element of 1.
   */
  matrices({ nodes, origin = [0, 0, 0], into }: MatrixOptions = {}): Float32Array {
    const [handles, from] = [nodes && toNumbers(nodes), xyz(origin)];
    const length = 16 * (handles?.length ?? this.#stage.indexCount());
    if (into === undefined && this.#matrices.length !== length) {
      this.#matrices = new Float32Array(length);
    }
    const target = into ?? this.#matrices;
    if (!(target instanceof Float32Array)) throw new TypeError("into must be a Float32Array");
    if (target.length < length) {
      const cause = `the array holds ${target.length} numbers, and ${length} are needed`;
      throw new TowlineError(`${this.name}: ${cause}`);
    }
    if (length > 0) this.#stage.export(target, handles, ...from);
    return target;
  }

  /** A hash of the bits of every world matrix, as `towline run --digest` prints it. */
  digest(): string {
    return this.#stage.digest();
  }

  /** Copies everything that decides what happens next. */
  snapshot(): Snapshot {
    return new Snapshot(this.#stage.snapshot(), this.tick);
  }

  /** Goes back to a snapshot, after which the same calls give the same bits and the same handles. */
  restore(snapshot: Snapshot): void {
    const inner = snapshots.get(snapshot);
    if (!inner) throw new TypeError("expected a Snapshot that has not been freed");
    this.#stage.restore(inner);
  }

  /** A saved state, from which `new Scene` and the `towline` command go on bit for bit. */
  save(): Uint8Array<ArrayBuffer> {
    return this.#stage.save() as Uint8Array<ArrayBuffer>;
  }

  /** No node has the handle 0. */
  #find(node: NodeRef): Handle {
    if (typeof node === "number") return node;
    if (typeof node === "string") return this.#stage.node(node) ?? 0;
    throw new TypeError(`expected a handle or an entity's name, found ${typeof node}`);
  }

  #require(node: NodeRef): Handle {
    const handle = this.#find(node);
    if (handle === 0 && typeof node === "string") {
      throw new TowlineError(`${this.name}: no living entity is named ${JSON.stringify(node)}`);
    }
    return handle;
  }
}

function toPose(packed: Float64Array | undefined): Pose | undefined {
  if (!packed) return undefined;
  const numbers = [...packed];
  const [position, rotation, scale] = [numbers.slice(0, 3), numbers.slice(3, 7), numbers.slice(7)];
  return { position, rotation, scale } as Pose;
}
