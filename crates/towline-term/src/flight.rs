//! Flight: text flies to a spinning cube, rides it, and flies home.
//!
//! This file is also the pattern for an effect of your own. `launch` gives a character its path and
//! a handler, [`Flight::step`] says when things start, and the scene does the rest.

mod home;
mod homing;

use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::widgets::Widget;
use towline::glam::DVec3;
use towline::math::{Rng, axis_angle};
use towline::{
    Command, Ease, Error, EventKind, Handler, Keep, NodeId, Path, Pose, Scene, Surface, Target,
    Tween,
};

use crate::{Camera, Canvas, Character, Colors, Frame, Layout, Rgb, Shape, TextPlane};
use homing::Homing;

/// Frames in a second of scene time.
const FPS: f64 = 60.0;
const CUBE_HALF: DVec3 = DVec3::splat(12.0);
const SPIN_FRAMES: u64 = 1200;
const LAUNCHES_PER_FRAME: usize = 4;

const CUBE_COLOR: Rgb = Rgb::hex(0x44_58e0);
const AWAY_COLOR: Rgb = Rgb::hex(0xff_dc8c);

/// The choices in a [`Flight`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FlightOptions {
    seed: u64,
    ride_frames: u32,
    colors: Colors,
}

impl Default for FlightOptions {
    fn default() -> Self {
        Self {
            seed: 0,
            ride_frames: 120,
            colors: Colors::default(),
        }
    }
}

impl FlightOptions {
    /// Seeds the order of leaving and the spots on the cube (default 0).
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how many frames the text rides once all of it has landed (default 120).
    #[must_use]
    pub fn ride_frames(self, ride_frames: u32) -> Self {
        Self {
            ride_frames,
            ..self
        }
    }

    /// Sets the colours to draw with (default true colour).
    #[must_use]
    pub fn colors(self, colors: Colors) -> Self {
        Self { colors, ..self }
    }
}

/// The Flight text effect. `&mut Flight` is a ratatui widget that draws the current frame.
///
/// ```
/// use towline_term::{Flight, FlightOptions, Layout, TextOptions};
///
/// let layout = Layout::new("ahoy", TextOptions::default());
/// let mut flight = Flight::new(&layout, FlightOptions::default())?;
/// while !flight.is_over() {
///     flight.step()?;
/// }
/// assert_eq!(flight.draw().rows().collect::<Vec<_>>(), ["ahoy"]);
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Clone)]
pub struct Flight {
    scene: Scene,
    text: TextPlane,
    cube: NodeId,

    rng: Rng,
    landed: usize,
    homing: Homing,
    phase: Phase,
    frame: u64,
    options: FlightOptions,
    home_colors: Vec<Rgb>,
    canvas: Canvas,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Boarding,
    Riding { until: u64 },
    Returning,
    Over,
}

impl Flight {
    /// Makes frame 0, with the text at home and the cube behind it.
    ///
    /// # Errors
    ///
    /// The scene has no room for the text's nodes.
    pub fn new(layout: &Layout, options: FlightOptions) -> Result<Self, Error> {
        let mut scene = Scene::with_capacity(layout.placed.len() + 2);
        let mut rng = Rng::new(options.seed);

        let tilt = axis_angle(DVec3::X, 20_f64.to_radians());
        let cube = scene.spawn(Pose::at(0.0, 0.0, -30.0).with_rotation(tilt))?;
        scene.set_surface(cube, Surface::cuboid(CUBE_HALF))?;

        let text = TextPlane::spawn_shuffled(&mut scene, layout, &mut rng)?;
        scene.update();

        Ok(Self {
            home_colors: home::gradient(text.characters().iter().map(Character::home)),
            canvas: layout.canvas(options.colors),
            scene,
            text,
            cube,

            rng,
            landed: 0,
            homing: Homing::default(),
            phase: Phase::Boarding,
            frame: 0,
            options,
        })
    }

