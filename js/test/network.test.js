import assert from "node:assert/strict";
import { test } from "node:test";
import { init, Scene } from "towline-wasm";
import { advance, assertNear } from "./support.js";

await init();

const KNIGHT = { src: "builtin:knight" };
const overTheWire = (value) => JSON.parse(JSON.stringify(value));

test("a client plays a server's samples and playback, and a parrot stays on its socket", () => {
  const [server, client] = [new Scene(), new Scene()];
  server.spawn("Knight", {
    Transform: {},
    Velocity: { vx: 2 },
    Model: { ...KNIGHT, clip: "walk" },
  });
  server.spawn("Parrot", { Transform: { y: 1 }, Parent: { entity: "Knight", socket: "hand_r" } });
  server.recordHistory("Knight", 1);
  client.spawn("Parrot", { Transform: {}, Remote: { delay: 0.25 } });
  client.spawn("Knight", { Transform: {}, Remote: { delay: 0.25 }, Model: KNIGHT });
  client.setPlayback("Knight", overTheWire(server.playback("Knight")), -0.25);
  for (let tick = 0; tick < 10; tick++) {
    for (const node of ["Parrot", "Knight"]) {
      client.run({ op: "addSample", node, ...overTheWire(server.sample(node)) });
    }
    for (const scene of [server, client]) scene.step(0.1);
  }
  assertNear(client.world("Knight").position, [1.5, 0, 0]);
  assertNear(client.socket("Knight", "hand_r"), server.socketAt("Knight", "hand_r", 0.75));
  assertNear(
    client.pointFromWorld(client.bone("Knight", "hand_r"), client.world("Parrot").position),
    [0, 1, 0],
  );
  assert.throws(() => client.setPlayback("Knight", '{"clock":0}'), /a playback: missing field/);
});

test("a correction is drawn easing over, in every kind of buffer", () => {
  const scene = new Scene();
  const hero = scene.spawn({ Transform: {} });
  scene.matrices({ fraction: 1 });
  scene.run({ op: "correct", node: hero, to: [8, 0, 0], halfLife: 1 });
  assert.equal(scene.matrices()[12], 0);
  advance(scene, 2, 1);
  const drawn = [{}, { into: new Float64Array(16) }, { fraction: 0.5 }];
  assert.deepEqual(
    drawn.map((options) => scene.matrices(options)[12]),
    [6, 6, 5],
  );
  assert.deepEqual(scene.world(hero).position, [8, 0, 0]);
  scene.step(100);
  assert.equal(scene.matrices()[12], 8);
});

test("a desync is noticed by chosen nodes, and named", () => {
  const [a, b] = [Scene.builtIn("railway"), Scene.builtIn("railway")];
  assert.deepEqual([a.difference(a), a.difference(b)], [undefined, undefined]);
  const { name } = b.entities().findLast(({ node }) => b.get(node, "Tow"));
  b.set(name, { Tow: { length: 2 } });
  for (const scene of [a, b]) scene.step();
  assert.match(
    a.difference(b),
    new RegExp(`^"${name}" differs in tow.trailers.tow.length: .* against 2.0`),
  );
  assert.equal(a.digest(["Line"]), b.digest(["Line"]));
  assert.notEqual(a.digest([name]), b.digest([name]));
});

test("a turret tells why it is off its target", () => {
  const scene = new Scene();
  const drone = scene.spawn("Drone", { Transform: { x: 9 } });
  scene.spawn("Turret", { Transform: {}, Aim: { target: { entity: drone }, yaw: [0, 1] } });
  scene.step();
  const { text, movers } = scene.explain("Turret");
  const [{ aim, ...mover }] = movers;
  assert.deepEqual(mover, { driver: "aim", targets: [drone], isIdle: false });
  assert.deepEqual([aim.yaw, aim.isLimited, aim.isOnTarget], [1, true, false]);
  assert.match(text, /aim → "Drone": yaw 57.3°, pitch 0.0°, 32.7° off target/);
  scene.despawn(drone);
  assert.match(scene.explain("Turret").text, /idle, as .* is dead/);
});

test("a convoy is a prefab in another scene, and travels as that scene's saved state", () => {
  const yard = new Scene();
  const FreighterHead = { carSpacingSeconds: 3 };
  const tug = yard.spawn("Tug", { Transform: {}, FreighterHead }, ["freighter-head"]);
  yard.spawn("Barge", {
    Transform: {},
    Owner: { entity: tug },
    FreighterCar: { headEntityId: tug },
  });
  yard.run({ op: "moveTo", node: tug, to: [20, 0, 0], seconds: 10 });
  advance(yard, 5, 1);

  const parcel = new Scene();
  parcel.insert(yard.extract(tug), { suffix: "" });
  const prefab = new Scene(parcel.save()).extract("Tug");
  const level = new Scene();
  level.step(99);
  const copies = [50, 60].map((z) => level.insert(prefab, { position: [0, 0, z] }));
  level.step(1);
  assertNear(level.world(copies[0]).position, [2, 0, 50]);
  assertNear(level.world(level.owned(copies[1])[0]).position, [-4, 0, 60]);
  assert.throws(() => parcel.insert(prefab, { suffix: "" }), /"Tug", which is already alive/);
  assert.throws(() => level.insert(prefab, { position: [NaN, 0, 0] }), /finite/);
  prefab.free();
  assert.throws(() => level.insert(prefab), /not been freed/);
});
