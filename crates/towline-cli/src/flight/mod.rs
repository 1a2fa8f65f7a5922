//! `towline flight`: the text effect.

mod input;

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::bail;
use clap::value_parser;
use serde_json::json;
use towline_term::{Anchor, Canvas, Colors, Flight, FlightOptions, Frame, Layout, TextOptions};

use crate::output;
use crate::terminal::{self, Input, OnExit, Pace, Screen, Session};

pub(crate) const EXAMPLES: &str = "\
Examples:
  ls -l | towline flight
  echo 'Hello, world' | towline flight --canvas-width 0 --canvas-height 0 --anchor-text c
  towline flight --input-file notes.txt --wrap-text --ride-frames 30
  towline flight --frames-json --seed 1 < notes.txt > frames.jsonl

q or Esc skips to the end. If the output is not a terminal, only the final text is printed.";

const SIDES: std::ops::RangeInclusive<i64> = -1..=Canvas::MAX_SIDE as i64;
const ANCHORS: [&str; 9] = ["n", "ne", "e", "se", "s", "sw", "w", "nw", "c"];

// No field has a default, so that flags before and after the word `flight` can be merged.
#[derive(clap::Args, Default, PartialEq)]
pub(crate) struct Args {
    /// Read the text from this file instead of standard input
    #[arg(short, long, value_name = "FILE")]
    input_file: Option<PathBuf>,
    /// Columns to play in: -1 fits the text, 0 the terminal [default: -1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = value_parser!(i16).range(SIDES))]
    canvas_width: Option<i16>,
    /// Rows to play in: -1 fits the text, 0 the terminal [default: -1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = value_parser!(i16).range(SIDES))]
    canvas_height: Option<i16>,
    /// Where the text sits on the canvas [default: sw]
    #[arg(long, value_name = "WHERE", ignore_case = true, value_parser = ANCHORS)]
    anchor_text: Option<String>,
    /// Frames a second; 0 is as fast as possible [default: 60]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    frame_rate: Option<u32>,
    /// Play the same flight every time [default: random]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<u64>,
    /// Use no colour, as NO_COLOR does
    #[arg(long)]
    no_color: bool,
    /// Columns between tab stops [default: 4]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = value_parser!(u8).range(1..))]
    tab_width: Option<u8>,
    /// Wrap long lines instead of cropping them
    #[arg(long)]
    wrap_text: bool,
    /// Frames that the text rides the cube [default: 120]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    ride_frames: Option<u32>,
    /// Print every frame as a line of JSON, without waiting
    #[arg(long)]
    frames_json: bool,
}

impl Args {
    /// These flags, with `earlier` ones where they say nothing.
    pub(crate) fn or(self, earlier: Self) -> Self {
        Self {
            input_file: self.input_file.or(earlier.input_file),
            canvas_width: self.canvas_width.or(earlier.canvas_width),
            canvas_height: self.canvas_height.or(earlier.canvas_height),
            anchor_text: self.anchor_text.or(earlier.anchor_text),
            frame_rate: self.frame_rate.or(earlier.frame_rate),
            seed: self.seed.or(earlier.seed),
            no_color: self.no_color || earlier.no_color,
            tab_width: self.tab_width.or(earlier.tab_width),
            wrap_text: self.wrap_text || earlier.wrap_text,
            ride_frames: self.ride_frames.or(earlier.ride_frames),
            frames_json: self.frames_json || earlier.frames_json,
        }
    }

    /// With no terminal, a canvas that should fit it fits the text.
    fn text_options(&self, terminal: Option<(u16, u16)>) -> TextOptions {
        let terminal = terminal.map(|(w, h)| (w.min(Canvas::MAX_SIDE), h.min(Canvas::MAX_SIDE)));
        let side = |asked: Option<i16>, room: Option<u16>| match asked? {
            0 => room,
            length => u16::try_from(length).ok(),
        };
        let anchor = self.anchor_text.as_deref().unwrap_or_default();
        let mut options = TextOptions::default()
            .width(side(self.canvas_width, terminal.map(|size| size.0)))
            .height(side(self.canvas_height, terminal.map(|size| size.1)))
            .anchor(anchor.parse::<Anchor>().unwrap_or_default())
            .wrap(self.wrap_text);
        if let Some(columns) = self.tab_width {
            options = options.tab_width(columns);
        }
        terminal.map_or(options, |(w, h)| options.within(w.into(), h.into()))
    }

