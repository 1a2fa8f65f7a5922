//! A scene as a picture: figures, a camera that keeps up, and scenery.

mod figure;
mod scenery;
mod viewpoint;

use std::collections::BTreeMap;

use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::widgets::Widget;
use towline::glam::DVec3;
use towline::{NodeId, Scene};

pub use self::figure::Figure;
use self::figure::including;
use self::scenery::{SKY, Track};
pub use self::viewpoint::Shot;
use self::viewpoint::{Framing, Viewpoint};
use crate::{Canvas, Colors, Frame, Light, Rgb, text};

const LINK: Rgb = Rgb::hex(0x7d_e8a8);
const LABEL: Rgb = Rgb::hex(0xdc_e2f4);

/// In columns, at the distance of the focus.
const MARKER_RADIUS: f64 = 1.4;

/// Shows a scene: give nodes a [`Figure`], then draw it or render its [`widget`](Self::widget).
///
/// It only reads the scene. The camera and the trails go by the scene's clock, so they stand still
/// while it does. A frame costs in proportion to the number of figures.
///
/// ```
/// use towline::{Pose, Scene};
/// use towline_term::{Colors, Figure, Rgb, Shape, Viewer};
///
/// let mut scene = Scene::new();
/// let tug = scene.spawn(Pose::IDENTITY)?;
/// let mut viewer = Viewer::new(Colors::None);
/// viewer.set_figure(tug, Figure::shape(Shape::ship([5.0, 3.0, 8.0]), Rgb(255, 170, 60)));
/// let rows: Vec<String> = viewer.draw(&scene, 60, 20).rows().collect();
/// assert!(rows[10].trim().len() > 10);
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Viewer {
    figures: BTreeMap<NodeId, (Figure, Track)>,
    viewpoint: Viewpoint,
    time: f64,
    light: Light,
    shows_links: bool,
    shows_trails: bool,
    shows_labels: bool,
    shows_scenery: bool,
    colors: Colors,
    canvas: Canvas,
    /// The cells that a label has taken.
    labelled: Vec<bool>,
}

impl Viewer {
    /// A viewer with no figures, a fitted camera, and trails and scenery shown.
    pub fn new(colors: Colors) -> Self {
        Self {
            figures: BTreeMap::new(),
            viewpoint: Viewpoint::default(),
            time: 0.0,
            light: Light::default(),
            shows_links: false,
            shows_trails: true,
            shows_labels: false,
            shows_scenery: true,
            colors,
            canvas: Canvas::new(0, 0, colors),
            labelled: Vec::new(),
        }
    }

    /// Sets how `node` is drawn; `None` stops drawing it. A figure is dropped when its node dies.
    pub fn set_figure(&mut self, node: NodeId, figure: impl Into<Option<Figure>>) {
        let old = self.figures.remove(&node);
        if let Some(figure) = figure.into() {
            let track = old.filter(|_| figure.has_trail).map(|(_, track)| track);
            self.figures
                .insert(node, (figure, track.unwrap_or_default()));
        }
    }

    /// What the camera keeps in the picture.
    pub fn shot(&self) -> Shot {
        self.viewpoint.shot
    }

    /// Changes to another shot, and undoes any orbit and zoom.
    pub fn set_shot(&mut self, shot: Shot) {
        self.viewpoint.set_shot(shot);
    }

    /// Moves the camera round what it looks at, by radians to the right and upward.
    pub fn orbit(&mut self, right: f64, up: f64) {
        self.viewpoint.orbit(right, up);
    }

    /// Moves the camera `factor` times nearer, to between 1/50 and 200 times the shot's own view.
    pub fn zoom(&mut self, factor: f64) {
        self.viewpoint.zoom(factor);
    }

    /// Sets the light (default upper left).
    pub fn set_light(&mut self, light: Light) {
        self.light = light;
    }

    /// Shows or hides a line from each figure to its node's parent.
    pub fn show_links(&mut self, show: bool) {
        self.shows_links = show;
    }

    /// Shows or hides the last eight seconds' track of each figure that has a trail.
    pub fn show_trails(&mut self, show: bool) {
        self.shows_trails = show;
    }

    /// Shows or hides labels. One that would cover another is left out.
    pub fn show_labels(&mut self, show: bool) {
        self.shows_labels = show;
    }

    /// Shows or hides the night sky and the floor, which need 256 colours or more. Without them the
    /// terminal's own background shows.
    pub fn show_scenery(&mut self, show: bool) {
        self.shows_scenery = show;
    }

    /// Brings the trails and the camera up to the scene's time.
    ///
    /// Drawing does this too. Call it after steps that are not drawn, or trails cut corners.
    pub fn observe(&mut self, scene: &Scene) {
        let elapsed = scene.time() - std::mem::replace(&mut self.time, scene.time());
        let has_rewound = elapsed < 0.0;
        if has_rewound {
            self.viewpoint.forget_motion();
        }
        let (mut everything, mut subject) = (None, (None, None));
        self.figures.retain(|&node, (figure, track)| {
            if has_rewound || scene.jumped(node) {
                track.clear();
            }
            if let Some(position) = scene.world_position(node).filter(|_| figure.has_trail) {
                track.record(scene.time(), position);
            }
            if let Some(bounds) = figure.bounds(scene, node) {
                let trail = track.points().filter(|_| self.shows_trails);
                let so_far = everything.unwrap_or(bounds);
                everything = Some(trail.chain(bounds).fold(so_far, including));
                if self.viewpoint.shot == Shot::Chase(node) {
                    let radius = Some(figure.radius(scene, node, bounds)).filter(|&r| r > 0.0);
                    subject = (radius, figure.waist(scene, node, bounds));
                }
            }
            scene.contains(node)
        });
        self.viewpoint
            .track(scene, everything, subject, elapsed.max(0.0));
    }

