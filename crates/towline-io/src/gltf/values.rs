//! The kinds of value that a glTF document is made of.

use std::{collections::BTreeMap, fmt, marker::PhantomData, ops::Deref};

use serde::de::{self, DeserializeOwned, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// The most entries in any list, nodes included.
const MAX_ENTRIES: usize = 2_000_000;

/// Declares objects with their keys: those that must be there, and after `;` those that have defaults.
///
/// Of two equal keys the last counts, as the specification has it and serde's derive does not.
macro_rules! objects {
    ($($(#[$doc:meta])* $name:ident, $expecting:literal {
        $($key:ident $field:ident: $kind:ty,)* ; $($(#[$inner:meta])* $other_key:ident $other:ident: $other_kind:ty,)*
    })*) => {$(
        $(#[$doc])*
        pub(super) struct $name {
            $(pub(super) $field: $kind,)*
            $($(#[$inner])* pub(super) $other: $other_kind,)*
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                #[serde(field_identifier)]
                #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
                enum Key { $($key,)* $($other_key,)* #[serde(other)] Unread }

                struct Fields;

                impl<'de> serde::de::Visitor<'de> for Fields {
                    type Value = $name;

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str($expecting)
                    }

                    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<$name, A::Error> {
                        $(let mut $field = None;)*
                        $(let mut $other = Default::default();)*
                        while let Some(key) = map.next_key()? {
                            match key {
                                $(Key::$key => $field = Some(map.next_value()?),)*
                                $(Key::$other_key => $other = map.next_value()?,)*
                                Key::Unread => _ = map.next_value::<serde::de::IgnoredAny>()?,
                            }
                        }
                        Ok($name {
                            $($field: $field.ok_or_else(|| {
                                serde::de::Error::missing_field(stringify!($key).trim_start_matches("r#"))
                            })?,)*
                            $($other,)*
                        })
                    }
                }

                deserializer.deserialize_map(Fields)
            }
        }
    )*};
}
pub(super) use objects;

/// A value that only refines how the model is read. If it is malformed, it counts as absent.
#[derive(Default)]
pub(super) struct Hint<T>(pub(super) T);

impl<'de, T: DeserializeOwned + Default> Deserialize<'de> for Hint<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?;
        Ok(Self(serde_json::from_str(raw.get()).unwrap_or_default()))
    }
}

/// An object's extensions, unread.
pub(super) type Extensions = Hint<BTreeMap<String, Box<RawValue>>>;

/// An index, a count or a length. The specification lets it be written `3.0` or `3e0`.
#[derive(Clone, Copy, Default)]
pub(super) struct Whole(pub(super) usize);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct WholeVisitor;

        impl Visitor<'_> for WholeVisitor {
            type Value = Whole;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a whole number that is not negative")
            }

            // Both saturate, so that the check that knows the context refuses a huge number.
            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Whole, E> {
                Ok(Whole(usize::try_from(number).unwrap_or(usize::MAX)))
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Whole, E> {
                if number >= 0.0 && number.fract() == 0.0 {
                    Ok(Whole(number as usize))
                } else {
                    Err(E::invalid_value(Unexpected::Float(number), &self))
                }
            }
        }

        deserializer.deserialize_u64(WholeVisitor)
    }
}

/// A list that is refused as soon as it passes [`MAX_ENTRIES`], since `{},` is far smaller in the
/// file than in memory.
pub(super) struct List<T>(Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ListVisitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
            type Value = List<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<List<T>, A::Error> {
                let mut list = Vec::new();
                while let Some(entry) = entries.next_element()? {
                    if list.len() == MAX_ENTRIES {
                        let cause = format!("a list passes the limit of {MAX_ENTRIES} entries");
                        return Err(de::Error::custom(cause));
                    }
                    list.push(entry);
                }
                Ok(List(list))
            }
        }

        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}
