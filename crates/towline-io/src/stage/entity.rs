//! What a host reads of one entity.

use std::fmt;

use towline::NodeId;
use towline::glam::DVec3;

use super::Stage;
use super::roster::Member;
use crate::components::{collider, freighter_head, waypoint};
use crate::format::Record;

/// A living entity of a [`Stage`]. Its pose is in [`Stage::scene`], under [`node`](Self::node).
#[derive(Clone, Copy)]
pub struct Entity<'a> {
    pub(super) stage: &'a Stage,
    pub(super) member: &'a Member,
}

impl<'a> Entity<'a> {
    pub(super) fn new(stage: &'a Stage, member: &'a Member) -> Option<Self> {
        member
            .is_alive(&stage.scene)
            .then_some(Self { stage, member })
    }

    /// The entity's key in the file.
    pub fn name(self) -> &'a str {
        &self.member.name
    }

    /// The entity's node. One that dies and is spawned again gets a new one.
    pub fn node(self) -> NodeId {
        self.member.node
    }

    /// Whether it carries `tag`.
    pub fn has_tag(self, tag: &str) -> bool {
        self.stage.scene.has_tag(self.node(), tag)
    }

    /// The name of its parent. For a child of a bone, that is the entity with the model.
    pub fn parent(self) -> Option<&'a str> {
        self.name_of(self.stage.scene.parent(self.node())?)
    }

    /// The name of the bone that it hangs on, if its parent is one.
    pub fn socket(self) -> Option<&'a str> {
        let parent = self.stage.scene.parent(self.node())?;
        let is_bone = self.stage.director.roster.holder(parent)?.node != parent;
        self.stage.scene.name(parent).filter(|_| is_bone)
    }

    /// The name of its owner.
    pub fn owner(self) -> Option<&'a str> {
        self.name_of(self.stage.scene.owner(self.node())?)
    }

    fn name_of(self, node: NodeId) -> Option<&'a str> {
        Some(&self.stage.director.roster.holder(node)?.name)
    }

    fn tagged(self, tag: &str, component: &str) -> Option<&'a Record> {
        self.member
            .components
            .record(component)
            .filter(|_| self.has_tag(tag))
    }

    /// Whether it leads a convoy: it has `FreighterHead` and the tag that goes with it.
    pub fn is_leader(self) -> bool {
        self.tagged(freighter_head::TAG, "FreighterHead").is_some()
    }

    /// For a car, the name of its leader.
    pub fn leader(self) -> Option<&'a str> {
        let car = self.member.components.record("FreighterCar")?;
        car.given_text("headEntityId")
            .filter(|name| !name.is_empty())
    }

    /// For a gate, its index and radius.
    pub fn gate(self) -> Option<(u32, f64)> {
        let gate = self.tagged(waypoint::TAG, "Waypoint")?;
        Some((gate.number("index") as u32, gate.number("radius")))
    }

    /// For an obstacle, the size that helms steer round, in its own frame.
    pub fn obstacle(self) -> Option<Size> {
        collider::obstacle_size(&self.member.components).filter(|_| self.has_tag(collider::TAG))
    }

    /// How the file asks for it to be drawn.
    pub fn renderable(self) -> Option<Renderable<'a>> {
        self.member.components.record("Renderable").map(Renderable)
    }

    /// The JSON text of a component that towline does not know, for the system that does.
    pub fn foreign_component(self, name: &str) -> Option<&'a str> {
        self.member.components.foreign(name)
    }
}

impl fmt::Debug for Entity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Entity")
            .field(&self.name())
            .field(&self.node())
            .finish()
    }
}

/// The size of an obstacle.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Size {
    /// A sphere's.
    Radius(f64),
    /// A box's.
    HalfExtents(DVec3),
}

/// An entity's `Renderable` component.
#[derive(Debug, Clone, Copy)]
pub struct Renderable<'a>(&'a Record);

impl<'a> Renderable<'a> {
    /// `plane`, `box`, `sphere`, `cylinder`, `freighter-head`, `freighter-car`, or a word of the
    /// file's own, which draws as a box.
    pub fn shape(self) -> &'a str {
        self.0.text("shape")
    }

    /// The radius, if the file gives one.
    pub fn radius(self) -> Option<f64> {
        self.0.given_number("radius")
    }

    /// Half the size on each axis, if the file gives any. One left out is the radius, or 1.
    pub fn half_extents(self) -> Option<DVec3> {
        collider::half_extents(self.0)
    }

    /// Red, green and blue.
    pub fn color(self) -> Option<[u8; 3]> {
        let digits = self.0.given_text("color")?.strip_prefix('#')?;
        let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        Some([red, green, blue])
    }

    /// A model to draw in place of the shape. [`Stage::resolve`] says where it is.
    pub fn glb_src(self) -> Option<&'a str> {
        self.0.given_text("glbSrc").filter(|src| !src.is_empty())
    }
}
