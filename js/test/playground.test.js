// Drives the built page in headless Chromium. SCREENSHOTS names a folder to keep pictures in.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { builtInScene, builtInScenes, init, Model, Scene } from "towline-wasm";
import { serve } from "../tools/serve.js";
import { buildSite } from "../tools/site.js";
import { launch } from "./browser.js";
import { assertNear, DIGESTS, MODELS, scratch, slider, towline, withModels } from "./support.js";

const site = join(scratch(), "site");
await Promise.all([init(), buildSite(site)]);
const [server, browser] = [await serve(site, 0), await launch()];
after(() => Promise.all([server.close(), browser.close()]));

/** A paused page, which fails its test if it throws or asks for anything from elsewhere. */
async function visit(t, scene, options = {}) {
  const page = await browser.newPage({
    viewport: { width: 1100, height: 700 },
    reducedMotion: "reduce",
    ...options,
  });
  page.setDefaultTimeout(90_000);
  const [faults, folder] = [[], scratch()];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (message) => /Content Security/.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => {
    const url = request.url();
    if (!/^(blob|data):/.test(url) && !url.startsWith(server.url)) faults.push(url);
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${server.url}#${scene}`);
  await page.locator("#digest:not(:empty)").waitFor();

  const settle = () =>
    page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
  const text = (id) => settle().then(() => page.locator(id).textContent());
  const fetch = async (button) => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
    const path = join(folder, download.suggestedFilename());
    await download.saveAs(path);
    return readFileSync(path);
  };
  return {
    page,
    folder,
    text,
    fetch,
    seek: (tick) => page.fill("#scrub", `${tick}`).then(settle),
    state: async (models) => new Scene(await fetch("#save"), { models }),
    /** Runs the command that the page shows, in the folder of its downloads. */
    native: async () => towline((await text("#command")).split(" ").slice(1), folder),
    async picture(name) {
      await settle();
      if (name && process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
      return page.locator("#canvas").screenshot();
    },
    async drop(name, bytes) {
      const dataTransfer = await page.evaluateHandle(
        ([name, bytes]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], name));
          return transfer;
        },
        [name, [...Buffer.from(bytes)]],
      );
      await page.dispatchEvent("#text", "drop", { dataTransfer });
    },
    chosen: (name) =>
      page.waitForFunction((name) => document.getElementById("scenes").value === name, name),
  };
}

test("every built-in scene is drawn, moves, and shows its pinned digest", async (t) => {
  const { page, text, seek, picture, native } = await visit(t, "frog");
  for (const name of builtInScenes()) {
    await page.selectOption("#scenes", name);
    assert.equal(await page.inputValue("#text"), builtInScene(name));
    await seek(600);
    assert.equal(await text("#digest"), DIGESTS[name][600], name);
    const late = await picture(name);
    await seek(60);
    assert.equal(await text("#digest"), DIGESTS[name][60], name);
    assert.ok(!late.equals(await picture()), name);
    assert.equal(await native(), DIGESTS[name][60]);
    assert.equal(await text("#notice"), "");
  }
});

test("it plays by itself, pauses, steps and restarts", async (t) => {
  const { page, text, native } = await visit(t, "frog", { reducedMotion: "no-preference" });
  const tick = async () => Number((await text("#clock")).split(" ")[1]);
  await page.waitForFunction(() => document.getElementById("scrub").valueAsNumber > 30);
  await page.click("#play");
  const paused = await tick();
  assert.equal(await text("#digest"), await native());
  await page.click("#step");
  assert.equal(await tick(), paused + 1);
  await page.click("#restart");
  assert.equal(await tick(), 0);
});

test("a state saved in the browser resumes in the command, and in the page", async (t) => {
  const { folder, text, seek, fetch, drop, chosen } = await visit(t, "sentry");
  await seek(250);
  const state = await fetch("#save");
  assert.equal(
    towline(["run", "sentry.state.json", "--ticks", "350", "--digest"], folder),
    DIGESTS.sentry[600],
  );
  await drop("half.json", state);
  await chosen("half.json");
  await seek(600);
  assert.equal(await text("#digest"), DIGESTS.sentry[600]);
  assert.equal(await text("#command"), "towline run half.json --ticks 350 --digest");
});

test("a dragged target leaves its path, and rigs and followers answer", async (t) => {
  const { page, text, seek, state, native, drop, chosen } = await visit(t, "frog");
  const entity = (components) => ({ components: { Transform: {}, ...components } });
  await drop(
    "pets.json",
    JSON.stringify({
      Ball: entity({
        Paths: { up: { speed: 0.01, active: true, waypoints: [{ to: [0, 1, 0] }] } },
      }),
      Dog: entity({ Follow: { target: "Ball", snapPosition: true, offset: [0, -1, 0] } }),
      Eye: entity({ Transform: { z: 3 }, Aim: { target: { entity: "Ball" } } }),
    }),
  );
  await chosen("pets.json");
  await seek(20);
  const untouched = await text("#digest");
  await seek(40);
  // This camera has the ball in the middle.
  await page.selectOption("#camera", "follow Ball");
  await text("#digest");
  const { x, y, width, height } = await page.locator("#canvas").boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + 150, y + height / 2, { steps: 3 });
  await page.mouse.up();

  const scene = await state();
  const [bx, by, bz] = scene.world("Ball").position;
  assert.ok(bx > 0.1, `${bx}`);
  assertNear(scene.world("Dog").position, [bx, by - 1, bz]);
  const distance = Math.hypot(bx, by, bz - 3);
  assertNear(scene.worldMatrix("Eye").slice(8, 11), [
    bx / distance,
    by / distance,
    (bz - 3) / distance,
  ]);
  assert.equal(await text("#digest"), await native());

  await seek(20);
  assert.equal(await text("#digest"), untouched);
  await seek(100);
  assert.deepEqual((await state()).world("Ball").position, [bx, by, bz]);
});

