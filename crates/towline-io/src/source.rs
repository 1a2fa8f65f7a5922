//! From a file's bytes to strict JSON text in which every character keeps its line and column.

use std::borrow::Cow;

use crate::error::{Fault, SceneError};
use crate::json::string_end;
use crate::{limits, text};

/// The text of a scene file, with its comments and trailing commas turned into spaces.
pub(crate) struct Source<'a> {
    pub(crate) name: String,
    pub(crate) text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(name: &str, bytes: &'a [u8]) -> Result<Self, SceneError> {
        if bytes.starts_with(b"glTF") {
            let cause = "is a glTF model, not a scene; name it in a Model component";
            return Err(SceneError::new(name, cause));
        }
        let text = text::decode(bytes).map_err(|lossy| {
            let place =
                line_and_column(&lossy, lossy.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
            SceneError::new(name, "is not UTF-8 or UTF-16 text; save it as UTF-8").at(place)
        })?;
        let blanks = scan(text.as_bytes()).map_err(|fault| {
            SceneError::new(name, fault.message).at(line_and_column(&text, fault.offset))
        })?;
        Ok(Self {
            name: name.to_owned(),
            text: blank_out(text, blanks),
        })
    }

    pub(crate) fn error(&self, fault: Fault) -> SceneError {
        SceneError::new(&self.name, fault.message).at(line_and_column(&self.text, fault.offset))
    }

    /// Words warnings in file order, reading the text once for all of them.
    pub(crate) fn warnings(&self, mut faults: Vec<Fault>) -> Vec<String> {
        faults.sort_by_key(|fault| fault.offset);
        let (mut offset, mut line, mut column) = (0, 1, 1);
        let locate = |fault: Fault| {
            let (lines, columns) = line_and_column(&self.text[offset..], fault.offset - offset);
            column = if lines == 1 {
                column + columns - 1
            } else {
                columns
            };
            line += lines - 1;
            offset = fault.offset;
            let warning = SceneError::new(&self.name, fault.message);
            warning.at((line, column)).to_string()
        };
        faults.into_iter().map(locate).collect()
    }
}

fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    let lines = before.bytes().filter(|&byte| byte == b'\n').count();
    (lines + 1, before[line_start..].chars().count() + 1)
}

/// One bit for each byte of the text, set where a comment or a trailing comma stands.
#[derive(Default)]
struct Blanks(Vec<u64>);

impl Blanks {
    fn add(&mut self, range: std::ops::Range<usize>) {
        self.0.resize(self.0.len().max(range.end.div_ceil(64)), 0);
        for offset in range {
            self.0[offset / 64] |= 1 << (offset % 64);
        }
    }

    fn contains(&self, offset: usize) -> bool {
        let word = self.0.get(offset / 64);
        word.is_some_and(|word| word >> (offset % 64) & 1 == 1)
    }
}

fn blank_out(text: Cow<'_, str>, blanks: Blanks) -> Cow<'_, str> {
    if blanks.0.is_empty() {
        return text;
    }
    let keep_or_blank = |(offset, c)| match c {
        '\n' => c,
        _ if blanks.contains(offset) => ' ',
        _ => c,
    };
    text.char_indices().map(keep_or_blank).collect()
}

/// Finds what strict JSON would refuse, and holds the text to the limits before any of it is
/// parsed. Other faults are left for the parser to name.
fn scan(text: &[u8]) -> Result<Blanks, Fault> {
    let mut blanks = Blanks::default();
    let (mut depth, mut values, mut keys) = (0_usize, 0, 0);
    let mut after_value = false;
    let mut open_comma = None;
    let mut next = 0;
    while let Some(&byte) = text.get(next) {
        let start = next;
        next += 1;
        match (byte, text.get(next)) {
            (b' ' | b'\t' | b'\r' | b'\n', _) => continue,
            (b'/', Some(b'/')) => {
                let rest = text[next..].iter();
                next += rest.take_while(|b| !matches!(b, b'\n' | b'\r')).count();
                blanks.add(start..next);
                continue;
            }
            (b'/', Some(b'*')) => {
                let end = text[next + 1..].windows(2).position(|pair| pair == b"*/");
                next += 3 + end.ok_or_else(|| Fault::new(start, "this comment never ends"))?;
                blanks.add(start..next);
                continue;
            }
            (b'"', _) => next = string_end(text, next),
            (b'{' | b'[', _) => {
                count(&mut depth, limits::NESTING, "levels of nesting", start)?;
                count(&mut values, limits::VALUES, "values", start)?;
                (open_comma, after_value) = (None, false);
                continue;
            }
            (b',', _) => {
                count(&mut values, limits::VALUES, "values", start)?;
                (open_comma, after_value) = (after_value.then_some(start), false);
                continue;
            }
            (b':', _) => {
                if depth == 1 {
                    count(&mut keys, limits::NODES, "entities", start)?;
                }
                (open_comma, after_value) = (None, false);
                continue;
            }
            (b'}' | b']', _) => {
                depth = depth.saturating_sub(1);
                if let Some(comma) = open_comma {
                    blanks.add(comma..comma + 1);
                }
            }
            _ => {}
        }
        (open_comma, after_value) = (None, true);
    }
    Ok(blanks)
}

/// Counts one more of something that has a limit.
#[inline(always)]
fn count(so_far: &mut usize, limit: usize, what: &str, offset: usize) -> Result<(), Fault> {
    *so_far += 1;
    if *so_far > limit {
        return Err(past_limit(limit, what, offset));
    }
    Ok(())
}

#[cold]
fn past_limit(limit: usize, what: &str, offset: usize) -> Fault {
    let cause = format!("the file has more than the limit of {limit} {what}");
    Fault::new(offset, cause)
}
