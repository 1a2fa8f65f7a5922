//! Coordinates on and around shapes.

use towline::math::Rng;

use crate::support::*;

const HALF: DVec3 = dvec3(1.0, 2.0, 3.0);

type SignedDistance = fn(DVec3) -> f64;

/// A test for a part of a shape, and that part's share of the area.
type Region = (fn(DVec3) -> bool, f64);

fn shapes() -> [(Surface, SignedDistance); 4] {
    fn past(q: DVec3) -> f64 {
        q.max(DVec3::ZERO).length() + q.max_element().min(0.0)
    }
    [
        (Surface::plane(2.0, 3.0), |p| p.y),
        (Surface::sphere(2.0), |p| p.length() - 2.0),
        (Surface::cuboid(HALF), |p| past(p.abs() - HALF)),
        (Surface::cylinder(2.0, 3.0), |p| {
            past(dvec3(p.x.hypot(p.z) - 2.0, p.y.abs() - 3.0, f64::MIN))
        }),
    ]
}

#[test]
fn every_point_round_trips_and_its_height_is_its_distance() {
    let mut dice = Dice::new(0);
    for (surface, distance) in shapes() {
        for round in 0..20_000 {
            let reach = dice.pick(&[1.0, 4.5, 1000.0]);
            // Whole numbers land on faces, edges, corners, rims, poles, axes and the centre.
            let point = match round % 3 {
                0 => dice.point(reach),
                1 => dice.point(reach).round(),
                _ => dice.point(reach).round() + dice.point(1e-14),
            };
            let spot = surface.nearest(point);
            assert_near(surface.point(spot), point);
            assert!(
                (spot.height - distance(point)).abs() < 1e-9,
                "{surface:?} {point}"
            );
            let foot = surface.point(Spot::new(spot.u, spot.v, 0.0));
            assert!(distance(foot).abs() < 1e-9);
            assert!((surface.normal(spot).length() - 1.0).abs() < 1e-12);
            assert_near(foot + surface.normal(spot) * spot.height, point);
            let in_range = (0.0..=1.0).contains(&spot.u) && (0.0..=1.0).contains(&spot.v);
            assert!(in_range || matches!(surface.shape(), Shape::Plane { .. }));
        }
    }
}

#[test]
fn coordinates_follow_the_documented_layout() {
    let [plane, sphere, cuboid, cylinder] = shapes().map(|(surface, _)| surface);
    for (surface, u, v, expected) in [
        (plane, 0.0, 1.0, [-2.0, 0.0, 3.0]),
        (plane, 1.5, 0.5, [4.0, 0.0, 0.0]),
        (sphere, 0.5, 0.5, [0.0, 0.0, 2.0]),
        (sphere, 1.75, 0.5, [2.0, 0.0, 0.0]),
        (sphere, 0.3, 7.0, [0.0, 2.0, 0.0]),
        (cuboid, 0.25, 0.5, [-1.0, 0.0, 0.0]),
        (cuboid, 0.6, 0.75, [1.0, 2.0, 3.0]),
        (cuboid, 0.0, 0.1, [0.0, -2.0, -1.5]),
        (cylinder, 0.75, 0.25, [2.0, -3.0, 0.0]),
        (cylinder, 0.5, 0.9, [0.0, 3.0, 1.0]),
    ] {
        assert_near(surface.point(Spot::new(u, v, 0.0)), expected);
    }
}

/// Checks that each region gets its share of the area, to four standard deviations.
#[track_caller]
fn assert_shares(surface: Surface, regions: &[Region]) {
    const DRAWS: usize = 40_000;
    let mut rng = Rng::new(7);
    let spots = Vec::from_iter((0..DRAWS).map(|_| surface.random_spot(&mut rng)));
    assert!(spots.iter().all(|spot| spot.height == 0.0));
    assert_eq!(spots[0], surface.random_spot(&mut Rng::new(7)));
    for (place, &(holds, share)) in regions.iter().enumerate() {
        let count = spots
            .iter()
            .filter(|&&spot| holds(surface.point(spot)))
            .count();
        let (seen, deviation) = (
            count as f64 / DRAWS as f64,
            (share * (1.0 - share) / DRAWS as f64).sqrt(),
        );
        assert!(
            (seen - share).abs() < 4.0 * deviation,
            "region {place}: {seen}, not {share}"
        );
    }
}

#[test]
fn random_spots_spread_evenly_by_area() {
    let [plane, sphere, cuboid, cylinder] = shapes().map(|(surface, _)| surface);
    assert_shares(
        plane,
        &[
            (|p| p.x > 1.0, 0.25),
            (|p| p.x < 0.0 && p.z < -1.0, 1.0 / 6.0),
        ],
    );
    // Equal slices of a sphere have equal areas, along any axis.
    assert_shares(
        sphere,
        &[
            (|p| p.y > 1.6, 0.1),
            (|p| p.x < -1.0, 0.25),
            (|p| p.z.abs() < 0.5, 0.25),
        ],
    );
    // The faces are 24, 12 and 8, twice over: 88 in all.
    assert_shares(
        cuboid,
        &[
            (|p| p.x > 0.999_999, 24.0 / 88.0),
            (|p| p.y < -1.999_999, 12.0 / 88.0),
            (|p| p.z > 2.999_999, 8.0 / 88.0),
            (
                |p| p.y > 1.999_999 && p.x.abs() < 0.5 && p.z > 1.5,
                1.5 / 88.0,
            ),
        ],
    );
    // The caps are 4π each and the wall is 24π.
    assert_shares(
        cylinder,
        &[
            (|p| p.y > 2.999_999, 4.0 / 32.0),
            (|p| p.y < 0.0 && p.x.hypot(p.z) < 1.0, 1.0 / 32.0),
            (|p| p.y.abs() < 1.0 && p.x > 0.0, 4.0 / 32.0),
        ],
    );
}

#[test]
fn finite_input_never_gives_nan() {
    let extremes = [0.0, 5e-324, -1.0, f64::MAX, f64::MIN];
    let empty = [
        Surface::plane(0.0, 0.0),
        Surface::cuboid(DVec3::ZERO),
        Surface::cylinder(0.0, 0.0),
    ];
    let mut dice = Dice::new(0);
    for surface in shapes()
        .map(|(surface, _)| surface)
        .into_iter()
        .chain(empty)
    {
        for _ in 0..1000 {
            let [x, y, z] = [(); 3].map(|()| dice.pick(&extremes));
            for spot in [surface.nearest([x, y, z]), Spot::new(x, y, z)] {
                assert!(!surface.point(spot).is_nan() && surface.normal(spot).is_normalized());
            }
        }
    }
}

#[test]
fn a_scene_refuses_a_surface_of_senseless_size() -> Outcome {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN)?;
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        for surface in [
            Surface::plane(1.0, bad),
            Surface::sphere(bad),
            Surface::cuboid([1.0, bad, 1.0]),
            Surface::cylinder(1.0, bad),
        ] {
            assert_invalid(scene.set_surface(node, surface));
        }
    }
    Ok(())
}
