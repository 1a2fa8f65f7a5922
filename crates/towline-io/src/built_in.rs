//! The example scenes, which are compiled in so that they open from any folder.

macro_rules! scenes {
    ($($name:literal),*) => {
        const NAMES: &[&str] = &[$($name),*];
        const TEXTS: &[&str] = &[$(include_str!(concat!("../scenes/", $name, ".json"))),*];
    };
}

scenes!(
    "convoy", "frog", "ship", "docking", "knight", "sentry", "parade", "railway", "chase", "stairs"
);

/// The names that [`Stage::open`](crate::Stage::open) knows without a file.
pub fn built_in_scenes() -> &'static [&'static str] {
    NAMES
}

/// The text of one of the [`built_in_scenes`], named in any letter case.
pub fn built_in_scene(name: &str) -> Option<&'static str> {
    let place = NAMES
        .iter()
        .position(|known| known.eq_ignore_ascii_case(name))?;
    Some(TEXTS[place])
}
