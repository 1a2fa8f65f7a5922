//! Clips from a file with the same skeleton, and what is refused.

use towline::glam::DVec3;
use towline::model::secondary::{Chain, Joint, Secondary, Tail};
use towline::model::{Bone, Channel, Clip, ClipsFrom, Interpolation, Track};
use towline::{ClipSample, Model, ModelError, Pose};

use crate::rigs::moving;

/// Each bone is a name, a parent and an offset.
fn model(source: &str, bones: &[(&str, Option<usize>, [f64; 3])], clips: Vec<Clip>) -> Model {
    let bones = bones.iter().map(|&(name, parent, [x, y, z])| {
        let bone = Bone::new(Pose::at(x, y, z)).with_name(name);
        parent.into_iter().fold(bone, Bone::with_parent)
    });
    Model::new(bones.collect(), clips)
        .unwrap()
        .with_source(source)
}

const CRANE: [(&str, Option<usize>, [f64; 3]); 4] = [
    ("base", None, [0.0; 3]),
    ("mast", Some(0), [0.0, 2.0, 0.0]),
    ("jib", Some(1), [0.0, 1.0, 0.0]),
    ("hook", Some(2), [3.0, 0.0, 0.0]),
];

fn crane() -> Model {
    model("crane", &CRANE, vec![Clip::new("wait", Vec::new())])
}

/// The mast rises by 1, and the hook runs out by 2.
fn lift(mast: usize, hook: usize) -> Vec<Clip> {
    let tracks = vec![
        moving(mast, 1.0, [0.0, 2.0, 0.0], [0.0, 3.0, 0.0]),
        moving(hook, 1.0, [3.0, 0.0, 0.0], [5.0, 0.0, 0.0]),
    ];
    vec![Clip::new("lift", tracks).with_duration(4.0)]
}

fn hook(model: &Model, clip: &str) -> DVec3 {
    let sample = ClipSample::new(model.clip_index(clip).unwrap(), 0.5);
    model.socket("hook", &[sample]).unwrap().translation
}

