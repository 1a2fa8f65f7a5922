"""Plays terminaltexteffects' `scattered` on a file, unthrottled, to standard output.

Prints the number of frames and the milliseconds of set-up and of play on standard error.
"""

import sys
import time
from pathlib import Path

from terminaltexteffects.effects.effect_scattered import Scattered


def main() -> None:
    effect = Scattered(Path(sys.argv[1]).read_text(encoding="utf-8"))
    effect.terminal_config.frame_rate = 0
    effect.terminal_config.ignore_terminal_dimensions = True

    start = time.perf_counter()
    with effect.terminal_output() as terminal:
        frames = iter(effect)
        ready = time.perf_counter()
        count = 0
        for frame in frames:
            terminal.print(frame)
            count += 1
    end = time.perf_counter()
    print(count, (ready - start) * 1e3, (end - ready) * 1e3, file=sys.stderr)


if __name__ == "__main__":
    main()
