//! Saving a world, and loading it into another.

use crate::*;

impl Game {
    /// Loads the server's state, by way of bytes, among entities that have taken its handles.
    pub(crate) fn join(&mut self, server: &mut Game, models: &[Model]) -> Loaded {
        (0..5).for_each(|_| _ = self.spawn(("scenery",)));
        let bytes = postcard::to_allocvec(&server.save()).unwrap();
        let saved = postcard::from_bytes(&bytes).unwrap();
        (self.towline.load(&mut self.world, &saved, models, |_| None)).unwrap()
    }

    fn save(&mut self) -> SavedWorld {
        self.towline.save(&mut self.world).unwrap()
    }
}

/// A ship at 8 units a second with a turret, two steps on.
fn server() -> (Game, [Entity; 2]) {
    let mut game = Game::default();
    let ship = game.spawn((x(0.0), Velocity::new(DVec3::X * 8.0, DVec3::ZERO)));
    let turret = game.spawn((x(0.5), Parent(ship), Owner(ship)));
    game.run(2);
    (game, [ship, turret])
}

#[test]
fn loading_uses_the_entities_that_it_is_given_and_keeps_the_others() {
    let (mut server, [ship, turret]) = server();
    let mut client = Game::default();
    let own = client.spawn((x(50.0), Trail::default(), "my ship"));
    let chase = Follow::new(own).snap_position(true).offset(DVec3::Y);
    let camera = client.spawn((x(0.0), chase));
    client.run(1);

    let text = serde_json::to_string(&server.save()).unwrap();
    let (saved, Game { world, towline }) = (serde_json::from_str(&text).unwrap(), &mut client);
    let mine = |saved| (saved == ship).then_some(own);
    let loaded = towline.load(world, &saved, &[], mine).unwrap();
    assert_eq!(loaded.others(), [camera]);
    let turret = loaded.entity(turret).unwrap();
    assert_eq!(client.get(turret), Some(Parent(own)));
    assert_eq!(
        (client.get(own), client.get::<Trail>(own)),
        (Some("my ship"), None)
    );
    assert_eq!(client.run(1), []);
    client.assert_at(turret, [3.5, 0.0, 0.0]);
    client.assert_at(camera, [3.0, 1.0, 0.0]);
}

#[test]
fn a_target_that_had_died_is_not_mistaken_for_an_entity_with_its_handle() {
    let (mut server, [ship, _]) = server();
    let pet = server.spawn((x(0.0), Follow::new(ship)));
    server.run(1);
    server.world.despawn(ship).unwrap();
    let mut client = Game::default();
    let pet = client.join(&mut server, &[]).entity(pet).unwrap();
    assert!(client.world.contains(ship));
    assert!(
        !client
            .world
            .contains(client.get::<Follow>(pet).unwrap().target)
    );
}

#[test]
fn a_refused_load_names_the_cause_and_changes_nothing() {
    let (mut server, _) = server();
    server.spawn((x(0.0), towline_io::gltf::knight()));
    let saved = server.save();
    let (mut client, [own, _]) = self::server();
    let before = postcard::to_allocvec(&client.save()).unwrap();
    let mut refusal = |saved: &SavedWorld, models: &[Model], entity| {
        let Game { world, towline } = &mut client;
        let error = towline.load(world, saved, models, |_| entity).unwrap_err();
        assert_eq!(postcard::to_allocvec(&client.save()).unwrap(), before);
        error.to_string()
    };
    let knight = [towline_io::gltf::knight()];
    assert!(refusal(&saved, &[], None).contains("builtin:knight"));
    assert!(refusal(&saved, &knight, Some(own)).ends_with("as another is"));
    assert!(refusal(&saved, &knight, Some(Entity::DANGLING)).ends_with("which does not exist"));
    for (key, value, cause) in [
        ("/version", serde_json::json!(9), "format version 9"),
        ("/entities", serde_json::json!([]), "not as many entities"),
        ("/parts/Parent", serde_json::json!([1]), "Parent: "),
    ] {
        let mut json = serde_json::to_value(&saved).unwrap();
        *json.pointer_mut(key).unwrap() = value;
        let message = refusal(&serde_json::from_value(json).unwrap(), &knight, None);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn damaged_bytes_are_refused_or_run() {
    let (mut server, [ship, turret]) = server();
    server.insert(turret, Aim::new(ship));
    let bytes = postcard::to_allocvec(&server.save()).unwrap();
    let mut refused = 0;
    for (at, flip) in (0..bytes.len()).flat_map(|at| [(at, 1), (at, 0x42)]) {
        let (mut bytes, mut client) = (bytes.clone(), Game::default());
        bytes[at] ^= flip;
        let Ok(saved) = postcard::from_bytes(&bytes) else {
            continue;
        };
        match (client.towline).load(&mut client.world, &saved, &[], |_| None) {
            Ok(_) => _ = client.towline.step(&mut client.world, DT),
            Err(_) => {
                assert!(client.world.is_empty() && client.towline.scene().is_empty());
                refused += 1;
            }
        }
    }
    assert!(refused > 100);
}
