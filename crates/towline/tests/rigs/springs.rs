//! The spring rig, against the specification written out in points of the world.

use crate::support::*;

pub(crate) const TICK: f64 = 1.0 / 60.0;
const BONES: [DVec3; 3] = [
    dvec3(0.0, 0.3, -0.1),
    dvec3(0.1, 0.2, -0.2),
    dvec3(0.0, 0.0, -0.4),
];
const MOUNT: DVec3 = dvec3(0.5, 1.0, 0.0);
const SPEED: DVec3 = dvec3(1.0, 0.2, 2.0);
const SPIN: DVec3 = dvec3(0.3, 2.0, 0.0);
const GRAVITY: DVec3 = dvec3(0.0, -0.7, 0.1);

fn spring() -> Spring {
    Spring::new().bones(3).drag(0.2).gravity(GRAVITY)
}

pub(crate) fn at(position: DVec3) -> Pose {
    Pose::new(position, DQuat::IDENTITY, DVec3::ONE)
}

/// A body that moves and spins, with a tail.
struct Kite {
    scene: Scene,
    body: NodeId,
    tip: NodeId,
}

impl Kite {
    fn new(scale: DVec3, spring: impl FnOnce(&mut Scene, NodeId) -> Spring) -> Self {
        let mut scene = Scene::new();
        let body = scene.spawn(ORIGIN.with_scale(scale)).unwrap();
        scene
            .set_velocity(
                body,
                Velocity::new(
                    SPEED * scale,
                    SPIN * scale.signum() * scale.signum().element_product(),
                ),
            )
            .unwrap();
        let links = [MOUNT].into_iter().chain(BONES);
        let tip = links.fold(body, |above, offset| {
            scene.spawn_child(above, at(offset)).unwrap()
        });
        let spring = spring(&mut scene, body);
        scene.set_springs(tip, [spring]).unwrap();
        Self { scene, body, tip }
    }

    fn plain() -> Self {
        Self::new(DVec3::ONE, |_, _| spring())
    }

    fn after(&mut self, steps: usize, dt: f64) -> DVec3 {
        run(&mut self.scene, steps, dt);
        position(&self.scene, self.tip)
    }

    fn seen_from_body(&self) -> DVec3 {
        self.scene
            .point_from_world(self.body, position(&self.scene, self.tip))
            .unwrap()
    }
}

/// The kite's tip after each tick. A ball of radius 0.3 may be at a point of the body.
fn by_the_book(ticks: usize, ball: Option<DVec3>) -> Vec<DVec3> {
    let mut end = MOUNT;
    let mut tails = BONES.map(|bone| {
        end += bone;
        (end, end)
    });
    let tick = |tick: usize| {
        let time = tick as f64 * TICK;
        let mut turn = DQuat::from_scaled_axis(SPIN * time);
        let ball = ball.map(|ball| SPEED * time + turn * ball);
        let mut head = SPEED * time + turn * MOUNT;
        for (bone, (tail, last)) in BONES.into_iter().zip(&mut tails) {
            let rest = (turn * bone).normalize();
            let put_back = |point: DVec3| head + (point - head).normalize() * bone.length();
            let mut next = put_back(*tail + (*tail - *last) * 0.8 + (rest + GRAVITY) * TICK);
            if let Some(ball) = ball.filter(|ball| ball.distance(next) < 0.35) {
                next = put_back(ball + (next - ball).normalize() * 0.35);
            }
            turn = DQuat::from_rotation_arc(rest, (next - head).normalize()) * turn;
            (*last, *tail, head) = (*tail, next, next);
        }
        head
    };
    (1..=ticks).map(tick).collect()
}

#[test]
fn a_chain_follows_the_specification_at_any_frame_rate() {
    let centre = dvec3(0.6, 1.3, -0.4);
    let [free, hindered] = [None, Some(centre)].map(|ball| by_the_book(120, ball));
    assert!(
        (19..120)
            .step_by(20)
            .any(|tick| free[tick].distance(hindered[tick]) > 0.05)
    );
    for (expected, has_ball) in [(free, false), (hindered, true)] {
        for rate in [3, 30, 60, 144, 240, 999_usize] {
            let mut kite = Kite::new(DVec3::ONE, |scene, body| {
                let ball = scene.spawn_child(body, at(centre)).unwrap();
                scene
                    .set_collider(ball, has_ball.then(|| Collider::sphere(0.3)))
                    .unwrap();
                spring().colliders([ball]).radius(0.05)
            });
            for third in 1..=6 {
                let (tip, expected) = (
                    kite.after(rate / 3, 1.0 / rate as f64),
                    expected[20 * third - 1],
                );
                assert!(
                    tip.distance(expected) < 1e-7,
                    "{rate} Hz: {tip}, not {expected}"
                );
            }
        }
    }
}

