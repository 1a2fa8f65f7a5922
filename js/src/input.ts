// Callers' values on their way into WebAssembly, which would read a wrong type as zeros.

import { TowlineError } from "./error.js";
import type { Bytes, Quaternion, Vector } from "./types.js";

/** Unlike `instanceof`, this holds for a value from another frame or `vm` context too. */
export function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

export function isBytes(value: unknown): value is Bytes {
  return ArrayBuffer.isView(value) || kindOf(value).endsWith("ArrayBuffer");
}

export function toBytes(bytes: Bytes): Uint8Array {
  if (!isBytes(bytes)) throw wrongType("bytes", "an ArrayBuffer or a typed array", bytes);
  return ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes);
}

export function wrongType(what: string, expected: string, found: unknown): TypeError {
  const kind = kindOf(found);
  const hints: Record<string, string> = {
    Promise: "; await it first",
    Response: "; give its `await arrayBuffer()`",
    Blob: "; give its `await arrayBuffer()`",
    File: "; give its `await arrayBuffer()`",
  };
  return new TypeError(`${what} must be ${expected}, not ${kind}${hints[kind] ?? ""}`);
}

/** JSON would turn NaN into null, which in a scene means "reset this field", and a promise or a Map into `{}`. */
export function toJson(value: unknown, file: string): string {
  return JSON.stringify(value, (key, part: unknown) => {
    if (typeof part === "number" && !Number.isFinite(part)) {
      throw new TowlineError(
        `${file}: ${JSON.stringify(key)} is ${part}; expected a finite number`,
      );
    }
    if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
    if (ArrayBuffer.isView(part)) return Array.from(part as Float64Array);
    if (kindOf(part) !== "Object") throw wrongType(JSON.stringify(key), "plain data", part);
    return part;
  });
}

export function toText(value: string, what: string): string {
  if (typeof value !== "string") throw wrongType(what, "a string", value);
  return value;
}

export function toNumber(value: number, what: string): number {
  if (typeof value !== "number") throw wrongType(what, "a number", value);
  return value;
}

export function toIndex(value: number, what: string): number {
  if (toNumber(value, what) >>> 0 === value) return value;
  throw new TypeError(`${what} must be a whole number from 0, not ${value}`);
}

/** A part that is missing becomes NaN, which the scene refuses. */
function part(value: number | undefined): number {
  return value === undefined ? NaN : toNumber(value, "a part of a vector");
}

export function xyz(vector: Vector): [number, number, number] {
  if (typeof vector !== "object" || vector === null) {
    throw wrongType("a vector", "an array or an object with x, y and z", vector);
  }
  if ("x" in vector) return [part(vector.x), part(vector.y), part(vector.z)];
  return [part(vector[0]), part(vector[1]), part(vector[2])];
}

export function xyzw(rotation: Quaternion): [number, number, number, number] {
  return [...xyz(rotation), part("w" in rotation ? rotation.w : rotation[3])];
}

/** `convert` gets each item of a list that is not a typed array. */
export function toNumbers<T>(
  list: ArrayLike<T>,
  what: string,
  convert: (item: T) => number = (item) => toNumber(item as number, `each of ${what}`),
): Float64Array {
  if (list instanceof Float64Array) return list;
  if (ArrayBuffer.isView(list)) return new Float64Array(list as ArrayLike<number>);
  if (typeof list !== "object" || typeof list?.length !== "number") {
    throw wrongType(what, "an array", list);
  }
  const numbers = new Float64Array(list.length);
  for (let place = 0; place < numbers.length; place++) numbers[place] = convert(list[place] as T);
  return numbers;
}
