// What JavaScript may give in place of a file's names and lists, and what it may not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Quaternion, Vector3 } from "three";
import { builtInScene, init, Model, Scene, TowlineError } from "towline-wasm";
import { advance, assertNear, DIGESTS, slider } from "./support.js";

await init();

test("a handle serves wherever a name does, and a name wherever a handle does", () => {
  const scene = new Scene();
  const cart = scene.spawn("Cart", { Transform: { x: 10 } });
  const crate = scene.spawn("Crate", { Transform: { x: 1 }, Parent: { entity: cart } });
  const dog = scene.spawn("Dog", { Transform: {} });
  scene.set(dog, { Follow: { target: crate, snapPosition: true } });
  scene.run({ op: "own", node: dog, by: cart });
  scene.setLocals(["Cart"], [20, 0, 0, 0, 0, 0, 1, 1, 1, 1]);
  scene.step();
  assert.equal(scene.matrices({ nodes: ["Cart", "Dog"] })[16 + 12], 21);
  scene.despawn(cart);
  assert.deepEqual([scene.has(dog), scene.has(crate)], [false, true]);
  assert.throws(() => scene.set(dog, {}), /the handle \d+ is not alive/);
  const knight = scene.spawn({ Model: { src: "builtin:knight" } });
  assert.throws(() => scene.despawn(scene.bone(knight, "head")), /is a bone's/);
});

test("vectors and quaternions may be objects at any depth, and other systems' data stays", () => {
  const hop = { waypoints: [{ to: new Vector3(0, 4, 0) }], speed: 2, active: true };
  const turn = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), Math.PI);
  const scene = new Scene({
    Frog: { components: { Transform: {}, Paths: { $hop: hop }, Wind: { x: 1, y: 2, z: 3 } } },
    Fly: { components: { Transform: { x: 1, y: 2, z: 3 } } },
    $timeline: [{ tick: 1, op: "teleport", node: "Fly", to: new Vector3(5, 0, 0), rotation: turn }],
  });
  const Follow = { target: "Fly", snapPosition: true, offset: new Vector3(1, 0, 0) };
  const On = [{ event: "attached", do: { op: "teleport", to: { x: 7, y: 7, z: 7 } } }];
  const eye = scene.spawn({ Transform: {}, Follow, On });
  scene.step(1);
  assertNear(scene.world("Frog").position, [0, 2, 0]);
  assertNear(scene.world(eye).position, [4, 0, 0]);
  assert.deepEqual(scene.get("Frog", "Wind"), { x: 1, y: 2, z: 3 });
  scene.despawn("Fly");
  scene.run({ op: "attach", node: eye, to: "Frog" });
  scene.step(1);
  assertNear(scene.world(eye).position, [7, 7, 7]);
});

test("a bone is found by the name that three.js shows", () => {
  const models = { rig: new Model(slider(["mixamorig:Hips", "mixamorig:Head top.1", "slide"])) };
  const scene = new Scene({}, { models });
  const name = "mixamorigHead_top1";
  scene.spawn("Rig", { Transform: {}, Model: { src: "rig" } });
  scene.spawn("Hat", { Transform: {}, Parent: { entity: "Rig", socket: name } });
  scene.run({ op: "setBoneOffset", node: "Rig", bone: "mixamorigHips", offset: { z: 2 } });
  scene.step();
  assertNear(scene.world("Hat").position, [1, 1, 2]);
  assert.equal(scene.nameOf(scene.bone("Rig", name)), "mixamorig:Head top.1");
  assert.deepEqual(scene.takeWarnings(), []);
});

test("what is not a number is never read as zero", () => {
  const scene = new Scene();
  const cart = scene.spawn("Cart", { Transform: { y: 5 } });
  const before = scene.save();
  for (const [call, type] of [
    [() => scene.setPosition(cart, { x: 1, y: null, z: 1 }), TypeError],
    [() => scene.setPosition(cart, [1, null, 1]), TypeError],
    [() => scene.setPosition(cart, [1, "", 1]), TypeError],
    [() => scene.setPosition(cart, null), TypeError],
    [() => scene.setRotation(cart, { x: 0, y: 1, z: 0, w: null }), TypeError],
    [() => scene.setLocals([cart], [0, null, 0, 0, 0, 0, 1, 1, 1, 1]), TypeError],
    [() => scene.setLocals(5, []), TypeError],
    [() => scene.setWorldMatrix(cart, [1, 0]), TowlineError],
    [() => scene.matrices({ nodes: [null] }), TypeError],
    [() => scene.matrices({ fraction: NaN }), TowlineError],
    [() => scene.run({ op: "teleport", node: cart, to: { x: 1, y: null, z: 1 } }), TowlineError],
    [() => scene.set(cart, { Transform: Promise.resolve({ x: 1 }) }), TypeError],
    [() => scene.set(cart, new Map()), TypeError],
    [() => scene.spawn(null), TypeError],
    [() => scene.layer(cart, -1), TypeError],
  ]) {
    assert.throws(call, type, `${call}`);
    assert.deepEqual(scene.save(), before, `${call}`);
  }
});

