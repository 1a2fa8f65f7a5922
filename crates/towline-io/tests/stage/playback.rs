//! What the built-in knight plays, sent to another scene.

use towline::model::{Mode, Reference};
use towline::{Error, Model, NodeId, Play, Playback, Pose, Scene};

fn with_model(model: Model, time: f64) -> (Scene, NodeId) {
    let mut scene = Scene::new();
    scene.step(time).unwrap();
    let node = scene.spawn(Pose::IDENTITY).unwrap();
    scene.set_model(node, model).unwrap();
    (scene, node)
}

#[test]
fn sockets_equal_the_servers_on_another_clock_and_after_any_delay() -> Result<(), Error> {
    let knight = towline_io::gltf::knight();
    let rng = &mut fastrand::Rng::with_seed(11);
    let (mut server, theirs) = with_model(knight.clone(), 0.0);
    let (mut client, ours) = with_model(knight.clone(), 77.7);
    for _ in 0..300 {
        let modes = [
            Mode::Blend,
            Mode::Override,
            Mode::Additive(Reference::First),
        ];
        let layer = rng.u32(..3);
        let play = Play::new(rng.usize(..knight.clips().len()))
            .layer(layer)
            .mode(modes[layer as usize]);
        match rng.u8(..6) {
            0 => server.stop_layer(theirs, layer, rng.f64())?,
            1 => server.pause_clips(theirs, rng.u8(..4) == 0)?,
            2 => server.set_bone_offset(theirs, "head", Pose::at(0.0, rng.f64(), 0.0))?,
            _ => server.play(
                theirs,
                play.fade(rng.f64())
                    .speed(rng.f64() * 3.0 - 1.0)
                    .looped(rng.bool()),
            )?,
        }
        server.step(rng.f64() * 0.3)?;
        let sent = serde_json::to_string(&server.playback(theirs)).unwrap();
        let (received, delay): (Playback, _) =
            (serde_json::from_str(&sent).unwrap(), rng.f64() * 0.3);
        server.step(delay)?;
        client.set_playback(ours, &received, delay)?;
        for dt in [0.0, 0.1] {
            server.step(dt)?;
            client.step(dt)?;
            for bone in ["hand_r", "foot_l", "head"] {
                let (got, want) = (
                    client.socket(ours, bone).unwrap(),
                    server.socket(theirs, bone).unwrap(),
                );
                assert!(got.abs_diff_eq(want, 1e-9), "{bone}: {got} is not {want}");
            }
        }
    }
    Ok(())
}

#[test]
fn another_models_playback_is_refused_and_changes_nothing() -> Result<(), Error> {
    let (mut server, knight) = with_model(towline_io::gltf::knight(), 0.0);
    server.play(knight, Play::new(1))?;
    let playback = server.playback(knight).unwrap();
    let (mut client, statue) = with_model(Model::new(Vec::new(), Vec::new())?, 0.0);
    let bare = client.spawn(Pose::IDENTITY)?;
    let before = client.state_digest();
    assert!(matches!(
        client.set_playback(statue, &playback, 0.0),
        Err(Error::BadPlayback { .. })
    ));
    assert_eq!(
        client.set_playback(bare, &playback, 0.0),
        Err(Error::NoModel(bare))
    );
    assert!(server.set_playback(knight, &playback, f64::NAN).is_err());
    assert_eq!(client.state_digest(), before);
    Ok(())
}
