// The types say only what is used of three.js, so that the package does not depend on it.

import { TowlineError } from "./error.js";
import { toIndex, toNumber, toNumbers, xyz } from "./input.js";
import type { Scene } from "./scene.js";
import { matchNodes } from "./three-matching.js";
import { type Gltf, type InstancedMesh, type Object3D, pin, unpin } from "./three-objects.js";
import { Skins } from "./three-skins.js";
import type { DrawOptions, Handle, NodeRef, Triple, Vector } from "./types.js";

export type { Gltf, InstancedMesh, Object3D };

const IDENTITY = new Float64Array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);

/**
 * Gives three.js objects the world matrices of nodes. Their `position`, `quaternion` and `scale`
 * then mean nothing, wherever they stand in three.js's tree. Children that are not bound follow as usual.
 */
export class Binding {
  /** The point of the scene that is drawn at three.js's zero. The scene itself knows nothing of it. */
  origin: Triple = [0, 0, 0];
  /** Is told in `update` how far the origin has moved, so that a physics world can move the other way. */
  onShift: ((shift: Triple) => void) | undefined;
  #drawnOrigin: Triple = [0, 0, 0];
  #near: { node: Handle; distance: number } | undefined;
  readonly #worlds = new Set<Object3D>();
  readonly #scene: Scene;
  /** Each object's node, and the bone of that node's model or else -1. */
  readonly #bound = new Map<Object3D, [Handle, number]>();
  readonly #skins: Skins;
  /** What the joints of each model would be bound to, were they bound one by one. */
  readonly #joints = new WeakMap<Object3D, [Handle, number]>();
  readonly #instances = new Map<InstancedMesh, ArrayLike<NodeRef>>();
  /** The objects whose nodes are dead or have no pose, each with whether it was visible. */
  readonly #hidden = new Map<Object3D, boolean>();
  #packed:
    | {
        objects: Object3D[];
        cameras: Object3D[];
        nodes: Float64Array;
        bones: Float64Array;
        into: Float64Array;
      }
    | undefined;

  constructor(scene: Scene) {
    this.#scene = scene;
    this.#skins = new Skins(scene);
  }

  /** Binds to the node that lives now. When that dies the object is hidden, until it is bound again. */
  bind(object: Object3D, node: NodeRef): void {
    this.#bind(object, this.#handle(node), -1);
  }

  /** Binds to the bone with this index in the entity's model, which needs no node for that. */
  bindBone(object: Object3D, entity: NodeRef, bone: number): void {
    const handle = this.#handle(entity);
    if (toIndex(bone, "a bone") >= this.#scene.counts(handle)[0]) {
      throw this.#error(`the model of ${JSON.stringify(entity)} has no bone ${bone}`);
    }
    this.#bind(object, handle, bone);
  }

