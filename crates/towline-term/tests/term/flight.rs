use std::f64::consts::TAU;

use ratatui_core::buffer::Buffer;
use ratatui_core::widgets::Widget;
use towline::glam::{DQuat, DVec3, dvec3};
use towline_term::{Anchor, Colors, Flight, FlightOptions, Layout, Painter, TextOptions};

use crate::rows;

/// No letter twice, so that each can be found in a frame.
const TEXT: &str = "abcdefg hijklm\nnopqrst uvwxyz";

fn layout(text: &str, width: u16, height: u16) -> Layout {
    let options = TextOptions::default().width(width).height(height);
    Layout::new(text, options.anchor(Anchor::NorthWest))
}

fn flight(seed: u64, ride_frames: u32) -> Flight {
    let options = FlightOptions::default().seed(seed).ride_frames(ride_frames);
    Flight::new(&layout(TEXT, 60, 24), options.colors(Colors::None)).unwrap()
}

fn positions(flight: &Flight) -> Vec<DVec3> {
    let nodes = flight.text().characters().iter().map(|c| c.node());
    nodes
        .map(|node| flight.scene().world_position(node).unwrap())
        .collect()
}

fn riders(flight: &Flight) -> usize {
    flight.scene().children(flight.cube()).count()
}

fn step_until(flight: &mut Flight, done: impl Fn(&Flight) -> bool) {
    while !done(flight) {
        assert!(flight.frame() < 5000, "it never happened");
        flight.step().unwrap();
    }
}

/// The cube's rotation by the rule: 20° about X, then 6 turns in 1200 frames about its own Y.
fn spin(frame: u64) -> DQuat {
    DQuat::from_rotation_x(20_f64.to_radians()) * DQuat::from_rotation_y(TAU * frame as f64 / 200.0)
}

#[test]
fn it_ends_on_exactly_the_input_with_the_cube_gone() {
    let text = "猫 e\u{301}👩‍👩‍👧‍👦x\n\n  end";
    let layout = Layout::new(text, TextOptions::default());
    let mut flight = Flight::new(&layout, FlightOptions::default()).unwrap();
    let mut skipped = flight.clone();
    step_until(&mut flight, Flight::is_over);
    assert_eq!(rows(flight.draw()).join("\n"), text);
    assert!(!flight.scene().contains(flight.cube()));

    step_until(&mut skipped, |flight| riders(flight) > 0);
    skipped.skip().unwrap();
    skipped.step().unwrap();
    assert_eq!(rows(skipped.draw()).join("\n"), text);
}

#[test]
fn the_last_frame_is_known_without_a_flight() {
    let text = format!("猫 e\u{301}👩‍👩‍👧‍👦x\n\n{}", "long ".repeat(30));
    let (layout, options) = (layout(&text, 100, 5), FlightOptions::default());
    let mut flight = Flight::new(&layout, options).unwrap();
    step_until(&mut flight, Flight::is_over);
    let [flown, known] = [flight.draw(), &Flight::last_frame(&layout, options)].map(|frame| {
        let mut codes = Vec::new();
        Painter::new().finish(frame, &mut codes);
        String::from_utf8(codes).unwrap()
    });
    assert_eq!(known, flown);
}

#[test]
fn four_characters_leave_on_each_frame() {
    let mut flight = flight(1, 0);
    let homes = positions(&flight);
    for expected in [4, 8, 12, 16, 20, 24, 26] {
        flight.step().unwrap();
        let away = positions(&flight).into_iter().zip(&homes);
        assert_eq!(away.filter(|(now, home)| now != *home).count(), expected);
    }
}

#[test]
fn no_character_jumps_when_it_lands_or_leaves() {
    // The cube turns 1/200 of a turn a frame, so its edge, 12√2 from the axis, moves 0.533.
    const RIDING: f64 = 0.54;
    for seed in 0..5 {
        let mut flight = flight(seed, 10);
        let parents = |flight: &Flight| -> Vec<_> {
            let characters = flight.text().characters().iter();
            characters
                .map(|c| flight.scene().parent(c.node()))
                .collect()
        };
        let mut handovers = 0;
        while !flight.is_over() {
            let (before, old_parents) = (positions(&flight), parents(&flight));
            flight.step().unwrap();
            let (after, new_parents) = (positions(&flight), parents(&flight));
            for i in 0..before.len() {
                let is_handover = old_parents[i] != new_parents[i];
                handovers += usize::from(is_handover);
                // Both easings start and end at rest; in-out cubic peaks at 3 times its mean.
                let most = if is_handover {
                    RIDING + 0.1
                } else {
                    3.0 + RIDING
                };
                let moved = before[i].distance(after[i]);
                assert!(moved < most, "{moved} on frame {}", flight.frame());
            }
        }
        assert_eq!(handovers, 2 * 26);
    }
}

