//! Saving a world, and loading it into another.

use bevy_ecs::entity_disabling::Disabled;
use bevy_math::DVec3;
use towline_bevy::{Loaded, SavedWorld};

use crate::pools::Rise;
use crate::*;

impl Game {
    /// Loads the server's state, by way of bytes, among entities that have taken its handles.
    pub(crate) fn join(&mut self, server: &mut Game, models: &[towline::Model]) -> Loaded {
        (0..40).for_each(|_| _ = self.spawn(at(9.0, 9.0, 9.0)));
        let saved = postcard::from_bytes(&server.save()).unwrap();
        Towline::load(self.0.world_mut(), &saved, models, |_| None).unwrap()
    }

    fn save(&mut self) -> Vec<u8> {
        postcard::to_allocvec(&Towline::save(self.0.world_mut()).unwrap()).unwrap()
    }
}

/// A ship at 8 units a second with a turret and a mast, two steps on.
fn server(plugin: TowlinePlugin) -> (Game, [Entity; 3]) {
    let mut game = Game::with(plugin);
    let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
    let turret = game.spawn((at(0.5, 0.0, 0.0), AttachedTo(ship), OwnedBy(ship)));
    let mast = game.spawn((
        at(0.0, 2.0, 0.0),
        Name::new("mast"),
        ChildOf(turret),
        Tracked,
    ));
    game.run(2);
    (game, [ship, turret, mast])
}

#[test]
fn loading_uses_the_entities_that_it_is_given_and_keeps_the_others() {
    let far = DVec3::X * 1e9;
    let (mut server, [ship, turret, mast]) = server(TowlinePlugin::default().origin(far));
    let mut client = Game::new();
    let own = client.spawn((at(50.0, 0.0, 0.0), Leader::default(), Name::new("mine")));
    let camera = client.spawn(snap_to(own).offset(Vec3::Y));
    let lamp = client.spawn((at(0.0, 0.0, 1.0), AttachedTo(camera)));
    let buoy = client.spawn((at(0.25, 0.0, 0.0), Tracked));
    client.run(1);

    let text = serde_json::to_string(&Towline::save(server.0.world_mut()).unwrap()).unwrap();
    let (saved, mine) = (serde_json::from_str(&text).unwrap(), |saved| {
        (saved == ship).then_some(own)
    });
    let loaded = Towline::load(client.0.world_mut(), &saved, &[], mine).unwrap();
    assert_eq!(loaded.others().len(), 3);
    let [turret, mast] = [turret, mast].map(|saved| loaded.entity(saved).unwrap());
    assert_eq!(
        (client.get(turret), client.get(turret)),
        (Some(&AttachedTo(own)), Some(&OwnedBy(own)))
    );
    assert_eq!(
        (client.get(own), client.get::<Leader>(own)),
        (Some(&Name::new("mine")), None)
    );
    assert_eq!(client.get(mast), Some(&Name::new("mast")));
    client.run(1);
    assert_eq!(client.origin(), far);
    client.assert_at(mast, [3.5, 2.0, 0.0]);
    client.assert_at(lamp, [3.0, 1.0, 1.0]);
    assert_eq!(client.towline().position(buoy), Some(DVec3::X * 0.25));
}

#[test]
fn what_rides_a_bone_goes_on_riding_it_before_and_after_the_scene_is_spawned() {
    let (mut server, crane) = (Game::new(), crane(&["out"]).with_source("crane"));
    let root = server.spawn((Model::from(crane.clone()), Play::new("out")));
    spawn_scene(server.0.world_mut(), root, &crane);
    server.run(1);
    let hook = server.towline().bone(root, "hook").unwrap();
    let load = server.spawn((at(0.0, 0.0, 1.0), AttachedTo(hook)));
    let flag = server.spawn((at(0.0, 0.0, 2.0), ChildOf(hook), Tracked));
    server.run(1);

    let mut client = Game::new();
    let loaded = client.join(&mut server, std::slice::from_ref(&crane));
    assert_eq!(loaded.entities().count(), 3);
    let [root, load, flag] = [root, load, flag].map(|saved| loaded.entity(saved).unwrap());
    for frame in 3..6 {
        assert_eq!(client.complaints(), server.complaints());
        assert_eq!(
            client.towline().scene().digest(),
            server.towline().scene().digest()
        );
        client.assert_at(load, [frame as f32, -1.0, 1.0]);
        client.assert_at(flag, [frame as f32, -1.0, 2.0]);
        if frame == 3 {
            spawn_scene(client.0.world_mut(), root, &crane);
        }
    }
    client.assert_at(
        client.towline().bone(root, "hook").unwrap(),
        [5.0, -1.0, 0.0],
    );
    assert_eq!(client.get(root), Some(&Model::from(crane)));
}

