use towline::{Command, RigKind};

use crate::*;

#[test]
fn a_command_changes_an_entitys_rig_and_holds_over_later_steps() {
    let mut game = Game::default();
    let (near, far) = (game.spawn((x(4.0),)), game.spawn((x(20.0),)));
    let grip = game.spawn((x(0.0), Constraint::new(near)));
    let outcome = game
        .towline
        .edit_scene(&mut game.world, [grip, far], |scene, [node, far]| {
            scene.apply(&Command::SetRig {
                node,
                kind: RigKind::Constraint,
                index: 0,
                weight: Some(0.25),
                target: Some(far.into()),
            })
        });
    assert_eq!(outcome, Ok(()));
    game.run(3);
    game.assert_at(grip, [5.0, 0.0, 0.0]);
}
