// The types say only what is used of three.js, so that the package does not depend on it.

import { TowlineError } from "./error.js";
import type { Scene } from "./scene.js";
import type { Handle, NodeRef, Vector } from "./types.js";

/** three.js's `Object3D`. */
export interface Object3D {
  readonly children: readonly Object3D[];
  readonly matrixWorld: { set(...rowMajor: number[]): unknown };
  matrixAutoUpdate: boolean;
  matrixWorldAutoUpdate: boolean | null;
  matrixWorldNeedsUpdate: boolean;
}

/** What `GLTFLoader` gives. */
export interface Gltf {
  readonly scene: Object3D;
  readonly parser: {
    readonly associations: { get(object: unknown): { nodes?: number } | undefined };
  };
}

/**
 * Gives three.js objects the world matrices of nodes. Their `position`, `quaternion` and `scale`
 * then mean nothing, wherever they stand in three.js's tree. Children that are not bound follow as usual.
 */
export class Binding {
  readonly #scene: Scene;
  readonly #bound = new Map<Object3D, { node: Handle; wasAuto: [boolean, boolean | null] }>();
  #packed: { objects: Object3D[]; nodes: Float64Array; into: Float32Array } | undefined;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** Binds to the node that lives now. When that dies the object draws nothing, until it is bound again. */
  bind(object: Object3D, node: NodeRef): void {
    const handle = this.#handle(node);
    const wasAuto = this.#bound.get(object)?.wasAuto ?? [
      object.matrixAutoUpdate,
      object.matrixWorldAutoUpdate,
    ];
    object.matrixAutoUpdate = object.matrixWorldAutoUpdate = false;
    this.#bound.set(object, { node: handle, wasAuto });
    this.#packed = undefined;
  }

  /**
   * Binds every node of a loaded model, bones included, to those of the entity that has the same
   * file as its `Model`. For a further instance, give `SkeletonUtils.clone(gltf.scene)` as `copy`.
   */
  bindModel(gltf: Gltf, entity: NodeRef, copy: Object3D = gltf.scene): void {
    const root = this.#handle(entity);
    const bones = this.#scene.bones(root);
    const found = new Map([[copy, root]]);
    const pairs: [Object3D, Object3D][] = [[gltf.scene, copy]];
    for (const [original, object] of pairs) {
      const index = gltf.parser.associations.get(original)?.nodes;
      if (index !== undefined) {
        const bone = bones[index];
        if (bone === undefined) {
          const cause = `the model of ${JSON.stringify(entity)} has ${bones.length} bones`;
          throw new TowlineError(`${this.#scene.name}: ${cause}, so it is not this file`);
        }
        found.set(object, bone);
      }
      for (const [place, child] of original.children.entries()) {
        const twin = object.children[place];
        if (twin) pairs.push([child, twin]);
      }
    }
    for (const [object, node] of found) this.bind(object, node);
  }

  /** Gives the object, and those below it, back to three.js. */
  unbind(object: Object3D): void {
    const below = [object];
    for (const each of below) {
      const bound = this.#bound.get(each);
      if (bound) [each.matrixAutoUpdate, each.matrixWorldAutoUpdate] = bound.wasAuto;
      this.#bound.delete(each);
      for (const child of each.children) below.push(child);
    }
    this.#packed = undefined;
  }

  /** Writes every `matrixWorld`, with one call to the scene. Call it after the step and before drawing. */
  update(origin: Vector = [0, 0, 0]): void {
    this.#packed ??= {
      objects: [...this.#bound.keys()],
      nodes: Float64Array.from(this.#bound.values(), ({ node }) => node),
      into: new Float32Array(16 * this.#bound.size),
    };
    const { objects, nodes, into } = this.#packed;
    this.#scene.matrices({ nodes, origin, into });
    let start = 0;
    for (const object of objects) {
      write(object.matrixWorld, into, start);
      object.matrixWorldNeedsUpdate = true;
      start += 16;
    }
  }

  #handle(node: NodeRef): Handle {
    const handle = typeof node === "string" ? this.#scene.node(node) : node;
    if (handle !== undefined && this.#scene.has(handle)) return handle;
    throw new TowlineError(`${this.#scene.name}: ${JSON.stringify(node)} is not a living node`);
  }
}

/** Some three times as quick as `fromArray`. */
function write(matrix: Object3D["matrixWorld"], numbers: Float32Array, start: number): void {
  const at = (entry: number) => numbers[start + entry] as number;
  // biome-ignore format: a matrix
  matrix.set(
    at(0), at(4), at(8), at(12),
    at(1), at(5), at(9), at(13),
    at(2), at(6), at(10), at(14),
    at(3), at(7), at(11), at(15),
  );
}
