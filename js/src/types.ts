import type { Model } from "./model.js";

/** A node: an entity, or a bone of its model. It goes stale when the node dies. */
export type Handle = number;

/** A handle, or the name of a living entity. */
export type NodeRef = Handle | string;

/** `[x, y, z]`, or an object such as three.js's `Vector3`. */
export type Vector = ArrayLike<number> | { x: number; y: number; z: number };

/** `[x, y, z, w]`, or an object such as three.js's `Quaternion`. */
export type Quaternion = ArrayLike<number> | { x: number; y: number; z: number; w: number };

export type Bytes = ArrayBufferLike | ArrayBufferView;

export type Triple = [x: number, y: number, z: number];

export interface Pose {
  position: Triple;
  rotation: [x: number, y: number, z: number, w: number];
  scale: Triple;
}

export interface SceneOptions {
  /** What messages call the scene. */
  name?: string;
  /** The models that it names, each under its `src` or its path in a `clipsFrom`. */
  models?: Readonly<Record<string, Model>>;
}

export interface ModelOptions {
  /** What messages call the model. */
  name?: string;
  /** Its buffers, each under its name in `Model.bufferFiles`. */
  files?: Readonly<Record<string, Bytes>>;
}

export interface InsertOptions {
  /** What is added to each entity's name. By default something new, such as `#7v2`. */
  suffix?: string;
  /** Where the first entity goes in the world. The rest, and their tracks and goals, move along. */
  position?: Vector;
  rotation?: Quaternion;
}

export interface DrawOptions {
  /** Is subtracted before rounding, so that things near it stay exact far from the world's origin. */
  origin?: Vector;
  /** How far from the last step but one (0) to the last (1). For a fixed step: the time left over, divided by `dt`. */
  fraction?: number;
}

export interface MatrixOptions<Numbers = Float32Array> extends DrawOptions {
  /** Only these, packed in this order. By default every node, each at its `indexOf`. */
  nodes?: ArrayLike<NodeRef>;
  /** For each of `nodes`, the index of the bone of its model that is meant, or -1 for the node itself. */
  bones?: ArrayLike<number>;
  /** Your own array. By default the scene's `Float32Array`, which the next call overwrites. */
  into?: Numbers;
}

/** The ball that a boom casts towards its camera. */
export interface Probe {
  /** The node with the boom. */
  camera: Handle;
  /** The node that the boom's target names, which a cast usually leaves out. */
  target: Handle | undefined;
  origin: Triple;
  /** A unit vector. */
  direction: Triple;
  length: number;
  radius: number;
}

/** Gives the distance at which the ball first touches something, if it does. */
export type Cast = (probe: Probe) => number | null | undefined;

export type Mode = "blend" | "override" | "additive";

export interface Layer {
  /** The clip's name, or its index if it has no name of its own. */
  clip: string | number;
  time: number;
  speed: number;
  weight: number;
  loop: boolean;
  mode: Mode;
  /** Where a blend is. Its `clip` is then the one with the most weight. */
  at?: [number, number];
}

export interface ClipSample {
  clip: string | number;
  time: number;
  /** By default 1. One that is read includes any fade. */
  weight?: number;
  layer?: number;
  mode?: Mode;
  /** Moves only this bone and those below it. It is not read back. */
  mask?: string | number;
}

/** Where a server had a node. */
export interface Sample {
  time: number;
  position: Triple;
  rotation: Pose["rotation"];
  /** The entity that it is relative to. */
  frame?: string;
  socket?: string;
}

export interface Explanation {
  /** As `towline run --explain` prints it. It says why a driver is idle. */
  text: string;
  movers: {
    driver: string;
    /** Of a path, a clip or a rig's bone. */
    name?: string;
    /** The node that it was set on, if that is another. */
    holder?: Handle;
    targets: Handle[];
    isIdle: boolean;
    /** In radians. `error` is the angle that is left to the target. */
    aim?: { yaw: number; pitch: number; isLimited: boolean; isOnTarget: boolean; error: number };
    /** How far the tip of a reach is from its target. */
    shortfall?: number;
  }[];
}

/** What commands have started on a node. */
export interface Status {
  activePath?: string;
  pathIsPaused: boolean;
  tweens: { op: "moveTo" | "turnTo" | "scaleTo" | "spin"; seconds: number; elapsed: number }[];
  tweensArePaused: boolean;
  clipsArePaused: boolean;
  /** What `blendTo` takes it to. */
  blendTarget?: Handle;
  /** Whether it, or an ancestor, waits for a parent or a socket. */
  isWaiting: boolean;
  awaitedSocket?: string;
}

/** As in the trace of `towline run --json`. */
export interface SceneEvent {
  /** The handle of `node`, also if that has died. It is not enumerable, so the event prints as in the trace. */
  readonly handle: Handle;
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
