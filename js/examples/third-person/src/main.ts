import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { init, Model, memoryBytes } from "towline-wasm";
import { DT, Game } from "./game.js";
import { View } from "./view.js";

const bytesOf = async (path: string) => (await fetch(path)).arrayBuffer();

const [bytes] = await Promise.all([bytesOf("knight.gltf"), init()]);
const files: Record<string, ArrayBuffer> = {};
for (const path of Model.bufferFiles(bytes)) files[path] = await bytesOf(path);

const game = new Game(new Model(bytes, { name: "knight.gltf", files }));
const view = new View(game, await new GLTFLoader().parseAsync(bytes, ""));
document.body.append(view.renderer.domElement);
view.resize(innerWidth, innerHeight);
addEventListener("resize", () => view.resize(innerWidth, innerHeight));

const keys = new Set<string>();
const look = { yaw: 0, pitch: -0.25 };
addEventListener("keydown", ({ code }) => keys.add(code));
addEventListener("keyup", ({ code }) => keys.delete(code));
addEventListener("blur", () => keys.clear());
addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (!buttons) return;
  look.yaw -= movementX / 200;
  look.pitch = Math.min(0.6, Math.max(-1.3, look.pitch - movementY / 200));
});
const axis = (more: string, less: string) => Number(keys.has(more)) - Number(keys.has(less));

let [last, owed] = [performance.now(), DT];
view.renderer.setAnimationLoop((now) => {
  // A hidden tab owes no more than a quarter of a second.
  owed = Math.min(0.25, owed + Math.max(0, now - last) / 1000);
  last = now;
  for (; owed >= DT; owed -= DT) {
    const [ahead, right] = [axis("KeyW", "KeyS"), axis("KeyD", "KeyA")];
    game.tick({ ahead, right, fire: keys.has("Space"), ...look });
  }
  view.draw(owed / DT);
});

// For the browser's console.
Object.assign(globalThis, { game, view, memoryBytes });
