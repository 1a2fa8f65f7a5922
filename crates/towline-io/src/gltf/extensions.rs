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
        let accessors = [Some(sampler.input), sets_pose.then_some(sampler.output)];
        let of_own = own
            .into_iter()
            .filter(|_| sets_pose)
            .find_map(|own| self.among(own, true));
        of_own.or_else(|| {
            accessors
                .into_iter()
                .find_map(|index| self.for_accessor(index?.0, buffers))
        })
    }

    fn for_accessor(&self, index: usize, buffers: &Buffers<'_>) -> Option<&'a str> {
        let accessor = self.document.accessors.get(index)?;
        let sparse = accessor.sparse.as_deref();
        let lists = || {
            sparse
                .into_iter()
                .flat_map(|sparse| [&sparse.indices, &sparse.values])
        };
        let mut parts = sparse
            .map(|sparse| &sparse.extensions)
            .into_iter()
            .chain(lists().map(|list| &list.extensions));
        self.among(
            &accessor.extensions,
            accessor.buffer_view.is_some() || sparse.is_some(),
        )
        .or_else(|| parts.find_map(|extensions| self.among(extensions, true)))
        .or_else(|| {
            accessor
                .views()
                .find_map(|view| self.for_view(view, buffers))
        })
    }

    fn for_view(&self, index: usize, buffers: &Buffers<'_>) -> Option<&'a str> {
        let view = self.document.buffer_views.get(index)?;
        let buffer = self.document.buffers.get(view.buffer.0)?;
        let has_bytes = !buffers.is_missing(view.buffer.0);
        [&view.extensions, &buffer.extensions]
            .into_iter()
            .find_map(|extensions| self.among(extensions, has_bytes))
    }

    /// Where the file has plain data as a fallback, only an extension that it requires counts.
    fn among(&self, extensions: &'a Extensions, has_fallback: bool) -> Option<&'a str> {
        let mut names = extensions
            .0
            .keys()
            .map(String::as_str)
            .filter(|name| !MESHOPT.contains(name));
        names.find(|name| !has_fallback || self.required.contains(name))
    }
}
