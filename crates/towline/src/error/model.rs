/// How many clips an error lists before it only counts them.
const CLIPS_LISTED: usize = 40;

/// Why a model could not be made, or a clip could not be sampled or played.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A bone has a parent that does not exist, is its own ancestor, or has an unusable pose.
    #[error("node {}: {cause}", label(*index, name))]
    BadBone {
        /// The bone's place in the model.
        index: usize,
        /// Its name, which may be empty.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A clip is malformed, or its keys could not be read.
    #[error("clip {}: {cause}", label(*index, name))]
    BadClip {
        /// The clip's place in the model.
        index: usize,
        /// Its name, which may be empty.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A skin is malformed, or could not be read. It holds the place and the cause.
    #[error("{0}")]
    BadSkin(String),
    /// The model has no such clip.
    #[error("the model has no clip {asked}; {}", list(known))]
    UnknownClip {
        /// The index, or the name in quotes.
        asked: String,
        /// The names of the clips that it has, by index.
        known: Vec<String>,
    },
    /// The model has no bone of this name.
    #[error("the model has no bone {0:?}")]
    UnknownBone(String),
    /// Nothing plays on this layer.
    #[error("nothing plays on layer {0}")]
    EmptyLayer(u32),
    /// The clips at these two places in a blend's list are at one point.
    #[error("clips[{0}] and clips[{1}] of the blend are at the same point; move one")]
    SameBlendPoint(usize, usize),
    /// A point was given for a layer on which one clip plays.
    #[error("layer {0} plays one clip, and only a blend has an \"at\"")]
    NotABlend(u32),
    /// A mask or a buffer was made for another model.
    #[error("{what} is for {length} bones, but the model has {bones}")]
    WrongLength {
        /// Which it is.
        what: &'static str,
        /// How many bones it is for.
        length: usize,
        /// How many the model has.
        bones: usize,
    },
    /// A time, speed, weight or fade is out of range.
    #[error("{field} must be {expected}, not {value:?}")]
    BadNumber {
        /// Which number it is.
        field: &'static str,
        /// What would do.
        expected: &'static str,
        /// What was given.
        value: f64,
    },
    /// A marker is before the start or past the end of its clip.
    #[error("the time {time:?} is outside the clip, which lasts {:?} seconds", *duration as f32)]
    OutsideClip {
        /// The marker's time.
        time: f64,
        /// The clip's length.
        duration: f64,
    },
    /// The clips of another file cannot join the model's.
    #[error("clips from {}: {cause}", if file.is_empty() { "a model".to_owned() } else { format!("{file:?}") })]
    ClipsFrom {
        /// The source of the model that has the clips, which may be empty.
        file: String,
        /// What could not be matched, or what else is wrong.
        cause: String,
    },
    /// A list of humanoid bones is wrong.
    #[error("the humanoid's bone {0}")]
    BadHumanoid(String),
}

fn label(index: usize, name: &str) -> String {
    if name.is_empty() {
        index.to_string()
    } else {
        format!("{index} {name:?}")
    }
}

fn list(clips: &[String]) -> String {
    if clips.is_empty() {
        return "it has no clips".to_owned();
    }
    let shown = clips.iter().take(CLIPS_LISTED).enumerate();
    let labels: Vec<_> = shown.map(|(index, name)| label(index, name)).collect();
    match clips.len() - labels.len() {
        0 => format!("it has {}", labels.join(", ")),
        more => format!("it has {} and {more} more", labels.join(", ")),
    }
}
