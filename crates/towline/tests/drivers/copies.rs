//! Extracts, against hand arithmetic.

use serde_json::{Value, json};
use towline::model::{Bone, Channel, Clip, Interpolation, Track};

use crate::support::*;

fn crane() -> Model {
    let rise = Track::new(
        1,
        Channel::Position,
        Interpolation::Linear,
        [0.0, 4.0],
        vec![0.0, 0.0, 0.0, 0.0, 4.0, 0.0],
    );
    let bones = ["foot", "hook"].map(|name| Bone::new(ORIGIN).with_name(name));
    Model::new(bones.into(), vec![Clip::new("rise", vec![rise])])
        .unwrap()
        .with_source("crane")
}

#[test]
fn an_extract_has_what_is_owned_or_only_what_is_chosen() -> Outcome {
    let mut scene = Scene::new();
    let [ship, stranger] = [(); 2].map(|()| scene.spawn(ORIGIN).unwrap());
    let gun = scene.spawn_child(ship, ORIGIN)?;
    scene.set_model(ship, crane())?;
    scene.attach(stranger, ship, Keep::Local)?;
    scene.set_follow(gun, Follow::new(stranger).look_at(true))?;
    scene.set_name(gun, "gun")?;
    scene.add_tag(gun, "loud")?;
    scene.set_user_data(gun, 7)?;
    let &[foot, hook] = scene.bones(ship) else {
        panic!("two bones")
    };
    assert_eq!(scene.extract_only(&[ship])?.nodes(), [ship, foot, hook]);
    let extract = scene.extract(ship)?;
    assert_eq!(
        (extract.nodes(), extract.outside_nodes()),
        (&[ship, gun, foot, hook][..], &[stranger][..])
    );

    scene.take_events().for_each(drop);
    let copies = scene.insert(&extract, &Insert::same_scene())?;
    let copy = copies[&gun];
    assert_eq!(
        (scene.parent(copy), scene.owner(copy)),
        (Some(copies[&ship]), Some(copies[&ship]))
    );
    assert_eq!(
        (scene.name(copy), scene.user_data(copy)),
        (Some("gun"), Some(7))
    );
    assert_eq!(Vec::from_iter(scene.tagged("loud")), [gun, copy]);
    assert_eq!(scene.follow(copy).unwrap().target, stranger);
    assert_eq!(scene.bones(copies[&ship]), [copies[&foot], copies[&hook]]);
    assert_eq!(scene.take_events().len(), 0);
    assert!(
        scene
            .insert(&scene.extract_all(&[])?, &Insert::same_scene())?
            .is_empty()
    );
    Ok(())
}

#[test]
fn in_another_scene_an_outside_target_is_mapped_or_held_where_it_was() -> Outcome {
    let mut scene = Scene::new();
    let (hero, coin) = (scene.spawn(Pose::at(8.0, 0.0, 0.0))?, scene.spawn(ORIGIN)?);
    go(&mut scene, coin, Path::new(2.0).to(hero));
    scene.step(1.0)?;
    let extract = scene.extract(coin)?;

    // The rival has the hero's handle.
    let mut other = Scene::new();
    let rival = other.spawn(Pose::at(0.0, 0.0, 40.0))?;
    let mapped = other.insert(&extract, &Insert::other_scene().map(hero, rival))?[&coin];
    let lost = other.insert(&extract, &Insert::other_scene().position([2.0, 1.0, 0.0]))?[&coin];
    other.step(1.0)?;
    assert_at(&other, mapped, [0.0, 0.0, 20.0]);
    assert_at(&other, lost, [4.0, 1.0, 0.0]);
    let events = Vec::from_iter(
        other
            .take_events()
            .map(|event| (event.kind(), event.node())),
    );
    assert_eq!(events, [(EventKind::TargetLost, lost)]);
    Ok(())
}

#[test]
fn without_its_parent_a_node_and_its_goals_stay_in_the_world() -> Outcome {
    let mut scene = Scene::new();
    let deck = scene.spawn(
        Pose::at(10.0, 0.0, 0.0)
            .with_angle(FRAC_PI_2)
            .with_scale([2.0; 3]),
    )?;
    let nodes = [(); 3].map(|()| scene.spawn_child(deck, ORIGIN).unwrap());
    scene.tween(nodes[0], Tween::move_to([4.0, 0.0, 0.0], 4.0))?;
    go(&mut scene, nodes[1], Path::new(1.0).to([4.0, 0.0, 0.0]));
    scene.set_velocity(nodes[2], Velocity::new([1.0, 0.0, 0.0], [0.0; 3]))?;
    scene.step(1.0)?;
    let mut other = Scene::new();
    let copies = other.insert(&scene.extract_all(&nodes)?, &Insert::other_scene())?;
    other.step(2.0)?;
    for copy in copies.into_values() {
        assert_at(&other, copy, [10.0, 6.0, 0.0]);
        assert_near(other.local(copy).unwrap().scale, [2.0; 3]);
        assert_eq!((other.parent(copy), other.owner(copy)), (None, None));
    }
    Ok(())
}