#[test]
fn between_ticks_a_chain_moves_evenly_and_keeps_its_length() {
    let ticks = by_the_book(30, None);
    let mut kite = Kite::plain();
    kite.after(1, TICK);
    for pair in ticks.windows(2) {
        for part in 1..=8 {
            let (tip, on_line) = (
                kite.after(1, TICK / 8.0),
                pair[0].lerp(pair[1], part as f64 / 8.0),
            );
            assert!(tip.distance(on_line) < 0.05 * pair[0].distance(pair[1]));
            let joint = position(&kite.scene, kite.scene.parent(kite.tip).unwrap());
            assert!((tip.distance(joint) - 0.4).abs() < 1e-12);
        }
    }
}

#[test]
fn a_shrunk_or_mirrored_chain_swings_alike() {
    let expected = by_the_book(60, None)[59];
    for scale in [
        DVec3::splat(0.01),
        dvec3(-1.0, 1.0, 1.0),
        dvec3(-3.0, 3.0, -3.0),
    ] {
        let mut kite = Kite::new(scale, |_, _| spring().gravity(GRAVITY * scale.signum()));
        assert_near(kite.after(30, 2.0 * TICK) / scale, expected);
    }
}

#[test]
fn tails_go_along_with_a_teleport_that_turns() -> Outcome {
    let (mut kite, mut twin) = (Kite::plain(), Kite::plain());
    for kite in [&mut kite, &mut twin] {
        kite.scene
            .set_springs(kite.tip, [spring().gravity(DVec3::NEG_Y)])?;
        kite.after(7, 0.013);
    }
    let turn = DQuat::from_rotation_y(2.0);
    let rotation = turn * kite.scene.world_rotation(kite.body).unwrap();
    kite.scene
        .teleport_turned(kite.body, [900.0, 5.0, -70.0], rotation)?;
    kite.scene
        .set_velocity(kite.body, Velocity::new(turn * SPEED, turn * SPIN))?;
    for _ in 0..9 {
        kite.after(1, 0.013);
        twin.after(1, 0.013);
        assert_near(kite.seen_from_body(), twin.seen_from_body());
    }
    Ok(())
}

#[test]
fn the_motion_of_a_center_is_not_felt() {
    let mut kite = Kite::new(DVec3::ONE, |_, body| {
        spring().gravity(DVec3::ZERO).center(body)
    });
    for dt in [0.1, 0.004, TICK, 7.0] {
        kite.after(3, dt);
        assert_near(kite.seen_from_body(), MOUNT + BONES.iter().sum::<DVec3>());
    }
}

fn aerial(
    spring: impl FnOnce(&mut Scene) -> Spring,
    speed: f64,
) -> Result<(Scene, NodeId, NodeId), Error> {
    let mut scene = Scene::new();
    let mast = mover(&mut scene, DVec3::X * speed);
    let tip = scene.spawn_child(mast, Pose::at(0.0, 1.0, 0.0))?;
    let spring = spring(&mut scene);
    scene.set_springs(tip, [spring])?;
    Ok((scene, mast, tip))
}

#[test]
fn a_weight_scales_the_lean_and_removing_the_spring_gives_the_input_back() -> Outcome {
    // It leans by atan(0.4 × 2.5 ÷ 1), and a step of a day costs no more than one of two seconds.
    let (mut scene, mast, tip) = aerial(|_| Spring::new(), 2.5)?;
    run(&mut scene, 3, 86_400.0);
    for weight in [1.0, 0.5, 0.0, 1.0] {
        scene.set_springs(tip, [Spring::new().weight(weight)])?;
        scene.step(0.007)?;
        let lean = scene
            .world_rotation(mast)
            .unwrap()
            .angle_between(DQuat::IDENTITY);
        assert!(
            (lean - weight * PI / 4.0).abs() < 1e-5,
            "{lean} at {weight}"
        );
    }
    scene.set_springs(tip, None)?;
    assert_turned(&scene, mast, DQuat::IDENTITY);
    Ok(())
}

#[test]
fn a_tail_comes_to_rest_on_a_box_and_stays_still_between_ticks() -> Outcome {
    let (mut scene, _, tip) = aerial(
        |scene| {
            let shelf = scene.spawn(Pose::at(2.0, 0.0, 0.0)).unwrap();
            scene
                .set_collider(shelf, Collider::cuboid([1.9, 0.2, 5.0]))
                .unwrap();
            Spring::new()
                .stiffness(0.0)
                .gravity([0.2, -1.0, 0.0])
                .radius(0.1)
                .colliders([shelf])
        },
        0.0,
    )?;
    run(&mut scene, 10, 1.0);
    let rest = position(&scene, tip);
    assert!((rest.y - 0.3).abs() < 0.005 && rest.x > 0.9, "{rest}");
    for _ in 0..20 {
        scene.step(0.003)?;
        assert_at(&scene, tip, rest);
    }
    Ok(())
}

