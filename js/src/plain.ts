// Turns what JavaScript may give in components and commands into what a scene file would say.

import { SHAPES } from "./generated/shapes.js";
import { kindOf } from "./input.js";
import type { Handle } from "./types.js";

export interface Names {
  entityName(node: Handle): string;
  boneName(name: string): string;
}

type Fields = Record<string, unknown>;

const BONE_FIELDS = new Set(["bone", "mask", "rootMotion", "socket"]);

/**
 * Handles become names, and vectors become arrays. `kinds` are the schema's definitions that the
 * value may have. Other systems' data stays as it is, and so does a mistake, for the scene to word.
 */
export function plain(value: unknown, kinds: readonly string[], names: Names): unknown {
  if (typeof value !== "object" || value === null) {
    const isHandle = typeof value === "number" && kinds.includes("EntityName");
    return isHandle ? names.entityName(value) : value;
  }
  if (Array.isArray(value)) {
    const isPoint = typeof value[0] === "number" && kinds.includes("Point");
    return isPoint ? value : value.map((item) => plain(item, kinds, names));
  }
  if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
  const fields = value as Fields;
  if ("x" in fields) {
    if (kinds.includes("Point")) return [fields.x, fields.y, fields.z];
    if (kinds.includes("Quaternion") && "w" in fields) {
      return [fields.x, fields.y, fields.z, fields.w];
    }
  }
  for (const kind of kinds) {
    const shape = SHAPES.get(kind === "Command" ? (fields.op as string) : kind);
    if (shape && isData(value)) return plainFields(fields, shape, names);
  }
  return value;
}

export function isData(value: object): boolean {
  return value.constructor === Object || (kindOf(value) === "Object" && !("toJSON" in value));
}

/** The caller's object is copied only if something in it changes. */
function plainFields(fields: Fields, shape: ReadonlyMap<string, string[]>, names: Names): Fields {
  let copy = fields;
  for (const key of Object.keys(fields)) {
    const value = fields[key];
    const isSection = key[0] === "$" && shape.has("$timeline");
    const kinds = shape.get(key) ?? (isSection ? undefined : shape.get("*"));
    const isBone = typeof value === "string" && BONE_FIELDS.has(key);
    const written = kinds ? plain(value, kinds, names) : isBone ? names.boneName(value) : value;
    if (written === value) continue;
    if (copy === fields) copy = { ...fields };
    copy[key] = written;
  }
  return copy;
}
