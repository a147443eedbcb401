//! The chart: each workload's speed as a multiple of the paper's, on a logarithmic axis.

use scotopic_bench::figures::figure;

const WIDTH: f64 = 760.0;
const LEFT: f64 = 120.0;
const PLOT_WIDTH: f64 = 580.0;
const TOP: f64 = 64.0;
const BAR: f64 = 15.0;
const GROUP: f64 = 3.0 * BAR + 16.0;

const SERIES: [(&str, &str); 3] =
    [("Software, one core (timed)", "#e69f00"), ("Scotopic (derived)", "#0072b2"), ("Arithmetic floor", "#b8c4cc")];

/// A workload's milliseconds.
pub struct Times<'a> {
    pub name: &'a str,
    pub series: [Option<f64>; SERIES.len()],
    pub target: f64,
    pub paper: f64,
}

/// Its name, its three speeds and its target's.
fn speeds<'a>(&Times { name, series, target, paper }: &Times<'a>) -> (&'a str, [Option<f64>; 3], f64) {
    (name, series.map(|ms| Some(paper / ms?)), paper / target)
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{words}</text>"#)
}

fn bar(x: f64, y: f64, width: f64, colour: &str) -> String {
    format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{}" fill="{colour}"/>"#, BAR - 2.0)
}

fn rule(x: f64, top: f64, bottom: f64, colour: &str, width: u8) -> String {
    format!(r#"<path d="M{x:.1} {top:.1}V{bottom:.1}" stroke="{colour}" stroke-width="{width}"/>"#)
}

pub fn draw(rows: &[Times]) -> String {
    let rows: Vec<_> = rows.iter().map(speeds).collect();
    let decades = || rows.iter().flat_map(|&(_, speeds, _)| speeds).flatten().map(f64::log10);
    let (first, last) = (decades().fold(0.0, f64::min).floor(), decades().fold(1.0, f64::max).ceil());
    let x = |speed: f64| LEFT + (speed.log10() - first) / (last - first) * PLOT_WIDTH;
    let bottom = TOP + GROUP * rows.len() as f64;
    let height = bottom + 48.0;

    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" font-family="sans-serif" font-size="12">"#
        ),
        "<title>Each workload's speed as a multiple of the paper's</title>".into(),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        text(LEFT + PLOT_WIDTH / 2.0, bottom + 36.0, "middle", "Speed as a multiple of the paper's; longer is faster"),
    ];
    for ((name, colour), left) in SERIES.into_iter().zip([LEFT, LEFT + 200.0, LEFT + 360.0]) {
        parts.extend([bar(left, 20.0, BAR, colour), text(left + BAR + 6.0, 31.0, "start", name)]);
    }
    parts.extend([rule(LEFT + 510.0, 19.0, 34.0, "black", 2), text(LEFT + 518.0, 31.0, "start", "Target")]);
    for speed in (first as i32..=last as i32).map(|decade| 10f64.powi(decade)) {
        parts.push(rule(x(speed), TOP - 10.0, bottom, "#ddd", 1));
        parts.push(text(x(speed), bottom + 16.0, "middle", &format!("{speed}×")));
    }
    for (index, &(name, speeds, target)) in rows.iter().enumerate() {
        let top = TOP + GROUP * index as f64;
        let target = x(target);
        parts.push(text(LEFT - 10.0, top + 2.0 * BAR - 4.0, "end", name));
        for (place, (speed, (_, colour))) in speeds.into_iter().zip(SERIES).enumerate() {
            let Some(speed) = speed else { continue };
            let y = top + BAR * place as f64;
            let end = if place == 1 { x(speed).max(target) } else { x(speed) };
            parts.push(bar(LEFT, y, x(speed) - LEFT, colour));
            parts.push(text(end + 5.0, y + BAR - 4.0, "start", &format!("{}×", figure(speed))));
        }
        parts.push(rule(target, top + BAR - 2.0, top + 2.0 * BAR, "black", 2));
    }
    parts.join("\n") + "\n</svg>\n"
}
