use towline::Surface;

use super::table::*;

const DOC: &str = "A shape on which paths can land.";

pub(super) const COMPONENT: Component = Component {
    // Which sizes may be zero depends on the shape.
    check: |_, _, change| match change.own {
        Some(record) => super::try_out(|scene, node| scene.set_surface(node, surface(record))),
        None => Ok(()),
    },
    ..Component::new(&SURFACE, DOC, install)
};

#[rustfmt::skip]
static SURFACE: Shape = Shape::new("Surface", &[
    Field::new("shape", Kind::Word(&["plane", "box", "sphere", "cylinder"]), Required,
        "A plane faces +Y, and a cylinder stands along Y."),
    Field::new("radius", POSITIVE, Number(1.0), "The size of a sphere or a cylinder."),
    half_extent("hx", Number(1.0)), half_extent("hy", Number(1.0)), half_extent("hz", Number(1.0)),
]);

fn install(_: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    Ok(scene.set_surface(change.node, change.own.map(surface))?)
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