#[test]
fn a_pooled_entity_wakes_with_its_custom_driver() {
    let [mut server, mut client] = [(); 2].map(|()| Game::new());
    for game in [&mut server, &mut client] {
        let mut towline = game.0.world_mut().resource_mut::<Towline>();
        towline.register_driver::<Rise>("rise").unwrap();
    }
    let balloon = server.spawn(at(0.0, 0.0, 0.0));
    (server.entity(balloon)).edit_scene([], |scene, node, []| scene.set_driver(node, Rise));
    server.run(2);
    server.entity(balloon).insert((Resting, Disabled));
    let twin = client.join(&mut server, &[]).entity(balloon).unwrap();
    assert!(client.get::<Disabled>(twin).is_some());
    let height = server.transform(balloon).translation.y;
    client.run(3);
    client.entity(twin).remove::<(Resting, Disabled)>();
    client.run(2);
    assert!(height > 0.0);
    client.assert_at(twin, [0.0, 2.0 * height, 0.0]);
}

#[test]
fn a_refused_load_names_the_cause_and_changes_nothing() {
    let (mut server, _) = server(TowlinePlugin::default().origin(DVec3::X));
    server.spawn(Model::from(towline_io::gltf::knight()));
    let saved: SavedWorld = postcard::from_bytes(&server.save()).unwrap();
    let (mut client, [own, ..]) = self::server(TowlinePlugin::default());
    let before = client.save();
    let knight = [towline_io::gltf::knight()];
    for (models, entity, cause) in [
        (&[][..], None, "builtin:knight"),
        (&knight, Some(own), "as another is"),
        (&knight, Some(Entity::PLACEHOLDER), "which does not exist"),
    ] {
        let error = Towline::load(client.0.world_mut(), &saved, models, |_| entity).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(client.save(), before);
    }
}

#[test]
fn damaged_bytes_are_refused_or_run() {
    let (mut server, _) = server(TowlinePlugin::default());
    let (bytes, mut client, mut refused) = (server.save(), Game::new(), 0);
    for at in 0..bytes.len() {
        let mut bytes = bytes.clone();
        bytes[at] ^= 1;
        let Ok(saved) = postcard::from_bytes(&bytes) else {
            continue;
        };
        let Ok(loaded) = Towline::load(client.0.world_mut(), &saved, &[], |_| None) else {
            refused += 1;
            continue;
        };
        client.run(1);
        for (_, entity) in loaded.entities() {
            _ = client.0.world_mut().try_despawn(entity);
        }
    }
    assert!(refused > 100);
}

#[test]
fn the_parts_of_an_entity_that_is_given_are_matched_by_name() {
    let knight = |game: &mut Game| {
        let knight = game.spawn(at(5.0, 0.0, 0.0));
        let arm = game.spawn((at(0.0, 1.0, 0.0), Name::new("arm"), ChildOf(knight)));
        [
            knight,
            game.spawn((at(0.0, 1.0, 0.0), Name::new("hand"), ChildOf(arm))),
        ]
    };
    let [mut server, mut client] = [(); 2].map(|()| Game::new());
    let [theirs, _] = knight(&mut server);
    let sword = server.spawn((at(0.0, 0.0, 1.0), AttachedTo(theirs), Socket::new("hand")));
    client.spawn(());
    let [ours, hand] = knight(&mut client);
    let saved = postcard::from_bytes(&server.save()).unwrap();
    let mine = |saved| (saved == theirs).then_some(ours);
    let loaded = Towline::load(client.0.world_mut(), &saved, &[], mine).unwrap();
    client.transform(hand).translation.y = 2.0;
    client.run(1);
    client.assert_at(loaded.entity(sword).unwrap(), [5.0, 3.0, 1.0]);
    assert_eq!(client.get::<Children>(ours).unwrap().len(), 1);
}
