// A command as numbers, which spares a frame the writing and reading of JSON. See `commands.rs`.

import { isData } from "./plain.js";

interface Receiver {
  set_word(number: number, word: string): void;
  run_tokens(numbers: Float64Array): boolean;
}

const [NULL, FLAG, NUMBER, TEXT, LIST, OBJECT] = [0, 1, 2, 3, 4, 5];
const [MOST_TOKENS, MOST_WORDS] = [128, 1 << 14];

const numbers = new Float64Array(2 * MOST_TOKENS);
/** A view for each length, as making one takes longer than the rest. */
const views: Float64Array[] = [];

export class Tokens {
  readonly #receiver: Receiver;
  readonly #words = new Map<string, number>();
  #length = 0;

  constructor(receiver: Receiver) {
    this.#receiver = receiver;
  }

  /** False if nothing has been done, and the command must be given as JSON. */
  run(command: unknown): boolean {
    if (typeof command !== "object" || command === null) return false;
    const { op, node } = command as Record<string, unknown>;
    if (op === "spawn") return false;
    if (this.#words.size > MOST_WORDS) this.#words.clear();
    this.#length = 0;
    if (!(this.#value(op) && this.#value(node) && this.#object(command, true))) return false;
    views[this.#length] ??= numbers.subarray(0, this.#length);
    return this.#receiver.run_tokens(views[this.#length] as Float64Array);
  }

  #value(value: unknown): boolean {
    // Adding 0 turns −0 into 0, as JSON does.
    if (typeof value === "number") return this.#push(NUMBER, value + 0);
    if (typeof value === "string") return this.#push(TEXT, this.#word(value));
    if (typeof value === "boolean") return this.#push(FLAG, Number(value));
    if (value === null) return this.#push(NULL, 0);
    if (!Array.isArray(value)) return typeof value === "object" && this.#object(value, false);
    return this.#push(LIST, value.length) && value.every((item) => this.#value(item));
  }

  #object(object: object, isCommand: boolean): boolean {
    const count = this.#length + 1;
    if (!(isData(object) && this.#push(OBJECT, 0))) return false;
    for (const key of Object.keys(object)) {
      const value = (object as Record<string, unknown>)[key];
      if (value === undefined || (isCommand && (key === "op" || key === "node"))) continue;
      if (!(this.#value(key) && this.#value(value))) return false;
      numbers[count] = (numbers[count] as number) + 1;
    }
    return true;
  }

  #push(kind: number, value: number): boolean {
    if (this.#length === numbers.length) return false;
    numbers[this.#length++] = kind;
    numbers[this.#length++] = value;
    return true;
  }

  #word(word: string): number {
    let number = this.#words.get(word);
    if (number === undefined) {
      number = this.#words.size;
      this.#words.set(word, number);
      this.#receiver.set_word(number, word);
    }
    return number;
  }
}
