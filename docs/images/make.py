#!/usr/bin/env python3
"""Makes the manual's pictures from what the real command writes to a terminal.

    pip install pillow pyte
    cargo build --release
    docs/images/make.py target/release/towline

It needs a Unix and the DejaVu Sans Mono font.
"""

import os
import pty
import subprocess
import sys
import termios
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

FOLDER = Path(__file__).parent
CELL_WIDTH, CELL_HEIGHT = 8, 16
MARGIN = 12
FOREGROUND, BACKGROUND = "#dce2f4", "#0a0d1c"
END_OF_FRAME = b"\x1b[?2026l"

TEXT = r"""
 _                     _  _
| |_   ___  __      __| |(_) _ __    ___
| __| / _ \ \ \ /\ / /| || || '_ \  / _ \
| |_ | (_) | \ V  V / | || || | | ||  __/
 \__| \___/   \_/\_/  |_||_||_| |_| \___|

  everything that follows something else
"""

# Terminals draw block and Braille glyphs themselves, to fill the cell, and so does this.
# Each is a mask of a cell's 2x4 parts, with bit 2 * row + column.
BLOCKS = {
    "▄": 0xF0, "▌": 0x55, "▂": 0xC0, "▆": 0xFC, "▘": 0x05, "▝": 0x0A, "▖": 0x50, "▗": 0xA0,
    "▞": 0x5A, "▀": 0x0F, "▐": 0xAA, "▟": 0xFA, "▙": 0xF5, "▜": 0xAF, "▛": 0x5F, "█": 0xFF,
}  # fmt: skip
BRAILLE_BITS = (0, 3, 1, 4, 2, 5, 6, 7)


def screens(command: list[str], columns: int, rows: int, text: str = "") -> Iterator[pyte.Screen]:
    """Runs a command in a pseudo-terminal and yields its screen after each frame."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (rows, columns))
    environment = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    child = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=theirs, env=environment, start_new_session=True
    )
    os.close(theirs)
    assert child.stdin
    child.stdin.write(text.encode())
    child.stdin.close()

    screen = pyte.Screen(columns, rows)
    stream = pyte.ByteStream(screen)
    unread = b""
    try:
        while chunk := read(ours):
            *frames, unread = (unread + chunk).split(END_OF_FRAME)
            for frame in frames:
                stream.feed(frame)
                yield screen
        if child.wait() != 0:
            sys.exit(f"error: {' '.join(command)} failed")
        stream.feed(unread)
        yield screen
    finally:
        os.close(ours)
        child.wait()


def read(terminal: int) -> bytes:
    try:
        return os.read(terminal, 1 << 16)
    except OSError:  # Linux's way of saying that the command has ended.
        return b""


@cache
def stencil(glyph: str) -> Image.Image:
    image = Image.new("L", (CELL_WIDTH, CELL_HEIGHT))
    pen = ImageDraw.Draw(image)
    is_braille = "\u2800" <= glyph <= "\u28ff"
    if glyph not in BLOCKS and not is_braille:
        pen.text((0, 0), glyph, fill=255, font=ImageFont.truetype("DejaVuSansMono.ttf", 13))
        return image
    side = CELL_WIDTH // 2
    for part in range(8):
        x, y = part % 2 * side, part // 2 * side
        if is_braille and ord(glyph) >> BRAILLE_BITS[part] & 1:
            pen.rectangle((x + 1, y + 1, x + side - 2, y + side - 2), fill=255)
        elif BLOCKS.get(glyph, 0) >> part & 1:
            pen.rectangle((x, y, x + side - 1, y + side - 1), fill=255)
    return image


def picture(screen: pyte.Screen) -> Image.Image:
    size = (screen.columns * CELL_WIDTH + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, BACKGROUND)
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell = screen.buffer[row][column]
            x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
            box = (x, y, x + CELL_WIDTH, y + CELL_HEIGHT)
            if cell.bg != "default":
                image.paste(f"#{cell.bg}", box)
            if cell.data.strip():
                color = FOREGROUND if cell.fg == "default" else f"#{cell.fg}"
                image.paste(color, box, stencil(cell.data))
    return image


def view(towline: str, scene: str) -> None:
    command = [towline, "view", scene, "--ticks", "330"]
    picture(next(screens(command, 120, 32))).save(FOLDER / f"{scene}.png", optimize=True)


def flight(towline: str) -> None:
    flags = "--seed 4 --frame-rate 0 --ride-frames 60 --anchor-text c --canvas-width 0"
    command = [towline, "flight", *flags.split(), "--canvas-height", "19"]
    frames = [picture(screen) for screen in screens(command, 76, 20, TEXT)]
    # A third of the 60 frames a second, after a pause on the text.
    frames = [frames[-1], *frames[:-1:3]]
    width, height = frames[0].size
    sample = Image.new("RGB", (width, height * len(frames[::8])))
    for index, frame in enumerate(frames[::8]):
        sample.paste(frame, (0, height * index))
    # One palette for all, so that the file holds only what changes.
    palette = sample.quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [1500] + [50] * len(rest)
    first.save(FOLDER / "flight.gif", save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for name in ("convoy", "chase", "railway"):
        view(sys.argv[1], name)
    flight(sys.argv[1])
