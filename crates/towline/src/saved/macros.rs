//! Declares stored forms. Without the feature `serde` these macros make nothing.
//!
//! A form lists every field of its live type, so adding one stops the build. Its keys are written
//! out, so renaming a field changes no file. The keys and their order in a released form never change.

/// Ties a live type to a form of a released version, field by field. Those after `..` are caches.
///
/// With `pub`, the live type also gets serde, in the shape of that form.
macro_rules! stored_as {
    (pub $version:ident::$form:ident for $live:ident $fields:tt) => {
        $crate::saved::stored_as!($version::$form for $live $fields);

        #[cfg(feature = "serde")]
        impl serde::Serialize for $live {
            fn serialize<S>(&self, serializer: S) -> ::std::result::Result<S::Ok, S::Error>
            where
                S: serde::Serializer,
            {
                let form: $crate::saved::$version::$form = $crate::saved::Form::of(self);
                form.serialize(serializer)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $live {
            fn deserialize<D>(deserializer: D) -> ::std::result::Result<Self, D::Error>
            where
                D: serde::Deserializer<'de>,
            {
                $crate::saved::$version::$form::deserialize(deserializer).map($crate::saved::Form::live)
            }
        }
    };
    ($version:ident::$form:ident for enum $live:ident {
        $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)?
    }) => {
        #[cfg(feature = "serde")]
        impl $crate::saved::Form<$live> for $crate::saved::$version::$form {
            fn of(live: &$live) -> Self {
                match live {$(
                    $live::$variant $(($($item),*))? $({ $($field),* })? => Self::$variant
                        $(($($crate::saved::Form::of($item)),*))?
                        $({ $($field: $crate::saved::Form::of($field)),* })?,
                )*}
            }

            fn live(self) -> $live {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => $live::$variant
                        $(($($crate::saved::Form::live($item)),*))?
                        $({ $($field: $crate::saved::Form::live($field)),* })?,
                )*}
            }
        }
    };
    ($version:ident::$form:ident for $live:ident $fields:tt) => {
        $crate::saved::stored_as!(@fields $crate::saved::$version::$form, $live $fields);
    };
    (@fields $form:ty, $live:ident { $($field:tt),* $(; .. $($cache:ident),*)? }) => {
        #[cfg(feature = "serde")]
        impl $crate::saved::Form<$live> for $form {
            fn of(live: &$live) -> Self {
                Self { $($field: $crate::saved::Form::of(&live.$field),)* }
            }

            fn live(self) -> $live {
                $live {
                    $($field: $crate::saved::Form::live(self.$field),)*
                    $($($cache: Default::default(),)*)?
                }
            }
        }
    };
}
pub(crate) use stored_as;

/// Declares forms of today's version, each with its live type. Its fields may name `Rows` and `v1`.
///
/// A row is `"key" => field: Form`. A field that is newer than version 2 comes last, under
/// `#[serde(default, deserialize_with = "since_v3")]`.
macro_rules! stored {
    ($($(#[$doc:meta])* struct $form:ident for $live:ident {
        $($(#[$option:meta])* $key:literal => $field:ident: $kind:ty,)* $(.. $($cache:ident),*)?
    })*) => {
        #[cfg(feature = "serde")]
        pub(crate) mod stored {
            use super::*;
            #[allow(unused_imports)]
            use $crate::saved::{Rows, since_v3, v1};

            $(
                $(#[$doc])*
                #[derive(serde::Serialize, serde::Deserialize)]
                #[serde(deny_unknown_fields)]
                pub(crate) struct $form {
                    $($(#[$option])* #[serde(rename = $key)] pub(crate) $field: $kind,)*
                }

                // With `for<'a>`, a bound that fails leaves this out rather than stopping the build.
                impl $crate::saved::Emptiable for $form
                where
                    $(for<'a> $kind: $crate::saved::Emptiable,)*
                {
                    fn is_empty(&self) -> bool {
                        $($crate::saved::Emptiable::is_empty(&self.$field))&&*
                    }
                }

                $crate::saved::stored_as!(@fields $form, $live { $($field),* $(; .. $($cache),*)? });
            )*
        }
    };
}
pub(crate) use stored;
