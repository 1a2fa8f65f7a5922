// The stages of a step, casts, reads in mid-motion, and drawing between steps.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { builtInScenes, init, Model, Scene } from "towline-wasm";
import { advance, assertNear, DIGESTS, REPOSITORY, slider } from "./support.js";

await init();

function rig(model = {}) {
  const scene = new Scene({}, { models: { it: new Model(slider()) } });
  scene.spawn("Rig", { Transform: {}, Model: { src: "it", clip: "slide", ...model } });
  return scene;
}

test("a step in stages, left unfinished or saved in the middle, is the step", () => {
  for (const name of builtInScenes()) {
    let scene = Scene.builtIn(name);
    for (let tick = 1; tick <= 600; tick++) {
      scene.beginStep();
      if (tick % 2) scene.placeFollowers();
      if (tick % 97 === 0) scene = new Scene(scene.save());
      if (tick % 3 === 0) scene.finishStep();
    }
    assert.deepEqual([scene.digest(), scene.isStepping], [DIGESTS[name][600], false], name);
  }
});

test("a host reads the clips' pose in mid-step, and followers see what it then moves", () => {
  const scene = rig();
  scene.spawn("Mark", { Transform: {} });
  scene.spawn("Dog", { Transform: {}, Follow: { target: "Mark", snapPosition: true } });
  scene.set("Rig", { Constraint: { bone: "tip", sources: [{ entity: "Mark" }] } });
  scene.beginStep(0.5);
  assert.ok(scene.isStepping);
  const [x, y, z] = scene.socket("Rig", "tip").subarray(12);
  assertNear([x, y, z], [2, 1, 0]);
  scene.setPosition("Mark", [x, 0, z]);
  scene.finishStep();
  const tip = scene.bone("Rig", "tip");
  assertNear(scene.world("Dog").position, [2, 0, 0]);
  assertNear(scene.local(tip).position, [1, -1, 0]);
  assertNear(scene.inputPose(tip).position, [1, 0, 0]);
});

test("a step of no time does not become the default", () => {
  const scene = new Scene();
  scene.step(0.25);
  scene.step(0);
  const paused = scene.snapshot();
  scene.step(2);
  scene.restore(paused);
  scene.step();
  assert.equal(scene.time, 0.5);
});

test("a boom meets the lent cast, and one that fails spoils nothing", () => {
  const scene = new Scene();
  const hero = scene.spawn({ Transform: { x: 3 } });
  const camera = scene.spawn({ Transform: {}, Boom: { target: { entity: hero }, radius: 0.5 } });
  const probes = [];
  scene.cast = (probe) => probes.push(probe) && 2;
  scene.step();
  assertNear(scene.world(camera).position, [3, 0, -2]);
  const { direction, ...rest } = probes.at(-1);
  assertNear(direction, [0, 0, -1]);
  assert.deepEqual(rest, { camera, target: hero, origin: [3, 0, 0], length: 5, radius: 0.5 });
  assert.deepEqual(scene.boomArm(camera), { pivot: [3, 0, 0], length: 2 });
  for (const [cast, message] of [
    [() => assert.fail("no physics"), /no physics/],
    [() => scene.world(hero), /a cast may not call its scene/],
    [() => scene.free(), /a cast may not call its scene/],
    [() => ({ toi: 1 }), /must be a distance or null/],
  ]) {
    scene.cast = cast;
    assert.throws(() => scene.step(), message);
    assert.equal(scene.isStepping, false);
  }
  scene.cast = () => 1;
  scene.step();
  assertNear(scene.world(camera).position, [3, 0, -1]);
});

test("layers and root motion are read as they play", () => {
  const scene = rig({ rootMotion: "base", externalRootMotion: true });
  scene.beginStep(0.25);
  assertNear(scene.rootStep("Rig").position, [0.5, 0, 0]);
  scene.run({ op: "play", node: "Rig", clip: 0, layer: 3, mode: "override", fade: 1, loop: false });
  scene.run({ op: "setLayer", node: "Rig", layer: 3, weight: 0.5, speed: 2 });
  scene.step(0.25);
  assert.equal(scene.clipTime("Rig"), 0.5);
  const top = { clip: "slide", time: 0.5, mode: "override" };
  assert.deepEqual(scene.layer("Rig", 3), { ...top, speed: 2, weight: 0.5, loop: false });
  assert.deepEqual(scene.clipSamples("Rig")[1], { ...top, weight: 0.125, layer: 3 });
  assert.deepEqual([scene.layer("Rig", 1), scene.get("Rig", "Model").time], [undefined, 0.5]);
});

