//! Events that nobody takes.

use crate::support::*;

fn despawn_some(scene: &mut Scene, count: usize) -> Vec<NodeId> {
    let nodes = Vec::from_iter((0..count).map(|_| scene.spawn_empty().unwrap()));
    nodes.iter().for_each(|&node| scene.despawn(node).unwrap());
    nodes
}

#[test]
fn old_events_are_dropped_with_one_warning_but_never_those_of_the_last_100_steps() -> Outcome {
    for (each_step, kept) in [(400, BACKLOG_LIMIT), (700, 70_000)] {
        let (mut scene, mut all) = (Scene::new(), Vec::new());
        for _ in 0..200 {
            all.extend(despawn_some(&mut scene, each_step));
            scene.step(0.1)?;
        }
        let nodes = scene.take_events().map(|event| event.node());
        assert!(nodes.eq(all.split_off(all.len() - kept)));
        assert!(scene.take_warnings().eq([Warning::EventsDropped]));
    }
    Ok(())
}

#[test]
fn a_restore_drops_the_untaken_events_from_after_its_snapshot_and_no_others() -> Outcome {
    let mut scene = Scene::new();
    let earlier = despawn_some(&mut scene, 2);
    let snapshot = scene.snapshot();
    despawn_some(&mut scene, 3);
    scene.restore(&snapshot)?;
    assert!(scene.take_events().map(|event| event.node()).eq(earlier));
    Ok(())
}
