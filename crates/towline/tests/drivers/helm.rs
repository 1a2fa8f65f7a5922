//! The autopilot.

mod fields;

use crate::support::*;

type Ball = (DVec3, f64);

/// A craft at the origin with its gates and rocks.
struct Course {
    scene: Scene,
    craft: NodeId,
    gates: Vec<NodeId>,
    rocks: Vec<Ball>,
}

impl Course {
    fn new(helm: Helm, gates: &[Ball], rocks: &[Ball]) -> Self {
        let mut scene = Scene::new();
        let craft = mover(&mut scene, DVec3::ZERO);
        scene.set_helm(craft, helm).unwrap();
        let mut gate_nodes = Vec::new();
        for (&(centre, radius), index) in gates.iter().zip(0..) {
            let node = scene.spawn(Pose::at(centre.x, centre.y, centre.z)).unwrap();
            scene.set_gate(node, Gate::new(index * 10, radius)).unwrap();
            gate_nodes.push(node);
        }
        for &(centre, radius) in rocks {
            let node = scene.spawn(Pose::at(centre.x, centre.y, centre.z)).unwrap();
            scene.set_obstacle(node, Obstacle::sphere(radius)).unwrap();
        }
        Self {
            scene,
            craft,
            gates: gate_nodes,
            rocks: rocks.to_vec(),
        }
    }

    /// Makes it a 2D game whose sprites face +X.
    fn flat(mut self) -> Self {
        self.scene
            .set_axes(Axes::new(Axis::PosX, Axis::PosZ).unwrap());
        self
    }

    /// Flies until `count` gates are cleared, in order and touching no rock. `watch` sees each step.
    fn fly(
        &mut self,
        count: usize,
        dt: f64,
        mut watch: impl FnMut(&Scene, NodeId),
    ) -> Result<(), String> {
        let mut cleared = 0;
        while cleared < count {
            if self.scene.time() > 60.0 * count as f64 {
                return Err(format!("stuck after {cleared} gates"));
            }
            self.scene.step(dt).unwrap();
            watch(&self.scene, self.craft);
            let place = position(&self.scene, self.craft);
            if self
                .rocks
                .iter()
                .any(|&(centre, radius)| place.distance(centre) <= radius)
            {
                return Err(format!("hit a rock at {place}"));
            }
            for event in self.scene.take_events() {
                assert_eq!(
                    (event.kind(), event.node()),
                    (EventKind::GateCleared, self.craft)
                );
                assert_eq!(event.other(), Some(self.gates[cleared % self.gates.len()]));
                cleared += 1;
            }
        }
        Ok(())
    }
}

fn spin(scene: &Scene, craft: NodeId) -> DVec3 {
    scene.velocity(craft).unwrap().angular()
}

/// Rocks between the origin and `far`, with 30 or more between any two.
fn rock_field(dice: &mut Dice, far: DVec3, spread: DVec3) -> Vec<Ball> {
    let mut rocks = vec![(far * 0.5, 30.0)];
    for _ in 0..40 {
        let (centre, radius) = (
            far * 0.5 + dice.point(1.0) * spread,
            dice.between(8.0, 40.0),
        );
        if rocks
            .iter()
            .all(|&(other, size)| centre.distance(other) > radius + size + 30.0)
        {
            rocks.push((centre, radius));
        }
    }
    rocks
}

#[test]
fn two_hundred_random_tracks_are_finished_and_begun_again() {
    for seed in 0..200 {
        let mut dice = Dice::new(seed);
        let reach = dice.pick(&[40.0, 120.0, 300.0]);
        let gates = Vec::from_iter(
            (0..=seed % 4).map(|_| (dice.point(reach), dice.pick(&[0.01, 2.0, 12.0]))),
        );
        let helm = Helm::default().turn_rate(dice.pick(&[0.5, 1.0, 4.0]));
        let flown = Course::new(helm, &gates, &[]).fly(
            gates.len() + 1,
            dice.pick(&[0.1, 1.0 / 30.0]),
            |_, _| {},
        );
        assert_eq!(flown, Ok(()), "seed {seed}");
    }
}

#[test]
fn no_rock_is_touched_in_two_hundred_fields() {
    for seed in 0..200 {
        let mut dice = Dice::new(seed);
        let far = dvec3(0.0, 0.0, 700.0);
        let rocks = rock_field(&mut dice, far, dvec3(120.0, 120.0, 220.0));
        let mut course = Course::new(Helm::default(), &[(far, 12.0)], &rocks);
        assert_eq!(course.fly(1, 1.0 / 30.0, |_, _| {}), Ok(()), "seed {seed}");
    }
}

