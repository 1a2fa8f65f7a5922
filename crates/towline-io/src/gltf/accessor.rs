//! Accessors: first checked against the sizes that the file declares and has, then read.

use std::ops::Range;

use super::buffers::Buffers;
use super::member;
use super::schema::{Document, Sparse, SparseList};
use super::values::Whole;

/// The specification's limit.
const MAX_STRIDE: usize = 252;

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: usize) -> Result<Self, String> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(format!("{code} is not a componentType")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// Reads one from the start of `b`.
    fn read(self, b: &[u8], normalized: bool) -> f64 {
        let (number, largest): (f64, f64) = match self {
            Self::I8 => (b[0].cast_signed().into(), i8::MAX.into()),
            Self::U8 => (b[0].into(), u8::MAX.into()),
            Self::I16 => (i16::from_le_bytes([b[0], b[1]]).into(), i16::MAX.into()),
            Self::U16 => (u16::from_le_bytes([b[0], b[1]]).into(), u16::MAX.into()),
            Self::U32 => (
                u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
                u32::MAX.into(),
            ),
            Self::F32 => return f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
        };
        if normalized {
            (number / largest).max(-1.0)
        } else {
            number
        }
    }
}

#[derive(Clone, Copy)]
struct Format {
    component: Component,
    width: usize,
    normalized: bool,
}

/// Elements that are known to lie within their view, and the view within its buffer.
struct Run {
    format: Format,
    buffer: usize,
    view: usize,
    /// Where the view starts in the buffer.
    start: usize,
    bytes: Range<usize>,
    stride: usize,
}

impl Run {
    fn new(
        document: &Document,
        index: usize,
        offset: usize,
        count: usize,
        format: Format,
    ) -> Result<Self, String> {
        let view = member(&document.buffer_views, "buffer view", index)?;
        let buffer = member(&document.buffers, "buffer", view.buffer.0)?;
        let (start, length) = (view.byte_offset.0, view.byte_length.0);
        let (declared, end) = (buffer.byte_length.0, start.checked_add(length));
        if end.is_none_or(|end| end > declared) {
            return Err(format!(
                "buffer view {index} ends past the {declared} bytes of buffer {}",
                view.buffer.0
            ));
        }
        let size = format.component.size() * format.width;
        let stride = match view.byte_stride.0 {
            0 => size,
            given => given,
        };
        if !(size..=MAX_STRIDE).contains(&stride) {
            return Err(format!(
                "the byteStride of buffer view {index} is {stride}, not from {size} to {MAX_STRIDE}"
            ));
        }
        let end = (count - 1)
            .checked_mul(stride)
            .and_then(|last| last.checked_add(size)?.checked_add(offset));
        let Some(end) = end.filter(|&end| end <= length) else {
            return Err(format!(
                "a count of {count} from byte {offset} does not fit in the {length} bytes of buffer view {index}"
            ));
        };
        Ok(Self {
            format,
            buffer: view.buffer.0,
            view: index,
            start,
            bytes: start + offset..start + end,
            stride,
        })
    }

    fn read(&self, buffers: &mut Buffers<'_>) -> Result<Vec<f64>, String> {
        let (component, width) = (self.format.component, self.format.width);
        let bytes = match buffers.unpacked.get(self.view) {
            Some(view) => view[self.bytes.start - self.start..self.bytes.end - self.start].into(),
            None => buffers.read(self.buffer, self.bytes.clone())?,
        };
        let mut numbers = Vec::with_capacity(bytes.len().div_ceil(self.stride) * width);
        for element in bytes.chunks(self.stride) {
            let parts = element.chunks(component.size()).take(width);
            numbers.extend(parts.map(|part| component.read(part, self.format.normalized)));
        }
        Ok(numbers)
    }
}

/// A checked accessor. Making one reads nothing.
pub(super) struct Numbers {
    pub(super) index: usize,
    pub(super) count: usize,
    width: usize,
    /// Without one, the elements are zero.
    base: Option<Run>,
    /// The indices of the elements to replace, and their values.
    sparse: Option<[Run; 2]>,
}

