/**
 * One library's way of doing a frame.
 * @typedef {object} Contender
 * @property {(frame: number) => void} frame
 * @property {() => ArrayLike<number>} result Every world matrix, in one order for all.
 */

const ROUNDS = 7;
const TURN_MS = 30;

/**
 * The median milliseconds of a frame for each. They take turns, do the same frames, and must agree.
 * @type {(contenders: Contender[], tolerance: number) => number[]}
 */
export function race(contenders, tolerance) {
  let next = 0;
  const round = (/** @type {number} */ frames) => {
    next += frames;
    return contenders.map(({ frame }) => {
      const start = performance.now();
      for (let number = next - frames; number < next; number++) frame(number);
      return (performance.now() - start) / frames;
    });
  };
  // The first frames are the compiler's.
  const frames = Math.ceil(TURN_MS / Math.min(...[2, 2, 2].flatMap(round)));
  const rounds = Array.from({ length: ROUNDS + 1 }, () => round(frames)).slice(1);

  const [first = [], ...others] = contenders.map(({ result }) => Array.from(result()));
  const size = first.reduce((most, number) => Math.max(most, Math.abs(number)), 0);
  for (const other of others) {
    const agrees = (/** @type {number} */ number, /** @type {number} */ place) =>
      Math.abs(number - (other[place] ?? NaN)) <= tolerance * size;
    if (size === 0 || other.length !== first.length || !first.every(agrees)) {
      throw new Error("the libraries' matrices disagree");
    }
  }
  const median = (/** @type {number} */ place) =>
    rounds.map((times) => times[place] ?? NaN).sort((a, b) => a - b)[ROUNDS >> 1] ?? NaN;
  return contenders.map((_, place) => median(place));
}
