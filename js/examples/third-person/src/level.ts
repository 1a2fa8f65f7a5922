// Stands for a physics world: boxes, a ray down and a ball's cast.

import { Box3, Ray, Vector3 } from "three";
import type { Probe } from "towline-wasm";

export const RISE = 0.15;

function box(x: number, z: number, width: number, height: number, depth: number): Box3 {
  return new Box3(new Vector3(x, 0, z), new Vector3(x + width, height, z + depth));
}

const stairs = [0, 1, 2, 3, 4, 5].map((step) =>
  box(-1.5, 2 + 0.4 * step, 3, RISE * (step + 1), 6 - 0.4 * step),
);
const pillars = [
  box(-5, -1, 1, 4, 1),
  box(4, -1, 1, 4, 1),
  box(-5, 6, 1, 4, 1),
  box(4, 6, 1, 4, 1),
];
const floor = new Box3(new Vector3(-20, -1, -20), new Vector3(20, 0, 20));

export const BOXES = [floor, box(-6, -4, 12, 3, 0.5), ...stairs, ...pillars];

/** The height of the ground. Past the floor's edge it is too high to climb. */
export function ground(x: number, z: number): number {
  const below = BOXES.filter(
    ({ min, max }) => min.x <= x && x <= max.x && min.z <= z && z <= max.z,
  );
  return below.length > 0 ? Math.max(...below.map(({ max }) => max.y)) : Infinity;
}

export function cast({ origin, direction, radius }: Probe): number {
  const ray = new Ray(new Vector3(...origin), new Vector3(...direction));
  const distances = BOXES.map((box) => {
    const grown = box.clone().expandByScalar(radius);
    if (grown.containsPoint(ray.origin)) return Infinity;
    return ray.intersectBox(grown, new Vector3())?.distanceTo(ray.origin) ?? Infinity;
  });
  return Math.min(...distances);
}