#[track_caller]
fn assert_refused(outcome: Result<Model, ModelError>, parts: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn the_same_skeleton_takes_keys_as_they_are_in_any_order_of_nodes() {
    let bones = [
        ("hook", Some(1), [3.0001, 0.0, 0.0]),
        ("jib", Some(2), [0.0, 1.0, 0.0]),
        ("mast", Some(3), [0.0, 9.0, 0.0]),
        ("Armature", None, [0.0; 3]),
        ("camera", None, [7.0; 3]),
    ];
    let file = ClipsFrom::new(model("moves", &bones, lift(2, 0)));
    let matched = crane().match_bones(&file).unwrap();
    assert_eq!(
        (matched.pairs, matched.is_retargeted),
        (vec![(0, 3), (2, 1)], false)
    );
    let joined = crane().with_clips_from([file]).unwrap();
    assert_eq!(hook(&joined, "lift"), DVec3::new(4.0, 3.5, 0.0));
    assert_eq!(
        (joined.clip_index("wait"), joined.clips()[1].duration()),
        (Ok(0), 4.0)
    );
}

#[test]
fn bones_of_one_name_are_told_apart_by_their_parents() {
    let tree = |first, second| {
        [
            (first, None, [0.0; 3]),
            (second, None, [0.0; 3]),
            ("hook", Some(0), [3.0, 0.0, 0.0]),
            ("hook", Some(1), [3.0, 0.0, 0.0]),
        ]
    };
    let file = ClipsFrom::new(model("moves", &tree("b", "a"), lift(0, 2)));
    let matched = model("two", &tree("a", "b"), Vec::new()).match_bones(&file);
    assert_eq!(matched.unwrap().pairs, [(0, 1), (2, 3)]);
}

#[test]
fn another_skeleton_is_refused_with_what_differs() {
    for (index, bone, cause) in [
        (
            3,
            ("Haken", Some(2), [3.0, 0.0, 0.0]),
            "the model lacks \"Haken\"",
        ),
        (
            3,
            ("hook", Some(2), [3.001, 0.0, 0.0]),
            "\"hook\" has another rest offset",
        ),
        (
            3,
            ("hook", Some(1), [3.0, 0.0, 0.0]),
            "\"hook\" has another parent",
        ),
        (
            2,
            ("jib", Some(1), [0.0, 2.0, 0.0]),
            "\"jib\" has another rest offset",
        ),
        (
            0,
            ("base", None, [0.0, 1.0, 0.0]),
            "\"mast\" is under nodes that rest otherwise",
        ),
    ] {
        let mut bones = CRANE;
        bones[index] = bone;
        let joined = crane().with_clips_from([model("moves.glb", &bones, lift(1, 3))]);
        assert_refused(joined, &["\"moves.glb\"", cause, "\"bones\""]);
    }
}

#[test]
fn names_are_mapped_by_hand_and_a_wrong_one_is_refused() {
    let mut bones = CRANE;
    bones[3].0 = "Haken";
    let file = ClipsFrom::new(model("moves", &bones, lift(1, 3)));
    let joined = crane().with_clips_from([file.clone().bone("Haken", "hook")]);
    assert_eq!(hook(&joined.unwrap(), "lift"), DVec3::new(4.0, 3.5, 0.0));
    for (file, cause) in [
        (
            file.clone().bone("hook", "hook"),
            "the file has no bone \"hook\"",
        ),
        (
            file.clone().bone("Haken", "Haken"),
            "the model has no bone \"Haken\"",
        ),
        (
            file.bone("Haken", "hook").bone("jib", "hook"),
            "\"hook\" is given twice",
        ),
    ] {
        assert_refused(crane().with_clips_from([file]), &[cause]);
    }
}

#[test]
fn a_name_that_is_taken_asks_for_a_prefix_and_a_file_needs_clips() {
    let moves = model("moves", &CRANE, lift(1, 3));
    assert_refused(
        crane().with_clips_from([moves.clone(), moves.clone()]),
        &["\"lift\"", "prefix"],
    );
    assert_refused(crane().with_clips_from([crane()]), &["\"wait\"", "prefix"]);
    assert_refused(
        moves.with_clips_from([model("bare", &CRANE, Vec::new())]),
        &["\"bare\"", "no clips"],
    );
    let odd = model(
        "odd",
        &CRANE,
        vec![Clip::new("", Vec::new()), Clip::refused("torn", "why")],
    );
    let joined = moves.with_clips_from([
        ClipsFrom::new(moves.clone()).prefix("a/"),
        ClipsFrom::new(odd).prefix("b/"),
    ]);
    let joined = joined.unwrap();
    assert_eq!(
        Vec::from_iter(joined.clips().iter().map(Clip::name)),
        ["lift", "a/lift", "b/0", "b/torn"]
    );
    assert_eq!(joined.clips()[3].refusal(), Some("why"));
}

#[test]
fn the_result_keeps_the_models_springs_and_its_source_makes_it_again() {
    let joints = vec![Joint::new(2, Tail::Bone(3))];
    let secondary = Secondary::new(
        vec![Chain {
            joints,
            ..Chain::default()
        }],
        Vec::new(),
        Vec::new(),
    );
    let body = crane().with_secondary(secondary.clone()).unwrap();
    let mut bones = CRANE;
    bones[3].0 = "a;b|clips:%3B";
    let moves = model("odd;%7C|clips:.glb", &bones, lift(1, 3));
    let file = ClipsFrom::new(moves.clone())
        .prefix("|;")
        .bone(bones[3].0, "hook");
    let joined = body.with_clips_from([file]).unwrap();
    assert_eq!(joined.secondary(), &secondary);

    let again = Model::from_source(joined.source(), &mut |source| {
        let found = [&body, &moves]
            .into_iter()
            .find(|own| own.source() == source);
        Ok(found.ok_or(source.to_owned())?.clone())
    });
    let again = again.unwrap();
    assert_eq!(
        (again.source(), again.clips()),
        (joined.source(), joined.clips())
    );
    assert_eq!(hook(&again, "|;lift"), DVec3::new(4.0, 3.5, 0.0));
}

#[test]
fn too_many_keys_are_refused_before_they_are_copied() {
    let keys = 100_000;
    let times = Vec::from_iter((0..keys).map(|key| key as f64));
    let track = Track::new(
        3,
        Channel::Position,
        Interpolation::Linear,
        times,
        vec![0.0; 3 * keys],
    );
    let long = ClipsFrom::new(model("long", &CRANE, vec![Clip::new("", vec![track])]));
    assert_refused(
        crane().with_clips_from(vec![long; 10_000]),
        &["limit of 100000000"],
    );
}
