//! What one job swings, as the scene has it now: links that hang from anchors, and colliders.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec3};

use super::anchor::Anchor;
use super::swing::Bob;
use crate::math::{Matrix, Mirror, fit, slerp, unit_or};
use crate::model::secondary::{Shape, Tail};
use crate::runner::{Collider, Context};
use crate::solve::spring::{Barrier, Forces, cofactors};
use crate::{Inherit, NodeId, Pose};

/// A frame that something is in, by its index.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Frame {
    Anchor(usize),
    Link(usize),
}

/// A node of a chain, with its input pose.
#[derive(Debug, Clone)]
pub(super) struct Link {
    /// Dangling if the node is gone, or its parent does not carry it round.
    pub(super) node: NodeId,
    /// A top link's anchor has its position and rotation in it.
    pub(super) parent: Frame,
    /// The anchor of its chain.
    pub(super) top: usize,
    pub(super) position: DVec3,
    pub(super) rotation: DQuat,
    pub(super) stretch: DMat3,
    pub(super) joint: Option<Joint>,
    /// Whether a link is in its frame, and whether a collider is.
    pub(super) has_children: bool,
    pub(super) has_colliders: bool,
}

/// How a link swings.
#[derive(Debug, Clone)]
pub(crate) struct Joint {
    /// A bone is a later link, by its index.
    pub(crate) tail: Tail,
    pub(crate) forces: Forces,
    /// An anchor.
    pub(crate) center: Option<usize>,
    /// Its part of `Strands::met`.
    pub(crate) met: Range<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Body {
    Scene(Collider),
    /// With its offset.
    Model(DVec3, Shape),
}

/// A buffer that is filled for each job.
#[derive(Debug, Default)]
pub(crate) struct Strands {
    pub(super) anchors: Vec<Anchor>,
    /// Parents come first.
    pub(super) links: Vec<Link>,
    pub(super) bodies: Vec<(Frame, Body)>,
    /// The bodies that joints meet, by their indices.
    pub(crate) met: Vec<usize>,
    /// The world scale of the node that the springs were given to.
    pub(super) scale: f64,
    pub(super) is_planar: bool,
    /// The place in the list of the driver whose layer is to be seen through, if it may be there.
    beneath: Option<u8>,
    /// In the tick that is being run, the frames of the anchors and the links, and the bodies.
    pub(super) anchor_frames: Vec<Matrix>,
    pub(super) link_frames: Vec<Matrix>,
    pub(super) barriers: Vec<Option<Barrier>>,
    /// The links' states in a tick that is only looked at.
    pub(super) trial: Vec<Bob>,
}

/// The middle one of a node's three scales in the world, so a sprite's depth does not count.
pub(crate) fn world_scale(node: NodeId, cx: &mut Context<'_>) -> f64 {
    let world = cx
        .space
        .posed(node)
        .map_or(Matrix::IDENTITY, |slot| cx.space.world(slot));
    let square = |axis| world.column(axis).length_squared();
    let (x, y, z) = (square(0), square(1), square(2));
    x.min(y).max(x.max(y).min(z)).sqrt()
}

impl Strands {
    pub(crate) fn clear(&mut self, holder: NodeId, beneath: Option<u8>, cx: &mut Context<'_>) {
        self.anchors.clear();
        self.links.clear();
        self.bodies.clear();
        self.met.clear();
        (self.scale, self.is_planar) = (world_scale(holder, cx), cx.space.is_planar());
        self.beneath = beneath;
    }

    pub(crate) fn add_anchor(&mut self, node: NodeId, cx: &mut Context<'_>) -> usize {
        self.anchors.push(Anchor::of(node, &mut cx.space));
        self.anchors.len() - 1
    }

    pub(crate) fn add_body(&mut self, frame: Frame, body: Body) -> usize {
        if let Frame::Link(link) = frame {
            self.links[link].has_colliders = true;
        }
        self.bodies.push((frame, body));
        self.bodies.len() - 1
    }

    /// Adds a node below the link `parent`, or as the top of a chain.
    #[inline]
    pub(crate) fn add_link(
        &mut self,
        node: NodeId,
        parent: Option<usize>,
        joint: Option<Joint>,
        cx: &mut Context<'_>,
    ) {
        let top = parent.map_or(self.anchors.len(), |parent| self.links[parent].top);
        let mut link = Link {
            node: NodeId::DANGLING,
            parent: parent.map_or(Frame::Anchor(top), Frame::Link),
            top,
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            stretch: DMat3::IDENTITY,
            joint: None,
            has_children: false,
            has_colliders: false,
        };
        match parent {
            Some(parent) => self.links[parent].has_children = true,
            None => self.anchors.push(Anchor::NONE),
        }
        if self.read(node, &mut link, cx).is_some() {
            (link.node, link.joint) = (node, joint);
        }
        self.links.push(link);
    }

