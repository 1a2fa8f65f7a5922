import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { initFrom, type WasmSource } from "./module.js";

export * from "./index.js";

/** Loads the WebAssembly module. In Node the source may also be a file's path or URL, which `fetch` cannot read. */
export function init(source?: WasmSource | Promise<WasmSource>): Promise<void> {
  return initFrom(async () => {
    const given = (await source) ?? ownFile();
    if (typeof given !== "string" && !(given instanceof URL)) return given;
    if (`${given}`.startsWith("file:")) return readFileSync(new URL(given));
    return /^(https?|data|blob):/.test(`${given}`) ? given : readFileSync(given);
  });
}

/** A bundle lies elsewhere than the package, and one in CommonJS has no `import.meta`. */
function ownFile(): string | URL {
  const beside = import.meta.url && new URL("./generated/towline_bg.wasm", import.meta.url);
  if (beside && existsSync(beside)) return beside;
  return createRequire(import.meta.url ?? __filename).resolve("towline-wasm/towline.wasm");
}
