/** Why towline refused a call. The message is the one that the `towline` command prints. */
export class TowlineError extends Error {
  override readonly name = "TowlineError";
  /** Where in a scene's text the fault is, counted from 1. */
  readonly line: number | undefined;
  /** Counted from 1, in characters. */
  readonly column: number | undefined;

  constructor(message: string, line?: number, column?: number) {
    super(message);
    this.line = line;
    this.column = column;
  }
}
