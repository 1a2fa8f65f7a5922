//! Paths to fixed points and to live entities.

use std::borrow::Cow;
use std::collections::BTreeSet;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::world::DeferredWorld;

use crate::fields::*;

/// Flies the entity from where it is through some waypoints. `PathComplete` says when it arrives.
///
/// Inserting it starts the flight, again if there was one, and removing it stops the entity where
/// it is. It stays on the entity after the flight, beside [`PathEnded`]. The duration is fixed at
/// the start, so the entity arrives on time however its targets move.
///
/// It derefs to a [`towline::Path`] for its speed and other options.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable, map_entities)]
#[component(on_insert = path_inserted, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
pub struct Path {
    name: Cow<'static, str>,
    /// Everything but the waypoints, which cannot be resolved until their entities have nodes.
    options: towline::Path,
    waypoints: Vec<(Target, Vec<Target>)>,
}

/// The entity's [`Path`] has arrived or been cancelled. The plugin adds and removes it.
///
/// Saved with the entity, it keeps that path from being flown again on loading.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
pub struct PathEnded;

towline::path_fields!(option_builders! { Path });
derefs!(Path.options: towline::Path);

impl Path {
    /// A path with no waypoints yet, at `speed` units a second.
    pub fn new(speed: f32) -> Self {
        Self {
            name: Cow::Borrowed("path"),
            options: towline::Path::new(speed.into()),
            waypoints: Vec::new(),
        }
    }

    /// Names the path in its events and for handlers. The default is `path`.
    #[must_use]
    pub fn named(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.name = name.into();
        self
    }

    /// Adds a straight leg.
    #[must_use]
    pub fn to(self, target: impl Into<Target>) -> Self {
        self.curve_to(target, [] as [Target; 0])
    }

    /// Adds a Bézier curve.
    #[must_use]
    pub fn curve_to(
        mut self,
        target: impl Into<Target>,
        controls: impl IntoIterator<Item: Into<Target>>,
    ) -> Self {
        let controls = controls.into_iter().map(Into::into).collect();
        self.waypoints.push((target.into(), controls));
        self
    }

    /// Its name in events and handlers.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each waypoint, with the control points of the curve that leads to it.
    pub fn waypoints(&self) -> &[(Target, Vec<Target>)] {
        &self.waypoints
    }

    fn store(&self, at: &mut Resolver) -> Outcome {
        let path = self.resolve(at);
        at.towline.scene.set_path(at.node, &self.name, path)
    }

    fn resolve(&self, at: &mut Resolver) -> towline::Path {
        let mut path = self.options.clone();
        let zero = at.towline.local_zero(at.node);
        for (target, controls) in &self.waypoints {
            let target = target.resolve_from(zero, at);
            path = path.curve_to(
                target,
                controls.iter().map(|point| point.resolve_from(zero, at)),
            );
        }
        path
    }

    /// Starts the path with a leg to an entity.
    pub(crate) fn by_way_of(mut self, entity: Entity) -> Self {
        self.waypoints.insert(0, (entity.into(), Vec::new()));
        self
    }
}

// Attaching cancels a path, so this must be heard after an `AttachedTo` in the same bundle.
fn path_inserted(mut world: DeferredWorld, hook: HookContext) {
    let post = move |world: &mut World| setting_changed::<Path>(world.into(), hook);
    world.commands().queue(post);
}

impl MapEntities for Path {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        for (target, controls) in &mut self.waypoints {
            for target in std::iter::once(target).chain(controls) {
                target.map_entities(mapper);
            }
        }
    }
}

impl Setting for Path {
    const RESTS: bool = false;

    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let Some(value) = value else {
            return at.towline.scene.deactivate_path(at.node);
        };
        value.store(at)?;
        let is_first = !std::mem::replace(&mut at.shown()?.knows_path, true);
        // A mark that is not ours came from a saved world or a clone.
        if !(is_first && has::<PathEnded>(at.world, at.entity)) {
            at.towline.scene.activate_path(at.node, &value.name)?;
        }
        Ok(())
    }

    fn resume(&self, at: &mut Resolver) {
        self.resolve(at);
    }
}

/// Paths that wait, each under its [name](Path::named), for [`Action::activate_path`](crate::Action).
///
/// Insert another to change them. A flight that is under way goes on as it was.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(immutable, on_insert = setting_changed::<Self>, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
pub struct Paths(#[entities] pub Vec<Path>);

impl Setting for Paths {
    const RESTS: bool = false;

    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let (paths, single) = (
            value.map_or(&[][..], |own| &own.0),
            at.world.get::<Path>(at.entity),
        );
        paths.iter().try_for_each(|path| path.store(at))?;
        let kept = BTreeSet::from_iter(paths.iter().chain(single).map(Path::name));
        let scene = &mut at.towline.scene;
        let gone = scene
            .paths(at.node)
            .map(|(name, _)| name)
            .filter(|name| !kept.contains(name));
        let gone = Vec::from_iter(gone.map(String::from));
        gone.iter()
            .try_for_each(|name| scene.set_path(at.node, name, None))
    }
}
