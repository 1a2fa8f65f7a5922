// The panel that plays a model's clips, and hangs a prop on any of its bones.

import type { Scene } from "towline-wasm";
import type { Playing } from "./hand.js";
import { element, setOptions } from "./page.js";

const PROP = "Hung baton";

export class BonePanel {
  readonly #panel = element("bones", HTMLElement);
  readonly #wearer = element("wearer", HTMLSelectElement);
  readonly #clip = element("clip", HTMLSelectElement);
  readonly #bone = element("bone", HTMLSelectElement);
  #listed = "";

  constructor(
    readonly playing: () => Playing,
    attempt: (action: () => void) => void,
  ) {
    const onChange = (select: HTMLSelectElement, edit: (scene: Scene) => void) =>
      select.addEventListener("change", () => attempt(() => playing().run.change(edit)));
    this.#wearer.addEventListener("change", () => this.refresh());
    onChange(this.#clip, (scene) => this.#play(scene));
    onChange(this.#bone, (scene) => this.#hang(scene));
  }

  /** The run has started anew, with the file's own clips. */
  reset(): void {
    this.#listed = "";
  }

  refresh(): void {
    const { scene, entities } = this.playing().figures;
    const wearers = entities.filter(({ model }) => model).slice(0, 200);
    this.#panel.hidden = wearers.length === 0;
    setOptions(
      this.#wearer,
      wearers.map(({ name }) => [name, name]),
    );
    const wearer = wearers.find(({ name }) => name === this.#wearer.value);
    const listed = JSON.stringify([wearer?.node, wearer?.model]);
    if (wearer && listed !== this.#listed) {
      const { bones = [], clips = [] } = scene.model(wearer.node) ?? {};
      const numbered = (list: readonly { name: string | null }[], kind: string) =>
        list.map(({ name }, index): [string, string] => [`${index}`, name || `${kind} ${index}`]);
      setOptions(this.#clip, [["", "the scene’s"], ...numbered(clips, "clip")]);
      setOptions(this.#bone, [["", "no bone"], ...numbered(bones, "node")]);
      this.#clip.value = this.#bone.value = "";
      this.#clip.options[0]?.toggleAttribute("disabled", true);
    }
    this.#listed = listed;
    if (!scene.has(PROP)) this.#bone.value = "";
  }

  #play(scene: Scene): void {
    scene.run({ op: "play", node: this.#wearer.value, clip: Number(this.#clip.value), fade: 0.3 });
  }

  #hang(scene: Scene): void {
    if (scene.has(PROP)) scene.despawn(PROP);
    const bone = scene.bones(this.#wearer.value)[Number.parseInt(this.#bone.value, 10)];
    if (bone === undefined) return;
    const prop = scene.spawn(PROP, {
      Transform: {},
      // Without the model's scale, it has one size on a model in metres or in centimetres.
      Parent: { entity: this.#wearer.value, inherit: ["position", "rotation"] },
      Renderable: { shape: "baton", radius: 9 * this.playing().figures.unit, color: "#45e6c3" },
    });
    scene.setParent(prop, bone);
  }
}
