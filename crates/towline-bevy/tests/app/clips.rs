use towline::model::{Bone, Channel, Clip, Interpolation, Track};
use towline::{Marker, Model, Play, Pose, RootMotion};

use crate::*;

#[test]
fn a_clip_moves_its_entity_and_names_its_markers_and_its_end() {
    for plugin in plugins() {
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
        let mut game = Game::with(plugin);
        let hero = game.spawn(at(1.0, 0.0, 0.0));
        game.entity(hero).edit_scene([], |scene, node, []| {
            scene.set_model(node, model)?;
            scene.set_markers(node, [Marker::new(0, 0.25, "hit")])?;
            scene.set_root_motion(node, RootMotion::new(0))?;
            scene.play(node, Play::new(0).looped(false).weight(0.5))
        });
        let mut events = Vec::new();
        for _ in 0..7 {
            game.0.update();
            let mut messages = game.0.world_mut().resource_mut::<Messages<TowlineEvent>>();
            events.extend(messages.drain().map(|event| {
                (
                    event.kind,
                    event.entity,
                    event.name,
                    event.path,
                    event.clip.map(|clip| clip.weight),
                )
            }));
        }
        let named = |kind, name: &str| (kind, hero, Some(name.to_owned()), None, Some(0.5));
        assert_eq!(
            events,
            [
                named(EventKind::Marker, "hit"),
                named(EventKind::ClipFinished, "lunge")
            ]
        );
        game.assert_at(hero, [1.0, 0.0, 1.0]);
    }
}
