//! Arguments for carrying and rigs.

use crate::draw::Draw;
use towline::{Aim, Attach, Constraint, Feet, Inherit, Reach, Spring};

impl Draw<'_> {
    /// Applies a few options, each chosen by a byte.
    pub(crate) fn with<T>(&mut self, start: T, option: fn(T, u8, &mut Self) -> T) -> T {
        (0..self.byte() % 5).fold(start, |value, _| option(value, self.byte(), self))
    }

    /// Mostly from 0 to 1, or nearly every rig would be refused.
    pub(crate) fn share(&mut self) -> f64 {
        match self.byte() {
            255 => self.number(),
            byte => f64::from(byte % 9) / 8.0,
        }
    }

    pub(crate) fn inherit(&mut self) -> Inherit {
        Inherit::new(self.flag(), self.flag(), self.flag())
    }

    pub(crate) fn attach(&mut self) -> Attach {
        let start = Attach::to(self.maybe(Self::node));
        self.with(start, |how, option, d| match option % 5 {
            0 => how.socket(d.name()),
            1 => how.keep(d.keep()),
            2 => how.inherit(d.inherit()),
            3 => how.pose(d.pose()),
            _ => how.keep_velocity(true),
        })
    }

    pub(crate) fn constraint(&mut self) -> Constraint {
        let start = Constraint::between(self.several(|d| (d.target(), d.number().abs())));
        self.with(start, |rig, option, d| match option % 5 {
            0 => rig.bone(d.name()),
            1 => rig.position_axes([d.flag(), d.flag(), d.flag()]),
            2 => rig.rotation(false),
            3 => rig.scale(true),
            _ => rig.weight(d.share()),
        })
    }

    pub(crate) fn aim(&mut self) -> Aim {
        let start = Aim::new(self.target());
        self.with(start, |rig, option, d| match option % 9 {
            0 => rig.bone(d.name()),
            1 => rig.yaw(-d.number().abs(), d.number()),
            2 => rig.pitch(d.number(), d.number().abs()),
            3 => rig.half_life(d.number()),
            4 => rig.max_turn_rate(d.number()),
            5 => rig.muzzle(d.vector()),
            6 => rig.axes(d.axes()),
            7 => rig.bones(usize::from(d.byte() % 4)),
            _ => rig.weight(d.share()),
        })
    }

    pub(crate) fn spring(&mut self) -> Spring {
        self.with(Spring::new(), |rig, option, d| match option % 9 {
            0 => rig.bone(d.name()),
            1 => rig.bones(usize::from(d.byte() % 5)),
            2 => rig.stiffness(d.number()),
            3 => rig.drag(d.share()),
            4 => rig.gravity(d.vector()),
            5 => rig.radius(d.number()),
            6 => rig.colliders(d.several(Self::node)),
            7 => rig.center(d.node()),
            _ => rig.weight(d.share()),
        })
    }

    pub(crate) fn feet(&mut self) -> Feet {
        let start = Feet::new([
            self.one_of(&["foot_l", "foot_r"]),
            self.one_of(&["foot_r", "hand_r", "a"]),
        ]);
        self.with(start, |feet, option, d| match option % 7 {
            0 => feet.ankles(d.several(Self::name)),
            1 => feet.pelvis(d.one_of(&["hips", "a", "chest"])),
            2 => feet.bones(usize::from(d.byte() % 5)),
            3 => feet.max_step(d.number()),
            4 => feet.max_tilt(d.number()),
            5 => feet.half_life(d.number()),
            _ => feet.weight(d.share()),
        })
    }

    pub(crate) fn reach(&mut self) -> Reach {
        let start = Reach::new(self.target());
        self.with(start, |rig, option, d| match option % 6 {
            0 => rig.bone(d.name()),
            1 => rig.pole(d.target()),
            2 => rig.bones(usize::from(d.byte() % 9)),
            3 => rig.soften(d.share()),
            4 => rig.match_rotation(true),
            _ => rig.weight(d.share()),
        })
    }
}
