// Runs a Rust test binary built for wasm32-unknown-unknown. It has no output, and a test that fails
// traps, so the stack's function names say which one it was.

import { readFileSync } from "node:fs";
import { basename } from "node:path";

const file = process.argv[2] ?? "";
Error.stackTraceLimit = 40;
const { instance } = await WebAssembly.instantiate(readFileSync(file));
const status = /** @type {(count: number, words: number) => number} */ (instance.exports.main)(
  0,
  0,
);
console.log(`${basename(file)}: ${status === 0 ? "every test passed" : "FAILED"}`);
process.exitCode = status === 0 ? 0 : 1;
