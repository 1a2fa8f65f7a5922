//! Models and what they play.

use towline::model::{Bone, Channel, Clip, Interpolation, Track};

use crate::*;

/// A crane whose `hook` hangs 1 below its `arm`. In a second `out` takes the arm 8 along X, and `up` 8 along Y.
fn crane(clips: &[&str]) -> Model {
    let clip = |&name: &&str| {
        let end = if name == "out" {
            [8.0, 0.0, 0.0]
        } else {
            [0.0, 8.0, 0.0]
        };
        let keys = [[0.0; 3], end].concat();
        Clip::new(
            name,
            vec![Track::new(
                0,
                Channel::Position,
                Interpolation::Linear,
                [0.0, 1.0],
                keys,
            )],
        )
    };
    let hook = Bone::new(Pose::at(0.0, -1.0, 0.0))
        .with_name("hook")
        .with_parent(0);
    let bones = vec![Bone::new(Pose::IDENTITY).with_name("arm"), hook];
    Model::new(bones, clips.iter().map(clip).collect()).unwrap()
}

fn loaded(game: &mut Game, play: Play) -> (Entity, Entity) {
    let crane = game.spawn((x(0.0), crane(&["out", "up"]), play));
    (
        crane,
        game.spawn((x(0.0), Parent(crane), Socket("hook".into()))),
    )
}

fn edit(game: &mut Game, entity: Entity, edit: impl FnOnce(&mut Play)) {
    edit(game.world.query_one_mut::<&mut Play>(entity).unwrap());
}

#[test]
fn edits_change_a_clip_without_starting_it_again() {
    let mut game = Game::default();
    let (crane, load) = loaded(&mut game, Play::new("out"));
    game.run(2);
    game.assert_at(load, [2.0, -1.0, 0.0]);
    assert_eq!(game.get::<Play>(crane).unwrap().time, Some(0.25));
    game.insert(crane, Play::new("out").speed(2.0));
    game.run(1);
    game.assert_at(load, [4.0, -1.0, 0.0]);
    edit(&mut game, crane, |play| {
        (play.weight, play.speed) = (0.5, 1.0)
    });
    game.run(1);
    game.assert_at(load, [2.5, -1.0, 0.0]);
    edit(&mut game, crane, |play| {
        (play.weight, play.time) = (1.0, Some(0.125))
    });
    game.run(1);
    game.assert_at(load, [2.0, -1.0, 0.0]);
    // Halfway through the fade `out` is at 3, and `up` at 1.
    edit(&mut game, crane, |play| {
        (play.clip, play.fade) = ("up".into(), 0.25)
    });
    game.run(1);
    game.assert_at(load, [1.5, -0.5, 0.0]);
    game.world.remove_one::<Play>(crane).unwrap();
    game.run(2);
    game.assert_at(load, [0.0, -1.0, 0.0]);
}

#[test]
fn the_component_follows_actions_and_handlers() {
    let mut game = Game::default();
    let (crane, load) = loaded(&mut game, Play::new("out").looped(false));
    let next = Action::play(Play::new("up").mask("arm"));
    game.insert(
        crane,
        Handlers(vec![Handler::new(EventKind::ClipFinished, next)]),
    );
    game.run(9);
    assert_eq!(
        game.get(crane),
        Some(Play::new("up").mask("arm").time(0.125))
    );
    game.insert(crane, Play::new("out").looped(false));
    game.run(1);
    game.assert_at(load, [1.0, -1.0, 0.0]);
    let Game { world, towline } = &mut game;
    towline
        .act(world, crane, Action::stop_layer(0, 0.0))
        .unwrap();
    assert_eq!(game.get::<Play>(crane), None);
}

#[test]
fn components_wait_for_a_model_and_go_over_to_the_next_by_name() {
    let mut game = Game::default();
    let clips = (Play::new("up"), Markers::new([("up", 0.375, "high")]));
    let crane = game.spawn(clips);
    let again = Handler::new(EventKind::Marker, Action::play(Play::new("out")));
    game.world
        .insert(crane, (x(0.0), Handlers(vec![again])))
        .unwrap();
    let load = game.spawn((x(0.0), Parent(crane), Socket("hook".into())));
    assert_eq!(game.run(2), []);
    game.insert(crane, self::crane(&["out", "up"]));
    game.run(1);
    game.insert(crane, self::crane(&["up", "out"]));
    game.run(1);
    game.assert_at(load, [0.0, 1.0, 0.0]);
    assert_eq!(game.run(2), [(EventKind::Marker, crane, None)]);
    game.assert_at(load, [1.0, -1.0, 0.0]);
}

