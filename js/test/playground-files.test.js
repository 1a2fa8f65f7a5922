// Files that are dropped on the playground.

import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { builtInScene, Model } from "towline-wasm";
import { entity, visit } from "./playground-page.js";
import { assertNear, DIGESTS, MODELS, slider, withModels } from "./support.js";

/** The slider as a .gltf and its buffer. Its one clip ends at x = `reach`. */
function apart(uri, reach, more) {
  const glb = slider(undefined, more);
  const end = 20 + glb.readUInt32LE(12);
  const [json, bin] = [JSON.parse(glb.subarray(20, end)), glb.subarray(end + 8)];
  json.buffers[0].uri = uri;
  bin.writeFloatLE(reach, 20);
  return [JSON.stringify(json), bin];
}

const textured = (uri) => ({
  materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } }],
  textures: [{ source: 0 }],
  images: [{ uri }],
});

test("a file that is no scene or model keeps the scene and the text", async (t) => {
  const { page, text, seek, drop } = await visit(t, "ship");
  await seek(60);
  for (const [name, bytes, cause] of [
    ["cut.glb", slider().subarray(0, 99), /truncated/],
    ["photo.png", Buffer.from([0x89, 0x50, 0x4e, 0x47]), /photo.png: not a scene or a glTF model/],
  ]) {
    await drop({ [name]: bytes });
    await page.locator("#notice", { hasText: name }).waitFor();
    assert.match(await text("#notice"), cause);
    assert.equal(await text("#digest"), DIGESTS.ship[60]);
    assert.equal(await page.inputValue("#text"), builtInScene("ship"));
  }
});

test("a scene reaches the editor with a typo, without its model, and after its model has changed", async (t) => {
  const { page, text, value, type, drop, chosen, state } = await visit(t, "ship");
  const good = JSON.stringify({ A: entity({ Model: { src: "art/a.glb", clip: "slide" } }) });
  const typo = good.replace(":", ";");
  await drop({ "level.json": typo });
  await chosen("level.json");
  assert.equal(await value("#text"), typo);
  assert.match(await text("#problem"), /^level.json:1:5/);
  await type(good);
  assert.match(await text("#problem"), /no model of that name/);
  await drop({ "a.glb": slider() });
  await page.locator("#problem:empty").waitFor({ state: "attached" });
  assert.equal(await text("#proof-models"), "in a folder that has art/a.glb");

  await page.selectOption("#scenes", "ship");
  const changed = slider(["base", "tip", "glide"]);
  await drop({ "a.glb": changed });
  await chosen("a.json");
  await page.selectOption("#scenes", "level.json");
  assert.deepEqual([await value("#text"), await text("#command")], [good, ""]);
  assert.match(await text("#problem"), /"slide".*"glide"/);
  await type(good.replace("slide", "glide"));
  assert.ok((await state({ "art/a.glb": new Model(changed) })).has("A"));
});

test("a .gltf takes its buffer and texture with it, after it or before it", async (t) => {
  const { page, text, seek, drop, chosen, fetch, native, redShare } = await visit(t, "ship");
  const png = await page.evaluate(() => {
    const canvas = document.createElement("canvas");
    Object.assign(canvas.getContext("2d"), { fillStyle: "red" }).fillRect(0, 0, 300, 150);
    return canvas.toDataURL().split(",")[1];
  });
  const assertPlaysAsOnDisk = async (name) => {
    await chosen(name);
    await seek(60);
    await fetch("#download");
    assert.equal(await text("#digest"), await native());
  };
  const [a, aBin] = apart("my%20keys.bin", 1, textured("maps/r%C3%B6d.png"));
  await drop({ "a.gltf": a });
  await page
    .locator("#notice", { hasText: "a.gltf needs my keys.bin. Drop that here too." })
    .waitFor();
  await drop({ "my keys.bin": aBin });
  await assertPlaysAsOnDisk("a.json");
  assert.match(await text("#notice"), /drawn without röd.png/);
  assert.equal(await redShare(), 0);
  await drop({ "röd.png": Buffer.from(png, "base64") });
  await page.locator("#notice:empty").waitFor({ state: "attached" });
  assert.ok((await redShare()) > 0.005);
  const first = await text("#digest");

  const [b, bBin] = apart("my%20keys.bin", 8);
  await drop({ "my keys.bin": bBin, "b.gltf": b });
  await assertPlaysAsOnDisk("b.json");
  assert.equal(await text("#notice"), "");
  await page.selectOption("#scenes", "a.json");
  await seek(60);
  assert.equal(await text("#digest"), first);

  const [c, cBin] = apart("c.bin", 2);
  await drop({ "c.bin": cBin });
  await page.locator("#notice", { hasText: "c.bin" }).waitFor();
  await drop({ "c.gltf": c });
  await assertPlaysAsOnDisk("c.json");
});

