// What is used of three.js's objects, and how one is kept from working out its own world matrix.

/** three.js's `Object3D`. */
export interface Object3D {
  readonly children: readonly Object3D[];
  readonly position: { x: number; y: number; z: number };
  readonly userData: { name?: unknown };
  readonly matrixWorld: { set(...rowMajor: number[]): unknown };
  visible: boolean;
  matrixAutoUpdate: boolean;
  matrixWorldAutoUpdate: boolean | null;
  matrixWorldNeedsUpdate: boolean;
  updateMatrixWorld(force?: boolean): void;
  updateWorldMatrix(updateParents: boolean, updateChildren: boolean): void;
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
  }[];
}

/**
 * An object's own updates, with its two switches off meanwhile. Left off, they would pass to its
 * clones, and the renderer would pass over a camera that is not in the scene.
 */
const PINNED = {
  updateMatrixWorld(this: Object3D, force?: boolean): void {
    const { matrixAutoUpdate, matrixWorldAutoUpdate } = this;
    this.matrixAutoUpdate = this.matrixWorldAutoUpdate = false;
    Object.getPrototypeOf(this).updateMatrixWorld.call(this, force);
    this.matrixAutoUpdate = matrixAutoUpdate;
    this.matrixWorldAutoUpdate = matrixWorldAutoUpdate;
  },
  updateWorldMatrix(this: Object3D, ...options: boolean[]): unknown {
    const { matrixAutoUpdate, matrixWorldAutoUpdate } = this;
    this.matrixAutoUpdate = this.matrixWorldAutoUpdate = false;
    const hasChanged = Object.getPrototypeOf(this).updateWorldMatrix.apply(this, options);
    Object.assign(this, { matrixAutoUpdate, matrixWorldAutoUpdate });
    return hasChanged;
  },
};

/** @internal */
export function pin(object: Object3D): void {
  Object.assign(object, PINNED);
}

/** @internal Assigning, unlike `delete`, leaves the object as quick as it was. */
export function unpin(object: Object3D): void {
  const { updateMatrixWorld, updateWorldMatrix } = Object.getPrototypeOf(object);
  Object.assign(object, { updateMatrixWorld, updateWorldMatrix });
  object.matrixWorldNeedsUpdate = true;
}
