// Builds the package into dist: the WebAssembly module, its glue, the format's types and the TypeScript.

import { execFileSync, execSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { formatTypes } from "./format-types.js";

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
    // Keeps the builder's folders out of the module.
    `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
    `--remap-path-prefix=${resolve("..")}=towline`,
  ],
);
for (const folder of ["dist", "src/generated"]) rmSync(folder, { recursive: true, force: true });
const module = join(targetDir, TARGET, "release", "towline_wasm.wasm");
cargo(["run", "--locked", "--quiet", "--package", "towline-bindgen", module, "src/generated"]);

const schema = JSON.parse(readFileSync("../crates/towline-io/scene.schema.json", "utf8"));
writeFileSync("src/generated/format.d.ts", formatTypes(schema));
execSync("npx --no tsc -- --project tsconfig.json", { stdio: "inherit" });
cpSync("src/generated", "dist/generated", { recursive: true });
