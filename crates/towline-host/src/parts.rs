//! What an adapter saves beside the scene, as named parts of MessagePack. That describes itself and
//! keeps every bit, a NaN's too, so a part passes through any format.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use towline::Error;

/// The components of one type, each with the place of its entity in a list.
pub type Rows<T> = Vec<(usize, T)>;

/// Encoded values by their keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Parts(BTreeMap<String, Vec<u8>>);

/// The version of what adapters save beside the scene, which has its own.
pub(crate) const VERSION: u32 = 1;

pub(crate) fn check_version(found: u32) -> Result<(), Error> {
    match found {
        VERSION => Ok(()),
        _ => Err(damaged(format!(
            "it has format version {found}, and this adapter reads version {VERSION}"
        ))),
    }
}

/// The error for saved data that cannot be right.
pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::BadState(cause.to_string())
}

/// A component is saved under its name, without its module.
pub fn key_of<T>() -> &'static str {
    let path = std::any::type_name::<T>();
    path.rsplit("::").next().unwrap_or(path)
}

impl Parts {
    fn insert(
        &mut self,
        key: &str,
        bytes: Result<Vec<u8>, rmp_serde::encode::Error>,
    ) -> Result<(), Error> {
        let bytes = bytes.map_err(|error| damaged(format!("{key}: {error}")))?;
        self.0.insert(key.into(), bytes);
        Ok(())
    }

    /// Adds a value of the adapter's own, without the names of its fields.
    pub fn put(&mut self, key: &str, value: &impl Serialize) -> Result<(), Error> {
        self.insert(key, rmp_serde::to_vec(value))
    }

    /// Takes a value out.
    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<T, Error> {
        let bytes = self.0.remove(key);
        let bytes = bytes.ok_or_else(|| damaged(format!("it has no {key}")))?;
        rmp_serde::from_slice(&bytes).map_err(|error| damaged(format!("{key}: {error}")))
    }

    /// Adds the components of type `T`, in the form `F`. That may gain fields later.
    pub fn put_rows<T, F: Serialize>(
        &mut self,
        each: impl Iterator<Item = Option<F>>,
    ) -> Result<(), Error> {
        let rows = each.enumerate().filter_map(|(at, own)| Some((at, own?)));
        match Vec::from_iter(rows) {
            rows if rows.is_empty() => Ok(()),
            rows => self.insert(key_of::<T>(), rmp_serde::to_vec_named(&rows)),
        }
    }

    /// Takes out the components of type `T`, of `count` entities.
    pub fn take_rows<T, F: DeserializeOwned>(&mut self, count: usize) -> Result<Rows<F>, Error> {
        let key = key_of::<T>();
        let rows: Rows<F> = match self.0.contains_key(key) {
            true => self.take(key)?,
            false => Vec::new(),
        };
        let places = rows.iter().map(|row| row.0).chain([count]);
        match places.is_sorted_by(|earlier, later| earlier < later) {
            true => Ok(rows),
            false => Err(damaged(format!("a {key} belongs to no entity"))),
        }
    }

    /// Refuses what nobody has taken, so that it is not lost unnoticed.
    pub fn finish(self) -> Result<(), Error> {
        match self.0.into_keys().next() {
            Some(key) => Err(damaged(format!("it has the unknown part {key:?}"))),
            None => Ok(()),
        }
    }
}
