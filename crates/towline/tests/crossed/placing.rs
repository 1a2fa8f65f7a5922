//! What differs between peers, and so must change no bit: how often they place, and when colliders came.

use crate::promises::filmed;
use crate::resuming::edit;
use crate::stage::for_each_stage;
use crate::support::*;

#[test]
fn a_second_placing_changes_no_bit_in_a_step_or_between_two() {
    for_each_stage(|make, dice| {
        let ((mut whole, _), (mut split, _)) = (filmed(make()), filmed(make()));
        for tick in 0..8 {
            // Among these are loops of followers, turning jumps and handlers.
            for seed in Vec::from_iter((0..dice.0.u8(..5)).map(|_| dice.0.u64(..))) {
                for scene in [&mut whole.scene, &mut split.scene] {
                    _ = edit(scene, &mut Dice::new(seed));
                }
            }
            let outcome = whole.scene.step(0.05);
            split.scene.begin_step(0.05)?;
            (0..dice.0.u8(..3)).for_each(|_| split.scene.place_followers());
            assert_eq!(split.scene.finish_step(), outcome);
            (0..dice.0.u8(..3)).for_each(|_| split.scene.place_followers());
            let [split, once] =
                [&split, &whole].map(|stage| (stage.scene.digest(), stage.scene.state_digest()));
            assert_eq!(split, once, "{}, tick {tick}", whole.label);
        }
        Ok(())
    });
}

#[test]
fn only_the_colliders_that_are_there_count_and_not_how_they_came_and_went() {
    for_each_stage(|make, dice| {
        let mut stages = [make(), make()];
        for stage in &mut stages {
            // Two cameras that carry colliders, so that the jobs form a loop.
            for target in [stage.subject, stage.target] {
                let camera = stage.scene.spawn(ORIGIN)?;
                stage
                    .scene
                    .set_boom(camera, Boom::new(target).length(30.0))?;
            }
        }
        let mut nodes = Vec::from_iter(stages[0].scene.nodes());
        for tick in 0..6 {
            let wanted = dice.0.u32(..);
            for (stage, has_others_first) in stages.iter_mut().zip([false, true]) {
                for wanted in [!wanted, wanted]
                    .into_iter()
                    .skip(usize::from(!has_others_first))
                {
                    dice.0.shuffle(&mut nodes);
                    for &node in &nodes {
                        let is_solid = wanted >> node.index() & 1 == 1;
                        stage
                            .scene
                            .set_collider(node, is_solid.then(|| Collider::sphere(6.0)))?;
                    }
                }
                stage.scene.step(0.05)?;
            }
            assert_eq!(
                stages[0].scene.digest(),
                stages[1].scene.digest(),
                "{}, tick {tick}",
                stages[0].label
            );
        }
        Ok(())
    });
}
