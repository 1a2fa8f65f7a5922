//! Reads Flight's text, or says in one line why it cannot.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, bail};

const MAX_BYTES: u64 = 1 << 20;

/// The text, and what to call it in a message.
pub(super) fn read(file: Option<&Path>) -> anyhow::Result<(String, String)> {
    if file.is_none() && io::stdin().is_terminal() {
        bail!("no text to fly; pipe some in, as in `ls | towline flight`, or give --input-file");
    }
    let file = file.filter(|&path| path != Path::new("-"));
    let name = file.map_or("standard input".into(), |path| path.display().to_string());
    let source: Box<dyn Read> = match file {
        Some(path) => Box::new(File::open(path).with_context(|| format!("cannot read {name}"))?),
        None => Box::new(io::stdin()),
    };
    let mut bytes = Vec::new();
    let outcome = source.take(MAX_BYTES + 1).read_to_end(&mut bytes);
    outcome.with_context(|| format!("cannot read {name}"))?;

    if bytes.len() as u64 > MAX_BYTES {
        bail!("{name} is over the limit of 1 MiB");
    }
    match towline_io::text::decode(&bytes) {
        Ok(text) => Ok((text.into_owned(), name)),
        Err(lossy) => {
            let good = lossy.split(char::REPLACEMENT_CHARACTER).next();
            let line = 1 + good.unwrap_or_default().matches('\n').count();
            bail!("{name} is not UTF-8 or UTF-16 text, on line {line}; save it as UTF-8")
        }
    }
}
