//! A socket is a part of the model that was asked, and never of something that rides it.

use towline::model::Bone;
use towline::{Error, Keep, Model, NodeId, Pose, Scene};

type Outcome = Result<(), Error>;

/// A root with a chain of nodes below it, each a unit above the last. The last is called `Head`.
fn creature(scene: &mut Scene, links: usize, owned: bool) -> Result<[NodeId; 2], Error> {
    let root = scene.spawn(Pose::IDENTITY)?;
    let mut tip = root;
    for _ in 0..links {
        let link = scene.spawn(Pose::at(0.0, 1.0, 0.0))?;
        scene.attach(link, tip, Keep::Local)?;
        scene.set_owner(link, owned.then_some(tip))?;
        tip = link;
    }
    scene.set_name(tip, "Head")?;
    Ok([root, tip])
}

fn head_at(height: f64) -> Result<Model, Error> {
    let head = Bone::new(Pose::at(0.0, height, 0.0)).with_name("Head");
    Ok(Model::new(vec![head], vec![])?)
}

#[test]
fn a_part_that_is_owned_comes_before_a_nearer_one_of_a_rider() -> Outcome {
    let mut scene = Scene::new();
    let [rider, _] = creature(&mut scene, 1, true)?;
    let [mount, head] = creature(&mut scene, 4, true)?;
    scene.attach(rider, mount, Keep::Local)?;
    assert_eq!(scene.find_socket(mount, "Head"), Some(head));
    Ok(())
}

#[test]
fn what_sits_on_a_socket_comes_last_but_can_be_found() -> Outcome {
    for owned in [false, true] {
        let mut scene = Scene::new();
        let [rider, riders_head] = creature(&mut scene, 1, owned)?;
        let [mount, head] = creature(&mut scene, 4, owned)?;
        let saddle = scene.spawn_child(mount, Pose::IDENTITY)?;
        scene.set_name(saddle, "Saddle")?;
        scene.attach_to_socket(rider, mount, "Saddle", Keep::Local)?;
        scene.set_owner(rider, mount)?;
        assert_eq!(scene.socket_link(rider), Some((mount, "Saddle")));
        assert_eq!(scene.find_socket(mount, "Head"), Some(head));
        scene.despawn(head)?;
        assert_eq!(scene.find_socket(mount, "Head"), Some(riders_head));
        scene.attach(rider, saddle, Keep::Local)?;
        assert_eq!(scene.socket_link(rider), None);
    }
    Ok(())
}

#[test]
fn nothing_below_a_marked_rider_is_found_from_above_it_even_after_a_save() -> Outcome {
    let mut scene = Scene::new();
    let [rider, head] = creature(&mut scene, 1, true)?;
    let (mount, bridle) = (scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::IDENTITY)?);
    scene.adopt(rider, mount, Keep::Local)?;
    scene.set_rider(rider, true)?;
    scene.attach_to_socket(bridle, mount, "Head", Keep::Local)?;
    let mut scene = scene.save().into_scene(|_| Err("no models".into()))?;
    assert_eq!(scene.find_socket(mount, "Head"), None);
    assert_eq!(scene.find_socket(rider, "Head"), Some(head));
    scene.set_rider(rider, false)?;
    assert_eq!(scene.parent(bridle), Some(head));
    Ok(())
}

#[test]
fn a_mount_that_arrives_after_its_rider_takes_the_bridle() -> Outcome {
    let mut scene = Scene::new();
    let [mount, rider, bridle] = [(); 3].map(|()| scene.spawn(Pose::IDENTITY).unwrap());
    scene.set_model(rider, head_at(5.0)?)?;
    scene.attach(rider, mount, Keep::Local)?;
    scene.attach_to_socket(bridle, mount, "Head", Keep::Local)?;
    scene.set_model(mount, head_at(2.0)?)?;
    assert_eq!(scene.world_position(bridle), Some([0.0, 2.0, 0.0].into()));
    Ok(())
}
