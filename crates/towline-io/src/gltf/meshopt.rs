//! Buffer views compressed by `EXT_meshopt_compression` or `KHR_meshopt_compression`.

// Why optimesh: it decodes both versions of the vertex codec in safe Rust and pins nothing.
// `meshopt-rs` knows only the first version, and `meshoptimizer-rs` pins exact versions of libm and
// rayon, which would bind our users too.

use std::collections::HashMap;

use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::buffers::Buffers;
use super::member;
use super::schema::{Document, Packed, View};
use crate::text::quoted;

pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// The most that the views with a model's keys may unpack to.
const MOST_BYTES: usize = 400_000_000;
/// No codec does better: two bits stand for one byte of each of 256 elements.
const BEST_RATIO: usize = 1024;

/// The views that have been decoded, or why they cannot be. Each is tried once.
#[derive(Default)]
pub(super) struct Unpacked {
    views: HashMap<usize, Result<Vec<u8>, String>>,
    bytes: usize,
}

impl Unpacked {
    pub(super) fn get(&self, view: usize) -> Option<&[u8]> {
        self.views.get(&view)?.as_deref().ok()
    }
}

impl Buffers<'_> {
    /// Decodes a view, if it is compressed and has no plain bytes to fall back on.
    pub(super) fn unpack(&mut self, index: usize) -> Result<(), String> {
        if let Some(view) = self.document.buffer_views.get(index)
            && let Some(json) = packing(view)
            && self.is_missing(view.buffer.0)
            && !self.unpacked.views.contains_key(&index)
        {
            let outcome = self.decode(view, json);
            self.unpacked.views.insert(index, outcome);
        }
        match self.unpacked.views.get(&index) {
            Some(Err(cause)) => Err(format!(
                "its meshopt-compressed keys in buffer view {index} cannot be read: {cause}"
            )),
            _ => Ok(()),
        }
    }

    fn decode(&mut self, view: &View, json: &str) -> Result<Vec<u8>, String> {
        let packed: Packed = serde_json::from_str(json)
            .map_err(|error| format!("its extension is malformed: {error}"))?;
        let codec = Codec::of(&packed)?;
        let room = MOST_BYTES - self.unpacked.bytes;
        let range = check_sizes(self.document, view, &packed, room)?;
        let source = self.read(packed.buffer.0, range)?;
        let outcome = codec.decode(&source, packed.count.0, packed.byte_stride.0);
        self.unpacked.bytes += view.byte_length.0;
        outcome
    }
}

fn packing(view: &View) -> Option<&str> {
    MESHOPT
        .iter()
        .find_map(|&name| Some(view.extensions.0.get(name)?.get()))
}

/// Gives the range of the compressed bytes.
fn check_sizes(
    document: &Document,
    view: &View,
    packed: &Packed,
    room: usize,
) -> Result<std::ops::Range<usize>, String> {
    let (count, stride, length) = (packed.count.0, packed.byte_stride.0, view.byte_length.0);
    if count.checked_mul(stride) != Some(length) {
        return Err(format!(
            "{count} elements of {stride} bytes are not its {length} bytes"
        ));
    }
    if length > room {
        return Err(format!(
            "its {length} bytes take the model past the limit of {MOST_BYTES}"
        ));
    }
    let (start, stored) = (packed.byte_offset.0, packed.byte_length.0);
    if length / BEST_RATIO > stored {
        return Err(format!("{stored} bytes cannot unpack to {length}"));
    }
    let index = packed.buffer.0;
    let declared = member(&document.buffers, "buffer", index)?.byte_length.0;
    match start.checked_add(stored) {
        Some(end) if end <= declared => Ok(start..end),
        _ => Err(format!(
            "it ends past the {declared} bytes of buffer {index}"
        )),
    }
}

enum Codec {
    Attributes(fn(&mut [u8])),
    Triangles,
    Indices,
}

/// Runs a filter over little-endian numbers of one type.
macro_rules! filter {
    ($filter:ident, $number:ty) => {
        |bytes: &mut [u8]| {
            let (words, _) = bytes.as_chunks_mut();
            let mut numbers = Vec::from_iter(words.iter().copied().map(<$number>::from_le_bytes));
            vertexfilter::$filter(&mut numbers);
            for (word, number) in words.iter_mut().zip(numbers) {
                *word = number.to_le_bytes();
            }
        }
    };
}

impl Codec {
    fn of(packed: &Packed) -> Result<Self, String> {
        let (mode, filter) = (&packed.mode, packed.filter.as_deref().unwrap_or("NONE"));
        let (stride, count) = (packed.byte_stride.0, packed.count.0);
        let is_of_words = (4..=256).contains(&stride) && stride.is_multiple_of(4);
        let words = (mode.to_ascii_uppercase(), filter.to_ascii_uppercase());
        let filter: fn(&mut [u8]) = match (&*words.0, &*words.1, stride) {
            ("TRIANGLES", "NONE", 2 | 4) if count.is_multiple_of(3) => return Ok(Self::Triangles),
            ("INDICES", "NONE", 2 | 4) => return Ok(Self::Indices),
            ("ATTRIBUTES", "NONE", _) if is_of_words => |_| (),
            ("ATTRIBUTES", "EXPONENTIAL", _) if is_of_words => filter!(decode_filter_exp, u32),
            ("ATTRIBUTES", "QUATERNION", 8) => filter!(decode_filter_quat, i16),
            ("ATTRIBUTES", "OCTAHEDRAL", 4) => filter!(decode_filter_oct8, i8),
            ("ATTRIBUTES", "OCTAHEDRAL", 8) => filter!(decode_filter_oct16, i16),
            ("ATTRIBUTES", "COLOR", 4) => vertexfilter::decode_filter_color8,
            ("ATTRIBUTES", "COLOR", 8) => filter!(decode_filter_color16, u16),
            _ => {
                let (mode, filter) = (quoted(mode), quoted(filter));
                return Err(format!(
                    "there is no mode {mode} with the filter {filter} for {count} elements of {stride} bytes"
                ));
            }
        };
        Ok(Self::Attributes(filter))
    }

    fn decode(self, source: &[u8], count: usize, stride: usize) -> Result<Vec<u8>, String> {
        let decode = match self {
            Self::Attributes(filter) => {
                let mut bytes = vec![0; count * stride];
                vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, source)
                    .map_err(corrupt)?;
                filter(&mut bytes);
                return Ok(bytes);
            }
            Self::Triangles => indexcodec::decode_index_buffer::<u32>,
            Self::Indices => indexcodec::decode_index_sequence::<u32>,
        };
        let mut indices = vec![0; count];
        decode(&mut indices, source).map_err(corrupt)?;
        let bytes = |index: u32| index.to_le_bytes().into_iter().take(stride);
        Ok(indices.into_iter().flat_map(bytes).collect())
    }
}

fn corrupt<E>(_: E) -> String {
    "the compressed bytes are corrupt".to_owned()
}
