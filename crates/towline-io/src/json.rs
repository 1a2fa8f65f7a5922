//! JSON values that are parsed one level at a time and know where in the file they stand.
//!
//! A tree of a million entities is never built, a repeated key is not lost, and another
//! system's data passes through with every digit it had.

mod cursor;
mod split;

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::Fault;
use crate::text::{quoted, shortened};
pub(crate) use cursor::Unread;
pub(crate) use split::string_end;

#[derive(Clone, Copy)]
pub(crate) struct Json<'a> {
    /// One whole value, whose syntax has been checked.
    text: &'a str,
    /// Where the value starts in the file's text.
    pub(crate) offset: usize,
}

pub(crate) type Entries<'a> = Vec<(Cow<'a, str>, Json<'a>)>;

impl<'a> Json<'a> {
    /// Checks the syntax of a whole file and finds its entries, in one pass. If that fails,
    /// [`parse`](Self::parse) and [`entries`](Self::entries) say why.
    pub(crate) fn parse_entries(text: &'a str) -> Option<Entries<'a>> {
        Self { text, offset: 0 }.entries().ok()
    }

    /// Checks the syntax of a whole file.
    pub(crate) fn parse(text: &'a str) -> Result<Self, Fault> {
        if text.trim().is_empty() {
            return Err(Fault::new(0, "is empty; a scene is a JSON object"));
        }
        match serde_json::from_str::<&RawValue>(text) {
            Ok(raw) => Ok(Self {
                text: raw.get(),
                offset: distance(text, raw.get()),
            }),
            Err(error) => {
                let mut fault = fault_in(text, 0, &error);
                fault.message.insert_str(0, "broken JSON: ");
                fault.message.push_str(syntax_hint(text, fault.offset));
                Err(fault)
            }
        }
    }

    /// A value that stands in no file.
    pub(crate) fn detached(raw: &'a RawValue) -> Self {
        let text = raw.get();
        Self { text, offset: 0 }
    }

    pub(crate) fn inner(self, raw: &'a RawValue) -> Self {
        self.part(raw.get())
    }

    fn part(self, text: &'a str) -> Self {
        let offset = self.offset + distance(self.text, text);
        Self { text, offset }
    }

    /// A list's items, or an object's keys and values in turn.
    pub(crate) fn parts(self) -> impl Iterator<Item = Self> {
        split::parts(self.text).map(move |part| self.part(&self.text[part]))
    }

    /// The value as it is written.
    pub(crate) fn text(self) -> &'a str {
        self.text
    }

    pub(crate) fn to_raw(self) -> Result<Box<RawValue>, Fault> {
        self.read()
    }

    pub(crate) fn is_null(self) -> bool {
        self.text.starts_with('n')
    }

    pub(crate) fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    pub(crate) fn is_list(self) -> bool {
        self.text.starts_with('[')
    }

    pub(crate) fn is_string(self) -> bool {
        self.text.starts_with('"')
    }

    pub(crate) fn flag(self) -> Option<bool> {
        self.text.parse().ok()
    }

    /// Infinite if the number is too large for an `f64`.
    pub(crate) fn number(self) -> Option<f64> {
        self.text.parse().ok()
    }

    pub(crate) fn read<T: Deserialize<'a>>(self) -> Result<T, Fault> {
        let text = self.text;
        serde_json::from_str(text).map_err(|error| fault_in(text, self.offset, &error))
    }

    pub(crate) fn string(self) -> Result<Cow<'a, str>, Fault> {
        match self.plain_string() {
            Some(text) => Ok(text.into()),
            None => self.read().map(|Text(text)| text),
        }
    }

    /// The contents of a string that has no escapes.
    fn plain_string(self) -> Option<&'a str> {
        let contents = self.text.strip_prefix('"')?.strip_suffix('"')?;
        (!has_escape(contents)).then_some(contents)
    }

    /// An object's entries in file order, repeated keys included.
    pub(crate) fn entries(self) -> Result<Entries<'a>, Fault> {
        let Object(entries) = self.read()?;
        let placed = entries.into_iter().map(|(key, raw)| (key, self.inner(raw)));
        Ok(placed.collect())
    }

    /// The entries of an object with no escape anywhere in it, without parsing it again.
    pub(crate) fn plain_entries(self) -> Option<impl Iterator<Item = (Cow<'a, str>, Self)>> {
        let is_plain = self.is_object() && !has_escape(self.text);
        let mut parts = is_plain.then(|| self.parts())?;
        Some(std::iter::from_fn(move || {
            let key = parts.next()?.text;
            Some((key[1..key.len() - 1].into(), parts.next()?))
        }))
    }

    /// The value as a message would name it.
    pub(crate) fn described(self) -> String {
        if self.is_object() {
            "an object".to_owned()
        } else if self.is_list() {
            "a list".to_owned()
        } else if let Ok(text) = self.string() {
            format!("the string {}", quoted(&text))
        } else {
            shortened(self.text).into_owned()
        }
    }
}

/// Does not stop at the first, so that the loop compiles to vector code.
fn has_escape(text: &str) -> bool {
    text.bytes()
        .fold(false, |found, byte| found | (byte == b'\\'))
}

/// How far into `outer` its own slice `inner` starts.
fn distance(outer: &str, inner: &str) -> usize {
    inner.as_ptr().addr() - outer.as_ptr().addr()
}

/// Restates an error of serde_json, which counts lines and bytes from the start of `text`.
fn fault_in(text: &str, text_offset: usize, error: &serde_json::Error) -> Fault {
    let lines_before = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let line_start: usize = lines_before.map(str::len).sum();
    let offset = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    Fault::new(text_offset + offset, cause_of(error))
}

/// An error of serde_json without its line and column.
fn cause_of(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(cause, _)| cause);
    cause.replace("EOF while parsing", "the file ends inside")
}

/// Names the habits of JavaScript, Python and word processors that JSON does not share.
fn syntax_hint(text: &str, offset: usize) -> &'static str {
    let rest = &text[offset..];
    let starts_with_any = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
    if starts_with_any(&["'", "“", "”", "‘"]) {
        " (strings take plain double quotes)"
    } else if starts_with_any(&["NaN", "Infinity", "inf"]) {
        " (numbers must be finite)"
    } else if starts_with_any(&["True", "False", "None", "TRUE", "FALSE"]) {
        " (write true, false or null)"
    } else if rest.starts_with("```") {
        " (remove the Markdown fence)"
    } else if rest.starts_with('\u{a0}') {
        " (this is a no-break space)"
    } else {
        ""
    }
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

struct Object<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(key), value)) = map.next_entry()? {
            self.0.push((key, value));
        }
        Ok(self)
    }
}
