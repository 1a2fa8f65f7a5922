//! A rail without a scene.

use crate::support::*;

/// Its points are unevenly spaced, by up to a hundred to one, and some repeat.
fn random_rail(dice: &mut Dice, is_closed: bool) -> Rail {
    let (mut points, flat) = (
        vec![dice.point(10.0)],
        dice.pick(&[DVec3::ONE, dvec3(1.0, 1.0, 0.0)]),
    );
    for index in 0..dice.0.u32(2..12) {
        let reach = if index > 1 {
            dice.pick(&[0.0, 0.3, 5.0, 30.0])
        } else {
            5.0
        };
        points.push(points[points.len() - 1] + dice.point(reach) * flat);
    }
    match is_closed {
        true => Rail::closed(points, RailCurve::Smooth).unwrap(),
        false => Rail::new(points, RailCurve::Smooth).unwrap(),
    }
}

#[test]
fn speed_along_a_smooth_rail_is_even_to_a_millionth() {
    for seed in 0..300 {
        let dice = &mut Dice::new(seed);
        let rail = random_rail(dice, seed % 2 == 0);
        for _ in 0..1000 {
            let (at, step) = (dice.between(0.0, rail.length() - 1e-6), 1e-6);
            let moved = (rail.point(at + step) - rail.point(at)) / step;
            assert!(
                (moved.length() - 1.0).abs() < 1e-6,
                "seed {seed} at {at}: {}",
                moved.length()
            );
            assert!(moved.distance(rail.point_and_direction(at + step / 2.0).1) < 1e-5);
        }
    }
}

