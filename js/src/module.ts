import { TowlineError } from "./error.js";
import * as generated from "./generated/towline.js";

/** Where the `.wasm` file is, as a string or a `URL`; or its `Response`, its bytes or its `WebAssembly.Module`. */
export type WasmSource = string | object;

let loading: Promise<void> | undefined;
let memory: WebAssembly.Memory | undefined;

/** Loads the WebAssembly module, by default from beside this file. Later calls wait for the first. */
export function init(source?: WasmSource | Promise<WasmSource>): Promise<void> {
  return initFrom(async () => source);
}

/** @internal */
export function initFrom(find: () => Promise<WasmSource | undefined>): Promise<void> {
  const load = async () => {
    const source = (await find()) as generated.InitInput | undefined;
    ({ memory } = await generated.default(source ? { module_or_path: source } : undefined));
  };
  loading ??= load().catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

/** @internal */
export function wasm(): typeof generated {
  if (!memory) throw new TowlineError("towline is not loaded yet; `await init()` first");
  return generated;
}

/** The release, such as `0.2.0`. Peers get the same bits only if they run the same one. */
export function version(): string {
  return wasm().version();
}

/** The most memory that all scenes, models and snapshots have needed at once. It never shrinks. */
export function memoryBytes(): number {
  return memory?.buffer.byteLength ?? 0;
}
