use crate::support::*;

struct Limb {
    scene: Scene,
    /// From the first joint to the tip.
    joints: Vec<NodeId>,
    /// In the world, where the base is not stretched.
    lengths: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Build {
    Even,
    Straight,
    /// The base is stretched.
    Squashed,
    /// The joints are too.
    Uneven,
}

impl Limb {
    fn new(dice: &mut Dice, bones: usize, build: Build) -> Self {
        let mut scene = Scene::new();
        let scale = |dice: &mut Dice, is_even: bool, spread: f64| {
            let signs = DVec3::from_array([(); 3].map(|()| dice.pick(&[1.0, 1.0, -1.0])));
            let sizes = dice.point(spread).exp();
            signs
                * if is_even {
                    DVec3::splat(sizes.x)
                } else {
                    sizes
                }
        };
        let size = scale(dice, matches!(build, Build::Even | Build::Straight), 1.0);
        let mut above = scene.spawn(dice.pose(9.0).with_scale(size)).unwrap();
        let joints = Vec::from_iter((0..=bones).map(|_| {
            let pose = match build {
                Build::Straight => Pose::at(0.0, dice.between(0.2, 1.0), 0.0),
                _ => dice.pose(1.0).with_scale(scale(
                    dice,
                    build != Build::Uneven,
                    0.8 / bones as f64,
                )),
            };
            above = scene.spawn_child(above, pose).unwrap();
            above
        }));
        let length =
            |pair: &[NodeId]| position(&scene, pair[0]).distance(position(&scene, pair[1]));
        let lengths = joints.windows(2).map(length).collect();
        Self {
            scene,
            joints,
            lengths,
        }
    }

    fn length(&self) -> f64 {
        self.lengths.iter().sum()
    }

    fn least(&self) -> f64 {
        self.lengths
            .iter()
            .fold(0.0, |least, bone| least.max(2.0 * bone - self.length()))
    }

    fn at(&self, joint: usize) -> DVec3 {
        position(&self.scene, self.joints[joint])
    }

    fn tip(&self) -> DVec3 {
        self.at(self.lengths.len())
    }

    fn locals(&self) -> Vec<Pose> {
        self.joints
            .iter()
            .map(|&joint| self.scene.local(joint).unwrap())
            .collect()
    }

    fn reach(&mut self, reach: Reach) {
        let tip = *self.joints.last().unwrap();
        self.scene
            .set_reaches(tip, [reach.bones(self.lengths.len())])
            .unwrap();
        self.scene.step(0.1).unwrap();
    }

