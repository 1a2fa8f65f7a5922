//! The components of a model and what it plays.

use hecs::{Entity, World};
use towline::model::Blending;
use towline::{Model, RootMotion};

use crate::mirror::Tracked;
use crate::settings::{Outcome, Resolver, Seen, Setting, is_unread, rewrite};
use crate::{Markers, Play, Towline};

/// Several [`Play`]s on one entity, each on a layer of its own.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Layers(pub Vec<Play>);

/// Plays the springs and node constraints that the entity's [`Model`] has, as a VRM file does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ModelSprings;

impl Setting for ModelSprings {
    fn apply(value: Option<Self>, at: Resolver) -> Outcome {
        at.towline.scene.set_model_springs(at.node, value.is_some())
    }
}

impl Setting for Model {
    fn apply(model: Option<Self>, at: Resolver) -> Outcome {
        let Towline { roster, scene, .. } = at.towline;
        for (holder, error) in roster.set_model(scene, at.node, model)? {
            at.towline.refuse(at.world, holder, error);
        }
        at.towline.collect_events(at.world);
        // They come later in the list, and so are read again at once.
        _ = at.world.remove_one::<Seen<Blending>>(at.entity);
        _ = at.world.remove_one::<Seen<Markers>>(at.entity);
        _ = at.world.remove_one::<Seen<RootMotion>>(at.entity);
        _ = at.world.remove_one::<Seen<Play>>(at.entity);
        _ = at.world.remove_one::<Seen<Layers>>(at.entity);
        if at.world.satisfies::<&ModelSprings>(at.entity) {
            _ = at.world.remove_one::<Seen<ModelSprings>>(at.entity);
        }
        Ok(())
    }
}

impl Resolver<'_> {
    /// Without a model a component waits for one.
    fn if_model(self, apply: impl FnOnce(Self) -> Outcome) -> Outcome {
        match self.towline.scene.model(self.node) {
            Some(_) => apply(self),
            None => Ok(()),
        }
    }
}

impl Setting for Blending {
    fn apply(value: Option<Self>, at: Resolver) -> Outcome {
        at.if_model(|at| {
            at.towline
                .scene
                .set_blending(at.node, value.unwrap_or_default())
        })
    }
}

impl Setting for Markers {
    fn apply(value: Option<Self>, at: Resolver) -> Outcome {
        at.if_model(|at| towline_host::set_markers(&mut at.towline.scene, at.node, value.as_ref()))
    }
}

impl Setting for RootMotion {
    fn apply(value: Option<Self>, at: Resolver) -> Outcome {
        at.if_model(|at| at.towline.scene.set_root_motion(at.node, value))
    }
}

impl Setting for Play {
    fn apply(_: Option<Self>, at: Resolver) -> Outcome {
        Layers::apply(None, at)
    }
}

impl Setting for Layers {
    fn apply(_: Option<Self>, at: Resolver) -> Outcome {
        at.if_model(|at| {
            let held = at
                .world
                .query_one_mut::<(Option<&Play>, Option<&Self>)>(at.entity);
            let (one, more) = held.unwrap_or_default();
            let plays = one
                .into_iter()
                .chain(more.into_iter().flat_map(|more| &more.0));
            let Towline { roster, scene, .. } = at.towline;
            roster.set_layers(scene, at.node, plays.cloned().collect())
        })
    }
}

/// A component, and its copy of what the scene has heard.
type Both<'a, T> = (&'a mut T, &'a mut Seen<T>);
type Playing<'a> = (
    &'a Tracked,
    Option<Both<'a, Play>>,
    Option<Both<'a, Layers>>,
);

impl Towline {
    /// Brings every `Play` and `Layers` up to date, after a step that has read them all.
    pub(crate) fn write_all_layers(&mut self, world: &mut World) {
        let playing = world.query_mut::<(Entity, Playing)>();
        let playing = playing.with::<hecs::Or<&Play, &Layers>>().into_iter();
        let stopped = playing.filter_map(|(entity, own)| self.show_layers(own).then_some(entity));
        for entity in Vec::from_iter(stopped) {
            rewrite::<Play>(world, entity, None);
        }
    }

    pub(crate) fn write_layers(&mut self, world: &mut World, entity: Entity) {
        if !is_unread::<Play>(world, entity)
            && !is_unread::<Layers>(world, entity)
            && (world.query_one_mut::<Playing>(entity)).is_ok_and(|own| self.show_layers(own))
        {
            rewrite::<Play>(world, entity, None);
        }
    }

    /// Returns whether the layer of the single `Play` has been stopped.
    fn show_layers(&mut self, (tracked, one, more): Playing) -> bool {
        let Some(live) = self.roster.live_layers(&self.scene, tracked.node) else {
            return false;
        };
        let show = |play: &mut Play| {
            let live = live.iter().find(|live| live.layer == play.layer);
            live.map(|live| play.clone_from(live)).is_some()
        };
        if let Some((layers, Seen(seen))) = more {
            layers.0.retain_mut(show);
            seen.0.clone_from(&layers.0);
        }
        one.is_some_and(|(play, Seen(seen))| !(show(play) && show(seen)))
    }
}