#[test]
fn a_clip_that_the_model_lacks_is_refused_once_by_name_and_changes_nothing() {
    let mut game = Game::default();
    let (crane, load) = loaded(&mut game, Play::new("out"));
    game.insert(crane, Name("Bertha".into()));
    game.run(1);
    game.insert(
        crane,
        Layers(vec![Play::new("up").layer(1), Play::new("down").layer(2)]),
    );
    (0..3).for_each(|_| game.towline.step(&mut game.world, DT).unwrap());
    let messages = Vec::from_iter(game.towline.take_events().filter_map(|event| event.message));
    let expected = r#"the model has no clip "down"; it has 0 "out", 1 "up""#;
    assert_eq!(
        messages,
        [format!(
            "a change to \"Bertha\" (entity {crane:?}) was refused: {expected}"
        )]
    );
    game.assert_at(load, [4.0, -1.0, 0.0]);
}

#[test]
fn root_motion_and_clips_roll_back() {
    let mut game = Game::default();
    let (crane, load) = loaded(&mut game, Play::new("out"));
    game.insert(crane, RootMotion::new("arm"));
    game.run(2);
    let snapshot = game.towline.snapshot(&mut game.world);
    for _ in 0..2 {
        game.run(9);
        assert_eq!(game.local(crane).position, DVec3::X * 11.0);
        game.assert_at(load, [11.0, -1.0, 0.0]);
        game.insert(crane, Play::new("up"));
        game.run(1);
        game.world.despawn(crane).unwrap();
        game.run(1);
        game.towline.restore(&mut game.world, &snapshot).unwrap();
    }
}

#[test]
fn a_model_with_clips_from_another_is_loaded_from_itself_or_from_its_files() {
    let files = [
        crane(&["out"]).with_source("body"),
        crane(&["up"]).with_source("moves"),
    ];
    let model = files[0].with_clips_from([files[1].clone()]).unwrap();
    let mut server = Game::default();
    let own = server.spawn((x(0.0), model.clone(), Play::new("up")));
    let load = server.spawn((x(0.0), Parent(own), Socket("hook".into())));
    server.run(2);
    for models in [&[model][..], &files] {
        let mut client = Game::default();
        let loaded = client.join(&mut server, models);
        client.run(1);
        client.assert_at(loaded.entity(load).unwrap(), [0.0, 2.0, 0.0]);
    }
}

#[test]
fn a_models_springs_swing_its_bones_while_the_component_is_there() {
    use towline::model::secondary::{Chain, Joint, Secondary, Tail};
    let joints = vec![Joint {
        stiffness: 0.0,
        gravity: towline::glam::DVec3::X,
        ..Joint::new(0, Tail::Bone(1))
    }];
    let secondary = Secondary::new(
        vec![Chain {
            joints,
            ..Chain::default()
        }],
        Vec::new(),
        Vec::new(),
    );
    let [model, torn] =
        [secondary, Secondary::refused("torn")].map(|own| crane(&[]).with_secondary(own).unwrap());
    let mut game = Game::default();
    let own = game.spawn((x(5.0), model, ModelSprings));
    let load = game.spawn((x(0.0), Parent(own), Socket("hook".into())));
    game.run(200);
    game.assert_at(load, [6.0, 0.0, 0.0]);
    game.world.remove_one::<ModelSprings>(own).unwrap();
    game.run(1);
    game.assert_at(load, [5.0, -1.0, 0.0]);
    let broken = game.spawn((x(0.0), torn, ModelSprings));
    assert_eq!(game.run(1), [(EventKind::Refused, broken, None)]);
}

#[test]
fn a_blend_moves_the_load_of_a_model_that_is_not_expanded() {
    let mut game = Game::default();
    let clips = [BlendClip::new("out", 0.0), BlendClip::new("up", 4.0)];
    let own = game.spawn((
        x(0.0),
        crane(&["out", "up"]).expanded(false),
        Play::blend(clips),
    ));
    game.run(1);
    let load = game.spawn((x(0.0), Parent(own), Socket("hook".into())));
    edit(&mut game, own, |play| play.at = 1.0.into());
    game.run(1);
    game.assert_at(load, [1.5, -0.5, 0.0]);
}