    /// Where the tip is in some other pose, which it can therefore reach.
    fn reachable(&self, dice: &mut Dice) -> DVec3 {
        let mut scene = self.scene.clone();
        for &joint in &self.joints {
            scene.set_rotation(joint, dice.pose(1.0).rotation).unwrap();
        }
        position(&scene, *self.joints.last().unwrap())
    }
}

fn direction(dice: &mut Dice) -> DVec3 {
    dice.pose(0.0).rotation * DVec3::Z
}

fn widest_turn(a: &[Pose], b: &[Pose]) -> f64 {
    let gap = |(a, b): (&Pose, &Pose)| {
        2.0 * (a.rotation - b.rotation)
            .length()
            .min((a.rotation + b.rotation).length())
    };
    a.iter().zip(b).map(gap).fold(0.0, f64::max)
}

#[test]
fn ten_thousand_limbs_hit_what_they_can_reach_and_only_turn() {
    for seed in 0..10_000 {
        let dice = &mut Dice::new(seed);
        let build = dice.pick(&[Build::Even, Build::Even, Build::Straight, Build::Squashed]);
        let mut limb = Limb::new(dice, 2, build);
        let (input, target, pole) = (
            limb.locals(),
            limb.reachable(dice),
            limb.at(0) + dice.point(9.0),
        );
        let has_pole = dice.0.bool();
        limb.reach(if has_pole {
            Reach::new(target).pole(pole)
        } else {
            Reach::new(target)
        });
        assert!(
            limb.tip().distance(target) < 1e-9 * limb.length(),
            "seed {seed}"
        );
        for (before, after) in input.iter().zip(limb.locals()) {
            assert_eq!(
                (before.position, before.scale),
                (after.position, after.scale)
            );
        }
        let line = (target - limb.at(0)).normalize();
        let [elbow, pole] = [limb.at(1), pole].map(|point| (point - limb.at(0)).reject_from(line));
        let miss = elbow.distance(pole.normalize() * elbow.length());
        assert!(!has_pole || miss < 1e-9 * limb.length(), "seed {seed}");
    }
}

#[test]
fn a_target_too_far_or_too_near_gives_the_closest_pose() {
    for seed in 0..2000 {
        let dice = &mut Dice::new(seed);
        let bones = dice.pick(&[2, 2, 3, 6]);
        let (mut limb, line) = (Limb::new(dice, bones, Build::Even), direction(dice));
        for (asked, nearest) in [
            (limb.length() * dice.between(1.0, 9.0), limb.length()),
            (limb.least() * dice.between(0.1, 1.0), limb.least()),
        ] {
            limb.reach(Reach::new(limb.at(0) + line * asked));
            let miss = limb.tip().distance(limb.at(0) + line * nearest);
            assert!(
                miss < if bones == 2 { 1e-9 } else { 1e-6 } * limb.length(),
                "seed {seed}: {miss}"
            );
        }
    }
}

#[test]
fn long_chains_end_within_a_millionth_of_their_length() {
    for seed in 0..3000 {
        let dice = &mut Dice::new(seed);
        let (bones, build) = (
            dice.pick(&[3, 3, 4, 5, 9, 20, 64]),
            dice.pick(&[Build::Even, Build::Straight]),
        );
        let mut limb = Limb::new(dice, bones, build);
        // Also on the chain's own line, and at the very ends of its range.
        let lines = [direction(dice), (limb.tip() - limb.at(0)).normalize()];
        let shares = [
            dice.between(0.0, 1.0),
            dice.between(0.0, 1.0),
            1e-4,
            1.0 - 1e-5,
        ];
        let distance = limb.least() + (limb.length() - limb.least()) * dice.pick(&shares);
        let target = limb.at(0) + dice.pick(&lines) * dice.pick(&[distance, -distance]);
        limb.reach(Reach::new(target));
        let miss = limb.tip().distance(target) / limb.length();
        assert!(miss < 1e-6, "seed {seed}, {bones} bones, {build:?}: {miss}");
    }
}

#[test]
fn chains_that_are_folded_flat_or_have_parallel_bones_still_reach() {
    for steps in [
        [1.0, 1.0, -1.0, 1.0],
        [1.0, -1.0, 1.0, -1.0],
        [1.0, 0.0, 1.0, 2.0],
        [-1.0, 1.0, 1.0, 1.0],
    ] {
        for distance in [0.0, 0.3, 1.0, 2.0, 3.0, 3.999, 4.0] {
            for line in [DVec3::Z, DVec3::NEG_Z, DVec3::X] {
                let mut chain =
                    Vec::from_iter([0.0].iter().chain(&steps).map(|&z| Pose::at(0.0, 0.0, z)));
                rig::reach(&mut chain, line * distance, None, 0.0).unwrap();
                let tip = chain.iter().rev().fold(DVec3::ZERO, |point, pose| {
                    pose.to_affine().transform_point3(point)
                });
                assert!(
                    tip.distance(line * distance) < 4e-6,
                    "{steps:?} to {distance} along {line}: {tip}"
                );
            }
        }
    }
}

#[test]
fn joints_that_stretch_their_bones_reach_between_folded_and_straight() {
    for seed in 0..1500 {
        let dice = &mut Dice::new(seed);
        let bones = dice.pick(&[2, 2, 4]);
        let (mut limb, line) = (Limb::new(dice, bones, Build::Uneven), direction(dice));
        let [near, far] = [1e-6, 1e6].map(|distance| {
            limb.reach(Reach::new(limb.at(0) + line * distance));
            limb.tip().distance(limb.at(0))
        });
        let target = limb.at(0) + line * dice.between(near, far);
        limb.reach(Reach::new(target));
        assert!(
            limb.tip().distance(target) < 1e-8 * limb.length(),
            "seed {seed}"
        );
    }
}

/// A jump does not shrink as the step does, where the steepest honest motion, a square root, does.
#[test]
fn no_joint_jumps_as_a_target_sweeps_through_and_beyond_reach() {
    for seed in 0..10_300 {
        let dice = &mut Dice::new(seed);
        let bones = if seed < 10_000 {
            2
        } else {
            dice.pick(&[3, 4, 8, 24])
        };
        let build = dice.pick(&[Build::Even, Build::Straight]);
        let limb = Limb::new(dice, bones, build);
        let input = limb.locals();
        let frames = input.iter().scan(glam::DAffine3::IDENTITY, |frame, pose| {
            *frame *= pose.to_affine();
            Some(frame.translation)
        });
        let points = Vec::from_iter(frames);
        let length: f64 = points
            .windows(2)
            .map(|pair| pair[0].distance(pair[1]))
            .sum();
        // The line passes the root at a distance, and so never crosses a line through it but by luck.
        let (along, beside) = (direction(dice), direction(dice));
        let beside = beside.reject_from(along).normalize() * dice.between(0.05, 0.9);
        let pole = dice.0.bool().then(|| points[0] + direction(dice));
        let soften = dice.pick(&[0.0, 0.1]);
        let solve = |t: f64| {
            let mut chain = input.clone();
            rig::reach(
                &mut chain,
                points[0] + (beside + along * t) * length,
                pole,
                soften,
            )
            .unwrap();
            chain
        };
        let samples = if bones == 2 { 12 } else { 60 };
        let ends = Vec::from_iter(
            (0..=samples)
                .map(|step| -1.5 + 3.0 * f64::from(step) / f64::from(samples))
                .map(|t| (t, solve(t))),
        );
        let turn = |pair: &[(f64, Vec<Pose>)]| widest_turn(&pair[0].1, &pair[1].1);
        let mut pair = ends
            .windows(2)
            .max_by(|a, b| turn(a).total_cmp(&turn(b)))
            .unwrap()
            .to_vec();
        for _ in 0..24 {
            let t = 0.5 * (pair[0].0 + pair[1].0);
            pair.insert(1, (t, solve(t)));
            pair.remove(if turn(&pair[..2]) > turn(&pair[1..]) {
                2
            } else {
                0
            });
        }
        assert!(
            turn(&pair) < 0.01,
            "seed {seed}, {bones} bones: {} at {}",
            turn(&pair),
            pair[0].0
        );
    }
}

#[test]
fn a_flat_chain_turns_only_in_its_plane() {
    for seed in 0..2000 {
        let dice = &mut Dice::new(seed);
        let bend = dice.pick(&[0.0, 1.0]);
        let bone = |dice: &mut Dice| {
            Pose::at_2d(dice.between(0.5, 1.0), 0.0).with_angle(dice.between(-bend, bend))
        };
        let mut chain = Vec::from_iter((0..dice.pick(&[3, 4, 9])).map(|_| bone(dice)));
        let [anywhere, pole] = [(); 2].map(|()| dice.point(3.0).with_z(0.0));
        let target = dice.pick(&[anywhere, anywhere, DVec3::X * 2.0, DVec3::NEG_X]);
        rig::reach(
            &mut chain,
            target,
            (bend == 0.0 && dice.0.bool()).then_some(pole),
            0.0,
        )
        .unwrap();
        assert!(
            chain
                .iter()
                .all(|pose| pose.rotation.x.abs() + pose.rotation.y.abs() < 1e-9),
            "seed {seed}"
        );
    }
}

#[test]
fn a_chain_stays_close_to_its_input() {
    for seed in 0..300 {
        let dice = &mut Dice::new(seed);
        let bones = dice.pick(&[2, 5, 30]);
        let mut limb = Limb::new(dice, bones, Build::Even);
        let (input, tip) = (limb.locals(), limb.tip());
        limb.reach(Reach::new(tip));
        assert!(widest_turn(&input, &limb.locals()) < 1e-6, "seed {seed}");
        limb.reach(Reach::new(tip.lerp(limb.at(0), 1e-4)));
        assert!(widest_turn(&input, &limb.locals()) < 0.03, "seed {seed}");
    }
}

#[test]
fn odd_limbs_give_finite_and_steady_poses() {
    for lengths in [[0.0, 0.0], [0.0, 2.0], [2.0, 0.0], [2.0, 2.0]] {
        for target in [
            DVec3::ZERO,
            DVec3::Z * 2.0,
            DVec3::NEG_Z * 2.0,
            DVec3::X * 2.0,
            DVec3::X * 1e300,
        ] {
            for pole in [DVec3::ZERO, target, DVec3::Z, DVec3::Y] {
                let mut scene = Scene::new();
                let shoulder = scene.spawn(ORIGIN).unwrap();
                let elbow = scene
                    .spawn_child(shoulder, Pose::at(0.0, 0.0, lengths[0]))
                    .unwrap();
                let hand = scene
                    .spawn_child(elbow, Pose::at(0.0, 0.0, lengths[1]))
                    .unwrap();
                scene
                    .set_reaches(hand, [Reach::new(target).pole(pole)])
                    .unwrap();
                let digests = [(); 3].map(|()| (scene.step(0.1).unwrap(), scene.digest()));
                assert_eq!(digests, [digests[0]; 3]);
                let (least, most) = ((lengths[0] - lengths[1]).abs(), lengths[0] + lengths[1]);
                let line = (target / target.abs().max_element()).normalize_or(DVec3::Z);
                assert_at(&scene, hand, line * target.length().clamp(least, most));
            }
        }
    }
}

fn arm(scene: &mut Scene) -> [NodeId; 3] {
    let shoulder = scene.spawn(ORIGIN).unwrap();
    let elbow = scene
        .spawn_child(shoulder, Pose::at(0.0, 0.0, 5.0))
        .unwrap();
    [
        shoulder,
        elbow,
        scene.spawn_child(elbow, Pose::at(0.0, 0.0, 5.0)).unwrap(),
    ]
}

#[test]
fn soften_weight_and_match_rotation() -> Outcome {
    let mut scene = Scene::new();
    let [shoulder, elbow, hand] = arm(&mut scene);
    // Of 10, the last 2 are soft: 10 − (12 − d)² ÷ 8.
    for (asked, reached) in [
        (7.0, 7.0),
        (8.0, 8.0),
        (10.0, 9.5),
        (12.0, 10.0),
        (50.0, 10.0),
    ] {
        scene.set_reaches(hand, [Reach::new([asked, 0.0, 0.0]).soften(0.2)])?;
        run(&mut scene, 1, 0.1);
        assert_at(&scene, hand, [reached, 0.0, 0.0]);
    }
    let twist = DQuat::from_rotation_z(1.0);
    let grip = scene.spawn(Pose::at(20.0, 0.0, 0.0).with_rotation(twist))?;
    scene.set_reaches(hand, [Reach::new(grip).weight(0.5)])?;
    run(&mut scene, 3, 0.1);
    assert_turned(&scene, elbow, DQuat::from_rotation_y(PI / 4.0));
    for scale in [[1.0; 3], [-2.0, 2.0, 2.0]] {
        scene.set_scale(shoulder, scale)?;
        scene.set_reaches(hand, [Reach::new(grip).match_rotation(true)])?;
        run(&mut scene, 1, 0.1);
        assert_turned(&scene, hand, twist);
    }
    Ok(())
}

#[test]
fn a_hand_holds_a_gun_that_rides_the_other_in_any_order_of_creation() -> Outcome {
    for seed in 0..60 {
        let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
        let mut nodes = [(); 10].map(|()| scene.spawn(ORIGIN).unwrap());
        dice.0.shuffle(&mut nodes);
        let [
            chest,
            arm_r,
            elbow_r,
            hand_r,
            arm_l,
            elbow_l,
            hand_l,
            gun,
            foe,
            laser,
        ] = nodes;
        let links = [
            (arm_r, chest, -1.0, 0.0),
            (arm_l, chest, 1.0, 0.0),
            (elbow_r, arm_r, 0.0, 2.0),
            (elbow_l, arm_l, 0.0, 2.0),
            (hand_r, elbow_r, 0.0, 2.0),
            (hand_l, elbow_l, 0.0, 2.0),
            (gun, hand_r, 0.0, 0.0),
        ];
        for (child, parent, x, z) in links {
            scene.attach(child, parent, Keep::At(dvec3(x, 0.0, z)))?;
        }
        scene.set_position(foe, [5.0, 2.0, 9.0])?;
        scene.set_velocity(foe, Velocity::new([-9.0, 1.0, 0.0], DVec3::ZERO))?;
        let (stock, barrel) = (dvec3(0.0, 0.0, 2.0), dvec3(0.0, 0.0, 1.0));
        let mut rigs = [0, 1, 2, 3, 4];
        dice.0.shuffle(&mut rigs);
        for rig in rigs {
            match rig {
                0 => scene.set_aims(chest, [Aim::new(foe).weight(0.5)]),
                1 => scene.set_reaches(hand_r, [Reach::new(Target::node(chest).offset(stock))]),
                2 => scene.set_aims(hand_r, [Aim::new(foe)]),
                3 => scene.set_reaches(hand_l, [Reach::new(Target::node(gun).offset(barrel))]),
                _ => scene.set_follow(laser, Follow::new(elbow_l).snap_position(true)),
            }?;
            run(&mut scene, dice.pick(&[0, 1]), 0.01);
        }
        for _ in 0..5 {
            scene.step(0.1)?;
            let right = scene.point_to_world(chest, stock).unwrap();
            assert_at(&scene, hand_r, right);
            assert_at(
                &scene,
                hand_l,
                right + (position(&scene, foe) - right).normalize(),
            );
            assert_at(&scene, laser, position(&scene, elbow_l));
        }
    }
    Ok(())
}

#[test]
fn a_chain_that_is_too_short_is_refused_and_one_that_becomes_so_is_idle() -> Outcome {
    let mut scene = Scene::new();
    let [shoulder, elbow, hand] = arm(&mut scene);
    let reach = Reach::new([6.0, 0.0, 0.0]);
    let refused = scene.set_reaches(hand, [reach.clone(), reach.clone().bones(3)]);
    assert_eq!(
        refused,
        Err(Error::ChainTooShort {
            node: hand,
            bones: 3,
            found: 2
        })
    );
    for bad in [
        reach.clone().bones(1),
        reach.clone().bones(65),
        reach.clone().weight(-0.1),
        reach.clone().soften(f64::NAN),
        reach.clone().pole([f64::INFINITY; 3]),
    ] {
        assert_invalid(scene.set_reaches(hand, [bad]));
    }
    assert_eq!(scene.reaches(hand).count(), 0);

    scene.set_reaches(hand, [reach])?;
    run(&mut scene, 1, 0.1);
    scene.detach(elbow, Keep::Local)?;
    run(&mut scene, 2, 0.1);
    assert_at(&scene, hand, [0.0, 0.0, 10.0]);
    assert_eq!(
        Vec::from_iter(scene.take_warnings()),
        [Warning::ChainTooShort { node: hand }]
    );
    scene.attach(elbow, shoulder, Keep::Local)?;
    run(&mut scene, 1, 0.1);
    assert_at(&scene, hand, [6.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_limb_of_sprites_turns_about_z_alone_and_bends_toward_its_pole() -> Outcome {
    for seed in 0..2000 {
        let (dice, mut scene) = (&mut Dice::new(seed), Scene::new());
        scene.set_axes(Axes::new(Axis::PosX, Axis::PosZ)?);
        let (bones, is_straight) = (dice.pick(&[2, 2, 3, 6]), dice.0.u8(..4) == 0);
        let body = Pose::at(0.0, 0.0, 7.0).with_scale([dice.pick(&[1.0, -1.0]), 1.0, 1.0]);
        let (along, mut chain) = (dice.pick(&[DVec3::X, DVec3::Y]), vec![scene.spawn(body)?]);
        for joint in 0..=bones {
            let angle = if is_straight {
                0.0
            } else {
                dice.between(-2.0, 2.0)
            };
            let pose = Pose::new(
                along * joint.min(1) as f64,
                DQuat::from_rotation_z(angle),
                DVec3::ONE,
            );
            chain.push(scene.spawn_child(chain[joint], pose)?);
        }
        let [target, pole] = [1.3, 5.0].map(|reach| dice.point(reach).with_z(0.0));
        let target = dice.pick(&[target, target, target, along, -along]);
        let (root, has_pole) = (body.position, dice.0.u8(..4) > 0);
        let reach = Reach::new(root + target).bones(bones);
        scene.set_reaches(
            chain[bones + 1],
            [if has_pole {
                reach.pole(root + pole)
            } else {
                reach
            }],
        )?;
        scene.step(0.1)?;
        assert!(
            position(&scene, chain[bones + 1]).distance(root + target) < 1e-5,
            "seed {seed}"
        );
        for &joint in &chain {
            let face = scene.direction_to_world(joint, DVec3::Z).unwrap();
            assert!(face.distance(DVec3::Z) < 1e-9, "seed {seed}: {face}");
        }
        let elbow = position(&scene, chain[2]) - root;
        assert!(
            bones > 2 || !has_pole || target.cross(elbow).z * target.cross(pole).z > 0.0,
            "seed {seed}"
        );
    }
    Ok(())
}
