//! The model file: versioned JSON with one row of weights a line, so that any language reads it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;

use crate::{Error, Input, Model};

const FORMAT: &str = "scotopic-model";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

/// Read first and alone, so that a later version is named as such whatever its other fields.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Deserialize)]
struct Body {
    input: Input,
    projection: Vec<Vec<i64>>,
    diagonals: Vec<Vec<i64>>,
}

impl Model {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::read(path, cause))?;
        Self::from_json(&bytes).map_err(|error| error.in_file(path))
    }

    pub fn from_json(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::Model(format!("it exceeds the limit of {} MiB", MAX_BYTES >> 20)));
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let malformed = |cause: serde_json::Error| Error::Model(cause.to_string());
        let Header { format, version } = serde_json::from_slice(bytes).map_err(malformed)?;
        if format != FORMAT {
            return Err(Error::Model(format!("its format is {format:?}, not {FORMAT:?}")));
        }
        if version != VERSION {
            return Err(Error::Model(format!("it has version {version}, and this release reads version {VERSION}")));
        }
        let body: Body = serde_json::from_slice(bytes).map_err(malformed)?;
        Self::new(body.input, body.projection, body.diagonals)
    }

    pub fn to_json(&self) -> String {
        let lines = |rows: &[Vec<i64>]| {
            let rows = rows.iter().map(|row| serde_json::json!(row).to_string());
            rows.collect::<Vec<_>>().join(",\n")
        };
        let Input { bound, bias } = self.input();
        format!(
            "{{\"format\": \"{FORMAT}\", \"version\": {VERSION},\n\
             \"input\": {{\"bound\": {bound}, \"bias\": {bias}}},\n\
             \"projection\": [\n{}\n],\n\"diagonals\": [\n{}\n]}}\n",
            lines(self.projection()),
            lines(self.diagonals()),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("../../../models/mnist.json");

    #[test]
    fn the_committed_version_1_file_reads_and_writes_back_unchanged() {
        let model = Model::from_json(SAMPLE.as_bytes()).unwrap();
        assert!(model.to_json() == SAMPLE);
        let from_windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
        assert!(Model::from_json(from_windows.as_bytes()).unwrap() == model);
    }

    #[test]
    fn names_the_cause_of_a_refusal() {
        for (text, cause) in [
            (r#"{"format": "scotopic-model", "version": 2}"#, "version 2"),
            (&SAMPLE.replace(FORMAT, "onnx"), "its format is \"onnx\""),
            (&SAMPLE.replace("diagonals", "second"), "missing field `diagonals`"),
            (&SAMPLE.replace("\"bias\": 4", "\"bias\": 5"), "at least the bias"),
            (&SAMPLE[..1000], "EOF"),
        ] {
            let message = Model::from_json(text.as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
