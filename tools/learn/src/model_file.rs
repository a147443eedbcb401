//! The model file: versioned JSON with one row of weights a line, so that any language reads it.

use scotopic_text::Integer;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::{Error, Form, Input, Model, Output, Schema};

const FORMAT: &str = "scotopic-model";
const NEWEST: i64 = 3;

/// Read first and alone, so that a later version is named as such whatever its other fields.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: Integer,
    forms: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Body {
    input: Input,
    #[serde(default)]
    classes: Vec<String>,
    projection: Vec<Vec<Integer>>,
    diagonals: Vec<Vec<Integer>>,
}

#[derive(Deserialize)]
struct BodyOfForms {
    input: Input,
    #[serde(default)]
    classes: Vec<String>,
    output: Output,
    forms: Vec<Vec<Vec<Integer>>>,
}

fn weights(rows: Vec<Vec<Integer>>) -> Vec<Vec<i64>> {
    rows.into_iter().map(|row| row.into_iter().map(i64::from).collect()).collect()
}

impl Model {
    /// The limit on its file.
    pub const MAX_BYTES: u64 = 256 << 20;

    pub fn from_json(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() as u64 > Self::MAX_BYTES {
            return Err(Error::Model(format!("it exceeds the limit of {} MiB", Self::MAX_BYTES >> 20)));
        }
        let text = scotopic_text::decode(bytes).map_err(|_| Error::Model("it is not JSON".into()))?;
        let bytes = text.as_bytes();
        let malformed = |cause: serde_json::Error| match cause.is_data() {
            true => Error::Model(cause.to_string()),
            false => Error::Model(format!("it is not valid JSON: {cause}")),
        };
        let Header { format, version: Integer(version), forms } = serde_json::from_slice(bytes).map_err(malformed)?;
        if format != FORMAT {
            return Err(Error::Model(format!("its format is {format:?}, not {FORMAT:?}")));
        }
        if !(1..=NEWEST).contains(&version) {
            return Err(Error::Model(format!("it has version {version}, and this release reads up to {NEWEST}")));
        }
        if forms.is_some() {
            let BodyOfForms { input, classes, output, forms } = serde_json::from_slice(bytes).map_err(malformed)?;
            let schema = Schema::new(input.ranges.len(), input, classes)?.with_output(Some(output))?;
            return Self::of_forms(schema, forms.into_iter().map(weights).map(Form).collect());
        }
        let body: Body = serde_json::from_slice(bytes).map_err(malformed)?;
        Self::new(body.input, weights(body.projection), weights(body.diagonals))?.with_class_names(body.classes)
    }

    pub fn to_json(&self) -> String {
        let lines = |rows: &[Vec<i64>]| {
            let rows = rows.iter().map(|row| serde_json::json!(row).to_string());
            rows.collect::<Vec<_>>().join(",\n")
        };
        let Input { bound, bias, ranges, levels, columns, names, ground } = self.input();
        let version = self.schema().version();
        let field = |name: &str, list: serde_json::Result<String>| match list.expect("its numbers are finite") {
            list if list == "[]" || list == "null" => String::new(),
            list => format!(",\n\"{name}\": {list}"),
        };
        let (ranges, names) =
            (field("ranges", serde_json::to_string(ranges)), field("names", serde_json::to_string(names)));
        let ground = field("ground", serde_json::to_string(ground));
        let classes = field("classes", serde_json::to_string(self.schema().class_names()));
        let (levels, columns) =
            (field("levels", serde_json::to_string(levels)), field("columns", serde_json::to_string(columns)));
        let output = field("output", serde_json::to_string(&self.schema().output()));
        let forms = Vec::from_iter(self.forms().iter().map(|Form(rows)| format!("[{}]", lines(rows))));
        let weights = match forms.is_empty() {
            true => format!(
                "\"projection\": [\n{}\n],\n\"diagonals\": [\n{}\n]",
                lines(self.projection()),
                lines(self.diagonals())
            ),
            false => format!("\"forms\": [\n{}\n]", forms.join(",\n")),
        };
        format!(
            "{{\"format\": \"{FORMAT}\", \"version\": {version},\n\
             \"input\": {{\"bound\": {bound}, \"bias\": {bias}{ranges}{levels}{columns}{names}{ground}}}{classes}{output},\n\
             {weights}}}\n"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("../../../models/mnist.json");

    #[test]
    fn the_committed_file_reads_and_writes_back_unchanged() {
        let model = Model::from_json(SAMPLE.as_bytes()).unwrap();
        assert!(model.to_json() == SAMPLE);
        let from_windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
        assert!(Model::from_json(from_windows.as_bytes()).unwrap() == model);
    }

    #[test]
    fn reads_integers_however_they_are_spelled_and_never_rounds() {
        let file = |bound: &str, weight: &str| {
            let fields = format!(r#""input": {{"bound": {bound}, "bias": 1}}, "diagonals": [[{weight}]]"#);
            let text = format!(r#"{{"format": "{FORMAT}", "version": 1.0, "projection": [[1, 2]], {fields}}}"#);
            Model::from_json(text.as_bytes()).map_err(|error| error.to_string())
        };
        for weight in ["-30", "-30.0", "-3e1", r#""-30""#] {
            assert_eq!(file("4.0", weight).unwrap().diagonals(), [[-30]]);
        }
        for weight in ["2.5", "1e17", "null", r#""n/a""#] {
            assert!(file("4", weight).unwrap_err().contains("at line 1"), "{weight}");
        }
        assert!(file("256", "1").unwrap_err().contains("256 is out of range"));
    }

    #[test]
    fn names_the_cause_of_a_refusal() {
        for (text, cause) in [
            (r#"{"format": "scotopic-model", "version": 4}"#, "version 4"),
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
