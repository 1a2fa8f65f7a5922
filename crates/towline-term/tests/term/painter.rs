use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::style::Color;
use ratatui_core::widgets::Widget;
use towline_term::{
    Canvas, Colors, Flight, FlightOptions, Frame, Layout, Painter, Rgb, TextOptions,
};

fn painted(painter: &mut Painter, frame: &Frame) -> String {
    let mut bytes = Vec::new();
    painter.paint(frame, &mut bytes);
    String::from_utf8(bytes).unwrap()
}

fn emulated(color: Color) -> vt100::Color {
    match color {
        Color::Rgb(r, g, b) => vt100::Color::Rgb(r, g, b),
        Color::Indexed(index) => vt100::Color::Idx(index),
        _ => vt100::Color::Default,
    }
}

#[test]
fn a_terminal_shows_what_the_widget_draws_on_every_frame() {
    let options = TextOptions::default().width(30).height(12);
    let layout = Layout::new("猫と犬 e\u{301}té 漢字かな\nwide 船 and narrow", options);
    for colors in [Colors::True, Colors::Ansi256, Colors::Ansi16, Colors::None] {
        let options = FlightOptions::default().ride_frames(5).colors(colors);
        let mut flight = Flight::new(&layout, options).unwrap();
        let (mut painter, mut terminal) = (Painter::new(), vt100::Parser::new(13, 30, 0));
        // From the bottom row, so that it has to scroll to make room.
        terminal.process(b"\x1b[12Hprompt\r\n");
        while !flight.is_over() {
            flight.step().unwrap();
            terminal.process(painted(&mut painter, flight.draw()).as_bytes());
            let mut buffer = Buffer::empty(Rect::new(0, 1, 30, 12));
            (&mut flight).render(buffer.area, &mut buffer);
            for at in buffer.area.positions() {
                let (shown, wanted) = (terminal.screen().cell(at.y, at.x).unwrap(), &buffer[at]);
                assert_eq!(shown.contents().trim(), wanted.symbol().trim());
                if !shown.is_wide_continuation() {
                    assert_eq!(shown.bgcolor(), emulated(wanted.bg));
                }
                if wanted.symbol() != " " {
                    assert_eq!(shown.fgcolor(), emulated(wanted.fg));
                }
            }
            assert_eq!(terminal.screen().cursor_position(), (1, 0));
        }
        assert!(terminal.screen().contents().starts_with("prompt\n"));
    }
}

#[test]
fn only_changed_cells_are_written() {
    let (mut canvas, mut painter) = (Canvas::new(200, 3, Colors::None), Painter::new());
    let frame = canvas.finish();
    frame.print(120, 2, "towline", Rgb(0, 0, 0));
    painted(&mut painter, frame);
    assert_eq!(painted(&mut painter, frame), "");
    frame.print(120, 2, "towLIne", Rgb(0, 0, 0));
    assert_eq!(painted(&mut painter, frame), "\x1b[2B\x1b[124GLI\x1b[2A\r");
}

#[test]
fn each_depth_of_colour_uses_only_its_own_codes() {
    for (colors, color, code) in [
        (Colors::True, Rgb(255, 135, 0), "38;2;255;135;0"),
        // 16 + 36 × 5 + 6 × 2 in xterm's cube, and its grey of 8 + 10 × 11.
        (Colors::Ansi256, Rgb(255, 135, 0), "38;5;208"),
        (Colors::Ansi256, Rgb(118, 118, 118), "38;5;243"),
        (Colors::Ansi16, Rgb(255, 230, 40), "93"),
        (Colors::Ansi16, Rgb(20, 30, 120), "34"),
    ] {
        let mut canvas = Canvas::new(1, 1, colors);
        let frame = canvas.finish();
        frame.print(0, 0, "x", color);
        let codes = painted(&mut Painter::new(), frame);
        assert!(
            codes.ends_with(&format!("\x1b[{code}mx\x1b[m\r")),
            "{codes:?}"
        );
    }
}

#[test]
fn a_frame_from_another_canvas_is_not_mistaken_for_the_last() {
    let mut painter = Painter::new();
    for cluster in ["e\u{301}", "a\u{308}"] {
        let mut canvas = Canvas::new(1, 1, Colors::None);
        let frame = canvas.finish();
        frame.print(0, 0, cluster, Rgb(0, 0, 0));
        assert!(painted(&mut painter, frame).contains(cluster));
    }
}
