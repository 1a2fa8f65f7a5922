//! Commands that a host gives in every frame, read without JSON.
//!
//! Only what is plainly right is read here. The host gives the rest as JSON, whose reader has all
//! the spellings, warnings and errors.

use super::fields::{INDEX, TARGET};
use super::ops::OPS;
use super::read::check_together;
use super::{Absent, Action, FileCommand, Kind, Record, Shape, Value};

/// One part of a JSON value. An object's keys are texts.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Token<'a> {
    Null,
    Flag(bool),
    Number(f64),
    Text(&'a str),
    /// A list of this many items.
    List(usize),
    /// An object of this many entries.
    Object(usize),
}

/// Fields that need a look at the whole scene, or a model to be loaded.
const NEED_MORE: [&str; 4] = ["keepVelocity", "src", "clipsFrom", "surface"];

struct Reader<'r, 'a> {
    tokens: &'r mut dyn Iterator<Item = Token<'a>>,
    is_entity: &'r dyn Fn(&str) -> bool,
}

/// The tokens are the op, the node, and an object of the other fields.
pub(crate) fn read_tokens(
    tokens: &mut dyn Iterator<Item = Token<'_>>,
    is_entity: &dyn Fn(&str) -> bool,
) -> Option<FileCommand> {
    let mut reader = Reader { tokens, is_entity };
    let (op, node) = (
        reader.text()?,
        reader.text().filter(|node| is_entity(node))?,
    );
    let op = OPS.iter().find(|known| known.name() == op)?;
    match (op.action, reader.tokens.next()?) {
        (Action::Set | Action::Core(_), Token::Object(count)) => Some(FileCommand {
            tick: None,
            op,
            node: node.into(),
            fields: reader.record(count, &op.shape, false)?,
        }),
        _ => None,
    }
}

impl<'a> Reader<'_, 'a> {
    fn text(&mut self) -> Option<&'a str> {
        match self.tokens.next()? {
            Token::Text(text) => Some(text),
            _ => None,
        }
    }

    fn record(&mut self, count: usize, shape: &'static Shape, is_patch: bool) -> Option<Record> {
        let mut record = Record::empty(shape);
        for _ in 0..count {
            let key = self.text().filter(|key| !NEED_MORE.contains(key))?;
            let field = shape.fields.iter().find(|field| field.is_called(key));
            let field = field.filter(|field| !record.names(field.name))?;
            let value = match self.tokens.next()? {
                Token::Null if field.absent != Absent::Required => Value::Null,
                first => self.value(first, field.kind, is_patch)?,
            };
            record.known.push((field, value));
        }
        check_together(&record, is_patch).ok().map(|()| record)
    }

    fn value(&mut self, first: Token, kind: Kind, is_patch: bool) -> Option<Value> {
        let mut object = |count, shape, is_patch| {
            let record = self.record(count, shape, is_patch)?;
            Some(Value::Object(Box::new(record)))
        };
        match (kind, first) {
            (Kind::Object(shape) | Kind::Several(shape), Token::Object(count)) => {
                object(count, shape, is_patch)
            }
            (Kind::Patch(shape), Token::Object(count)) => object(count, shape, true),
            (Kind::Target, Token::Object(count)) => object(count, &TARGET, is_patch),
            (Kind::Several(shape), Token::List(count)) => self.list(count, Kind::Object(shape)),
            (Kind::List(kind), Token::List(count)) => self.list(count, *kind),
            (Kind::Point | Kind::Scale | Kind::Target, Token::List(3)) => {
                self.numbers(3).map(Value::Numbers)
            }
            (Kind::BlendPoint, Token::List(2)) => self.numbers(2).map(Value::Numbers),
            (Kind::BlendPoint, Token::Number(number)) => {
                number.is_finite().then_some(Value::Number(number))
            }
            (Kind::Rotation, Token::List(4)) => {
                let parts = self
                    .numbers(4)
                    .filter(|parts| parts.iter().any(|&part| part != 0.0));
                parts.map(Value::Numbers)
            }
            (Kind::Number(range), Token::Number(number)) => {
                (number.is_finite() && range.holds(number)).then_some(Value::Number(number))
            }
            (Kind::Clip | Kind::Bone, Token::Number(_)) => {
                self.value(first, Kind::Number(INDEX), is_patch)
            }
            (Kind::Flag | Kind::AxisSet, Token::Flag(flag)) => Some(Value::Flag(flag)),
            (Kind::Text | Kind::Clip | Kind::Bone, Token::Text(text)) => {
                Some(Value::Text(text.into()))
            }
            (Kind::Word(words), Token::Text(word)) => {
                words.contains(&word).then(|| Value::Text(word.into()))
            }
            (Kind::Entity | Kind::EntityOrNull | Kind::LooseEntity, Token::Text(name)) => {
                (self.is_entity)(name).then(|| Value::Text(name.into()))
            }
            _ => None,
        }
    }

    fn list(&mut self, count: usize, kind: Kind) -> Option<Value> {
        let item = |_| {
            self.tokens
                .next()
                .and_then(|first| self.value(first, kind, false))
        };
        (0..count).map(item).collect::<Option<_>>().map(Value::List)
    }

    fn numbers(&mut self, count: usize) -> Option<Box<[f64]>> {
        let number = |_| match self.tokens.next()? {
            Token::Number(number) if number.is_finite() => Some(number),
            _ => None,
        };
        (0..count).map(number).collect()
    }
}