impl Numbers {
    /// The accessor at `index`, whose elements must have `width` numbers.
    pub(super) fn new(document: &Document, index: usize, width: usize) -> Result<Self, String> {
        let accessor = member(&document.accessors, "accessor", index)?;
        let check = || {
            let shape = match width {
                1 => "SCALAR".to_owned(),
                16 => "MAT4".to_owned(),
                _ => format!("VEC{width}"),
            };
            let (found, count) = (&accessor.shape, accessor.count.0);
            if !found.eq_ignore_ascii_case(&shape) {
                return Err(format!("its type is {found:?}, but {shape} is needed"));
            }
            if count == 0 {
                return Err("its count is 0, so it has no keys".to_owned());
            }
            let format = Format {
                component: Component::from_code(accessor.component_type.0)?,
                width,
                normalized: accessor.normalized,
            };
            let base =
                |view: Whole| Run::new(document, view.0, accessor.byte_offset.0, count, format);
            let sparse = accessor.sparse.as_deref().filter(|own| own.count.0 > 0);
            let sparse = sparse.map(|sparse| sparse_runs(document, sparse, count, format));
            Ok(Self {
                index,
                count,
                width,
                base: accessor.buffer_view.map(base).transpose()?,
                sparse: sparse.transpose()?,
            })
        };
        check().map_err(|cause| format!("accessor {index}: {cause}"))
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        self.base.iter().chain(self.sparse.iter().flatten())
    }

    /// How many numbers reading it gives.
    pub(super) fn size(&self) -> usize {
        self.count.saturating_mul(self.width)
    }

    /// How many elements have bytes in the file.
    pub(super) fn stored(&self) -> usize {
        let elements = |run: &Run| run.bytes.len().div_ceil(run.stride);
        self.runs().next().map_or(0, elements)
    }

    /// Checks that the buffers are as long as they claim, as far as this accessor goes.
    pub(super) fn require(&self, buffers: &mut Buffers<'_>) -> Result<(), String> {
        for run in self.runs() {
            if buffers.unpacked.get(run.view).is_none() {
                buffers.require(run.buffer, run.bytes.end)?;
            }
        }
        Ok(())
    }

    pub(super) fn read(&self, buffers: &mut Buffers<'_>) -> Result<Vec<f64>, String> {
        let mut numbers = match &self.base {
            Some(run) => run.read(buffers)?,
            None => vec![0.0; self.size()],
        };
        let Some([indices, values]) = &self.sparse else {
            return Ok(numbers);
        };
        let (indices, values) = (indices.read(buffers)?, values.read(buffers)?);
        for (element, value) in indices.into_iter().zip(values.chunks(self.width)) {
            let Some(place) = numbers.chunks_mut(self.width).nth(element as usize) else {
                let Self { index, count, .. } = self;
                return Err(format!(
                    "accessor {index}: sparse index {element} is past its count of {count}"
                ));
            };
            place.copy_from_slice(value);
        }
        Ok(numbers)
    }
}

fn sparse_runs(
    document: &Document,
    sparse: &Sparse,
    count: usize,
    values: Format,
) -> Result<[Run; 2], String> {
    let replaced = sparse.count.0;
    if replaced > count {
        return Err(format!(
            "its sparse count of {replaced} is more than its count of {count}"
        ));
    }
    let component = Component::from_code(sparse.indices.component_type.0)?;
    if !matches!(component, Component::U8 | Component::U16 | Component::U32) {
        return Err("its sparse indices are not unsigned integers".to_owned());
    }
    let indices = Format {
        component,
        width: 1,
        normalized: false,
    };
    let run = |list: &SparseList, format| {
        let (view, offset) = (list.buffer_view.0, list.byte_offset.0);
        Run::new(document, view, offset, replaced, format)
    };
    Ok([run(&sparse.indices, indices)?, run(&sparse.values, values)?])
}
