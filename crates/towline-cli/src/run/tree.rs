//! The readable report: a tree of the final poses, and the events.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};

use towline::glam::DVec3;
use towline::{EventKind, Scene, math};
use towline_io::{Entity, Stage, StageEvent};
use unicode_width::UnicodeWidthStr;

use crate::output::{counted, printable, rounded};

/// Below this depth a number takes the place of more indentation.
const DRAWN_DEPTH: usize = 12;
/// A longer name pushes its own row to the right, and no other.
const NAME_COLUMN: usize = 56;

/// The start and the end of a list that may be too long to read.
struct Excerpt<T> {
    head: Vec<T>,
    head_limit: usize,
    skipped: u64,
    tail: VecDeque<T>,
}

impl<T> Excerpt<T> {
    const TAIL: usize = 100;

    fn new(keeps_all: bool) -> Self {
        let head_limit = if keeps_all { usize::MAX } else { 900 };
        Self {
            head: Vec::new(),
            head_limit,
            skipped: 0,
            tail: VecDeque::new(),
        }
    }

    fn push(&mut self, item: T) {
        if self.head.len() < self.head_limit {
            return self.head.push(item);
        }
        if self.tail.len() == Self::TAIL {
            self.tail.pop_front();
            self.skipped += 1;
        }
        self.tail.push_back(item);
    }

    fn total(&self) -> u64 {
        (self.head.len() + self.tail.len()) as u64 + self.skipped
    }

    fn kept(&self) -> impl Iterator<Item = &T> {
        self.head.iter().chain(&self.tail)
    }

    fn write(&self, out: &mut impl Write, line: impl Fn(&T) -> String) -> io::Result<()> {
        for (index, item) in self.kept().enumerate() {
            if index == self.head.len() && self.skipped > 0 {
                writeln!(out, "… {} more; --all lists them", self.skipped)?;
            }
            writeln!(out, "{}", printable(line(item).trim_end()))?;
        }
        Ok(())
    }
}

pub(super) struct Summary {
    keeps_all: bool,
    events: Excerpt<StageEvent>,
}

impl Summary {
    pub(super) fn new(keeps_all: bool) -> Self {
        Self {
            keeps_all,
            events: Excerpt::new(keeps_all),
        }
    }

    pub(super) fn gather(&mut self, events: Vec<StageEvent>) {
        events.into_iter().for_each(|event| self.events.push(event));
    }

    pub(super) fn write(&self, stage: &Stage, out: &mut impl Write) -> io::Result<()> {
        let rows = rows(stage, self.keeps_all);
        let (name, tick, time) = (printable(stage.name()), stage.tick(), rounded(stage.time()));
        let entities = counted(rows.total(), "entity", "entities");
        writeln!(out, "{name} at tick {tick} ({time} s): {entities}\n")?;
        if rows.total() > 0 {
            write_table(stage.scene(), &rows, out)?;
        }
        writeln!(out, "{}", counted(self.events.total(), "event", "events"))?;
        let width = stage.tick().to_string().len();
        self.events.write(out, |event| {
            format!("  tick {:>width$}  {}", event.tick(), sentence(event))
        })
    }
}

struct Row<'a> {
    entity: Entity<'a>,
    depth: usize,
    /// Bit `d` is set if the ancestor at depth `d`, or the entity itself, has a later sibling.
    continues: u32,
}

impl Row<'_> {
    fn label(&self) -> String {
        let mut label = String::new();
        let drawn = self.depth.min(DRAWN_DEPTH);
        for level in 1..=drawn {
            label += match (level == self.depth, self.continues >> level & 1 == 1) {
                (true, true) => "├─ ",
                (true, false) => "└─ ",
                (false, true) => "│  ",
                (false, false) => "   ",
            };
        }
        if self.depth > drawn {
            label += &format!("[{}] ", self.depth);
        }
        label + &printable(self.entity.name())
    }
}

