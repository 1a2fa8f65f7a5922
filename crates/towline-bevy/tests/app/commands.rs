use towline::{Command, RigKind};
use towline_bevy::Constraint;

use crate::*;

#[test]
fn a_command_changes_an_entitys_rig_and_holds_over_later_frames() {
    for plugin in plugins() {
        let mut game = Game::with(plugin);
        let [near, far] = [4.0, 20.0].map(|x| game.spawn(at(x, 0.0, 0.0)));
        let grip = game.spawn((at(0.0, 0.0, 0.0), Constraint::new(near)));
        game.run(1);
        game.entity(grip).edit_scene([far], |scene, node, [far]| {
            scene.apply(&Command::SetRig {
                node,
                kind: RigKind::Constraint,
                index: 0,
                weight: Some(0.25),
                target: Some(far.into()),
            })
        });
        game.run(4);
        game.assert_at(grip, [5.0, 0.0, 0.0]);
    }
}
