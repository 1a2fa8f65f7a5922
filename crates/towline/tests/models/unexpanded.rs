use towline::glam::DAffine3;
use towline::math::Rng;
use towline::model::Skin;
use towline::model::secondary::{Chain, Joint, Secondary, Tail};
use towline::*;

use crate::rigs::*;

#[test]
fn a_bone_becomes_a_node_with_its_ancestors_only_once_something_names_it() {
    let (mut scene, root) = scene_with(crane().expanded(false));
    scene.play(root, Play::new(SLIDE)).unwrap();
    scene.step(0.5).unwrap();
    assert!(scene.socket(root, "hand").is_some());
    assert_eq!((scene.len(), scene.find_socket(root, "hand")), (1, None));

    let above = scene.spawn(Pose::IDENTITY).unwrap();
    scene.attach(root, above, Keep::Local).unwrap();
    assert!(
        scene
            .attach_to_socket(above, root, "hand", Keep::Local)
            .is_err()
    );
    assert_eq!(scene.len(), 2);

    let (socket, arm) = (
        scene.socket(root, "arm"),
        scene.expand_bone(root, "arm").unwrap(),
    );
    assert_eq!((scene.len(), scene.world_matrix(arm)), (4, socket));
    assert_eq!(scene.bones(root)[1..], [arm, NodeId::DANGLING]);

    scene.despawn(arm).unwrap();
    assert_eq!(
        (
            scene.socket(root, "hand"),
            scene.expand_socket(root, "hand")
        ),
        (None, None)
    );
    let copies = scene
        .insert(&scene.extract(root).unwrap(), &Insert::same_scene())
        .unwrap();
    assert_eq!(scene.expand_socket(copies[&root], "arm"), None);
}

#[test]
fn what_waits_finds_a_bone_without_a_node_also_in_a_part() {
    for is_part_late in [false, true] {
        let mut scene = Scene::new();
        let [whole, part, rider, chaser] = [(); 4].map(|()| scene.spawn(Pose::IDENTITY).unwrap());
        scene
            .attach_to_socket(rider, whole, "arm", Keep::Local)
            .unwrap();
        scene
            .set_follow(
                chaser,
                Follow::new(whole).socket("hand").snap_position(true),
            )
            .unwrap();
        for is_link in [!is_part_late, is_part_late] {
            match is_link {
                true => scene.adopt(part, whole, Keep::Local).unwrap(),
                false => scene.set_model(part, crane().expanded(false)).unwrap(),
            }
        }
        assert_eq!(scene.parent(rider), Some(scene.bones(part)[1]));
        scene.step(0.1).unwrap();
        assert_eq!(scene.world_position(chaser), Some(hand(&scene, part)));
        assert_eq!(scene.take_warnings().count(), 0);
    }
}

/// One instance with some things that may come to name its bones.
struct Twin {
    scene: Scene,
    root: NodeId,
    others: [NodeId; 3],
    is_expanded: bool,
    kept: Snapshot,
}

/// A random model with a name for each bone, and a skin.
fn character(seed: u64) -> Model {
    let rng = &mut Rng::new(seed);
    let model = random_model(rng);
    let bones = model
        .bones()
        .iter()
        .enumerate()
        .map(|(index, bone)| bone.clone().with_name(index.to_string()));
    let count = model.bones().len();
    let skin = Skin::new((0..count).map(|_| (pick(rng, count), random_pose(rng).to_affine())));
    let model = Model::new(bones.collect(), model.clips().to_vec()).unwrap();
    let joints = (0..count)
        .rev()
        .filter_map(|bone| Some(Joint::new(model.bones()[bone].parent()?, Tail::Bone(bone))));
    let hair = Secondary::new(
        vec![Chain {
            joints: joints.take(1).collect(),
            colliders: Vec::new(),
            center: None,
        }],
        Vec::new(),
        Vec::new(),
    );
    model
        .with_secondary(hair)
        .unwrap()
        .with_skins(vec![skin])
        .unwrap()
        .with_source(seed.to_string())
}

impl Twin {
    fn new(seed: u64, is_expanded: bool) -> Self {
        let mut scene = Scene::new();
        let [root, others @ ..] =
            [1.0, 2.0, 3.0, 4.0].map(|x| scene.spawn(Pose::at(x, 0.0, 1.0)).unwrap());
        scene.set_kernel(
            [Kernel::Auto, Kernel::Portable][usize::from(is_expanded) ^ (seed as usize & 1)],
        );
        scene
            .set_model(root, character(seed).expanded(is_expanded))
            .unwrap();
        scene.record_history(root, 1.0).unwrap();
        let kept = scene.snapshot();
        Self {
            scene,
            root,
            others,
            is_expanded,
            kept,
        }
    }

