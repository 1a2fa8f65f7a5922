import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  AnimationMixer,
  BoxGeometry,
  Frustum,
  Group,
  InstancedMesh,
  Matrix4,
  Object3D,
  PerspectiveCamera,
  PointLight,
  Vector3,
} from "three";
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

test("a camera outside the scene looks from its node, in f64, and stays there when that dies", () => {
  const scene = new Scene();
  const eye = scene.spawn({ Transform: { x: 1e9 + 0.125 } });
  const [camera, binding] = [new PerspectiveCamera(), new Binding(scene)];
  binding.bind(camera, eye);
  for (const act of [() => {}, () => scene.despawn(eye)]) {
    act();
    binding.update();
    assert.equal(camera.matrixWorldInverse.elements[12], -1e9 - 0.125);
    // As the renderer does.
    if (camera.matrixWorldAutoUpdate) camera.updateMatrixWorld();
    assert.equal(camera.getWorldPosition(new Vector3()).x, 1e9 + 0.125);
  }
});

test("a dead node's light is out until a restore brings the node back", () => {
  const scene = new Scene();
  const torch = scene.spawn({ Transform: { y: 2 } });
  const [holder, off, binding] = [
    new Group().add(new PointLight()),
    new Group(),
    new Binding(scene),
  ];
  off.visible = false;
  for (const object of [holder, off]) binding.bind(object, torch);
  const snapshot = scene.snapshot();
  const shownAfter = (act) => {
    act();
    binding.update();
    binding.update();
    return [holder.visible, off.visible];
  };
  assert.deepEqual(
    shownAfter(() => scene.despawn(torch)),
    [false, false],
  );
  assert.deepEqual(
    shownAfter(() => scene.restore(snapshot)),
    [true, false],
  );
  assert.deepEqual(
    shownAfter(() => scene.despawn(torch)),
    [false, false],
  );
  assert.deepEqual(
    shownAfter(() => binding.unbind(holder)),
    [true, false],
  );
});

async function boundSlider(bytes, edit = (gltf) => gltf.scene) {
  const [gltf, scene] = [await parseGlb(bytes), new Scene({}, { models: { a: new Model(bytes) } })];
  const [copy, binding] = [edit(gltf), new Binding(scene)];
  binding.bindModel(gltf, scene.spawn("It", { Transform: {}, Model: { src: "a", clip: 0 } }), copy);
  scene.step(0.5);
  binding.update();
  copy.updateMatrixWorld();
  return { gltf, copy, binding };
}

test("a clone of a bound model is three.js's own", async () => {
  const { copy, binding } = await boundSlider(slider());
  const twin = clone(copy);
  binding.unbind(copy);
  for (const each of [twin, copy]) {
    each.translateZ(7).updateMatrixWorld();
    assert.deepEqual(placeOf(each.getObjectByName("tip")), [1, 1, 7]);
  }
});

test("any scene of a file is bound, and so is a clone of it", async () => {
  const { nodes } = JSON.parse(
    slider()
      .toString("latin1")
      .match(/\{.*\}/)[0],
  );
  // The roots have no names, so only their shapes tell the scenes apart.
  const file = slider(undefined, {
    nodes: [{ children: [1] }, ...nodes.slice(1), { translation: [0, 0, 9] }],
    scenes: [{ nodes: [0] }, { nodes: [3] }],
  });
  for (const pick of [(gltf) => gltf.scene, (gltf) => clone(gltf.scene)]) {
    const { copy } = await boundSlider(file, pick);
    assert.deepEqual(placeOf(copy.getObjectByName("tip")), [2, 1, 0]);
  }
  const { copy } = await boundSlider(file, (gltf) => clone(gltf.scenes[1]));
  assert.deepEqual(placeOf(copy.children[0]), [0, 0, 9]);
});

test("a copy may have gained parts or been wrapped, but must be of the file", async () => {
  const lamp = new PointLight().translateZ(3);
  const { copy } = await boundSlider(slider(), (gltf) => {
    const copy = clone(gltf.scene);
    const base = copy.getObjectByName("base");
    base.add(lamp, base.children[0], new Group());
    return new Group().add(copy);
  });
  assert.deepEqual(placeOf(copy.getObjectByName("tip")), [2, 1, 0]);
  assert.deepEqual(placeOf(lamp), [1, 0, 3]);
  await assert.rejects(
    boundSlider(slider(), () => new Group()),
    /none of this file's nodes/,
  );
});