#[test]
fn riders_stay_on_their_spots_and_only_those_facing_the_camera_are_drawn() {
    let mut flight = flight(3, 200);
    step_until(&mut flight, |flight| riders(flight) == 26);
    let (mut seen, mut hidden) = (0, 0);
    let to_cube = |p: DVec3, frame| spin(frame).inverse() * (p - dvec3(0.0, 0.0, -30.0));
    let spots: Vec<_> = positions(&flight)
        .iter()
        .map(|&p| to_cube(p, flight.frame()))
        .collect();
    for _ in 0..200 {
        flight.step().unwrap();
        let (frame, rows) = (flight.frame(), rows(flight.draw()));
        let eye = to_cube(dvec3(0.0, 0.0, 120.0), frame);
        let letters = flight.text().characters().iter().map(|c| c.symbol());
        for ((letter, p), &spot) in letters.zip(positions(&flight)).zip(&spots) {
            assert!(to_cube(p, frame).abs_diff_eq(spot, 1e-9));
            let face = spot.abs().max_position();
            assert!((spot[face].abs() - 12.0).abs() < 1e-9);
            if eye[face] * spot[face].signum() > 12.0 {
                let scale = 120.0 / (120.0 - p.z);
                let (x, y) = (
                    (30.0 + p.x * scale) as usize,
                    (12.0 - p.y * scale / 2.0) as usize,
                );
                // Two riders may share a cell, but the cube never covers one.
                assert!(
                    rows[y].as_bytes()[x].is_ascii_lowercase(),
                    "{letter} on {frame}"
                );
                seen += 1;
            } else {
                assert!(
                    !rows.concat().contains(letter),
                    "{letter} shows through on {frame}"
                );
                hidden += 1;
            }
        }
    }
    assert!(seen > 1000 && hidden > 1000);
}

#[test]
fn the_ride_lasts_as_many_frames_as_asked() {
    for ride_frames in [0, 1, 120] {
        let mut flight = flight(2, ride_frames);
        step_until(&mut flight, |flight| riders(flight) == 26);
        let landed = flight.frame();
        step_until(&mut flight, |flight| riders(flight) == 0);
        assert_eq!(flight.frame() - 1 - landed, u64::from(ride_frames));
    }
}

#[test]
fn the_cube_spins_past_1200_frames_then_stops_and_shrinks_in_60() {
    let mut flight = flight(2, 1300);
    let cube = |flight: &Flight| flight.scene().local(flight.cube()).unwrap();
    step_until(&mut flight, |flight| flight.frame() == 1250);
    assert!(cube(&flight).rotation.angle_between(spin(1250)) < 1e-6);

    step_until(&mut flight, |flight| riders(flight) == 0);
    let stopped = flight.frame() - 1;
    step_until(&mut flight, |flight| flight.frame() == stopped + 30);
    // In-back at one half is 2.70158 / 8 − 1.70158 / 4: the cube swells before it shrinks.
    assert!((cube(&flight).scale.x - (1.0 + 0.95 * 0.087_697_5)).abs() < 1e-6);
    assert!(cube(&flight).rotation.angle_between(spin(stopped)) < 1e-6);
    step_until(&mut flight, Flight::is_over);
    assert!(flight.frame() >= stopped + 60);
}

#[test]
fn a_seed_repeats_its_flight_and_another_does_not() {
    let midway = |seed| {
        let mut flight = flight(seed, 0);
        step_until(&mut flight, |flight| flight.frame() == 30);
        positions(&flight)
    };
    assert_eq!(midway(7), midway(7));
    assert_ne!(midway(7), midway(8));
}

#[test]
fn a_new_layout_carries_on_at_the_same_frame() {
    let mut flight = flight(1, 5);
    step_until(&mut flight, |flight| flight.frame() == 40);
    flight.lay_out(&layout(TEXT, 7, 1)).unwrap();
    assert_eq!(flight.frame(), 40);
    step_until(&mut flight, Flight::is_over);

    let mut buffer = Buffer::with_lines(["........"]);
    (&mut flight).render(buffer.area, &mut buffer);
    assert_eq!(buffer, Buffer::with_lines(["abcdefg."]));
}
