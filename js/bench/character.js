// A character's frame with and without the commands that a game gives in each.

import { Scene } from "towline-wasm";

/**
 * A bare step, and then one after a weight, a yaw and a target have been set to what they were.
 * @type {() => import("./timing.js").Contender[]}
 */
export function character() {
  return [false, true].map((hasCommands) => {
    const scene = new Scene();
    const Aim = { bone: "head", target: /** @type {const} */ ([3, 2, 5]) };
    scene.spawn("Hero", { Transform: {}, Model: { src: "builtin:knight", clip: "walk" }, Aim });
    scene.spawn("Camera", { Transform: {}, Boom: { target: { entity: "Hero" }, yaw: 0.5 } });
    const frame = () => {
      for (let repeat = 0; repeat < 1000; repeat++) {
        if (hasCommands) {
          scene.run({ op: "setLayer", node: "Hero", weight: 1 });
          scene.set("Camera", { Boom: { yaw: 0.5 } });
          scene.set("Hero", { Aim: { target: [3, 2, 5] } });
        }
        scene.step();
      }
    };
    return { frame, result: () => scene.matrices() };
  });
}