test("a host's own samples pose a model", () => {
  const scene = rig();
  const half = { clip: "slide", weight: 0.5 };
  scene.setClipSamples("Rig", [
    { ...half, time: 0.5 },
    { ...half, time: 1.5, mask: "base" },
  ]);
  scene.step(5);
  assertNear(scene.socket("Rig", "base").slice(12, 15), [2, 0, 0]);
  assert.throws(() => scene.setClipSamples("Rig", [{ clip: "slid", time: 0 }]), /"slid"/);
  assert.throws(() => scene.setClipSamples(scene.spawn("Bare"), []), /"Bare" has no model/);
});

test("options are read with their defaults, and with what steps have changed", () => {
  const scene = new Scene();
  scene.spawn("Track", {
    Transform: {},
    Rail: {
      points: [
        [0, 0, 0],
        [9, 0, 0],
      ],
    },
  });
  const cart = scene.spawn("Cart", { Transform: {}, OnRail: { rail: "Track", speed: 2 } }, ["red"]);
  const eye = scene.spawn("Eye", { Transform: {}, Boom: { target: [0, 0, 0] } });
  scene.run({ op: "attach", node: eye, to: cart, inherit: ["position"] });
  scene.run({ op: "scaleTo", node: cart, to: 2, seconds: 4 });
  scene.recordHistory(cart, 1);
  advance(scene, 3, 0.5);
  assertNear([scene.get(cart, "OnRail").distance, scene.get(cart, "Transform").x], [3, 3]);
  assert.equal(scene.get(eye, "Boom").returnHalfLife, 0.3);
  assert.deepEqual(scene.get(eye, "Parent"), { entity: "Cart", inherit: ["position"] });
  assert.deepEqual([scene.get(cart, "Parent"), scene.get(cart, "Boom")], [undefined, undefined]);
  assert.deepEqual(scene.status(cart).tweens, [{ op: "scaleTo", seconds: 4, elapsed: 1.5 }]);
  assert.deepEqual([scene.parent(eye), scene.children(cart)], [cart, [eye]]);
  assertNear(scene.poseAt(cart, 0.75).position, [1.5, 0, 0]);
  assertNear(scene.pointVelocity(cart), [2, 0, 0]);
  scene.addTag(eye, "red");
  scene.removeTag(cart, "red");
  assert.deepEqual(new Scene(scene.save()).tagged("red"), [eye]);
});

test("points and matrices pass between frames", () => {
  const scene = new Scene();
  const cart = scene.spawn({ Transform: { x: 10, angle: Math.PI / 2 } });
  const crate = scene.spawn({ Transform: {}, Parent: { entity: cart } });
  assertNear(scene.pointToWorld(cart, [1, 0, 0]), [10, 1, 0]);
  assertNear(scene.pointFromWorld(cart, [10, 1, 0]), [1, 0, 0]);
  assertNear(scene.directionToWorld(cart, [1, 0, 0]), [0, 1, 0]);
  assertNear(scene.directionFromWorld(cart, [1, 0, 0]), [0, -1, 0]);
  const sheared = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 4, 5, 6, 1];
  scene.setLocalMatrix(crate, sheared);
  assertNear(scene.localMatrix(crate), sheared);
  assertNear(scene.worldMatrix(crate, cart), sheared);
  scene.setWorldMatrix(crate, sheared);
  assertNear(scene.worldMatrix(crate), sheared);
  scene.takeChanges();
  scene.setWorlds([crate], [10, 3, 0, 0, 0, 0, 1, 1, 1, 1]);
  assertNear(scene.local(crate).position, [3, 0, 0]);
  assert.deepEqual([...scene.takeChanges()], [crate]);
});

