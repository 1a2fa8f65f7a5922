//! A skinned knight whom towline animates: he marches by root motion, and rigs correct his clips.

use bevy::prelude::*;
use towline_bevy::game_prelude::*;

use crate::DECK;

/// The knight.
#[derive(Component)]
pub struct Hero;

/// How fast the hero turns, in radians a second. Left alone, he walks in a circle.
#[derive(Resource)]
pub struct Steering(pub f32);

impl Default for Steering {
    fn default() -> Self {
        Self(0.7)
    }
}

/// The hero's file, and what that calls its clips and bones.
#[derive(Resource, Clone)]
pub struct Costume {
    file: String,
    walk: &'static str,
    /// The bone that travels in the walk. Without one it is on the spot.
    root: Option<&'static str>,
    pub(crate) throw: &'static str,
    /// The seconds into the throw at which he lets go.
    release: f64,
    pub(crate) chest: &'static str,
    left_hand: &'static str,
    pub(crate) grip: &'static str,
}

impl Default for Costume {
    fn default() -> Self {
        Self {
            file: "knight.gltf".into(),
            walk: "march",
            root: Some("hips"),
            throw: "throw",
            release: 0.375,
            chest: "chest",
            left_hand: "hand_l",
            grip: "hand_r",
        }
    }
}

impl Costume {
    /// One of the characters of KayKit's packs, which share a rig.
    pub fn kaykit(file: String) -> Self {
        Self {
            file,
            walk: "Walking_A",
            root: None,
            throw: "Throw",
            release: 0.7,
            chest: "spine",
            left_hand: "wrist.l",
            grip: "handslot.r",
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Steering>()
        .init_resource::<Costume>()
        .add_systems(FixedUpdate, steer);
}

pub(crate) fn spawn(
    commands: &mut Commands,
    assets: &AssetServer,
    costume: &Costume,
    watched: Entity,
) -> Entity {
    let scene = assets.load(GltfAssetLabel::Scene(0).from_asset(costume.file.clone()));
    let mut hero = commands.spawn((
        Hero,
        WorldAssetRoot(scene),
        Model::load(costume.file.clone()),
        Play::new(costume.walk),
        Markers::new([(costume.throw, costume.release, "release")]),
        // The throw plays on layer 1, over the walk.
        Handlers(vec![Handler::new(
            EventKind::ClipFinished,
            Action::stop_layer(1, 0.2),
        )]),
    ));
    if let Some(root) = costume.root {
        hero.insert(RootMotion::new(root));
    }

    // These correct the clips: he keeps an eye on something, and his left hand on his hip.
    let watch = Aim::new(watched)
        .bone("head")
        .yaw(-1.3, 1.3)
        .pitch(-0.4, 0.4)
        .half_life(0.15);
    let hip = Target::socket(hero.id(), "hips", Vec3::new(0.3, 0.15, 0.0));
    let elbow = Target::on(hero.id(), Vec3::new(1.0, 1.2, -0.4));
    hero.insert((watch, Reach::new(hip).bone(costume.left_hand).pole(elbow)))
        .id()
}

/// The same code as under `ChildOf`, on `LocalTransform`.
fn steer(
    hero: Single<(&mut LocalTransform, Has<RootMotion>), With<Hero>>,
    steering: Res<Steering>,
    time: Res<Time>,
) {
    let (mut hero, has_root_motion) = hero.into_inner();
    hero.rotate_y(steering.0 * time.delta_secs());
    let speed = if has_root_motion { 0.0 } else { 1.2 };
    let stride = hero.local_z() * speed * time.delta_secs();
    let edge = Vec3::splat(DECK - 0.3);
    hero.translation = (hero.translation + stride).clamp(-edge, edge);
}