test("a dropped model plays and takes a prop, its names stay text, and it fetches nothing", async (t) => {
  const { page, url, folder, text, seek, drop, chosen, state, native } = await visit(t, "frog");
  const markup = '<img src="data:," onerror="document.title = 1">';
  // The test's own server under another name, which to the page is another host.
  const elsewhere = `${url.replace("127.0.0.1", "localhost")}texture.png`;
  const bytes = slider(["base", markup, `</option>${markup}`], textured(elsewhere));
  await drop({ "<b>'s.glb": bytes });
  await chosen("<b>'s.json");
  assert.deepEqual(await page.locator("#bone option").allTextContents(), [
    "no bone",
    "base",
    "node 1 (no name)",
    markup,
  ]);
  await page.selectOption("#bone", { label: markup });
  await seek(60);
  const scene = await state({ "<b>'s.glb": new Model(bytes) });
  // The triangle is 1 across, so the model is shown twice its size, and lowered to the ground.
  assertNear(scene.world("Hung baton").position, [6, 0, 0]);
  assertNear(scene.world("Hung baton").scale, [1, 1, 1]);

  await drop({ "<b>'s.json": "{}" });
  await chosen("<b>'s-2.json");
  assert.equal(await text("#command"), "towline run '<b>'\\''s.json' --ticks 0 --digest");

  writeFileSync(
    join(folder, "names.json"),
    JSON.stringify({ [markup]: { components: { [markup]: {} } } }),
  );
  await page.setInputFiles("#files", join(folder, "names.json"));
  await chosen("names.json");
  assert.deepEqual(await page.locator("#target option").allTextContents(), [markup]);
  assert.match(await text("#warnings"), /<img/);
  assert.equal(await text("#digest"), await native());
  assert.deepEqual(
    [await page.locator("img, b").count(), await page.title()],
    [0, "towline playground"],
  );
});

test(
  "the fox's mesh moves by towline's bones, compressed or not, and carries a prop",
  withModels,
  async (t) => {
    const { page, folder, text, seek, chosen, fetch, native, picture } = await visit(t, "frog");
    for (const name of ["FoxDraco", "FoxGltfpack", "Fox"]) {
      copyFileSync(join(MODELS, `${name}.glb`), join(folder, `${name}.glb`));
      await page.setInputFiles("#files", join(folder, `${name}.glb`));
      await chosen(`${name}.json`);
      assert.equal(await text("#notice"), "");
      const first = await picture();
      await seek(50);
      assert.ok(!first.equals(await picture(name)), name);
    }
    await page.selectOption("#clip", "Run");
    await page.selectOption("#bone", "b_Tail03_014");
    await seek(90);
    await picture("fox-with-baton");
    await fetch("#download");
    assert.equal(await text("#digest"), await native());
    assert.match(await page.inputValue("#text"), /"Hung baton".*"socket": "b_Tail03_014"/);

    await page.click("#crowd");
    await chosen("crowd.json");
    const first = await picture();
    await seek(30);
    assert.ok(!first.equals(await picture("fox-crowd")));
    await fetch("#download");
    assert.deepEqual([await text("#digest"), await text("#notice")], [await native(), ""]);
  },
);

/** The slider's nodes and clip, with no mesh. */
const bare = (names) =>
  slider(names, { meshes: [], nodes: [{ name: names[0], children: [1] }, { name: names[1] }] });

