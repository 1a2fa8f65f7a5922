//! A library's clips on real characters. The models are not in the repository: `MODELS` names their folder.

use towline::glam::DVec3;
use towline::model::ClipsFrom;
use towline::{ClipSample, Model};
use towline_io::gltf;

const FRAMES: usize = 120;

fn character(name: &str) -> Model {
    let folder = std::env::var("MODELS").expect("MODELS names the folder of models");
    gltf::load(format!("{folder}/characters/{name}")).unwrap()
}

/// Where a humanoid's bone is through one lap, as if the model faced +Z.
fn course(model: &Model, clip: &str, role: &str) -> Vec<DVec3> {
    let (bones, clip) = (model.humanoid_bones(), model.clip_index(clip).unwrap());
    let bone = |role: &str| bones.iter().find(|(name, _)| name == role).unwrap().1;
    let facing = model
        .bone_matrix(bone("leftUpperLeg"), &[])
        .unwrap()
        .translation
        .x
        .signum();
    let at = |frame: usize| {
        let time = model.clips()[clip].duration() * frame as f64 / FRAMES as f64;
        let matrix = model.bone_matrix(bone(role), &[ClipSample::new(clip, time)]);
        matrix.unwrap().translation * DVec3::new(facing, 1.0, facing)
    };
    (0..=FRAMES).map(at).collect()
}

/// How far a point strays over the ground during one plant, at most. Ground that moves steadily, as under a
/// walk on the spot, counts as still.
fn slide(course: &[DVec3], plants: &[Vec<usize>], is_on_the_spot: bool) -> f64 {
    let travel = |plant: &Vec<usize>| course[plant[plant.len() - 1]] - course[plant[0]];
    let frames: usize = plants.iter().map(|plant| plant.len() - 1).sum();
    let pace = plants.iter().map(travel).sum::<DVec3>().z / frames as f64;
    let ground = DVec3::Z * if is_on_the_spot { pace } else { 0.0 };
    let strays = plants.iter().flat_map(|plant| {
        let place = move |frame: usize| (course[frame] - ground * frame as f64).with_y(0.0);
        plant
            .iter()
            .map(move |&frame| place(frame).distance(place(plant[0])))
    });
    strays.fold(0.0, f64::max)
}

/// The slide of the ball of each foot while the library's is within 2 mm of the ground: the library's, and the model's.
fn slides(library: &Model, model: &Model, clip: &str) -> [f64; 2] {
    let mut most = [0.0_f64; 2];
    for toes in ["leftToes", "rightToes"] {
        let courses = [
            course(library, clip, toes),
            course(model, &format!("new/{clip}"), toes),
        ];
        let ground = course(library, "A_TPose", toes)[0].y;
        let down =
            Vec::from_iter((0..=FRAMES).filter(|&frame| courses[0][frame].y < ground + 0.002));
        let plants = down
            .chunk_by(|a, b| a + 1 == *b)
            .filter(|plant| plant.len() > 5);
        let plants = Vec::from_iter(plants.map(<[usize]>::to_vec));
        assert!(!plants.is_empty(), "{clip}");
        for (most, course) in most.iter_mut().zip(&courses) {
            *most = most.max(slide(course, &plants, clip == "Walk_Loop"));
        }
    }
    most
}

#[test]
#[ignore = "needs MODELS"]
fn a_planted_foot_slides_at_most_a_centimetre_more_on_a_body_of_the_same_build() {
    let library = character("AnimationLibrary_Godot_Standard.gltf");
    for name in [
        "human-male.glb",
        "KayKitKnight.glb",
        "Godette_vrm1.vrm",
        "Godette_vrm_v4.vrm",
    ] {
        let file = ClipsFrom::new(library.clone()).prefix("new/");
        let model = character(name).with_clips_from([file]).unwrap();
        for clip in ["Walk_Loop", "Dance_Loop", "Roll_RM"] {
            let [before, after] = slides(&library, &model, clip);
            println!(
                "{name} {clip}: {:.1} cm against {:.1}",
                after * 100.0,
                before * 100.0
            );
            assert!(name != "human-male.glb" || after < before + 0.01);
        }
    }
}

#[test]
#[ignore = "needs MODELS"]
fn one_avatars_colliders_are_in_the_same_places_in_both_versions() {
    let [old, new] = ["Godette_vrm_v4.vrm", "Godette_vrm1.vrm"].map(|name| {
        let model = character(name);
        let place = |collider: &towline::model::secondary::Collider| {
            model
                .bone_matrix(collider.bone, &[])
                .unwrap()
                .transform_point3(collider.offset)
        };
        Vec::from_iter(model.secondary().colliders().iter().map(place))
    });
    assert_eq!((old.len(), new.len()), (4, 4));
    for (old, new) in old.into_iter().zip(new) {
        assert!(
            new.distance(old * DVec3::new(-1.0, 1.0, -1.0)) < 1e-3,
            "{old} {new}"
        );
    }
}
