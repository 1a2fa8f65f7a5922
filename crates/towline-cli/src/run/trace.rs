//! The trace of `run --json`: one object a line.

use std::io::{self, Write};

use towline::Scene;
use towline::glam::DMat4;
use towline_io::{Entity, Stage, StageEvent};

use crate::output::write_json_string;

#[derive(Default)]
pub(super) struct Trace {
    /// Those since the line before.
    events: Vec<StageEvent>,
}

impl Trace {
    pub(super) fn gather(&mut self, events: Vec<StageEvent>) {
        self.events.extend(events);
    }

    pub(super) fn write_line(&mut self, stage: &Stage, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{{\"tick\":{},\"time\":", stage.tick())?;
        serde_json::to_writer(&mut *out, &stage.time())?;
        out.write_all(b",\"entities\":{")?;
        for (index, entity) in stage.entities().enumerate() {
            out.write_all(if index == 0 { b"" } else { b"," })?;
            write_entity(out, stage.scene(), entity)?;
        }
        out.write_all(b"},\"events\":[")?;
        for (index, event) in self.events.drain(..).enumerate() {
            out.write_all(if index == 0 { b"" } else { b"," })?;
            write_event(out, &event)?;
        }
        out.write_all(b"]}\n")
    }
}

fn write_entity(out: &mut impl Write, scene: &Scene, entity: Entity) -> io::Result<()> {
    write_json_string(out, entity.name())?;
    out.write_all(b":{\"parent\":")?;
    write_name(out, entity.parent())?;
    write_if_any(out, "socket", entity.socket())?;
    out.write_all(b",\"owner\":")?;
    write_name(out, entity.owner())?;
    write!(out, ",\"waiting\":{}", scene.is_waiting(entity.node()))?;
    let pose = scene.world_pose(entity.node());
    let matrix = scene.world_matrix(entity.node());
    write_numbers(out, "position", pose.map(|pose| pose.position.to_array()))?;
    write_numbers(out, "rotation", pose.map(|pose| pose.rotation.to_array()))?;
    write_numbers(out, "scale", pose.map(|pose| pose.scale.to_array()))?;
    write_numbers(
        out,
        "matrix",
        matrix.map(|matrix| DMat4::from(matrix).to_cols_array()),
    )?;
    out.write_all(b"}")
}

fn write_event(out: &mut impl Write, event: &StageEvent) -> io::Result<()> {
    write!(
        out,
        "{{\"tick\":{},\"kind\":\"{}\",\"node\":",
        event.tick(),
        event.kind_name()
    )?;
    write_json_string(out, event.node())?;
    write_if_any(out, "other", event.other())?;
    write_if_any(out, "path", event.path())?;
    write_if_any(
        out,
        "name",
        event.name().filter(|_| event.kind().is_of_a_clip()),
    )?;
    if let Some((clip, playing)) = event.clip() {
        write_if_any(out, "clip", Some(clip))?;
        write!(
            out,
            ",\"layer\":{},\"weight\":{:?}",
            playing.layer, playing.weight
        )?;
    }
    write_if_any(out, "reason", event.reason())?;
    out.write_all(b"}")
}

fn write_name(out: &mut impl Write, name: Option<&str>) -> io::Result<()> {
    match name {
        Some(name) => write_json_string(out, name),
        None => out.write_all(b"null"),
    }
}

fn write_if_any(out: &mut impl Write, key: &str, text: Option<&str>) -> io::Result<()> {
    let Some(text) = text else { return Ok(()) };
    write!(out, ",\"{key}\":")?;
    write_json_string(out, text)
}

/// A number that has overflowed is written as null, since JSON has no other word for it.
fn write_numbers<const N: usize>(
    out: &mut impl Write,
    key: &str,
    numbers: Option<[f64; N]>,
) -> io::Result<()> {
    write!(out, ",\"{key}\":")?;
    Ok(serde_json::to_writer(
        out,
        &numbers.as_ref().map(<[f64; N]>::as_slice),
    )?)
}
