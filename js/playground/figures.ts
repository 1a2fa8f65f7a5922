// Keeps a three.js figure for each living entity, bound to its node.

import { Box3, Group, Mesh, type Object3D } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { EntityInfo, Scene } from "towline-wasm";
import { Binding } from "towline-wasm/three";
import { shapeOf } from "./shapes.js";
import type { Shelf } from "./shelf.js";
import { skeleton } from "./skeleton.js";

/** Each is a draw call. */
export const MOST_FIGURES = 2000;

interface Figure {
  object: Object3D;
  /** All that decides how it looks. */
  look: string;
  /** Whether its geometry and materials are the shelf's. */
  isBorrowed: boolean;
}

export class Figures {
  readonly group = new Group();
  entities: EntityInfo[] = [];
  readonly #figures = new Map<string, Figure>();
  readonly #binding: Binding;

  constructor(
    readonly scene: Scene,
    readonly shelf: Shelf,
    readonly unit: number,
  ) {
    this.#binding = new Binding(scene);
  }

  objectOf(name: string): Object3D | undefined {
    return this.#figures.get(name)?.object;
  }

  nameOf(part: Object3D): string | undefined {
    let object: Object3D | null = part;
    while (object && object.parent !== this.group) object = object.parent;
    return [...this.#figures].find(([, figure]) => figure.object === object)?.[0];
  }

  /** Makes and removes figures for what has been spawned, despawned or restyled. */
  dress(): void {
    this.entities = this.scene.entities();
    const drawn = this.entities.slice(0, MOST_FIGURES);
    const living = new Set(drawn.map(({ name }) => name));
    for (const name of this.#figures.keys()) if (!living.has(name)) this.#remove(name);
    const gates = drawn.filter(({ gate }) => gate);
    gates.sort((a, b) => (a.gate?.index ?? 0) - (b.gate?.index ?? 0));
    for (const entity of drawn) {
      const { name, node, model, renderable, railLength, gate, obstacle } = entity;
      const look = JSON.stringify([node, model, renderable, railLength, gate, obstacle]);
      if (this.#figures.get(name)?.look === look) continue;
      this.#remove(name);
      const borrowed = this.#meshOf(entity);
      const object = borrowed ?? this.#standIn(entity, gates);
      this.#figures.set(name, { object, look, isBorrowed: borrowed !== undefined });
      this.group.add(object);
    }
  }

  pose(): void {
    this.#binding.update();
    this.group.updateMatrixWorld();
  }

  /** From inside a lens, markers are hidden too: one would often fill the picture. */
  showAllBut(lens: Object3D | undefined): void {
    for (const { name, renderable, model, railLength, gate, obstacle } of this.entities) {
      const object = this.objectOf(name);
      const isMarker = !(renderable || model || railLength || gate || obstacle);
      if (object) object.visible = !lens || (object !== lens && !isMarker);
    }
  }

  /** The room that models' meshes take, of which the scene knows nothing. */
  meshBounds(): Box3 {
    const box = new Box3();
    for (const { object, isBorrowed } of this.#figures.values()) {
      if (isBorrowed) box.expandByObject(object, true);
    }
    return Number.isFinite(box.max.length() + box.min.length()) ? box : new Box3();
  }

  /** Frees the materials only after the next picture, so that new figures take over their shaders. */
  retire(): void {
    this.group.removeFromParent();
    requestAnimationFrame(() => {
      for (const name of this.#figures.keys()) this.#remove(name);
    });
  }

  #meshOf({ node, model, renderable }: EntityInfo): Object3D | undefined {
    const gltf = this.shelf.find(model ?? renderable?.glbSrc ?? "")?.gltf;
    if (!gltf?.scene) return undefined;
    const copy = clone(gltf.scene);
    let hasMesh = false;
    copy.traverse((part) => {
      hasMesh ||= part instanceof Mesh;
      part.castShadow = part.receiveShadow = true;
      // A skin's bounds are those of its first pose.
      part.frustumCulled = false;
    });
    if (!hasMesh) return undefined;
    if (model) this.#binding.bindModel(gltf, node, copy);
    else this.#binding.bind(copy, node);
    return copy;
  }

  #standIn(entity: EntityInfo, gates: EntityInfo[]): Object3D {
    const object = entity.model
      ? skeleton(this.scene, entity.node, entity.model, this.#binding)
      : shapeOf(this.scene, entity, gates, this.unit);
    this.#binding.bind(object, entity.node);
    return object;
  }

  #remove(name: string): void {
    const figure = this.#figures.get(name);
    if (!figure) return;
    this.#figures.delete(name);
    this.#binding.unbind(figure.object.removeFromParent());
    figure.object.traverse((part) => {
      if (!(part instanceof Mesh) || figure.isBorrowed) return;
      part.geometry.dispose();
      part.material.dispose();
    });
  }
}
