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
  if (Array.isArray(value)) return value.map((item) => plain(item, kinds, names));
  if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
  const fields = value as Fields;
  if ("x" in fields) {
    if (kinds.includes("Point")) return [fields.x, fields.y, fields.z];
    if (kinds.includes("Quaternion") && "w" in fields) {
      return [fields.x, fields.y, fields.z, fields.w];
    }
  }
  for (const kind of kinds) {
    const shape = SHAPES.get(kind === "Command" ? `op ${fields.op}` : kind);
    if (shape && isData(value)) return plainFields(fields, shape, names);
  }
  return value;
}

export function isData(value: object): boolean {
  return value.constructor === Object || (kindOf(value) === "Object" && !("toJSON" in value));
}

function plainFields(fields: Fields, shape: ReadonlyMap<string, string[]>, names: Names): Fields {
  const copy = { ...fields };
  for (const key of Object.keys(copy)) {
    const value = copy[key];
    const kinds =
      shape.get(key) ??
      (key.startsWith("$") && shape.has("$timeline") ? undefined : shape.get("*"));
    if (kinds) copy[key] = plain(value, kinds, names);
    else if (typeof value === "string" && BONE_FIELDS.has(key)) copy[key] = names.boneName(value);
  }
  return copy;
}