#[test]
fn a_prefabs_goals_move_along_and_an_outside_deck_does_not_drag_it() -> Outcome {
    let mut scene = Scene::new();
    let (deck, guard) = (mover(&mut scene, [0.0, 0.0, 1.0]), scene.spawn(ORIGIN)?);
    let [rider, lamp] = [(); 2].map(|()| scene.spawn(ORIGIN).unwrap());
    scene.set_path(guard, "round", Path::new(1.0).to([1.0, 0.0, 0.0]))?;
    let to = dvec3(5.0, 0.0, 0.0);
    scene.add_handler(
        guard,
        Handler::new(
            EventKind::PathComplete,
            Command::Teleport { node: guard, to },
        ),
    )?;
    scene.set_follow(rider, Follow::new(deck).ride(true))?;
    scene.set_constraints(lamp, [Constraint::new([2.0, 0.0, 0.0])])?;
    let extract = scene.extract_all(&[guard, rider, lamp])?;
    scene.step(30.0)?;

    let how = Insert::same_scene()
        .position([100.0, 0.0, 0.0])
        .rotation(DQuat::from_rotation_z(FRAC_PI_2));
    let copies = scene.insert(&extract, &how)?;
    scene.activate_path(copies[&guard], "round")?;
    scene.step(0.5)?;
    assert_at(&scene, copies[&guard], [100.0, 0.5, 0.0]);
    assert_at(&scene, copies[&lamp], [100.0, 2.0, 0.0]);
    assert_at(&scene, copies[&rider], [100.0, 0.0, 0.5]);
    scene.step(0.5)?;
    assert_at(&scene, copies[&guard], [100.0, 5.0, 0.0]);
    assert_at(&scene, guard, [0.0; 3]);
    Ok(())
}

#[test]
fn a_node_on_a_socket_goes_to_that_of_a_mapped_model_or_waits_for_it() -> Outcome {
    let mut scene = Scene::new();
    let (model, load) = (scene.spawn(ORIGIN)?, scene.spawn(Pose::at(1.0, 0.0, 0.0))?);
    scene.set_model(model, crane())?;
    scene.attach_to_socket(load, model, "hook", Keep::Local)?;
    let extract = scene.extract(load)?;
    let mut other = Scene::new();
    let new = other.spawn(Pose::at(0.0, 7.0, 0.0))?;
    let how = Insert::other_scene().map(model, new);
    let early = other.insert(&extract, &how)?[&load];
    assert_eq!(other.awaited_socket(early), Some("hook"));
    other.set_model(new, crane())?;
    for copy in [early, other.insert(&extract, &how)?[&load]] {
        assert_eq!(other.parent(copy), other.find_socket(new, "hook"));
        assert_at(&other, copy, [1.0, 7.0, 0.0]);
    }
    Ok(())
}

#[test]
fn a_renamed_socket_is_found_by_its_new_name() -> Outcome {
    let mut scene = Scene::new();
    let (ship, drone) = (scene.spawn(ORIGIN)?, scene.spawn(ORIGIN)?);
    let dock = scene.spawn_child(ship, Pose::at(0.0, 3.0, 0.0))?;
    scene.set_name(dock, "dock")?;
    scene.set_path(
        drone,
        "home",
        Path::new(3.0).to(Target::socket(ship, "dock")),
    )?;
    let how = Insert::same_scene()
        .position([9.0, 0.0, 0.0])
        .rename(dock, "dock 2");
    let copies = scene.insert(&scene.extract_all(&[ship, drone])?, &how)?;
    scene.activate_path(copies[&drone], "home")?;
    scene.step(1.0)?;
    assert_eq!(scene.find("dock 2"), Some(copies[&dock]));
    assert_at(&scene, copies[&drone], [9.0, 3.0, 0.0]);
    Ok(())
}

#[test]
fn a_clip_keeps_its_time_its_markers_and_its_past_on_a_younger_clock() -> Outcome {
    let mut scene = Scene::new();
    let model = scene.spawn(ORIGIN)?;
    scene.set_model(model, crane())?;
    scene.despawn(scene.bones(model)[0])?;
    scene.set_markers(model, [1.0, 2.0].map(|time| Marker::new(0, time, "clank")))?;
    scene.record_history(model, 9.0)?;
    scene.step(50.3)?;
    scene.play(model, Play::new(0))?;
    run(&mut scene, 10, 0.1);
    let mut other = Scene::new();
    let copy = other.insert(
        &scene.extract(model)?,
        &Insert::other_scene().position([5.0, 0.0, 0.0]),
    )?[&model];
    let mut other = other.save().into_scene(|_| Ok(crane()))?;
    run(&mut other, 15, 0.1);
    assert_near(
        other.socket(copy, "hook").unwrap().translation,
        [5.0, 2.5, 0.0],
    );
    assert_near(
        other.socket_at(copy, "hook", -0.25).unwrap().translation,
        [5.0, 0.75, 0.0],
    );
    assert_eq!(take_count(&mut other, EventKind::Marker), 1);
    Ok(())
}

