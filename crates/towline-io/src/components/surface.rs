use towline::{Scene, Surface};

use super::{Change, Component, Outcome};
use crate::format::Absent::{Number, Required};
use crate::format::fields::{POSITIVE, half_extent};
use crate::format::{Field, Kind, Record, Shape};
use crate::stage::Director;

const DOC: &str = "A shape on which paths can land.";

pub(super) const COMPONENT: Component = Component {
    check,
    ..Component::new(&SURFACE, DOC, install)
};

#[rustfmt::skip]
static SURFACE: Shape = Shape::new("Surface", &[
    Field::new("shape", Kind::Word(&["plane", "box", "sphere", "cylinder"]), Required,
        "A plane faces +Y, and a cylinder stands along Y."),
    Field::new("radius", POSITIVE, Number(1.0), "The size of a sphere or a cylinder."),
    half_extent("hx", Number(1.0)), half_extent("hy", Number(1.0)), half_extent("hz", Number(1.0)),
]);

/// Which sizes may be zero depends on the shape.
fn check(director: &Director, _: &Scene, change: Change) -> Outcome {
    match change.touched("Surface").flatten().map(surface) {
        Some(surface) => {
            director.try_out("Surface", |scene, node| scene.set_surface(node, surface))
        }
        None => Ok(()),
    }
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Some(record) = change.touched("Surface") else {
        return Ok(());
    };
    director.blame(
        "Surface",
        scene.set_surface(change.node, record.map(surface)),
    )
}

fn surface(record: &Record) -> Surface {
    let [radius, hx, hy, hz] = ["radius", "hx", "hy", "hz"].map(|name| record.number(name));
    match record.text("shape") {
        "plane" => Surface::plane(hx, hz),
        "sphere" => Surface::sphere(radius),
        "cylinder" => Surface::cylinder(radius, hy),
        _ => Surface::cuboid([hx, hy, hz]),
    }
}
