//! Arithmetic on four numbers at once, written once for the portable kernel and for AVX2.

mod arithmetic;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx2_quad;
#[cfg_attr(
    all(target_arch = "wasm32", target_feature = "simd128"),
    path = "four_wasm.rs"
)]
mod four;
mod quad;
mod rotation;

pub(crate) use arithmetic::{Arithmetic, Portable, Rows, Work};
#[cfg(target_arch = "x86_64")]
pub(crate) use avx2::prefetch;
pub(crate) use quad::{
    ALL_LANES, Lanes, PoseOf, Quad, matrices_of, plain_lanes, positive_lanes, under_one,
};
pub(crate) use rotation::{Slerp, but, sin_cos, slerp, unit_or};

/// Which code composes world matrices. All give the same bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Kernel {
    /// The fastest that this CPU can run: AVX2 where there is one.
    #[default]
    Auto,
    /// Plain Rust, for any CPU. WebAssembly that is built with `simd128` uses that either way.
    Portable,
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn prefetch<T>(_: *const T) {}

/// `prefetch` for a large value, which is one of a row of them.
#[inline(always)]
pub(crate) fn fetch_all<T>(value: *const T) {
    for line in 0..size_of::<T>().div_ceil(64) {
        prefetch(value.cast::<u8>().wrapping_add(64 * line));
    }
}
