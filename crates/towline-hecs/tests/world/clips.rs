use towline::model::{Bone, Channel, Clip, Interpolation, Track};
use towline::{Marker, Model, Play, Pose, RootMotion};

use crate::*;

#[test]
fn a_clip_moves_its_entity_and_names_its_markers_and_its_end() {
    let keys = Track::new(
        0,
        Channel::Position,
        Interpolation::Linear,
        [0.0, 0.5],
        vec![0.0, 0.0, 0.0, 0.0, 0.0, 2.0],
    );
    let model = Model::new(
        vec![Bone::new(Pose::IDENTITY)],
        vec![Clip::new("lunge", vec![keys])],
    )
    .unwrap();
    let mut game = Game::default();
    let hero = game.spawn((x(1.0),));
    game.towline
        .edit_scene(&mut game.world, [hero], |scene, [node]| {
            scene.set_model(node, model)?;
            scene.set_markers(node, [Marker::new(0, 0.25, "hit")])?;
            scene.set_root_motion(node, RootMotion::new(0))?;
            scene.play(node, Play::new(0).looped(false).weight(0.5))
        })
        .unwrap();
    (0..6).for_each(|_| game.towline.step(&mut game.world, DT).unwrap());
    let events = Vec::from_iter(game.towline.take_events().map(|event| {
        (
            event.kind,
            event.entity,
            event.name,
            event.path,
            event.clip.map(|clip| clip.weight),
        )
    }));
    let named = |kind, name: &str| (kind, hero, Some(name.to_owned()), None, Some(0.5));
    assert_eq!(
        events,
        [
            named(EventKind::Marker, "hit"),
            named(EventKind::ClipFinished, "lunge")
        ]
    );
    assert_eq!(game.local(hero).position, DVec3::new(1.0, 0.0, 1.0));
}
