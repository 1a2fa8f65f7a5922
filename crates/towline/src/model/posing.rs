//! From a group's poses to f32 matrices, with no node stored. The bits are those of `Matrix::then`.
//!
//! A world matrix is held as four columns, and a local one stays where its quad was worked out. So a
//! product only spreads single numbers over the lanes, and nothing is ever transposed.

use glam::{DAffine3, DVec3};

use super::group::load;
use super::{GROUP, Group, Local, Model, Skin};
use crate::Kernel;
use crate::math::Matrix;
use crate::math::lanes::{Arithmetic, Quad, Work, matrices_of};

/// The fourth lane of each column means nothing.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
struct Columns([[f64; 4]; 4]);

/// The local matrices of four bones, by row, column and lane.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
struct Locals([[[f64; 4]; 4]; 3]);

/// Room for posing one model after another.
#[derive(Debug, Default)]
pub(crate) struct Poser {
    locals: Vec<Locals>,
    /// By bone, and last the model's own.
    worlds: Vec<Columns>,
    /// For each group, the bones whose world matrices have been given.
    known: Vec<u32>,
    any_known: bool,
}

impl Poser {
    /// Starts on a model whose own world matrix is `root`.
    #[inline]
    pub(crate) fn begin(&mut self, model: &Model, root: &Matrix) {
        let bones = model.bones().len();
        self.locals.resize(bones.div_ceil(4), Locals::default());
        self.worlds.resize(bones + 1, Columns::default());
        if std::mem::take(&mut self.any_known) {
            self.known.fill(0);
        }
        self.known.resize(bones.div_ceil(GROUP), 0);
        self.worlds[bones] = columns_of(root);
    }

    #[inline]
    pub(crate) fn give_world(&mut self, bone: usize, world: &Matrix) {
        (self.worlds[bone], self.any_known) = (columns_of(world), true);
        self.known[bone / GROUP] |= 1 << (bone % GROUP);
    }

    /// One bit for each bone of a group that still needs its local pose.
    #[inline]
    pub(crate) fn unknown(&self, group: usize) -> u32 {
        !self.known[group]
    }

    #[inline]
    pub(crate) fn take_locals(
        &mut self,
        model: &Model,
        first: usize,
        group: &Group,
        kernel: Kernel,
    ) {
        let locals = &mut self.locals[first / 4..];
        kernel.work(Converting { group, locals });
        let exact = &model.layout().exact;
        let own = exact[exact.partition_point(|&bone| bone < first)..].iter();
        for &bone in own.take_while(|&&bone| bone < first + GROUP) {
            if let Local::Matrix(matrix) = model.bones()[bone].rest_local()
                && group.moved >> (bone - first) & 1 == 0
            {
                let entries = self.locals[bone / 4].0.as_flattened_mut();
                for (four, &entry) in entries.iter_mut().zip(matrix.0.as_flattened()) {
                    four[bone % 4] = entry;
                }
            }
        }
    }

    /// Writes the matrix of each joint of the skins, or with `None` of each bone, with its position taken from `origin`.
    #[inline]
    pub(crate) fn finish(
        &mut self,
        model: &Model,
        skins: Option<&[Skin]>,
        origin: DVec3,
        kernel: Kernel,
        matrices: &mut [[f32; 16]],
    ) {
        let links = &model.layout().links;
        kernel.work(Composing {
            poser: self,
            links,
            skins,
            origin,
            matrices,
        });
    }
}

#[inline(always)]
fn columns_of(&Matrix([x, y, z]): &Matrix) -> Columns {
    let column = |index: usize| [x[index], y[index], z[index], 0.0];
    Columns([column(0), column(1), column(2), column(3)])
}

struct Converting<'a> {
    group: &'a Group,
    locals: &'a mut [Locals],
}

impl Work for Converting<'_> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        for (locals, pose) in self.locals.iter_mut().zip(&self.group.quads) {
            let rows = matrices_of(load(arithmetic.quad([0.0; 4]), pose));
            for (four, entry) in locals
                .0
                .as_flattened_mut()
                .iter_mut()
                .zip(rows.as_flattened())
            {
                *four = entry.numbers();
            }
        }
    }
}

struct Composing<'a> {
    poser: &'a mut Poser,
    links: &'a [[u32; 2]],
    skins: Option<&'a [Skin]>,
    origin: DVec3,
    matrices: &'a mut [[f32; 16]],
}

/// `Matrix::then`, for a matrix whose entries are given by row and column.
#[inline(always)]
fn times<Q: Quad>([x, y, z, position]: [Q; 4], entry: impl Fn(usize, usize) -> f64) -> [Q; 4] {
    let mut columns = [x; 4];
    for (index, column) in columns.iter_mut().enumerate() {
        *column =
            x * x.all(entry(0, index)) + y * x.all(entry(1, index)) + z * x.all(entry(2, index));
    }
    columns[3] = columns[3] + position;
    columns
}

#[inline(always)]
fn round<Q: Quad>([x, y, z, position]: [Q; 4], origin: Q, matrix: &mut [f32; 16]) {
    let (zero, one) = (x.all(0.0), x.all(1.0));
    let columns = [
        x.but(8, zero),
        y.but(8, zero),
        z.but(8, zero),
        (position - origin).but(8, one),
    ];
    for (rounded, column) in matrix.as_chunks_mut().0.iter_mut().zip(columns) {
        *rounded = column.round();
    }
}

impl Work for Composing<'_> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let Poser {
            locals,
            worlds,
            known,
            any_known,
        } = self.poser;
        let (locals, worlds) = (&locals[..], &mut worlds[..]);
        let origin = arithmetic.quad(self.origin.extend(0.0).to_array());
        let any_known = *any_known;
        for &[bone, parent] in self.links {
            let bone = bone as usize;
            if any_known && known[bone / GROUP] >> (bone % GROUP) & 1 != 0 {
                continue;
            }
            let (parent, local) = (
                load(origin, &worlds[parent as usize].0),
                &locals[bone / 4].0,
            );
            let world = times(parent, |row, column| local[row][column][bone % 4]);
            for (numbers, column) in worlds[bone].0.iter_mut().zip(world) {
                *numbers = column.numbers();
            }
        }

        let mut matrices = self.matrices.iter_mut();
        let Some(skins) = self.skins else {
            for (world, matrix) in worlds.iter().zip(matrices) {
                round(load(origin, &world.0), origin, matrix);
            }
            return;
        };
        for skin in skins {
            for ((bone, bind), matrix) in skin.joints.iter().zip(&mut matrices) {
                let DAffine3 {
                    matrix3,
                    translation,
                } = bind;
                let bind = [
                    &matrix3.x_axis,
                    &matrix3.y_axis,
                    &matrix3.z_axis,
                    translation,
                ];
                let world = load(origin, &worlds[*bone].0);
                round(
                    times(world, |row, column| bind[column][row]),
                    origin,
                    matrix,
                );
            }
        }
    }
}
