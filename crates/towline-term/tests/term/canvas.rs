use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::style::Color;
use ratatui_core::widgets::Widget;
use towline::glam::{DAffine3, DVec3, dvec3};
use towline::math::Rng;
use towline_term::{Camera, Canvas, Colors, Frame, Light, Rgb, Shape};

use crate::{extent, rows};

const RED: Rgb = Rgb(200, 0, 0);
const BLUE: Rgb = Rgb(0, 0, 200);

fn at(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(dvec3(x, y, z))
}

fn buffer(frame: &Frame) -> Buffer {
    let (width, height) = frame.size();
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    frame.render(buffer.area, &mut buffer);
    buffer
}

#[test]
fn a_square_on_the_text_plane_is_twice_as_many_columns_as_rows() {
    let mut canvas = Canvas::new(40, 20, Colors::None);
    canvas.shape(Shape::cuboid([8.0; 3]), at(0.0, 0.0, -8.0), RED);
    assert_eq!(extent(canvas.finish()), Some([12, 27, 6, 13]));
}

#[test]
fn twice_as_far_is_half_as_large() {
    let mut canvas = Canvas::new(40, 20, Colors::None);
    canvas.shape(Shape::cuboid([8.0; 3]), at(0.0, 0.0, -128.0), RED);
    assert_eq!(extent(canvas.finish()), Some([16, 23, 8, 11]));
}

#[test]
fn right_is_plus_x_and_up_is_plus_y() {
    let canvas = Canvas::new(40, 20, Colors::None);
    assert_eq!(canvas.cell_of([5.5, 7.0, 0.0]), Some((25, 6)));
    assert_eq!(canvas.cell_of([20.5, 0.0, 0.0]), None);
    assert_eq!(canvas.cell_of([0.0, 0.0, 130.0]), None);
}

#[test]
fn the_nearer_shape_wins_in_either_order() {
    for order in [[(0.0, RED), (-20.0, BLUE)], [(-20.0, BLUE), (0.0, RED)]] {
        let mut canvas = Canvas::new(40, 20, Colors::True);
        for (z, color) in order {
            canvas.shape(Shape::cuboid([6.0; 3]), at(0.0, 0.0, z), color);
        }
        let centre = buffer(canvas.finish())[(20, 10)].bg;
        assert!(matches!(centre, Color::Rgb(150.., _, ..60)), "{centre}");
    }
}

#[test]
fn a_sphere_is_brightest_toward_each_named_light() {
    let corners = [(14, 6), (25, 6), (14, 13), (25, 13)];
    let names = ["upper left", "Upper-Right", "lower_left", "lowerRight"];
    for (name, lit) in names.into_iter().zip(corners) {
        let mut canvas = Canvas::new(40, 20, Colors::None);
        canvas.set_light(name.parse().unwrap());
        canvas.shape(Shape::sphere(14.0), DAffine3::IDENTITY, RED);
        let rows = rows(canvas.finish());
        let level = |(x, y): (usize, usize)| ".:-=+*#%@".find(&rows[y][x..=x]).unwrap();
        assert!(
            corners.iter().all(|&c| c == lit || level(c) < level(lit)),
            "{name}"
        );
    }
    let expected = dvec3(-0.5, 0.6, 1.0) / 1.61_f64.sqrt();
    assert!(Light::UPPER_LEFT.direction().abs_diff_eq(expected, 1e-12));
}

#[test]
fn a_mirrored_box_looks_like_the_box() {
    let draw = |scale: DVec3| {
        let mut canvas = Canvas::new(40, 20, Colors::None);
        let matrix = DAffine3::from_rotation_y(0.6) * DAffine3::from_scale(scale);
        canvas.shape(Shape::cuboid([8.0; 3]), matrix, RED);
        rows(canvas.finish())
    };
    assert_eq!(draw(dvec3(-1.0, 1.0, 1.0)), draw(DVec3::ONE));
}

#[test]
fn a_floor_that_passes_under_the_camera_is_cut_and_not_lost() {
    let mut canvas = Canvas::new(40, 20, Colors::None);
    canvas.shape(Shape::plane(1e5, 1e5), at(0.0, -10.0, 0.0), RED);
    assert_eq!(extent(canvas.finish()), Some([0, 39, 10, 19]));
}

#[test]
fn nothing_behind_the_camera_is_drawn() {
    let mut canvas = Canvas::new(40, 20, Colors::None);
    canvas.shape(Shape::sphere(5.0), at(0.0, 0.0, 140.0), RED);
    canvas.line([-5.0, 0.0, 130.0], [5.0, 0.0, 130.0], RED);
    canvas.dot([0.0, 0.0, 121.0], RED);
    assert_eq!(extent(canvas.finish()), None);
}

#[test]
fn a_line_is_braille_and_a_shape_hides_it() {
    let mut canvas = Canvas::new(8, 1, Colors::None);
    canvas.line([-1e12, 0.75, 0.0], [1e12, 0.75, 0.0], RED);
    canvas.set_light(Light::FRONT);
    canvas.shape(Shape::cuboid([2.0, 2.0, 0.5]), at(0.0, 0.0, 1.0), RED);
    assert_eq!(rows(canvas.finish()), ["⠉⠉@@@@⠉⠉"]);
}

#[test]
fn any_numbers_on_any_canvas_draw_without_a_panic_and_clear_again() {
    let odd = [
        0.0,
        1.0,
        -7.0,
        120.0,
        1e-300,
        1e300,
        f64::INFINITY,
        f64::NAN,
    ];
    let mut rng = Rng::new(6);
    for round in 0..2000 {
        let mut canvas = Canvas::new(round % 7, round % 5, Colors::True);
        let mut vector = || DVec3::from_array([(); 3].map(|()| odd[rng.below(12) % odd.len()]));
        if round % 3 == 0 {
            canvas.clear(Camera::looking_at(vector(), vector(), vector()).focal_length(vector().x));
        }
        let matrix = DAffine3::from_cols(vector(), vector(), vector(), vector());
        canvas.shape(Shape::cuboid(vector()), matrix, RED);
        canvas.line(vector(), vector(), RED);
        canvas.dot(vector(), RED);
        canvas.finish();
        canvas.clear(Camera::default());
        assert_eq!(extent(canvas.finish()), None);
    }
}

#[test]
fn a_level_edge_has_no_teeth_wherever_it_crosses_a_row() {
    for quarter in 0..4 {
        let mut canvas = Canvas::new(8, 4, Colors::True);
        canvas.shape(
            Shape::cuboid([9.0, 2.0, 1.0]),
            at(0.0, 0.5 * f64::from(quarter), -1.0),
            RED,
        );
        assert!(
            !rows(canvas.finish())
                .concat()
                .contains(['▘', '▝', '▖', '▗', '▛', '▜', '▙', '▟'])
        );
    }
}

#[test]
fn a_frame_as_a_widget_stays_in_its_area_and_splits_no_wide_glyph() {
    let mut canvas = Canvas::new(6, 2, Colors::None);
    let frame = canvas.finish();
    frame.print(0, 0, "ab猫", RED);
    frame.print(0, 1, "\x07c\u{9b}d", RED);
    let mut buffer = Buffer::with_lines(["......"; 4]);
    (&*frame).render(Rect::new(1, 1, 3, 9), &mut buffer);
    assert_eq!(
        buffer,
        Buffer::with_lines(["......", ".ab ..", ".cd ..", "......"])
    );
}