#[test]
fn a_2d_craft_dodges_within_its_plane_and_never_banks() {
    for seed in 0..20 {
        let far = dvec3(700.0, 0.0, 0.0);
        let rocks = rock_field(&mut Dice::new(seed), far, dvec3(220.0, 250.0, 0.0));
        let gates = [(far, 10.0), (DVec3::ZERO, 10.0)];
        let flown = Course::new(Helm::default(), &gates, &rocks).flat().fly(
            2,
            1.0 / 30.0,
            |scene, craft| {
                assert!(position(scene, craft).z.abs() < 1e-9);
                assert_near(scene.world_rotation(craft).unwrap() * DVec3::Z, DVec3::Z);
            },
        );
        assert_eq!(flown, Ok(()), "seed {seed}");
    }
}

#[test]
fn gates_astern_overhead_and_inside_the_turning_circle_are_reached() {
    for centre in [
        [0.0, 0.0, -200.0],
        [0.0, 150.0, 0.0],
        [0.0, -30.0, 0.0],
        [45.0, 0.0, 0.0],
        [3.0, 0.0, 0.0],
    ] {
        for dt in [0.1, 1.0 / 240.0] {
            let mut course = Course::new(Helm::default(), &[(centre.into(), 1.0)], &[]);
            assert_eq!(course.fly(2, dt, |_, _| {}), Ok(()), "{centre:?}");
        }
    }
}

#[test]
fn a_gate_close_behind_or_before_a_rock_is_reached_without_touching_it() {
    for z in [232.0, 250.0, 350.0, 368.0] {
        let gates = [(dvec3(0.0, 0.0, z), 8.0), (DVec3::ZERO, 8.0)];
        let mut course = Course::new(Helm::default(), &gates, &[(dvec3(0.0, 0.0, 300.0), 40.0)]);
        assert_eq!(course.fly(2, 1.0 / 30.0, |_, _| {}), Ok(()), "{z}");
    }
}

#[test]
fn flight_is_along_the_nose_at_cruise_speed_and_smooth_at_any_frame_rate() {
    let gates = [
        [0.0, 0.0, 400.0],
        [300.0, 60.0, 200.0],
        [-100.0, -40.0, -50.0],
    ]
    .map(|at| (at.into(), 12.0));
    let rocks = [
        (dvec3(0.0, 0.0, 200.0), 30.0),
        (dvec3(100.0, 10.0, 80.0), 25.0),
    ];
    let [slow, fast] = [1.0 / 30.0, 1.0 / 240.0].map(|dt| {
        let helm = Helm::default().cruise_speed(40.0).turn_rate(0.8);
        let mut course = Course::new(helm, &gates, &rocks);
        let (mut last_place, mut last_spin, mut stick_travel) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        let flown = course.fly(3, dt, |scene, craft| {
            let (place, spin) = (position(scene, craft), spin(scene, craft));
            assert_near(place - last_place, nose(scene, craft) * 40.0 * dt);
            assert!(spin.length() <= 0.8 + 1e-12);
            assert!(spin.distance(last_spin) < 3.0 * dt, "the turn rate jumps");
            assert!(
                (scene.world_rotation(craft).unwrap() * DVec3::Y).y > 0.7,
                "not upright"
            );
            stick_travel += spin.distance(last_spin);
            (last_place, last_spin) = (place, spin);
        });
        assert_eq!(flown, Ok(()));
        // Five full turns in and out would be 8. Jitter would be far more.
        assert!(stick_travel < 10.0, "{stick_travel}");
        course.scene.time()
    });
    assert!((slow - fast).abs() < 0.5, "{slow} and {fast}");
}

#[test]
fn a_fast_craft_cannot_skip_a_gate_between_steps() -> Outcome {
    let gates = [
        (dvec3(0.0, 0.0, 150.0), 1.0),
        (dvec3(0.0, 0.0, 9000.0), 1.0),
    ];
    let Course {
        mut scene, craft, ..
    } = Course::new(Helm::default().cruise_speed(1000.0), &gates, &[]);
    scene.step(0.1)?;
    assert_eq!(take_count(&mut scene, EventKind::GateCleared), 0);
    scene.step(0.1)?;
    assert_eq!(take_count(&mut scene, EventKind::GateCleared), 1);
    assert_eq!(scene.helm(craft).unwrap().gate, 10);
    Ok(())
}

