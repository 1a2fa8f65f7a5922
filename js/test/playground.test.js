// The playground's time, camera, address and digest.

import assert from "node:assert/strict";
import { test } from "node:test";
import { builtInScene, builtInScenes } from "towline-wasm";
import { entity, visit } from "./playground-page.js";
import { assertNear, DIGESTS, towline } from "./support.js";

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

test("it plays by itself, pauses, steps and restarts, and what it saves meanwhile has its own digest", async (t) => {
  const { page, text, tick, fetch, native } = await visit(t, "frog", {
    reducedMotion: "no-preference",
  });
  const passes = (tick) =>
    page.waitForFunction((tick) => document.getElementById("scrub").valueAsNumber > tick, tick);
  await passes(10);
  await fetch("#save");
  const savedAt = await text("#saved-tick");
  await passes(Number(savedAt) + 10);
  await page.click("#play");
  assert.equal(await text("#saved-digest"), await native("#saved-command"));
  assert.equal(
    await text("#saved-digest"),
    towline(["run", "frog", "--ticks", savedAt, "--digest"]),
  );

  const paused = await tick();
  assert.equal(await text("#digest"), await native());
  await page.click("#step");
  assert.equal(await tick(), paused + 1);
  await page.click("#restart");
  assert.equal(await tick(), 0);
});

test("a state saved in the browser resumes in the command, and in the page, where it takes changes", async (t) => {
  const { page, folder, text, seek, fetch, drop, chosen, native } = await visit(t, "sentry");
  await seek(250);
  await drop({ "half.json": await fetch("#save") });
  assert.equal(
    towline(["run", "half.json", "--ticks", "350", "--digest"], folder),
    DIGESTS.sentry[600],
  );
  await chosen("half.json");
  await seek(600);
  assert.equal(await text("#digest"), DIGESTS.sentry[600]);
  assert.equal(await text("#command"), "towline run half.json --ticks 350 --digest");

  await seek(590);
  await page.selectOption("#target", "Drone");
  await page.press("#canvas", "e");
  await seek(600);
  await fetch("#download");
  assert.notEqual(await text("#digest"), DIGESTS.sentry[600]);
  assert.equal(await text("#digest"), await native());
});

test("the page says that digests are equal only when its command finds the text that runs", async (t) => {
  const { page, text, seek, type, fetch, drop, chosen, native } = await visit(t, "ship");
  const moving = (vx) => JSON.stringify({ A: entity({ Velocity: { vx } }) });
  const assertEqualsCommand = async () => {
    assert.equal(await text("#proof-words"), "equals that of");
    assert.equal(await text("#digest"), await native());
  };
  await drop({ "a.json": moving(1) });
  await chosen("a.json");
  await drop({ "a.json": moving(2) });
  await chosen("a-2.json");
  await seek(5);
  await assertEqualsCommand();

  // The second file has taken the first one's place on the disk.
  await page.selectOption("#scenes", "a.json");
  await seek(5);
  const commands = new Set();
  for (const next of [moving(3), "{"]) {
    assert.match(await text("#proof-words"), /press Download/);
    await fetch("#download");
    await assertEqualsCommand();
    commands.add(await text("#command"));
    await type(next);
  }
  assert.equal(commands.size, 2);
  assert.match(await text("#proof-words"), /has an error/);
  assert.equal(await text("#command"), "");

  // It is detached at tick 3, and then its handlers never end.
  const On = [
    { event: "detached", do: { op: "attach", to: "B" } },
    { event: "attached", do: { op: "detach" } },
  ];
  const A = entity({ Velocity: { vx: 1 }, Parent: { entity: "B" }, On });
  const $timeline = [{ tick: 3, op: "detach", node: "A" }];
  await drop({ "loop.json": JSON.stringify({ A, B: entity(), $timeline }) });
  await chosen("loop.json");
  await seek(50);
  assert.match(await text("#notice"), /^loop.json: tick 3: /);
  assert.equal(await text("#command"), "towline run loop.json --ticks 2 --digest");
  await assertEqualsCommand();
});

test("an edit that takes long to run again says so, and lands on the same tick", async (t) => {
  const { page, text, tick, seek, fetch, native } = await visit(t, "ship");
  await seek(600);
  // By this clock each step takes 5 ms, as in a large scene.
  await page.evaluate(() => {
    let now = performance.now();
    performance.now = () => (now += 5);
  });
  await page.fill("#text", builtInScene("ship").replace('"speed": 18', '"speed": 9'));
  await page.waitForFunction(
    () =>
      document.getElementById("clock").textContent.endsWith("on the way to 600") &&
      document.getElementById("command").textContent === "",
  );
  assert.equal(await tick(), 600);
  await fetch("#download");
  assert.equal(await text("#digest"), await native());
});

