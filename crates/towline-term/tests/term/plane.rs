use towline::glam::{DAffine3, DVec3, dvec3};
use towline::{Keep, NodeId, Pose, Scene, Surface};
use towline_term::{Canvas, Colors, Layout, Rgb, Shape, TextOptions, TextPlane};

use crate::rows;

const WHITE: Rgb = Rgb(255, 255, 255);

fn spawn(text: &str) -> (Scene, TextPlane) {
    let mut scene = Scene::new();
    let layout = Layout::new(text, TextOptions::default());
    let plane = TextPlane::spawn(&mut scene, &layout).unwrap();
    (scene, plane)
}

fn draw(scene: &Scene, plane: &TextPlane, mut canvas: Canvas) -> Vec<String> {
    plane.draw(scene, &mut canvas, |_, _| WHITE);
    rows(canvas.finish())
}

fn letters(scene: &Scene, plane: &TextPlane, canvas: Canvas) -> String {
    let rows = draw(scene, plane, canvas).concat();
    rows.chars().filter(char::is_ascii_alphabetic).collect()
}

fn place(scene: &mut Scene, plane: &TextPlane, parent: NodeId, points: &[DVec3]) {
    for (character, &point) in plane.characters().iter().zip(points) {
        scene
            .attach(character.node(), parent, Keep::At(point))
            .unwrap();
    }
}

#[test]
fn a_character_at_home_is_in_its_input_cell_on_odd_and_even_canvases() {
    for (width, height) in [(1, 1), (2, 2), (7, 4), (80, 25), (999, 3), (3, 1000)] {
        let letter = |x: u16, y: u16| char::from(b'a' + ((x + 7 * y) % 26) as u8);
        let row = |y| (0..width).map(|x| letter(x, y)).collect();
        let text: Vec<String> = (0..height).map(row).collect();
        let (scene, plane) = spawn(&text.join("\n"));
        assert_eq!(
            draw(&scene, &plane, Canvas::new(width, height, Colors::None)),
            text
        );
    }
}

#[test]
fn homes_are_a_unit_apart_across_and_two_down_from_the_centre() {
    let (_, plane) = spawn("a b\n猫");
    let homes: Vec<_> = plane
        .characters()
        .iter()
        .map(|c| (c.symbol(), c.home()))
        .collect();
    let expected = [("a", -1.0, 1.0), ("b", 1.0, 1.0), ("猫", -1.0, -1.0)];
    assert_eq!(
        homes,
        expected.map(|(symbol, x, y)| (symbol, dvec3(x, y, 0.0)))
    );
}

#[test]
fn a_rider_is_over_its_own_body_but_not_over_another() {
    let (mut scene, plane) = spawn("fbs");
    let body = scene.spawn(Pose::IDENTITY).unwrap();
    scene.set_surface(body, Surface::cuboid([10.0; 3])).unwrap();
    // On the front, on the back, and sunk a unit into the front.
    let spots = [
        dvec3(-5.0, 1.0, 10.0),
        dvec3(0.0, 1.0, -10.0),
        dvec3(5.0, 1.0, 9.0),
    ];
    place(&mut scene, &plane, body, &spots);

    let mut canvas = Canvas::new(40, 20, Colors::None);
    canvas.body(&scene, body, Shape::cuboid([10.0; 3]), WHITE);
    assert_eq!(letters(&scene, &plane, canvas.clone()), "fs");

    let screen = DAffine3::from_translation(dvec3(-5.0, 0.0, 30.0));
    canvas.shape(Shape::cuboid([3.0; 3]), screen, WHITE);
    assert_eq!(letters(&scene, &plane, canvas), "s");
}

#[test]
fn riders_on_the_far_side_of_an_undrawn_shape_are_hidden_unless_asked_for() {
    let (mut scene, mut plane) = spawn("nf");
    let globe = scene.spawn(Pose::IDENTITY).unwrap();
    scene.set_surface(globe, Surface::sphere(10.0)).unwrap();
    place(
        &mut scene,
        &plane,
        globe,
        &[dvec3(-6.0, 0.0, 8.0), dvec3(6.0, 0.0, -8.0)],
    );

    let canvas = Canvas::new(41, 21, Colors::None);
    assert_eq!(letters(&scene, &plane, canvas.clone()), "n");
    plane.hide_far_riders(false);
    assert_eq!(letters(&scene, &plane, canvas), "nf");
}

#[test]
fn the_nearer_character_takes_the_cell_and_the_whole_of_a_wide_one() {
    for (depth, expected) in [(1.0, " x"), (-1.0, "猫")] {
        let (mut scene, plane) = spawn("猫x");
        scene
            .set_position(plane.characters()[1].node(), [0.0, 0.0, depth])
            .unwrap();
        assert_eq!(
            draw(&scene, &plane, Canvas::new(3, 1, Colors::None)),
            [expected]
        );
    }
}

#[test]
fn what_is_off_the_canvas_behind_the_camera_or_dead_is_not_drawn() {
    let (mut scene, plane) = spawn("猫bcd");
    let places = [
        dvec3(2.0, 0.0, 0.0),
        dvec3(0.0, 0.0, 125.0),
        DVec3::ZERO,
        DVec3::NEG_X,
    ];
    place(&mut scene, &plane, plane.node(), &places);
    scene.despawn(plane.characters()[2].node()).unwrap();
    assert_eq!(
        draw(&scene, &plane, Canvas::new(5, 1, Colors::None)),
        [" d"]
    );
}
