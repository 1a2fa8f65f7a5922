export { TowlineError } from "./error.js";
export { Extract } from "./extract.js";
export type * as Format from "./generated/format.js";
export { Model } from "./model.js";
export { init, memoryBytes, version, type WasmSource } from "./module.js";
export { builtInScene, builtInScenes, indexOf, Scene, Snapshot } from "./scene.js";
export type * from "./types.js";
