import { readFileSync } from "node:fs";
import { init as initFrom, type WasmSource } from "./module.js";

export * from "./index.js";

/** Node cannot `fetch` a file. */
export async function init(source?: WasmSource | Promise<WasmSource>): Promise<void> {
  const file = new URL("./generated/towline_bg.wasm", import.meta.url);
  return initFrom(source ?? readFileSync(file));
}
