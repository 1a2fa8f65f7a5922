// Instances of a model that each play its first clip and hold a prop, until each skeleton has its `boneMatrices`.

import { AnimationMixer, Group, Object3D } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { Model, Scene } from "towline-wasm";
import { Binding } from "towline-wasm/three";
import { parseGlb } from "./gltf.js";

const DT = 1 / 60;

/**
 * three.js, and then towline.
 * @type {(bytes: Uint8Array, count: number, expand: boolean) => Promise<import("./timing.js").Contender[]>}
 */
export async function crowd(bytes, count, expand) {
  const [gltf, scene] = [
    await parseGlb(bytes),
    new Scene({}, { models: { it: new Model(bytes) } }),
  ];
  const [clip] = gltf.animations;
  if (!clip) throw new Error("the model has no clip");
  const [theirs, ours, binding] = [new Group(), new Group(), new Binding(scene)];
  const mixer = new AnimationMixer(theirs);
  const bones = gltf.scene.getObjectsByProperty("isBone", true);
  const hand = bones.find(({ name }) => /hand/i.test(name)) ?? bones.at(-1);
  if (!hand) throw new Error("the model has no skin");
  for (let instance = 0; instance < count; instance++) {
    const [their, our] = [clone(gltf.scene).translateX(instance), clone(gltf.scene)];
    const time = (clip.duration * (instance + 0.3)) / count;
    theirs.add(their);
    ours.add(our);
    mixer.clipAction(clip, their).play().time = time;
    const components = { Transform: { x: instance }, Model: { src: "it", clip: 0, time, expand } };
    binding.bindModel(gltf, scene.spawn(`${instance}`, components), our);

    const prop = () => Object.assign(new Object3D(), { name: "prop" });
    their.getObjectByName(hand.name)?.add(prop());
    const [held, Parent] = [prop(), { entity: `${instance}`, socket: hand.userData.name }];
    ours.add(held);
    binding.bind(held, scene.spawn(`prop ${instance}`, { Transform: {}, Parent }));
  }
  const contender = (/** @type {Group} */ world, /** @type {() => void} */ move) => {
    const meshes = /** @type {import("three").SkinnedMesh[]} */ (
      world.getObjectsByProperty("isSkinnedMesh", true)
    );
    const skeletons = [...new Set(meshes.map(({ skeleton }) => skeleton))];
    // The renderer does the rest in any case.
    const frame = () => {
      move();
      world.updateMatrixWorld();
      for (const skeleton of skeletons) skeleton.update();
    };
    return {
      frame,
      result: () => [
        ...skeletons.flatMap(({ boneMatrices }) => [...(boneMatrices ?? [])]),
        ...world.getObjectsByProperty("name", "prop").flatMap((prop) => prop.matrixWorld.elements),
      ],
    };
  };
  return [
    contender(theirs, () => mixer.update(DT)),
    contender(ours, () => {
      scene.step(DT);
      binding.update();
    }),
  ];
}
