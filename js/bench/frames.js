// A whole frame: write every local pose, update, and leave every world matrix ready to draw.

import { Euler, Object3D, Quaternion, Vector3 } from "three";
import { Scene } from "towline-wasm";
import { Binding } from "towline-wasm/three";

/** @typedef {import("./timing.js").Contender} Contender */
/** @typedef {{ position: Vector3, rotation: Quaternion, scale: Vector3 }} Pose */

/** The parent of each node of one tree, depth first. A rig has five limbs of ten. */
export const SHAPES = {
  flat: [-1],
  props: [-1, ...Array(10).fill(0)],
  rigs: [-1, ...Array.from({ length: 50 }, (_, joint) => (joint % 10 === 0 ? 0 : joint))],
};

const POSES = Array.from({ length: 128 }, (_, step) => ({
  position: new Vector3(step / 100, 0.5, -step / 200),
  rotation: new Quaternion().setFromEuler(new Euler(step / 50, step / 70, 0)),
  scale: new Vector3().setScalar(1 + step / 2000),
}));

/** @type {(frame: number, node: number) => Pose} */
const poseOf = (frame, node) => /** @type {Pose} */ (POSES[(frame + node) & 127]);

/** @type {(objects: Object3D[], into?: Float32Array) => Float32Array} */
function copyOut(objects, into = new Float32Array(16 * objects.length)) {
  let offset = 0;
  for (const object of objects) {
    object.matrixWorld.toArray(into, offset);
    offset += 16;
  }
  return into;
}

/** @type {(tree: number[], nodes: number) => number[]} */
export function forest(tree, nodes) {
  const shifted = (/** @type {unknown} */ _, /** @type {number} */ copy) =>
    tree.map((parent) => (parent < 0 ? -1 : parent + copy * tree.length));
  return Array.from({ length: Math.round(nodes / tree.length) }, shifted).flat();
}

/**
 * `isDirect` composes each local matrix by hand, which spares three.js its Euler angles.
 * @type {(parents: number[], toObjects: boolean, isDirect: boolean) => Contender}
 */
export function three(parents, toObjects, isDirect) {
  const [world, objects] = [new Object3D(), parents.map(() => new Object3D())];
  const buffer = new Float32Array(16 * objects.length);
  for (const [node, object] of objects.entries()) {
    (objects[parents[node] ?? -1] ?? world).add(object);
    object.matrixAutoUpdate = !isDirect;
  }
  const frame = (/** @type {number} */ frame) => {
    let node = 0;
    for (const object of objects) {
      const { position, rotation, scale } = poseOf(frame, node++);
      if (isDirect) {
        object.matrix.compose(position, rotation, scale);
      } else {
        object.position.copy(position);
        object.quaternion.copy(rotation);
        object.scale.copy(scale);
      }
    }
    world.updateMatrixWorld(true);
    if (!toObjects) copyOut(objects, buffer);
  };
  return { frame, result: () => (toObjects ? copyOut(objects) : buffer) };
}

/** @type {(parents: number[], toObjects: boolean) => Contender} */
export function towline(parents, toObjects) {
  const scene = new Scene();
  const nodes = Float64Array.from(parents, (parent, node) =>
    scene.spawn(
      `${node}`,
      parent < 0 ? { Transform: {} } : { Transform: {}, Parent: { entity: `${parent}` } },
    ),
  );
  const [poses, into] = [new Float64Array(10 * nodes.length), new Float32Array(16 * nodes.length)];
  const [binding, objects] = [
    new Binding(scene),
    toObjects ? parents.map(() => new Object3D()) : [],
  ];
  for (const [node, object] of objects.entries()) binding.bind(object, `${node}`);
  const frame = (/** @type {number} */ frame) => {
    for (let node = 0; node < nodes.length; node++) {
      const { position, rotation, scale } = poseOf(frame, node);
      position.toArray(poses, 10 * node);
      rotation.toArray(poses, 10 * node + 3);
      scale.toArray(poses, 10 * node + 7);
    }
    scene.setLocals(nodes, poses);
    if (toObjects) binding.update();
    else scene.matrices({ into });
  };
  return { frame, result: () => (toObjects ? copyOut(objects) : into) };
}
