use towline::{Keep, Pose, Scene, TreeBuilder};

use crate::{Outcome, assert_near};

#[test]
fn chain_waits_at_a_node_without_a_pose_and_composes_when_it_gets_one() -> Outcome {
    let mut scene = Scene::new();
    let top = scene.spawn(Pose::at(100.0, 0.0, 0.0))?;
    let gap = scene.spawn_empty()?;
    scene.attach(gap, top, Keep::World)?;
    let child = scene.spawn_child(gap, Pose::at(1.0, 0.0, 0.0))?;
    let leaf = scene.spawn_child(child, Pose::at(2.0, 0.0, 0.0))?;
    assert_eq!(
        [top, gap, child, leaf].map(|node| scene.is_waiting(node)),
        [false, false, true, true]
    );
    assert_eq!(
        (scene.world_position(gap), scene.children(gap).len()),
        (None, 1)
    );
    assert_near(scene.world_position(leaf), [3.0, 0.0, 0.0]);
    scene.set_local(gap, Pose::at(10.0, 0.0, 0.0))?;
    assert!(!scene.is_waiting(leaf));
    assert_near(scene.world_position(leaf), [113.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn children_bind_the_moment_their_socket_exists_however_it_comes() -> Outcome {
    let hand = || TreeBuilder::new(Pose::at(0.0, 5.0, 0.0)).name("hand");
    for way in 0..4 {
        let mut scene = Scene::new();
        let body = scene.spawn(Pose::at(10.0, 0.0, 0.0))?;
        let swords = [
            scene.spawn(Pose::at(1.0, 0.0, 0.0))?,
            scene.spawn(Pose::at(1.0, 0.0, 0.0))?,
        ];
        for sword in swords {
            scene.attach_to_socket(sword, body, "hand", Keep::Local)?;
            assert_eq!(
                (scene.parent(sword), scene.awaited_socket(sword)),
                (Some(body), Some("hand"))
            );
            assert_near(scene.world_position(sword), [1.0, 0.0, 0.0]);
        }
        let loose = scene.spawn_tree(&hand())?;
        match way {
            0 => _ = scene.graft(body, &hand())?,
            1 => scene.attach(loose, body, Keep::Local)?,
            2 => scene.set_parents(&[(loose, body)])?,
            _ => {
                let unnamed = scene.spawn_child(body, Pose::at(0.0, 5.0, 0.0))?;
                scene.set_name(unnamed, "hand")?;
            }
        }
        for sword in swords {
            assert!(!scene.is_waiting(sword));
            assert_near(scene.world_position(sword), [11.0, 5.0, 0.0]);
        }
    }
    Ok(())
}

#[test]
fn child_that_waited_for_a_dead_model_stays_where_it_was() -> Outcome {
    let mut scene = Scene::new();
    let body = scene.spawn(Pose::at(10.0, 0.0, 0.0))?;
    let sword = scene.spawn(Pose::at(1.0, 0.0, 0.0))?;
    scene.attach_to_socket(sword, body, "hand", Keep::World)?;
    scene.despawn(body)?;
    assert_eq!(
        (scene.is_waiting(sword), scene.awaited_socket(sword)),
        (false, None)
    );
    assert_near(scene.world_position(sword), [1.0, 0.0, 0.0]);
    Ok(())
}
