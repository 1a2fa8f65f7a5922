//! A whole Bevy frame of characters that each hold a prop: the plugin against `bevy_animation` and `ChildOf`.

use bench_harness::Result;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use towline::Model;
use towline_bevy::{AttachedTo, Play, Socket, TowlinePlugin};

use crate::bevy_crowd::{BevyCrowd, headless, spawn_bones, transform};
use crate::crowd::Part;
use crate::skins::bone_like;

const GRIP: Transform = Transform::from_xyz(0.0, 0.1, 0.0);

/// The plugin's, and then Bevy's own. The props come after all bones in `BevyCrowd::bones`.
pub(crate) fn games(model: &Model, parts: &[Part], threads: usize) -> Result<[BevyCrowd; 2]> {
    let hand = bone_like(model, "hand")?;
    let mut theirs = BevyCrowd::new(model, parts, threads)?;
    let hands = theirs
        .bones
        .iter()
        .skip(model.find_bone(hand)?)
        .step_by(model.bones().len());
    let world = theirs.app.world_mut();
    let props = Vec::from_iter(hands.map(|&hand| world.spawn((GRIP, ChildOf(hand))).id()));
    theirs.bones.extend(props);

    let mut app = headless(threads);
    app.add_plugins(TowlinePlugin::default());
    let (world, mut bones, mut props) = (app.world_mut(), Vec::new(), Vec::new());
    for part in parts {
        let (clip, start, _) = part.clips[0];
        let play = Play::new(model.clip_label(clip)).time(start as f32);
        let own = towline_bevy::Model::from(model.clone());
        let root = world.spawn((transform(part.place), own, play)).id();
        bones.extend(spawn_bones(world, model, root));
        props.push(
            world
                .spawn((GRIP, AttachedTo(root), Socket::new(hand.to_owned())))
                .id(),
        );
    }
    bones.extend(props);
    (0..3).for_each(|_| app.update());
    Ok([BevyCrowd { app, bones }, theirs])
}
