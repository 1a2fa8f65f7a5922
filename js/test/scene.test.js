import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  builtInScene,
  builtInScenes,
  indexOf,
  init,
  Model,
  Scene,
  TowlineError,
  version,
} from "towline-wasm";
import {
  advance,
  assertNear,
  DIGESTS,
  FIXTURES,
  MODELS,
  scratch,
  slider,
  towline,
  withModels,
} from "./support.js";

assert.throws(() => new Scene(), /await init\(\)/);
await assert.rejects(init(new Uint8Array(8)), WebAssembly.CompileError);
await init();

const translation = (matrix) => matrix.slice(12, 15);
const QUARTER_TURN = [0, Math.SQRT1_2, 0, Math.SQRT1_2];

function cart() {
  const scene = new Scene({}, { name: "yard" });
  const cart = scene.spawn("Cart", { Transform: { x: 10 }, Velocity: { vx: 2 } });
  const crate = scene.spawn("Crate", { Transform: { x: 1 }, Parent: { entity: "Cart" } });
  return { scene, cart, crate };
}

test("every pinned digest holds", () => {
  assert.deepEqual(
    builtInScenes().filter((name) => !DIGESTS[name]),
    [],
  );
  for (const [name, digests] of Object.entries(DIGESTS)) {
    const isFile = name.endsWith(".json");
    const scene = isFile ? new Scene(readFileSync(join(FIXTURES, name))) : Scene.builtIn(name);
    for (const [tick, digest] of Object.entries(digests)) {
      advance(scene, tick - scene.tick);
      assert.equal(scene.digest(), digest, `${name} at tick ${tick}`);
    }
  }
});

test("a state passes between JavaScript and the command, either way, in every built-in scene", () => {
  const folder = scratch();
  for (const name of builtInScenes()) {
    const scene = Scene.builtIn(name);
    advance(scene, 200);
    writeFileSync(join(folder, "a.json"), scene.save());
    towline(["run", "a.json", "--ticks", "200", "--save", "b.json"], folder);
    const resumed = new Scene(readFileSync(join(folder, "b.json")));
    advance(resumed, 200);
    assert.equal(resumed.digest(), DIGESTS[name][600], name);
  }
});

test("events are those of the command's trace", () => {
  for (const name of ["docking", "parade"]) {
    const scene = Scene.builtIn(name);
    advance(scene, 400);
    const trace = towline(["run", name, "--ticks", "400", "--json", "--every", "400"]);
    const expected = trace.split("\n").flatMap((line) => JSON.parse(line).events);
    assert.ok(expected.length > 10);
    assert.deepEqual(scene.takeEvents(), expected);
    assert.deepEqual(scene.takeEvents(), []);
  }
});

test("a scene is built and changed in the format's own terms", () => {
  const { scene, crate } = cart();
  scene.spawn(
    "Dog",
    {
      Transform: {},
      Follow: { target: "Crate", snapPosition: true, offset: new Float32Array([0, 0, -3]) },
    },
    ["pet"],
  );
  scene.step(0.5);
  assert.deepEqual(scene.world("Dog").position, [12, 0, -3]);
  scene.run({ op: "detach", node: "Crate" });
  scene.set("Crate", {
    Velocity: { vy: 4 },
    Renderable: { shape: "sphere", radius: 2, color: "red" },
  });
  scene.step();
  assert.deepEqual([scene.tick, scene.time, scene.dt], [2, 1, 0.5]);
  assert.deepEqual(scene.world("Dog").position, [12, 2, -3]);
  assert.deepEqual(scene.takeEvents(), [
    { tick: 1, kind: "detached", node: "Crate", other: "Cart" },
  ]);
  scene.despawn("Cart");
  assert.deepEqual(scene.entities(), [
    {
      name: "Crate",
      node: crate,
      tags: [],
      renderable: { shape: "sphere", radius: 2, color: "#ff0000" },
    },
    { name: "Dog", node: scene.node("Dog"), tags: ["pet"] },
  ]);
  scene.set("Dog", { Follow: { halfLief: 1 } });
  assert.match(scene.takeWarnings().join(), /unknown field "halfLief".*halfLife/);
});

