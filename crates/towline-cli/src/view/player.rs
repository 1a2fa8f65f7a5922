//! A scene, its viewer and what the keys do to them.

use std::time::{Duration, Instant};

use anyhow::Context;
use crossterm::event::KeyCode;
use towline::NodeId;
use towline::glam::DVec3;
use towline_io::{Entity, Stage};
use towline_term::{Colors, Frame, Shot, Viewer};

use super::figures::{Figures, is_ship};
use super::{Args, Warnings, bars};
use crate::output;
use crate::run::DEFAULT_DT;

const SPEEDS: (f64, f64) = (0.125, 16.0);
const ORBIT_STEP: f64 = 0.12;
const ZOOM_STEP: f64 = 1.2;

/// The longest that one frame steps for. A scene too heavy for that slows, and keys still work.
const STEP_BUDGET: Duration = Duration::from_millis(50);
/// Seconds of the scene for which an event stays in the status line.
const NEWS_SECONDS: f64 = 3.0;
/// A scene with no convoy and up to this many entities starts with their names shown.
const MOST_NAMES: usize = 40;
/// A scene can raise a warning on every tick, and a viewer can run for days.
const MOST_WARNINGS: usize = 100;

pub(super) struct Player {
    start: Stage,
    stage: Stage,
    viewer: Viewer,
    figures: Figures,
    is_paused: bool,
    speed: f64,
    /// Seconds of the scene that are due but not yet stepped.
    seconds_due: f64,
    links: bool,
    trails: bool,
    names: bool,
    news: Option<(f64, String)>,
    warnings: Warnings,
}

impl Player {
    pub(super) fn new(
        mut stage: Stage,
        args: &Args,
        colors: Colors,
        warnings: &Warnings,
    ) -> anyhow::Result<Self> {
        let named = |flag: &str, name: &str| {
            let missing = || format!("{flag}: {} has no entity {name:?}", stage.name());
            stage.entity(name).map(Entity::node).with_context(missing)
        };
        let shot = match (&args.chase, &args.through) {
            (Some(name), _) => Shot::Chase(named("--chase", name)?),
            (_, Some(name)) => Shot::Through(named("--through", name)?),
            _ if args.fit => Shot::Fit,
            _ => first_shot(&stage),
        };
        let mut viewer = Viewer::new(colors);
        viewer.set_shot(shot);
        warnings.list().extend(stage.take_warnings());
        let mut player = Self {
            warnings: warnings.clone(),
            names: !matches!(shot, Shot::Through(_))
                && leaders(&stage).next().is_none()
                && (args.fit || lone_character(&stage).is_none())
                && stage.entities().nth(MOST_NAMES).is_none(),
            start: stage.clone(),
            stage,
            viewer,
            figures: Figures::default(),
            is_paused: args.paused,
            speed: 1.0,
            seconds_due: 0.0,
            links: args.links,
            trails: !args.no_trails,
            news: None,
        };
        player.set_figures();
        player.viewer.observe(player.stage.scene());
        (0..args.ticks).try_for_each(|_| player.tick())?;
        Ok(player)
    }

    /// Steps the scene once.
    fn tick(&mut self) -> anyhow::Result<()> {
        let pending = self.stage.pending_commands();
        self.stage.step(self.dt())?;
        let time = self.stage.time();
        if let Some(event) = self.stage.take_events().last() {
            let about = event.other().or(event.name()).unwrap_or_default();
            let news = format!("{} {} {about}", event.node(), event.kind_name());
            self.news = Some((time, news));
        }
        for warning in self.stage.take_warnings() {
            self.news = Some((time, format!("warning: {warning}")));
            if self.warnings.list().len() < MOST_WARNINGS {
                self.warnings.list().push(warning);
            }
        }
        // A command may have spawned an entity or changed how one looks.
        if self.stage.pending_commands() != pending {
            self.set_figures();
        }
        self.viewer.observe(self.stage.scene());
        Ok(())
    }

    /// Steps for as long as `elapsed` is at the chosen speed, and says whether it stepped at all.
    pub(super) fn advance(&mut self, elapsed: Duration) -> anyhow::Result<bool> {
        if self.is_paused {
            return Ok(false);
        }
        let (started, tick) = (Instant::now(), self.stage.tick());
        self.seconds_due += elapsed.min(2 * STEP_BUDGET).as_secs_f64() * self.speed;
        // To the nearest tick, or jitter would make frames of none and of two in turn.
        while self.seconds_due > self.dt() / 2.0 {
            self.tick()?;
            self.seconds_due -= self.dt();
            if started.elapsed() > STEP_BUDGET {
                self.seconds_due = 0.0;
            }
        }
        Ok(self.stage.tick() != tick)
    }

