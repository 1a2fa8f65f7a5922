use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::widgets::Widget;
use towline::glam::DVec3;
use towline::{NodeId, Pose, Scene, Velocity};
use towline_term::{Colors, Figure, Frame, Rgb, Shape, Shot, Viewer};

use crate::{extent, rows};

fn ball(radius: f64) -> Figure {
    Figure::shape(Shape::sphere(radius), Rgb(255, 255, 255))
}

fn has_line(frame: &Frame) -> bool {
    let is_braille = |c: &char| ('\u{2801}'..='\u{28ff}').contains(c);
    rows(frame).concat().chars().filter(is_braille).count() > 5
}

fn moving_ball() -> (Scene, Viewer, NodeId) {
    let (mut scene, mut viewer) = (Scene::new(), Viewer::new(Colors::None));
    let node = scene.spawn(Pose::IDENTITY).unwrap();
    scene
        .set_velocity(node, Velocity::new([10.0, 0.0, 0.0], DVec3::ZERO))
        .unwrap();
    viewer.set_figure(node, ball(1.0).trail(true));
    for _ in 0..30 {
        scene.step(0.1).unwrap();
        viewer.observe(&scene);
    }
    (scene, viewer, node)
}

#[test]
fn a_fitted_camera_shows_everything_at_any_scale_and_angle() {
    for scale in [0.01, 1.0, 1e6] {
        let (mut scene, mut viewer) = (Scene::new(), Viewer::new(Colors::None));
        for (name, x, y, z) in [
            ("A", -9.0, 0.0, 9.0),
            ("B", 9.0, 5.0, 0.0),
            ("C", 0.0, -5.0, -9.0),
        ] {
            let node = scene
                .spawn(Pose::at(x * scale, y * scale, z * scale))
                .unwrap();
            viewer.set_figure(node, ball(scale).label(name));
        }
        for _ in 0..12 {
            viewer.orbit(0.5, 0.1);
            viewer.show_labels(false);
            let [left, right, top, bottom] = extent(viewer.draw(&scene, 80, 40)).unwrap();
            assert!(left > 0 && right < 79 && top > 0 && bottom < 39);
            assert!(right - left > 20 || bottom - top > 10);
            viewer.show_labels(true);
            let picture = rows(viewer.draw(&scene, 80, 40)).concat();
            assert!(["A", "B", "C"].iter().all(|name| picture.contains(name)));
        }
    }
}

#[test]
fn a_chased_node_keeps_its_place_in_the_picture() {
    let (mut scene, mut viewer, node) = moving_ball();
    viewer.set_shot(Shot::Chase(node));
    viewer.show_trails(false);
    let before = extent(viewer.draw(&scene, 80, 24));
    scene.step(100.0).unwrap();
    assert!(before.is_some());
    assert_eq!(extent(viewer.draw(&scene, 80, 24)), before);

    scene.despawn(node).unwrap();
    assert_eq!(extent(viewer.draw(&scene, 80, 24)), None);
}

#[test]
fn a_trail_is_drawn_behind_a_mover_but_not_across_a_teleport() {
    let (mut scene, mut viewer, node) = moving_ball();
    assert!(has_line(viewer.draw(&scene, 80, 24)));
    scene.teleport(node, [0.0, 20.0, 0.0]).unwrap();
    scene.step(0.01).unwrap();
    assert!(!has_line(viewer.draw(&scene, 80, 24)));
}

#[test]
fn links_join_a_child_to_its_parent_when_asked_for() {
    let (mut scene, mut viewer) = (Scene::new(), Viewer::new(Colors::None));
    let parent = scene.spawn(Pose::IDENTITY).unwrap();
    let child = scene.spawn_child(parent, Pose::at(10.0, 0.0, 0.0)).unwrap();
    viewer.set_figure(parent, ball(1.0));
    viewer.set_figure(child, ball(1.0));
    assert!(!has_line(viewer.draw(&scene, 80, 24)));
    viewer.show_links(true);
    assert!(has_line(viewer.draw(&scene, 80, 24)));
}

#[test]
fn the_widget_fills_its_area_and_no_more() {
    let (scene, mut viewer, _) = moving_ball();
    let expected = rows(viewer.draw(&scene, 30, 10));
    let mut buffer = Buffer::with_lines(vec!["?".repeat(34); 12]);
    viewer
        .widget(&scene)
        .render(Rect::new(2, 1, 30, 10), &mut buffer);
    let edge = || std::iter::once("?".repeat(34));
    let framed = expected.iter().map(|row| format!("??{row:30}??"));
    assert_eq!(
        buffer,
        Buffer::with_lines(edge().chain(framed).chain(edge()))
    );
    viewer.widget(&scene).render(Rect::ZERO, &mut buffer);
}
