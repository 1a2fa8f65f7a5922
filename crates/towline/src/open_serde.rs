//! Serde for options, in a form that can gain fields. Without the feature `serde` it makes nothing.

/// Gives a type of options serde, as a map from each field's key to its value. A field that is
/// missing keeps its value in `$blank`, so more can be added and old data still reads, in any format.
/// Those after a `;` are not stored.
macro_rules! open_serde {
    ($options:ident from $blank:expr; $($key:expr => $field:ident,)* $(; $($unstored:ident),*)?) => {
        #[cfg(feature = "serde")]
        const _: () = {
            use serde::de::{Error, MapAccess, Visitor};
            use serde::ser::SerializeMap;

            const FIELDS: &[&str] = &[$($key),*];

            impl serde::Serialize for $options {
                fn serialize<S>(&self, serializer: S) -> ::std::result::Result<S::Ok, S::Error>
                where
                    S: serde::Serializer,
                {
                    let Self { $($field,)* $($($unstored: _,)*)? } = self;
                    let mut map = serializer.serialize_map(Some(FIELDS.len()))?;
                    $(map.serialize_entry($key, $field)?;)*
                    map.end()
                }
            }

            struct Fields;

            impl<'de> Visitor<'de> for Fields {
                type Value = $options;

                fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    f.write_str(concat!("the fields of a ", stringify!($options)))
                }

                fn visit_map<A>(self, mut map: A) -> ::std::result::Result<$options, A::Error>
                where
                    A: MapAccess<'de>,
                {
                    let mut options = $blank;
                    while let Some(key) = map.next_key::<String>()? {
                        match key.as_str() {
                            $($key => options.$field = map.next_value()?,)*
                            _ => return Err(Error::unknown_field(&key, FIELDS)),
                        }
                    }
                    Ok(options)
                }
            }

            impl<'de> serde::Deserialize<'de> for $options {
                fn deserialize<D>(deserializer: D) -> ::std::result::Result<Self, D::Error>
                where
                    D: serde::Deserializer<'de>,
                {
                    deserializer.deserialize_map(Fields)
                }
            }
        };
    };
}
pub(crate) use open_serde;
