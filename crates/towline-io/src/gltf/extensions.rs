//! Whether a clip's keys need an extension that this reader lacks.

use std::collections::HashSet;

use super::buffers::Buffers;
use super::meshopt::MESHOPT;
use super::schema::{Animation, Channel, Document};
use super::values::Extensions;

pub(super) struct Needs<'a> {
    document: &'a Document,
    required: HashSet<&'a str>,
}

impl<'a> Needs<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        let required = document.required.0.iter().map(String::as_str).collect();
        Self { document, required }
    }

    /// An extension without which the channel would play as something else.
    pub(super) fn lacking(
        &self,
        animation: &'a Animation,
        channel: &'a Channel,
        sets_pose: bool,
        buffers: &Buffers<'_>,
    ) -> Option<&'a str> {
        let sampler = animation.samplers.get(channel.sampler.0)?;
        let own = [
            &animation.extensions,
            &channel.extensions,
            &sampler.extensions,
        ];
        let of_own = own.into_iter().find_map(|own| self.among(own, true));
        let of_times = self.for_accessor(sampler.input.0, buffers);
        match sets_pose {
            true => of_own
                .or(of_times)
                .or_else(|| self.for_accessor(sampler.output.0, buffers)),
            false => of_times,
        }
    }

    fn for_accessor(&self, index: usize, buffers: &Buffers<'_>) -> Option<&'a str> {
        let accessor = self.document.accessors.get(index)?;
        let sparse = accessor.sparse.as_deref();
        let has_bytes = accessor.buffer_view.is_some() || sparse.is_some();
        let parts = sparse.map(|own| {
            [
                &own.extensions,
                &own.indices.extensions,
                &own.values.extensions,
            ]
        });
        let mut views = accessor.views();
        self.among(&accessor.extensions, has_bytes)
            .or_else(|| parts?.into_iter().find_map(|part| self.among(part, true)))
            .or_else(|| views.find_map(|view| self.for_view(view, buffers)))
    }

    fn for_view(&self, index: usize, buffers: &Buffers<'_>) -> Option<&'a str> {
        let view = self.document.buffer_views.get(index)?;
        let buffer = self.document.buffers.get(view.buffer.0)?;
        let has_bytes = !buffers.is_missing(view.buffer.0);
        self.among(&view.extensions, has_bytes)
            .or_else(|| self.among(&buffer.extensions, has_bytes))
    }

    /// Where the file has plain data as a fallback, only an extension that it requires counts.
    fn among(&self, extensions: &'a Extensions, has_fallback: bool) -> Option<&'a str> {
        let counts = |name: &&str| {
            !MESHOPT.contains(name) && (!has_fallback || self.required.contains(name))
        };
        extensions.0.keys().map(String::as_str).find(counts)
    }
}
