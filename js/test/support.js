import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const FIXTURES = join(REPOSITORY, "crates/towline-io/tests/fixtures");
export const DIGESTS = JSON.parse(readFileSync(join(FIXTURES, "digests.json"), "utf8"));

/** The Khronos sample models, which are not in the repository. */
export const MODELS = process.env.MODELS;
export const withModels = { skip: !MODELS && "set MODELS to a folder of the sample models" };

/** Runs the native command, and gives what it printed. */
export function towline(args, cwd) {
  const manifest = join(REPOSITORY, "Cargo.toml");
  const cargo = ["cargo", "run", "--quiet", "--release", "--manifest-path", manifest, "--"];
  const [program, ...first] = process.env.TOWLINE ? [process.env.TOWLINE] : cargo;
  return execFileSync(program, [...first, ...args], {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
  }).trim();
}

const SCRATCH = mkdtempSync(join(tmpdir(), "towline-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

export function scratch() {
  return mkdtempSync(join(SCRATCH, "folder-"));
}

export function assertNear(actual, expected, tolerance = 1e-9) {
  const isNear = (number, place) => Math.abs(number - expected[place]) <= tolerance;
  const numbers = [...actual];
  assert.ok(
    numbers.length === expected.length && numbers.every(isNear),
    `${numbers} is not ${[...expected]}`,
  );
}

export function advance(scene, ticks, dt) {
  for (let tick = 0; tick < ticks; tick++) scene.step(dt);
}

/**
 * A .glb of three nodes in a row: `names[0]`, an unnamed one at y = 1 on it, and `names[1]` at
 * x = 1 on that, which has a triangle. Its one clip, `names[2]`, slides the first from x = 0 to 4 in 2 s.
 */
export function slider(names = ["base", "tip", "slide"], more = {}, moreAccessors = []) {
  const numbers = new Float32Array([0, 2, 0, 0, 0, 4, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0]);
  const accessor = (byteOffset, count, type, min, max) => ({
    bufferView: 0,
    componentType: 5126,
    byteOffset,
    count,
    type,
    min,
    max,
  });
  const json = JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [
      { name: names[0], children: [1] },
      { translation: [0, 1, 0], children: [2] },
      { name: names[1], translation: [1, 0, 0], mesh: 0 },
    ],
    meshes: [{ primitives: [{ attributes: { POSITION: 2 }, material: more.materials && 0 }] }],
    animations: [
      {
        name: names[2],
        samplers: [{ input: 0, output: 1 }],
        channels: [{ sampler: 0, target: { node: 0, path: "translation" } }],
      },
    ],
    accessors: [
      accessor(0, 2, "SCALAR", [0], [2]),
      accessor(8, 2, "VEC3"),
      accessor(32, 3, "VEC3", [0, 0, 0], [1, 1, 0]),
      ...moreAccessors,
    ],
    bufferViews: [{ buffer: 0, byteLength: numbers.byteLength }],
    buffers: [{ byteLength: numbers.byteLength }],
    ...more,
  });
  const text = Buffer.from(json + " ".repeat(-Buffer.byteLength(json) & 3));
  const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
  return Buffer.concat([
    Buffer.from("glTF"),
    words(2, 28 + text.length + numbers.byteLength, text.length),
    Buffer.from("JSON"),
    text,
    words(numbers.byteLength),
    Buffer.from("BIN\0"),
    Buffer.from(numbers.buffer),
  ]);
}
