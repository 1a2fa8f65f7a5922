// The camera's menu: the whole scene, a chase of one entity, or the view from one.

import { Box3, type Object3D, Sphere, Vector3 } from "three";
import { element, setOptions } from "./page.js";
import type { Playing } from "./playing.js";
import { noseTurn } from "./shapes.js";
import type { View } from "./view.js";

export const WHOLE_SCENE = "orbit";

export class Shot {
  readonly #select = element("camera", HTMLSelectElement);

  /** `interest` names the entity to go round when the user turns a view that was from another. */
  constructor(
    readonly view: View,
    readonly playing: () => Playing,
    readonly interest: () => string,
  ) {
    this.#select.addEventListener("change", () => this.frame());
    view.onOrbit = () => this.#stepOut();
  }

  /** The kind of shot, and the entity that it is of. */
  get subject(): [kind: string, name: string] {
    const [kind = "", ...name] = this.#select.value.split(" ");
    return [kind, name.join(" ")];
  }

  list(names: string[]): void {
    const shots = (kind: string, label: string) =>
      names.map((name): [string, string] => [`${kind} ${name}`, `${label} ${name}`]);
    const options = [...shots("follow", "Follow"), ...shots("through", "Look from")];
    setOptions(this.#select, [[WHOLE_SCENE, "The whole scene"], ...options], { keepsChoice: true });
  }

  /** Shows the whole scene, if it has no such shot. */
  choose(shot: string): void {
    this.#select.value = shot;
    if (this.#select.selectedIndex < 0) this.#select.selectedIndex = 0;
    this.frame();
  }

  frame(): void {
    const [kind, name] = this.subject;
    const { figures } = this.playing();
    const object = kind === "follow" ? figures.objectOf(name) : undefined;
    if (!object) {
      this.view.frame();
      return;
    }
    const { center, radius } = new Box3().setFromObject(object).getBoundingSphere(new Sphere());
    const followed = new Vector3().setFromMatrixPosition(object.matrixWorld);
    this.view.frame(new Sphere(center, Math.max(2.2 * radius, 36 * figures.unit)), followed);
  }

  /** Moves the camera for this frame, unless it `isHeld`. Gives the figure that it looks from. */
  place(isHeld: boolean): Object3D | undefined {
    const [kind, name] = this.subject;
    const { figures, run } = this.playing();
    const at = this.#position(name);
    this.view.follow(kind === "follow" && !isHeld ? at : undefined);
    const lens = kind === "through" && at ? figures.objectOf(name) : undefined;
    if (lens && !isHeld) {
      this.view.lookThrough(lens, noseTurn(run.scene), this.#position(this.interest()));
    }
    return lens;
  }

  #position(name: string): Vector3 | undefined {
    const pose = this.playing().run.scene.world(name);
    return pose && new Vector3(...pose.position);
  }

  /** The camera goes on from where the lens was. */
  #stepOut(): void {
    const [[kind, name], interest] = [this.subject, this.interest()];
    if (kind !== "through") return;
    const canFollow = interest !== name && this.#position(interest);
    this.#select.value = canFollow ? `follow ${interest}` : WHOLE_SCENE;
  }
}
