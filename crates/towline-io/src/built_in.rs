//! The example scenes, which are compiled in so that they open from any folder.

/// The names that [`Stage::open`](crate::Stage::open) knows without a file.
pub const BUILT_IN_SCENES: [&str; 5] = ["convoy", "frog", "ship", "docking", "knight"];

const TEXTS: [&str; BUILT_IN_SCENES.len()] = [
    include_str!("../scenes/convoy.json"),
    include_str!("../scenes/frog.json"),
    include_str!("../scenes/ship.json"),
    include_str!("../scenes/docking.json"),
    include_str!("../scenes/knight.json"),
];

/// The text of one of the [`BUILT_IN_SCENES`], named in any letter case.
pub fn built_in_scene(name: &str) -> Option<&'static str> {
    let place = BUILT_IN_SCENES
        .iter()
        .position(|known| known.eq_ignore_ascii_case(name))?;
    Some(TEXTS[place])
}
