//! Cuts an object or a list into its parts. Its syntax has been checked, so this only counts brackets.

use std::ops::Range;

/// Where each part lies: a list's items, or an object's keys and values in turn.
pub(super) fn parts(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (text, mut next) = (text.as_bytes(), 1);
    std::iter::from_fn(move || {
        let start = value_start(text, next);
        if matches!(text.get(start)?, b'}' | b']') {
            return None;
        }
        next = value_end(text, start);
        Some(start..next)
    })
}

/// Passes the spaces and separators before a value or a closing bracket.
#[inline]
pub(super) fn value_start(text: &[u8], mut next: usize) -> usize {
    while let Some(b' ' | b'\t' | b'\r' | b'\n' | b',' | b':') = text.get(next) {
        next += 1;
    }
    next
}

#[inline]
pub(super) fn value_end(text: &[u8], start: usize) -> usize {
    match text[start] {
        b'"' => string_end(text, start + 1),
        b'{' | b'[' => container_end(text, start + 1),
        _ => {
            let is_inside = |byte: &&u8| !matches!(byte, 0..=b' ' | b',' | b'}' | b']');
            start + text[start..].iter().take_while(is_inside).count()
        }
    }
}

fn container_end(text: &[u8], mut next: usize) -> usize {
    let mut depth = 1_usize;
    while let Some(&byte) = text.get(next) {
        next += 1;
        // Setting this bit makes braces of brackets.
        if byte == b'"' {
            next = string_end(text, next);
        } else if byte | 0x20 == b'{' {
            depth += 1;
        } else if byte | 0x20 == b'}' {
            depth -= 1;
            if depth == 0 {
                break;
            }
        }
    }
    next
}

/// The offset after the quote that closes a string whose contents begin at `next`. In text that
/// is not yet checked, the end of the line closes it too.
#[inline]
pub(crate) fn string_end(text: &[u8], mut next: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    loop {
        // Eight bytes at once. The lowest bit that is set marks the first of the three.
        while let Some(&chunk) = text.get(next..).and_then(|rest| rest.first_chunk()) {
            let marks = [b'"', b'\\', b'\n'].iter().fold(0, |marks, &sought| {
                let differences = u64::from_le_bytes(chunk) ^ (ONES * u64::from(sought));
                marks | differences.wrapping_sub(ONES) & !differences & (ONES << 7)
            });
            if marks != 0 {
                next += marks.trailing_zeros() as usize / 8;
                break;
            }
            next += 8;
        }
        match text.get(next) {
            None => return next,
            Some(b'"' | b'\n') => return next + 1,
            Some(b'\\') => next += 2,
            Some(_) => next += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::value::RawValue;

    use super::*;

    fn any_value(rng: &mut fastrand::Rng, depth: usize) -> String {
        const PIECES: [&str; 10] = [
            "a",
            "猫",
            "}",
            "]",
            "{",
            ",",
            ":",
            r#"\""#,
            r"\\",
            "long enough",
        ];
        let string = |rng: &mut fastrand::Rng| {
            let pieces: String = (0..rng.usize(..6))
                .map(|_| PIECES[rng.usize(..10)])
                .collect();
            format!("\"{pieces}\"")
        };
        let gap = ["", " ", "\r\n\t"][rng.usize(..3)];
        let kind = rng.usize(..if depth == 0 { 2 } else { 4 });
        let count = if kind < 2 { 0 } else { rng.usize(..4) };
        let items: Vec<_> = (0..count)
            .map(|_| match kind {
                2 => any_value(rng, depth - 1),
                _ => format!("{}{gap}:{gap}{}", string(rng), any_value(rng, depth - 1)),
            })
            .collect();
        let items = items.join(&format!("{gap},{gap}"));
        match kind {
            0 => ["null", "true", "0", "-1.5E+3"][rng.usize(..4)].to_owned(),
            1 => string(rng),
            2 => format!("[{gap}{items}{gap}]"),
            _ => format!("{{{gap}{items}{gap}}}"),
        }
    }

    #[test]
    fn the_parts_are_those_that_serde_json_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text = any_value(&mut rng, 3);
            let found: Vec<_> = match text.starts_with(['[', '{']) {
                true => parts(&text).map(|part| &text[part]).collect(),
                false => continue,
            };
            if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(&text) {
                assert_eq!(found, Vec::from_iter(items.iter().map(|item| item.get())));
                continue;
            }
            let super::super::Object(entries) = serde_json::from_str(&text).unwrap();
            assert_eq!(found.len(), 2 * entries.len());
            for (pair, (key, value)) in found.chunks(2).zip(entries) {
                assert_eq!(serde_json::from_str::<String>(pair[0]).unwrap(), key);
                assert_eq!(pair[1], value.get());
            }
        }
    }
}
