import { Box3, Vector3 } from "three";
import { type EntityInfo, indexOf, type Scene } from "towline-wasm";
import { MOST_FIGURES } from "./figures.js";

const TICKS = 600;
const MILLISECONDS = 250;

function halfSize({ renderable, gate }: EntityInfo): Vector3 {
  const radius = gate?.radius ?? renderable?.radius ?? (renderable ? 1 : 0);
  const [x, y, z] = renderable?.halfExtents ?? [radius, radius, radius];
  return new Vector3(x, renderable?.shape === "plane" ? 0 : y, z);
}

/** Where things will be in the next seconds, so that the camera and the ground suit the whole run. */
export function survey(scene: Scene): Box3 {
  const [box, point, start] = [new Box3(), new Vector3(), scene.snapshot()];
  const entities = scene.entities().slice(0, MOST_FIGURES);
  const sizes = new Map(entities.map((entity) => [indexOf(entity.node), halfSize(entity)]));
  const deadline = performance.now() + MILLISECONDS;
  try {
    for (let tick = 0; tick <= TICKS && (tick === 0 || performance.now() < deadline); tick++) {
      const matrices = tick % 20 === 0 ? scene.matrices() : [];
      for (let index = 0; 16 * index < matrices.length; index++) {
        point.fromArray(matrices, 16 * index + 12);
        if (matrices[16 * index + 15] === 0 || !(point.length() < 1e15)) continue;
        const half = sizes.get(index) ?? new Vector3();
        box.expandByPoint(point.clone().add(half)).expandByPoint(point.sub(half));
      }
      scene.step();
    }
  } catch {
    // The run itself reports a tick that fails, when it gets there.
  }
  scene.restore(start);
  start.free();
  scene.takeEvents();
  scene.takeWarnings();
  if (box.isEmpty()) box.expandByPoint(new Vector3());
  return box.getSize(point).length() > 0 ? box : box.expandByScalar(1);
}
