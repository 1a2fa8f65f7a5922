import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/**
 * three.js's reading of a .glb, without the textures, which Node cannot decode.
 * @type {(bytes: Uint8Array) => Promise<import("three/addons/loaders/GLTFLoader.js").GLTF>}
 */
export function parseGlb(bytes) {
  const skipTextures = () => ({
    name: "skip",
    loadTexture: async () => /** @type {never} */ (null),
  });
  return new GLTFLoader().register(skipTextures).parseAsync(new Uint8Array(bytes).buffer, "");
}