#[test]
fn bones_of_no_length_and_tails_inside_a_collider_are_finite_and_steady() -> Outcome {
    for offset in [DVec3::ZERO, DVec3::Y] {
        for collider in [
            Collider::sphere(0.5),
            Collider::sphere(9.0),
            Collider::cuboid([0.3; 3]),
        ] {
            let mut scene = Scene::new();
            let (root, solid) = (scene.spawn(ORIGIN)?, scene.spawn(at(offset))?);
            let middle = scene.spawn_child(root, ORIGIN)?;
            let tip = scene.spawn_child(middle, at(offset))?;
            scene.set_collider(solid, collider)?;
            scene.set_springs(tip, [Spring::new().bones(2).colliders([solid])])?;
            run(&mut scene, 20, 1.0);
            let rest = position(&scene, tip);
            run(&mut scene, 3, 0.013);
            assert_at(&scene, tip, rest);
            assert!((rest.length() - offset.length()).abs() < 1e-12);
        }
    }
    Ok(())
}

#[test]
fn springs_that_hang_from_each_other_swing_as_one_chain_in_any_order_of_spawning() -> Outcome {
    let mut scene = Scene::new();
    let offsets = [DVec3::ZERO, MOUNT].into_iter().chain(BONES).rev();
    let nodes = Vec::from_iter(offsets.map(|offset| scene.spawn(at(offset)).unwrap()));
    for pair in nodes.windows(2) {
        scene.attach(pair[0], pair[1], Keep::Local)?;
    }
    scene.set_velocity(nodes[4], Velocity::new(SPEED, SPIN))?;
    for &node in &nodes[..3] {
        scene.set_springs(node, [spring().bones(1)])?;
    }
    run(&mut scene, 40, TICK);
    assert_at(&scene, nodes[0], by_the_book(40, None)[39]);
    Ok(())
}

#[test]
fn a_planar_spring_turns_about_z_and_meets_a_collider_on_another_layer() -> Outcome {
    let mut scene = Scene::new();
    scene.set_planar(true);
    let (pivot, ball) = (
        scene.spawn(Pose::at(0.0, 0.0, 3.0))?,
        scene.spawn(Pose::at(0.0, -1.0, -40.0))?,
    );
    let tip = scene.spawn_child(pivot, Pose::at(1.0, 0.0, 2.0))?;
    scene.set_collider(ball, Collider::sphere(1.0))?;
    let spring = Spring::new().stiffness(0.0).gravity([0.0, -0.1, 5.0]);
    scene.set_springs(tip, [spring.colliders([ball])])?;
    run(&mut scene, 20, 1.0);
    // The pivot, the ball's centre and the tip make a triangle with equal sides.
    assert!(position(&scene, tip).distance(dvec3(0.75f64.sqrt(), -0.5, 5.0)) < 1e-3);
    assert!((position(&scene, tip).z - 5.0).abs() < 1e-12);
    Ok(())
}

#[test]
fn a_spring_that_makes_no_sense_is_refused_and_the_old_one_stays() -> Outcome {
    let (mut scene, _, tip) = aerial(|_| Spring::new(), 1.0)?;
    assert_invalid(scene.set_springs(tip, [Spring::new().drag(1.5)]));
    assert_invalid(scene.set_springs(tip, [Spring::new().bones(0)]));
    assert_invalid(scene.set_springs(tip, [Spring::new().colliders([tip; 1025])]));
    let too_short = Error::ChainTooShort {
        node: tip,
        bones: 2,
        found: 1,
    };
    assert_eq!(
        scene.set_springs(tip, [Spring::new().bones(2)]),
        Err(too_short)
    );
    assert!(scene.springs(tip).eq([&Spring::new()]));
    let mover = &scene.explain(tip).unwrap().movers[1];
    assert_eq!((mover.driver, &mover.idle), ("spring", &None));
    Ok(())
}

#[test]
fn a_steady_step_allocates_nothing_also_in_stages() {
    let mut kite = Kite::plain();
    let mut frame = || {
        kite.scene.begin_step(0.007).unwrap();
        kite.scene.place_followers();
        kite.scene.finish_step().unwrap();
    };
    (0..9).for_each(|_| frame());
    assert_eq!(
        allocation_counter::measure(|| (0..9).for_each(|_| frame())).count_total,
        0
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_turned_copy_under_the_largest_scale_saves_and_loads() -> Outcome {
    let mut scene = Scene::new();
    let body = scene.spawn(ORIGIN.with_scale([1.7e308, 1.0, 1.0]))?;
    let joint = scene.spawn_child(body, ORIGIN)?;
    let tip = scene.spawn_child(joint, at(DVec3::Y))?;
    scene.set_springs(tip, [Spring::new()])?;
    // The entries of its x axis are then finite, and their sum is not.
    let (extract, turn) = (scene.extract(body)?, DQuat::from_rotation_z(0.8));
    scene.insert(&extract, &Insert::same_scene().rotation(turn))?;
    let loaded = scene.save().into_scene(|name| Err(name.to_owned()))?;
    assert_eq!(loaded.state_digest(), scene.state_digest());
    Ok(())
}
