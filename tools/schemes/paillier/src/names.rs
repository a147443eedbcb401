//! The names of columns, as arrays and databases store them: a JSON list, which zeros may follow.

use crate::Error;
use crate::error::invalid;

pub(crate) fn write_names(names: &[String]) -> Result<String, Error> {
    scotopic_text::check_names(names)?;
    Ok(if names.is_empty() { String::new() } else { serde_json::json!(names).to_string() })
}

pub(crate) fn read_names(bytes: &[u8]) -> Result<Vec<String>, Error> {
    match bytes.split(|&byte| byte == 0).next().unwrap_or_default() {
        [] => Ok(Vec::new()),
        json => serde_json::from_slice(json).map_err(|_| invalid("the names of its columns are malformed")),
    }
}
