// A figure for a model that has no mesh: a joint on every bone, and a limb to each of its children.

import { CylinderGeometry, Group, Matrix4, Quaternion, SphereGeometry, Vector3 } from "three";
import type { Handle, Scene } from "towline-wasm";
import type { Binding } from "towline-wasm/three";
import { solid } from "./shapes.js";

const MOST_BONES = 1000;
/** Where the built-in knight is stouter than his limbs. */
const KNIGHT_RADII = new Map([
  ["hips", 0.13],
  ["spine", 0.115],
  ["chest", 0.16],
  ["head", 0.125],
  ["crest", 0.035],
]);

export function skeleton(scene: Scene, entity: Handle, src: string, binding: Binding): Group {
  const figure = new Group();
  // Asking for the bones' handles would make nodes, and so change the digest.
  const bones = (scene.model(entity)?.bones ?? []).slice(0, MOST_BONES);
  const worlds = scene.matrices({
    nodes: bones.map(() => entity),
    bones: [...bones.keys()],
    into: new Float64Array(16 * bones.length),
  });
  const worldOf = (bone: number) => new Matrix4().fromArray(worlds, 16 * bone);
  const offsets = bones.map(({ parent }, index) => {
    const place = new Vector3().setFromMatrixPosition(worldOf(index));
    const offset = place.applyMatrix4(worldOf(parent ?? index).invert());
    return parent !== null && Number.isFinite(offset.length()) ? offset : new Vector3();
  });
  const lengths = offsets.map((offset) => offset.length()).filter((length) => length > 0);
  const usual = 0.2 * (lengths.sort((a, b) => a - b)[lengths.length >> 1] ?? 0.25);
  const radii = bones.map(
    ({ name }) => (src === "builtin:knight" && KNIGHT_RADII.get(name ?? "")) || usual,
  );

  const joints = bones.map((_, index) => {
    const joint = solid(new SphereGeometry(radii[index], 16, 12), "#e8e2d0");
    binding.bindBone(joint, entity, index);
    figure.add(joint);
    return joint;
  });
  for (const [index, offset] of offsets.entries()) {
    const parent = bones[index]?.parent ?? -1;
    const radius = 0.85 * Math.min(radii[index] ?? 0, radii[parent] ?? 0);
    const turn = new Quaternion().setFromUnitVectors(
      new Vector3(0, 1, 0),
      offset.clone().normalize(),
    );
    const limb = new CylinderGeometry(0.85 * radius, radius, offset.length(), 12)
      .translate(0, offset.length() / 2, 0)
      .applyQuaternion(turn);
    joints[parent]?.add(solid(limb, "#8fa3c8"));
  }
  return figure;
}
