import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { AnimationMixer, Group, Object3D, Vector3 } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { init, Model, Scene } from "towline-wasm";
import { Binding } from "towline-wasm/three";
import { parseGlb } from "../bench/gltf.js";
import { assertNear, MODELS, slider, withModels } from "./support.js";

await init();

const placeOf = (object) => new Vector3().setFromMatrixPosition(object.matrixWorld).toArray();

test("a bound object takes its node's matrix wherever it hangs, and carries its children", () => {
  const scene = new Scene();
  scene.spawn("Cart", { Transform: { x: 1e9 }, Velocity: { vx: 1 } });
  const [world, cart, lamp, binding] = [
    new Group(),
    new Object3D(),
    new Object3D(),
    new Binding(scene),
  ];
  world.position.y = 100;
  world.add(cart.add(lamp.translateZ(2)));
  binding.bind(cart, "Cart");
  scene.step(0.25);
  binding.update([1e9, 0, 0]);
  world.updateMatrixWorld();
  assert.deepEqual(
    [placeOf(cart), placeOf(lamp)],
    [
      [0.25, 0, 0],
      [0.25, 0, 2],
    ],
  );

  scene.despawn("Cart");
  scene.spawn("Other", { Transform: { x: 5 } });
  binding.update();
  assert.deepEqual(cart.matrixWorld.elements, [...Array(15).fill(0), 1]);
  assert.throws(() => binding.bind(cart, "Cart"), /"Cart" is not a living node/);

  binding.unbind(world);
  binding.update();
  world.updateMatrixWorld();
  assert.deepEqual(placeOf(lamp), [0, 100, 2]);
});

test("copies of a model follow their own entities, unnamed nodes too", async () => {
  const [gltf, scene] = [
    await parseGlb(slider()),
    new Scene({}, { models: { a: new Model(slider()) } }),
  ];
  const binding = new Binding(scene);
  const copies = [1, 2].map((speed) => {
    const copy = clone(gltf.scene);
    const entity = scene.spawn(`${speed}`, {
      Transform: { z: speed },
      Model: { src: "a", clip: 0, speed },
    });
    binding.bindModel(gltf, entity, copy);
    return copy;
  });
  scene.step(0.5);
  binding.update();
  assert.deepEqual(
    copies.map((copy) => placeOf(copy.getObjectByName("tip"))),
    [
      [2, 1, 1],
      [3, 1, 2],
    ],
  );
  assert.deepEqual(placeOf(copies[1].getObjectByName("tip").parent), [2, 1, 2]);
  assert.throws(() => binding.bindModel(gltf, scene.spawn("Bare")), /has 0 bones/);
});

test("a skin bends as three.js's own mixer bends it", withModels, async () => {
  for (const file of ["Fox.glb", "CesiumMan.glb"]) {
    const bytes = readFileSync(join(MODELS, file));
    const [gltf, scene] = [
      await parseGlb(bytes),
      new Scene({}, { models: { [file]: new Model(bytes) } }),
    ];
    const [ours, theirs, binding] = [clone(gltf.scene), clone(gltf.scene), new Binding(scene)];
    const vertices = (root) => {
      root.updateMatrixWorld();
      const skin = root.getObjectByProperty("isSkinnedMesh", true);
      const vertex = (index) =>
        skin.getVertexPosition(index, new Vector3()).applyMatrix4(skin.matrixWorld);
      return Array.from({ length: 100 }, (_, index) => vertex(17 * index).toArray()).flat();
    };
    const atRest = vertices(theirs);
    const size = Math.max(...atRest.map(Math.abs));
    binding.bindModel(
      gltf,
      scene.spawn("It", { Transform: { x: 3 }, Model: { src: file, clip: 0 } }),
      ours,
    );
    scene.step(0.7);
    binding.update();
    const mixer = new AnimationMixer(theirs.translateX(3));
    mixer.clipAction(gltf.animations[0]).play();
    mixer.update(0.7);
    assertNear(vertices(ours), vertices(theirs), 1e-4 * size);
    const hasBent = vertices(ours).some(
      (number, place) => place % 3 === 2 && Math.abs(number - atRest[place]) > 0.01 * size,
    );
    assert.ok(hasBent, file);
  }
});
