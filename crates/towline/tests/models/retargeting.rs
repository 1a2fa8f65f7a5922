//! One humanoid's clips on another.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use towline::glam::{DAffine3, DQuat, DVec3};
use towline::math::{Rng, axis_angle, from_rotation_vector};
use towline::model::{Bone, Channel, Clip, ClipsFrom, Interpolation, Track};
use towline::{ClipSample, Marker, Model, Play, Pose, RootMotion};

use crate::humanoids::*;
use crate::rigs::scene_with;

fn mixamo() -> Model {
    rig(WORDS, &MIXAMO.replace(" Head", " Mesh").replace('@', "")).0
}

fn with_tracks(model: &Model, tracks: Vec<Track>) -> Model {
    Model::new(model.bones().to_vec(), vec![Clip::new("go", tracks)]).unwrap()
}

fn turning(model: &Model, bone: &str, to: DQuat) -> Track {
    let values = [DQuat::IDENTITY.to_array(), to.to_array()].concat();
    let bone = model.bone_index(bone).unwrap();
    Track::new(
        bone,
        Channel::Rotation,
        Interpolation::Linear,
        [0.0, 1.0],
        values,
    )
}

fn sliding(model: &Model, bone: &str, by: [f64; 3]) -> Track {
    let bone = model.bone_index(bone).unwrap();
    let rest = model.bones()[bone].rest().position;
    let values = [rest.to_array(), (rest + DVec3::from(by)).to_array()].concat();
    Track::new(
        bone,
        Channel::Position,
        Interpolation::Linear,
        [0.0, 1.0],
        values,
    )
}

/// The model with other rest poses.
fn reposed(model: &Model, mut pose: impl FnMut(usize, &Bone) -> Pose) -> Model {
    let bone = |(index, old): (usize, &Bone)| {
        let bone = Bone::new(pose(index, old)).with_name(old.name().unwrap());
        old.parent().into_iter().fold(bone, Bone::with_parent)
    };
    let bones = model.bones().iter().enumerate().map(bone);
    Model::new(bones.collect(), Vec::new()).unwrap()
}

fn posed(model: &Model, time: Option<f64>) -> Vec<DAffine3> {
    let mut all = vec![DAffine3::IDENTITY; model.bones().len()];
    let sample = time.map(|time| ClipSample::new(0, time));
    model.pose(sample.as_slice(), &mut all).unwrap();
    all
}

fn at(model: &Model, bone: &str, time: f64) -> DVec3 {
    let frame = model.socket(bone, &[ClipSample::new(0, time)]);
    frame.unwrap().translation
}

#[track_caller]
fn assert_near(actual: DVec3, expected: impl Into<DVec3>, tolerance: f64) {
    let expected = expected.into();
    assert!(
        actual.distance(expected) < tolerance,
        "{actual} is not {expected}"
    );
}

fn vector(rng: &mut Rng, reach: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| (rng.next_f64() * 2.0 - 1.0) * reach))
}

/// Keys at times of its own on every humanoid bone, and travel on the hips.
fn random_clip(model: &Model, rng: &mut Rng, kinds: &[Interpolation]) -> Model {
    let bones = model.humanoid_bones();
    let mut tracks = Vec::new();
    for (role, bone) in &bones {
        let channels = [Channel::Rotation, Channel::Position];
        for channel in channels.into_iter().take(1 + usize::from(role == "hips")) {
            let (kind, rest) = (kinds[rng.below(kinds.len())], model.bones()[*bone].rest());
            let times = [0.0, f64::from(0.3 + 0.4 * rng.next_f64() as f32), 1.0];
            let mut values = Vec::new();
            for index in 0..times.len() * kind.values_per_key() {
                let is_tangent = kind == Interpolation::CubicSpline && index % 3 != 1;
                let change = vector(rng, 0.5);
                match (channel, is_tangent) {
                    (Channel::Rotation, false) => {
                        values.extend((rest.rotation * from_rotation_vector(change)).to_array())
                    }
                    (Channel::Rotation, true) => values.extend(change.extend(0.0).to_array()),
                    (_, false) => values.extend((rest.position + change).to_array()),
                    (_, true) => values.extend(change.to_array()),
                }
            }
            tracks.push(Track::new(*bone, channel, kind, times, values));
        }
    }
    with_tracks(model, tracks)
}

