//! The digit beside its ten scores, within 80 columns. Colour is used only on a terminal.

use console::style;
use scotopic_bench::figures::count;
use scotopic_learn::Reference;

const SIDE: usize = Reference::SIDE;
/// The columns that all bars share, on both sides of zero.
const BAR_COLUMNS: usize = 24;

pub fn draw(image: &[u8], scores: &[i64], class: usize) -> Vec<String> {
    let mut legend = vec![String::new(), style(format!("digit{:>15}", "score")).dim().to_string()];
    legend.extend(bars(scores).into_iter().zip(scores).enumerate().map(|(digit, (bar, &score))| {
        let line = style(format!("{digit:>3}{:>17} {bar}", count(score as f64)));
        if digit == class { line.green().bold() } else { line }.to_string()
    }));
    let mut legend = legend.into_iter();

    let edge = "─".repeat(SIDE);
    let rows = image.chunks(2 * SIDE).map(|rows| {
        let (upper, lower) = rows.split_at(SIDE);
        let cells: String = upper.iter().zip(lower).map(|(&upper, &lower)| cell(upper, lower)).collect();
        format!("│{cells}│  {}", legend.next().unwrap_or_default()).trim_end().to_owned()
    });
    [format!("┌{edge}┐")].into_iter().chain(rows).chain([format!("└{edge}┘")]).collect()
}

/// Two pixels, one above the other.
fn cell(upper: u8, lower: u8) -> String {
    if console::colors_enabled() {
        // The palette's last 24 colours run from black to white.
        let grey = |pixel: u8| 232 + pixel / 11;
        return style('▀').color256(grey(upper)).on_color256(grey(lower)).to_string();
    }
    [[" ", "▄"], ["▀", "█"]][usize::from(upper > 127)][usize::from(lower > 127)].into()
}

/// Negative scores reach left from an axis, and positive ones right, on one scale.
fn bars(scores: &[i64]) -> Vec<String> {
    let (least, most) = scores.iter().fold((0, 0), |(least, most), &score| (score.min(least), score.max(most)));
    let scale = BAR_COLUMNS as f64 / (most as f64 - least as f64).max(1.0);
    let length = |score: i64| (score.unsigned_abs() as f64 * scale).round() as usize;
    let bar = |&score: &i64| {
        let (left, right) = ("░".repeat(length(score.min(0))), "█".repeat(length(score.max(0))));
        format!("{left:>width$}│{right}", width = length(least))
    };
    scores.iter().map(bar).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_share_one_axis_and_one_scale() {
        let expected = ["░░░░░░│", "      │", "      │██████████████████", "    ░░│"];
        assert_eq!(bars(&[-300, 0, 900, -100]), expected);
        assert_eq!(bars(&[0, 0]), ["│", "│"]);
    }

    #[test]
    fn the_widest_scores_fit_80_columns() {
        let bound = Reference::Mnist.model().score_bound() as i64;
        let lines = draw(&[200; SIDE * SIDE], &[bound, -bound, 0, 1, 2, 3, 4, 5, 6, 7], 0);
        assert!(lines.iter().all(|line| console::measure_text_width(line) <= 80), "{lines:#?}");
    }
}
