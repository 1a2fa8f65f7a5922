import type { Figures } from "./figures.js";
import type { Run } from "./run.js";
import type { Script } from "./script.js";

/** The scene on the screen. */
export interface Playing {
  run: Run;
  figures: Figures;
}

/** What a control that changes the scene needs of the player. */
export interface Changeable {
  readonly playing: Playing;
  /** The text that is playing. */
  readonly script: Script;
  /** Edits the scene's text and runs it again. False, with a notice, if that cannot be done. */
  rewrite(edit: (script: Script) => string): boolean;
  /** Lets a little time pass even in a pause, since fades, aims and damping need it to answer. */
  showAnswer(): void;
}