/// The same body, under `whole`, whose bones have other axes and mirrors, and whose top has a scale.
fn disguised(model: &Model, whole: DAffine3, rng: &mut Rng) -> Model {
    let unit = [1.0, 0.01, 7.0][rng.below(3)];
    let frames = Vec::from_iter(posed(model, None).iter().map(|frame| {
        let mirror = DVec3::new(if rng.below(8) == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        let (turn, place) = (
            from_rotation_vector(vector(rng, 3.0)),
            whole.transform_point3(frame.translation),
        );
        (mirror * unit, turn, place)
    }));
    reposed(model, |index, bone| {
        let (scale, turn, place) = frames[index];
        let Some((up_scale, up_turn, up_place)) = bone.parent().map(|parent| frames[parent]) else {
            return Pose::new(place, turn, scale);
        };
        // A rotation seen in a mirror along X turns the other way about Y and Z.
        let (local, sign) = (up_turn.conjugate() * turn, up_scale.x.signum());
        let local = DQuat::from_xyzw(local.x, sign * local.y, sign * local.z, local.w);
        Pose::new(
            up_turn.conjugate() * (place - up_place) / up_scale,
            local,
            scale / up_scale,
        )
    })
}

#[test]
fn a_clip_retargeted_to_its_own_rig_with_other_axes_scale_and_facing_moves_alike() {
    use Interpolation::{CubicSpline, Linear, Step};
    let mut rng = Rng::new(29);
    for round in 0..60 {
        let (kinds, tolerance) = match round % 3 {
            0 => (&[Linear][..], 1e-9),
            1 => (&[Linear, Step][..], 1e-6),
            _ => (&[Linear, Step, CubicSpline][..], 4e-3),
        };
        let plain = disguised(&mixamo(), DAffine3::IDENTITY, &mut rng);
        let source = random_clip(&plain, &mut rng, kinds);
        let (size, facing) = (
            0.05 + 20.0 * rng.next_f64(),
            axis_angle(DVec3::Y, TAU * rng.next_f64()),
        );
        let whole =
            DAffine3::from_scale_rotation_translation(DVec3::splat(size), facing, DVec3::ZERO);
        let body = disguised(&mixamo(), whole, &mut rng);
        let model = body.with_clips_from([source.clone()]).unwrap();
        let rests = [posed(&source, None), posed(&model, None)];
        for _ in 0..10 {
            let time = Some(rng.next_f64() * 1.1);
            let now = [posed(&source, time), posed(&model, time)];
            for bone in 0..now[0].len() {
                // A point that is fixed to the bone shows its turn as well as its place.
                let point = rests[0][bone].translation + vector(&mut rng, 0.3);
                let moved = |side: usize, point: DVec3| {
                    let (rest, axes) = (rests[side][bone], rests[side][bone].matrix3);
                    let local = axes.transpose() * (point - rest.translation)
                        / axes.x_axis.length_squared();
                    now[side][bone].transform_point3(local)
                };
                let expected = whole.transform_point3(moved(0, point));
                let inner = plain.bones()[0].rest().scale.y.max(1.0);
                assert_near(
                    moved(1, whole.transform_point3(point)),
                    expected,
                    tolerance * size * inner,
                );
            }
        }
    }
}

#[test]
fn limbs_that_hang_from_elsewhere_stay_on_the_body() {
    let source = random_clip(&mixamo(), &mut Rng::new(3), &[Interpolation::Linear]);
    for lines in [LOOSE_RIGIFY, FULL_RIGIFY] {
        let (body, meant) = rig(CAPITALS, lines);
        let model = body.with_clips_from([source.clone()]).unwrap();
        let partners = source.humanoid_bones();
        for time in [0.0, 0.21, 0.5, 0.87] {
            let now = [posed(&source, Some(time)), posed(&model, Some(time))];
            for (role, bone) in &meant {
                let (_, own) = partners.iter().find(|(own, _)| own == role).unwrap();
                assert_near(now[1][*bone].translation, now[0][*own].translation, 4e-3);
            }
            if lines == FULL_RIGIFY {
                assert_near(
                    at(&model, "ORG-spine.006", time),
                    at(&source, "Head", time),
                    4e-3,
                );
            }
        }
    }
}

/// Arms that hang half way down, and a body that is twice as large.
fn large_in_an_a() -> Model {
    reposed(&mixamo(), |_, bone| match bone.name().unwrap() {
        "Armature" => Pose::IDENTITY.with_scale([2.0; 3]),
        "LeftArm" => bone.rest().with_angle(-FRAC_PI_4),
        "RightArm" => bone.rest().with_angle(FRAC_PI_4),
        _ => bone.rest(),
    })
}

#[test]
fn arms_that_rest_otherwise_are_lined_up_unless_both_bodies_declare_their_bones() {
    let source = mixamo();
    let source = with_tracks(&source, vec![sliding(&source, "Hips", [0.0, -0.1, 1.0])]);
    let source = source.with_source("walk");
    let model = large_in_an_a().with_clips_from([source.clone()]).unwrap();
    // The legs need no lining up, and so are left to other layers.
    let leg = model.bone_index("LeftUpLeg").unwrap();
    assert!(
        model.clips()[0]
            .tracks()
            .iter()
            .all(|track| track.bone() < leg)
    );
    assert_near(at(&model, "LeftHand", 1.0), [1.5, 2.8, 2.0], 1e-9);
    assert_near(at(&model, "LeftHandIndex3", 1.0), [1.84, 2.8, 2.04], 3e-3);

    let declare = |model: Model| {
        let bones = model.humanoid_bones();
        let bones = Vec::from_iter(bones.iter().map(|(name, bone)| (&**name, *bone)));
        model.with_humanoid(&bones).unwrap()
    };
    let model = declare(large_in_an_a())
        .with_clips_from([declare(source)])
        .unwrap();
    let reach = 1.1 * 0.5_f64.sqrt();
    assert_near(
        at(&model, "LeftHand", 1.0),
        [0.4 + reach, 2.8 - reach, 2.0],
        1e-9,
    );
    assert_eq!(model.humanoid_bones(), mixamo().humanoid_bones());
}

const SIMPLE: &str = "
    - root hips=hips spine=spine head=head
    spine arm.*=UpperArm forearm.*=LowerArm hand.*=Hand
    hips thigh.*=UpperLeg shin.*=LowerLeg foot.*=Foot";

#[test]
fn the_turns_of_bones_that_the_model_lacks_are_kept_also_between_sparse_keys() {
    let source = mixamo();
    let turns = [("Neck", DVec3::Y), ("Head", DVec3::X)];
    let tracks = turns.map(|(bone, axis)| turning(&source, bone, axis_angle(axis, FRAC_PI_2)));
    let source = with_tracks(&source, tracks.into());
    let model = rig(CAPITALS, SIMPLE).0.with_clips_from([source]).unwrap();
    for time in [0.13, 0.5, 1.0] {
        let head = model.socket("head", &[ClipSample::new(0, time)]).unwrap();
        let (sin, cos) = towline::math::sin_cos(FRAC_PI_2 * time);
        assert_near(head.matrix3.z_axis, [cos * sin, -sin, cos * cos], 1e-3);
    }
}

#[test]
fn travel_on_the_sources_root_moves_the_entity_by_the_models_root_or_hips() {
    let source = rig(CAPITALS, SIMPLE).0;
    let source = with_tracks(&source, vec![sliding(&source, "root", [0.0, 0.0, 1.5])]);
    let model = large_in_an_a().with_clips_from([source]).unwrap();
    for bone in ["Armature", "Hips"] {
        let (mut scene, node) = scene_with(model.clone());
        scene.set_root_motion(node, RootMotion::new(bone)).unwrap();
        scene
            .set_markers(node, [Marker::new(0, 0.5, "step")])
            .unwrap();
        scene.play(node, Play::new(0)).unwrap();
        scene.take_events().for_each(drop);
        (0..9).for_each(|_| scene.step(0.25).unwrap());
        assert_near(scene.world_position(node).unwrap(), [0.0, 0.0, 6.75], 1e-9);
        assert_near(
            scene.socket(node, "Hips").unwrap().translation,
            [0.0, 2.0, 6.75],
            1e-9,
        );
        assert_eq!(scene.take_events().count(), 2);
    }
}

#[test]
fn bones_that_are_paired_by_hand_take_their_partners_roles() {
    let names = [
        ("hips", "Becken"),
        ("forearm", "Elle"),
        ("arm", "Oberarm"),
        ("thigh", "Schenkel"),
        ("shin", "Wade"),
    ];
    let rename = |text: &str| {
        names
            .iter()
            .fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
    };
    let source = rig(CAPITALS, &rename(SIMPLE).replace("=Becken", "=hips")).0;
    let source = with_tracks(
        &source,
        vec![turning(
            &source,
            "Oberarm.L",
            axis_angle(DVec3::Z, -FRAC_PI_2),
        )],
    );
    let body = large_in_an_a();
    let message = body
        .with_clips_from([source.clone()])
        .unwrap_err()
        .to_string();
    for part in ["\"Oberarm.L\"", "the file shows no", "\"bones\""] {
        assert!(message.contains(part), "{message}");
    }
    let mut file = ClipsFrom::new(source);
    for (side, word) in CAPITALS.into_iter().zip(WORDS) {
        for (own, other) in [
            ("Oberarm", "Arm"),
            ("Elle", "ForeArm"),
            ("Schenkel", "UpLeg"),
            ("Wade", "Leg"),
        ] {
            file = file.bone(format!("{own}.{side}"), format!("{word}{other}"));
        }
    }
    let model = body.with_clips_from([file]).unwrap();
    assert_near(at(&model, "LeftHand", 1.0), [0.4, 1.9, 0.0], 1e-9);
}

#[test]
fn a_pair_by_hand_wins_over_one_that_is_found_and_a_tail_goes_by_its_name() {
    let tailed = [SIMPLE, "\nhips tail~hips tuft~spine"].concat();
    let source = rig(CAPITALS, &tailed).0;
    let quarter = axis_angle(DVec3::X, FRAC_PI_2);
    let source = with_tracks(
        &source,
        vec![
            turning(&source, "tail", quarter),
            turning(&source, "head", quarter),
        ],
    );
    let body = rig(
        WORDS,
        &[MIXAMO, "\n@Hips tail~hips tuft~chest"]
            .concat()
            .replace('@', ""),
    )
    .0;
    let file = ClipsFrom::new(source.clone()).bone("head", "Neck");
    let matched = body.match_bones(&file).unwrap();
    assert!(matched.is_retargeted && matched.left_over.is_empty());
    let model = body.with_clips_from([file]).unwrap();
    assert_near(at(&model, "tuft", 1.0), [0.0, 1.0, 0.25], 1e-9);
    assert_near(at(&model, "HeadTop_End", 1.0), [0.0, 1.58, 0.1], 1e-9);
}
