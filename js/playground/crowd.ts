// A scene of many instances of one entity's model, with no node for any bone.

import { Box3, type Object3D, Vector3 } from "three";
import type { Scene } from "towline-wasm";

const SIDE = 10;

export function crowdOf(scene: Scene, wearer: string, figure: Object3D | undefined): string {
  const size = figure
    ? new Box3().setFromObject(figure, true).getSize(new Vector3())
    : new Vector3();
  const gap = Number((Math.max(size.x, size.z, 0.6 * size.y) * 1.2 || 2).toPrecision(2));
  const { src, clipsFrom, springs } = scene.get(wearer, "Model") ?? {};
  const { rotation: [qx, qy, qz, qw] = [0, 0, 0, 1], scale: [sx, sy, sz] = [1, 1, 1] } =
    scene.local(wearer) ?? {};
  const y = scene.world(wearer)?.position[1];
  const all = scene.model(wearer)?.clips ?? [];
  const clips = [...all.keys()].filter((clip) => all[clip]?.duration);
  const lines = Array.from({ length: SIDE * SIDE }, (_, place) => {
    const [x, z] = [place % SIDE, Math.floor(place / SIDE)].map((step) =>
      Number(((step - (SIDE - 1) / 2) * gap).toPrecision(6)),
    );
    const [clip, time] = [clips[place % clips.length], ((place * 37) % 100) / 25];
    const components = {
      Transform: { x, y, z, qx, qy, qz, qw, sx, sy, sz },
      Model: { src, clipsFrom, springs, clip, time, expand: false },
    };
    return `  "Extra ${place + 1}": ${JSON.stringify({ components })}`;
  });
  return `// With "expand": false a bone is no node, and goes from its keys straight to the screen.\n{\n${lines.join(",\n")}\n}\n`;
}
