//! A model with the clips of other files, and the source that names it.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::keys::Budget;
use super::matching::{BoneMatch, Fit};
use crate::model::{Clip, Track};
use crate::{Model, ModelError};

/// In a source, this goes before each file of clips.
const MARK: &str = "|clips:";
/// What a source cannot hold as it is, and what stands for it.
const ESCAPES: [(&str, &str); 3] = [("%", "%25"), ("|", "%7C"), (";", "%3B")];
/// How many numbers a bone, a clip or a track counts for, beside its keys.
const OVERHEAD: usize = 16;

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// A model whose clips are to join another's, through [`Model::with_clips_from`].
///
/// With a path in place of the model, it prints as what it adds to that other's
/// [`source`](Model::source).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClipsFrom<S = Model> {
    /// What has the clips.
    pub source: S,
    /// Goes before each clip's name.
    pub prefix: String,
    /// Names of the source's bones, each with that of the model's bone which is to follow it.
    pub bones: Vec<(String, String)>,
}

impl<S> ClipsFrom<S> {
    /// All its clips, under their own names.
    pub fn new(source: S) -> Self {
        Self {
            source,
            prefix: String::new(),
            bones: Vec::new(),
        }
    }

    /// Puts this before each clip's name. A clip without a name gets its index after it.
    #[must_use]
    pub fn prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = prefix.into();
        self
    }

    /// Pairs a bone of the source with one of the model, beside or over what is found by itself.
    #[must_use]
    pub fn bone(mut self, of_source: impl Into<String>, of_model: impl Into<String>) -> Self {
        self.bones.push((of_source.into(), of_model.into()));
        self
    }

    /// The same prefix and bones for another source, such as the model that a path names.
    pub fn with_source<T>(&self, source: T) -> ClipsFrom<T> {
        ClipsFrom {
            source,
            prefix: self.prefix.clone(),
            bones: self.bones.clone(),
        }
    }
}

impl From<Model> for ClipsFrom {
    fn from(model: Model) -> Self {
        Self::new(model)
    }
}

impl From<&str> for ClipsFrom<String> {
    fn from(path: &str) -> Self {
        Self::new(path.to_owned())
    }
}

impl fmt::Display for ClipsFrom<String> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = |text: &str| {
            let escape = |text: String, (plain, code): &(&str, &str)| text.replace(plain, code);
            ESCAPES.iter().fold(text.to_owned(), escape)
        };
        write!(f, "{MARK}{}", escaped(&self.source))?;
        if !self.prefix.is_empty() || !self.bones.is_empty() {
            write!(f, ";{}", escaped(&self.prefix))?;
        }
        let mut bones = self.bones.iter();
        bones.try_for_each(|(own, other)| write!(f, ";{};{}", escaped(own), escaped(other)))
    }
}

impl ClipsFrom<String> {
    /// Splits a model's [`source`](Model::source) into that of its own file and those of its further clips.
    pub fn split(source: &str) -> (&str, Vec<Self>) {
        let entry = |text: &str| {
            let mut fields = text.split(';').map(|field| {
                let restore =
                    |text: String, (plain, code): &(&str, &str)| text.replace(code, plain);
                ESCAPES.iter().rev().fold(field.to_owned(), restore)
            });
            let mut entry = Self::new(fields.next().unwrap_or_default());
            entry.prefix = fields.next().unwrap_or_default();
            while let (Some(own), Some(other)) = (fields.next(), fields.next()) {
                entry.bones.push((own, other));
            }
            entry
        };
        let mut parts = source.split(MARK);
        (parts.next().unwrap_or_default(), parts.map(entry).collect())
    }
}

impl Model {
    /// A model that has the clips of others after its own, and is in every other way this one.
    ///
    /// Keys of the same skeleton are used as they are, and those of another humanoid are retargeted.
    /// That is done here, for every clip, so make the result once and share it. Its
    /// [`source`](Self::source) names all the files, for [`from_source`](Self::from_source).
    ///
    /// # Errors
    ///
    /// [`ModelError::ClipsFrom`]: a file has no clips, or neither the same skeleton nor a humanoid's; one
    /// of its `bones` does not exist; a clip's name is taken; or the keys pass 100 million numbers.
    pub fn with_clips_from(
        &self,
        files: impl IntoIterator<Item: Into<ClipsFrom>>,
    ) -> Result<Self, ModelError> {
        self.joined(&Vec::from_iter(files.into_iter().map(Into::into)))
    }

