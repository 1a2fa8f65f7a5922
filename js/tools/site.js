// Bundles the playground into a folder of static files.

import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const DRACO = "node_modules/three/examples/jsm/libs/draco/gltf";
const COPIED = {
  "index.html": "playground/index.html",
  "style.css": "playground/style.css",
  "towline_bg.wasm": "dist/generated/towline_bg.wasm",
  "draco/draco_decoder.wasm": `${DRACO}/draco_decoder.wasm`,
  "draco/draco_wasm_wrapper.js": `${DRACO}/draco_wasm_wrapper.js`,
};

/** @type {(folder: string) => Promise<void>} */
export async function buildSite(folder) {
  rmSync(folder, { recursive: true, force: true });
  await build({
    entryPoints: [join(root, "playground/main.ts")],
    outfile: join(folder, "main.js"),
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
  });
  for (const [name, source] of Object.entries(COPIED))
    cpSync(join(root, source), join(folder, name));
}
