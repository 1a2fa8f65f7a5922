//! Rigs on bones that Bevy's own player animates.

use crate::*;

fn knight(plugin: TowlinePlugin) -> (Game, Entity) {
    let mut game = Game::new((plugin, player::plugin));
    let knight = game.spawn((
        game.model("knight.gltf", 0),
        TowVelocity::new(Vec3::X * 3.0, Vec3::Y),
    ));
    (game, knight)
}

#[test]
fn a_walking_knight_holds_his_sword_in_both_hands_and_watches_a_drone() {
    for plugin in plugins() {
        let (mut game, knight) = knight(plugin);
        let drone = game.spawn((
            at(0.0, 5.0, 9.0),
            TowVelocity::new(Vec3::NEG_X * 4.0, Vec3::ZERO),
        ));
        let sword = game.spawn((AttachedTo(knight), Socket::new("hand_r"), Inherit::UNSCALED));
        let (guard, hilt) = (Vec3::new(0.0, 0.2, 0.35), Vec3::Z * 0.1);
        let hands = Reaches(vec![
            Reach::new(Target::on(sword, hilt)).bone("hand_l"),
            Reach::new(Target::socket(knight, "chest", guard)).bone("hand_r"),
        ]);
        let gaze = Aims(vec![
            Aim::new(drone).bone("head"),
            Aim::new(drone).bone("chest").weight(0.3),
        ]);
        game.world().entity_mut(knight).insert((hands, gaze));
        game.until(|game| game.bone(knight, "head").is_some());
        game.run(3);
        for _ in 0..100 {
            game.run(1);
            let [head, chest, left, right] = ["head", "chest", "hand_l", "hand_r"]
                .map(|name| game.drawn(game.bone(knight, name).unwrap()));
            let misses = [
                right.translation().distance(chest.transform_point(guard)),
                left.translation()
                    .distance(game.drawn(sword).transform_point(hilt)),
                (game.drawn(drone).translation() - head.translation())
                    .normalize()
                    .distance(*head.back()),
            ];
            assert!(misses.iter().all(|&miss| miss < 1e-3), "{misses:?}");
        }
    }
}

#[test]
fn a_rig_at_half_weight_starts_from_the_playing_clip_in_every_frame() {
    for plugin in plugins() {
        let (mut game, rigged) = knight(plugin);
        let plain = game.spawn(game.model("knight.gltf", 0));
        let post = game.spawn((AttachedTo(rigged), at(0.0, 0.0, 0.0)));
        let half = Constraint::new(post)
            .bone("thigh_l")
            .position(BVec3::FALSE)
            .weight(0.5);
        game.world().entity_mut(rigged).insert(half);
        game.until(|game| {
            game.bone(plain, "head").is_some() && game.bone(rigged, "head").is_some()
        });
        game.run(3);
        for _ in 0..60 {
            game.run(1);
            let [rigged, plain] = [rigged, plain].map(|knight| {
                game.get::<Transform>(game.bone(knight, "thigh_l").unwrap())
                    .unwrap()
                    .rotation
            });
            assert!(
                rigged.abs_diff_eq(Quat::IDENTITY.slerp(plain, 0.5), 1e-4),
                "{rigged} from {plain}"
            );
        }
    }
}

#[test]
fn a_scene_names_the_targets_of_its_rigs() {
    let mut game = Game::new(TowlinePlugin::default());
    let crane = bsn! {
        Transform
        Children [
            #Load
            Transform::from_xyz(0.0, 0.0, 5.0)
            --
            #Sky
            Transform::from_xyz(0.0, 9.0, 0.0)
            --
            #Bird
            Constraint::mix(#Load, #Sky, 0.2)
            Aim::on(#Load, Vec3::Y * 1.8).pitch(0.0, 0.0)
            --
            Transform
            Children [
                #Elbow
                Transform::from_xyz(0.0, 0.0, 3.0)
                Children [
                    Transform::from_xyz(0.0, 0.0, 4.0)
                    Reach::with_pole(#Load, #Sky).soften(0.1)
                ]
            ]
        ]
    };
    game.world().spawn_scene(crane).unwrap();
    game.run(2);
    for (name, expected) in [("Elbow", [0.0, 2.4, 1.8]), ("Bird", [0.0, 1.8, 4.0])] {
        let part = game.named(name);
        assert!(
            game.drawn(part).translation().distance(expected.into()) < 1e-5,
            "{name}"
        );
    }
}