test("nodes move by handle, and reads are never stale", () => {
  const { scene, cart: parent, crate } = cart();
  scene.setRotation(parent, QUARTER_TURN);
  scene.setScale(parent, { x: 2, y: 2, z: 2 });
  scene.setPosition(parent, [0, 5, 0]);
  assertNear(scene.world(crate).position, [0, 5, -2]);
  assertNear(scene.worldMatrix(crate), [0, 0, -2, 0, 0, 2, 0, 0, 2, 0, 0, 0, 0, 5, -2, 1]);
  scene.setWorldPosition(crate, [4, 5, 0]);
  scene.setWorldRotation(crate, { x: 0, y: 0, z: 0, w: 1 });
  assertNear(scene.local(crate).position, [0, 0, 2]);
  assertNear(scene.local(crate).rotation, [0, -Math.SQRT1_2, 0, Math.SQRT1_2]);
  scene.setLocals([parent, crate], [1, 2, 3, 0, 0, 0, 1, 1, 1, 1, 10, 20, 30, 0, 0, 0, 1, 4, 5, 6]);
  assert.deepEqual(scene.world(crate), {
    position: [11, 22, 33],
    rotation: [0, 0, 0, 1],
    scale: [4, 5, 6],
  });
});

test("followers answer in a paused scene", () => {
  const { scene } = cart();
  scene.spawn("Dog", { Transform: {}, Follow: { target: "Crate", snapPosition: true } });
  scene.setPosition("Cart", [0, 7, 0]);
  scene.placeFollowers();
  assert.deepEqual([scene.tick, scene.world("Dog").position], [0, [1, 7, 0]]);
});

test("matrices come by index or by list, relative to an origin, and outlive growth of the memory", () => {
  const { scene, cart: parent, crate } = cart();
  scene.setPosition(parent, [1e9, 0, 0]);
  const all = scene.matrices({ origin: [1e9, 0, 0] });
  assert.deepEqual([all.length, all[16 * indexOf(crate) + 12]], [32, 1]);
  new Scene(" ".repeat(50e6).concat("{}")).free();
  assert.equal(all[16 * indexOf(crate) + 12], 1);

  scene.despawn("Crate");
  const heir = scene.spawn("Heir", { Transform: { y: 3 } });
  assert.equal(indexOf(heir), indexOf(crate));
  const into = new Float32Array(33).fill(9);
  assert.equal(scene.matrices({ nodes: [crate, heir], into }), into);
  assert.deepEqual(
    [...into],
    [...Array(15).fill(0), 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 3, 0, 1, 9],
  );
  assert.deepEqual(
    [scene.has(crate), scene.world(crate), scene.world("Crate")],
    [false, undefined, undefined],
  );
  assert.equal(new Scene().matrices().length, 0);
});

test("a handle stays exact after an index has been used thousands of times", () => {
  const scene = new Scene();
  const handles = new Set();
  for (let life = 0; life < 3000; life++) {
    handles.add(scene.spawn("Spark", { Transform: { x: life } }));
    assert.equal(scene.world([...handles].at(-1)).position[0], life);
    scene.despawn("Spark");
  }
  assert.equal(handles.size, 3000);
});

test("a model from bytes gives bones and sockets, now, before and ahead", () => {
  const model = new Model(slider());
  assert.deepEqual(model.clips, [{ name: "slide", duration: 2 }]);
  assert.deepEqual(
    model.bones.map(({ parent }) => parent),
    [null, 0, 1],
  );
  const scene = new Scene();
  const before = scene.snapshot();
  scene.addModel("slider.glb", model);
  scene.restore(before);
  model.free();
  scene.spawn("Rig", { Transform: { z: 5 }, Model: { src: "slider.glb", clip: "slide" } });
  scene.spawn("Flag", { Transform: { y: 0.5 } });
  scene.setParent("Flag", scene.bones("Rig")[1]);
  scene.recordHistory("Rig", 1);
  advance(scene, 4, 0.25);
  assertNear(scene.world("Flag").position, [2, 1.5, 5]);
  assertNear(scene.world(scene.bone("Rig", "tip")).position, [3, 1, 5]);
  assertNear(translation(scene.socket("Rig", "tip")), [3, 1, 5]);
  assertNear(translation(scene.socketAt("Rig", "tip", 0.4)), [1.8, 1, 5]);
  assertNear(translation(scene.socketAhead("Rig", "tip", 0.5)), [4, 1, 5]);
  assert.equal(scene.socket("Rig", "toe"), undefined);

  const folder = scratch();
  writeFileSync(join(folder, "slider.glb"), slider());
  writeFileSync(join(folder, "state.json"), scene.save());
  const resumed = new Scene(scene.save(), { models: { "slider.glb": new Model(slider()) } });
  for (const each of [scene, resumed]) advance(each, 2);
  assert.equal(resumed.digest(), scene.digest());
  assert.equal(towline(["run", "state.json", "--ticks", "2", "--digest"], folder), scene.digest());
});

