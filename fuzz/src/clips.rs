//! Arguments for playing clips.

use crate::draw::Draw;
use towline::glam::DVec3;
use towline::model::secondary::{
    Chain, Collider, Constraint, ConstraintKind, Joint, Secondary, Shape, Tail,
};
use towline::model::{Bone, Clip, Mode, Reference};
use towline::{BlendClip, BlendPoint, Model, Play, Pose};

/// Some of the knight's names, in another order, with springs of its own.
pub(crate) fn stump() -> Model {
    let bone = |name| Bone::new(Pose::at(0.0, 1.0, 0.0)).with_name(name);
    let bones = vec![
        bone("hand_r"),
        bone("hips").with_parent(0),
        bone("a").with_parent(1),
    ];
    let model = Model::new(bones, vec![Clip::new("walk", Vec::new())]);
    let chain = Chain {
        joints: vec![
            Joint::new(0, Tail::Bone(2)),
            Joint::new(2, Tail::Point(DVec3::X)),
        ],
        colliders: vec![0],
        center: None,
    };
    let ball = Collider {
        bone: 1,
        offset: DVec3::Y,
        shape: Shape::Sphere {
            radius: 0.9,
            inside: false,
        },
    };
    let kind = ConstraintKind::Aim(towline::Axis::PosX);
    let aim = Constraint {
        bone: 1,
        source: 0,
        kind,
        weight: 0.5,
    };
    let secondary = Secondary::new(vec![chain], vec![ball], vec![aim]);
    let model = model.and_then(|model| model.with_secondary(secondary));
    model.expect("the bones form a chain").with_source("stump")
}

impl Draw<'_> {
    pub(crate) fn blend_point(&mut self) -> BlendPoint {
        [self.number(), self.number()].into()
    }

    pub(crate) fn play(&mut self) -> Play {
        let start = Play::new(self.index() as _).layer(self.index());
        self.with(start, |play, option, d| match option % 9 {
            0 => play.time(d.number()),
            1 => play.speed(d.number()),
            2 => play.fade(d.number()),
            3 => play.weight(d.number()),
            4 => play.looped(false),
            5 => play.mode(Mode::Override),
            6 => play.at(d.blend_point()),
            7 => {
                let one = BlendClip::new(d.index() as usize, d.blend_point());
                let one = one.phase(d.number()).sync(d.flag());
                let clips = Vec::from_iter(play.clips.iter().copied().chain([one]));
                play.clips(clips)
            }
            _ => {
                let frame = Reference::Frame {
                    clip: d.index() as _,
                    time: d.number(),
                };
                play.mode(Mode::Additive(d.one_of(&[
                    Reference::First,
                    Reference::Rest,
                    frame,
                ])))
            }
        })
    }
}
