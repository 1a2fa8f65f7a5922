//! Reads a file's entities in order, with the help of a second thread if there are many.
//!
//! Warnings, errors and mentions depend on what came before, so the helper reads only entities that
//! have none. It leaves the rest of a batch to the caller's thread at the first that has.

use std::borrow::Cow;
use std::sync::{Arc, mpsc};
use std::thread;

use super::Record;
use super::document::SECTIONS;
use super::fields::ENTITY;
use super::read::{Place, Reader};

use crate::error::Fault;
use crate::json::Json;
use crate::names::Names;
use crate::text::same_word;

const BATCH: usize = 256;
/// Fewer entities are not worth a thread.
const MANY: usize = 16 * BATCH;

pub(crate) struct EntityText {
    pub(crate) name: Arc<str>,
    pub(crate) offset: usize,
    /// The tags, and any keys of other systems.
    pub(crate) header: Record,
    pub(crate) components: Record,
}

/// `prepare` runs on either thread, and `receive` on this one, in file order.
pub(super) fn read_all<T: Send>(
    reader: &mut Reader,
    entities: &[(Cow<str>, Json)],
    prepare: impl Fn(EntityText, &Names) -> T + Sync,
    mut receive: impl FnMut(T),
) -> Result<(), Fault> {
    let (names, prepare) = (reader.entities, &prepare);
    let batches = || entities.chunks(BATCH).enumerate();
    // Two in three, because this thread also receives them all.
    let is_helpers = |batch: usize| !batch.is_multiple_of(3);
    thread::scope(|scope| {
        let (sender, helped) = mpsc::sync_channel::<Vec<T>>(8);
        let help = move || {
            for (_, batch) in batches().filter(|&(index, _)| is_helpers(index)) {
                let mut reader = Reader::new(names);
                let mut done = Vec::with_capacity(batch.len());
                done.extend(batch.iter().map_while(|(name, json)| {
                    let entity = read(&mut reader, name, *json).ok()?;
                    reader.has_nothing_to_say().then(|| prepare(entity, names))
                }));
                if sender.send(done).is_err() {
                    return;
                }
            }
        };
        // WebAssembly has no threads, and this keeps their code out of its module.
        let has_helper = !cfg!(target_family = "wasm")
            && entities.len() >= MANY
            && thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
            && thread::Builder::new().spawn_scoped(scope, help).is_ok();
        for (index, batch) in batches() {
            let done = (has_helper && is_helpers(index)).then(|| helped.recv().ok());
            let done = done.flatten().unwrap_or_default();
            let rest = &batch[done.len()..];
            done.into_iter().for_each(&mut receive);
            for (name, json) in rest {
                receive(prepare(read(reader, name, *json)?, names));
            }
        }
        Ok(())
    })
}

fn read(reader: &mut Reader, name: &str, json: Json) -> Result<EntityText, Fault> {
    let place = Place::entity(name);
    if !json.is_object()
        && let Some(section) = SECTIONS.iter().find(|key| same_word(&key[1..], name))
    {
        let cause = format!("expected an object; did you mean \"{section}\"?");
        return Err(place.fault(json, cause));
    }
    let mut header = reader.object(json, &ENTITY, &place)?;
    Ok(EntityText {
        name: name.into(),
        offset: json.offset,
        components: header.take_components(),
        header,
    })
}