    fn act(&mut self, rng: &mut Rng) -> Result<(), Error> {
        let (scene, root) = (&mut self.scene, self.root);
        let model = scene.model(root).unwrap().clone();
        let (bone, clip) = (
            pick(rng, model.bones().len()).to_string(),
            pick(rng, model.clips().len()),
        );
        let ([rider, chaser, goal], number) = (self.others, rng.next_f64());
        match pick(rng, 28) {
            18 => scene.set_springs(root, [Spring::new().bone(&bone).gravity([0.0, -1.0, 0.0])]),
            19 => scene.set_model_springs(root, number < 0.7),
            0 => scene.attach_to_socket(rider, root, &bone, Keep::Local),
            1 => scene.set_follow(
                chaser,
                Follow::new(root)
                    .socket(&bone)
                    .snap_position(true)
                    .half_life(0.1),
            ),
            2 => scene.set_aims(root, [Aim::new(goal).bone(&bone).half_life(0.1)]),
            3 => scene.set_reaches(root, [Reach::new(goal).bone(&bone).weight(number)]),
            4 => scene.set_bone_offset(root, &bone, (number < 0.7).then(|| random_pose(rng))),
            5 => scene.set_root_motion(root, (number < 0.7).then(|| RootMotion::new(&*bone))),
            6 => scene.set_markers(root, [Marker::new(clip, 0.0, "start")]),
            7 | 8 => scene.play(root, Play::new(clip).fade(number).looped(number < 0.7)),
            9 => scene.play(
                root,
                Play::new(clip)
                    .layer(1)
                    .mode(random_mode(rng))
                    .weight(number)
                    .mask(model.mask_below(&*bone)?),
            ),
            10 => scene.play(
                root,
                Play::blend([BlendClip::new(clip, 0.0), BlendClip::new(0_usize, 1.0)]).at(number),
            ),
            11 => scene.stop_layer(root, pick(rng, 2) as u32, number),
            12 => scene.teleport(root, [number, 2.0, 3.0]),
            13 => scene.set_scale(root, [number + 0.5, 1.0, -2.0]),
            14 => {
                self.kept = scene.snapshot();
                Ok(())
            }
            15 => scene.restore(&self.kept),
            // Bones of one name have other parents in it.
            16 if number < 0.3 => scene.swap_model(
                root,
                character(pick(rng, 99) as u64).expanded(self.is_expanded),
            ),
            #[cfg(feature = "serde")]
            17 if number < 0.3 => {
                let saved: SavedScene =
                    serde_json::from_str(&serde_json::to_string(&scene.save()).unwrap()).unwrap();
                *scene = saved.into_scene(|source| Ok(character(source.parse().unwrap())))?;
                Ok(())
            }
            _ => scene.step(number / 8.0),
        }
    }

    fn seen(&mut self) -> impl PartialEq + std::fmt::Debug + use<> {
        let (scene, root) = (&mut self.scene, self.root);
        let events = Vec::from_iter(scene.take_events().filter(|event| event.name().is_some()));
        let asks = |bone| {
            [
                scene.bone_now(root, bone),
                scene.bone_at(root, bone, scene.time() - 0.05),
                scene.bone_ahead(root, bone, 0.1),
            ]
        };
        let sockets = Vec::from_iter((0..scene.bones(root).len()).flat_map(asks).map(bits));
        let (mut skins, mut bones) = (Vec::new(), Vec::new());
        scene
            .export_skins(&[root], [1.0, 0.0, 0.0], &mut skins)
            .unwrap();
        scene.export_bones(&[root], [0.0; 3], &mut bones).unwrap();
        for (bone, matrix) in bones.iter().enumerate() {
            let world = scene.bone_now(root, bone).unwrap_or(DAffine3::NAN);
            assert_eq!(glam::DMat4::from(world).as_mat4().to_cols_array(), *matrix);
        }
        let skins = Vec::from_iter(skins.as_flattened().iter().map(|entry| entry.to_bits()));
        (
            scene.digest_of(self.others.into_iter().chain([root])),
            events,
            sockets,
            skins,
        )
    }
}

