// Fails when the core gains a call, a command or a component that JavaScript cannot say.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { init, Scene } from "towline-wasm";
import { advance, assertNear, DIGESTS, FIXTURES, REPOSITORY } from "./support.js";

await init();

const CORE = join(REPOSITORY, "crates/towline/src");
const { definitions } = JSON.parse(
  readFileSync(join(REPOSITORY, "crates/towline-io/scene.schema.json"), "utf8"),
);
const COMPONENTS = Object.keys(definitions.Components.properties);
const OPS = definitions.Command.properties.op.oneOf.map((op) => op.const);

/** For each call, op or component of JavaScript's, the core's calls of other names that it stands for. */
const SAID_BY = {
  Aim: "set_aims aims",
  attach: "attach_with attach_to_socket adopt",
  Axes: "set_node_axes node_axes",
  bone: "find_socket expand_socket expand_bone",
  boomArm: "boom_pivot_and_length",
  cast: "casting",
  Collider: "set_obstacle obstacle",
  Constraint: "set_constraints constraints",
  constructor: "new set_planar set_axes spawn_tree graft",
  digest: "digest_of",
  entities: "len is_empty nodes",
  FreighterCar: "set_car car",
  FreighterHead: "set_helm helm set_leader trail",
  extract: "extract_all",
  has: "contains",
  matrices: "export export_f32 index_count drawn_matrix drawn_local easing export_bones drawn_bone",
  Model: `swap_model set_markers markers set_blending set_root_motion root_motion
    set_model_springs model_springs`,
  moveTo: "tween",
  nameOf: "name",
  node: "find",
  On: "add_handler set_handlers clear_handlers",
  owned: "ownership",
  Parent: "set_inherit inherit set_parents set_socket_parent socket_link",
  Owner: "set_owners",
  Paths: "set_path path",
  OnRail: "set_rail_speed check_on_rail",
  poseAt: "relative_pose_at history",
  Reach: "set_reaches reaches",
  run: "apply",
  explain: "samples",
  children: "spatial",
  setBoneOffset: "set_bone_offsets",
  setLayer: "set_layer_weight set_layer_speed set_layer_at",
  setLocals: "set_local",
  setWorlds: "set_world",
  skinMatrices: "export_skins models",
  socket: "bone_now",
  socketAhead: "bone_ahead",
  socketAt: "bone_at",
  spawn: "spawn_empty spawn_child set_name next_node",
  Spring: "set_springs springs",
  status: `active_path path_is_paused tweens tweens_are_paused clips_are_paused blend_target
    is_waiting awaited_socket`,
  tags: "has_tag",
  takeChanges: "take_rough_changes",
  teleport: "teleport_turned",
  Transform: "remove_pose set_angle set_position_2d",
  Waypoint: "set_gate gate",
  world: "world_pose world_fit world_position world_rotation world_position_2d world_angle",
  worldMatrix: "relative_matrix",
};

/** The calls that JavaScript lacks, by the reason. */
const RUST_ONLY = {
  "they take Rust's types or closures, and the stages of a step serve instead": `set_driver driver
    remove_driver register_driver take_drivers return_drivers step_with finish_step_with
    handler_commands handlers`,
  "they tune threads, memory or copying": `with_capacity set_kernel set_threads update update_with
    export_with exported set_locals_with snapshot_into`,
  "they serve the ECS adapters":
    "extract_only house jumped_nodes swap_model_onto set_rider rigged check_sockets record_motion check_feet sample_bones take_grown_models",
  "a Map by handle serves": "set_user_data user_data",
};

const words = (text) => text.split(/\s+/).filter(Boolean);
const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const capital = (name) => name[0].toUpperCase() + name.slice(1);
const scene = new Scene();
const isSaid = (name) => name in scene || OPS.includes(name) || COMPONENTS.includes(name);

test("every call of the core's scene can be said", () => {
  const files = readdirSync(CORE, { recursive: true }).filter((file) => file.endsWith(".rs"));
  const calls = files
    .flatMap(
      (file) => readFileSync(join(CORE, file), "utf8").match(/^impl Scene \{.*?^\}/gms) ?? [],
    )
    .flatMap((block) => block.match(/(?<=^ {4}pub fn )\w+/gm) ?? []);
  assert.ok(calls.length > 200);
  const listed = [...Object.values(SAID_BY), ...Object.values(RUST_ONLY)].flatMap(words);
  const hasNamesake = (call) =>
    isSaid(camel(call)) || COMPONENTS.includes(capital(camel(call.replace(/^set_/, ""))));
  assert.deepEqual(
    {
      missing: calls.filter((call) => !listed.includes(call) && !hasNamesake(call)),
      gone: listed.filter((call) => !calls.includes(call)),
      unknown: Object.keys(SAID_BY).filter((name) => !isSaid(name)),
    },
    { missing: [], gone: [], unknown: [] },
  );
});

test("every command of the core can be said", () => {
  const text = readFileSync(join(CORE, "command/mod.rs"), "utf8");
  const commands = text.match(/^pub enum Command \{.*?^\}/ms)[0].match(/(?<=^ {4})[A-Z]\w+/gm);
  assert.ok(commands.length > 20);
  const saidBy = {
    AttachWith: "attach",
    Callback: "takeEvents",
    SetRailSpeed: "OnRail",
    SetRig: "set",
    TeleportTurned: "teleport",
    Tween: "moveTo",
  };
  const ownName = (command) => command[0].toLowerCase() + command.slice(1);
  const isMissing = (command) => !isSaid(saidBy[command] ?? ownName(command));
  assert.deepEqual(commands.filter(isMissing), []);
});

test("every component can be read in mid-motion, and set takes what was read", () => {
  const seen = new Set(["On", "Transform6DOF", "Velocity6DOF"]);
  for (const name of Object.keys(DIGESTS)) {
    const isFile = name.endsWith(".json");
    const scene = isFile ? new Scene(readFileSync(join(FIXTURES, name))) : Scene.builtIn(name);
    advance(scene, 100);
    for (const { node } of scene.entities()) {
      for (const component of COMPONENTS) {
        const read = scene.get(node, component);
        if (!read) continue;
        seen.add(component);
        scene.takeWarnings();
        scene.set(node, { [component]: read });
        const again = scene.get(node, component);
        if (component.startsWith("Transform"))
          assertNear(Object.values(again), Object.values(read));
        else assert.deepEqual(again, read, `${name}: ${component}`);
        assert.deepEqual(scene.takeWarnings(), []);
      }
    }
  }
  assert.deepEqual([...seen].sort(), COMPONENTS.sort());
});
