//! A serde reader for JSON whose syntax has been checked, for saved states.
//!
//! serde_json copies its parser into each type that it reads, and reads each struct from a list
//! too. For the stored forms that is a tenth of the WebAssembly module. Here only calls are copied.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, Expected, MapAccess, SeqAccess,
    Unexpected, VariantAccess, Visitor,
};
use serde_json::{Error, Result};

use super::{Json, Text, cause_of, split};
use crate::error::Fault;

/// As in serde_json. Some stored forms can hold themselves.
const MOST_DEPTH: u32 = 128;

impl<'a> Json<'a> {
    /// [`read`](Self::read) for a type with many others inside it. Raw values are [`Unread`].
    pub(crate) fn read_stored<T: Deserialize<'a>>(self) -> std::result::Result<T, Fault> {
        let mut cursor = Cursor {
            json: self,
            start: 0,
            next: 0,
            depth: 0,
        };
        let outcome = T::deserialize(&mut cursor);
        outcome.map_err(|error| Fault::new(self.offset + cursor.start, cause_of(&error)))
    }
}

/// A value that [`Json::read_stored`] leaves as it is written.
#[derive(Clone, Copy)]
pub(crate) struct Unread<'a>(&'a str);

impl<'a> Unread<'a> {
    pub(crate) fn inside(self, outer: Json<'a>) -> Json<'a> {
        outer.part(self.0)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Unread<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_ignored_any(Unread(""))
    }
}

impl<'de> Visitor<'de> for Unread<'_> {
    type Value = Unread<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> std::result::Result<Unread<'de>, E> {
        Ok(Unread(text))
    }
}

struct Cursor<'a> {
    json: Json<'a>,
    /// Where the last value or bracket began, which is where an error is shown.
    start: usize,
    next: usize,
    depth: u32,
}

impl<'a> Cursor<'a> {
    /// The first byte of the next value, or a closing bracket.
    #[inline]
    fn peek(&mut self) -> u8 {
        let text = self.json.text.as_bytes();
        self.next = split::value_start(text, self.next);
        text.get(self.next).copied().unwrap_or(b']')
    }

    #[inline]
    fn has_next(&mut self) -> bool {
        !matches!(self.peek(), b']' | b'}')
    }

    /// Takes a whole value.
    #[inline]
    fn value(&mut self) -> &'a str {
        self.peek();
        self.start = self.next;
        self.next = split::value_end(self.json.text.as_bytes(), self.start);
        &self.json.text[self.start..self.next]
    }

    fn take_null(&mut self) -> bool {
        self.peek() == b'n' && self.value() == "null"
    }

    fn open(&mut self, bracket: u8, expected: &dyn Expected) -> Result<()> {
        if self.peek() != bracket {
            return Err(refusal(self.value(), expected));
        }
        (self.start, self.next, self.depth) = (self.next, self.next + 1, self.depth + 1);
        match self.depth {
            MOST_DEPTH => Err(Error::custom("recursion limit exceeded")),
            _ => Ok(()),
        }
    }

    fn close(&mut self) -> Result<()> {
        let has_more = self.has_next();
        self.start = self.next;
        if has_more {
            return Err(Error::custom("there are more items than expected"));
        }
        (self.next, self.depth) = (self.next + 1, self.depth - 1);
        Ok(())
    }

    fn scalar<T: FromStr>(&mut self, expected: &dyn Expected) -> Result<T> {
        let text = self.value();
        // A number that is a key is written as a string.
        let is_key = text.starts_with('"') && self.rest().trim_ascii_start().starts_with(':');
        let bare = if is_key { text.trim_matches('"') } else { text };
        bare.parse().map_err(|_| refusal(text, expected))
    }

    fn rest(&self) -> &'a str {
        &self.json.text[self.next..]
    }

    fn float(&mut self, expected: &dyn Expected) -> Result<f64> {
        let number: f64 = self.scalar(expected)?;
        match number.is_finite() {
            true => Ok(number),
            false => Err(Error::custom("number out of range")),
        }
    }

    fn string(&mut self, expected: &dyn Expected) -> Result<Cow<'a, str>> {
        let text = self.value();
        match self.json.part(text).plain_string() {
            Some(plain) => Ok(plain.into()),
            None if text.starts_with('"') => serde_json::from_str(text).map(|Text(text)| text),
            None => Err(refusal(text, expected)),
        }
    }
}

