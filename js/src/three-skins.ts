// Skeletons that take their matrices straight from the scene. A joint then costs three.js nothing in
// a frame: the walk of the tree passes it by, and its `matrixWorld` is worked out only when it is read.

import { TowlineError } from "./error.js";
import type { Scene } from "./scene.js";
import { type GltfFile, type Matrix4, type Object3D, pin, type Skeleton } from "./three-objects.js";
import type { DrawOptions, Handle } from "./types.js";

/** One instance of a model. */
interface Wearer {
  readonly entity: Handle;
  /** How many matrices it had when it was bound. */
  readonly count: number;
  /** Its own part of the last export. */
  matrices: Float32Array;
  readonly skeletons: Skeleton[];
  readonly joints: Object3D[];
  readonly clock: { frame: number };
}

interface Joint {
  readonly wearer: Wearer;
  /** Where its skinning matrix is among the wearer's. */
  readonly start: number;
  readonly inverseBind: Matrix4;
  readonly matrixWorld: Matrix4;
  /** The frame that `matrixWorld` is of. */
  frame: number;
  /** For a highest joint: all that hangs on it or on the joints below, and is no such joint. */
  guests?: Set<Object3D>;
}

const joints = new WeakMap<Object3D, Joint>();
const binds = new WeakMap<Matrix4, Matrix4>();

function bindOf(inverseBind: Matrix4): Matrix4 {
  const bind = binds.get(inverseBind) ?? inverseBind.clone().invert();
  binds.set(inverseBind, bind);
  return bind;
}

/** What every joint has in place of its own. */
const LAZY: PropertyDescriptorMap = {
  matrixWorld: {
    configurable: true,
    enumerable: true,
    get(this: Object3D) {
      const joint = joints.get(this) as Joint;
      const { matrices, clock } = joint.wearer;
      if (joint.frame !== clock.frame) {
        joint.matrixWorld.fromArray(matrices, joint.start).multiply(bindOf(joint.inverseBind));
        joint.frame = clock.frame;
      }
      return joint.matrixWorld;
    },
  },
  add: {
    configurable: true,
    value(this: Object3D, ...objects: Object3D[]) {
      Object.getPrototypeOf(this).add.apply(this, objects);
      noteGuests(this);
      return this;
    },
  },
};

/** Hands what hangs on this joint, and is no joint, to the highest joint above it. */
function noteGuests(object: Object3D): void {
  let top = object;
  while (top.parent && joints.has(top.parent)) top = top.parent;
  const joint = joints.get(top) as Joint;
  joint.guests ??= new Set();
  for (const child of object.children) {
    if (joints.get(child)?.wearer !== joint.wearer) joint.guests.add(child);
  }
  top.updateMatrixWorld = joint.guests.size > 0 ? updateGuests : passBy;
}

function passBy(): void {}

function updateGuests(this: Object3D): void {
  const { guests, wearer } = joints.get(this) as Required<Joint>;
  for (const guest of guests) {
    if (guest.parent && joints.get(guest.parent)?.wearer === wearer) guest.updateMatrixWorld(true);
    else guests.delete(guest);
  }
}

/** @internal */
export class Skins {
  readonly #wearers = new Map<Object3D, Wearer>();
  readonly #clock = { frame: 0 };
  #packed: { nodes: Float64Array; into: Float32Array } | undefined;
  /** Those whose models have gone or changed. They draw nothing. */
  #missing: Wearer[] = [];

  constructor(readonly scene: Scene) {}

  /** Takes over the skeletons below `copy` that are still the file's, and gives the joints that need no more. */
  bind(
    copy: Object3D,
    entity: Handle,
    file: GltfFile,
    found: Map<Object3D, number>,
  ): Set<Object3D> {
    const [[bones, count], skins] = [this.scene.counts(entity), file.skins ?? []];
    const origin = this.scene.world(entity)?.position;
    if (count === 0 || !origin) return new Set();
    const matrices = this.scene.skinMatrices({ nodes: [entity], origin }).slice();
    const worlds = this.scene.matrices({
      nodes: Array(bones).fill(entity),
      bones: Array.from({ length: bones }, (_, bone) => bone),
      into: new Float64Array(16 * bones),
      origin,
    });
    const wearer: Wearer = {
      entity,
      count,
      matrices,
      skeletons: [],
      joints: [],
      clock: this.#clock,
    };
    for (const [object, node] of found) {
      const skin = file.nodes?.[node]?.skin ?? -1;
      const first = skins.slice(0, skin).reduce((sum, { joints }) => sum + 16 * joints.length, 0);
      const indices = skins[skin]?.joints ?? [];
      // A game may have given it other bones, or bound it in another pose.
      const isFiles = ({ bones, boneInverses }: Skeleton) =>
        bones.length === indices.length &&
        indices.every((bone, place) => {
          const inverse = boneInverses[place];
          if (!inverse || found.get(bones[place] as Object3D) !== bone) return false;
          const world = inverse.clone().fromArray(matrices, first + 16 * place);
          return areAlike(world.multiply(bindOf(inverse)).elements, worlds, 16 * bone);
        });
      // A mesh of several primitives has a child for each.
      for (const mesh of [object, ...object.children.filter((child) => !found.has(child))]) {
        const { skeleton } = mesh as { skeleton?: Skeleton };
        if (skeleton && !Object.hasOwn(skeleton, "update") && isFiles(skeleton)) {
          takeOver(skeleton, wearer, first);
        }
      }
    }
    wearer.joints.forEach(noteGuests);
    if (wearer.skeletons.length > 0) this.#wearers.set(copy, wearer);
    this.#packed = undefined;
    return new Set(wearer.joints);
  }

