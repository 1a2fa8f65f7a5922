// Callers' values on their way into WebAssembly, which would read a wrong type as zeros.

import { TowlineError } from "./error.js";
import type { Bytes, Quaternion, Vector } from "./types.js";

export function isBytes(value: unknown): value is Bytes {
  return value instanceof ArrayBuffer || ArrayBuffer.isView(value);
}

export function toBytes(bytes: Bytes): Uint8Array {
  if (!isBytes(bytes)) throw new TypeError("expected an ArrayBuffer or a typed array");
  return bytes instanceof ArrayBuffer
    ? new Uint8Array(bytes)
    : new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** JSON would turn NaN into null, which in a scene means "reset this field". */
export function toJson(value: object, file: string): string {
  return JSON.stringify(value, (key, part: unknown) => {
    if (typeof part === "number" && !Number.isFinite(part)) {
      throw new TowlineError(
        `${file}: ${JSON.stringify(key)} is ${part}; expected a finite number`,
      );
    }
    return ArrayBuffer.isView(part) ? Array.from(part as Float64Array) : part;
  });
}

export function toText(value: string, what: string): string {
  if (typeof value !== "string") throw new TypeError(`${what} must be a string`);
  return value;
}

export function toNumber(value: number, what: string): number {
  if (typeof value !== "number") throw new TypeError(`${what} must be a number`);
  return value;
}

/** A part that is missing becomes NaN, which the scene refuses. */
export function xyz(vector: Vector): [number, number, number] {
  if ("x" in vector) return [vector.x, vector.y, vector.z];
  return [vector[0] ?? NaN, vector[1] ?? NaN, vector[2] ?? NaN];
}

export function xyzw(rotation: Quaternion): [number, number, number, number] {
  return [...xyz(rotation), "w" in rotation ? rotation.w : (rotation[3] ?? NaN)];
}

export function toNumbers(list: ArrayLike<number>): Float64Array {
  return list instanceof Float64Array ? list : new Float64Array(list);
}
