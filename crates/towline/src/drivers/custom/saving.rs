//! A saved custom driver is its name and its state as MessagePack, which describes itself and keeps
//! every bit. So it passes through any format, and waits there until its type is known.

use std::any::TypeId;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use super::alias::stored::StoredAlias;
use super::{AnyDriver, CustomDriver, Customs, DriverContext, Installed, Links};
use crate::drivers::{Driving, Listed};
use crate::error::{Result, each, finite, require};
use crate::runner::{JournalPart, Loading, Saved, StoredUndo};
use crate::saved::{Form, Rows, since_v3};
use crate::store::Table;
use crate::{Error, NodeId, SavedScene, Scene, Warning};

type Encoding = std::result::Result<Vec<u8>, String>;

/// The name of one type of driver, and how to write it.
#[derive(Debug, Clone)]
pub(crate) struct Codec {
    name: Arc<str>,
    of: TypeId,
    /// `None` for a driver of another type.
    encode: fn(&AnyDriver) -> Option<Encoding>,
    decode: fn(&[u8]) -> std::result::Result<AnyDriver, String>,
}

/// A driver as a file holds it. In a scene it is idle.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Encoded {
    name: Arc<str>,
    state: Arc<[u8]>,
}

impl CustomDriver for Encoded {
    fn reads(&self) -> Vec<NodeId> {
        Vec::new()
    }

    fn step(&mut self, _: NodeId, context: &mut DriverContext<'_>) {
        let node = context.node;
        context.outbox.warn(Warning::DriverNotRegistered { node });
    }
}

/// Fails the save, if the driver could not be encoded.
struct Attempt(std::result::Result<Encoded, String>);

