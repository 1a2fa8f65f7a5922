// What three.js draws. towline places all of it but the level.

import * as THREE from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import { Binding } from "towline-wasm/three";
import { type Game, MOST_BULLETS } from "./game.js";
import { BOXES } from "./level.js";

const paint = (color: THREE.ColorRepresentation) => new THREE.MeshLambertMaterial({ color });

export class View {
  readonly renderer = new THREE.WebGLRenderer({ antialias: true });
  readonly camera = new THREE.PerspectiveCamera(55);
  readonly world = new THREE.Scene();
  readonly #binding: Binding;

  constructor(game: Game, knight: GLTF) {
    const rod = new THREE.CylinderGeometry(0.025, 0.025, 1.2).rotateX(Math.PI / 2);
    const staff = new THREE.Mesh(rod, paint("saddlebrown"));
    const glow = new THREE.MeshBasicMaterial({ color: "orangered" });
    const bullets = new THREE.InstancedMesh(new THREE.SphereGeometry(0.08), glow, MOST_BULLETS);

    this.#binding = new Binding(game.scene);
    this.#binding.bindModel(knight, "Hero");
    this.#binding.bind(staff, "Staff");
    this.#binding.bind(this.camera, "Camera");
    this.#binding.bindInstances(bullets, game.bullets);

    const sun = new THREE.DirectionalLight("white", 2);
    sun.position.set(4, 9, -2);
    Object.assign(sun.shadow.camera, { left: -10, right: 10, bottom: -10, top: 10 });
    Object.assign(sun.shadow, { mapSize: new THREE.Vector2(1024, 1024), normalBias: 0.03 });
    this.world.add(knight.scene, staff, bullets, sun, ...BOXES.map(block));
    this.world.traverse((object) =>
      Object.assign(object, { castShadow: true, receiveShadow: true }),
    );
    this.world.add(new THREE.HemisphereLight("white", "gray", 1.2));
    this.world.background = new THREE.Color("lightskyblue");
    this.renderer.shadowMap.enabled = true;
  }

  resize(width: number, height: number): void {
    this.renderer.setSize(width, height);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
  }

  draw(fraction: number): void {
    this.#binding.update({ fraction });
    this.renderer.render(this.world, this.camera);
  }
}

function block(box: THREE.Box3): THREE.Mesh {
  const { x, y, z } = box.getSize(new THREE.Vector3());
  const mesh = new THREE.Mesh(
    new THREE.BoxGeometry(x, y, z),
    paint(box.max.y ? "tan" : "darkseagreen"),
  );
  box.getCenter(mesh.position);
  return mesh;
}
