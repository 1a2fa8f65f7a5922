// Reads one model: by towline for its bones, and by three.js for its mesh.

import { LoadingManager } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Model, TowlineError } from "towline-wasm";
import { messageOf } from "./page.js";

export interface Asset {
  name: string;
  model: Model;
  /** Missing if three.js cannot read it. The bones are drawn then. */
  gltf: GLTF | undefined;
  complaint: string;
}

/** Gives a buffer or a texture that the user has opened, by its file's name. */
type FindPart = (name: string) => File | undefined;

const draco = new DRACOLoader().setDecoderPath({
  js: "draco/draco_wasm_wrapper.js",
  wasm: "draco/draco_decoder.wasm",
});

/** A browser gives files without their folders, and a Mac gives their accents apart. */
export function lastPart(path: string): string {
  return (path.split(/[/\\]/).at(-1) ?? "").normalize();
}

function decoded(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

function lacks(names: Set<string>): string {
  return `${[...names].join(", ")}. Drop ${names.size === 1 ? "that" : "those"} here too.`;
}

async function bytesOf(file: File): Promise<ArrayBuffer> {
  return file.arrayBuffer().catch((error: unknown) => {
    throw new Error(`${file.name}: ${messageOf(error)}`);
  });
}

export async function readAsset(file: File, findPart: FindPart): Promise<Asset> {
  const [name, bytes, missing] = [file.name.normalize(), await bytesOf(file), new Set<string>()];
  const find = (path: string) => {
    const part = findPart(lastPart(path));
    if (!part) missing.add(lastPart(path));
    return part;
  };

  const files: Record<string, ArrayBuffer> = Object.create(null);
  for (const path of bufferFiles(bytes)) {
    const part = find(path);
    if (part) files[path] = await bytesOf(part);
  }
  if (missing.size > 0) throw new Error(`${name} needs ${lacks(missing)}`);
  const model = new Model(bytes, { name, files });

  const urls: string[] = [];
  // A model may name any address for a texture or a buffer. Only the user's own files are read.
  const manager = new LoadingManager().setURLModifier((url) => {
    if (/^(blob|data):/i.test(url)) return url;
    const part = find(decoded(url));
    if (part) urls.push(URL.createObjectURL(part));
    return (part && urls.at(-1)) ?? "data:,";
  });
  const loader = new GLTFLoader(manager).setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
  try {
    const gltf = await loader.parseAsync(bytes, "");
    const complaint = missing.size > 0 ? `${name} is drawn without ${lacks(missing)}` : "";
    return { name, model, gltf, complaint };
  } catch (error) {
    const complaint = `${name}: only its bones are drawn: ${messageOf(error)}`;
    return { name, model, gltf: undefined, complaint };
  } finally {
    for (const url of urls) URL.revokeObjectURL(url);
  }
}

/** None for a broken file, which `new Model` then refuses by its name. */
function bufferFiles(bytes: ArrayBuffer): string[] {
  try {
    return Model.bufferFiles(bytes);
  } catch (error) {
    if (error instanceof TowlineError) return [];
    throw error;
  }
}