    fn flight_options(&self, colors: Colors) -> FlightOptions {
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(0));
        let options = FlightOptions::default().seed(seed).colors(colors);
        self.ride_frames
            .map_or(options, |frames| options.ride_frames(frames))
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (text, name) = input::read(args.input_file.as_deref())?;
    let is_live = !args.frames_json && terminal::can_animate();
    let mut options = args.text_options(is_live.then(terminal::size));
    if !is_live && !args.frames_json {
        // Nothing is drawn, so no text is too large.
        options = options.within(usize::MAX, usize::MAX);
    }
    let layout = Layout::new(&text, options);
    if layout.text_size().0 == 0 {
        bail!("{name} has no text to fly");
    }
    if is_live {
        return play(&args, &text, layout);
    }
    warn_if_cropped(&layout);
    let mut out = output::stdout();
    if args.frames_json {
        let flight = Flight::new(&layout, args.flight_options(Colors::None))?;
        write_frames(flight, &mut out)?;
    } else {
        for row in layout.rows() {
            writeln!(out, "{row}")?;
        }
    }
    Ok(out.flush()?)
}

/// However a flight ends, the text is left whole.
struct FinalText(Arc<Layout>, FlightOptions);

impl OnExit for FinalText {
    fn last_frame(&self) -> Option<Frame> {
        Some(Flight::last_frame(&self.0, self.1))
    }

    /// Only now, because a canvas as tall as the terminal would push the warning out of sight.
    fn after_exit(&self) {
        warn_if_cropped(&self.0);
    }
}

fn play(args: &Args, text: &str, layout: Layout) -> anyhow::Result<()> {
    let options = args.flight_options(terminal::colors(args.no_color));
    let mut layout = Arc::new(layout);
    let mut session = Session::open(Screen::Inline, FinalText(layout.clone(), options))?;
    let mut flight = Flight::new(&layout, options)?;
    let mut pace = Pace::new(args.frame_rate.unwrap_or(60));
    while !flight.is_over() {
        session.show(flight.draw());
        let deadline = pace.next_deadline();
        let mut is_resized = false;
        while let Some(input) = session.wait(deadline) {
            match input {
                Input::Stop => return Ok(()),
                Input::Redraw => is_resized = true,
                Input::Key(_) => {}
            }
        }
        // Once for a whole burst of resizes, since each replays the flight so far.
        if is_resized {
            let resized = Layout::new(text, args.text_options(Some(session.size())));
            if resized != *layout {
                layout = Arc::new(resized);
                session.set_on_exit(FinalText(layout.clone(), options));
                flight.lay_out(&layout)?;
            }
        }
        flight.step()?;
    }
    Ok(())
}

fn write_frames(mut flight: Flight, out: &mut impl Write) -> anyhow::Result<()> {
    loop {
        let (frame, rows) = (flight.frame(), Vec::from_iter(flight.draw().rows()));
        output::write_json(out, &json!({ "frame": frame, "rows": rows }))?;
        if flight.is_over() {
            return Ok(());
        }
        flight.step()?;
    }
}

fn warn_if_cropped(layout: &Layout) {
    let ((columns, rows), (width, height)) = (layout.text_size(), layout.size());
    if layout.cropped() > 0 {
        let hint = if columns > width && width > 1 {
            "; --wrap-text wraps long lines"
        } else {
            ""
        };
        output::warn(format_args!(
            "the text is {columns}x{rows} and was cropped to {width}x{height}{hint}"
        ));
    }
}
