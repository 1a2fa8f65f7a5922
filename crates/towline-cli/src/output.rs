//! The two output streams: results on one, `warning: ` and `error: ` lines on the other.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use towline_io::text::is_unprintable;
pub(crate) use towline_io::text::printable;

/// Buffered standard output. Flush it, so that a failed write is reported.
pub(crate) fn stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

pub(crate) fn warn(message: impl Display) {
    report("warning", &message.to_string());
}

/// Reports a failure, unless it is only that the reader has left.
pub(crate) fn exit_code(outcome: anyhow::Result<()>) -> ExitCode {
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            report("error", &format!("{error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn report(level: &str, message: &str) {
    // `eprintln!` would panic if standard error has gone too.
    let _ = io::stderr().write_all(format!("{level}: {}\n", printable(message)).as_bytes());
}

/// Whether the reader has left, as `head` does once it has its lines.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref());
    causes.any(|cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints a text that is at hand whole.
pub(crate) fn print(text: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut out = stdout();
    out.write_all(text.as_ref())?;
    Ok(out.flush()?)
}

/// Writes one line of JSON. A number that has overflowed is null, since JSON has no other word for it.
pub(crate) fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, Printable))?;
    out.write_all(b"\n")
}

/// Also escapes what JSON allows in a string but a terminal would obey.
struct Printable;

impl Formatter for Printable {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (offset, c) in text.char_indices().filter(|&(_, c)| is_unprintable(c)) {
            write!(out, "{}\\u{:04x}", &text[written..offset], u32::from(c))?;
            written = offset + c.len_utf8();
        }
        out.write_all(&text.as_bytes()[written..])
    }
}

/// A count with its noun, as in `1 entity` and `2 entities`.
pub(crate) fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A number for people: three decimals at most, and never hundreds of digits.
pub(crate) fn rounded(number: f64) -> String {
    rounded_to(3, number)
}

pub(crate) fn rounded_to(decimals: usize, number: f64) -> String {
    if number.is_nan() || number.abs() >= 1e12 {
        return format!("{number:.3e}");
    }
    let digits = format!("{number:.decimals$}");
    match digits.trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".to_owned(),
        trimmed => trimmed.to_owned(),
    }
}
