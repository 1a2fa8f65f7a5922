//! A grapheme cluster and its width, in little room: a text may have a million.

use crate::Frame;
use crate::frame::Glyph;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Symbol {
    Char {
        glyph: Glyph,
        utf8: [u8; 4],
        length: u8,
    },
    Cluster(Box<Cluster>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Cluster {
    text: String,
    width: usize,
}

impl Symbol {
    pub(crate) fn new(text: &str, width: usize) -> Self {
        let Some(glyph) = Glyph::single(text, width) else {
            let text = text.to_owned();
            return Self::Cluster(Box::new(Cluster { text, width }));
        };
        let (mut utf8, length) = ([0; 4], text.len() as u8);
        utf8[..text.len()].copy_from_slice(text.as_bytes());
        Self::Char {
            glyph,
            utf8,
            length,
        }
    }

    pub(crate) fn push_str(&mut self, marks: &str) {
        match self {
            Self::Cluster(cluster) => cluster.text.push_str(marks),
            Self::Char { .. } => *self = Self::new(&[self.as_str(), marks].concat(), self.width()),
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        match self {
            Self::Char { utf8, length, .. } => {
                str::from_utf8(&utf8[..usize::from(*length)]).unwrap_or_default()
            }
            Self::Cluster(cluster) => &cluster.text,
        }
    }

    /// In columns.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Char { glyph, .. } => 1 + usize::from(glyph.is_wide()),
            Self::Cluster(cluster) => cluster.width,
        }
    }

    #[inline]
    pub(crate) fn glyph(&self, frame: &mut Frame) -> Glyph {
        match self {
            Self::Char { glyph, .. } => *glyph,
            Self::Cluster(cluster) => frame.glyph(&cluster.text, cluster.width),
        }
    }
}