    #[inline(always)]
    fn read(&mut self, node: NodeId, link: &mut Link, cx: &mut Context<'_>) -> Option<()> {
        let space = &mut cx.space;
        let slot = space.posed(node)?;
        let input = match self.beneath {
            Some(driver) => cx.journal.layers_of(driver).under(slot, space.local(slot)),
            None => *space.local(slot),
        };
        link.stretch = space.stretch(slot);
        let Frame::Link(parent) = link.parent else {
            let unscaled = Matrix::from_pose(&input.with_scale(DVec3::ONE));
            let world = space.world_above(slot).then(&unscaled);
            self.anchors[link.top] = Anchor::new(slot, space.flat_matrix(world), true, space);
            return self.anchors[link.top].is_there().then_some(());
        };
        let frame = space.frame(slot)?;
        let is_carried = space.id(frame.slot) == self.links[parent].node
            && frame.inherit.contains(Inherit::UNSCALED);
        (link.position, link.rotation) = is_carried.then_some((input.position, input.rotation))?;
        if !frame.is_whole() {
            let scale = space.pose(frame.slot).scale;
            let position = Some(link.position / scale).filter(|position| position.is_finite())?;
            (link.position, link.stretch) = (position, link.stretch / scale.x);
        }
        Some(())
    }

    /// Puts the bodies in the world: those on this link, or with `None` all.
    pub(super) fn place_bodies(&mut self, only: Option<usize>) {
        self.barriers.resize(self.bodies.len(), None);
        for (index, &(frame, body)) in self.bodies.iter().enumerate() {
            let (is_there, world) = match frame {
                Frame::Anchor(anchor) if only.is_none() => {
                    (self.anchors[anchor].is_there(), &self.anchor_frames[anchor])
                }
                Frame::Link(link) if only.is_none_or(|only| only == link) => (
                    self.links[link].node != NodeId::DANGLING,
                    &self.link_frames[link],
                ),
                _ => continue,
            };
            self.barriers[index] = self.barrier(body, world).filter(|_| is_there);
        }
    }

    fn barrier(&self, body: Body, world: &Matrix) -> Option<Barrier> {
        let flat = |point: DVec3| {
            if self.is_planar {
                point.with_z(0.0)
            } else {
                point
            }
        };
        let (offset, shape) = match body {
            Body::Model(offset, shape) => (offset, shape),
            Body::Scene(collider) => {
                let rotation = match collider.half_extents == DVec3::ZERO {
                    true => DQuat::IDENTITY,
                    false => fit(world, Mirror::NONE).pose.rotation,
                };
                return collider.solid_at(world, rotation).map(Barrier::Solid);
            }
        };
        let start = flat(world.point(offset));
        let (span, radius, inside) = match shape {
            Shape::Sphere { radius, inside } => (DVec3::ZERO, radius, inside),
            Shape::Capsule {
                tail,
                radius,
                inside,
            } => (flat(world.direction(tail - offset)), radius, inside),
            Shape::Plane { normal } => {
                let normal = flat(cofactors(world) * normal).try_normalize()?;
                return Some(Barrier::Plane {
                    point: start,
                    normal,
                });
            }
        };
        Some(Barrier::Capsule {
            start,
            span,
            radius: radius * self.scale,
            inside,
        })
    }

    /// Turns each joint as its state shows it, by `weight`.
    #[inline]
    pub(super) fn write(&self, bobs: &[Bob], weight: f64, driver: u8, cx: &mut Context<'_>) {
        let layers = cx.journal.layers_of(driver);
        for (link, bob) in self.links.iter().zip(bobs) {
            if link.joint.is_none() || bob.shown == DQuat::IDENTITY || weight == 0.0 {
                continue;
            }
            let bend = match weight == 1.0 {
                true => bob.shown,
                false => slerp(DQuat::IDENTITY, bob.shown, weight),
            };
            let input = *cx.space.local(link.node.index());
            let turned = match link.parent {
                Frame::Anchor(_) => input.rotation * bend,
                Frame::Link(_) => bend * input.rotation,
            };
            let rotation = unit_or(turned, input.rotation);
            layers.lay(
                link.node.index(),
                &Pose { rotation, ..input },
                &mut cx.space,
            );
        }
    }
}