test("instances are drawn between steps, and are not culled once they have travelled", () => {
  const scene = new Scene();
  const fire = () => scene.spawn({ Transform: {}, Velocity: { vz: -100 } });
  const [bullets, binding] = [[fire()], new Binding(scene)];
  const [mesh, camera] = [
    new InstancedMesh(new BoxGeometry(), undefined, 2),
    new PerspectiveCamera(),
  ];
  const world = new Group().translateY(500).add(mesh);
  camera.translateZ(-50).updateMatrixWorld();
  const view = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
  const isSeen = (fraction) => {
    binding.update({ fraction });
    world.updateMatrixWorld();
    return new Frustum().setFromProjectionMatrix(view).intersectsObject(mesh);
  };
  binding.bindInstances(mesh, bullets);
  assert.deepEqual([isSeen(0), mesh.count], [false, 1]);
  scene.step(1);
  bullets.push(fire());
  assert.deepEqual([isSeen(0.75), mesh.count], [true, 2]);
  const first = new Matrix4();
  mesh.getMatrixAt(0, first);
  assert.equal(first.elements[14], -75);
  bullets.push(fire());
  assert.throws(() => binding.update(), /room for 2 has 3 instances/);
});

test("a convoy at 1e9 m is drawn to a millimetre, with a level that moves with the origin", () => {
  const convoy = () => {
    const scene = new Scene();
    const FreighterHead = { carSpacingDistance: 3 };
    scene.spawn("Tug", { Transform: { z: 1e9 }, FreighterHead }, ["freighter-head"]);
    const car = (_, index) =>
      scene.spawn({ Transform: { z: 1e9 }, FreighterCar: { headEntityId: "Tug", index } });
    return [scene, Array.from({ length: 50 }, car)];
  };
  const [[scene, cars], [undrawn]] = [convoy(), convoy()];
  const [binding, mesh] = [new Binding(scene), new InstancedMesh(undefined, undefined, 50)];
  const rock = new Object3D().translateZ(1e9 + 0.25);
  const level = new Group().add(rock);
  let shifted = 0;
  binding.bindInstances(mesh, cars);
  binding.bindWorld(level);
  binding.keepNear("Tug", 100);
  binding.onShift = ([, , z]) => {
    shifted += z;
  };
  for (let tick = 1; tick <= 200; tick++) {
    for (const each of [scene, undrawn]) {
      each.setPosition("Tug", [0, 0, 1e9 + 7.3 * tick]);
      each.step();
    }
    binding.update();
    level.updateMatrixWorld();
    const drawn = (car) => mesh.instanceMatrix.array[16 * car + 14];
    if (tick > 100)
      assertNear(
        cars.slice(1).map((_, car) => drawn(car) - drawn(car + 1)),
        Array(49).fill(3),
        1e-3,
      );
    assert.deepEqual(binding.toScene(placeOf(rock)), [0, 0, 1e9 + 0.25]);
  }
  assert.ok(shifted === binding.origin[2] && Math.abs(shifted - (1e9 + 1460)) <= 100);
  assert.equal(scene.stateDigest(), undrawn.stateDigest());
});

test("a skin bends as three.js's own mixer bends it", withModels, async () => {
  for (const [file, expand] of [
    ["Fox.glb", true],
    ["Fox.glb", false],
    ["CesiumMan.glb", false],
  ]) {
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
      scene.spawn("It", { Transform: { x: 3 }, Model: { src: file, clip: 0, expand } }),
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

    // What the shader gets, which `getVertexPosition` does not read.
    const [own, other] = [ours, theirs].map(
      (root) => root.getObjectByProperty("isSkinnedMesh", true).skeleton,
    );
    for (const skeleton of [own, other]) skeleton.update();
    assertNear(own.boneMatrices, other.boneMatrices, 1e-4 * size);
    assert.deepEqual(own.boneMatrices, scene.skinMatrices());
    assert.equal(scene.children("It").length > 0, expand);
  }
});

test("a bound model plays the clips of another file", async () => {
  const body = slider(undefined, { animations: [] });
  const models = { body: new Model(body), moves: new Model(slider(["Sockel", "tip", "slide"])) };
  const scene = new Scene({}, { models });
  const clipsFrom = [{ src: "moves", prefix: "de/", bones: { Sockel: "base" } }];
  scene.spawn("Cart", { Transform: {}, Model: { src: "body", clipsFrom } });
  scene.run({ op: "play", node: "Cart", clip: "de/slide" });
  const [gltf, binding] = [await parseGlb(body), new Binding(scene)];
  binding.bindModel(gltf, "Cart");
  scene.step(0.5);
  binding.update();
  assertNear(placeOf(gltf.scene.getObjectByName("tip")), [2, 1, 0]);
  assert.deepEqual([scene.entities()[0].model, scene.model("Cart").clips.length], ["body", 1]);

  const resumed = new Scene(scene.save(), { models });
  resumed.step(0.5);
  assertNear(resumed.socket("Cart", "tip").slice(12, 15), [3, 1, 0]);
  const set = () => scene.set("Cart", { Model: { clipsFrom: ["moves"] } });
  assert.throws(set, /"moves".*lacks "Sockel".*"bones"/);
  assert.deepEqual([models.body.humanoidBones(), models.body.hasSprings], [{}, false]);
});

