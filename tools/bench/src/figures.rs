//! Numbers as the demo, the benchmarks and the docs write them.

/// The nearest whole number, with commas between thousands.
pub fn count(value: f64) -> String {
    let digits = (value.abs().round() as u64).to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if value.round() < 0.0 { "-" } else { "" }, groups.join(","))
}

/// Three significant digits, or all those before the point.
pub fn figure(value: f64) -> String {
    match value.abs() {
        0.0 | 99.95.. => count(value),
        size => format!("{value:.*}", (2.0 - size.log10().floor()) as usize),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_counts_and_figures() {
        assert_eq!([0.0, -0.2, 999.5, -1234567.0].map(count), ["0", "0", "1,000", "-1,234,567"]);
        let expected = ["0", "0.0143", "0.866", "1.00", "86.6", "100", "535,000"];
        assert_eq!([0.0, 0.0143, 0.8664, 1.0, 86.6, 99.96, 535e3].map(figure), expected);
    }
}