/// serde_json's words for a value of the wrong type.
#[cold]
fn refusal(text: &str, expected: &dyn Expected) -> Error {
    struct Refusing<'a>(&'a dyn Expected);

    impl Visitor<'_> for Refusing<'_> {
        type Value = std::convert::Infallible;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.fmt(f)
        }
    }
    let Err(error) = serde_json::Deserializer::from_str(text).deserialize_any(Refusing(expected));
    error
}

/// Methods of `Deserializer` that differ only in their names and in arguments that JSON ignores.
macro_rules! alike {
    ($(|$cursor:ident, $visitor:ident| $body:block for $($method:ident($($unused:ty),*)),*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* $visitor: V) -> Result<V::Value> {
            let $cursor = self;
            $body
        }
    )*)*};
}

impl<'de> Deserializer<'de> for &mut Cursor<'de> {
    type Error = Error;

    alike! {
        |cursor, visitor| {
            let flag = cursor.scalar(&visitor)?;
            visitor.visit_bool(flag)
        } for deserialize_bool();

        |cursor, visitor| {
            let number = cursor.scalar(&visitor)?;
            visitor.visit_u64(number)
        } for deserialize_u8(), deserialize_u16(), deserialize_u32(), deserialize_u64();

        |cursor, visitor| {
            let number = cursor.scalar(&visitor)?;
            visitor.visit_i64(number)
        } for deserialize_i8(), deserialize_i16(), deserialize_i32(), deserialize_i64();

        |cursor, visitor| {
            let number = cursor.float(&visitor)?;
            visitor.visit_f64(number)
        } for deserialize_f32(), deserialize_f64();

        |cursor, visitor| {
            match cursor.string(&visitor)? {
                Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
                Cow::Owned(text) => visitor.visit_string(text),
            }
        } for deserialize_char(), deserialize_str(), deserialize_string();

        |cursor, visitor| {
            let name = cursor.string(&visitor)?;
            visitor.visit_str(&name)
        } for deserialize_identifier();

        |cursor, visitor| {
            match cursor.take_null() {
                true => visitor.visit_none(),
                false => visitor.visit_some(cursor),
            }
        } for deserialize_option();

        |cursor, visitor| {
            match cursor.take_null() {
                true => visitor.visit_unit(),
                false => Err(refusal(cursor.value(), &visitor)),
            }
        } for deserialize_unit(), deserialize_unit_struct(&str);

        |cursor, visitor| {
            visitor.visit_newtype_struct(cursor)
        } for deserialize_newtype_struct(&str);

        |cursor, visitor| {
            cursor.open(b'[', &visitor)?;
            let value = visitor.visit_seq(&mut *cursor)?;
            cursor.close().map(|()| value)
        } for deserialize_seq(), deserialize_tuple(usize), deserialize_tuple_struct(&str, usize);

        |cursor, visitor| {
            cursor.open(b'{', &visitor)?;
            let value = visitor.visit_map(&mut *cursor)?;
            cursor.close().map(|()| value)
        } for deserialize_map(), deserialize_struct(&str, &[&str]);

        |cursor, visitor| {
            let has_content = cursor.peek() != b'"';
            if has_content {
                cursor.open(b'{', &visitor)?;
            }
            let value = visitor.visit_enum(Variant { cursor, has_content })?;
            if has_content {
                cursor.close()?;
            }
            Ok(value)
        } for deserialize_enum(&str, &[&str]);

        |cursor, visitor| {
            visitor.visit_borrowed_str(cursor.value())
        } for deserialize_ignored_any();

        |cursor, visitor| {
            serde_json::Deserializer::from_str(cursor.value()).deserialize_any(visitor)
        } for deserialize_any(), deserialize_bytes(), deserialize_byte_buf();
    }
}

