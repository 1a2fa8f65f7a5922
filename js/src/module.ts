import { TowlineError } from "./error.js";
import * as generated from "./generated/towline.js";

/** Where the `.wasm` file is, or its bytes. */
export type WasmSource = string | URL | Response | BufferSource | WebAssembly.Module;

let loading: Promise<void> | undefined;
let isLoaded = false;

/** Loads the WebAssembly module, by default from beside this file. Later calls wait for the first. */
export function init(source?: WasmSource | Promise<WasmSource>): Promise<void> {
  loading ??= generated.default(source === undefined ? undefined : { module_or_path: source }).then(
    () => {
      isLoaded = true;
    },
    (error: unknown) => {
      loading = undefined;
      throw error;
    },
  );
  return loading;
}

export function wasm(): typeof generated {
  if (!isLoaded) throw new TowlineError("towline is not loaded yet; `await init()` first");
  return generated;
}

/** The release, such as `0.2.0`. Peers get the same bits only if they run the same one. */
export function version(): string {
  return wasm().version();
}
