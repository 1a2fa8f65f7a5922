use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::Scene;
use super::state::Handling;
use crate::event::{Cause, Detail};
use crate::store::Sort;
use crate::{Command, Error, Event, EventKind, Handler, NodeId, Warning};

/// The caller's code for `Command::Callback`.
pub(super) type Callback<'a> = Option<&'a mut dyn FnMut(&mut Scene, &Event)>;

/// # Events, commands and handlers
impl Scene {
    /// Takes the events raised since they were last taken, in order.
    ///
    /// Past [`BACKLOG_LIMIT`](crate::BACKLOG_LIMIT) untaken ones the oldest are dropped, with a
    /// [`Warning::EventsDropped`], but never those of the last 100 steps.
    pub fn take_events(&mut self) -> impl ExactSizeIterator<Item = Event> + use<> {
        self.events.take()
    }

    /// Takes the warnings given since they were last taken.
    pub fn take_warnings(&mut self) -> impl ExactSizeIterator<Item = Warning> + use<> {
        self.warnings.take()
    }

    /// Lets untaken events and warnings grow older.
    #[inline]
    pub(super) fn end_frame(&mut self) {
        if self.events.end_step() {
            self.warnings.push(Warning::EventsDropped);
        }
        self.warnings.end_step();
    }

    /// A scene that is never stepped has only its updates to count frames by.
    #[inline]
    pub(super) fn end_update(&mut self) {
        if self.time() == 0.0 {
            self.end_frame();
        }
    }

    /// Runs a command now. If it is refused, a `Refused` event reports the error too.
    pub fn apply(&mut self, command: &Command) -> Result<(), Error> {
        if let Command::Callback { node, tag } = *command {
            self.call_back(Cause::new(EventKind::Callback, node, None), tag, &mut None);
        }
        let outcome = command.run(self);
        if let Err(error) = &outcome {
            let cause = Cause::new(EventKind::Refused, command.node(), None);
            self.events.push(Event {
                cause,
                detail: Detail::Error(Box::new(error.clone())),
            });
        }
        outcome
    }

    /// Adds a handler for the node's events.
    ///
    /// Handlers run at the end of the step that raised the event, in the order they were added.
    /// An event raised by a call between steps belongs to the next step.
    pub fn add_handler(&mut self, node: NodeId, handler: Handler) -> Result<(), Error> {
        self.require(node)?;
        handler.validate()?;
        Arc::make_mut(self.state.handlers.get_or_insert_with(node, Arc::default)).push(handler);
        Ok(())
    }

    /// Replaces all the node's handlers, or on an error none.
    pub fn set_handlers(&mut self, node: NodeId, handlers: Vec<Handler>) -> Result<(), Error> {
        self.require(node)?;
        handlers.iter().try_for_each(Handler::validate)?;
        let handlers = (!handlers.is_empty()).then(|| Arc::new(handlers));
        self.state.handlers.set(node, handlers);
        Ok(())
    }

    /// The node's handlers, in the order in which they were added.
    pub fn handlers(&self, node: NodeId) -> &[Handler] {
        self.state.handlers.of(node).map_or(&[], |list| list)
    }

    /// The commands of the node's handlers, in the order in which those were added.
    pub fn handler_commands(&self, node: NodeId) -> impl Iterator<Item = &Command> {
        self.handlers(node).iter().map(Handler::command)
    }

    /// Removes all the node's handlers.
    pub fn clear_handlers(&mut self, node: NodeId) -> Result<(), Error> {
        self.state.handlers.remove(self.require(node)?);
        Ok(())
    }

    #[inline]
    pub(super) fn raise(&mut self, cause: Cause) {
        self.raise_event(Event {
            cause,
            detail: Detail::None,
        });
    }

    #[inline]
    fn raise_event(&mut self, event: Event) {
        let cause = &event.cause;
        let handlers = self.state.handlers.of(cause.node);
        if handlers
            .is_some_and(|handlers| handlers.iter().any(|handler| handler.event == cause.kind))
        {
            self.state.unhandled.push_back(cause.clone());
        }
        self.events.push(event);
    }

    /// Raises a stage's events by node, because the order of its work depends on past edits.
    pub(crate) fn raise_gathered(&mut self) {
        let mut raised = std::mem::take(&mut self.scratch.outbox.events);
        raised.order_by_key(Event::node);
        raised.drain(..).for_each(|event| self.raise_event(event));
        self.scratch.outbox.events = raised;
    }

    pub(super) fn run_handlers(&mut self, mut callback: Callback<'_>) -> Result<(), Error> {
        let mut first_hand = self.state.unhandled.len();
        let (mut chained, mut limit, mut is_chained) = (0, None, false);
        loop {
            let Some(handling) = &mut self.state.handling else {
                let Some(cause) = self.state.unhandled.pop_front() else {
                    return Ok(());
                };
                is_chained = first_hand == 0;
                first_hand = first_hand.saturating_sub(1);
                if let Some(handlers) = self.state.handlers.of(cause.node).cloned() {
                    self.edit_drivers(|drivers, cx| drivers.before_handlers(&cause, cx));
                    self.state.handling = Some(Handling {
                        cause,
                        handlers,
                        next: 0,
                    });
                }
                continue;
            };
            let (cause, handlers) = (handling.cause.clone(), handling.handlers.clone());
            let mut rest = handlers.iter().enumerate().skip(handling.next);
            let Some((index, handler)) = rest.find(|(_, handler)| self.triggers(&cause, handler))
            else {
                self.state.handling = None;
                continue;
            };
            if let Some(handling) = &mut self.state.handling {
                handling.next = index + 1;
            }
            if is_chained {
                let limit = *limit.get_or_insert_with(|| self.chain_limit());
                if chained == limit {
                    self.state.unhandled.clear();
                    self.state.handling = None;
                    let node = cause.node;
                    return Err(Error::HandlerLoop { node, limit });
                }
                chained += 1;
            }
            match handler.command {
                Command::Callback { node, tag } => {
                    let mut cause = cause;
                    (cause.kind, cause.node) = (EventKind::Callback, node);
                    self.call_back(cause, tag, &mut callback);
                }
                // A refusal is reported as an event, and the step goes on.
                ref command => _ = self.apply(command),
            }
        }
    }

    fn chain_limit(&self) -> usize {
        let counts = self.state.handlers.iter().map(|(_, list)| list.len());
        Handler::CHAIN_LIMIT + 16 * counts.sum::<usize>()
    }

    fn triggers(&self, cause: &Cause, handler: &Handler) -> bool {
        let is_part_of = |whole| {
            cause
                .other
                .is_some_and(|node| node == whole || self.bones(whole).contains(&node))
        };
        handler.event == cause.kind
            && (handler.path.is_none() || handler.path.as_deref() == cause.path.as_deref())
            && handler.other.is_none_or(is_part_of)
    }

    fn call_back(&mut self, cause: Cause, tag: u64, callback: &mut Callback<'_>) {
        let event = Event {
            cause,
            detail: Detail::Tag(tag),
        };
        let Some(callback) = callback else {
            return self.events.push(event);
        };
        self.scratch.in_callback.0 = true;
        let outcome = catch_unwind(AssertUnwindSafe(|| callback(self, &event)));
        self.scratch.in_callback.0 = false;
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }
}