#[test]
fn a_lone_gate_is_cleared_once_for_each_pass() {
    let mut course = Course::new(Helm::default(), &[(dvec3(0.0, 0.0, 100.0), 40.0)], &[]);
    run(&mut course.scene, 40, 0.1);
    assert_eq!(take_count(&mut course.scene, EventKind::GateCleared), 1);
}

#[test]
fn the_helm_goes_on_when_its_gate_dies() -> Outcome {
    let gates = [(dvec3(0.0, 0.0, 900.0), 9.0), (dvec3(200.0, 0.0, 0.0), 9.0)];
    let mut course = Course::new(Helm::default(), &gates, &[]);
    course.scene.step(0.1)?;
    course.scene.despawn(course.gates.remove(0))?;
    course.scene.take_events().count();
    assert_eq!(course.fly(2, 0.05, |_, _| {}), Ok(()));
    Ok(())
}

#[test]
fn a_craft_under_a_turned_parent_still_finds_its_gates() -> Outcome {
    let mut course = Course::new(Helm::default(), &[(dvec3(100.0, 50.0, -80.0), 3.0)], &[]);
    let frame = course
        .scene
        .spawn(Dice::new(3).pose(50.0).with_scale([2.0; 3]))?;
    course.scene.attach(course.craft, frame, Keep::World)?;
    course.scene.take_events().count();
    assert_eq!(course.fly(2, 0.05, |_, _| {}), Ok(()));
    Ok(())
}

#[test]
fn with_no_gates_it_weaves_gently_on_its_own_clock() {
    let weave = |clock| {
        let Course {
            mut scene, craft, ..
        } = Course::new(Helm::default().clock(clock), &[], &[]);
        let mut yaw_rates = Vec::new();
        for _ in 0..600 {
            run(&mut scene, 1, 0.05);
            assert!(nose(&scene, craft).z > 0.85 && position(&scene, craft).y.abs() < 1e-6);
            yaw_rates.push(spin(&scene, craft).y);
        }
        assert!((scene.helm(craft).unwrap().clock - clock - 30.0).abs() < 1e-9);
        yaw_rates
    };
    let (early, late) = (weave(0.0), weave(5.0));
    assert!(early.iter().any(|&rate| rate > 0.05) && early.iter().any(|&rate| rate < -0.05));
    for tick in 50..500 {
        assert!((early[tick + 100] - late[tick]).abs() < 1e-3);
    }
}

#[test]
fn rocks_out_of_the_way_have_no_effect() {
    let gates = [(dvec3(30.0, 0.0, 600.0), 10.0)];
    let aside = [
        (dvec3(0.0, 0.0, -40.0), 30.0),
        (dvec3(150.0, 0.0, 200.0), 30.0),
    ];
    let [without, with] = [&[][..], &aside].map(|rocks| {
        let mut course = Course::new(Helm::default(), &gates, rocks);
        run(&mut course.scene, 200, 0.05);
        course.scene.world_matrix(course.craft)
    });
    assert_eq!(without, with);
}

#[test]
fn the_cars_inherit_a_detour_round_a_box_dead_ahead() -> Outcome {
    let Course {
        mut scene, craft, ..
    } = Course::new(Helm::default(), &[(dvec3(0.0, 0.0, 700.0), 15.0)], &[]);
    let half = dvec3(40.0, 25.0, 10.0);
    let block = scene.spawn(Pose::at(0.0, 0.0, 300.0))?;
    scene.set_obstacle(block, Obstacle::cuboid(half))?;
    scene.set_leader(craft, Trail::default())?;
    let wagon = car(&mut scene, Pose::at(0.0, 0.0, -32.0), craft, 0);
    for _ in 0..400 {
        scene.step(0.05)?;
        for node in [craft, wagon] {
            assert!(
                (position(&scene, node) - position(&scene, block))
                    .abs()
                    .cmpgt(half)
                    .any()
            );
        }
    }
    assert_eq!(take_count(&mut scene, EventKind::GateCleared), 1);
    Ok(())
}

#[test]
fn the_helm_writes_an_external_velocity_and_needs_a_velocity_to_fly() -> Outcome {
    let gates = [(dvec3(0.0, 0.0, 90.0), 5.0), (dvec3(400.0, 0.0, 0.0), 5.0)];
    let Course {
        mut scene, craft, ..
    } = Course::new(Helm::default(), &gates, &[]);
    scene.set_velocity(craft, None)?;
    scene.step(0.1)?;
    assert_eq!(
        (scene.local(craft), scene.velocity(craft)),
        (Some(ORIGIN), None)
    );
    scene.set_velocity(
        craft,
        Velocity::new(DVec3::ZERO, DVec3::ZERO).external(true),
    )?;
    scene.step(0.1)?;
    assert_eq!(scene.local(craft), Some(ORIGIN));
    assert_near(scene.velocity(craft).unwrap().linear(), [0.0, 0.0, 45.0]);
    // The host's physics carries it clean through the gate.
    scene.set_position(craft, [0.0, 0.0, 120.0])?;
    scene.step(0.1)?;
    assert_eq!(take_count(&mut scene, EventKind::GateCleared), 1);
    Ok(())
}

