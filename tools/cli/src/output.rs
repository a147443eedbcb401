//! The standard streams. Unlike `println!`, nothing here panics when one is closed.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Escapes what could steer a terminal, wherever it came from, as JSON does. So JSON keeps its meaning.
fn harmless(line: impl Display) -> String {
    let (line, mut text) = (line.to_string(), String::new());
    for c in line.chars() {
        match c.is_control() && c != '\n' && c != '\t' {
            true => text += &format!("\\u{:04x}", u32::from(c)),
            false => text.push(c),
        }
    }
    text
}

/// Prints a line of results. A reader that has left, as `head` does, is no error.
pub fn print(line: impl Display) -> Result<()> {
    print_styled(harmless(line))
}

/// As [`print`], for our own text with its colours.
pub fn print_styled(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to standard output"),
    }
}

/// Text from a file, for a field of a line: tabs and line ends are escaped too.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().collect() } else { c.to_string() }).collect()
}

/// Prints fields that an appliance sent, parted by tabs.
pub fn row(fields: &[&str]) -> Result<()> {
    print(fields.iter().map(|field| field.escape_debug().to_string()).collect::<Vec<_>>().join("\t"))
}

/// Prints a line to standard error.
pub fn note(line: impl Display) {
    note_styled(harmless(line));
}

/// As [`note`], for our own text with its colours.
pub fn note_styled(line: impl Display) {
    // There is nowhere left to report a failure.
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn warn(warning: &impl Display) {
    note(format_args!("warning: {warning}"));
}

/// A progress bar on standard error, drawn only on a terminal.
pub fn progress(message: impl Into<String>, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    let bar = ProgressBar::new(length).with_style(style.expect("the template is valid"));
    bar.with_message(message.into()).with_finish(ProgressFinish::AndClear)
}

/// What `inspect` prints of a file, in order.
pub type Facts = Vec<(&'static str, serde_json::Value)>;