    /// Draws the scene as it is now, at this many columns and rows.
    pub fn draw(&mut self, scene: &Scene, width: u16, height: u16) -> &mut Frame {
        self.observe(scene);
        let size = (width.min(Canvas::MAX_SIDE), height.min(Canvas::MAX_SIDE));
        if self.canvas.size() != size {
            self.canvas = Canvas::new(width, height, self.colors);
        }
        let parts = self.figures.iter().flat_map(|(&node, (figure, track))| {
            let trail = track.points().filter(|_| self.shows_trails);
            let bounds = figure.bounds(scene, node);
            trail.map(|point| [point; 2]).chain(bounds)
        });
        let fitted = self.viewpoint.frame(scene.axes().up(), size, parts);
        let through = self.viewpoint.look_through(scene, &fitted);
        let framing = through.unwrap_or(fitted);
        let eye = self.viewpoint.eye(scene);
        let has_scenery = self.shows_scenery && self.colors.fills_cells();

        let canvas = &mut self.canvas;
        canvas.set_light(self.light);
        canvas.set_backdrop(has_scenery.then_some(SKY));
        canvas.set_fog(framing.distance, 6.0 * framing.distance);
        canvas.clear(framing.camera);
        if has_scenery {
            scenery::draw_stars(canvas, &framing);
            scenery::draw_floor(canvas, &framing);
        }
        let marker_radius = MARKER_RADIUS * framing.distance / framing.camera.focal_length;
        let ranked = (1..).zip(&self.figures);
        let mut seen: Vec<_> = ranked
            .filter(|&(_, (&node, (figure, _)))| is_seen(node, figure, eye))
            .filter_map(|(rank, (&node, drawn))| {
                let position = scene.world_position(node)?;
                Some((position.distance(canvas.eye()) as f32, rank, node, drawn))
            })
            .collect();
        // The nearest first, so that what they hide costs little.
        seen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (_, rank, node, (figure, track)) in seen {
            let position = scene.world_position(node).unwrap_or_default();
            canvas.set_rank(rank);
            figure.draw(scene, node, marker_radius, canvas);
            if self.shows_trails {
                track.draw(canvas, self.time, position, figure.color);
            }
            let parent = scene.parent(node).filter(|_| self.shows_links);
            if let Some(parent) = parent.and_then(|parent| scene.world_position(parent)) {
                canvas.line(position, parent, LINK);
            }
        }
        canvas.finish();
        if self.shows_labels {
            self.print_labels(scene, &framing);
        }
        self.canvas.frame_mut()
    }

    /// A ratatui widget that draws the scene to fill its area.
    pub fn widget<'a>(&'a mut self, scene: &'a Scene) -> impl Widget + 'a {
        SceneWidget {
            viewer: self,
            scene,
        }
    }

    fn print_labels(&mut self, scene: &Scene, framing: &Framing) {
        let (width, height) = self.canvas.size();
        let width = usize::from(width);
        self.labelled.clear();
        self.labelled.resize(width * usize::from(height), false);
        let eye = self.viewpoint.eye(scene);
        for (&node, (figure, _)) in &self.figures {
            if !is_seen(node, figure, eye) {
                continue;
            }
            let (Some(label), Some([low, high])) = (&figure.label, figure.bounds(scene, node))
            else {
                continue;
            };
            let top: DVec3 =
                low.midpoint(high) + framing.up * (high - low).dot(framing.up.abs()) / 2.0;
            let Some((column, row)) = self.canvas.cell_of(top) else {
                continue;
            };
            let length: usize = text::clusters(label).map(|(_, width)| width).sum();
            let length = length.min(width);
            let centred = usize::from(column).saturating_sub(length / 2);
            let start = centred.min(width - length);
            let row = row.saturating_sub(1);
            let taken = &mut self.labelled[usize::from(row) * width..][..width];
            let with_margin = start.saturating_sub(1)..(start + length + 1).min(width);
            if !taken[with_margin].contains(&true) {
                taken[start..start + length].fill(true);
                let color = figure.color.mix(LABEL, 0.5);
                // On the sky's colour, so that it reads over any shape.
                let frame = self.canvas.frame_mut();
                let background = frame.blank(self.shows_scenery.then_some(SKY)).bg;
                frame.print_on(start as u16, row, label, color, Some(background));
            }
        }
    }
}

/// Cameras are markers, and one that the eye is on or near would fill the picture.
fn is_seen(node: NodeId, figure: &Figure, eye: Option<NodeId>) -> bool {
    eye.is_none_or(|eye| eye != node && !figure.is_marker())
}

struct SceneWidget<'a> {
    viewer: &'a mut Viewer,
    scene: &'a Scene,
}

impl Widget for SceneWidget<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let frame: &Frame = self.viewer.draw(self.scene, area.width, area.height);
        frame.render(area, buffer);
    }
}