test("a snapshot replays bit for bit, with events neither lost nor repeated", () => {
  const scene = Scene.builtIn("docking");
  advance(scene, 60);
  const snapshot = scene.snapshot();
  advance(scene, 540);
  scene.restore(snapshot);
  assert.equal(scene.digest(), DIGESTS.docking[60]);
  advance(scene, 540);
  assert.equal(scene.digest(), DIGESTS.docking[600]);
  const unbroken = Scene.builtIn("docking");
  advance(unbroken, 600);
  const events = unbroken.takeEvents();
  assert.ok(events.some(({ tick }) => tick <= 60) && events.some(({ tick }) => tick > 60));
  assert.deepEqual(scene.takeEvents(), events);
  snapshot.free();
  assert.throws(() => scene.restore(snapshot), /not been freed/);
});

test("a bad file throws the command's message, with its place", () => {
  const folder = scratch();
  const text = '{\n  "Tug": { "components": { "Velocity": { "vx": "fast" } } }\n}';
  writeFileSync(join(folder, "level.json"), text);
  assert.throws(
    () => towline(["check", "level.json"], folder),
    ({ stderr }) => {
      const message = stderr.trim().replace("error: ", "");
      assert.throws(() => new Scene(text, { name: "level.json" }), {
        name: "TowlineError",
        message,
        line: 2,
        column: 48,
      });
      return true;
    },
  );
  assert.throws(() => new Scene(JSON.parse(text)), {
    message: /^scene: entity "Tug", Velocity.vx/,
    line: undefined,
  });
  assert.throws(
    () => new Model(slider().subarray(0, 90), "cut.glb"),
    /^TowlineError: cut.glb: .*truncated/,
  );
  assert.throws(() => Scene.builtIn("convy"), /not a built-in scene \(convoy/);
});

test("a file reads the same with a byte-order mark, CRLF or UTF-16", () => {
  const text = `\uFEFF${builtInScene("frog").replaceAll("\n", "\r\n")}`;
  for (const source of [
    text,
    Buffer.from(text),
    Buffer.from(text, "utf16le"),
    new TextEncoder().encode(text).buffer,
  ]) {
    const scene = new Scene(source);
    advance(scene, 60);
    assert.equal(scene.digest(), DIGESTS.frog[60]);
  }
});

test("a refused call throws and changes nothing", () => {
  const { scene, cart: parent, crate } = cart();
  const dead = scene.spawn("Gone");
  scene.despawn("Gone");
  const before = scene.save();
  const pose = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1];
  for (const [call, type, message] of [
    [
      () => scene.run({ op: "attach", node: "Cart", to: "Crate" }),
      TowlineError,
      /yard: attach on "Cart" was refused: .*cycle/,
    ],
    [() => scene.setParent(parent, crate), TowlineError, /cycle.*"Cart"/],
    [() => scene.run(), TowlineError, /expected an object/],
    [() => scene.spawn("Cart"), TowlineError, /already alive/],
    [
      () => scene.spawn("Cam", { Follow: { target: "Crates" } }),
      TowlineError,
      /did you mean "Crate"/,
    ],
    [() => scene.set("Cart", { Velocity: { vx: Number.NaN } }), TowlineError, /"vx" is NaN/],
    [() => scene.set("Cart", { Model: { src: "a.glb" } }), TowlineError, /no model of that name/],
    [() => scene.step(-1), TowlineError, /cannot step by -1/],
    [() => scene.step("1"), TypeError, /dt must be a number/],
    [() => scene.setPosition(parent, [1, 2]), TowlineError, /finite/],
    [() => scene.setRotation(parent, [0, 0, 0, 0]), TowlineError, /rotation/],
    [() => scene.setPosition(dead, [0, 0, 0]), TowlineError, /"Gone"/],
    [
      () => scene.setPosition("Nobody", [0, 0, 0]),
      TowlineError,
      /no living entity is named "Nobody"/,
    ],
    [() => scene.setPosition(parent + 0.5, [0, 0, 0]), TowlineError, /not a node's handle/],
    [() => scene.setPosition(undefined, [0, 0, 0]), TypeError, /must be a handle/],
    [() => scene.setLocals([parent], [1]), TowlineError, /10 numbers each/],
    [
      () => scene.setLocals([parent, -1], [...pose, ...pose]),
      TowlineError,
      /-1 is not a node's handle/,
    ],
    [() => scene.setLocals([parent, dead], [...pose, ...pose]), TowlineError, /"Gone"/],
    [() => scene.matrices({ into: new Float32Array(3) }), TowlineError, /holds 3 numbers, and 48/],
    [() => scene.matrices({ into: [] }), TypeError, /Float32Array/],
    [() => scene.matrices({ origin: [Infinity, 0, 0] }), TowlineError, /origin/],
    [() => scene.recordHistory(parent, -1), TowlineError, /yard/],
    [() => scene.addModel("a.glb", {}), TypeError, /expected a Model/],
    [() => scene.restore({}), TypeError, /expected a Snapshot/],
  ]) {
    assert.throws(call, type, `${call}`);
    assert.throws(call, message, `${call}`);
    assert.deepEqual(scene.save(), before, `${call}`);
  }
  scene.step(1);
  assert.deepEqual(scene.world(crate).position, [13, 0, 0]);
  scene.free();
  assert.throws(() => scene.step(1), /has been freed/);
});

test("no damaged model or state traps the module", () => {
  const state = Scene.builtIn("sentry");
  advance(state, 5);
  let [seed, refused] = [1, 0];
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  // The edges of 32 bits, which a native build never meets.
  const EDGES = ["2147483647", "2147483648", "4294967295", "4294967296", "1073741824", "268435456"];
  const damage = (bytes) => {
    const text = Buffer.from(bytes).toString("latin1");
    const numbers = [...text.matchAll(/(?<=[:,[] ?)\d+(?=[,}\] ])/g)];
    const { index, 0: old } = numbers[below(numbers.length)];
    return Buffer.from(
      text.slice(0, index) + EDGES[below(6)] + text.slice(index + old.length),
      "latin1",
    );
  };
  const [saved, gltf] = [
    state.save(),
    readFileSync(join(FIXTURES, "../../../../fuzz/seeds/model.gltf")),
  ];
  for (let round = 0; round < 3000; round++) {
    try {
      if (round % 4 > 0) new Model(damage(gltf)).free();
      else {
        const scene = new Scene(damage(saved));
        advance(scene, 2);
        scene.free();
      }
    } catch (error) {
      assert.ok(error instanceof TowlineError, `round ${round}: ${error.stack}`);
      refused++;
    }
  }
  assert.ok(refused > 500, `only ${refused} were refused`);
});

