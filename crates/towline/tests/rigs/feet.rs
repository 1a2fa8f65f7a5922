//! Feet on slopes, stairs and lifts.

use crate::support::*;

const HIP: f64 = 1.0;
/// How high each ankle is above the floor. The left leg is straight, and the right is lifted.
const LIFTS: [f64; 2] = [0.1, 0.3];

struct Figure {
    scene: Scene,
    body: NodeId,
    pelvis: NodeId,
    knees: [NodeId; 2],
    ankles: [NodeId; 2],
}

fn feet() -> Feet {
    Feet::new(["left", "right"])
}

impl Figure {
    fn new(scale: f64) -> Result<Self, Error> {
        let mut scene = Scene::new();
        let body = scene.spawn(ORIGIN.with_scale([scale, scale.abs(), scale.abs()]))?;
        let pelvis = scene.spawn_child(body, Pose::at(0.0, HIP, 0.0))?;
        let (mut knees, mut ankles) = ([body; 2], [body; 2]);
        for (leg, (name, x, bend)) in [("left", 0.2, 0.0), ("right", -0.2, 0.2)]
            .into_iter()
            .enumerate()
        {
            let (hip, half) = (
                scene.spawn_child(pelvis, Pose::at(x, 0.0, 0.0))?,
                (LIFTS[leg] - HIP) / 2.0,
            );
            knees[leg] = scene.spawn_child(hip, Pose::at(0.0, half, bend))?;
            ankles[leg] = scene.spawn_child(knees[leg], Pose::at(0.0, half, -bend))?;
            scene.set_name(ankles[leg], name)?;
        }
        scene.set_feet(body, feet())?;
        Ok(Self {
            scene,
            body,
            pelvis,
            knees,
            ankles,
        })
    }

    /// Steps on ground of this height, which a ball touches with its lowest point.
    fn step_on(&mut self, dt: f64, ground: impl Fn(DVec3) -> f64) -> Outcome {
        let cast = |probe: Probe| Some(probe.origin.y - probe.radius - ground(probe.origin));
        self.scene.casting(cast).step(dt)
    }

    fn heights(&self) -> DVec3 {
        let [left, right] = self.ankles;
        [left, right, self.pelvis]
            .map(|node| position(&self.scene, node).y)
            .into()
    }
}

#[test]
fn on_a_ramp_each_foot_keeps_its_lift_and_tilts_and_the_pelvis_sinks_to_the_lower() -> Outcome {
    for scale in [1.0, 0.01, -2.0] {
        let (mut figure, tilt) = (Figure::new(scale)?, DQuat::from_rotation_z(-0.3));
        let Figure { scene, ankles, .. } = &mut figure;
        let ramp = scene.spawn(Pose::new(tilt * DVec3::NEG_Y, tilt, DVec3::ONE))?;
        scene.set_collider(ramp, Collider::cuboid([9.0, 1.0, 9.0]))?;
        run(scene, 3, 0.1);
        for ankle in *ankles {
            let axis = |axis| scene.direction_to_world(ankle, axis).unwrap().normalize();
            assert_near(axis(DVec3::Y), tilt * DVec3::Y);
            assert_near(axis(DVec3::Z), DVec3::Z);
            assert!((position(scene, ankle).x.abs() - 0.2 * scale.abs()).abs() < 1e-9);
        }
        let drop = 0.2 * 0.3f64.tan();
        let left = drop * scale.signum();
        assert_near(
            figure.heights() / scale.abs(),
            [LIFTS[0] - left, LIFTS[1] + left, HIP - drop],
        );
    }
    Ok(())
}

#[test]
fn a_straight_leg_bends_forward_and_level_ground_or_none_changes_nothing() -> Outcome {
    let mut figure = Figure::new(1.0)?;
    let input = figure.scene.digest();
    figure.scene.step(0.1)?;
    assert_eq!(figure.scene.digest(), input);
    figure.step_on(0.1, |_| 0.0)?;
    assert_at(&figure.scene, figure.knees[0], [0.2, 0.55, 0.0]);
    figure.step_on(9.0, |at| if at.x > 0.0 { 0.18 } else { 0.0 })?;
    // The leg's halves are 0.45 long, and span 0.72.
    assert_at(&figure.scene, figure.knees[0], [0.2, 0.64, 0.27]);
    figure.scene.set_feet(figure.body, feet().weight(0.5))?;
    figure.scene.place_followers();
    assert_near(figure.heights(), [0.19, 0.3, HIP]);
    figure.scene.set_feet(figure.body, None)?;
    assert_eq!(figure.scene.digest(), input);
    Ok(())
}

