//! Mutation that keeps JSON well formed, so that inputs get past the parser to the checks behind it.

use serde_json::{Value, json};
use towline::math::Rng;

/// Changes a value or two of a JSON input. Other inputs, and one in four, get libFuzzer's mutation.
pub fn mutate_json(bytes: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    if !seed.is_multiple_of(4)
        && let Ok(mut document) = serde_json::from_slice::<Value>(&bytes[..size])
    {
        let rng = &mut Rng::new(seed.into());
        for _ in 0..=below(rng, 2) {
            let donor = any_part(&mut document, rng).clone();
            change(any_part(&mut document, rng), donor, rng);
        }
        let text = document.to_string();
        if text.len() <= most {
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(bytes, size, most)
}

fn below(rng: &mut Rng, count: usize) -> usize {
    (rng.next_f64() * count as f64) as usize
}

/// Walks down at random, and mostly all the way to a leaf.
fn any_part<'a>(value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    let count = match value {
        Value::Array(items) => items.len(),
        Value::Object(fields) => fields.len(),
        _ => 0,
    };
    if count == 0 || below(rng, 12) == 0 {
        return value;
    }
    let index = below(rng, count);
    let child = match value {
        Value::Object(fields) => fields.values_mut().nth(index),
        list => list.get_mut(index),
    };
    any_part(child.expect("an index below the count"), rng)
}

fn change(value: &mut Value, donor: Value, rng: &mut Rng) {
    match (value, donor, below(rng, 8)) {
        (value, _, 0) => *value = Value::Null,
        (Value::Bool(flag), ..) => *flag = !*flag,
        (value @ Value::Number(_), _, 1..=3) => *value = json!(below(rng, 12)),
        (value @ Value::Number(_), _, 4) => {
            let nudge = [-1, 1, 1 << 32][below(rng, 3)];
            *value = json!(value.as_i64().unwrap_or(0).wrapping_add(nudge));
        }
        (value @ (Value::Number(_) | Value::Null), _, 5..=6) => *value = edge_number(rng),
        (Value::String(text), _, 1) => text.push_str("\u{1b}[2J"),
        (Value::Array(items), _, 1..=3) if !items.is_empty() => {
            items.remove(below(rng, items.len()));
        }
        (Value::Array(items), _, 4..=6) if !items.is_empty() => {
            let copy = items[below(rng, items.len())].clone();
            items.insert(below(rng, items.len() + 1), copy);
        }
        (Value::Object(fields), Value::Object(more), _) => fields.extend(more),
        (Value::Object(fields), _, 1..=6) => fields.retain(|_, _| below(rng, 4) > 0),
        (value, donor, _) => *value = donor,
    }
}

fn edge_number(rng: &mut Rng) -> Value {
    let whole = [
        255,
        65_536,
        1 << 31,
        (1 << 32) - 2,
        (1 << 32) - 1,
        1 << 53,
        u64::MAX - 1,
        u64::MAX,
    ];
    let real = [
        -1.0,
        0.5,
        5e-324,
        1e-160,
        1e-9,
        1e17,
        1e160,
        f64::MAX,
        f64::MIN,
    ];
    match below(rng, 2) {
        0 => json!(whole[below(rng, whole.len())]),
        _ => json!(real[below(rng, real.len())]),
    }
}
