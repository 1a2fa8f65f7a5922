use super::table::*;

const DOC: &str = "How the entity is drawn.";

pub(super) const COMPONENT: Component = Component::new(&RENDERABLE, DOC, |_, _, _| Ok(()));

#[rustfmt::skip]
static RENDERABLE: Shape = Shape::new("Renderable", &[
    Field::new("shape", Kind::OpenWord(&["plane", "box", "sphere", "cylinder", "freighter-head", "freighter-car"]),
        Word("box"), "Any other word draws as a box."),
    Field::new("glbSrc", Kind::Text, Optional, "A model to draw, relative to the scene file."),
    Field::new("color", Kind::Color, Optional, "An opaque CSS colour such as \"#rrggbb\" or \"teal\", 0xRRGGBB as a number, or [r, g, b]."),
    Field::new("radius", POSITIVE, Optional, "The size of a round shape."),
    half_extent("hx", Optional), half_extent("hy", Optional), half_extent("hz", Optional),
]);