/// Keeps to where it last saw its target jump to, and rises with the clock.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Balloon {
    target: NodeId,
    mooring: DVec3,
    speed: f64,
}

impl CustomDriver for Balloon {
    fn reads(&self) -> Vec<NodeId> {
        vec![self.target]
    }

    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        if let Some(jump) = context.jump(self.target) {
            self.mooring = jump.transform_point3(self.mooring);
        }
        let z = context
            .world_pose(self.target)
            .map_or(-1.0, |pose| pose.position.z);
        context.set_world_position(
            node,
            self.mooring + dvec3(0.0, self.speed * context.time(), z),
        );
    }
}

#[test]
fn a_custom_driver_keeps_its_own_handles_and_clock_through_copies_of_copies() -> Outcome {
    let mut scene = Scene::new();
    let (target, balloon) = (mover(&mut scene, [0.0, 0.0, 1.0]), scene.spawn(ORIGIN)?);
    scene.set_owner(balloon, target)?;
    scene.set_driver(
        balloon,
        Balloon {
            target,
            mooring: DVec3::X,
            speed: 1.0,
        },
    )?;
    scene.step(2.0)?;
    let mut other = Scene::new();
    other.spawn(Pose::at(0.0, 0.0, 99.0))?;
    other.step(70.0)?;
    let first = other.insert(
        &scene.extract(target)?,
        &Insert::other_scene().position([10.0, 0.0, 2.0]),
    )?;
    let second = other.insert(
        &other.extract(first[&target])?,
        &Insert::same_scene().position([30.0, 0.0, 2.0]),
    )?;
    let (first, second) = (first[&balloon], second[&first[&balloon]]);
    other.step(1.0)?;
    let faster = Balloon {
        speed: 2.0,
        ..other.driver::<Balloon>(second).unwrap().clone()
    };
    other.set_driver(second, faster)?;
    other.step(1.0)?;
    assert_at(&other, first, [11.0, 4.0, 4.0]);
    assert_at(&other, second, [31.0, 8.0, 4.0]);
    assert_eq!(other.take_warnings().len(), 0);
    Ok(())
}

#[test]
fn a_refused_insert_names_its_cause_and_changes_nothing() -> Outcome {
    let mut scene = Scene::new();
    scene.register_driver::<Balloon>("balloon")?;
    let deck = scene.spawn(ORIGIN)?;
    let model = scene.spawn_child(deck, ORIGIN)?;
    scene.set_model(model, crane())?;
    scene.set_driver(
        model,
        Balloon {
            target: deck,
            mooring: DVec3::ZERO,
            speed: 1.0,
        },
    )?;
    let extract = scene.extract(model)?;
    let [dead, flat] = [1.0, 0.0].map(|scale| scene.spawn(ORIGIN.with_scale([scale; 3])).unwrap());
    scene.despawn(dead)?;
    assert_eq!(scene.extract(dead).err(), Some(Error::NoSuchNode(dead)));

    let before = scene.state_digest();
    let same = Insert::same_scene;
    assert_eq!(
        scene.insert(&extract, &same().map(deck, dead)),
        Err(Error::NoSuchNode(dead))
    );
    assert_eq!(
        scene.insert(&extract, &same().map(deck, flat).position(DVec3::X)),
        Err(Error::SingularParent(flat))
    );
    assert_invalid(scene.insert(&extract, &same().position([f64::NAN; 3])));
    assert_invalid(scene.insert(&extract, &same().rotation(DQuat::from_array([0.0; 4]))));
    let stored = serde_json::to_value(&extract).unwrap();
    let mut refusal = |pointer: &str, value: Value, has_model: bool| {
        let mut stored = stored.clone();
        *stored.pointer_mut(pointer).unwrap() = value;
        let mut extract = Ok(serde_json::from_value::<Extract>(stored).unwrap());
        if has_model {
            extract = extract.and_then(|extract| extract.with_models(|_| Ok(crane())));
        }
        extract
            .and_then(|extract| scene.insert(&extract, &same()))
            .unwrap_err()
            .to_string()
    };
    for (pointer, value, has_model, cause) in [
        (
            "/first",
            json!(model),
            false,
            "model \"crane\": give it with `Extract::with_models`",
        ),
        (
            "/first",
            json!(deck),
            true,
            "its first node, 0v1, is not among its nodes",
        ),
        ("/outside", json!([]), true, "it lists 3 nodes, but holds 4"),
        ("/nodes/1", json!(model), true, "listed twice"),
        (
            "/scene/nodes/living/0/parent",
            stored["scene"]["nodes"]["living"][1]["id"].clone(),
            true,
            "cycle",
        ),
        (
            "/scene/parts/drivers/custom/0/1/0/driver/state",
            json!([1]),
            true,
            "\"balloon\" cannot be used",
        ),
    ] {
        let refusal = refusal(pointer, value, has_model);
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(scene.state_digest(), before);
    Ok(())
}
