import { TowlineError } from "./error.js";
import type { Components } from "./generated/format.js";
import type * as generated from "./generated/towline.js";
import { toIndex, toNumber, toNumbers, toText, wrongType, xyz } from "./input.js";
import type { Model } from "./model.js";
import type {
  ClipSample,
  EntityInfo,
  Explanation,
  Handle,
  Layer,
  ModelContents,
  NodeRef,
  Pose,
  Sample,
  Status,
  Triple,
  Vector,
} from "./types.js";

/** The calls of a `Scene` that move nothing. A read of a node that is dead or has no pose gives `undefined`. */
export abstract class SceneReader {
  /** What messages call it. */
  abstract readonly name: string;
  /** @internal */
  protected abstract get stage(): generated.Stage;
  /** Each bone's name in its file, under the name that three.js shows. */
  readonly #boneNames = new Map<string, string>();

  get tick(): number {
    return this.stage.tick();
  }

  /** Seconds since tick 0. */
  get time(): number {
    return this.stage.time();
  }

  /** The length of the last step, which a saved state remembers. */
  get dt(): number | undefined {
    return this.stage.dt();
  }

  /** Whether a step has begun and is not finished. */
  get isStepping(): boolean {
    return this.stage.is_stepping();
  }

  /** Whether any tween, path, blend or clip is running. */
  get isAnimating(): boolean {
    return this.stage.is_animating();
  }

  /** Whether it was opened with `$planar`, so that every driver keeps to its own layer. */
  get isPlanar(): boolean {
    return this.stage.is_planar();
  }

  /** Where a nose points, and what upright means. */
  get axes(): { forward: Triple; up: Triple } {
    const numbers = [...this.stage.axes()];
    return { forward: numbers.slice(0, 3) as Triple, up: numbers.slice(3) as Triple };
  }

  /** The living entities: the file's in its order, and then those that were spawned. */
  entities(): EntityInfo[] {
    return JSON.parse(this.stage.entities());
  }

  /** The handle of a living entity. */
  node(name: string): Handle | undefined {
    return this.stage.node(toText(name, "a name"));
  }

  /** Whether the node is alive. */
  has(node: NodeRef): boolean {
    return this.stage.has(this.find(node));
  }

  /** The name of an entity or a bone. */
  nameOf(node: NodeRef): string | undefined {
    return this.stage.node_name(this.find(node));
  }

  parent(node: NodeRef): Handle | undefined {
    return this.stage.parent(this.find(node));
  }

  children(node: NodeRef): Handle[] {
    return [...this.stage.children(this.find(node))];
  }

  owner(node: NodeRef): Handle | undefined {
    return this.stage.owner(this.find(node));
  }

  /** The nodes whose owner this is. */
  owned(node: NodeRef): Handle[] {
    return [...this.stage.owned(this.find(node))];
  }

  tags(node: NodeRef): string[] {
    return this.stage.tags(this.find(node));
  }

  tagged(tag: string): Handle[] {
    return [...this.stage.tagged(toText(tag, "a tag"))];
  }

  /** A component as it is now, with every default. `set` takes it as it is. */
  get<Name extends Exclude<keyof Components, "On">>(
    entity: NodeRef,
    name: Name,
  ): Components[Name] | undefined {
    return parsed(this.stage.component(this.find(entity), toText(name, "a component's name")));
  }

  /** The node's path, tweens and blend, what is paused, and what it waits for. */
  status(node: NodeRef): Status | undefined {
    return parsed(this.stage.status(this.find(node)));
  }

  /** The bones and clips of the entity's model. */
  model(entity: NodeRef): ModelContents | undefined {
    return parsed(this.stage.model(this.find(entity)));
  }

  /** The handle of the bone with this name. If its model is not expanded, the bone gets its node now. */
  bone(entity: NodeRef, name: string): Handle | undefined {
    return this.stage.bone(this.find(entity), this.boneName(name));
  }

  /** The handles of the bones of the entity's model, by the asset's node index. Those that have no node get one now. */
  bones(entity: NodeRef): Handle[] {
    return [...this.stage.bones(this.find(entity))];
  }

