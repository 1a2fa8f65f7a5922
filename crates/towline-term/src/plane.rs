//! Text as nodes of a scene.

use towline::glam::{DAffine3, DVec3};
use towline::math::Rng;
use towline::{NodeId, Pose, Scene, Surface};

use crate::projection::BATCH;
use crate::raster::Body;
use crate::symbol::Symbol;
use crate::text::Placed;
use crate::{Canvas, Layout, Rgb};

/// One grapheme cluster of a [`TextPlane`]: a node that remembers its home cell.
#[derive(Debug, Clone)]
pub struct Character {
    node: NodeId,
    home: DVec3,
    symbol: Symbol,
}

impl Character {
    /// The node to move. The character is drawn at its origin, always upright.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// The centre of its home cell (the left one, if it is wide) in the plane's frame.
    pub fn home(&self) -> DVec3 {
        self.home
    }

    /// The grapheme cluster.
    pub fn symbol(&self) -> &str {
        self.symbol.as_str()
    }
}

/// A node at the origin, with a child for each character of a [`Layout`].
///
/// The origin is the centre of the canvas, a column is one unit wide and a row two units tall. With
/// the plane and the [`Camera`](crate::Camera) at rest, a character at home is in its input cell.
///
/// A character whose parent has a [`Surface`] is a rider. It is drawn over that parent's
/// [`body`](Canvas::body) while its face is toward the camera, and hidden while it is not.
#[derive(Debug, Clone)]
pub struct TextPlane {
    node: NodeId,
    characters: Vec<Character>,
    /// The characters' nodes again, packed, since that is all that most of a frame reads.
    nodes: Vec<NodeId>,
    hides_far_riders: bool,
}

impl TextPlane {
    /// Spawns the plane and its characters, which it parents and owns.
    ///
    /// # Errors
    ///
    /// The scene has no room for more nodes.
    pub fn spawn(scene: &mut Scene, layout: &Layout) -> Result<Self, towline::Error> {
        Self::spawn_in_order(scene, layout, layout.placed.iter().collect())
    }

    /// As [`spawn`](Self::spawn), with the characters in random order.
    ///
    /// An effect that takes them at random is faster this way than with a shuffle of its own,
    /// because those that move together then lie together in memory.
    ///
    /// # Errors
    ///
    /// The scene has no room for more nodes.
    pub fn spawn_shuffled(
        scene: &mut Scene,
        layout: &Layout,
        rng: &mut Rng,
    ) -> Result<Self, towline::Error> {
        let mut order: Vec<_> = layout.placed.iter().collect();
        for last in 1..order.len() {
            order.swap(last, rng.below(last + 1));
        }
        Self::spawn_in_order(scene, layout, order)
    }

    fn spawn_in_order(
        scene: &mut Scene,
        layout: &Layout,
        order: Vec<&Placed>,
    ) -> Result<Self, towline::Error> {
        let node = scene.spawn(Pose::IDENTITY)?;
        let mut characters = Vec::with_capacity(layout.placed.len());
        for placed in order {
            let home = layout.home(placed);
            characters.push(Character {
                node: scene.spawn_child(node, Pose::at(home.x, home.y, home.z))?,
                home,
                symbol: placed.symbol.clone(),
            });
        }
        Ok(Self {
            node,
            nodes: characters.iter().map(Character::node).collect(),
            characters,
            hides_far_riders: true,
        })
    }

    /// The plane's own node. Moving it moves every character that is still its child.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// The characters in reading order, unless shuffled. Spaces are not among them.
    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// Whether riders on the far side of a surface are hidden even if nothing is drawn there
    /// (default `true`). With `false`, an undrawn shape is like glass.
    pub fn hide_far_riders(&mut self, hide: bool) {
        self.hides_far_riders = hide;
    }

    /// Draws each living character where its node is. `color` gets the character's index in
    /// [`characters`](Self::characters) and its world position.
    pub fn draw(&self, scene: &Scene, canvas: &mut Canvas, color: impl Fn(usize, DVec3) -> Rgb) {
        let mut under = ParentSurface::of(scene, Some(self.node), canvas.eye());
        let projection = canvas.projection();
        let mut positions = [DVec3::NAN; BATCH];
        for (batch, nodes) in self.nodes.chunks(BATCH).enumerate() {
            for (position, &node) in positions.iter_mut().zip(nodes) {
                *position = scene.world_position(node).unwrap_or(DVec3::NAN);
            }
            let hits = projection.hits(&positions);
            // Thousands of riders share a few cells, so the cheap test for a free cell goes first.
            for (i, &node) in nodes.iter().enumerate() {
                let hit = hits.get(i);
                if !canvas.is_free(&hit) {
                    continue;
                }
                let (index, position) = (batch * BATCH + i, positions[i]);
                let parent = scene.parent(node);
                let mut rides = Body::NONE;
                if parent != Some(self.node) {
                    if parent != under.node {
                        under = ParentSurface::of(scene, parent, canvas.eye());
                    }
                    match under.faces_camera(position) {
                        Some(true) => rides = parent.map_or(Body::NONE, Body::of),
                        Some(false) if self.hides_far_riders => continue,
                        _ => {}
                    }
                }
                let glyph = self.characters[index].symbol.glyph(canvas.frame_mut());
                canvas.character(hit, glyph, color(index, position), rides);
            }
        }
    }
}

/// A character's parent, kept from one character to the next since most share one.
struct ParentSurface {
    node: Option<NodeId>,
    surface: Option<Surface>,
    from_world: DAffine3,
    eye: DVec3,
}

impl ParentSurface {
    fn of(scene: &Scene, node: Option<NodeId>, eye: DVec3) -> Self {
        let matrix = node.and_then(|node| scene.world_matrix(node));
        let matrix = matrix.filter(|matrix| matrix.matrix3.determinant().is_normal());
        let from_world = matrix.unwrap_or_default().inverse();
        Self {
            node,
            surface: matrix.and(node).and_then(|node| scene.surface(node)),
            from_world,
            eye: from_world.transform_point3(eye),
        }
    }

    /// `None` if there is no surface to ride.
    #[inline]
    fn faces_camera(&self, position: DVec3) -> Option<bool> {
        let surface = self.surface.as_ref()?;
        let local = self.from_world.transform_point3(position);
        let toward_eye = self.eye - local;
        Some(match surface.shape() {
            // The same answer as below, several times sooner.
            towline::Shape::Cuboid { half_extents } => {
                let beyond = local.abs() - half_extents;
                let is_nearest_face = beyond.cmpeq(DVec3::splat(beyond.max_element()));
                (is_nearest_face & (toward_eye * local).cmpgt(DVec3::ZERO)).any()
            }
            _ => surface.normal(surface.nearest(local)).dot(toward_eye) > 0.0,
        })
    }
}
