//! The scene format as data. One table, in `components` and `ops`, drives the reader, its
//! suggestions, the defaults and the JSON Schema.

mod call;
mod color;
mod commands;
mod document;
mod entities;
pub(crate) mod fields;
mod mentions;
mod moving;
mod ops;
mod read;
mod schema;
mod state;
mod suffixes;
mod tokens;
mod value;

pub(crate) use call::Call;
pub(crate) use commands::FileCommand;
pub(crate) use document::Outline;
pub(crate) use entities::EntityText;
pub(crate) use fields::ENTITY;
pub(crate) use mentions::Mentions;
pub(crate) use moving::Moves;
pub(crate) use ops::{Action, Op};
pub use schema::schema;
pub(crate) use state::{Clock, STATE_VERSION, State, StoredMember};
pub use tokens::Token;
pub(crate) use tokens::read_tokens;
pub(crate) use value::{NewNames, Record, Value, about_z, unit};

use crate::text::same_word;

/// A kind of JSON object: a component, a command, or a part of one.
#[derive(Debug)]
pub(crate) struct Shape {
    pub(crate) name: &'static str,
    pub(crate) fields: &'static [Field],
    /// Two groups of fields that say the same thing, of which an object may use only one.
    rivals: [&'static [&'static str]; 2],
    /// What must hold of several fields together. It is told whether the object is a patch.
    rule: fn(&Record, bool) -> Result<(), String>,
}

impl Shape {
    pub(crate) const fn new(name: &'static str, fields: &'static [Field]) -> Self {
        let rivals: [&[&str]; 2] = [&[], &[]];
        Self {
            name,
            fields,
            rivals,
            rule: |_, _| Ok(()),
        }
    }

    pub(crate) const fn either(
        mut self,
        a: &'static [&'static str],
        b: &'static [&'static str],
    ) -> Self {
        self.rivals = [a, b];
        self
    }

    pub(crate) const fn ruled_by(mut self, rule: fn(&Record, bool) -> Result<(), String>) -> Self {
        self.rule = rule;
        self
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name == name)
    }

    /// The field that `key` names, in any letter case.
    pub(crate) fn find(&self, key: &str) -> Option<&'static Field> {
        let exact = self.fields.iter().find(|field| field.is_called(key));
        let is_named = |field: &&Field| field.names().any(|name| same_word(name, key));
        exact.or_else(|| self.fields.iter().find(is_named))
    }

    fn rivals_of(&self, name: &str) -> &'static [&'static str] {
        match self.rivals {
            [a, b] if a.contains(&name) => b,
            [a, b] if b.contains(&name) => a,
            _ => &[],
        }
    }
}

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) name: &'static str,
    alias: Option<&'static str>,
    pub(crate) kind: Kind,
    absent: Absent,
    doc: &'static str,
    /// Whether an old file may hold another system's data under its name.
    pub(crate) is_newer: bool,
}

impl Field {
    pub(crate) const fn new(
        name: &'static str,
        kind: Kind,
        absent: Absent,
        doc: &'static str,
    ) -> Self {
        Self {
            name,
            alias: None,
            is_newer: false,
            kind,
            absent,
            doc,
        }
    }

    pub(crate) const fn or(mut self, alias: &'static str) -> Self {
        self.alias = Some(alias);
        self
    }

    /// Names are short and many have the same length, so this is quicker than a call to compare them.
    #[inline]
    fn is_called(&self, name: &str) -> bool {
        self.name.len() == name.len() && self.name.bytes().zip(name.bytes()).all(|(a, b)| a == b)
    }

    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.alias)
    }
}

/// What leaving a field out means.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Absent {
    Required,
    Optional,
    Number(f64),
    Flag(bool),
    Word(&'static str),
}

/// What a field may hold.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    Number(Range),
    Flag,
    Text,
    /// One of these words, in any letter case.
    Word(&'static [&'static str]),
    /// One of these words in any letter case, or any other text.
    OpenWord(&'static [&'static str]),
    Ease,
    Color,
    /// A clip's name or index.
    Clip,
    /// A bone's name or index.
    Bone,
    /// One of these words, or an object.
    WordOr(&'static [&'static str], &'static Shape),
    /// Any text, or an object.
    TextOr(&'static Shape),
    /// An object of the user's own keys, each with a text.
    Texts,
    /// `[x, y, z]`.
    Point,
    /// Three numbers that are not negative.
    Size,
    /// A point other than the origin.
    Direction,
    /// A point, or one number for all three axes.
    Scale,
    /// `[x, y, z, w]`, or an angle about Z.
    Rotation,
    /// A number, or `[x, y]`.
    BlendPoint,
    /// `[least, most]`, with zero between them.
    Limits,
    /// True, false, or some of the letters x, y and z.
    AxisSet,
    /// A point, or an object that names an entity.
    Target,
    /// The name of an entity that must be in the file.
    Entity,
    /// The name of an entity that must be in the file, or null.
    EntityOrNull,
    /// The name of an entity whose absence is only a warning.
    LooseEntity,
    /// The name of one of the subject's paths, and how much a wrong one matters.
    PathName(Severity),
    Object(&'static Shape),
    /// An object whose fields, at any depth, may all be left out.
    Patch(&'static Shape),
    List(&'static Kind),
    /// One object, or a list of them.
    Several(&'static Shape),
    /// An object whose keys are the user's own.
    Named(&'static Shape),
    /// A handler's command.
    Command,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Range {
    Any,
    Positive,
    NotNegative,
    Share,
    Whole(u64, u64),
}

impl Range {
    fn holds(self, number: f64) -> bool {
        match self {
            Self::Any => true,
            Self::Positive => number > 0.0,
            Self::NotNegative => number >= 0.0,
            Self::Share => (0.0..=1.0).contains(&number),
            Self::Whole(low, high) => {
                number.fract() == 0.0 && (low as f64..=high as f64).contains(&number)
            }
        }
    }

    fn expectation(self) -> String {
        match self {
            Self::Any => "a number".to_owned(),
            Self::Positive => "a positive number".to_owned(),
            Self::NotNegative => "a number that is not negative".to_owned(),
            Self::Share => "a number from 0 to 1".to_owned(),
            Self::Whole(low, high) => format!("a whole number from {low} to {high}"),
        }
    }
}