test("the fox gives the command's digest", withModels, () => {
  const text = JSON.stringify({
    Fox: { components: { Transform: {}, Model: { src: "Fox.glb", clip: "Walk" } } },
    $timeline: [{ tick: 20, op: "play", node: "Fox", clip: "Run", fade: 1 }],
  });
  const [folder, bytes] = [scratch(), readFileSync(join(MODELS, "Fox.glb"))];
  writeFileSync(join(folder, "Fox.glb"), bytes);
  writeFileSync(join(folder, "fox.json"), text);
  const scene = new Scene(text, { models: { "Fox.glb": new Model(bytes) } });
  advance(scene, 50);
  assert.equal(scene.digest(), towline(["run", "fox.json", "--ticks", "50", "--digest"], folder));
});

test("the version is the package's", () => {
  const manifest = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  assert.equal(version(), manifest.version);
});

test("a marker tells its clip, layer and weight", () => {
  const scene = new Scene({});
  const markers = [{ clip: "walk", time: 0, name: "left" }];
  scene.spawn("Knight", { Transform: {}, Model: { src: "builtin:knight", markers } });
  scene.run({ op: "play", node: "Knight", clip: "walk", layer: 2, weight: 0.5 });
  scene.step(0.1);
  const [{ name, clip, layer, weight }] = scene.takeEvents();
  assert.deepEqual([name, clip, layer, weight], ["left", "walk", 2, 0.5]);
});

test("a throw carries on a tween's motion", () => {
  const scene = new Scene({ Ball: { components: { Transform: {} } } });
  scene.run({ op: "moveTo", node: "Ball", to: [4, 0, 0], seconds: 1 });
  scene.step(1);
  scene.run({ op: "detach", node: "Ball", keepVelocity: true });
  scene.step(0.5);
  assertNear(scene.world("Ball").position, [6, 0, 0]);
});
