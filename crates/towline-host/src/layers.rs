//! Making a model's layers agree with its components, and the components with the layers.

use std::convert::Infallible;

use towline::{BoneMask, Error, Model, NodeId, Scene};

use crate::{Play, Roster};

/// What a model's components said when they last agreed with the scene.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Player {
    plays: Vec<Play>,
    /// The same, as the scene has them.
    resolved: Vec<towline::Play>,
    /// Whether the components say something that the scene has not taken.
    is_behind: bool,
    /// When the node got its first model. Nothing has shown until then that a clip could fade from.
    since: Option<f64>,
}

#[cfg(feature = "serde")]
impl Player {
    pub(crate) fn is_sound(&self) -> bool {
        self.plays.len() == self.resolved.len()
    }

    /// That of a copy, which has shown something already on whatever clock.
    pub(crate) fn continued(self) -> Self {
        Self {
            since: None,
            ..self
        }
    }
}

/// Whether a number is not the one that was written to a component, which may hold it as an f32.
fn is_edit(wanted: f64, written: f64) -> bool {
    wanted != written && wanted != f64::from(written as f32)
}

/// Takes a layer from the `old` component to the `new`, which is `play` in the core's terms.
fn change(
    scene: &mut Scene,
    node: NodeId,
    old: Option<&Play>,
    new: &Play,
    mut play: towline::Play,
) -> Result<(), Error> {
    let written = old.and_then(|old| old.time);
    play.time = new
        .time
        .filter(|&time| written.is_none_or(|old| is_edit(time, old)));
    let live = scene.layer(node, new.layer).filter(|live| {
        live.clips == play.clips && (live.clip == play.clip || !play.clips.is_empty())
    });
    let Some((old, live)) = old.zip(live) else {
        return scene.play(node, play);
    };
    if play.time.is_some()
        || (old.looped, &old.mask, &old.mode) != (new.looped, &new.mask, &new.mode)
    {
        play.time = play.time.or(live.time);
        return scene.play(node, play.fade(0.0));
    }
    if is_edit(new.weight, live.weight) {
        scene.set_layer_weight(node, new.layer, new.weight)?;
    }
    if !play.clips.is_empty() && new.at != live.at {
        scene.set_layer_at(node, new.layer, new.at)?;
    }
    if is_edit(new.speed, live.speed) {
        scene.set_layer_speed(node, new.layer, new.speed)?;
    }
    Ok(())
}

fn check_layers(plays: &[Play]) -> Result<(), Error> {
    let invalid = |field, expected, value| {
        Err(Error::Invalid {
            field,
            expected,
            value,
        })
    };
    if plays.len() > towline::Play::MOST_LAYERS {
        return invalid(
            "the number of a model's layers",
            "at most 64",
            plays.len() as f64,
        );
    }
    for (index, play) in plays.iter().enumerate() {
        if plays[..index].iter().any(|other| other.layer == play.layer) {
            return invalid("layer", "another for each clip", play.layer.into());
        }
    }
    Ok(())
}

/// The name of the highest bone in a mask.
fn top_of(mask: &BoneMask, model: &Model) -> Option<String> {
    let mut bones = model.bones().iter().enumerate();
    let (_, top) = bones.find(|&(index, bone)| {
        mask.contains(index) && bone.parent().is_none_or(|parent| !mask.contains(parent))
    })?;
    top.name().map(String::from)
}

/// Brings a component up to date with its layer, which was `resolved` and is `live`.
fn follow(play: &mut Play, resolved: &towline::Play, live: &towline::Play, model: &Model) {
    let is_new = live.clips != resolved.clips;
    if is_new {
        let named = |one: &towline::BlendClip| one.with_clip(model.clip_label(one.clip).into());
        play.clips = live.clips.iter().map(named).collect();
    }
    if live.clips.is_empty() && (is_new || live.clip != resolved.clip) {
        play.clip = model.clip_label(live.clip).into();
    }
    if live.mask != resolved.mask {
        play.mask = live
            .mask
            .as_ref()
            .and_then(|mask| Some(top_of(mask, model)?.into()));
    }
    if live.mode != resolved.mode {
        let label = |&clip: &usize| Ok::<_, Infallible>(model.clip_label(clip).into());
        let Ok(mode) = live.mode.map_clip(label);
        play.mode = mode;
    }
    (play.time, play.speed, play.at) = (live.time, live.speed, live.at);
    (play.weight, play.looped) = (live.weight, live.looped);
}

impl<E: Copy, X: Clone> Roster<E, X> {
    /// Swaps a node's model, and returns the entities whose handlers do not suit the new one.
    /// The components that need a model are to be read again.
    ///
    /// # Errors
    ///
    /// As [`Scene::swap_model`].
    pub fn set_model(
        &mut self,
        scene: &mut Scene,
        node: NodeId,
        model: Option<Model>,
    ) -> Result<Vec<(E, Error)>, Error> {
        if scene.model(node).is_none() || model.is_none() {
            let since = Some(scene.time());
            self.players.insert(
                node,
                Player {
                    since,
                    ..Player::default()
                },
            );
        }
        scene.swap_model(node, model)?;
        self.mark_driven(node);
        Ok(self.renew_handlers(scene, node))
    }

    /// Takes note that the node's components wait for a model.
    pub fn hold_layers(&mut self, node: NodeId) {
        self.players.entry(node).or_default().is_behind = true;
    }

    /// Plays what the node's components say. Layers that they have never named are left alone.
    ///
    /// # Errors
    ///
    /// A clip, a mask or a number does not suit the model, or two clips have one layer. Nothing has changed.
    pub fn set_layers(
        &mut self,
        scene: &mut Scene,
        node: NodeId,
        plays: Vec<Play>,
    ) -> Result<(), Error> {
        let player = self.players.entry(node).or_default();
        player.is_behind = true;
        let model = scene.model(node).ok_or(Error::NoModel(node))?;
        check_layers(&plays)?;
        let resolved = plays.iter().map(|play| play.resolve(model));
        let resolved = resolved.collect::<Result<Vec<_>, _>>()?;
        for old in &player.plays {
            if plays.iter().all(|new| new.layer != old.layer) {
                scene.stop_layer(node, old.layer, old.fade)?;
            }
        }
        for (new, mut play) in plays.iter().zip(resolved.iter().cloned()) {
            if player.since == Some(scene.time()) {
                play.fade = 0.0;
            }
            let old = player.plays.iter().find(|old| old.layer == new.layer);
            change(scene, node, old, new, play)?;
        }
        (player.plays, player.resolved, player.is_behind) = (plays, resolved, false);
        Ok(())
    }

    /// What the node's components should say now, without the layers that have been stopped.
    /// `None` if they are to be left as they are.
    pub fn live_layers(&mut self, scene: &Scene, node: NodeId) -> Option<&[Play]> {
        let player = self
            .players
            .get_mut(&node)
            .filter(|player| !player.is_behind)?;
        let model = scene.model(node)?;
        for index in (0..player.plays.len()).rev() {
            let (play, resolved) = (&mut player.plays[index], &mut player.resolved[index]);
            if let Some(live) = scene.layer(node, play.layer) {
                follow(play, resolved, &live, model);
                *resolved = live;
            } else {
                player.plays.remove(index);
                player.resolved.remove(index);
            }
        }
        Some(&player.plays)
    }
}