impl Serialize for Attempt {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let encoded = self.0.as_ref().map_err(serde::ser::Error::custom)?;
        encoded.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Attempt {
    fn deserialize<D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> std::result::Result<Self, D::Error> {
        Ok(Self(Ok(Encoded::deserialize(deserializer)?)))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredDriver {
    driver: Attempt,
    reads: Vec<NodeId>,
    writes: Vec<NodeId>,
    before: Option<Attempt>,
    /// The journal's writes for this driver.
    #[serde(rename = "marks")]
    undos: Vec<(NodeId, StoredUndo)>,
    is_fresh: bool,
    #[serde(default, deserialize_with = "since_v3")]
    alias: Option<StoredAlias>,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct StoredCustoms(Rows<Vec<StoredDriver>>);

impl Customs {
    /// `None` if its type has no name.
    fn encode(&self, driver: &AnyDriver) -> Option<std::result::Result<Encoded, String>> {
        driver.get().cloned().map(Ok).or_else(|| {
            self.names.iter().find_map(|codec| {
                let (name, state) = (codec.name.clone(), (codec.encode)(driver)?);
                Some(state.map(|state| Encoded {
                    name,
                    state: state.into(),
                }))
            })
        })
    }

    fn store(&self, node: NodeId, installed: &Installed) -> StoredDriver {
        let attempt = |driver: &AnyDriver| {
            let advice = "it has no name; call `register_driver` or `without_unnamed_drivers`";
            let encoded = self.encode(driver).unwrap_or_else(|| Err(advice.into()));
            Attempt(encoded.map_err(|cause| {
                format!("node {node}: the driver {driver:?} cannot be saved: {cause}")
            }))
        };
        let before = installed.before.as_ref();
        let before = before.filter(|_| installed.has_checkpoint);
        StoredDriver {
            driver: attempt(&installed.driver),
            reads: installed.links.reads.clone(),
            writes: installed.links.writes.clone(),
            before: before.map(attempt),
            undos: Vec::new(),
            is_fresh: installed.is_fresh,
            alias: Form::of(&installed.alias),
        }
    }
}

impl crate::saved::Emptiable for StoredCustoms {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Form<Customs> for StoredCustoms {
    fn of(live: &Customs) -> Self {
        let store = |(node, own): (NodeId, &Vec<Installed>)| {
            let stored = own.iter().map(|installed| live.store(node, installed));
            (node, stored.collect())
        };
        Self(live.drivers.sorted().map(store).collect())
    }

    fn live(self) -> Customs {
        let idle = |attempt: Attempt| attempt.0.ok().map(AnyDriver::new);
        let rows = self.0.into_iter().map(|(node, own)| {
            let own = own.into_iter().filter_map(|stored| {
                Some(Installed {
                    driver: idle(stored.driver)?,
                    links: Arc::new(Links::new(node, stored.reads, stored.writes)),
                    has_checkpoint: stored.before.is_some(),
                    before: stored.before.and_then(idle),
                    is_fresh: stored.is_fresh,
                    alias: stored.alias.live(),
                })
            });
            (node, own.collect())
        });
        Customs {
            drivers: Table::unindexed(rows),
            ..Customs::default()
        }
    }
}

impl Saved for Customs {
    const KEY: &str = "custom";
    type Form = StoredCustoms;

    fn swap_journal(form: &mut StoredCustoms, journal: &mut JournalPart) {
        for (node, own) in &mut form.0 {
            for (part, stored) in (0..=u8::MAX).zip(own) {
                std::mem::swap(&mut stored.undos, journal.writes_of(*node, part));
            }
        }
    }

    fn check(&mut self, _: &mut Loading<'_>) -> Result {
        each(&self.drivers, |own| {
            let mut aliases = own.iter().filter_map(|installed| installed.alias.as_ref());
            aliases.try_for_each(|alias| finite("a driver's delay", alias.delay))?;
            let (fits, count) = (own.len() <= u8::MAX.into(), own.len() as f64);
            require(fits, "the number of drivers", "at most 255", count)
        })
    }
}

/// # Saving drivers of your own
impl Scene {
    /// Gives a type of driver the name under which saved states hold it.
    ///
    /// Call it on a new scene, and again on a loaded one. There, drivers of this name are kept
    /// but idle until then, with a [`Warning::DriverNotRegistered`].
    ///
    /// # Errors
    ///
    /// [`Error::Driver`] if the name or the type is taken, or a loaded driver does not fit the type.
    pub fn register_driver<D>(&mut self, name: &str) -> Result
    where
        D: CustomDriver + Serialize + DeserializeOwned,
    {
        let refusal = |cause: String| Error::Driver {
            name: name.into(),
            cause,
        };
        let own = self.state_of::<Customs>();
        let matches = |codec: &Codec| (&*codec.name == name, codec.of == TypeId::of::<D>());
        let mut codecs = own.names.iter().map(matches);
        match codecs.find(|&found| found != (false, false)) {
            Some((true, true)) => return Ok(()),
            Some((true, false)) => return Err(refusal("another type has this name".into())),
            Some(_) => return Err(refusal("its type has another name".into())),
            None => {}
        }
        let codec = Codec {
            name: name.into(),
            of: TypeId::of::<D>(),
            encode: |driver| {
                let bytes = rmp_serde::to_vec_named(driver.get::<D>()?);
                Some(bytes.map_err(|error| error.to_string()))
            },
            decode: |bytes| {
                let driver = rmp_serde::from_slice::<D>(bytes);
                driver
                    .map(AnyDriver::new)
                    .map_err(|error| error.to_string())
            },
        };
        self.wake_drivers(std::slice::from_ref(&codec))?;
        self.edit(|own: &mut Customs, _| Arc::make_mut(&mut own.names).push(codec));
        Ok(())
    }

    /// Whether a driver from a file is idle, because its type is not known.
    pub(crate) fn has_idle_drivers(&self) -> bool {
        let mut all = self
            .state_of::<Customs>()
            .drivers
            .iter()
            .flat_map(|(_, list)| list);
        all.any(|installed| installed.driver.get::<Encoded>().is_some())
    }

    pub(crate) fn driver_names(&self) -> &[Codec] {
        &self.state_of::<Customs>().names
    }

    /// Decodes the idle drivers that have one of these names: all, or on an error none.
    pub(crate) fn wake_drivers(&mut self, codecs: &[Codec]) -> Result {
        let mut woken = self.state_of::<Customs>().drivers.clone();
        for (node, list) in woken.iter_mut() {
            for Installed { driver, before, .. } in list {
                for driver in std::iter::once(driver).chain(before) {
                    if let Some(encoded) = driver.get::<Encoded>()
                        && let Some(codec) = codecs.iter().find(|codec| codec.name == encoded.name)
                    {
                        *driver =
                            (codec.decode)(&encoded.state).map_err(|error| Error::Driver {
                                name: codec.name.to_string(),
                                cause: format!(
                                    "its saved state on node {node} does not fit: {error}"
                                ),
                            })?;
                    }
                }
            }
        }
        self.edit(|own: &mut Customs, _| own.drivers = woken);
        Ok(())
    }
}

impl SavedScene {
    /// Leaves out the custom drivers whose types have not been [registered](Scene::register_driver).
    /// Otherwise they make serializing fail, so that none is lost unnoticed.
    #[must_use]
    pub fn without_unnamed_drivers(mut self) -> Self {
        let Driving {
            drivers, journal, ..
        } = &mut self.state.driving;
        let own = Customs::of_mut(drivers);
        let rows = own.drivers.iter().filter_map(|(node, list)| {
            let mut named = Vec::new();
            for installed in list {
                match own.encode(&installed.driver) {
                    Some(_) => named.push(installed.clone()),
                    None => journal.remove_job(Customs::job(node.index(), named.len())),
                }
            }
            (!named.is_empty()).then_some((node, named))
        });
        own.drivers = Table::unindexed(rows);
        self
    }
}
