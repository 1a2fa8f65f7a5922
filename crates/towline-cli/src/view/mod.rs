//! `towline view`: plays a scene in the terminal.

mod bars;
mod cast;
mod player;

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use clap::value_parser;
use crossterm::event::KeyCode;
use towline_io::Stage;
use towline_term::{Canvas, Colors};

use self::player::Player;
use crate::output;
use crate::terminal::{self, Input, Pace, Screen, Session};

const FRAME_RATE: u32 = 60;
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
    let is_live = terminal::can_animate();
    let colors = if is_live {
        terminal::colors(args.no_color)
    } else {
        Colors::None
    };
    let mut player = Player::new(Stage::open(&args.scene)?, &args, colors)?;
    let outcome = (0..args.ticks).try_for_each(|_| player.tick());
    player.report_warnings();
    outcome?;

    if is_live {
        let mut session = Session::open(Screen::Full)?;
        let outcome = play(&mut player, &mut session);
        // Those raised meanwhile would have gone with the alternate screen.
        session.close(|| player.report_warnings());
        return outcome;
    }
    let mut out = output::stdout();
    for row in player.picture(args.width, args.height).rows() {
        writeln!(out, "{}", row.trim_end())?;
    }
    Ok(out.flush()?)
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
                Input::Stop | Input::Key(KeyCode::Char('q' | 'Q') | KeyCode::Esc) => return Ok(()),
                Input::Key(key) => player.press(key)?,
                Input::Redraw => {}
            }
            has_changed = true;
        }
        let previous = std::mem::replace(&mut last_frame, Instant::now());
        has_changed |= player.advance(last_frame - previous)?;
    }
}