test("a bad edit is shown at its line and keeps the scene and the text", async (t) => {
  const { page, text, seek, fetch, native, picture } = await visit(t, "frog");
  await seek(60);
  const bad = builtInScene("frog").replace('"vx": 1.5', '"vx": "fast"');
  const line = bad.split("\n").findIndex((each) => each.includes("fast")) + 1;
  await page.fill("#text", bad);
  await page.locator("#problem:not(:empty)").waitFor();
  assert.match(await text("#problem"), new RegExp(`^frog:${line}:\\d+: entity "Log", Velocity.vx`));
  assert.equal(await text("#digest"), DIGESTS.frog[60]);
  await page.click("#go-to");
  await picture("error");
  const marked = await page.evaluate(() => {
    const [area, fault] = ["text", "fault"].map((id) => document.getElementById(id));
    const row = (fault.offsetTop + area.scrollTop) / fault.offsetHeight;
    return [Math.round(row) + 1, area.value.substr(area.selectionStart, 6)];
  });
  assert.deepEqual(marked, [line, '"fast"']);

  await page.selectOption("#scenes", "ship");
  await page.selectOption("#scenes", "frog");
  assert.equal(await page.inputValue("#text"), bad);
  assert.match(await text("#problem"), /Velocity.vx/);

  await seek(60);
  await page.fill("#text", bad.replace('"fast"', '3, "vw": 1'));
  await page.locator("#problem:empty").waitFor({ state: "attached" });
  assert.match(await text("#warnings"), /unknown field "vw"/);
  assert.equal(await text("#command"), "towline run frog.json --ticks 60 --digest");
  await fetch("#download");
  assert.notEqual(await text("#digest"), DIGESTS.frog[60]);
  assert.equal(await text("#digest"), await native());
});

test("a bad file keeps the scene and the text", async (t) => {
  const { page, text, seek, drop } = await visit(t, "ship");
  await seek(60);
  for (const [name, bytes, cause] of [
    ["cut.glb", slider().subarray(0, 99), /truncated/],
    ["photo.png", Buffer.from([0x89, 0x50, 0x4e, 0x47]), /photo.png: ./],
    ["level.json", '{ "A": 1 }', /level.json:1:8/],
    [
      "lost.json",
      '{ "A": { "components": { "Model": { "src": "a.glb" } } } }',
      /no model of that name/,
    ],
  ]) {
    await drop(name, bytes);
    await page.locator("#notice", { hasText: name }).waitFor();
    assert.match(await text("#notice"), cause);
    assert.equal(await text("#digest"), DIGESTS.ship[60]);
    assert.equal(await page.inputValue("#text"), builtInScene("ship"));
  }
});

test("a dropped model plays and takes a prop on any bone, its names stay text, and it fetches nothing", async (t) => {
  const { page, folder, text, seek, drop, chosen, state, native } = await visit(t, "frog");
  const markup = '<img src="data:," onerror="document.title = 1">';
  const bytes = slider([markup, "tip", `</option>${markup}`], {
    materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    // The test's own server under another name, which to the page is another host.
    images: [{ uri: `${server.url.replace("127.0.0.1", "localhost")}texture.png` }],
  });
  await drop("<b>'s.glb", bytes);
  await chosen("<b>'s.json");
  assert.equal(await text("#command"), "towline run '<b>'\\''s.json' --ticks 0 --digest");
  assert.deepEqual(await page.locator("#bone option").allTextContents(), [
    "no bone",
    markup,
    "node 1",
    "tip",
  ]);
  await page.selectOption("#bone", { label: "node 1" });
  await seek(60);
  const scene = await state({ "<b>'s.glb": new Model(bytes) });
  // The triangle is 1 across, so the model is shown twice its size, and lowered to the ground.
  assertNear(scene.world("Hung baton").position, [4, 0, 0]);
  assertNear(scene.world("Hung baton").scale, [1, 1, 1]);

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

test("the keyboard reaches every control, in a narrow window", async (t) => {
  const { page, text, state, picture } = await visit(t, "sentry", {
    viewport: { width: 340, height: 700 },
  });
  const reached = [];
  for (let press = 0; press < 15; press++) {
    await page.keyboard.press("Tab");
    reached.push(await page.evaluate(() => document.activeElement.id));
  }
  assert.equal(
    reached.join(" "),
    "scenes camera open save canvas play step restart scrub target wearer clip bone download text",
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);

  await page.press("#scrub", "ArrowRight");
  assert.match(await text("#clock"), /^tick 1 /);
  const [before, [x, y, z]] = [await picture("narrow"), (await state()).world("Drone").position];
  await page.press("#canvas", "ArrowLeft");
  assert.ok(!before.equals(await picture()));
  await page.press("#canvas", "e");
  const moved = (await state()).world("Drone").position;
  assert.ok(moved[0] === x && moved[1] > y && moved[2] === z, `${moved}`);
  await page.press("#canvas", "Space");
  assert.equal(await text("#play"), "Pause");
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
    await fetch("#save");
    assert.equal(await text("#digest"), await native());
    assert.match(
      towline(["run", "Fox.state.json", "--ticks", "0"], folder),
      /Hung baton.*b_Tail03_014/,
    );
  },
);