test("a view from a lens gives way to the mouse and to the arrows", async (t) => {
  const { page, value, pull, picture } = await visit(t, "chase");
  for (const turn of [
    () => page.mouse.wheel(0, 300),
    () => page.press("#canvas", "ArrowLeft"),
    () => pull(80).then(() => page.mouse.up()),
  ]) {
    await page.hover("#canvas");
    assert.equal(await value("#camera"), "through Lens");
    const before = await picture();
    await turn();
    assert.ok(!before.equals(await picture("chase-turned")));
    assert.equal(await value("#camera"), "follow Hero");
    await page.selectOption("#camera", "through Lens");
  }
});

test("a pasted scene is framed and starts anew, and an edit that moves all of it is framed too", async (t) => {
  const { tick, seek, type, value, redShare } = await visit(t, "convoy");
  const ball = (x) => {
    const Renderable = { shape: "sphere", radius: 0.1, color: "#f00" };
    return JSON.stringify({ Ball: entity({ Transform: { x }, Renderable }) });
  };
  await seek(100);
  await type(ball(0));
  assert.deepEqual([await tick(), await value("#camera")], [0, "orbit"]);
  assert.ok((await redShare()) > 0.05);
  await seek(7);
  await type(ball(50));
  assert.equal(await tick(), 7);
  assert.ok((await redShare()) > 0.05);
});

test("the address and the scene agree, and a notice can be dismissed", async (t) => {
  const { page, url, text, value, drop, chosen } = await visit(t, "nowhere");
  assert.equal(page.url(), `${url}#sentry`);
  assert.match(await text("#notice"), /no scene nowhere/);
  await page.click("#dismiss");
  assert.deepEqual([await text("#notice"), await page.isVisible("#dismiss")], ["", false]);

  await page.selectOption("#scenes", "ship");
  await drop({ "my level.json": "{}" });
  await chosen("my level.json");
  assert.equal(page.url(), `${url}#my%20level.json`);
  await page.goBack();
  await chosen("ship");
  await page.goForward();
  await chosen("my level.json");
  await page.goto(`${url}#Frog`);
  await chosen("frog");
  await page.goto(`${url}#%`);
  await page.locator("#notice:not(:empty)").waitFor();
  assert.deepEqual([page.url(), await value("#scenes")], [`${url}#frog`, "frog"]);
  await page.keyboard.press("Escape");
  assert.equal(await text("#notice"), "");
});

test("captions are sentences, and they and the menus follow the slider", async (t) => {
  const { page, text, value, seek, type } = await visit(t, "ship");
  const $timeline = [
    { tick: 10, op: "spawn", node: "Gull", ...entity() },
    { tick: 20, op: "attach", node: "Gull", to: "Knight" },
    { tick: 40, op: "play", node: "Knight", clip: "swing" },
    { tick: 70, op: "despawn", node: "Gull" },
  ];
  const Knight = entity({ Model: { src: "builtin:knight", clip: "walk" } });
  await type(JSON.stringify({ Knight, $timeline }));
  await seek(10);
  await page.selectOption("#camera", "follow Gull");
  await page.selectOption("#target", "Gull");
  for (const [tick, ...expected] of [
    [80, "Gull is gone", "swing", "Gull (not there now)"],
    [35, "Gull attaches to Knight", "walk", "Gull"],
    [5, "", "walk", "Gull (not there now)"],
  ]) {
    await seek(tick);
    const shown = ["#news", "#clip :checked", "#target :checked"].map(text);
    assert.deepEqual(await Promise.all(shown), expected);
    assert.equal(await value("#camera"), "follow Gull");
  }
});

test("the keyboard reaches every control, in a narrow window", async (t) => {
  const { page, text, state, picture } = await visit(t, "sentry", {
    viewport: { width: 340, height: 700 },
  });
  const reached = [];
  for (let press = 0; press < 16; press++) {
    await page.keyboard.press("Tab");
    reached.push(await page.evaluate(() => document.activeElement.id));
  }
  assert.equal(
    reached.join(" "),
    "scenes camera open save canvas play step restart scrub target wearer clip bone crowd download text",
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);

  await page.press("#scrub", "ArrowRight");
  assert.match(await text("#clock"), /^tick 1 /);
  const [before, [x, y, z]] = [await picture("narrow"), (await state()).world("Drone").position];
  await page.press("#canvas", "ArrowLeft");
  assert.ok(!before.equals(await picture()));
  await page.press("#canvas", "e");
  const moved = (await state()).world("Drone").position;
  assertNear([moved[0], moved[2]], [x, z], 1e-3);
  assert.ok(moved[1] > y + 0.1, `${moved}`);
  await page.press("#canvas", "Space");
  assert.equal(await text("#play"), "Pause");
});
