//! The two output streams: results on one, `warning: ` and `error: ` lines on the other.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;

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
    error.chain().any(|cause| {
        let direct = cause.downcast_ref().map(io::Error::kind);
        let in_json = cause
            .downcast_ref()
            .and_then(serde_json::Error::io_error_kind);
        direct.or(in_json) == Some(io::ErrorKind::BrokenPipe)
    })
}

/// Writes a JSON string, escaping also what JSON allows but a terminal would obey.
pub(crate) fn write_json_string(out: &mut impl Write, text: &str) -> io::Result<()> {
    out.write_all(b"\"")?;
    let mut written = 0;
    for (offset, c) in text.char_indices() {
        if matches!(c, '"' | '\\') || is_unprintable(c) {
            out.write_all(&text.as_bytes()[written..offset])?;
            written = offset + c.len_utf8();
            match c {
                '"' | '\\' => write!(out, "\\{c}")?,
                _ => write!(out, "\\u{:04x}", u32::from(c))?,
            }
        }
    }
    out.write_all(&text.as_bytes()[written..])?;
    out.write_all(b"\"")
}

/// A count with its noun, as in `1 entity` and `2 entities`.
pub(crate) fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A number for people: three decimals at most, and never hundreds of digits.
pub(crate) fn rounded(number: f64) -> String {
    if number.is_nan() || number.abs() >= 1e12 {
        return format!("{number:.3e}");
    }
    let digits = format!("{number:.3}");
    match digits.trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".to_owned(),
        trimmed => trimmed.to_owned(),
    }
}
