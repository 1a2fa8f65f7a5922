//! A part of an extension's JSON, which knows its place for the errors.

use serde_json::value::RawValue;
use towline::glam::DVec3;

use crate::json::Json;

pub(super) type Outcome<T> = Result<T, String>;

#[derive(Clone)]
pub(super) struct Item<'a> {
    /// `None` where the file has nothing, or null.
    json: Option<Json<'a>>,
    place: String,
}

impl<'a> Item<'a> {
    pub(super) fn new(raw: &'a RawValue, place: String) -> Self {
        let json = Some(Json::detached(raw)).filter(|json| !json.is_null());
        Self { json, place }
    }

    pub(super) fn exists(&self) -> bool {
        self.json.is_some()
    }

    pub(super) fn fault(&self, cause: &str) -> String {
        format!("{}: {cause}", self.place)
    }

    pub(super) fn mismatch(&self, expected: &str) -> String {
        let found = self.json.map_or("nothing".to_owned(), Json::described);
        self.fault(&format!("expected {expected}, found {found}"))
    }

    /// Of two equal keys the last counts.
    pub(super) fn get(&self, key: &str) -> Outcome<Self> {
        let mut found = None;
        if let Some(json) = self.json {
            if !json.is_object() {
                return Err(self.mismatch("an object"));
            }
            let mut parts = json.parts();
            while let (Some(name), Some(value)) = (parts.next(), parts.next()) {
                if name.string().is_ok_and(|name| name == key) {
                    found = Some(value).filter(|json| !json.is_null());
                }
            }
        }
        Ok(Self {
            json: found,
            place: format!("{}.{key}", self.place),
        })
    }

    /// The items of a list, which may be missing.
    pub(super) fn list(&self, key: &str, most: usize) -> Outcome<Vec<Self>> {
        let (list, mut items) = (self.get(key)?, Vec::new());
        if list.json.is_some_and(|json| !json.is_list()) {
            return Err(list.mismatch("a list"));
        }
        for json in list.json.into_iter().flat_map(Json::parts) {
            if items.len() == most {
                return Err(list.fault(&format!("it passes the limit of {most} entries")));
            }
            items.push(Self {
                json: Some(json),
                place: format!("{}[{}]", list.place, items.len()),
            });
        }
        Ok(items)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = String> + use<'a> {
        let parts = self.json.filter(|json| json.is_object()).map(Json::parts);
        let keys = parts.into_iter().flatten().step_by(2);
        keys.filter_map(|key| Some(key.string().ok()?.into_owned()))
    }

    pub(super) fn text(&self) -> String {
        let text = self.json.and_then(|json| json.string().ok());
        text.unwrap_or_default().into_owned()
    }

    fn as_number(&self, default: Option<f64>) -> Outcome<f64> {
        let number = self.json.map_or(default, Json::number);
        number.ok_or_else(|| self.mismatch("a number"))
    }

    pub(super) fn number(&self, key: &str, default: f64) -> Outcome<f64> {
        self.get(key)?.as_number(Some(default))
    }

    pub(super) fn flag(&self, key: &str) -> Outcome<bool> {
        let item = self.get(key)?;
        let flag = item.json.map_or(Some(false), Json::flag);
        flag.ok_or_else(|| item.mismatch("true or false"))
    }

    /// An index into a list of `count` things.
    pub(super) fn index(&self, count: usize) -> Outcome<usize> {
        let fits = |number: &f64| number.fract() == 0.0 && (0.0..count as f64).contains(number);
        let index = self.json.and_then(Json::number).filter(fits);
        let index = index.ok_or_else(|| self.mismatch(&format!("an index below {count}")))?;
        Ok(index as usize)
    }

    /// An index that may be missing, or be the −1 that VRM 0.x writes for none.
    pub(super) fn optional_index(&self, count: usize) -> Outcome<Option<usize>> {
        match self.as_number(Some(-1.0)) {
            Ok(-1.0) => Ok(None),
            _ => self.index(count).map(Some),
        }
    }

    /// `[x, y, z]`.
    pub(super) fn vector(&self, key: &str, default: DVec3) -> Outcome<DVec3> {
        match &*self.list(key, 3)? {
            [x, y, z] => Ok(DVec3::new(
                x.as_number(None)?,
                y.as_number(None)?,
                z.as_number(None)?,
            )),
            [] => Ok(default),
            _ => Err(self.get(key)?.mismatch("three numbers")),
        }
    }
}
