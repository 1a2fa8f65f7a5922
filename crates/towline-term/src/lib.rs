//! Draws [`towline`] scenes in a terminal, and plays the Flight text effect.
//!
//! | To | Use |
//! |---|---|
//! | Show a scene, with a camera that follows it | [`Viewer`] |
//! | Play the text effect | [`Flight`] |
//! | Draw shapes and lines yourself | [`Canvas`], [`Camera`], [`Light`], [`Shape`] |
//! | Make a text effect of your own | [`Layout`], [`TextPlane`] |
//! | Put the result in a ratatui program | [`Viewer::widget`], `&mut Flight` or `&Frame` |
//! | Put it on a terminal without one | [`Painter`] |
//!
//! The crate does no input or output and sets no terminal modes: that is left to the program.

mod camera;
mod canvas;
mod color;
mod flight;
mod frame;
mod mesh;
mod painter;
mod plane;
mod projection;
mod raster;
mod shade;
mod shape;
mod symbol;
mod text;
mod viewer;

pub use camera::{Camera, Light};
pub use canvas::Canvas;
pub use color::{Colors, Rgb};
pub use flight::{Flight, FlightOptions};
pub use frame::Frame;
pub use painter::Painter;
pub use plane::{Character, TextPlane};
pub use shape::Shape;
pub use text::{Anchor, Layout, TextOptions};
pub use viewer::{Figure, Shot, Viewer};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/terminal.md")]
struct Manual;

/// A name that could not be parsed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Not a [`Light`].
    #[error(
        "{0:?} is not a light; use upper left, upper right, lower left, lower right, left, right, \
         above, below or front"
    )]
    UnknownLight(String),
    /// Not an [`Anchor`].
    #[error("{0:?} is not an anchor; use n, ne, e, se, s, sw, w, nw or c")]
    UnknownAnchor(String),
}
