// What the user types in the playground, and what the playground writes for the user.

import assert from "node:assert/strict";
import { test } from "node:test";
import { builtInScene, Scene } from "towline-wasm";
import { entity, visit } from "./playground-page.js";
import { advance, assertNear, DIGESTS } from "./support.js";

const byHand = (text) =>
  [...text.matchAll(/(\{.*\}), \/\/ by hand/g)].map(([, command]) => JSON.parse(command));

test("a drag in a pause is answered, is written into the text, and outlives an edit", async (t) => {
  const { page, text, value, tick, seek, type, pull, state, fetch, native } = await visit(
    t,
    "ship",
  );
  await type(
    JSON.stringify({
      Raft: entity({ Transform: { y: 2, angle: 1, sx: 2, sy: 2, sz: 2 } }),
      Ball: entity({
        Parent: { entity: "Raft" },
        Paths: { up: { speed: 0.01, active: true, waypoints: [{ to: [0, 1, 0] }] } },
      }),
      Dog: entity({ Follow: { target: "Ball", snapPosition: true, worldOffset: [0, -1, 0] } }),
      Eye: entity({ Transform: { z: 3 }, Aim: { target: { entity: "Ball" }, halfLife: 0.02 } }),
    }),
  );
  await seek(20);
  const untouched = await text("#digest");
  await seek(40);
  await page.selectOption("#target", "Ball");
  // This camera has the ball in the middle.
  await page.selectOption("#camera", "follow Ball");
  await pull(150);
  await page.waitForFunction(() => document.getElementById("scrub").valueAsNumber > 50);
  assert.equal(await page.textContent("#command"), "");
  await page.mouse.up();

  const scene = await state();
  const [bx, by, bz] = scene.world("Ball").position;
  // The camera's right is level, so the ball keeps its height, whatever its parent's frame.
  assert.ok(bx > 0.1 && Math.abs(by - 2) < 0.02, `${[bx, by]}`);
  assertNear(scene.world("Dog").position, [bx, by - 1, bz]);
  const way = [bx, by, bz - 3].map((part) => part / Math.hypot(bx, by, bz - 3));
  assertNear(scene.worldMatrix("Eye").slice(8, 11), way, 1e-4);
  assert.equal(await text("#play"), "Play");

  const written = await value("#text");
  const [first, ...glides] = byHand(written);
  assert.deepEqual([first.op, first.node], ["deactivatePath", "Ball"]);
  assert.deepEqual(new Set(glides.map(({ op }) => op)), new Set(["moveTo"]));
  const [now, digest] = [await tick(), await text("#digest")];
  await type(`${written} `);
  assert.deepEqual([await tick(), await text("#digest")], [now, digest]);
  await fetch("#download");
  assert.equal(await native(), digest);

  await seek(20);
  assert.equal(await text("#digest"), untouched);
  await page.press("#canvas", "q");
  assert.deepEqual(
    byHand(await value("#text")).map(({ tick }) => tick),
    [21, 21],
  );
});

test("a move takes an entity from each kind of driver", async (t) => {
  const { page, value, seek, state } = await visit(t, "ship");
  for (const [name, node] of [
    ["ship", "Flame"],
    ["convoy", "Car 1"],
    ["railway", "Wagon 3"],
    ["railway", "Trailer 2"],
    ["chase", "Boom"],
    ["chase", "Lens"],
  ]) {
    await page.selectOption("#scenes", name);
    await page.selectOption("#camera", "orbit");
    await page.selectOption("#target", node);
    await page.press("#canvas", "e");
    const { to } = byHand(await page.inputValue("#text")).at(-1);
    await seek(60);
    assertNear((await state()).world(node).position, to);
    assert.equal(byHand(await value("#text")).at(-2).node, node);
  }
});

test("a clip and a prop are written into the text, follow the slider, and can be undone", async (t) => {
  const { page, text, value, tick, seek, type, picture } = await visit(t, "knight");
  await seek(10);
  await page.selectOption("#clip", "walk");
  assert.equal(await tick(), 40);
  const expected = Scene.builtIn("knight");
  advance(expected, 10);
  expected.run({ op: "play", node: "Knight", clip: "walk", fade: 0.3 });
  advance(expected, 30);
  assert.equal(await text("#digest"), expected.digest());

  await page.selectOption("#bone", "head");
  await page.focus("#canvas");
  const withHat = await value("#text");
  await page.selectOption("#bone", "foot_l");
  await picture("by-hand");
  assert.equal(await text("#bone :checked"), "foot_l");
  assert.equal(await page.evaluate(() => document.activeElement.id), "canvas");
  await page.press("#text", "ControlOrMeta+z");
  assert.equal(await value("#text"), withHat);

  await type(`// mine\n${withHat}`);
  for (const [at, ...shown] of [
    [10, "swing", "no bone"],
    [11, "walk", "no bone"],
    [41, "walk", "head"],
  ]) {
    await seek(at);
    assert.deepEqual([await text("#clip :checked"), await text("#bone :checked")], shown);
  }

  await page.click("#forget");
  await seek(60);
  assert.equal(await text("#digest"), DIGESTS.knight[60]);
  assert.match(await value("#text"), /^\/\/ mine/);
});

test("changes are written into a timeline however it is laid out", async (t) => {
  const { page, text, value, type, state } = await visit(t, "ship");
  const start = `{ "A": ${JSON.stringify(entity())}`;
  for (const end of [
    ', // "$timeline": [\n}',
    ', "$timeline": [ // none\n] }',
    ', "$timeline": [{ "tick": 9, "op": "spawn", "node": "B" }] }',
  ]) {
    await type(start + end);
    await page.press("#canvas", "e");
    await page.press("#canvas", "e");
    const scene = await state();
    const [first, second] = byHand(await value("#text")).map(({ to }) => to[1]);
    assertNear([second / first, scene.world("A").position[1]], [2, second], 0.05);
    assert.equal(scene.has("B"), end.includes("spawn"));
    await page.click("#forget");
    assert.deepEqual([byHand(await value("#text")), await text("#problem")], [[], ""]);
    assertNear((await state()).world("A").position, [0, 0, 0]);
  }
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

  await page.press("#canvas", "e");
  assert.match(await text("#notice"), /Mend the JSON first/);

  await page.selectOption("#scenes", "ship");
  await page.selectOption("#scenes", "frog");
  assert.equal(await page.inputValue("#text"), bad);
  assert.match(await text("#problem"), /Velocity.vx/);

  await seek(60);
  await page.fill("#text", bad.replace('"fast"', '3, "vw": 1'));
  await page.locator("#problem:empty").waitFor({ state: "attached" });
  assert.match(await text("#warnings"), /unknown field "vw"/);
  assert.match(await text("#command"), /^towline run frog-\w{8}.json --ticks 60 --digest$/);
  await fetch("#download");
  assert.notEqual(await text("#digest"), DIGESTS.frog[60]);
  assert.equal(await text("#digest"), await native());
});
