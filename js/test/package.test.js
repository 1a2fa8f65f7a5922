// The packed tarball, installed in an empty folder, as a user gets it.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { serve } from "../tools/serve.js";
import { launch } from "./browser.js";
import { install, run as runIn } from "./install.js";
import { MODELS, REPOSITORY, scratch, withModels } from "./support.js";

const [source, folder] = [join(REPOSITORY, "js"), scratch()];
const run = (program, args) => runIn(program, args, folder);
const blocks = (file, language) => {
  const fences = readFileSync(join(REPOSITORY, file), "utf8").matchAll(/^```(\w+)\n(.*?)^```/gms);
  return [...fences].filter((fence) => fence[1] === language).map((fence) => fence[2]);
};
const [example] = blocks("README.md", "js");
const [, printed] = example.match(/console\.log\(.*\); \/\/ (.*)/);

writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
install(folder, ["three", "@types/three"]);
writeFileSync(join(folder, "main.js"), example);

/** The manual's page, with one of the folder's scripts. */
async function visit(t, script, onLog = () => {}) {
  const [html] = blocks("docs/javascript.md", "html");
  writeFileSync(join(folder, "index.html"), html.replace("main.js", script));
  writeFileSync(join(folder, "favicon.ico"), "");
  const [server, browser] = [await serve(folder, 0), await launch()];
  t.after(() => Promise.all([server.close(), browser.close()]));
  const page = await browser.newPage();
  page.on("console", onLog);
  await page.goto(server.url);
  return page;
}

test("it has its licences and README, and nothing of the machine that built it", () => {
  const installed = join(folder, "node_modules/towline-wasm");
  for (const file of ["LICENSE-MIT", "LICENSE-APACHE", "README.md"]) {
    assert.ok(readFileSync(join(installed, file)).length > 300, file);
  }
  const module = readFileSync(join(installed, "dist/generated/towline_bg.wasm"));
  for (const path of [REPOSITORY, join(homedir(), ".cargo")])
    assert.ok(!module.includes(path), path);
});

test("the module is under 3 MB", () => {
  const module = readFileSync(
    join(folder, "node_modules/towline-wasm/dist/generated/towline_bg.wasm"),
  );
  assert.ok(module.length < 3e6, `it has ${module.length} bytes; see docs/architecture.md`);
});

test("the README's example runs in Node", () => {
  assert.equal(run("node", ["main.js"]), printed);
});

test("the README's example runs in the manual's page", async (t) => {
  const logs = [];
  const page = await visit(t, "main.js", (message) => logs.push(message.text()));
  if (logs.length === 0) await page.waitForEvent("console");
  assert.deepEqual(logs, [printed]);
});

test("the types take the manual's examples, and refuse mistakes", () => {
  const mistakes = `import { Scene } from "towline-wasm";
    const scene = new Scene({ A: { components: { Transform: {} } }, $timeline: [{ tick: 1, op: "despawn", node: "A" }] });
    scene.set("A", { Follow: null, Aim: { weight: 0.5 } });
    scene.set(scene.spawn({ Transform: {} }), { Follow: { target: 7, offset: { x: 0, y: 1, z: 0 } } });
    // @ts-expect-error
    scene.spawn("B", { Follow: { snapPosition: true } });
    // @ts-expect-error
    scene.spawn("B", { Velocity: { vx: "fast" } });
    // @ts-expect-error
    scene.run({ op: "attach", node: "A" });
    // @ts-expect-error
    scene.run({ op: "moveTo", node: "A", to: [0, 0, 0], seconds: 1, ease: "wobble" });`;
  const files = [example, mistakes, ...blocks("docs/javascript.md", "js")].map((text, place) => {
    writeFileSync(join(folder, `${place}.ts`), text);
    return `${place}.ts`;
  });
  const options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "esnext"];
  assert.equal(run(join(source, "node_modules/.bin/tsc"), [...options, ...files]), "");
});

test("the types hold for a server, with no DOM and no skipLibCheck", () => {
  const text = `import { init, Scene } from "towline-wasm";
    import { Binding } from "towline-wasm/three";
    await init();
    const exact: Float64Array = new Scene().matrices({ into: new Float64Array(16) });
    new Binding(new Scene()).update({ fraction: exact.length });`;
  writeFileSync(join(folder, "server.ts"), text);
  const strict = ["--strict", "--exactOptionalPropertyTypes", "--noEmit", "--types", ""];
  const options = [...strict, "--module", "nodenext", "--target", "es2022", "--lib", "es2022"];
  assert.equal(run(join(source, "node_modules/.bin/tsc"), [...options, "server.ts"]), "");
});

test("init finds the module from a bundle of either kind, and takes a file's URL or path", async () => {
  const file = join(folder, "node_modules/towline-wasm/dist/generated/towline_bg.wasm");
  const url = JSON.stringify(pathToFileURL(file));
  for (const given of ["", url, `new URL(${url})`, JSON.stringify(file)]) {
    for (const [format, outfile] of [
      ["cjs", "out/bundle.cjs"],
      ["esm", "out/bundle.mjs"],
    ]) {
      const contents = `import { init, Scene } from "towline-wasm";
        init(${given}).then(() => console.log(Scene.builtIn("convoy").tick));`;
      const [stdin, where] = [
        { contents, resolveDir: folder },
        { absWorkingDir: folder, outfile },
      ];
      await build({ stdin, ...where, format, bundle: true, platform: "node", logLevel: "error" });
      assert.equal(run("node", [outfile]), "0", `${format} with ${given}`);
    }
  }
});

test("the manual's line for esbuild loads the module in a browser", async (t) => {
  const lines = blocks("docs/javascript.md", "ts")[0];
  await build({
    stdin: { contents: `${lines}\nconsole.log("loaded");`, resolveDir: folder },
    outfile: join(folder, "bundle.js"),
    bundle: true,
    format: "esm",
    loader: { ".wasm": "file" },
  });
  const logs = [];
  const page = await visit(t, "bundle.js", (message) => logs.push(message.text()));
  if (logs.length === 0) await page.waitForEvent("console");
  assert.deepEqual(logs, ["loaded"]);
});

test("the manual's three.js example draws a fox that moves", withModels, async (t) => {
  copyFileSync(join(MODELS, "Fox.glb"), join(folder, "Fox.glb"));
  await build({
    stdin: { contents: blocks("docs/javascript.md", "js")[0], resolveDir: folder },
    outfile: join(folder, "fox.js"),
    bundle: true,
    format: "esm",
    external: ["towline-wasm"],
    nodePaths: [join(source, "node_modules")],
  });
  const page = await visit(t, "fox.js");
  const canvas = page.locator("canvas");
  const [first, second] = [await canvas.screenshot(), await canvas.screenshot()];
  assert.ok(first.length > 5000 && !first.equals(second), `${first.length} bytes`);
  if (process.env.SCREENSHOTS) writeFileSync(join(process.env.SCREENSHOTS, "manual.png"), second);
});