  /** @internal How many bones the entity's model has, and how many joints all its skins. */
  counts(entity: Handle): [number, number] {
    return [this.stage.bone_count(entity), this.stage.joint_count(entity)];
  }

  /** Seconds into the clip on the lowest layer that has one. */
  clipTime(entity: NodeRef): number | undefined {
    return this.stage.clip_time(this.find(entity));
  }

  /** What plays on a layer now. A clip that fades out does not count. */
  layer(entity: NodeRef, layer = 0): Layer | undefined {
    return parsed(this.stage.layer(this.find(entity), toIndex(layer, "a layer")));
  }

  /** Every clip that shows now, also one that fades out. */
  clipSamples(entity: NodeRef): ClipSample[] {
    return parsed(this.stage.clip_samples(this.find(entity))) ?? [];
  }

  /** The root motion of the last step, in the frame that the entity had before it. It is ready after `beginStep`. */
  rootStep(entity: NodeRef): Pose | undefined {
    return toPose(this.stage.root_step(this.find(entity)));
  }

  /** The point from which the entity's boom hangs, and how long that is now. */
  boomArm(entity: NodeRef): { pivot: Triple; length: number } | undefined {
    const numbers = this.stage.boom_arm(this.find(entity));
    return numbers && { pivot: [...numbers].slice(0, 3) as Triple, length: numbers[3] as number };
  }

  /** Points along the entity's rail in its own frame, three numbers each, for drawing. */
  railOutline(entity: NodeRef, mostPoints = 256): Float64Array | undefined {
    return this.stage.rail_outline(this.find(entity), toNumber(mostPoints, "mostPoints"));
  }

  /** The pose in the parent's frame. */
  local(node: NodeRef): Pose | undefined {
    return toPose(this.stage.local(this.find(node)));
  }

  /** The same before rigs and blends. */
  inputPose(node: NodeRef): Pose | undefined {
    return toPose(this.stage.input_pose(this.find(node)));
  }

  /** The pose in the world; the nearest fit, if there is shear. */
  world(node: NodeRef): Pose | undefined {
    return toPose(this.stage.world_pose(this.find(node)));
  }

  localMatrix(node: NodeRef): Float64Array | undefined {
    return this.stage.local_matrix(this.find(node));
  }

  /** The exact world matrix, column-major. With a `frame`, it is relative to that node. */
  worldMatrix(node: NodeRef, frame?: NodeRef): Float64Array | undefined {
    if (frame === undefined) return this.stage.world_matrix(this.find(node));
    return this.stage.relative_matrix(this.find(node), this.find(frame));
  }

  /** The world pose at an earlier `time`, as far back as `recordHistory` keeps. With a `frame`, it is relative to that node then. */
  poseAt(node: NodeRef, time: number, frame?: NodeRef): Pose | undefined {
    const [handle, when] = [this.find(node), toNumber(time, "time")];
    if (frame === undefined) return toPose(this.stage.pose_at(handle, when));
    return toPose(this.stage.relative_pose_at(handle, this.find(frame), when));
  }

  /** Whether the node was teleported in the last step, or went with one that was. */
  jumped(node: NodeRef): boolean {
    return this.stage.jumped(this.find(node));
  }

  pointToWorld(node: NodeRef, point: Vector): Triple | undefined {
    return toTriple(this.stage.point_to_world(this.find(node), ...xyz(point)));
  }

  pointFromWorld(node: NodeRef, point: Vector): Triple | undefined {
    return toTriple(this.stage.point_from_world(this.find(node), ...xyz(point)));
  }

  directionToWorld(node: NodeRef, direction: Vector): Triple | undefined {
    return toTriple(this.stage.direction_to_world(this.find(node), ...xyz(direction)));
  }

  directionFromWorld(node: NodeRef, direction: Vector): Triple | undefined {
    return toTriple(this.stage.direction_from_world(this.find(node), ...xyz(direction)));
  }

  /** How fast a point of the node's frame moved in the world in the last step. It needs `recordHistory`. */
  pointVelocity(node: NodeRef, point: Vector = [0, 0, 0]): Triple | undefined {
    return toTriple(this.stage.point_velocity(this.find(node), ...xyz(point)));
  }