#[test]
fn a_smooth_rail_goes_through_its_points_in_order_and_never_turns_back_between_them() {
    for seed in 0..200 {
        let rail = random_rail(&mut Dice::new(seed), false);
        let mut points = rail.points().to_vec();
        points.dedup();
        for &[from, to] in points.array_windows() {
            let [start, end] = [from, to].map(|point| rail.nearest(point));
            assert!(
                start < end
                    && rail.point(start).distance(from) < 1e-6
                    && rail.point(end).distance(to) < 1e-6,
                "seed {seed}"
            );
            let headings = (1..50).map(|part| {
                rail.point_and_direction(start + (end - start) * f64::from(part) / 50.0)
                    .1
            });
            assert!(
                headings
                    .into_iter()
                    .all(|heading| heading.dot(to - from) > 0.0),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_closed_smooth_rail_has_no_seam_in_position_heading_or_roll() {
    for seed in 0..300 {
        let dice = &mut Dice::new(seed);
        let (rail, up) = (random_rail(dice, true), dice.point(1.0).normalize());
        let stance = |at| (rail.point_and_direction(at), rail.top(at, up));
        let ((_, first), top) = stance(0.0);
        assert_near(top, up.reject_from(first).normalize());
        let knots = rail.points().iter().map(|&point| rail.nearest(point));
        for at in knots.chain([0.0, rail.length(), -3.0 * rail.length()]) {
            let [((from, nose), top), ((to, new_nose), new_top)] =
                [at - 1e-9, at + 1e-9].map(stance);
            assert!(
                from.distance(to) < 1e-8
                    && nose.distance(new_nose) < 1e-4
                    && top.distance(new_top) < 1e-4,
                "seed {seed} at {at}"
            );
            assert!(top.dot(nose).abs() < 1e-9);
        }
    }
}

/// The model carries a top along in many small steps.
#[test]
fn a_top_rolls_as_little_as_it_can() {
    let helix = (0..40).map(|step| {
        dvec3(
            f64::from(step).cos() * 4.0,
            f64::from(step).sin() * 4.0,
            f64::from(step),
        )
    });
    let rail = Rail::new(helix, RailCurve::Smooth).unwrap();
    let mut top = rail.top(0.0, DVec3::Y);
    for step in 0..100_000 {
        let [from, to] = [step, step + 1].map(|step| rail.length() * f64::from(step) / 1e5);
        top = DQuat::from_rotation_arc(
            rail.point_and_direction(from).1,
            rail.point_and_direction(to).1,
        ) * top;
        assert!(top.distance(rail.top(to, DVec3::Y)) < 1e-4, "at {to}");
    }
}

#[test]
fn no_point_of_a_rail_is_nearer_than_its_nearest() {
    for seed in 0..100 {
        let dice = &mut Dice::new(seed);
        let rail = random_rail(dice, seed % 2 == 0);
        let rail = if seed % 3 == 0 {
            Rail::new(rail.points().to_vec(), RailCurve::Straight).unwrap()
        } else {
            rail
        };
        let samples = Vec::from_iter(
            (0..=3000).map(|step| rail.point(rail.length() * f64::from(step) / 3000.0)),
        );
        for _ in 0..30 {
            let reach = dice.pick(&[0.1, 3.0, 100.0]);
            let target = dice.pick(&samples) + dice.point(reach);
            let gap = rail.point(rail.nearest(target)).distance(target);
            assert!(
                samples
                    .iter()
                    .all(|sample| sample.distance(target) > gap - 1e-6),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_ring_has_the_length_of_a_circle_and_a_rail_may_double_back() {
    let ring = (0..200)
        .map(|step| f64::from(step) * TAU / 200.0)
        .map(|angle| dvec3(angle.cos(), 0.0, angle.sin()));
    assert!((Rail::closed(ring, RailCurve::Smooth).unwrap().length() - TAU).abs() < 1e-6);
    let there_and_back = Rail::closed(
        [DVec3::ZERO, DVec3::X * 5.0, DVec3::ZERO],
        RailCurve::Smooth,
    )
    .unwrap();
    assert!((there_and_back.length() - 10.0).abs() < 1e-12);
    assert!(there_and_back.point(7.0).distance(DVec3::X * 3.0) < 1e-6);
    assert_near(there_and_back.top(7.0, DVec3::Y), DVec3::Y);
}

#[test]
fn too_few_too_many_and_endless_points_are_refused() {
    let many = (0..).map(|x: u32| DVec3::X * f64::from(x));
    assert_invalid(Rail::new(many, RailCurve::Straight));
    for points in [
        vec![],
        vec![DVec3::X; 3],
        vec![DVec3::X, DVec3::NAN],
        vec![DVec3::X, DVec3::splat(1e200)],
    ] {
        assert_invalid(Rail::closed(points, RailCurve::Smooth));
    }
}

#[test]
fn points_that_are_nearly_equal_cause_no_swerve() -> Outcome {
    for seed in 0..200 {
        let dice = &mut Dice::new(seed);
        let ring = (0..8)
            .map(|point| DQuat::from_rotation_y(TAU * f64::from(point) / 8.0) * DVec3::Z * 10.0);
        let (clean, mut noisy) = (Vec::from_iter(ring), Vec::new());
        let (is_closed, noise) = (dice.0.bool(), dice.pick(&[1e-7, 1e-5, 1e-3]));
        for &point in clean.iter().chain(clean.first().filter(|_| is_closed)) {
            noisy.extend((0..dice.0.u8(1..4)).map(|_| point + dice.point(noise)));
        }
        let curve = dice.pick(&[RailCurve::Smooth, RailCurve::Straight]);
        let [clean, noisy] = [clean, noisy].map(|points| match is_closed {
            true => Rail::closed(points, curve).unwrap(),
            false => Rail::new(points, curve).unwrap(),
        });
        for share in (0..100).map(|step| f64::from(step) / 101.0) {
            let [clean, noisy] =
                [&clean, &noisy].map(|rail| rail.point_and_direction(share * rail.length()));
            assert!(clean.0.distance(noisy.0) < 10.0 * noise, "seed {seed}");
            assert!(clean.1.distance(noisy.1) < 10.0 * noise, "seed {seed}");
        }
    }
    Ok(())
}