test("nameless entities replay alike, and their events carry their handles", () => {
  const scene = new Scene();
  const volley = () => {
    const bullets = [1, 2].map((vx) => scene.spawn({ Transform: {}, Velocity: { vx } }, ["shot"]));
    scene.step();
    scene.despawn(bullets[0]);
    assert.deepEqual(
      scene.takeEvents().map(({ handle }) => handle),
      [bullets[0]],
    );
    return [bullets, scene.save(), scene.stateDigest()];
  };
  volley();
  const snapshot = scene.snapshot();
  const first = volley();
  scene.restore(snapshot);
  assert.deepEqual(volley(), first);
  assert.equal(scene.tagged("shot").length, 2);
  const [digest, stateDigest] = [scene.digest(), scene.stateDigest()];
  scene.set(first[0][1], { Velocity: { vx: 3 } });
  assert.ok(scene.digest() === digest && scene.stateDigest() !== stateDigest);
});

test("a buffer is drawn between steps, with no streak at a teleport or a restore", () => {
  const scene = new Scene();
  const log = scene.spawn({ Transform: { x: 1e9 }, Velocity: { vx: 4 } });
  const at = (fraction) => scene.matrices({ origin: [1e9, 0, 0], fraction })[12];
  assert.equal(at(0.5), 0);
  const start = scene.snapshot();
  advance(scene, 2, 1);
  assert.deepEqual([at(0), at(0.25), at(1), at(7), at()], [4, 5, 8, 8, 8]);
  scene.step(0);
  assert.equal(at(0.25), 5);
  scene.run({ op: "teleport", node: log, to: [1e9 + 100, 0, 0] });
  scene.step();
  assert.deepEqual([at(0), scene.jumped(log)], [104, true]);
  scene.restore(start);
  assert.equal(at(0.5), 0);
  scene.step(1);
  assert.equal(at(0.5), 2);
});

test("a .gltf is read with its .bin", () => {
  const read = (file) => readFileSync(join(REPOSITORY, "examples/bevy-game/assets", file));
  const bytes = read("knight.gltf");
  assert.deepEqual(Model.bufferFiles(bytes), ["knight.bin"]);
  assert.throws(() => new Model(bytes, "knight.gltf"), /knight.gltf: .*knight.bin/);
  const model = new Model(bytes, { files: { "knight.bin": read("knight.bin") } });
  assert.deepEqual(model.clips[2], { name: "throw", duration: 0.75 });
});

test("in a planar scene a follower keeps its layer, and turns only about Z", () => {
  const scene = new Scene({ $planar: true });
  const hero = scene.spawn({ Transform: { y: 4, z: 9 } });
  const Follow = { target: hero, snapPosition: true, offset: [0, -1, 0], lookAt: true };
  const pet = scene.spawn({ Transform: { z: 2 }, Follow });
  scene.step();
  assert.ok(scene.isPlanar);
  assertNear(scene.world(pet).position, [0, 3, 2]);
  assertNear(scene.world(pet).rotation, [0, 0, Math.SQRT1_2, Math.SQRT1_2]);
});

test("a blend follows its point, and feet stand on the ground of a lent cast", () => {
  const scene = new Scene();
  const knight = scene.spawn({
    Transform: {},
    Model: { src: "builtin:knight", expand: false },
    Feet: { ankles: ["foot_l", "foot_r"], halfLife: 0 },
    Spring: { bone: "crest" },
  });
  const clips = [
    { clip: "idle", at: 0, sync: false },
    { clip: "walk", at: 2 },
  ];
  scene.run({ op: "play", node: knight, clips });
  scene.cast = ({ origin, radius }) => origin[1] - radius + 0.2;
  scene.step();
  assertNear([scene.socket(knight, "foot_l")[13]], [0.05 - 0.2], 1e-3);
  scene.run({ op: "setLayer", node: knight, at: 0.5 });
  assert.deepEqual(scene.layer(knight).at, [0.5, 0]);
  assert.deepEqual(
    scene.clipSamples(knight).map(({ weight }) => weight),
    [0.75, 0.25],
  );
});
