// What is used of three.js's objects, and how one is kept from working out its own world matrix.

/** three.js's `Matrix4`. */
export interface Matrix4 {
  readonly elements: ArrayLike<number>;
  set(...rowMajor: number[]): unknown;
  fromArray(numbers: ArrayLike<number>, start?: number): Matrix4;
  multiply(other: Matrix4): Matrix4;
  invert(): Matrix4;
  clone(): Matrix4;
}

/** three.js's `Skeleton`. */
export interface Skeleton {
  readonly bones: readonly Object3D[];
  readonly boneInverses: readonly Matrix4[];
  readonly boneMatrices: Float32Array | null;
  readonly boneTexture: { needsUpdate: boolean } | null;
  update(): void;
}

/** three.js's `Object3D`. */
export interface Object3D {
  readonly children: readonly Object3D[];
  readonly parent: Object3D | null;
  readonly position: { x: number; y: number; z: number };
  readonly userData: { name?: unknown };
  readonly matrixWorld: Matrix4;
  visible: boolean;
  matrixAutoUpdate: boolean;
  matrixWorldAutoUpdate: boolean | null;
  matrixWorldNeedsUpdate: boolean;
  updateMatrixWorld(force?: boolean): void;
}

/** three.js's `InstancedMesh`. */
export interface InstancedMesh extends Object3D {
  readonly instanceMatrix: { array: ArrayLike<number>; count: number; needsUpdate: boolean };
  count: number;
  boundingBox: object | null;
  boundingSphere: object | null;
}

/** What `GLTFLoader` gives. */
export interface Gltf {
  readonly scene: Object3D;
  readonly parser: { readonly json: GltfFile };
}

export interface GltfFile {
  scene?: number;
  scenes?: { nodes?: number[] }[];
  nodes?: {
    name?: string;
    children?: number[];
    translation?: number[];
    matrix?: number[];
    skin?: number;
  }[];
  skins?: { joints: number[] }[];
}

type Switches = Pick<Object3D, "matrixAutoUpdate" | "matrixWorldAutoUpdate">;

const OFF: Switches = { matrixAutoUpdate: false, matrixWorldAutoUpdate: false };
/** Each pinned object's switches as they were. */
const pinned = new WeakMap<Object3D, Switches>();

/** A clone would copy the switches, and so stay frozen. */
function clone(this: Object3D, ...options: boolean[]): Object3D {
  return Object.assign(Object.getPrototypeOf(this).clone.apply(this, options), pinned.get(this));
}

/** @internal */
export function pin(object: Object3D): void {
  const { matrixAutoUpdate, matrixWorldAutoUpdate } = object;
  if (!pinned.has(object)) pinned.set(object, { matrixAutoUpdate, matrixWorldAutoUpdate });
  Object.assign(object, OFF, { clone });
}

/** @internal */
export function unpin(object: Object3D): void {
  Object.assign(object, pinned.get(object), { matrixWorldNeedsUpdate: true });
  pinned.delete(object);
}
