//! `towline view`: plays a scene in the terminal.

mod bars;
mod figures;
mod player;
mod warnings;

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;
use clap::value_parser;
use towline_io::{Stage, limits};
use towline_term::{Canvas, Colors};

use self::player::Player;
use self::warnings::Warnings;
use crate::output;
use crate::terminal::{self, Input, Pace, Screen, Session};

const FRAME_RATE: u32 = 60;
/// Until this much has come down a pipe, its writer may be reading the keys, as `cat` and `ssh` do.
const TYPABLE_BYTES: u64 = 1 << 16;
const STANDARD_INPUT: &str = "standard input";
const SIDES: std::ops::RangeInclusive<i64> = 1..=Canvas::MAX_SIDE as i64;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  towline view convoy
  towline view scene.json --fit --links
  towline view railway --through Engine
  towline view convoy --ticks 600 --width 100 --height 30 > frame.txt

Keys:
  space  pause      .    one tick     [ ]  slower, faster    r  restart
  arrows orbit      + -  zoom         c    next camera       q  quit
  l      links      t    trails       n    names             e  look through

If the output is not a terminal, one plain frame is printed.")]
pub(crate) struct Args {
    /// A scene file, - for standard input, or a built-in scene such as convoy
    scene: PathBuf,
    /// Start this many ticks into the scene
    #[arg(long, value_name = "N", default_value_t = 0)]
    ticks: u64,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// Chase this entity [default: the first tug that leads a convoy, or a lone character]
    #[arg(long, value_name = "NAME", conflicts_with = "fit")]
    chase: Option<String>,
    /// Look through this entity [default: the one that blends or has a boom]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["fit", "chase"])]
    through: Option<String>,
    /// Keep the whole scene in the picture
    #[arg(long)]
    fit: bool,
    /// Draw a line from each entity to its parent
    #[arg(long)]
    links: bool,
    /// Do not draw where things have been
    #[arg(long)]
    no_trails: bool,
    /// Use no colour, as NO_COLOR does
    #[arg(long)]
    no_color: bool,
    /// Columns of the plain frame
    #[arg(long, value_name = "N", default_value_t = terminal::USUAL_SIZE.0, value_parser = value_parser!(u16).range(SIDES))]
    width: u16,
    /// Rows of the plain frame
    #[arg(long, value_name = "N", default_value_t = terminal::USUAL_SIZE.1, value_parser = value_parser!(u16).range(SIDES))]
    height: u16,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let warnings = Warnings::default();
    if terminal::can_animate() {
        let (stage, mut session) = open(&args.scene, &warnings)?;
        let mut player = Player::new(stage, &args, terminal::colors(args.no_color), &warnings)?;
        if !warnings.list().is_empty() {
            session.outside_picture(|| warnings.report());
        }
        return play(&mut player, &mut session);
    }
    let player = Player::new(Stage::open(&args.scene)?, &args, Colors::None, &warnings);
    warnings.report();
    let mut player = player?;
    let mut out = output::stdout();
    for row in player.picture(args.width, args.height).rows() {
        writeln!(out, "{}", row.trim_end())?;
    }
    Ok(out.flush()?)
}

/// Loads the scene with the session already open, so that the user can quit meanwhile.
fn open(scene: &Path, warnings: &Warnings) -> anyhow::Result<(Stage, Session)> {
    let open_session = || Session::open(Screen::Full, warnings.clone());
    if scene.as_os_str() != "-" {
        let session = open_session()?;
        return Ok((Stage::open(scene)?, session));
    }
    let (mut input, mut bytes) = (io::stdin().take(limits::FILE_BYTES + 1), Vec::new());
    let mut read = |most| {
        let outcome = input.by_ref().take(most).read_to_end(&mut bytes);
        outcome.with_context(|| format!("{STANDARD_INPUT}: cannot be read"))
    };
    let is_typed = io::stdin().is_terminal();
    read(if is_typed { u64::MAX } else { TYPABLE_BYTES })?;
    let session = open_session()?;
    if !is_typed {
        read(u64::MAX)?;
    }
    let stage = Stage::from_bytes(bytes, STANDARD_INPUT, Some(Path::new(".")))?;
    Ok((stage, session))
}

fn play(player: &mut Player, session: &mut Session) -> anyhow::Result<()> {
    let mut pace = Pace::new(FRAME_RATE);
    let mut last_frame = Instant::now();
    let mut has_changed = true;
    loop {
        if std::mem::take(&mut has_changed) {
            session.show(player.screen(session.size()));
        }
        let deadline = pace.next_deadline();
        while let Some(input) = session.wait(deadline) {
            match input {
                Input::Stop => return Ok(()),
                Input::Key(key) => player.press(key)?,
                Input::Redraw => {}
            }
            has_changed = true;
        }
        let previous = std::mem::replace(&mut last_frame, Instant::now());
        has_changed |= player.advance(last_frame - previous)?;
    }
}
