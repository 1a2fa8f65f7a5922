// Instances of a model that each play its first clip, until every bone's `matrixWorld` is ready to skin with.

import { AnimationMixer, Group } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { Model, Scene } from "towline-wasm";
import { Binding } from "towline-wasm/three";
import { copyOut } from "./frames.js";
import { parseGlb } from "./gltf.js";

const DT = 1 / 60;

/**
 * three.js, and then towline.
 * @type {(bytes: Uint8Array, count: number) => Promise<import("./timing.js").Contender[]>}
 */
export async function crowd(bytes, count) {
  const [gltf, scene] = [
    await parseGlb(bytes),
    new Scene({}, { models: { it: new Model(bytes) } }),
  ];
  const [clip] = gltf.animations;
  if (!clip) throw new Error("the model has no clip");
  const [theirs, ours, binding] = [new Group(), new Group(), new Binding(scene)];
  const mixer = new AnimationMixer(theirs);
  for (let instance = 0; instance < count; instance++) {
    const [their, our] = [clone(gltf.scene).translateX(instance), clone(gltf.scene)];
    const time = (clip.duration * (instance + 0.3)) / count;
    theirs.add(their);
    ours.add(our);
    mixer.clipAction(clip, their).play().time = time;
    const components = { Transform: { x: instance }, Model: { src: "it", clip: 0, time } };
    binding.bindModel(gltf, scene.spawn(`${instance}`, components), our);
  }
  const bones = (/** @type {Group} */ world) => copyOut(world.getObjectsByProperty("isBone", true));
  const threeFrame = () => {
    mixer.update(DT);
    theirs.updateMatrixWorld();
  };
  // The renderer walks the tree in any case, and a skin needs that.
  const towlineFrame = () => {
    scene.step(DT);
    binding.update();
    ours.updateMatrixWorld();
  };
  return [
    { frame: threeFrame, result: () => bones(theirs) },
    { frame: towlineFrame, result: () => bones(ours) },
  ];
}