/// The entities in depth-first order, without recursion.
fn rows(stage: &Stage, keeps_all: bool) -> Excerpt<Row<'_>> {
    let entities: Vec<_> = stage.entities().collect();
    let places: HashMap<_, _> = entities.iter().map(|e| e.name()).zip(0_usize..).collect();
    let mut first_child = vec![None; entities.len()];
    let mut next_sibling = vec![None; entities.len()];
    let mut first_root = None;
    for (place, entity) in entities.iter().enumerate().rev() {
        let parent = entity.parent().and_then(|name| places.get(name));
        let first = parent.map_or(&mut first_root, |&parent| &mut first_child[parent]);
        next_sibling[place] = first.replace(place);
    }

    let mut rows = Excerpt::new(keeps_all);
    let mut pending = Vec::from_iter(first_root.map(|root| (root, 0, 0)));
    while let Some((place, depth, above)) = pending.pop() {
        let has_drawn_sibling = next_sibling[place].is_some() && depth <= DRAWN_DEPTH;
        let continues = above | if has_drawn_sibling { 1 << depth } else { 0 };
        rows.push(Row {
            entity: entities[place],
            depth,
            continues,
        });
        pending.extend(next_sibling[place].map(|sibling| (sibling, depth, above)));
        pending.extend(first_child[place].map(|child| (child, depth + 1, continues)));
    }
    rows
}

fn write_table(scene: &Scene, rows: &Excerpt<Row>, out: &mut impl Write) -> io::Result<()> {
    let position = |row: &Row| {
        let position = scene.world_position(row.entity.node());
        position.map_or_else(Default::default, |at| at.to_array().map(coordinate))
    };
    let name_widths = rows.kept().map(|row| row.label().width());
    let name_width = name_widths.fold(6, usize::max).min(NAME_COLUMN);
    let coordinates = rows.kept().flat_map(position);
    let width = coordinates.map(|text| text.len()).fold(1, usize::max);
    let line = |label: &str, [x, y, z]: [String; 3], notes: &str| {
        let padding = " ".repeat(name_width.saturating_sub(label.width()));
        format!("{label}{padding}  {x:>width$}  {y:>width$}  {z:>width$}  {notes}")
    };
    let heading = line("entity", ["x", "y", "z"].map(String::from), "");
    writeln!(out, "{}", heading.trim_end())?;
    rows.write(out, |row| {
        let notes = notes(scene, row.entity).join(", ");
        line(&row.label(), position(row), &notes)
    })?;
    writeln!(out)
}

/// With three decimals, so that the points of a column line up.
fn coordinate(number: f64) -> String {
    match number.abs() {
        ..0.0005 => "0.000".to_owned(),
        ..1e12 => format!("{number:.3}"),
        _ => rounded(number),
    }
}

fn vector(vector: DVec3) -> String {
    format!("({})", vector.to_array().map(rounded).join(", "))
}

/// Whatever is not as it would be by default.
fn notes(scene: &Scene, entity: Entity) -> Vec<String> {
    let mut notes = Vec::new();
    match scene.world_fit(entity.node()) {
        None => notes.push("no pose".to_owned()),
        Some(fit) => {
            let turn = math::to_rotation_vector(fit.pose().rotation);
            let degrees = turn.length().to_degrees();
            if degrees >= 0.05 {
                let axis = vector(turn.normalize().map(|part| (part * 100.0).round() / 100.0));
                let degrees = rounded((degrees * 10.0).round() / 10.0);
                notes.push(format!("turned {degrees}° about {axis}"));
            }
            if !fit.pose().scale.abs_diff_eq(DVec3::ONE, 0.0005) {
                notes.push(format!("scale {}", vector(fit.pose().scale)));
            }
            if !fit.is_exact() {
                notes.push("sheared".to_owned());
            }
        }
    }
    notes.extend(entity.socket().map(|socket| format!("on {socket}")));
    let awaited = entity.parent().filter(|_| scene.is_waiting(entity.node()));
    notes.extend(awaited.map(|parent| format!("waiting for {parent}")));
    notes.extend(entity.owner().map(|owner| format!("owned by {owner}")));
    let path = scene.active_path(entity.node());
    notes.extend(path.map(|path| format!("on the path {path}")));
    notes
}

fn sentence(event: &StageEvent) -> String {
    let node = event.node();
    let other = event.other().unwrap_or("a node");
    let name = event.name().unwrap_or("");
    match event.kind() {
        EventKind::Attached => format!("{node} attached to {other}"),
        EventKind::Detached => format!("{node} detached from {other}"),
        EventKind::PathActivated => format!("{node} started the path {name}"),
        EventKind::PathComplete => format!("{node} completed the path {name}"),
        EventKind::TargetLost => format!("{node} lost its target {other}"),
        EventKind::GateCleared => format!("{node} cleared {other}"),
        EventKind::RailEnd => format!("{node} came to an end of {other}"),
        EventKind::Marker => format!("{node} passed the marker {name}"),
        EventKind::ClipFinished => format!("{node} finished the clip {name}"),
        EventKind::Refused => format!("{node} refused a command: {}", event.reason().unwrap_or("")),
        _ => format!("{node} {}", event.kind_name()),
    }
}
