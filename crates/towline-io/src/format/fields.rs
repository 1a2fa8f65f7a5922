//! Fields and shapes that several components and commands share.

use super::Absent::{Flag, Number, Optional, Required, Word};
use super::{Absent, Field, Kind, Range, Shape};
use crate::components::COMPONENTS;

pub(crate) const ANY: Kind = Kind::Number(Range::Any);
pub(crate) const NOT_NEGATIVE: Kind = Kind::Number(Range::NotNegative);
pub(crate) const POSITIVE: Kind = Kind::Number(Range::Positive);
pub(crate) const INDEX: Range = Range::Whole(0, u32::MAX as u64);

pub(crate) const fn number(name: &'static str, default: f64, doc: &'static str) -> Field {
    Field::new(name, ANY, Number(default), doc)
}

pub(crate) const fn switch(name: &'static str, doc: &'static str) -> Field {
    Field::new(name, Kind::Flag, Flag(false), doc)
}

pub(crate) const fn half_extent(name: &'static str, absent: Absent) -> Field {
    Field::new(name, NOT_NEGATIVE, absent, "Half the size along this axis.")
}

pub(crate) const SOCKET: Field = Field::new(
    "socket",
    Kind::Text,
    Optional,
    "The name of a node below that entity, such as a bone.",
);
pub(crate) const INHERIT: Field = Field::new(
    "inherit",
    Kind::List(&Kind::Word(&["position", "rotation", "scale"])),
    Optional,
    "The parent's channels that are passed on: all three, until others are given.",
);
pub(crate) const EASE: Field = Field::new(
    "ease",
    Kind::Ease,
    Word("linear"),
    "How progress follows time.",
);
pub(super) const TAGS: Field = Field::new(
    "tags",
    Kind::List(&Kind::Text),
    Optional,
    "Labels. freighter-head, waypoint and asteroid switch on a leader, a gate and an obstacle.",
);
pub(super) const COMPONENTS_FIELD: Field = Field::new(
    "components",
    Kind::Object(&COMPONENTS),
    Optional,
    "What the entity is and what moves it. Other systems' components are kept.",
);

#[rustfmt::skip]
pub(crate) static ENTITY: Shape = Shape::new("Entity", &[TAGS, COMPONENTS_FIELD]);

#[rustfmt::skip]
pub(super) static TARGET: Shape = Shape::new("Target", &[
    Field::new("entity", Kind::Entity, Required, "The entity to go to, wherever it moves."),
    SOCKET,
    Field::new("offset", Kind::Point, Optional, "A point in its frame."),
    Field::new("surface", Kind::Point, Optional, "A spot on its Surface, as [u, v, height]."),
]).either(&["offset"], &["surface"]);

pub(crate) const AXIS: Kind = Kind::Word(&["+x", "-x", "+y", "-y", "+z", "-z"]);

#[rustfmt::skip]
pub(super) static AXES: Shape = Shape::new("Axes", &[
    Field::new("forward", AXIS, Word("+z"), "Where a nose points."),
    Field::new("up", AXIS, Word("+y"), "What upright means."),
]);