    pub(super) fn press(&mut self, key: KeyCode) -> anyhow::Result<()> {
        match key {
            KeyCode::Left => self.viewer.orbit(-ORBIT_STEP, 0.0),
            KeyCode::Right => self.viewer.orbit(ORBIT_STEP, 0.0),
            KeyCode::Up => self.viewer.orbit(0.0, ORBIT_STEP),
            KeyCode::Down => self.viewer.orbit(0.0, -ORBIT_STEP),
            KeyCode::Char(key) => match key.to_ascii_lowercase() {
                ' ' => self.is_paused = !self.is_paused,
                '.' => {
                    self.is_paused = true;
                    self.tick()?;
                }
                '[' => self.speed = (self.speed / 2.0).max(SPEEDS.0),
                ']' => self.speed = (self.speed * 2.0).min(SPEEDS.1),
                '+' | '=' => self.viewer.zoom(ZOOM_STEP),
                '-' | '_' => self.viewer.zoom(1.0 / ZOOM_STEP),
                'c' => self.viewer.set_shot(self.next_shot()),
                'e' => self.viewer.set_shot(match self.viewer.shot() {
                    Shot::Chase(node) => Shot::Through(node),
                    Shot::Through(node) => Shot::Chase(node),
                    whole => camera(&self.stage).map_or(whole, Shot::Through),
                }),
                'l' => self.links = !self.links,
                't' => self.trails = !self.trails,
                'n' => self.names = !self.names,
                'r' => {
                    (self.stage, self.news) = (self.start.clone(), None);
                    self.viewer.observe(self.stage.scene());
                    self.set_figures();
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    /// The scene alone.
    pub(super) fn picture(&mut self, width: u16, height: u16) -> &mut Frame {
        self.viewer.show_links(self.links);
        self.viewer.show_trails(self.trails);
        self.viewer.show_labels(self.names);
        self.viewer.draw(self.stage.scene(), width, height)
    }

    /// The scene with its status and keys.
    pub(super) fn screen(&mut self, (width, height): (u16, u16)) -> &Frame {
        let stage = &self.stage;
        let name = |node| stage.scene().name(node);
        let shot = match self.viewer.shot() {
            Shot::Chase(node) => name(node).map(|name| format!("chasing {name}")),
            Shot::Through(node) => name(node).map(|name| format!("through {name}")),
            _ => None,
        };
        let paused = if self.is_paused { " paused" } else { "" };
        let status = [
            format!("{:.2} s", stage.time()),
            format!("tick {}", stage.tick()),
            format!("{}×{paused}", self.speed),
            shot.unwrap_or("whole scene".into()),
        ];
        let title = stage.name().rsplit(std::path::is_separator).next();
        let title = output::printable(title.unwrap_or_default()).into_owned();
        let news = match &self.news {
            Some((time, news)) if stage.time() - time < NEWS_SECONDS => news.clone(),
            _ => String::new(),
        };
        let frame = self.picture(width, height);
        bars::draw(frame, &title, &status, &news);
        frame
    }

    fn dt(&self) -> f64 {
        self.stage.dt().filter(|&dt| dt > 0.0).unwrap_or(DEFAULT_DT)
    }

    fn set_figures(&mut self) {
        self.figures
            .set_figures(&self.stage, &mut self.viewer, &self.warnings);
    }

    /// The whole scene, then each leader in turn; or each entity, if there is no convoy.
    fn next_shot(&self) -> Shot {
        let scene = self.stage.scene();
        let mut subjects: Vec<NodeId> = leaders(&self.stage).collect();
        if subjects.is_empty() {
            let nodes = self.stage.entities().map(|entity| entity.node());
            subjects.extend(nodes.filter(|&node| scene.world_position(node).is_some()));
        }
        let next = match self.viewer.shot() {
            Shot::Chase(now) => subjects.iter().skip_while(|&&node| node != now).nth(1),
            Shot::Through(_) => None,
            _ => subjects.first(),
        };
        next.map_or(Shot::Fit, |&node| Shot::Chase(node))
    }
}

fn first_shot(stage: &Stage) -> Shot {
    let subject = || leaders(stage).next().or_else(|| lone_character(stage));
    let otherwise = || subject().map_or(Shot::Fit, Shot::Chase);
    camera(stage).map_or_else(otherwise, Shot::Through)
}

/// The first entity that blends, or else the first with a boom.
fn camera(stage: &Stage) -> Option<NodeId> {
    let (scene, nodes) = (stage.scene(), || stage.entities().map(Entity::node));
    nodes()
        .find(|&node| scene.blend_target(node).is_some())
        .or_else(|| nodes().find(|&node| scene.boom(node).is_some()))
}

fn leaders(stage: &Stage) -> impl Iterator<Item = NodeId> {
    let leaders = stage.entities().filter(|&entity| is_ship(stage, entity));
    leaders.map(|entity| entity.node())
}

/// The scene's only model, if a picture of everything would make it small.
fn lone_character(stage: &Stage) -> Option<NodeId> {
    let (scene, nodes) = (stage.scene(), || stage.entities().map(Entity::node));
    let mut models = nodes().filter(|&node| !scene.bones(node).is_empty());
    let character = models.next().filter(|_| models.next().is_none())?;
    let size = |points: &mut dyn Iterator<Item = DVec3>| {
        let [low, high] = points.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], at| {
            [low.min(at), high.max(at)]
        });
        low.distance(high)
    };
    let bones = 0..scene.bones(character).len();
    let own =
        size(&mut bones.filter_map(|bone| Some(scene.bone_now(character, bone)?.translation)));
    let all = size(&mut nodes().filter_map(|node| scene.world_position(node)));
    (own > 0.0 && all > 1.3 * own).then_some(character)
}
