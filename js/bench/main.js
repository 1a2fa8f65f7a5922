// Whole frames beside three.js, and the package's size: npm run bench [-- MODEL.glb]

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { init } from "towline-wasm";
import { character } from "./character.js";
import { crowd } from "./crowd.js";
import { forest, SHAPES, three, towline } from "./frames.js";
import { race } from "./timing.js";

await init();
const model = process.argv[2] && readFileSync(resolve(process.env.INIT_CWD ?? "", process.argv[2]));
const row = (/** @type {(string | number)[]} */ ...cells) => {
  const text = cells.map((cell) => (typeof cell === "number" ? cell.toPrecision(3) : cell));
  console.log(`| ${text.join(" | ")} |`);
};

for (const toObjects of [false, true]) {
  console.log(
    `\nMilliseconds until ${toObjects ? "every matrixWorld is" : "a Float32Array is"} filled\n`,
  );
  row("Shape", "Nodes", "three.js, usual", "three.js, direct", "towline", "Ratio");
  const ratios = [];
  for (const [shape, tree] of Object.entries(SHAPES)) {
    for (const nodes of [2000, 20000, 100000]) {
      const parents = forest(tree, nodes);
      const peers = [false, true].map((isDirect) => three(parents, toObjects, isDirect));
      const [usual = 0, direct = 0, ours = 0] = race([...peers, towline(parents, toObjects)], 1e-6);
      const ratio = Math.min(usual, direct) / ours;
      ratios.push(ratio);
      row(shape, `${nodes}`, usual, direct, ours, `${ratio.toFixed(2)}×`);
    }
  }
  const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
  console.log(`\nGeometric mean against the faster three.js: ${mean.toFixed(2)}×`);
}

if (model) {
  console.log("\nMilliseconds until 1,000 animated instances have their boneMatrices\n");
  row("Bones", "three.js", "towline", "Ratio");
  for (const expand of [false, true]) {
    const [theirs = 0, ours = 0] = race(await crowd(model, 1000, expand), 1e-4);
    row(expand ? "Expanded" : "Unexpanded", theirs, ours, `${(theirs / ours).toFixed(2)}×`);
  }
}

const [bare = 0, commanded = 0] = race(character(), 0);
console.log("\nMicroseconds for a character's step\n");
row("Bare", "With a weight, a yaw and a target", "Ratio");
row(bare, commanded, `${(commanded / bare).toFixed(2)}×`);

const module = readFileSync(new URL("../dist/generated/towline_bg.wasm", import.meta.url));
const [plain, gzip, brotli] = [module, gzipSync(module), brotliCompressSync(module)].map(
  ({ length }) => Math.round(length / 1000),
);
console.log(`\nThe module has ${plain} kB: ${gzip} kB with gzip, and ${brotli} kB with Brotli.`);