test("a library's walk moves a bound body of another rig", withModels, async () => {
  const read = (name) => readFileSync(join(MODELS, "characters", name));
  const models = { man: new Model(read("human-male.glb")), walk: new Model(read("walk.vrma")) };
  assert.equal(models.man.bones[models.man.humanoidBones().leftLowerLeg].name, "calf_l");
  const scene = new Scene({}, { models });
  scene.spawn("Man", { Transform: {}, Model: { src: "man", clipsFrom: ["walk"], clip: 0 } });
  scene.spawn("Source", { Transform: {}, Model: { src: "walk", clip: 0 } });
  const [gltf, binding] = [await parseGlb(read("human-male.glb")), new Binding(scene)];
  binding.bindModel(gltf, "Man");
  for (let tick = 0; tick < 5; tick++) {
    scene.step(0.25);
    binding.update();
    const foot = scene.socket("Source", "leftFoot").slice(12, 15);
    assertNear(placeOf(gltf.scene.getObjectByName("foot_l")), foot, 0.03);
  }
});

/** The slider, with its triangle skinned to its first two nodes. */
async function skinnedCrowd(count) {
  const { meshes, nodes } = JSON.parse(
    slider()
      .toString("latin1")
      .match(/\{.*\}/)[0],
  );
  Object.assign(meshes[0].primitives[0].attributes, { JOINTS_0: 3, WEIGHTS_0: 3 });
  const bytes = slider(
    undefined,
    { meshes, nodes: nodes.with(2, { ...nodes[2], skin: 0 }), skins: [{ joints: [0, 1] }] },
    [{ componentType: 5126, count: 3, type: "VEC4" }],
  );
  const [gltf, scene] = [await parseGlb(bytes), new Scene({}, { models: { a: new Model(bytes) } })];
  const binding = new Binding(scene);
  const copies = Array.from({ length: count }, (_, z) => {
    const copy = clone(gltf.scene);
    binding.bindModel(
      gltf,
      scene.spawn(`${z}`, { Transform: { z }, Model: { src: "a", clip: 0, expand: false } }),
      copy,
    );
    return copy;
  });
  const draw = (options) => {
    binding.update(options);
    return copies.map((copy) => {
      copy.updateMatrixWorld();
      const { skeleton } = copy.getObjectByName("tip");
      skeleton.update();
      return [...skeleton.boneMatrices.subarray(28, 31)];
    });
  };
  return { scene, binding, copies, draw };
}

test("a joint without a node is where it is drawn, and carries what is added to it", async () => {
  const { scene, binding, copies, draw } = await skinnedCrowd(1);
  const [joint, sword] = [copies[0].getObjectByName("tip").parent, new Object3D().translateZ(2)];
  joint.add(sword);
  draw({ fraction: 0 });
  scene.step(1);
  assert.deepEqual(draw({ fraction: 0.5, origin: [0, 0, -3] }), [[1, 1, 3]]);
  assert.deepEqual(joint.getWorldPosition(new Vector3()).toArray(), [1, 1, 3]);
  assert.deepEqual([sword, joint.children[0]].map(placeOf), [
    [1, 1, 5],
    [2, 1, 3],
  ]);
  assert.deepEqual(scene.children("0"), []);

  const twin = clone(copies[0]);
  binding.unbind(joint);
  assert.deepEqual(draw(), [[2, 1, 0]]);
  binding.unbind(copies[0]);
  assert.deepEqual(draw(), [[0, 1, 0]]);
  twin.translateZ(7).updateMatrixWorld();
  assert.deepEqual(placeOf(twin.getObjectByName("tip")), [1, 1, 7]);
});

test("the others of a crowd keep their own matrices while one is dead", async () => {
  const { scene, copies, draw } = await skinnedCrowd(3);
  const [snapshot, all] = [scene.snapshot(), [0, 1, 2].map((z) => [0, 1, z])];
  assert.deepEqual(draw(), all);
  scene.despawn("1");
  assert.deepEqual([draw(), copies[1].visible], [all.with(1, [0, 0, 0]), false]);
  scene.restore(snapshot);
  assert.deepEqual([draw(), copies[1].visible], [all, true]);
});
