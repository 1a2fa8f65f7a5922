//! Users' words: decoding them, comparing them loosely, suggesting the nearest and showing them safely.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The most characters of a name that a message repeats.
const QUOTED_CHARS: usize = 80;

/// A file's text, from UTF-8 or UTF-16, without its byte-order mark.
///
/// # Errors
///
/// Some bytes are neither. The error is the text with U+FFFD in their place.
///
/// ```
/// assert_eq!(towline_io::text::decode(b"\xff\xfeh\0i\0").unwrap(), "hi");
/// assert_eq!(towline_io::text::decode(b"B\xe4ck").unwrap_err(), "B\u{fffd}ck");
/// ```
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Cow<'_, str>> {
    // A mark overrules this. Without one, UTF-16 is known by two ASCII characters, as in RFC 4627.
    let unmarked = match bytes {
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((unmarked, 0));
    // `Encoding::decode` would put 200 kB of other encodings into the WebAssembly module.
    let (text, is_broken) = match &bytes[mark..] {
        bytes if encoding == UTF_16LE => utf16(bytes, u16::from_le_bytes),
        bytes if encoding == UTF_16BE => utf16(bytes, u16::from_be_bytes),
        bytes => {
            let text = String::from_utf8_lossy(bytes);
            let is_broken = matches!(text, Cow::Owned(_));
            (text, is_broken)
        }
    };
    // Some tools add a mark to a text that has one.
    let text = match text.strip_prefix('\u{feff}') {
        Some(rest) => rest.trim_start_matches('\u{feff}').to_owned().into(),
        None => text,
    };
    if is_broken { Err(text) } else { Ok(text) }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (Cow<'_, str>, bool) {
    let (pairs, rest) = bytes.as_chunks();
    // An odd byte at the end is broken as half a surrogate pair is.
    let odd = rest.iter().map(|_| 0xd800);
    let units = Vec::from_iter(pairs.iter().copied().map(unit).chain(odd));
    match String::from_utf16(&units) {
        Ok(text) => (text.into(), false),
        Err(_) => (String::from_utf16_lossy(&units).into(), true),
    }
}

/// Whether a terminal would obey `c` rather than show it: a control code, a line or paragraph
/// separator, or a change of writing direction.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with every [unprintable](is_unprintable) character written as an escape.
///
/// ```
/// assert_eq!(towline_io::text::printable("Bäck\x1b[2J"), r"Bäck\u{1b}[2J");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unprintable(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

pub(crate) fn shortened(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", shortened(name))
}

fn folded(word: &str) -> impl Iterator<Item = char> {
    word.chars()
        .filter(|c| !matches!(c, '_' | '-' | ' '))
        .map(|c| c.to_ascii_lowercase())
}

/// Whether two words differ only in letter case and separators, as `snapPosition` and
/// `snap_position` do.
pub(crate) fn same_word(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

/// The known word with the fewest edits to `word`, and whether that is few enough for a typo.
pub(crate) fn nearest<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<(&'a str, bool)> {
    let fold = |word| folded(word).take(QUOTED_CHARS).collect::<String>();
    let word = fold(word);
    let scored = known.into_iter().map(|candidate| {
        let folded = folded(candidate).take(QUOTED_CHARS).collect::<String>();
        // A word cut short, or run on, is as good as a typo.
        let is_part =
            word.len().min(folded.len()) >= 4 && (folded.contains(&word) || word.contains(&folded));
        let edits = strsim::osa_distance(&word, &folded);
        let is_typo = is_part || edits <= (word.chars().count() / 3).max(1);
        (!is_typo, edits, candidate)
    });
    let (is_far, _, best) = scored.min()?;
    Some((best, !is_far))
}

/// `; did you mean "x"?` if a known word is a typo away, and otherwise nothing.
pub(crate) fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(word, known) {
        Some((best, true)) => format!("; did you mean {}?", quoted(best)),
        _ => String::new(),
    }
}

/// Like [`suggestion`], for a closed set of words, where even a distant one helps.
pub(crate) fn nearest_known<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(word, known) {
        Some((best, true)) => format!("; did you mean {}?", quoted(best)),
        Some((best, false)) => format!("; the nearest known name is {}", quoted(best)),
        None => String::new(),
    }
}

/// Up to twenty names, quoted, with commas between.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(20).map(quoted).collect();
    if names.next().is_some() {
        shown.push("…".to_owned());
    }
    shown.join(", ")
}