    /// Goes on to the next frame, 1/60 s of scene time later. Does nothing once it is over.
    ///
    /// # Errors
    ///
    /// Passes on any error of the scene.
    pub fn step(&mut self) -> Result<(), Error> {
        let (scene, cube) = (&mut self.scene, self.cube);
        let characters = self.text.characters();

        // A long text takes more than one spin to board.
        let is_spinning = matches!(self.phase, Phase::Boarding | Phase::Riding { .. });
        if is_spinning && self.frame.is_multiple_of(SPIN_FRAMES) {
            scene.tween(cube, Tween::spin(DVec3::Y, 6.0, SPIN_FRAMES as f64 / FPS))?;
        }

        match self.phase {
            Phase::Boarding => {
                let mut groups = characters.chunks(LAUNCHES_PER_FRAME);
                for character in groups.nth(self.frame as usize).unwrap_or_default() {
                    launch(scene, character, cube, &mut self.rng)?;
                }
            }
            Phase::Riding { until } if self.frame >= until => {
                recall(scene, &self.text, |_| Keep::Position)?;
                self.homing = Homing::new(scene, &self.text);
                let shrink = Tween::scale_to(DVec3::splat(0.05), 60.0 / FPS);
                scene.cancel_tweens(cube)?;
                scene.tween(cube, shrink.ease(Ease::InBack))?;
                self.phase = Phase::Returning;
            }
            Phase::Riding { .. } | Phase::Returning => {}
            Phase::Over => return Ok(()),
        }

        let are_home = self.phase == Phase::Returning && self.homing.advance(scene, &self.text)?;
        scene.step(1.0 / FPS)?;
        self.frame += 1;
        for event in scene.take_events() {
            if event.kind() == EventKind::Attached && event.other() == Some(cube) {
                self.landed += 1;
                scene.set_path(event.node(), "out", None)?;
                scene.clear_handlers(event.node())?;
            }
        }

        if self.phase == Phase::Boarding && self.landed == characters.len() {
            let until = self.frame + u64::from(self.options.ride_frames);
            self.phase = Phase::Riding { until };
        } else if are_home && !scene.is_animating() {
            scene.despawn(cube)?;
            self.phase = Phase::Over;
        }
        Ok(())
    }

    /// Draws the current frame, at the layout's size.
    pub fn draw(&mut self) -> &Frame {
        let (canvas, characters) = (&mut self.canvas, self.text.characters());
        canvas.clear(Camera::default());
        canvas.body(&self.scene, self.cube, Shape::cuboid(CUBE_HALF), CUBE_COLOR);
        self.text.draw(&self.scene, canvas, |index, position| {
            // Characters light up as they leave, and cool as they come home.
            match position.distance_squared(characters[index].home()) {
                0.0 => self.home_colors[index],
                100.0.. => AWAY_COLOR,
                away => self.home_colors[index].mix(AWAY_COLOR, away / 100.0),
            }
        });
        canvas.finish()
    }

    /// Changes to another layout, as after a resize, and carries on at the same frame number.
    ///
    /// It replays the frames so far without drawing them, so the cost grows with their number.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new) and [`step`](Self::step). The effect is then unchanged.
    pub fn lay_out(&mut self, layout: &Layout) -> Result<(), Error> {
        let mut replay = Self::new(layout, self.options)?;
        while !replay.is_over() && (replay.frame < self.frame || self.is_over()) {
            replay.step()?;
        }
        *self = replay;
        Ok(())
    }

    /// Goes straight to the last frame: the text at home and no cube.
    ///
    /// # Errors
    ///
    /// Passes on any error of the scene.
    pub fn skip(&mut self) -> Result<(), Error> {
        if !self.is_over() {
            recall(&mut self.scene, &self.text, |c| Keep::At(c.home()))?;
            self.scene.despawn(self.cube)?;
            self.phase = Phase::Over;
        }
        Ok(())
    }

    /// The frame that a flight ends on, without the cost of setting one up.
    pub fn last_frame(layout: &Layout, options: FlightOptions) -> Frame {
        home::draw(layout, options.colors)
    }

    /// Whether this is the last frame.
    pub fn is_over(&self) -> bool {
        self.phase == Phase::Over
    }

    /// The number of the current frame, from 0.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The scene behind the picture.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The characters and their plane.
    pub fn text(&self) -> &TextPlane {
        &self.text
    }

    /// The cube's node, which is dead on the last frame.
    pub fn cube(&self) -> NodeId {
        self.cube
    }
}

impl Widget for &mut Flight {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        self.draw().render(area, buffer);
    }
}

/// Only a character in the air has a path and a handler, which take more memory than its node.
fn launch(
    scene: &mut Scene,
    character: &Character,
    cube: NodeId,
    rng: &mut Rng,
) -> Result<(), Error> {
    let (node, home) = (character.node(), character.home());

    // The spot is a live target, so the path bends to meet the cube as it turns.
    let spot = Target::node(cube).spot(Surface::cuboid(CUBE_HALF).random_spot(rng));
    let out = Path::new(1.2 * FPS).ease(Ease::InOutSine);
    scene.set_path(node, "out", out.curve_to(spot, [home + 30.0 * DVec3::Z]))?;

    // Once attached, a rider needs nothing more: the cube carries it.
    let land = Command::Attach {
        node,
        to: cube,
        socket: None,
        keep: Keep::Position,
    };
    let on_arrival = Handler::new(EventKind::PathComplete, land).for_path("out");
    scene.add_handler(node, on_arrival)?;
    scene.activate_path(node, "out")
}

/// Attaches every character to the plane, a few at a time so that their events do not pile up.
fn recall(scene: &mut Scene, text: &TextPlane, keep: fn(&Character) -> Keep) -> Result<(), Error> {
    for characters in text.characters().chunks(1024) {
        for character in characters {
            scene.attach(character.node(), text.node(), keep(character))?;
        }
        scene.take_events().for_each(drop);
    }
    Ok(())
}
