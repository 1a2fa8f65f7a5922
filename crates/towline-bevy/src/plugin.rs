//! Where towline's systems run.

use bevy_app::{
    AnimationSystems, App, First, FixedFirst, FixedLast, FixedPostUpdate, MainScheduleOrder,
    Plugin, PostUpdate, RunFixedMainLoop, RunFixedMainLoopSystems,
};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, InternedSystemSet, ScheduleLabel};
use bevy_math::DVec3;
use bevy_time::Time;
use bevy_transform::TransformSystems;
use towline::Axes;

use crate::convert::Zero;
use crate::inbox::{self, Inbox};
use crate::interpolate::{self, Glides};
use crate::last_in_set::LastInSet;
use crate::models::skeletons;
use crate::read::read;
use crate::write::write;
use crate::{
    Attachments, Boom, IgnoreOrigin, KINDS, Origin, Owns, Towline, TowlineEvent, cloning,
    global_only, origin, relinking,
};

/// The plugin's stages, in the order they run.
///
/// A system that moves things in the plugin's own schedule goes before [`Read`](Self::Read), and
/// one that needs the result goes after [`Write`](Self::Write).
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TowlineSystems {
    /// Takes in edited transforms, then components and commands in the order they were made.
    Read,
    /// Advances the scene by the schedule's `Time`.
    Step,
    /// Writes what moved to its `Transform`, and sends events.
    Write,
    /// Lays what is drawn over each `Transform`: with a fixed timestep a blend of the last two steps,
    /// and any correction that eases over. Runs in `PostUpdate`, before transform propagation.
    Interpolate,
}

/// Runs towline once a frame or once a fixed step. Needs Bevy's `TimePlugin`.
///
/// The default runs in `PostUpdate`, after animation and before transform propagation, so whatever
/// moved in `Update` is followed in the same frame with no ordering on your side.
#[derive(Clone, Debug)]
pub struct TowlinePlugin {
    schedule: InternedScheduleLabel,
    fixed: bool,
    interpolate: bool,
    blend_in_update: bool,
    after: Vec<InternedSystemSet>,
    axes: Axes,
    is_planar: bool,
    origin: DVec3,
}

impl Default for TowlinePlugin {
    fn default() -> Self {
        Self {
            schedule: PostUpdate.intern(),
            fixed: false,
            interpolate: true,
            blend_in_update: false,
            after: Vec::new(),
            axes: Axes::default(),
            is_planar: false,
            origin: DVec3::ZERO,
        }
    }
}

impl TowlinePlugin {
    /// Steps in `FixedPostUpdate`, after your `FixedUpdate` systems, and draws between steps.
    ///
    /// Spawns, commands and animated bones still take effect in every frame, with no time passing.
    pub fn fixed() -> Self {
        Self::default().in_schedule(FixedPostUpdate)
    }

    /// Steps in `schedule`. Any of Bevy's fixed schedules behaves as [`fixed`](Self::fixed) does.
    #[must_use]
    pub fn in_schedule(mut self, schedule: impl ScheduleLabel) -> Self {
        self.schedule = schedule.intern();
        self.fixed = [
            FixedFirst.intern(),
            bevy_app::FixedPreUpdate.intern(),
            bevy_app::FixedUpdate.intern(),
            FixedPostUpdate.intern(),
            FixedLast.intern(),
        ]
        .contains(&self.schedule);
        self
    }

    /// Whether a fixed timestep is drawn between its last two steps. It is by default.
    #[must_use]
    pub fn interpolate(mut self, on: bool) -> Self {
        self.interpolate = on;
        self
    }

    /// Lets `Update` see the blend too, for a camera of your own that runs there. By default it sees
    /// the true poses. With this, a number that it writes is taken as true, so `+=` on one that is
    /// being blended loses part of a step.
    #[must_use]
    pub fn blend_in_update(mut self, on: bool) -> Self {
        self.blend_in_update = on;
        self
    }

    /// Runs after `set` wherever the two share a schedule. For physics that is Avian's
    /// `PhysicsSystems::Writeback` or Rapier's `PhysicsSet::Writeback`.
    #[must_use]
    pub fn after(mut self, set: impl SystemSet) -> Self {
        self.after.push(set.intern());
        self
    }

    /// Sets every entity's nose and up, unless it has a [`Nose`](crate::Nose). The default is
    /// glTF's: +Z and +Y.
    #[must_use]
    pub fn axes(mut self, axes: Axes) -> Self {
        self.axes = axes;
        self
    }

    /// Makes z a sprite's layer, which every driver keeps to: see [`Scene::set_planar`](towline::Scene::set_planar).
    /// Unless the [`axes`](Self::axes) have +Z up, noses then point along +X.
    #[must_use]
    pub fn planar(mut self, on: bool) -> Self {
        self.is_planar = on;
        self
    }

    /// Where the [`Origin`] starts. One that is not finite in f32 is logged and ignored.
    #[must_use]
    pub fn origin(mut self, position: DVec3) -> Self {
        match origin::checked(position) {
            Ok(position) => self.origin = position,
            Err(error) => log::error!("{error}"),
        }
        self
    }
}

