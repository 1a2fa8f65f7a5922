// Builds the package into dist: the WebAssembly module, its glue, the format's types and the TypeScript.

import { execFileSync, execSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { formatShapes, formatTypes } from "./format-types.js";

const TARGET = "wasm32-unknown-unknown";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const targetDir = resolve(process.env.CARGO_TARGET_DIR ?? "target");

/** @type {(args: string[], flags?: string[]) => void} */
function cargo(args, flags = []) {
  const config = `target.${TARGET}.rustflags = ${JSON.stringify(flags)}`;
  try {
    execFileSync("cargo", ["--config", config, ...args], { stdio: "inherit" });
  } catch {
    process.exit(1);
  }
}

const libraries = execFileSync("rustc", ["--print", "target-libdir", "--target", TARGET]);
if (!existsSync(libraries.toString().trim())) {
  console.error(`error: Rust has no target ${TARGET}; run \`rustup target add ${TARGET}\``);
  process.exit(1);
}

cargo(
  ["build", "--locked", "--release", "--package", "towline-wasm", "--target", TARGET],
  [
    // Unlike relaxed SIMD, these instructions give the same bits on every processor.
    "-Ctarget-feature=+simd128",
    // Most of the core is not run in a frame, and is only made larger by more inlining and unrolling.
    "-Cno-vectorize-loops",
    ...[
      "inline-threshold=25",
      "inlinehint-threshold=100",
      "inline-cold-callsite-threshold=0",
      "unroll-runtime=false",
      "unroll-allow-partial=false",
      "unroll-allow-peeling=false",
      "unswitch-threshold=0",
      "jump-threading-threshold=2",
    ].map((option) => `-Cllvm-args=-${option}`),
    // Keeps the builder's folders out of the module.
    `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
    `--remap-path-prefix=${resolve("..")}=towline`,
  ],
);
for (const folder of ["dist", "src/generated"]) rmSync(folder, { recursive: true, force: true });
const module = join(targetDir, TARGET, "release", "towline_wasm.wasm");
cargo(["run", "--locked", "--quiet", "--package", "towline-bindgen", module, "src/generated"]);
// The higher levels save 1.4% more, take four times as long, and slow some frames by half.
const bound = "src/generated/towline_bg.wasm";
const passes =
  "--dae-optimizing -O1 --merge-similar-functions --code-folding --reorder-functions --reorder-locals";
// KEEP_NAMES=1 gives a module for a profiler.
const names = process.env.KEEP_NAMES ? "--debuginfo" : "";
execSync(`npx --no wasm-opt -- ${passes} ${names} ${bound} --output ${bound}`, {
  stdio: "inherit",
});

const schema = JSON.parse(readFileSync("../crates/towline-io/scene.schema.json", "utf8"));
writeFileSync("src/generated/format.d.ts", formatTypes(schema));
writeFileSync("src/generated/shapes.ts", formatShapes(schema));
execSync("npx --no tsc -- --project tsconfig.json", { stdio: "inherit" });
// The glue's own types stay behind, as no public type may lean on them.
for (const file of ["format.d.ts", "towline.js", "towline_bg.wasm"]) {
  cpSync(`src/generated/${file}`, `dist/generated/${file}`);
}
