super::reusing_clone! {
    /// A value that can go back to a checkpoint, which reuses the buffers of the last one.
    #[derive(Debug, Default)]
    pub(crate) struct Rewindable<T> {
        pub(crate) now: T,
        has_earlier: bool,
        earlier: T,
    }
}

impl<T: Clone> Rewindable<T> {
    #[inline]
    pub(crate) fn checkpoint(&mut self) {
        self.earlier.clone_from(&self.now);
        self.has_earlier = true;
    }

    pub(crate) fn rewind(&mut self) {
        if std::mem::take(&mut self.has_earlier) {
            std::mem::swap(&mut self.now, &mut self.earlier);
        }
    }

    /// Drops the checkpoint.
    pub(crate) fn keep(&mut self) {
        self.has_earlier = false;
    }

    /// The value that a job will start from if it is done again.
    pub(crate) fn start(&mut self) -> &mut T {
        match self.has_earlier {
            true => &mut self.earlier,
            false => &mut self.now,
        }
    }

    pub(crate) fn both(&mut self) -> impl Iterator<Item = &mut T> {
        let earlier = self.has_earlier.then_some(&mut self.earlier);
        std::iter::once(&mut self.now).chain(earlier)
    }
}

#[cfg(feature = "serde")]
impl<T: Default> Rewindable<T> {
    pub(crate) fn new(now: T, earlier: Option<T>) -> Self {
        Self {
            now,
            has_earlier: earlier.is_some(),
            earlier: earlier.unwrap_or_default(),
        }
    }

    pub(crate) fn earlier(&self) -> Option<&T> {
        self.has_earlier.then_some(&self.earlier)
    }
}