#[test]
fn a_stair_is_eased_alike_at_any_frame_rate_though_the_origin_is_put_on_it_at_once() -> Outcome {
    for rate in [25, 50, 1000] {
        let (mut figure, dt) = (Figure::new(1.0)?, 1.0 / rate as f64);
        let stairs = |at: DVec3| if at.z > 0.5 { 0.2 } else { 0.0 };
        figure.step_on(dt, stairs)?;
        figure.scene.set_position(figure.body, [0.0, 0.2, 0.51])?;
        for left in [0.1, 0.05, 0.025] {
            (0..rate / 25).try_for_each(|_| figure.step_on(dt, stairs))?;
            assert_near(
                figure.heights(),
                dvec3(LIFTS[0], LIFTS[1], HIP) + 0.2 - left,
            );
            assert_turned(&figure.scene, figure.ankles[0], DQuat::IDENTITY);
        }
    }
    Ok(())
}

#[test]
fn feet_do_not_lag_on_a_slope_or_a_lift() -> Outcome {
    for (slope, lift) in [(0.25, 0.0), (0.0, -3.0)] {
        let mut figure = Figure::new(1.0)?;
        let velocity = dvec3(0.0, 2.0 * slope + lift, 2.0);
        figure
            .scene
            .set_velocity(figure.body, Velocity::new(velocity, DVec3::ZERO))?;
        for tick in 1..=60 {
            figure.step_on(0.025, |at| slope * at.z + lift * 0.025 * tick as f64)?;
        }
        let expected = dvec3(LIFTS[0], LIFTS[1], HIP) + velocity.y * 1.5;
        assert!(
            figure.heights().distance(expected) < 1e-3,
            "{}",
            figure.heights()
        );
    }
    Ok(())
}

#[test]
fn feet_wait_for_a_platform_that_a_driver_moves_and_pass_their_own_colliders() -> Outcome {
    let mut figure = Figure::new(1.0)?;
    let scene = &mut figure.scene;
    let hoist = mover(scene, DVec3::Y * 0.1);
    let deck = follower(scene, ORIGIN, Follow::new(hoist).snap_position(true));
    scene.set_collider(deck, Collider::cuboid([5.0, 0.0, 5.0]))?;
    scene.set_collider(figure.ankles[0], Collider::sphere(0.2))?;
    scene.set_feet(figure.body, feet().half_life(0.0))?;
    run(scene, 9, 0.1);
    assert_eq!(
        allocation_counter::measure(|| run(scene, 1, 0.1)).count_total,
        0
    );
    assert_near(figure.heights(), dvec3(LIFTS[0], LIFTS[1], HIP) + 0.1);
    Ok(())
}

#[test]
fn what_a_host_has_found_holds_when_the_step_is_finished_without_its_cast() -> Outcome {
    let mut figure = Figure::new(1.0)?;
    figure.scene.begin_step(0.1)?;
    let cast = |probe: Probe| Some(probe.origin.y - probe.radius + 0.2);
    figure.scene.casting(cast).place_followers();
    figure.scene.set_position(figure.body, DVec3::X)?;
    figure.scene.finish_step()?;
    assert_near(figure.heights(), dvec3(LIFTS[0], LIFTS[1], HIP) - 0.2);
    Ok(())
}

#[test]
fn short_legs_are_refused_and_a_missing_ankle_is_waited_for() -> Outcome {
    let Figure {
        mut scene,
        body,
        ankles,
        ..
    } = Figure::new(1.0)?;
    let too_short = Error::ChainTooShort {
        node: ankles[0],
        bones: 4,
        found: 3,
    };
    assert_eq!(scene.set_feet(body, feet().bones(4)), Err(too_short));
    assert_invalid(scene.set_feet(body, Feet::new([""; 0])));
    scene.set_feet(body, Feet::new(["left", "peg"]))?;
    let idle = |scene: &Scene| scene.explain(body).unwrap().movers[0].idle.clone();
    assert!(matches!(idle(&scene), Some(Idle::NoSocket { name, .. }) if name == "peg"));
    scene.set_name(ankles[1], "peg")?;
    scene.casting(|probe| Some(probe.length / 2.0)).step(0.1)?;
    assert_eq!(idle(&scene), None);
    Ok(())
}
