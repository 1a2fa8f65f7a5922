// The panel that plays a model's clips, and hangs a prop on its bones.

import type { Format, Handle, Scene } from "towline-wasm";
import { element, setOptions } from "./page.js";
import type { Changeable } from "./playing.js";
import { type Change, Script } from "./script.js";

const PROP = "Hung baton";
const MOST_WEARERS = 200;

export class BonePanel {
  readonly #panel = element("bones", HTMLElement);
  readonly #wearer = element("wearer", HTMLSelectElement);
  readonly #clip = element("clip", HTMLSelectElement);
  readonly #bone = element("bone", HTMLSelectElement);
  #listed: { scene: Scene; key: string } | undefined;
  #clipNames: string[] = [];

  constructor(readonly player: Changeable) {
    this.#wearer.addEventListener("change", () => this.refresh());
    this.#clip.addEventListener("change", () => this.#play(Number(this.#clip.value)));
    this.#bone.addEventListener("change", () => this.#hang(this.#bone.value));
  }

  /** Shows what is so at this tick. */
  refresh(): void {
    const { scene, entities } = this.player.playing.figures;
    const wearers = entities.filter(({ model }) => model).slice(0, MOST_WEARERS);
    this.#panel.hidden = wearers.length === 0;
    setOptions(
      this.#wearer,
      wearers.map(({ name }) => [name, name]),
    );
    const wearer = wearers.find(({ name }) => name === this.#wearer.value);
    if (!wearer) return;
    const key = JSON.stringify([wearer.node, wearer.model]);
    if (this.#listed?.scene !== scene || this.#listed.key !== key) this.#list(scene, wearer.node);
    this.#listed = { scene, key };

    const clip = this.player.script.clipAt(wearer.name, scene.tick) ?? -1;
    const index = typeof clip === "number" ? clip : this.#clipNames.indexOf(clip);
    show(this.#clip, index < 0 ? "" : `${index}`);
    const prop = entities.find(({ name }) => name === PROP);
    show(this.#bone, (prop?.parent === wearer.name && prop.socket) || "");
  }

  #list(scene: Scene, wearer: Handle): void {
    const { bones = [], clips = [] } = scene.model(wearer) ?? {};
    this.#clipNames = clips.map(({ name }) => name);
    this.#clip.replaceChildren(option("none", "", false));
    for (const [index, { name, duration }] of clips.entries()) {
      this.#clip.add(option(name || `clip ${index}`, `${index}`, duration !== null));
    }
    // A text can name a bone only by a name that leads to it.
    const nodes = bones.map(() => wearer);
    const worlds = scene.matrices({
      nodes,
      bones: [...bones.keys()],
      into: new Float64Array(16 * bones.length),
    });
    const offered = new Set<string>();
    this.#bone.replaceChildren(option("no bone", "", true));
    for (const [index, { name }] of bones.entries()) {
      const isThere = (number: number, entry: number) =>
        Math.abs(number - (worlds[16 * index + entry] ?? 0)) < 1e-9;
      const isSocket =
        !!name && !offered.has(name) && (scene.socket(wearer, name)?.every(isThere) ?? true);
      if (isSocket) offered.add(name);
      const label = `node ${index} (${name ? `a second ${name}` : "no name"})`;
      this.#bone.add(isSocket ? option(name, name, true) : option(label, "", false));
    }
  }

  #play(index: number): void {
    const [node, name] = [this.#wearer.value, this.#clipNames[index]];
    const clip = name && this.#clipNames.indexOf(name) === index ? name : index;
    this.#write(
      (tick) => ({ tick, op: "play", node, clip, fade: 0.3 }),
      (later) => later.node === node && later.op === "play",
    );
  }

  #hang(socket: string): void {
    const { run, figures } = this.player.playing;
    const radius = Number((9 * figures.unit).toPrecision(2));
    const components = {
      Transform: {},
      // Without the model's scale, it has one size on a model in metres or in centimetres.
      Parent: { entity: this.#wearer.value, socket, inherit: ["position", "rotation"] },
      Renderable: { shape: "baton", radius, color: "#45e6c3" },
    } satisfies Format.Components;
    const node = PROP;
    const change = (tick: number): Change => {
      if (!socket) return { tick, op: "despawn", node };
      if (!run.scene.has(PROP)) return { tick, op: "spawn", node, components };
      return { tick, op: "set", node, components: { Parent: components.Parent } };
    };
    this.#write(change, (later) => later.node === PROP);
  }

  /** Writes a command for the next tick, in place of the choices that were to come from then on. */
  #write(changeAt: (tick: number) => Change, isReplaced: (later: Change) => boolean): void {
    const tick = this.player.playing.run.scene.tick + 1;
    const isWritten = this.player.rewrite((script) => {
      const rest = script.without((change) => change.tick >= tick && isReplaced(change));
      return new Script(rest).with([changeAt(tick)]);
    });
    if (isWritten) this.player.showAnswer();
  }
}

function option(label: string, value: string, isEnabled: boolean): HTMLOptionElement {
  return Object.assign(new Option(label, value), { disabled: !isEnabled });
}

/** Leaves a menu that is right alone, as the user may have it open. */
function show(select: HTMLSelectElement, value: string): void {
  if (select.value !== value || select.selectedIndex < 0) select.value = value;
}