impl<'de> SeqAccess<'de> for Cursor<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.has_next().then(|| seed.deserialize(self)).transpose()
    }
}

impl<'de> MapAccess<'de> for Cursor<'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }
}

/// A variant's name alone, or an object from its name to its content.
struct Variant<'c, 'de> {
    cursor: &'c mut Cursor<'de>,
    has_content: bool,
}

impl<'c, 'de> Variant<'c, 'de> {
    fn content(self) -> Result<&'c mut Cursor<'de>> {
        let expected = &"a variant with fields";
        match self.has_content {
            true => Ok(self.cursor),
            false => Err(Error::invalid_type(Unexpected::UnitVariant, expected)),
        }
    }
}

impl<'de> EnumAccess<'de> for Variant<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        match self.cursor.next_key_seed(seed)? {
            Some(name) => Ok((name, self)),
            None => Err(Error::custom("the name of a variant is missing")),
        }
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        match self.has_content {
            true => Deserialize::deserialize(self.cursor),
            false => Ok(()),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.content()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.content()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        self.content()?.deserialize_map(visitor)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    enum Form {
        Unit,
        Flag(bool),
        Pair(u8, i32),
        Fields { name: String, time: Option<f64> },
        Keyed(BTreeMap<u64, ()>),
        List(Vec<Form>),
    }

    fn read(text: &str) -> std::result::Result<Form, Fault> {
        Json::parse(text)?.read_stored()
    }

    #[test]
    fn reads_and_refuses_what_serde_json_does() {
        let deep = r#"{"List":["#.repeat(500) + &"]}".repeat(500);
        let texts = [
            r#""Unit""#,
            r#"{ "Unit" : null }"#,
            r#"{"Unit":1}"#,
            r#""Flag""#,
            r#""Other""#,
            r#"{}"#,
            r#"[]"#,
            r#"{"Flag":true}"#,
            r#"{"Flag":"true"}"#,
            r#"{"Flag":true,"Unit":null}"#,
            r#"{"Pair":[ 255 , -7 ]}"#,
            r#"{"Pair":[256,0]}"#,
            r#"{"Pair":[-1,0]}"#,
            r#"{"Pair":[1.0,0]}"#,
            r#"{"Pair":["1",0]}"#,
            r#"{"Pair":[1]}"#,
            r#"{"Pair":[1,2,3]}"#,
            r#"{"Fields":{"n\u0061me":"ü\"]\n","other":[{"a":"}"}],"time":-0}}"#,
            r#"{"Fields":{"time":2.2250738585072011e-308,"name":""}}"#,
            r#"{"Fields":{"name":"","time":null}}"#,
            r#"{"Fields":{"name":"","time":1e999}}"#,
            r#"{"Fields":{"name":"\ud800"}}"#,
            r#"{"Fields":{"name":1}}"#,
            r#"{"Fields":{"name":"","name":""}}"#,
            r#"{"Fields":{}}"#,
            r#"{"Keyed":{"18446744073709551615" : null,"2":null}}"#,
            r#"{"Keyed":{"x":null}}"#,
            r#"{"List":[{"List":[]},"Unit",{"Flag":false}]}"#,
            &deep,
        ];
        for text in texts {
            let expected = serde_json::from_str::<Form>(text).ok();
            // `Debug` tells the two zeros apart.
            assert_eq!(
                format!("{:?}", read(text).ok()),
                format!("{expected:?}"),
                "{text}"
            );
        }
    }

    #[test]
    fn a_value_of_the_wrong_type_is_named_at_its_place() {
        let fault = read(r#"{"Pair":[1, "two"]}"#).unwrap_err();
        assert_eq!(fault.message, r#"invalid type: string "two", expected i32"#);
        assert_eq!(fault.offset, 12);
    }
}