#[test]
fn a_teleport_across_a_gate_does_not_clear_it() -> Outcome {
    let Course {
        mut scene, craft, ..
    } = Course::new(Helm::default(), &[(dvec3(0.0, 0.0, 90.0), 5.0)], &[]);
    scene.step(0.1)?;
    scene.teleport(craft, [0.0, 0.0, 200.0])?;
    scene.step(0.1)?;
    assert_eq!(take_count(&mut scene, EventKind::GateCleared), 0);
    Ok(())
}

#[test]
fn senseless_sizes_and_rates_are_refused() -> Outcome {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN)?;
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_invalid(scene.set_helm(node, Helm::default().cruise_speed(bad)));
        assert_invalid(scene.set_helm(node, Helm::default().turn_rate(bad)));
        assert_invalid(scene.set_gate(node, Gate::new(0, bad)));
        assert_invalid(scene.set_obstacle(node, Obstacle::sphere(bad)));
    }
    Ok(())
}

#[test]
fn a_drifting_gate_is_caught() -> Outcome {
    let mut dice = Dice::new(0);
    for _ in 0..20 {
        let mut course = Course::new(Helm::default(), &[(dice.point(200.0), 5.0)], &[]);
        let drift = Velocity::new(dice.point(12.0), DVec3::ZERO);
        course.scene.set_velocity(course.gates[0], drift)?;
        assert_eq!(course.fly(2, 1.0 / 30.0, |_, _| {}), Ok(()));
    }
    Ok(())
}

#[test]
fn walls_and_dead_ends_are_flown_round() {
    let wall =
        Vec::from_iter((-6..=6).map(|place| (dvec3(300.0, f64::from(place) * 40.0, 0.0), 25.0)));
    let cup = Vec::from_iter((-8..=8).map(|place| {
        let (sin, cos) = (f64::from(place) * 0.22).sin_cos();
        (dvec3(300.0 + 200.0 * cos, 200.0 * sin, 0.0), 30.0)
    }));
    for rocks in [wall, cup] {
        let mut course =
            Course::new(Helm::default(), &[(dvec3(700.0, 0.0, 0.0), 10.0)], &rocks).flat();
        assert_eq!(course.fly(1, 1.0 / 30.0, |_, _| {}), Ok(()));
    }
}

#[test]
fn a_gate_inside_a_rock_does_not_stop_the_convoy() {
    let centre = dvec3(0.0, 0.0, 300.0);
    let mut course = Course::new(Helm::default(), &[(centre, 5.0)], &[(centre, 40.0)]);
    run(&mut course.scene, 70, 0.1);
    assert_eq!(take_count(&mut course.scene, EventKind::GateCleared), 1);
}

#[test]
fn tracks_are_finished_when_a_step_is_longer_than_the_turning_radius() {
    for seed in 0..100 {
        let mut dice = Dice::new(seed);
        let (turn_rate, dt) = dice.pick(&[(1000.0, 0.1), (60.0, 0.5), (1.0, 1.0), (3.0, 2.0)]);
        let gates = [(); 4].map(|()| (dice.point(30.0), 0.1));
        let mut course = Course::new(Helm::default().turn_rate(turn_rate), &gates, &[]);
        assert_eq!(course.fly(5, dt, |_, _| {}), Ok(()), "seed {seed}");
    }
}

#[test]
fn sluggish_and_nimble_craft_touch_no_rock_either() {
    for seed in 0..60 {
        let mut dice = Dice::new(seed);
        let far = dvec3(0.0, 0.0, 900.0);
        let rocks = rock_field(&mut dice, far, dvec3(100.0, 100.0, 200.0));
        let (speed, turn_rate) =
            dice.pick(&[(45.0, 0.3), (200.0, 1.0), (45.0, 8.0), (45.0, 500.0)]);
        let helm = Helm::default().cruise_speed(speed).turn_rate(turn_rate);
        let flown = Course::new(helm, &[(far, 12.0)], &rocks).fly(1, 1.0 / 30.0, |_, _| {});
        assert_eq!(flown, Ok(()), "seed {seed}");
    }
}