  #bind(object: Object3D, node: Handle, bone: number): void {
    this.#loosen(this.#skins.modelOf(object) ?? object);
    pin(object);
    this.#bound.set(object, [node, bone]);
    this.#packed = undefined;
  }

  /** Binds the joints of a model one by one, so that some can be bound to other nodes or not at all. */
  #loosen(model: Object3D): void {
    for (const joint of this.#skins.unbind(model)) {
      this.#bound.set(joint, this.#joints.get(joint) as [Handle, number]);
    }
  }

  /**
   * Binds every node of a loaded model, bones included, to those of the entity that has the same
   * file as its `Model`. For a further instance, give `SkeletonUtils.clone(gltf.scene)` as `copy`.
   * That may also be of another of the file's scenes, and may have gained or lost parts.
   *
   * Skeletons get their matrices straight from the scene, and no bone needs a node. For a crowd, say `expand: false` in its `Model`.
   */
  bindModel(gltf: Gltf, entity: NodeRef, copy: Object3D = gltf.scene): void {
    const root = this.#handle(entity);
    const [[bones], file] = [this.#scene.counts(root), gltf.parser.json];
    const count = file.nodes?.length ?? 0;
    if (bones !== count) {
      const cause = `has ${bones} bones, and this file has ${count} nodes`;
      throw this.#error(`the model of ${JSON.stringify(entity)} ${cause}`);
    }
    const found = matchNodes(file, copy);
    if (found.size === 0 && count > 0) {
      throw this.#error(`the object for ${JSON.stringify(entity)} has none of this file's nodes`);
    }
    this.bind(copy, root);
    const joints = this.#skins.bind(copy, root, file, found);
    for (const [object, index] of found) {
      if (joints.has(object)) {
        this.#bound.delete(object);
        this.#joints.set(object, [root, index]);
      } else {
        this.#bind(object, root, index);
      }
    }
  }

  /**
   * Draws an instance at each of `nodes`, and keeps the mesh's `count` and bounds right. The list is
   * read in every `update`, so you may add to it and take from it.
   */
  bindInstances(mesh: InstancedMesh, nodes: ArrayLike<NodeRef>): void {
    toNumbers(nodes, "nodes", (node) => this.#handle(node));
    this.#requireRoom(mesh, nodes);
    pin(mesh);
    write(mesh, IDENTITY, 0);
    this.#instances.set(mesh, nodes);
  }

  /** Puts the object at the scene's zero, so that what towline does not place moves with the origin if it is below it. */
  bindWorld(object: Object3D): void {
    pin(object);
    this.#worlds.add(object);
  }

  /** Moves the origin to the node whenever that is further from it than `distance`. Null stops that. */
  keepNear(node: NodeRef | null, distance = 1000): void {
    if (!(toNumber(distance, "distance") >= 0))
      throw this.#error("the distance must not be negative");
    this.#near = node === null ? undefined : { node: this.#handle(node), distance };
  }

  /** A point as three.js has it, such as a ray's hit, in the scene. */
  toScene(point: Vector): Triple {
    const [[x, y, z], origin] = [xyz(point), this.#drawnOrigin];
    return [x + origin[0], y + origin[1], z + origin[2]];
  }

  /** Gives the object, and those below it, back to three.js. */
  unbind(object: Object3D): void {
    const below = [object];
    for (const each of below) {
      this.#loosen(this.#skins.modelOf(each) ?? each);
      const hasInstances = this.#instances.delete(each as InstancedMesh);
      const isWorld = this.#worlds.delete(each);
      if (this.#bound.delete(each) || hasInstances || isWorld) unpin(each);
      this.#show(each);
      for (const child of each.children) below.push(child);
    }
    this.#packed = undefined;
  }

  /** Writes every `matrixWorld` and instance. Call it after the step and before drawing. The options may be just the origin. */
  update(options: DrawOptions | Vector = {}): void {
    const isOrigin = "x" in options || "length" in options;
    const given = isOrigin ? { origin: options as Vector } : (options as DrawOptions);
    this.#followNear();
    const origin = xyz(given.origin ?? this.origin);
    const drawing = { ...given, origin };
    for (const [mesh, nodes] of this.#instances) this.#requireRoom(mesh, nodes);
    this.#packed ??= {
      objects: [...this.#bound.keys()],
      cameras: [...this.#bound.keys()].filter((object) => "isCamera" in object),
      nodes: Float64Array.from(this.#bound.values(), ([node]) => node),
      bones: Float64Array.from(this.#bound.values(), ([, bone]) => bone),
      into: new Float64Array(16 * this.#bound.size),
    };
    const { objects, cameras, nodes, bones, into } = this.#packed;
    this.#scene.matrices({ ...drawing, nodes, bones, into });
    this.#skins.update(drawing);
    let start = 0;
    for (const object of objects) {
      if (isEmpty(into, start)) {
        this.#hide(object, into, start);
      } else {
        if (this.#hidden.size > 0) this.#show(object);
        write(object, into, start);
      }
      start += 16;
    }
    // This finds their inverses. The renderer does not, for a bound camera outside the scene.
    for (const camera of cameras) camera.updateMatrixWorld();

    for (const [mesh, nodes] of this.#instances) {
      this.#scene.matrices({ ...drawing, nodes, into: mesh.instanceMatrix.array as Float32Array });
      mesh.count = nodes.length;
      mesh.instanceMatrix.needsUpdate = true;
      // three.js works these out only while they are missing.
      mesh.boundingBox = mesh.boundingSphere = null;
    }
    this.#shiftTo(origin);
  }

  /** The origin is whole, so that a small shift is exact in f32 too. */
  #followNear(): void {
    const position = this.#near && this.#scene.world(this.#near.node)?.position;
    if (!(this.#near && position)) return;
    const [[x, y, z], [a, b, c], { distance }] = [position, xyz(this.origin), this.#near];
    const away = Math.hypot(x - a, y - b, z - c);
    if (away > distance && away < Infinity) this.origin = [x, y, z].map(Math.round) as Triple;
  }

  #shiftTo([x, y, z]: Triple): void {
    for (const world of this.#worlds) {
      world.matrixWorld.set(1, 0, 0, -x, 0, 1, 0, -y, 0, 0, 1, -z, 0, 0, 0, 1);
      world.matrixWorldNeedsUpdate = true;
    }
    const [a, b, c] = this.#drawnOrigin;
    this.#drawnOrigin = [x, y, z];
    if (x !== a || y !== b || z !== c) this.onShift?.([x - a, y - b, z - c]);
  }

  /** A matrix of zeros hides a mesh, but not a light. A camera stays where it was, since zeros give it no view. */
  #hide(object: Object3D, zeros: Float64Array, start: number): void {
    if (!("isCamera" in object)) write(object, zeros, start);
    if (!this.#hidden.has(object)) this.#hidden.set(object, object.visible);
    object.visible = false;
  }

  #show(object: Object3D): void {
    object.visible = this.#hidden.get(object) ?? object.visible;
    this.#hidden.delete(object);
  }

  #requireRoom({ instanceMatrix: { count } }: InstancedMesh, { length }: ArrayLike<NodeRef>): void {
    if (length > count) throw this.#error(`a mesh with room for ${count} has ${length} instances`);
  }

  #handle(node: NodeRef): Handle {
    const handle = typeof node === "string" ? this.#scene.node(node) : node;
    if (this.#scene.has(node)) return handle as Handle;
    throw this.#error(`${JSON.stringify(node)} is not a living node`);
  }

  #error(cause: string): TowlineError {
    return new TowlineError(`${this.#scene.name}: ${cause}`);
  }
}

function isEmpty(numbers: Float64Array, start: number): boolean {
  for (let entry = 0; entry < 15; entry++) if (numbers[start + entry] !== 0) return false;
  return true;
}

/** Some three times as quick as `fromArray`. */
function write(object: Object3D, numbers: Float64Array, start: number): void {
  const at = (entry: number) => numbers[start + entry] as number;
  // biome-ignore format: a matrix
  object.matrixWorld.set(
    at(0), at(4), at(8), at(12),
    at(1), at(5), at(9), at(13),
    at(2), at(6), at(10), at(14),
    at(3), at(7), at(11), at(15),
  );
  object.matrixWorldNeedsUpdate = true;
}
