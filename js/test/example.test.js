// The third-person game, built as a user builds it and played in Chromium.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { serve } from "../tools/serve.js";
import { launch } from "./browser.js";
import { install, run } from "./install.js";
import { assertNear, REPOSITORY, scratch } from "./support.js";

const [root, EXAMPLE] = [scratch(), "js/examples/third-person"];
const folder = join(root, EXAMPLE);
const isOwn = (path) => !/third-person.(node_modules|dist|package-lock)/.test(path);
for (const part of [EXAMPLE, "examples/bevy-game/assets"]) {
  cpSync(join(REPOSITORY, part), join(root, part), { recursive: true, filter: isOwn });
}
install(folder, ["three", "@types/three", ".bin"]);
run("npm", ["run", "--silent", "build"], folder);

const [server, browser] = [await serve(join(folder, "dist"), 0), await launch()];
after(() => Promise.all([server.close(), browser.close()]));

async function open(t) {
  const page = await browser.newPage({ viewport: { width: 800, height: 500 } });
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  t.after(async () => {
    assert.deepEqual(await page.evaluate(() => game.scene.takeWarnings()), []);
    assert.deepEqual(complaints, []);
    await page.close();
  });
  await page.goto(server.url);
  await page.waitForFunction(() => globalThis.game?.scene.tick > 0);
  return page;
}

/** Takes over from the page's own loop. */
function play(page, ticks, input) {
  return page.evaluate(
    ([ticks, input]) => {
      view.renderer.setAnimationLoop(null);
      for (let tick = 1; tick <= ticks; tick++) {
        game.tick({ ahead: 0, right: 0, yaw: 0, pitch: -0.25, fire: false, ...input });
        if (tick % 600 === 0 || tick === ticks) view.draw(1);
      }
    },
    [ticks, input],
  );
}

async function picture(page, name) {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `game-${name}.png`) });
  }
}

/** Where three.js draws a bone, or the camera. */
function drawn(page, name) {
  return page.evaluate((name) => {
    const object = name === "camera" ? view.camera : view.world.getObjectByName(name);
    return object.matrixWorld.elements.slice(12, 15);
  }, name);
}

test("the keys walk and fire", async (t) => {
  const page = await open(t);
  for (const key of ["w", "Space"]) await page.keyboard.down(key);
  await page.waitForFunction(
    () => game.scene.world("Hero").position[2] > 0.5 && game.bullets.length > 2,
  );
  await picture(page, "firing");
});

test("he stands with a foot on each of two stairs, and holds his staff", async (t) => {
  const page = await open(t);
  // He walks to the edge of the third stair, at z = 2.8, and turns along it.
  await page.evaluate(() => view.renderer.setAnimationLoop(null));
  await play(page, 100, { ahead: 1 });
  while ((await page.evaluate(() => game.scene.world("Hero").position[2])) < 2.78) {
    await play(page, 1, { ahead: 1 });
  }
  await play(page, 30, { right: 1 });
  await play(page, 120, { yaw: 1.1, pitch: -0.1 });
  const feet = [await drawn(page, "foot_l"), await drawn(page, "foot_r")];
  await picture(page, "stairs");
  // His ankles are 5 cm above his soles, and he faces −X, so his left foot is the higher.
  assertNear([feet[0][1], feet[1][1]], [0.5, 0.35], 1e-4);
  const grip = await page.evaluate(() => game.scene.pointToWorld("Staff", [0, 0, -0.2]));
  // A joint is drawn from its skinning matrix, which is in f32.
  assertNear(await drawn(page, "hand_r"), grip, 1e-6);
});

test("the camera stays in front of the wall behind him", async (t) => {
  const page = await open(t);
  await play(page, 60, { pitch: 0 });
  // The wall's face is at z = −3.5, and the ball's radius is 0.2.
  assertNear(await drawn(page, "camera"), [0, 1.27, -3.3], 1e-3);
  await picture(page, "wall");
  await play(page, 300, { yaw: Math.PI / 2, pitch: -0.6 });
  assertNear(
    await drawn(page, "camera"),
    [-4.5 * Math.cos(0.6), 1.27 + 4.5 * Math.sin(0.6), 0],
    1e-3,
  );
});

test("ten minutes of bullets leave the memory flat", async (t) => {
  const page = await open(t);
  const devtools = await page.context().newCDPSession(page);
  const afterMinutes = async (minutes) => {
    await play(page, 3600 * minutes, { fire: true });
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize: heap } = await devtools.send("Runtime.getHeapUsage");
    const read = () => [memoryBytes(), game.scene.save().length, game.bullets.length];
    const [module, saved, bullets] = await page.evaluate(read);
    return { heap, module, saved, bullets };
  };
  // Saving needs memory too, so the first reading only warms up.
  await afterMinutes(1);
  const [early, late] = [await afterMinutes(1), await afterMinutes(10)];
  t.diagnostic(JSON.stringify({ early, late }));
  assert.ok(late.bullets > 15 && late.bullets < 25);
  assert.ok(late.module <= early.module + 2 ** 17, `${early.module} became ${late.module}`);
  assert.ok(late.heap < early.heap + 500_000, `${early.heap} became ${late.heap}`);
  assert.ok(late.saved < 2 * early.saved, `${early.saved} became ${late.saved}`);
});
