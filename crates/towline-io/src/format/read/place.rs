//! The way from the top of the file to a value, worded only when something is wrong.

use std::borrow::Cow;
use std::fmt;

use crate::error::Fault;
use crate::json::{Entries, Json};
use crate::text::{quoted, same_word, shortened};

#[derive(Clone, Copy)]
pub(in crate::format) struct Place<'a> {
    step: Step<'a>,
    /// The entity that the value is about.
    subject: Option<&'a str>,
    /// Whether required fields may be left out.
    pub(super) is_patch: bool,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Entity(&'a str),
    Section(&'a str),
    Field(&'a Place<'a>, &'a str),
    Item(&'a Place<'a>, usize),
    /// A command, now that its node is known.
    About(&'a Place<'a>),
}

impl<'a> Place<'a> {
    pub(in crate::format) fn entity(name: &'a str) -> Self {
        Self::new(Step::Entity(name), Some(name))
    }

    pub(in crate::format) fn section(key: &'a str) -> Self {
        Self::new(Step::Section(key), None)
    }

    fn new(step: Step<'a>, subject: Option<&'a str>) -> Self {
        Self {
            step,
            subject,
            is_patch: false,
        }
    }

    pub(in crate::format) fn item(&'a self, index: usize) -> Self {
        Self {
            step: Step::Item(self, index),
            ..*self
        }
    }

    pub(in crate::format) fn patch(&self, is_patch: bool) -> Self {
        Self { is_patch, ..*self }
    }

    pub(super) fn field(&'a self, key: &'a str) -> Self {
        Self {
            step: Step::Field(self, key),
            ..*self
        }
    }

    pub(super) fn about(&'a self, subject: &'a str) -> Self {
        Self::new(Step::About(self), Some(subject))
    }

    /// Components and commands always have one.
    pub(super) fn subject(&self) -> &'a str {
        self.subject.unwrap_or_default()
    }

    pub(super) fn has_subject(&self) -> bool {
        self.subject.is_some()
    }

    pub(super) fn located(&self, json: Json) -> Fault {
        Fault::new(json.offset, self)
    }

    pub(in crate::format) fn fault(&self, json: Json, cause: impl fmt::Display) -> Fault {
        Fault::new(json.offset, format_args!("{self}: {cause}"))
    }

    pub(super) fn mismatch(&self, json: Json, expected: &str) -> Fault {
        let found = json.described();
        self.fault(json, format_args!("expected {expected}, found {found}"))
    }

    pub(in crate::format) fn placed<T>(&self, outcome: Result<T, Fault>) -> Result<T, Fault> {
        outcome.map_err(|fault| Fault::new(fault.offset, format_args!("{self}: {}", fault.message)))
    }

    pub(super) fn string<'j>(&self, json: Json<'j>, expected: &str) -> Result<Cow<'j, str>, Fault> {
        if !json.is_string() {
            return Err(self.mismatch(json, expected));
        }
        self.placed(json.string())
    }

    pub(in crate::format) fn items<'j>(&self, json: Json<'j>) -> Result<Vec<Json<'j>>, Fault> {
        if !json.is_list() {
            return Err(self.mismatch(json, "a list"));
        }
        Ok(json.parts().collect())
    }

    pub(in crate::format) fn entries<'j>(&self, json: Json<'j>) -> Result<Entries<'j>, Fault> {
        if !json.is_object() {
            return Err(self.mismatch(json, "an object"));
        }
        self.placed(json.entries())
    }

    /// Removes the entry that stands at this place, under `name` in any spelling. Null is none.
    pub(in crate::format) fn take<'j>(
        &self,
        entries: &mut Entries<'j>,
        name: &str,
    ) -> Result<Option<Json<'j>>, Fault> {
        let mut found = entries.extract_if(.., |(key, _)| same_word(key, name));
        match (found.next(), found.next()) {
            (first, None) => Ok(first.map(|(_, json)| json).filter(|json| !json.is_null())),
            (_, Some((_, again))) => Err(self.fault(again, "a duplicate: this is given twice")),
        }
    }

    fn names_an_entity(&self) -> bool {
        match self.step {
            Step::About(outer) => outer.subject != self.subject,
            step => matches!(step, Step::Entity(_)),
        }
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.step {
            Step::Entity(name) => write!(f, "entity {}", quoted(name)),
            Step::Section(key) => f.write_str(key),
            Step::Item(outer, index) => write!(f, "{outer}[{index}]"),
            Step::About(outer) if outer.subject == self.subject => outer.fmt(f),
            Step::About(outer) => write!(f, "{outer} for {}", quoted(self.subject())),
            Step::Field(outer, key) => {
                // A component's name says enough without `components.` before it.
                let outer = match outer.step {
                    Step::Field(entity, key)
                        if entity.names_an_entity() && same_word(key, "components") =>
                    {
                        entity
                    }
                    _ => outer,
                };
                let joint = if outer.names_an_entity() { ", " } else { "." };
                write!(f, "{outer}{joint}{}", shortened(key))
            }
        }
    }
}
