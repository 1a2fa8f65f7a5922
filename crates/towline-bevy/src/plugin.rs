//! Where towline's systems run.

use bevy_app::{
    AnimationSystems, App, FixedFirst, FixedLast, FixedPostUpdate, Plugin, PostUpdate,
    RunFixedMainLoop, RunFixedMainLoopSystems,
};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::Time;
use bevy_transform::TransformSystems;
use towline::Axes;

use crate::inbox::{self, Inbox};
use crate::interpolate::{self, Glides};
use crate::{Towline, TowlineEvent, place, read, write};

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
    /// With a fixed timestep, blends the last two steps. Runs after the fixed loop, before `Update`.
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
    axes: Axes,
}

impl Default for TowlinePlugin {
    fn default() -> Self {
        Self {
            schedule: PostUpdate.intern(),
            fixed: false,
            interpolate: true,
            axes: Axes::default(),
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

    /// Sets every entity's nose and up, unless it has a [`Nose`](crate::Nose). The default is
    /// glTF's: +Z and +Y.
    #[must_use]
    pub fn axes(mut self, axes: Axes) -> Self {
        self.axes = axes;
        self
    }
}

impl Plugin for TowlinePlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Towline::new(self.axes))
            .init_resource::<Inbox>()
            .add_message::<TowlineEvent>()
            .add_observer(inbox::child_of_inserted)
            .add_observer(inbox::child_of_removed);
        add_stages(app, self.schedule, step);
        if self.fixed {
            add_stages(app, PostUpdate.intern(), place_followers);
            if self.interpolate {
                add_interpolation(app);
            }
        }
    }
}

fn add_stages<M>(app: &mut App, schedule: InternedScheduleLabel, step: impl IntoSystem<(), (), M>) {
    use TowlineSystems::{Read, Step, Write};
    app.configure_sets(
        schedule,
        (Read, Step, Write)
            .chain()
            .after(AnimationSystems)
            .before(TransformSystems::Propagate),
    )
    .add_systems(
        schedule,
        (
            read::read.in_set(Read),
            step.in_set(Step),
            (place::transforms, write::helms, write::links, write::events)
                .chain()
                .in_set(Write),
        ),
    );
}

fn add_interpolation(app: &mut App) {
    use TowlineSystems::{Interpolate, Read, Write};
    app.init_resource::<Glides>()
        .add_systems(FixedFirst, interpolate::rewind.before(Read))
        .add_systems(
            FixedLast,
            (read::poses, interpolate::record).chain().after(Write),
        )
        .add_systems(
            RunFixedMainLoop,
            interpolate::show
                .in_set(Interpolate)
                .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        )
        .add_systems(
            PostUpdate,
            (
                interpolate::adopt_edits
                    .after(AnimationSystems)
                    .before(Read),
                interpolate::rebase
                    .after(Write)
                    .before(TransformSystems::Propagate),
            ),
        );
}

fn step(mut towline: ResMut<Towline>, time: Res<Time>) {
    let dt = time.delta_secs_f64();
    // Time stands still on the first frame and while paused, but things can still be moved.
    if dt == 0.0 {
        towline.place_followers();
    }
    towline.step(dt);
}

fn place_followers(mut towline: ResMut<Towline>) {
    towline.place_followers();
}
