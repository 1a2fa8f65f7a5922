// The renderer, its lights and ground, and the camera.

import {
  type Box3,
  CircleGeometry,
  DirectionalLight,
  Group,
  HemisphereLight,
  Matrix4,
  Mesh,
  NeutralToneMapping,
  type Object3D,
  PerspectiveCamera,
  PolarGridHelper,
  Quaternion,
  Scene,
  ShadowMaterial,
  Sphere,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const ORBIT_STEP = 0.12;
const ZOOM_STEP = 0.85;
const FIELD_OF_VIEW = 42;
const LENS_FIELD_OF_VIEW = 55;

export class View {
  readonly world = new Scene();
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  controls: OrbitControls;
  /** Whether the picture on the canvas is out of date. */
  isStale = true;
  /** Hears that the user has turned, zoomed or panned the camera. */
  onOrbit: (() => void) | undefined;
  readonly #renderer: WebGLRenderer | undefined;
  readonly #sun = new DirectionalLight("#fff1dc", 2.8);
  readonly #sky = new HemisphereLight("#cfe0ff", "#4a4060", 1.5);
  readonly #ground = new Group();
  readonly #bounds = new Sphere();
  #followed: Vector3 | undefined;
  #isFraming = false;

  constructor(readonly canvas: HTMLCanvasElement) {
    const context = canvas.getContext("webgl2", { antialias: true });
    if (context) {
      this.#renderer = new WebGLRenderer({ canvas, context, alpha: true });
      this.#renderer.shadowMap.enabled = true;
      this.#renderer.toneMapping = NeutralToneMapping;
      this.#renderer.setClearAlpha(0);
    }
    const shadows = new Mesh(new CircleGeometry(4, 32), new ShadowMaterial({ opacity: 0.3 }));
    shadows.rotateX(-Math.PI / 2).receiveShadow = true;
    shadows.material.depthWrite = false;
    this.#ground.add(shadows, new PolarGridHelper(1.2, 12, 6, 96, "#34466e", "#2a3a5c"));
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(2048);
    this.#sun.shadow.radius = 2;
    this.world.add(this.#sun, this.#sun.target, this.#sky, this.#ground);
    this.controls = this.#newControls();
    new ResizeObserver(() => this.#resize()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.#resize());
    this.#resize();
  }

  get canDraw(): boolean {
    return this.#renderer !== undefined;
  }

  /** Lays the ground under a box, and lights it. */
  setStage(box: Box3, up: Vector3): void {
    const { center, radius } = box.getBoundingSphere(this.#bounds);
    const upright = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), up);
    const depth = Math.abs(box.getSize(new Vector3()).dot(up)) / 2 + 0.002 * radius;
    this.#ground.position.copy(center).addScaledVector(up, -depth);
    this.#ground.quaternion.copy(upright);
    this.#ground.scale.setScalar(radius);
    this.#sky.position.copy(up);
    this.#sun.target.position.copy(center);
    this.#sun.position
      .set(0.9, 1.6, 0.8)
      .applyQuaternion(upright)
      .multiplyScalar(radius)
      .add(center);
    const side = 1.3 * radius;
    const frustum = {
      left: -side,
      right: side,
      top: side,
      bottom: -side,
      near: 0,
      far: 5 * radius,
    };
    Object.assign(this.#sun.shadow.camera, frustum).updateProjectionMatrix();
    this.#sun.shadow.normalBias = 0.004 * radius;
    Object.assign(this.camera, { near: 0.01 * radius, far: 100 * radius }).updateProjectionMatrix();
    if (!up.equals(this.camera.up)) {
      this.camera.up.copy(up);
      this.controls.dispose();
      this.controls = this.#newControls();
      this.frame();
    }
    this.isStale = true;
  }

  /** Shows a sphere, by default the whole stage, from above and to one side. `followed` is where `follow` starts. */
  frame({ center, radius }: Sphere = this.#bounds, followed?: Vector3): void {
    const half = Math.tan((FIELD_OF_VIEW * Math.PI) / 360) * Math.min(1, this.camera.aspect);
    const way = new Vector3(0.55, 0.45, 1).normalize().applyQuaternion(this.#ground.quaternion);
    this.camera.position.copy(center).addScaledVector(way, radius / half);
    this.controls.target.copy(center);
    this.#followed = followed;
    this.#setFieldOfView(FIELD_OF_VIEW);
    this.#isFraming = true;
    this.controls.update();
    this.#isFraming = false;
    this.isStale = true;
  }

  /** Carries the camera along with a point. */
  follow(point: Vector3 | undefined): void {
    if (point && this.#followed) {
      const travel = point.clone().sub(this.#followed);
      this.camera.position.add(travel);
      this.controls.target.add(travel);
    }
    this.#followed = point;
  }

  /** Looks along an object's nose. An orbit from there would be about a point as far off as `interest`. */
  lookThrough(object: Object3D, noseTurn: Matrix4, interest = this.#bounds.center): void {
    const { position, quaternion } = this.camera;
    // A camera of three.js looks along −Z.
    const matrix = new Matrix4().makeRotationY(Math.PI).premultiply(noseTurn);
    matrix.premultiply(object.matrixWorld).decompose(position, quaternion, new Vector3());
    const distance = Math.max(position.distanceTo(interest), 0.1 * this.#bounds.radius);
    this.controls.target.set(0, 0, -distance).applyQuaternion(quaternion).add(position);
    this.#setFieldOfView(LENS_FIELD_OF_VIEW);
  }

  /** False if the key is not one of the camera's. */
  press(key: string): boolean {
    const { controls } = this;
    if (key === "ArrowLeft") controls.rotateLeft(ORBIT_STEP);
    else if (key === "ArrowRight") controls.rotateLeft(-ORBIT_STEP);
    else if (key === "ArrowUp") controls.rotateUp(ORBIT_STEP);
    else if (key === "ArrowDown") controls.rotateUp(-ORBIT_STEP);
    else if (key === "+" || key === "=") controls.dollyIn(ZOOM_STEP);
    else if (key === "-") controls.dollyOut(ZOOM_STEP);
    else return false;
    return true;
  }

  draw(): void {
    this.#renderer?.render(this.world, this.camera);
    this.isStale = false;
  }

  #setFieldOfView(fov: number): void {
    Object.assign(this.camera, { fov }).updateProjectionMatrix();
  }

  #newControls(): OrbitControls {
    const controls = new OrbitControls(this.camera, this.canvas);
    controls.addEventListener("change", () => {
      this.isStale = true;
      if (!this.#isFraming) this.onOrbit?.();
    });
    return controls;
  }

  #resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || height === 0) return;
    this.#renderer?.setPixelRatio(Math.min(2, devicePixelRatio));
    this.#renderer?.setSize(width, height, false);
    Object.assign(this.camera, { aspect: width / height }).updateProjectionMatrix();
    this.isStale = true;
  }
}
