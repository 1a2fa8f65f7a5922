import type { Model } from "./model.js";

/** A node: an entity, or a bone of its model. It goes stale when the node dies. */
export type Handle = number;

/** A handle, or the name of a living entity. */
export type NodeRef = Handle | string;

/** `[x, y, z]`, or an object such as three.js's `Vector3`. */
export type Vector = ArrayLike<number> | { x: number; y: number; z: number };

/** `[x, y, z, w]`, or an object such as three.js's `Quaternion`. */
export type Quaternion = ArrayLike<number> | { x: number; y: number; z: number; w: number };

export type Bytes = ArrayBuffer | ArrayBufferView;

export type Triple = [x: number, y: number, z: number];

export interface Pose {
  position: Triple;
  rotation: [x: number, y: number, z: number, w: number];
  scale: Triple;
}

export interface SceneOptions {
  /** What messages call the scene. */
  name?: string;
  /** The models that it names, each under its `src`. */
  models?: Readonly<Record<string, Model>>;
}

export interface MatrixOptions {
  /** Only these, packed in this order. By default every node, each at its `indexOf`. */
  nodes?: ArrayLike<Handle>;
  /** Is subtracted before rounding, so that things near it stay exact far from the world's origin. */
  origin?: Vector;
  /** Your own array, such as an `InstancedMesh`'s. By default the scene's, which the next call overwrites. */
  into?: Float32Array;
}

/** As in the trace of `towline run --json`. */
export interface SceneEvent {
  tick: number;
  kind:
    | "attached"
    | "detached"
    | "despawned"
    | "pathActivated"
    | "pathComplete"
    | "targetLost"
    | "gateCleared"
    | "marker"
    | "clipFinished"
    | "railEnd"
    | "refused";
  /** The entity that it happened to. */
  node: string;
  /** The parent, gate, rail or lost target. */
  other?: string;
  path?: string;
  /** The marker or clip. */
  name?: string;
  /** For a marker or a finished clip: the clip, its layer, and its weight with any fade. */
  clip?: string;
  layer?: number;
  weight?: number;
  /** Why a command of the timeline or of a handler was refused. */
  reason?: string;
}

export interface Size {
  radius?: number;
  halfExtents?: Triple;
}

/** What there is to draw or list of a living entity. Links are by name. */
export interface EntityInfo {
  name: string;
  node: Handle;
  tags: string[];
  parent?: string;
  /** The bone of `parent` that it hangs on. */
  socket?: string;
  owner?: string;
  /** The leader of a car. */
  leader?: string;
  /** The `src` of its model. */
  model?: string;
  railLength?: number;
  gate?: { index: number; radius: number };
  obstacle?: Size;
  renderable?: Size & { shape: string; color?: string; glbSrc?: string };
}

export interface ModelContents {
  /** By the asset's node index, as is `parent`. */
  readonly bones: readonly { name: string | null; parent: number | null }[];
  /** A clip that cannot play has no duration. A `warning` says what was left out of it. */
  readonly clips: readonly { name: string; duration: number | null; warning?: string }[];
}
