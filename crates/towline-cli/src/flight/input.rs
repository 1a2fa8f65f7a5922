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
    // Without its mark, UTF-16 of plain letters is valid UTF-8 with a zero in every other byte.
    let zeros = bytes.iter().filter(|&&byte| byte == 0).count();
    let has_mark = matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    if has_mark || zeros > 1 && zeros * 3 > bytes.len() {
        bail!("{name} is not UTF-8; if it is UTF-16, convert it with `iconv -f UTF-16 -t UTF-8`");
    }
    match String::from_utf8(bytes) {
        Ok(text) => Ok((text, name)),
        Err(error) => {
            let (good, bad) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
            let line = 1 + good.iter().filter(|&&byte| byte == b'\n').count();
            bail!("{name} is not UTF-8: byte {:#04x} on line {line}", bad[0])
        }
    }
}
