//! Decodes the firmware's defmt frames.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use defmt_decoder::{DecodeError, StreamDecoder, Table};

use crate::{Error, LogDestination};

/// The format strings, which stay in the ELF file.
pub fn table(firmware: &Path) -> Result<Table, Error> {
    let action = format!("read the log's formats from {}", firmware.display());
    let elf = fs::read(firmware).map_err(Error::while_trying(&action))?;
    let table = Table::parse(&elf).map_err(Error::while_trying(&action))?;
    table.ok_or("it has none").map_err(Error::while_trying(action))
}

pub struct Log<'a> {
    decoder: Box<dyn StreamDecoder + 'a>,
    output: Box<dyn Write>,
    listening: bool,
    last_error: Option<String>,
}

impl<'a> Log<'a> {
    pub fn new(table: &'a Table, destination: Option<&LogDestination>) -> Result<Self, Error> {
        let output: Box<dyn Write> = match destination {
            None => Box::new(io::sink()),
            Some(LogDestination::Stderr) => Box::new(io::stderr()),
            Some(LogDestination::File(path)) => {
                Box::new(File::create(path).map_err(Error::while_trying(format!("write {}", path.display())))?)
            }
        };
        Ok(Self { decoder: table.new_stream_decoder(), output, listening: false, last_error: None })
    }

    /// Takes bytes from the UART, and writes a line for each frame that they complete.
    pub fn decode(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.decoder.received(bytes);
        loop {
            let line = match self.decoder.decode() {
                Err(DecodeError::UnexpectedEof) => return Ok(()),
                Err(DecodeError::Malformed) => "(a damaged frame)".into(),
                Ok(frame) => {
                    let message = frame.display_message().to_string();
                    self.listening |= message.starts_with("listening on ");
                    self.last_error = frame.level().is_some_and(|level| level.as_str() == "error").then_some(message);
                    frame.display(false).to_string()
                }
            };
            writeln!(self.output, "{line}").map_err(Error::while_trying("write the firmware's log"))?;
        }
    }

    pub fn is_listening(&self) -> bool {
        self.listening
    }

    /// The last line, if it was an error.
    pub fn last_error(&self) -> Option<&str> {
        self.last_error.as_deref()
    }
}