  /** If the object is a bound model, gives its skeletons back, and returns their joints. */
  unbind(object: Object3D): Object3D[] {
    const wearer = this.#wearers.get(object);
    if (!wearer) return [];
    for (const skeleton of wearer.skeletons) Reflect.deleteProperty(skeleton, "update");
    for (const joint of wearer.joints) {
      const value = joint.matrixWorld;
      Object.defineProperty(joint, "matrixWorld", { value, writable: true });
      for (const key of ["add", "updateMatrixWorld"]) Reflect.deleteProperty(joint, key);
      joints.delete(joint);
    }
    this.#wearers.delete(object);
    this.#packed = undefined;
    return wearer.joints;
  }

  /** The bound model of which this object is a joint. */
  modelOf(object: Object3D): Object3D | undefined {
    const wearer = joints.get(object)?.wearer;
    return wearer && [...this.#wearers].find(([, own]) => own === wearer)?.[0];
  }

  update(options: DrawOptions): void {
    this.#clock.frame++;
    const fits = ({ entity, count }: Wearer) => this.scene.counts(entity)[1] === count;
    if (this.#wearers.size === 0) return;
    if (this.#packed && !this.#missing.some(fits) && this.#export(options)) return;
    const wearers = [...this.#wearers.values()];
    const into = new Float32Array(
      wearers.filter(fits).reduce((sum, { count }) => sum + 16 * count, 0),
    );
    let end = 0;
    for (const wearer of wearers) {
      const length = 16 * wearer.count;
      if (fits(wearer)) end += length;
      wearer.matrices = fits(wearer) ? into.subarray(end - length, end) : new Float32Array(length);
    }
    this.#packed = { nodes: Float64Array.from(wearers.filter(fits), ({ entity }) => entity), into };
    this.#export(options);
    this.#missing = wearers.filter((wearer) => !fits(wearer));
  }

  /** Whether the models had as many joints as when they were packed. */
  #export(options: DrawOptions): boolean {
    try {
      const { length } = this.scene.skinMatrices({ ...options, ...this.#packed });
      return length === this.#packed?.into.length;
    } catch (error) {
      if (error instanceof TowlineError) return false;
      throw error;
    }
  }
}

function takeOver(skeleton: Skeleton, wearer: Wearer, first: number): void {
  const end = first + 16 * skeleton.bones.length;
  wearer.skeletons.push(skeleton);
  skeleton.update = () => {
    const { matrices } = wearer;
    skeleton.boneMatrices?.set(
      end - first === matrices.length ? matrices : matrices.subarray(first, end),
    );
    if (skeleton.boneTexture) skeleton.boneTexture.needsUpdate = true;
  };
  for (const [place, bone] of skeleton.bones.entries()) {
    // A joint that is drawn itself is bound as any object is.
    if (joints.has(bone) || !("isBone" in bone)) continue;
    const [inverseBind, start] = [skeleton.boneInverses[place] as Matrix4, first + 16 * place];
    const { matrixWorld } = bone;
    joints.set(bone, { wearer, start, inverseBind, matrixWorld, frame: wearer.clock.frame });
    pin(bone);
    Object.defineProperties(bone, LAZY);
    wearer.joints.push(bone);
  }
}

/** Whether two matrices agree to a part in a thousand, in their axes and in their places. */
function areAlike(matrix: ArrayLike<number>, others: Float64Array, start: number): boolean {
  const other = others.subarray(start, start + 16);
  const size = Math.max(...other.subarray(0, 11).map(Math.abs));
  const reach = size + Math.max(...other.subarray(12, 15).map(Math.abs));
  return other.every(
    (number, entry) =>
      Math.abs(number - (matrix[entry] ?? NaN)) <= 1e-3 * (entry < 12 ? size : reach + 1),
  );
}
