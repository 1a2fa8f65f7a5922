//! Bevy's own player: a glTF scene that plays a clip whenever it is spawned or reloaded.

use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;

/// The clip that a model loops.
#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct Plays(Handle<AnimationClip>);

impl Plays {
    /// A file's first scene, playing the clip of this index.
    pub fn load(assets: &AssetServer, file: &str, clip: usize) -> (WorldAssetRoot, Self) {
        let scene = assets.load(GltfAssetLabel::Scene(0).from_asset(file.to_owned()));
        let clip = assets.load(GltfAssetLabel::Animation(clip).from_asset(file.to_owned()));
        (WorldAssetRoot(scene), Self(clip))
    }
}

/// Makes [`Plays`] work.
pub fn plugin(app: &mut App) {
    app.add_observer(play);
}

fn play(
    ready: On<WorldInstanceReady>,
    (models, children): (Query<&Plays>, Query<&Children>),
    mut players: Query<&mut AnimationPlayer>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
    mut commands: Commands,
) {
    let Ok(Plays(clip)) = models.get(ready.entity) else {
        return;
    };
    for part in children.iter_descendants(ready.entity) {
        if let Ok(mut player) = players.get_mut(part) {
            let (graph, index) = AnimationGraph::from_clip(clip.clone());
            player.play(index).repeat();
            commands
                .entity(part)
                .insert(AnimationGraphHandle(graphs.add(graph)));
        }
    }
}