test("a scene that has not been read yet is refused, and another realm's bytes are read", () => {
  const text = builtInScene("frog");
  assert.throws(() => new Scene(Promise.resolve(text)), /not Promise; await it/);
  assert.throws(() => new Scene(new Response(text)), /not Response; give its `await arrayBuffer/);
  for (const source of [new Blob([text]), null, [], 5, new Map(), new URL("file:///a.json")]) {
    assert.throws(() => new Scene(source), TypeError);
  }
  const foreign = (code, bytes) => runInNewContext(code, { bytes: [...bytes] });
  for (const code of ["new Uint8Array(bytes)", "new Uint8Array(bytes).buffer"]) {
    const scene = new Scene(foreign(code, Buffer.from(text)));
    advance(scene, 60);
    assert.equal(scene.digest(), DIGESTS.frog[60]);
    assert.equal(new Model(foreign(code, slider())).bones.length, 3);
  }
});

/** Commands that a game gives in every frame. */
function frameCommands(amount, target) {
  const set = (node, components, more) => ({ op: "set", node, components, ...more });
  return [
    { op: "setLayer", node: "Knight", weight: amount, speed: 2 * amount },
    { op: "setBoneOffset", node: "Knight", bone: "head", offset: { y: amount } },
    set("Knight", { Aim: { weight: amount, target: [amount, -0, 5] } }),
    set("Knight", { Reach: { target: { entity: target, offset: [0, amount, 0] } } }, { rig: 1 }),
    set("Camera", { Boom: { yaw: amount, pitch: null, turnWithTarget: amount > 0.5 } }),
    set("A", { Velocity: { vx: amount }, Transform: { angle: amount } }),
    set("B", { Follow: { target: "A", halfLife: amount, offset: [amount, 0, 0] } }),
    set("B", { Constraint: [{ sources: [{ entity: "Camera", weight: amount }], weight: 0.1 }] }),
  ];
}

function yard(timeline = []) {
  const entity = (components) => ({ components: { Transform: {}, ...components } });
  const Reach = ["hand_l", "hand_r"].map((bone) => ({ bone, target: { entity: "A" } }));
  const Aim = { bone: "head", target: [0, 0, 1] };
  return new Scene({
    Knight: entity({ Model: { src: "builtin:knight", clip: "walk" }, Aim, Reach }),
    Camera: entity({ Boom: { target: { entity: "Knight" }, pitch: -0.3 } }),
    A: entity(),
    B: entity(),
    $timeline: timeline,
  });
}

test("a frame's commands cost no JSON, and do what the timeline's do", (t) => {
  const frames = Array.from({ length: 20 }, (_, tick) => frameCommands(tick / 20, "AB"[tick % 2]));
  const timed = frames.flatMap((all, tick) => all.map((one) => ({ ...one, tick: tick + 1 })));
  const [played, scripted] = [yard(), yard(timed)];
  const stringify = t.mock.method(JSON, "stringify");
  for (const commands of frames) {
    for (const command of commands) played.run(command);
    for (const scene of [played, scripted]) scene.step();
    assert.equal(played.digest(), scripted.digest());
  }
  assert.equal(stringify.mock.callCount(), 0);
  assert.deepEqual(played.save(), scripted.save());
});

test("a frame's command with a mistake gets the file's message", () => {
  const scene = yard();
  const before = scene.save();
  for (const [components, message] of [
    [{ Boom: { length: -1 } }, /Boom.length: -1 is out of range/],
    [{ Boom: { yaw: "left" } }, /Boom.yaw: expected a number/],
    [{ Boom: { yaw: 1, target: { entity: "Knigt" } } }, /did you mean "Knight"/],
    [{ Boom: { target: [1, 2] } }, /found a list of 2/],
    [{ Transform: { x: 1, angle: 1, qw: 1 } }, /not both/],
    [{ Transform: { x: 1 }, Follow: { halfLife: 1 } }, /Follow is new, so it needs "target"/],
    [{ Transform: { x: Infinity } }, /"x" is Infinity/],
  ]) {
    assert.throws(() => scene.set("Camera", components), message);
    assert.deepEqual(scene.save(), before);
  }
  scene.set("Camera", { boom: { YAW: 2 } });
  assert.equal(scene.get("Camera", "Boom").yaw, 2);
});

test("more names than are remembered still reach their entities", () => {
  const scene = new Scene();
  for (let x = 0; x < 20_000; x++) {
    const spark = scene.spawn({ Transform: {} });
    scene.set(spark, { Transform: { x } });
    assert.equal(scene.local(spark).position[0], x);
    scene.despawn(spark);
  }
});