impl Plugin for TowlinePlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Towline::new(self.axes, self.is_planar, Zero(self.origin)))
            .insert_resource(Origin::at(self.origin))
            .init_resource::<Inbox>()
            .add_message::<TowlineEvent>()
            .add_observer(relinking::child_of_added)
            .add_observer(relinking::child_of_discarded)
            .add_observer(inbox::enabled)
            .register_type::<Attachments>()
            .register_type::<IgnoreOrigin>()
            .register_type::<Owns>()
            .register_type::<crate::Stowage>();
        // Components are cloned in the order of their registration, and others may name what it clones.
        app.world_mut().register_component::<cloning::Belongings>();
        KINDS.iter().for_each(|kind| (kind.register)(app));
        #[cfg(feature = "asset")]
        crate::models::asset::register(app);
        self.add_stages(app, self.schedule, step);
        let redraw = global_only::redraw
            .after(TowlineSystems::Write)
            .after(TowlineSystems::Interpolate);
        app.add_systems(PostUpdate, redraw.before(TransformSystems::Propagate))
            .add_systems(PostUpdate, global_only::draw.in_set(Draw))
            .configure_sets(PostUpdate, Draw.in_set(TransformSystems::Propagate))
            .edit_schedule(PostUpdate, |schedule| {
                schedule.add_build_pass(LastInSet::new(Draw, TransformSystems::Propagate));
            });
        add_overlay(app);
        if self.fixed {
            self.add_stages(app, PostUpdate.intern(), place_followers);
            // Whatever moved later in the step, such as a physics body, has what is attached to it in place by the end of it.
            let catch_up = (read, place_followers, write).chain();
            app.add_systems(
                FixedLast,
                catch_up.in_set(CatchUp).after(TowlineSystems::Write),
            );
            // A mouse that is read before the fixed steps is drawn at once, as in a frame that has none.
            let is_steered = |booms: Query<(), Changed<Boom>>| !booms.is_empty();
            let steer = (read, place_followers, write).chain().run_if(is_steered);
            app.add_systems(FixedFirst, steer.in_set(Steer).before(TowlineSystems::Read));
            if self.interpolate {
                self.add_interpolation(app);
            }
        }
    }

    /// Bevy's `AssetPlugin` may have been added after this one.
    #[cfg(feature = "asset")]
    fn finish(&self, app: &mut App) {
        crate::models::asset::register(app);
    }
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct CatchUp;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Steer;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Draw;

/// Comes before `First`, so that no system of the game's begins a frame with the blend.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct LiftBlend;

impl TowlinePlugin {
    fn add_stages<M>(
        &self,
        app: &mut App,
        schedule: InternedScheduleLabel,
        step: impl IntoSystem<(), (), M>,
    ) {
        use TowlineSystems::{Read, Step, Write};
        let stages = (Read, Step, Write).chain().after(AnimationSystems);
        app.configure_sets(schedule, stages.before(TransformSystems::Propagate))
            .add_systems(
                schedule,
                (read.in_set(Read), step.in_set(Step), write.in_set(Write)),
            );
        for &set in &self.after {
            app.configure_sets(schedule, Read.after(set));
        }
    }

    fn add_interpolation(&self, app: &mut App) {
        use RunFixedMainLoopSystems::AfterFixedMainLoop;
        use TowlineSystems::{Interpolate, Read};
        use interpolate::{begin, lift, record, show, yield_to_others};

        app.world_mut().resource_mut::<Towline>().jumped = Some(Default::default());
        app
            // A replay runs fixed steps without a frame round them.
            .add_systems(
                FixedFirst,
                (lift.before(Steer), begin.after(Steer)).before(Read),
            )
            .add_systems(FixedLast, record.after(CatchUp));
        if self.blend_in_update {
            app.add_systems(
                RunFixedMainLoop,
                (show, skeletons::blend)
                    .in_set(Interpolate)
                    .in_set(AfterFixedMainLoop),
            )
            .add_systems(PostUpdate, lift.before(AnimationSystems).before(Read));
        } else {
            app.add_systems(RunFixedMainLoop, yield_to_others.after(AfterFixedMainLoop));
        }
    }
}

fn add_overlay(app: &mut App) {
    use TowlineSystems::{Interpolate, Write};

    if let Some(mut order) = app.world_mut().get_resource_mut::<MainScheduleOrder>() {
        order.insert_before(First, LiftBlend);
    }
    app.init_resource::<Glides>()
        .add_systems(LiftBlend, interpolate::lift)
        .configure_sets(
            PostUpdate,
            Interpolate.after(Write).before(TransformSystems::Propagate),
        )
        .add_systems(
            PostUpdate,
            (interpolate::show, skeletons::blend).in_set(Interpolate),
        );
}

fn step(world: &mut World) {
    let dt = world.resource::<Time>().delta_secs_f64();
    // Time stands still on the first frame and while paused, but things can still be moved.
    if dt == 0.0 {
        place_followers(world);
    }
    world.resource_scope(|world, mut towline: Mut<Towline>| towline.step(world, dt));
}

fn place_followers(world: &mut World) {
    world.resource_scope(|world, mut towline: Mut<Towline>| towline.place_followers(world));
}