    /// Makes the model that has this [`source`](Self::source), with `load` giving each file that it names.
    ///
    /// # Errors
    ///
    /// Those of `load`, and as [`with_clips_from`](Self::with_clips_from).
    pub fn from_source(
        source: &str,
        load: &mut dyn FnMut(&str) -> Result<Self, AnyError>,
    ) -> Result<Self, AnyError> {
        let (own, entries) = ClipsFrom::split(source);
        let (model, mut files) = (load(own)?, Vec::new());
        for entry in &entries {
            files.push(entry.with_source(load(&entry.source)?));
        }
        Ok(model.joined(&files)?.with_source(source))
    }

    /// Which bone would go to which in [`with_clips_from`](Self::with_clips_from).
    ///
    /// # Errors
    ///
    /// [`ModelError::ClipsFrom`], if the skeletons cannot be matched.
    pub fn match_bones(&self, file: &ClipsFrom) -> Result<BoneMatch, ModelError> {
        let fit = Fit::of(self, file).map_err(|cause| blame(file, cause))?;
        Ok(fit.summary(&file.source))
    }

    /// About how many numbers the model holds, which is what its limits count.
    pub fn size(&self) -> usize {
        OVERHEAD * self.bones().len() + self.clips().iter().map(size_of).sum::<usize>()
    }

    fn joined(&self, files: &[ClipsFrom]) -> Result<Self, ModelError> {
        if files.is_empty() {
            return Ok(self.clone());
        }
        let (mut source, mut least) = (self.source().to_owned(), Budget::default());
        for (index, file) in files.iter().enumerate() {
            let size = self.size() * usize::from(index == 0) + OVERHEAD * self.bones().len();
            let spent = least.spend(size + file.source.size());
            spent.map_err(|cause| blame(file, cause))?;
            source += &file
                .with_source(file.source.source().to_owned())
                .to_string();
        }
        let (mut clips, mut budget) = (self.clips().to_vec(), Budget::default());
        let mut names = BTreeSet::new();
        let mut known = 0;
        for file in files {
            for clip in &clips[known..] {
                names.insert(clip.name().to_owned());
            }
            known = clips.len();
            let added = self.add_clips(file, &names, &mut clips, &mut budget);
            added.map_err(|cause| blame(file, cause))?;
        }
        let mut model = Self::new(self.bones().to_vec(), clips).map_err(|error| {
            // Only a size near the end of the range of numbers gets here.
            blame(&files[files.len() - 1], error.to_string())
        })?;
        model.extras = Arc::clone(&self.extras);
        Ok(model.with_source(source))
    }

    fn add_clips(
        &self,
        file: &ClipsFrom,
        taken: &BTreeSet<String>,
        clips: &mut Vec<Clip>,
        budget: &mut Budget,
    ) -> Result<(), String> {
        if file.source.clips().is_empty() {
            return Err("it has no clips".to_owned());
        }
        let fit = Fit::of(self, file)?;
        for (index, clip) in file.source.clips().iter().enumerate() {
            let name = match (&*file.prefix, clip.name()) {
                ("", name) => name.to_owned(),
                (prefix, _) => [prefix, &file.source.clip_label(index)].concat(),
            };
            if !name.is_empty() && taken.contains(&name) {
                return Err(format!(
                    "there is already a clip named {name:?}; give the file a \"prefix\""
                ));
            }
            budget.spend(name.len() / 8)?;
            let tracks = match &fit {
                _ if clip.refusal().is_some() => Vec::new(),
                Fit::Humanoid(pairing) => pairing.tracks(clip, budget)?,
                Fit::Same(partners) => {
                    let moved = |track: &Track| Some(track.for_bone(partners[track.bone()]?));
                    clip.tracks().iter().filter_map(moved).collect()
                }
            };
            clips.push(clip.remade(name, tracks));
        }
        Ok(())
    }
}

fn size_of(clip: &Clip) -> usize {
    let numbers = |track: &Track| OVERHEAD + track.times().len() + track.values().len();
    OVERHEAD + clip.tracks().iter().map(numbers).sum::<usize>()
}

fn blame(file: &ClipsFrom, cause: String) -> ModelError {
    ModelError::ClipsFrom {
        file: file.source.source().to_owned(),
        cause,
    }
}
