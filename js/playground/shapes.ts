// The meshes of entities that have no model, in their nodes' frames.

import {
  BoxGeometry,
  type BufferGeometry,
  CatmullRomCurve3,
  type ColorRepresentation,
  CylinderGeometry,
  DoubleSide,
  IcosahedronGeometry,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  type MeshStandardMaterialParameters,
  OctahedronGeometry,
  PlaneGeometry,
  SphereGeometry,
  TorusGeometry,
  TubeGeometry,
  Vector3,
} from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { type EntityInfo, indexOf, type Scene, type Size } from "towline-wasm";

const PALETTE = ["#5ca8ff", "#ff7a90", "#b092ff", "#7adc8c", "#ffd866"];
const SHIP_SIZE = new Vector3(8, 5, 13);
const CAR_SIZE = new Vector3(4, 4, 11);

export function solid(
  geometry: BufferGeometry,
  color: ColorRepresentation,
  more: MeshStandardMaterialParameters = {},
): Mesh {
  const mesh = new Mesh(geometry, new MeshStandardMaterial({ color, roughness: 0.55, ...more }));
  mesh.castShadow = mesh.receiveShadow = true;
  return mesh;
}

function halfExtents({ halfExtents, radius }: Size, usual = new Vector3(1, 1, 1)): Vector3 {
  if (halfExtents) return new Vector3(...halfExtents);
  return usual.clone().multiplyScalar(radius === undefined ? 1 : radius / usual.z);
}

function cuboid({ x, y, z }: Vector3): BufferGeometry {
  const rounding = 0.2 * Math.min(x, y, z);
  return rounding > 0
    ? new RoundedBoxGeometry(2 * x, 2 * y, 2 * z, 2, rounding)
    : new BoxGeometry(2 * x, 2 * y, 2 * z);
}

/** The rotation that takes +Z to the scene's forward, and +Y to its up. */
export function noseTurn(scene: Scene): Matrix4 {
  const { forward, up } = scene.axes;
  return new Matrix4().lookAt(new Vector3(...forward), new Vector3(), new Vector3(...up));
}

/** Fills the cube from −1 to 1, with its nose to +Z. */
function ship(): BufferGeometry {
  const nose = new CylinderGeometry(0.15, 0.7, 1, 6).rotateX(Math.PI / 2).translate(0, 0, 0.5);
  const body = new CylinderGeometry(0.7, 0.6, 1, 6).rotateX(Math.PI / 2).translate(0, 0, -0.5);
  const wings = new BoxGeometry(2, 0.15, 0.6).translate(0, 0, -0.6);
  const fin = new BoxGeometry(0.12, 1, 0.5).translate(0, 0.5, -0.7);
  return mergeGeometries([nose, body, wings, fin]);
}

/** It stands out on both sides, so that it shows whichever way a bone is turned inside its mesh. */
function baton(radius: number): BufferGeometry {
  const stick = new CylinderGeometry(0.2, 0.2, 8, 8).toNonIndexed();
  const ends = [-4, 4].map((y) => new OctahedronGeometry(1).translate(0, y, 0));
  return mergeGeometries([stick, ...ends]).scale(radius, radius, radius);
}

function rail(outline: Float64Array, thickness: number): BufferGeometry {
  const length = outline.length / 3;
  const points = Array.from({ length }, (_, place) => new Vector3().fromArray(outline, 3 * place));
  return new TubeGeometry(new CatmullRomCurve3(points, false, "catmullrom", 0), 256, thickness, 6);
}

/** A gate is a sphere to the helm. Its ring faces the way that the course comes in. */
function gate(scene: Scene, entity: EntityInfo, gates: EntityInfo[], radius: number): Mesh {
  const at = (gate = entity) => new Vector3(...(scene.world(gate.node)?.position ?? [0, 0, 0]));
  const way = at().sub(at(gates.at(gates.indexOf(entity) - 1)));
  const ring = new TorusGeometry(radius, 0.06 * radius, 10, 48).lookAt(way);
  return solid(ring, entity.renderable?.color ?? "#45e6c3", { emissive: "#0f6b58" });
}

/** `gates` are in the order of the course, and `unit` is a length that is small in this scene. */
export function shapeOf(scene: Scene, entity: EntityInfo, gates: EntityInfo[], unit: number): Mesh {
  const { renderable, obstacle } = entity;
  const color = renderable?.color ?? PALETTE[indexOf(entity.node) % PALETTE.length] ?? "white";
  const outline = scene.railOutline(entity.node);
  if (outline) return solid(rail(outline, 0.4 * unit), renderable?.color ?? "#94a3b8");
  if (entity.gate) return gate(scene, entity, gates, entity.gate.radius);
  if (obstacle && renderable?.shape !== "box") {
    const rock = new IcosahedronGeometry(1, 1).rotateY(entity.node);
    rock.scale(...halfExtents({ ...obstacle, ...renderable }).toArray());
    return solid(rock, renderable?.color ?? "#9c8f8a", { flatShading: true, roughness: 0.9 });
  }
  if (!renderable) return solid(new OctahedronGeometry(unit), color, { flatShading: true });

  const half = halfExtents(renderable);
  const radius = renderable.radius ?? half.x;
  switch (renderable.shape) {
    case "freighter-head": {
      const hull = ship().applyMatrix4(noseTurn(scene));
      hull.scale(...halfExtents(renderable, SHIP_SIZE).toArray());
      return solid(hull, color, { flatShading: true });
    }
    case "freighter-car":
      return solid(cuboid(halfExtents(renderable, CAR_SIZE)), color);
    case "baton":
      return solid(baton(radius), color, { emissive: color, emissiveIntensity: 0.5 });
    case "sphere":
      return solid(new SphereGeometry(radius, 24, 16), color);
    case "cylinder":
      return solid(new CylinderGeometry(radius, radius, 2 * half.y, 32), color);
    case "plane": {
      const plane = new PlaneGeometry(2 * half.x, 2 * half.z).rotateX(-Math.PI / 2);
      return solid(plane, color, { side: DoubleSide, roughness: 0.8 });
    }
    default:
      return solid(cuboid(half), color);
  }
}
