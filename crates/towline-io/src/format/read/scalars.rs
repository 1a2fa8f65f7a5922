//! Numbers, words and short vectors.

use towline::Ease;

use super::Place;
use crate::error::Fault;
use crate::format::fields::INDEX;
use crate::format::{Kind, Range, Value};
use crate::json::Json;
use crate::text::{listed, nearest_known, quoted, same_word, shortened, suggestion};

const POINT: &str = "three numbers, as in [0, 1, 0]";

pub(super) fn read(json: Json, kind: Kind, place: &Place) -> Result<Value, Fault> {
    let is_number = || json.number().is_some();
    Ok(match kind {
        Kind::Number(range) => Value::Number(number(json, range, place)?),
        Kind::Flag => Value::Flag(
            json.flag()
                .ok_or_else(|| place.mismatch(json, "true or false"))?,
        ),
        Kind::Word(words) | Kind::WordOr(words, _) => {
            Value::Text(words[choice(json, words, place)?].into())
        }
        Kind::OpenWord(words) => {
            let word = place.string(json, "a string")?;
            let known = words.iter().copied().find(|known| same_word(known, &word));
            Value::Text(known.unwrap_or(&word).into())
        }
        Kind::Ease => Value::Text(ease(json, place)?.into()),
        Kind::TextOr(_) => Value::Text(place.string(json, "a string or an object")?.into()),
        Kind::Texts => {
            let mut pairs = Vec::new();
            for (key, json) in place.entries(json)? {
                let text = place.field(&key).string(json, "a string")?.into_owned();
                pairs.push((key.into_owned(), text));
            }
            Value::Texts(pairs)
        }

        Kind::Clip | Kind::Bone if is_number() => Value::Number(number(json, INDEX, place)?),
        Kind::Clip => Value::Text(place.string(json, "a clip's name or index")?.into()),
        Kind::Bone => Value::Text(place.string(json, "a bone's name or index")?.into()),
        Kind::Scale if is_number() => Value::Numbers([number(json, Range::Any, place)?; 3].into()),
        Kind::Rotation if is_number() => Value::Number(number(json, Range::Any, place)?),
        Kind::BlendPoint if is_number() => Value::Number(number(json, Range::Any, place)?),
        Kind::BlendPoint => Value::Numbers(numbers(json, 2, "a number or [x, y]", place)?),
        Kind::Point | Kind::Scale => Value::Numbers(numbers(json, 3, POINT, place)?),
        Kind::Target => {
            let expected = "a point [x, y, z] or an object such as {\"entity\": NAME}";
            Value::Numbers(numbers(json, 3, expected, place)?)
        }
        Kind::Size => match numbers(json, 3, POINT, place)? {
            parts if parts.iter().all(|&part| part >= 0.0) => Value::Numbers(parts),
            _ => return Err(place.fault(json, "these are sizes, which cannot be negative")),
        },
        Kind::Limits => limits(json, place)?,
        Kind::AxisSet => axis_set(json, place)?,
        Kind::Direction => not_all_zero(json, numbers(json, 3, POINT, place)?, place)?,
        Kind::Rotation => {
            let expected = "a quaternion [x, y, z, w] or an angle about Z";
            not_all_zero(json, numbers(json, 4, expected, place)?, place)?
        }
        _ => Value::Text(place.string(json, "a string")?.into()),
    })
}

pub(super) fn number(json: Json, range: Range, place: &Place) -> Result<f64, Fault> {
    let size = match json.number() {
        Some(number) if number.is_finite() && range.holds(number) => return Ok(number),
        Some(number) if number.is_finite() => "",
        Some(_) => " of at most 1.8e308",
        None => return Err(place.mismatch(json, &range.expectation())),
    };
    let (written, expected) = (shortened(json.text()), range.expectation());
    let cause = format!("{written} is out of range; expected {expected}{size}");
    Err(place.fault(json, cause))
}

fn numbers(json: Json, count: usize, expected: &str, place: &Place) -> Result<Box<[f64]>, Fault> {
    if !json.is_list() {
        return Err(place.mismatch(json, expected));
    }
    let items = place.items(json)?;
    if items.len() != count {
        let cause = format!("expected {expected}, found a list of {}", items.len());
        return Err(place.fault(json, cause));
    }
    let read = |(index, item)| number(item, Range::Any, &place.item(index));
    items.into_iter().enumerate().map(read).collect()
}

fn limits(json: Json, place: &Place) -> Result<Value, Fault> {
    let limits = numbers(json, 2, "two angles in radians, as in [-1, 0.5]", place)?;
    let cause = match *limits {
        [least, most] if least > most => "the limits are in the wrong order; give [least, most]",
        [least, most] if least <= 0.0 && most >= 0.0 => return Ok(Value::Numbers(limits)),
        _ => "the limits count from the input pose, so they must include 0",
    };
    Err(place.fault(json, cause))
}

fn axis_set(json: Json, place: &Place) -> Result<Value, Fault> {
    const EXPECTED: &str = "true, false, or axes such as \"xz\"";
    if let Some(flag) = json.flag() {
        return Ok(Value::Flag(flag));
    }
    let letters = place.string(json, EXPECTED)?.to_ascii_lowercase();
    match letters.chars().all(|letter| "xyz".contains(letter)) {
        true => Ok(Value::Text(letters.into())),
        false => Err(place.mismatch(json, EXPECTED)),
    }
}

fn not_all_zero(json: Json, numbers: Box<[f64]>, place: &Place) -> Result<Value, Fault> {
    if numbers.iter().all(|&number| number == 0.0) {
        return Err(place.fault(json, "the numbers are all zero, which gives no direction"));
    }
    Ok(Value::Numbers(numbers))
}

/// Which of `words` the value is.
pub(super) fn choice(json: Json, words: &[&'static str], place: &Place) -> Result<usize, Fault> {
    let word = place.string(json, "a string")?;
    // An axis's minus is not a separator, and its plus may be left out.
    let is_meant = |known: &&str| {
        let unsigned = |word| str::trim_start_matches(word, '+');
        known.starts_with('-') == word.starts_with('-')
            && same_word(unsigned(known), unsigned(&word))
    };
    words.iter().position(is_meant).ok_or_else(|| {
        let known = listed(words.iter().copied());
        let hint = suggestion(&word, words.iter().copied());
        let cause = format!("{} is unknown, and not one of {known}{hint}", quoted(&word));
        place.fault(json, cause)
    })
}

fn ease(json: Json, place: &Place) -> Result<&'static str, Fault> {
    let word = place.string(json, "an easing's name")?;
    let names = || Ease::ALL.iter().map(|ease| ease.name());
    names().find(|name| same_word(name, &word)).ok_or_else(|| {
        let hint = nearest_known(&word, names());
        place.fault(json, format!("unknown easing {}{hint}", quoted(&word)))
    })
}

/// The name of an entity to spawn.
pub(super) fn new_name(json: Json, place: &Place) -> Result<Box<str>, Fault> {
    let name = place.string(json, "an entity's name")?;
    if name.starts_with('$') {
        return Err(place.fault(json, "an entity's name cannot start with $"));
    }
    Ok(name.into())
}