#[test]
fn sockets_riders_rigs_markers_root_motion_and_skins_have_the_same_bits_expanded_or_not() {
    for seed in 0..200 {
        let mut twins =
            [true, false].map(|is_expanded| (Twin::new(seed, is_expanded), Rng::new(seed)));
        for turn in 0..50 {
            let [all, few] = twins
                .each_mut()
                .map(|(twin, rng)| (twin.act(rng).is_ok(), twin.seen()));
            assert!(all == few, "seed {seed}, turn {turn}");
        }
    }
}

#[test]
fn a_large_crowd_has_the_same_skins_on_any_threads() {
    let models = [3, 4, 5].map(character);
    let [all, one, many] = [(true, 1), (false, 1), (false, 4)].map(|(is_expanded, threads)| {
        let (mut scene, mut matrices) = (Scene::new(), Vec::new());
        scene.set_threads(threads);
        for (index, model) in models.iter().cycle().take(6000).enumerate() {
            let root = scene.spawn(Pose::at(index as f64, 0.0, 0.0)).unwrap();
            scene
                .set_model(root, model.clone().expanded(is_expanded))
                .unwrap();
            scene
                .play(root, Play::new(0).time(index as f64 / 1000.0))
                .unwrap();
            scene
                .expand_bone(root, index % model.bones().len())
                .unwrap();
        }
        scene.step(0.1).unwrap();
        scene
            .export_skins(&Vec::from_iter(scene.models()), [0.0; 3], &mut matrices)
            .unwrap();
        matrices
    });
    assert!(all.len() > 4 * 8192 && all == one && one == many);
}

#[test]
fn a_refused_rig_gives_no_bone_a_node() {
    let (mut scene, root) = scene_with(crane().expanded(false));
    // Above the hand are the arm, the base and the model's node, which no leg may turn.
    let springs = [1, 4].map(|bones| Spring::new().bone("hand").bones(bones));
    let refusals = [
        scene.set_springs(root, springs),
        scene.set_feet(root, Feet::new(["hand"]).bones(3)),
    ];
    let short = |bones, found| {
        Err(Error::ChainTooShort {
            node: root,
            bones,
            found,
        })
    };
    assert_eq!((refusals, scene.len()), ([short(4, 3), short(3, 2)], 1));
    scene
        .set_springs(root, [Spring::new().bone("hand").bones(3)])
        .unwrap();
    assert_eq!(scene.len(), 4);
}

#[test]
fn a_refused_link_gives_no_bone_a_node() {
    let (mut scene, root) = scene_with(crane().expanded(false));
    let (base, prop) = (
        scene.expand_bone(root, "base").unwrap(),
        scene.spawn(Pose::IDENTITY).unwrap(),
    );
    scene.set_scale(root, [0.0; 3]).unwrap();
    let before = scene.digest();
    let nowhere = Keep::At([f64::NAN; 3].into());
    for (child, keep) in [
        (base, Keep::Local),
        (prop, nowhere),
        (prop, Keep::World),
        (prop, Keep::Position),
    ] {
        assert!(scene.attach_to_socket(child, root, "hand", keep).is_err());
        assert_eq!((scene.len(), scene.digest()), (3, before), "{keep:?}");
    }
    scene
        .attach_to_socket(prop, root, "hand", Keep::Local)
        .unwrap();
    assert_eq!(scene.len(), 5);
}

#[test]
fn a_plain_node_and_a_bone_of_one_name_rank_alike_expanded_or_not() -> Result<(), Error> {
    // The crane's hand is four levels below the whole.
    for (depth, is_owned, wins) in [(3, true, true), (5, true, false), (3, false, false)] {
        for is_expanded in [true, false] {
            let mut scene = Scene::new();
            let (whole, prop) = (scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::IDENTITY)?);
            let body = scene.spawn_child(whole, Pose::IDENTITY)?;
            scene.set_model(body, crane().expanded(is_expanded))?;
            let mut plain = whole;
            for _ in 0..depth {
                plain = scene.spawn_child(plain, Pose::IDENTITY)?;
            }
            if !is_owned {
                scene.set_owner(plain, None)?;
            }
            scene.set_name(plain, "hand")?;
            let nodes = scene.len();
            // Only the bone is below the body.
            let child = if wins { body } else { prop };
            scene.attach_to_socket(child, whole, "hand", Keep::Local)?;
            let socket = if wins { plain } else { scene.bones(body)[2] };
            assert_eq!(
                scene.parent(child),
                Some(socket),
                "{depth}, {is_owned}, {is_expanded}"
            );
            assert!(!wins || scene.len() == nodes);
        }
    }
    Ok(())
}