  /** The world matrix of a bone now. */
  socket(entity: NodeRef, name: string): Float64Array | undefined {
    return this.stage.socket(this.find(entity), this.boneName(name));
  }

  /** The same at an earlier `time`, as far back as `recordHistory` keeps. */
  socketAt(entity: NodeRef, name: string, time: number): Float64Array | undefined {
    return this.stage.socket_at(this.find(entity), this.boneName(name), toNumber(time, "time"));
  }

  /** The same some seconds from now, if the clips play on and the entity stays where it is. */
  socketAhead(entity: NodeRef, name: string, seconds: number): Float64Array | undefined {
    const span = toNumber(seconds, "seconds");
    return this.stage.socket_ahead(this.find(entity), this.boneName(name), span);
  }

  /** What moves the node, in order, and why each driver is idle if it is. */
  explain(node: NodeRef): Explanation | undefined {
    return parsed(this.stage.explain(this.find(node)));
  }

  /** What a server sends of a node: the fields of the command `addSample`, but for `jumps`. */
  sample(node: NodeRef): Sample | undefined {
    return parsed(this.stage.sample(this.find(node)));
  }

  /** What the entity's model plays, as a text for `setPlayback`. */
  playback(entity: NodeRef): string | undefined {
    return this.stage.playback(this.find(entity));
  }

  /**
   * A hash of the bits of every world matrix, as `towline run --digest` prints it. Of `nodes`, it
   * is the same whatever their handles.
   */
  digest(nodes?: ArrayLike<NodeRef>): string {
    if (nodes === undefined) return this.stage.digest();
    return this.stage.digest_of(toNumbers(nodes, "nodes", (node) => this.find(node)));
  }

  /** The first thing in which two scenes differ, as `towline diff` words it. */
  difference(other: SceneReader): string | undefined {
    if (!(other instanceof SceneReader)) throw wrongType("the other scene", "a Scene", other);
    return this.stage.difference(other.stage);
  }

  /** A hash of all that decides what happens next, so it shows a desync before any pose does. */
  stateDigest(): string {
    return this.stage.state_digest();
  }

  /** @internal No node has the handle 0. */
  protected find(node: NodeRef): Handle {
    if (typeof node === "number") return node;
    if (typeof node === "string") return this.stage.node(node) ?? 0;
    throw wrongType("a node", "a handle or an entity's name", node);
  }

  /** @internal */
  protected require(node: NodeRef): Handle {
    const handle = this.find(node);
    if (handle === 0 && typeof node === "string") {
      throw new TowlineError(`${this.name}: no living entity is named ${JSON.stringify(node)}`);
    }
    return handle;
  }

  /** @internal */
  entityName(node: Handle): string {
    const name = this.stage.entity_name(node);
    if (name !== undefined) return name;
    const cause = this.has(node) ? "is a bone's; give its entity and its name" : "is not alive";
    throw new TowlineError(`${this.name}: the handle ${node} ${cause}`);
  }

  /** @internal */
  boneName(name: string): string {
    return this.#boneNames.get(toText(name, "a bone's name")) ?? name;
  }

  /** @internal A name that some file really has keeps its meaning. */
  protected learnBoneNames({ bones }: Model): void {
    for (const { name } of bones) {
      if (!name) continue;
      const shown = name.replace(/\s/g, "_").replace(/[[\].:/]/g, "");
      if (!this.#boneNames.has(shown)) this.#boneNames.set(shown, name);
      this.#boneNames.set(name, name);
    }
  }
}

function parsed<T>(json: string | undefined): T | undefined {
  return json === undefined ? undefined : JSON.parse(json);
}

function toTriple(numbers: Float64Array | undefined): Triple | undefined {
  return numbers && ([...numbers] as Triple);
}

function toPose(packed: Float64Array | undefined): Pose | undefined {
  if (!packed) return undefined;
  const numbers = [...packed];
  const [position, rotation, scale] = [numbers.slice(0, 3), numbers.slice(3, 7), numbers.slice(7)];
  return { position, rotation, scale } as Pose;
}