test("a file of clips plays on the model that is there, and one that does not fit says why", async (t) => {
  const { page, text, value, seek, drop, chosen, state, fetch, native } = await visit(t, "frog");
  const files = {
    "moves.glb": bare(["base", "other", "slide"]),
    "body.glb": slider(undefined, { animations: [] }),
  };
  await drop(files);
  await chosen("body.json");
  await seek(60);
  const models = Object.fromEntries(
    Object.entries(files).map(([src, bytes]) => [src, new Model(bytes)]),
  );
  assert.equal((await state(models)).socket("Model", "base")[12].toFixed(6), "4.000000");

  await drop({ "more.glb": files["moves.glb"] });
  await page.locator("#clip option", { hasText: "more/slide" }).waitFor({ state: "attached" });
  assert.match(
    await value("#text"),
    /"clipsFrom": \["moves.glb", \{ "src": "more.glb", "prefix": "more\/" \}\], "clip": "more\/slide"/,
  );
  await drop({ "dressed.glb": slider(["base", "tip", "glide"]) });
  await page.locator("#notice", { hasText: "Its own model is dressed.json" }).waitFor();
  assert.deepEqual([await value("#scenes"), await value("#clip")], ["body.json", "2"]);
  await seek(30);
  await fetch("#download");
  assert.equal(await text("#digest"), await native());

  await drop({ "foreign.glb": bare(["Sockel", "other", "drehen"]) });
  await chosen("foreign.json");
  assert.match(await text("#notice"), /foreign.glb does not play on Model: .*lacks "Sockel"/);
});

test("a .vrm swings its hair", async (t) => {
  const { text, seek, drop, chosen, state, fetch, native } = await visit(t, "frog");
  const joints = [{ node: 1, stiffness: 0, gravityPower: 1 }, { node: 2 }];
  const bytes = slider(undefined, {
    animations: [],
    extensions: { VRMC_springBone: { springs: [{ joints }] } },
  });
  await drop({ "doll.vrm": bytes });
  await chosen("doll.json");
  await seek(500);
  const scene = await state({ "doll.vrm": new Model(bytes) });
  // The strand sticks out along X at rest, and has come to hang.
  assertNear(scene.socket("Model", "tip").slice(12, 15), [0, -2, 0], 1e-3);
  await fetch("#download");
  assert.equal(await text("#digest"), await native());
});

test("a library's walk, dance and roll play on bodies of other rigs", withModels, async (t) => {
  const { page, text, seek, chosen, picture } = await visit(t, "frog");
  const open = (...names) =>
    page.setInputFiles(
      "#files",
      names.map((name) => join(MODELS, "characters", name)),
    );
  const library = ["gltf", "bin"].map((end) => `AnimationLibrary_Godot_Standard.${end}`);
  for (const body of [
    "human-male.glb",
    "KayKitKnight.glb",
    "Godette_vrm1.vrm",
    "Godette_vrm_v4.vrm",
  ]) {
    const name = body.split(".")[0];
    await open(body);
    // With clips of its own, it is first taken for a library.
    await page
      .locator("#scenes option", { hasText: `${name}.json` })
      .waitFor({ state: "attached" });
    await page.selectOption("#scenes", `${name}.json`);
    await chosen(`${name}.json`);
    await open(...library);
    await page.locator("#notice", { hasText: "play on Model" }).waitFor();
    await page.click("#dismiss");
    const digests = new Set();
    for (const [clip, ticks] of [
      ["Walk_Loop", [40, 60]],
      ["Dance_Loop", [30, 50]],
      ["Roll", [22, 40]],
    ]) {
      await seek(0);
      const labels = await page.locator("#clip option").allTextContents();
      await page.selectOption("#clip", {
        label: labels.find((own) => own.split("/").at(-1) === clip),
      });
      for (const tick of ticks) {
        await seek(tick);
        digests.add(await text("#digest"));
        if (process.env.SCREENSHOTS) await picture(`${name}-${clip}-${tick}`);
      }
    }
    assert.equal(digests.size, 6);
    assert.equal(await text("#warnings"), "");
  }
});
