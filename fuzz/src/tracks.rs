//! Arguments for rails, tows and booms.

use crate::draw::Draw;
use towline::{Boom, Collider, Error, OnRail, Rail, RailCurve, RailEnds, Tow};

impl Draw<'_> {
    pub(crate) fn rail(&mut self) -> Result<Rail, Error> {
        let mut points = vec![self.vector(), self.vector()];
        points.extend(self.several(Self::vector));
        let curve = self.one_of(&[RailCurve::Smooth, RailCurve::Straight]);
        match self.flag() {
            true => Rail::closed(points, curve),
            false => Rail::new(points, curve),
        }
    }

    pub(crate) fn on_rail(&mut self) -> OnRail {
        let start = OnRail::new(self.node()).speed(self.number());
        self.with(start, |on, option, d| match option % 7 {
            0 => on.distance(d.number()),
            1 => on.ends(d.one_of(&[RailEnds::Loop, RailEnds::Bounce])),
            2 => on.face_forward(false),
            3 => on.upright(false),
            4 => on.wheelbase(d.number()),
            5 => on.behind(d.node(), d.number()),
            _ => on.nearest(d.target()),
        })
    }

    pub(crate) fn tow(&mut self) -> Tow {
        Tow::new(self.target(), self.number().abs())
            .slack(self.flag())
            .free(self.flag())
    }

    pub(crate) fn boom(&mut self) -> Boom {
        let start = Boom::new(self.target());
        self.with(start, |boom, option, d| match option % 9 {
            0 => boom.length(d.number()),
            1 => boom.yaw(d.number()).pitch(d.number()),
            2 => boom.turn_with_target(true),
            3 => boom.half_life(d.number()),
            4 => boom.dead_zone(d.vector().abs()),
            5 => boom.look_ahead(d.number()),
            6 => boom.radius(d.number()),
            7 => boom.turn_half_life(d.number()),
            _ => boom.return_half_life(d.number()),
        })
    }

    pub(crate) fn collider(&mut self) -> Collider {
        match self.flag() {
            true => Collider::sphere(self.number()),
            false => Collider::cuboid(self.vector().abs()),
        }
    }
}
