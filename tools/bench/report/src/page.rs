//! The generated part of `docs/performance.md`.

use std::fmt::Write;

use anyhow::{Context, Result};
use scotopic_bench::figures::{count, figure};
use scotopic_bench::inputs::Shape;

use crate::results::{Results, Row, Setting};
use crate::simulator::Memory;

const START: &str = "<!-- make bench writes from here -->\n";
const END: &str = "<!-- to here -->\n";

/// Replaces what stands between the page's two marks.
pub fn splice(page: &str, generated: &str) -> Result<String> {
    let (before, rest) = page.split_once(START).with_context(|| format!("the page lacks the line {START:?}"))?;
    let (_, after) = rest.split_once(END).with_context(|| format!("the page lacks the line {END:?}"))?;
    Ok(format!("{before}{START}\n{generated}{END}{after}"))
}

/// A table whose first column is text and whose others are numbers.
fn table<const N: usize>(heads: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut text = format!("| {} |\n|---|{}\n", heads.join(" | "), "--:|".repeat(N - 1));
    rows.for_each(|row| text += &format!("| {} |\n", row.join(" | ")));
    text
}

fn times(ratio: f64) -> String {
    format!("{}×", figure(ratio))
}

pub fn figures(results: &Results, machine: &str) -> Result<String> {
    let mut page = String::new();
    let failures = results.failures();
    writeln!(page, "## Results\n\n{machine}\n")?;
    if failures.is_empty() {
        writeln!(page, "Every result was correct and every target was met.\n")?;
    } else {
        writeln!(page, "**This run failed:**\n\n- {}\n", failures.join("\n- "))?;
    }
    writeln!(page, "![Each workload's speed as a multiple of the paper's](performance.svg)\n")?;
    writeln!(page, "Times in milliseconds:\n\n{}", speeds(results.rows()))?;
    writeln!(page, "The counts behind them:\n\n{}", counts(results.rows()))?;
    writeln!(page, "What they leave out:\n\n{}", left_out(results.rows()))?;
    writeln!(page, "### The paper's Table 3, variable time\n\n{}", table_3(&results.variable_time))?;
    writeln!(page, "### The paper's Table 3, constant time\n\n{}", table_3(&results.constant_time))?;
    writeln!(page, "### The paper's Table 4, general F\n\n{}", table_4(&results.table_4))?;
    writeln!(page, "### Scaling\n\n{}", scaling(&results.scaling))?;
    Ok(page)
}

fn speeds<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let heads = [
        "Workload",
        "Scotopic, derived",
        "Target",
        "Floor",
        "Paper",
        "Paper / Scotopic",
        "Software",
        "Software / Scotopic",
    ];
    let row = |Row { workload, target_ms, measured }: &Row| {
        [
            measured.name.clone(),
            format!("**{}**", figure(measured.device_ms)),
            optional(target_ms.map(figure)),
            figure(measured.floor_ms),
            optional(workload.paper_ms.map(figure)),
            optional(workload.paper_ms.map(|ms| times(ms / measured.device_ms))),
            optional(measured.software_ms.map(figure)),
            optional(measured.software_ms.map(|ms| times(ms / measured.device_ms))),
        ]
    };
    table(heads, rows.map(row))
}

fn optional(cell: Option<String>) -> String {
    cell.unwrap_or("-".into())
}

fn counts<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let heads = ["Workload", "Fabric cycles", "Instructions", "Probes", "Simulator's cycles", "Mean result"];
    let row = |Row { measured, .. }: &Row| {
        [
            measured.name.clone(),
            count(measured.cycles),
            count(measured.instructions),
            count(measured.probes),
            format!("{} ({:+.2}%)", count(measured.simulator_cycles), measured.drift()),
            optional(measured.mean_result.map(|size| format!("2^{:.1}", size.log2()))),
        ]
    };
    table(heads, rows.map(row))
}

fn left_out<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let heads = [
        "Workload",
        "TCP and TLS, instructions",
        "Loading the keys once, derived ms",
        "Wait for the deadline, derived ms",
    ];
    let row = |Row { measured, .. }: &Row| {
        Some([
            measured.name.clone(),
            count(measured.network_instructions?),
            optional(measured.mean_result.map(|_| figure(measured.key_loading_ms))),
            optional(measured.wait_ms.map(figure)),
        ])
    };
    table(heads, rows.filter_map(row))
}

fn table_3(settings: &[Setting<(u32, f64)>]) -> String {
    let heads = [
        "F",
        "n",
        "Result bound",
        "Input bound",
        "Scotopic, derived ms",
        "Paper, ms",
        "Paper / Scotopic",
        "Software, ms",
    ];
    let row = |Setting { inputs, beside: (bits, paper_ms), measured }: &Setting<(u32, f64)>| {
        [
            if inputs.shape == Shape::Dense { "general" } else { "diagonal" }.into(),
            inputs.n.to_string(),
            format!("2^{bits}"),
            count(inputs.bound.into()),
            figure(measured.device_ms),
            figure(*paper_ms),
            times(paper_ms / measured.device_ms),
            optional(measured.software_ms.map(figure)),
        ]
    };
    table(heads, settings.iter().map(row))
}

fn table_4(settings: &[Setting<[f64; 3]>]) -> String {
    let heads = [
        "Input bound",
        "n",
        "Scotopic, derived ms",
        "Paper, ms",
        "Paper / Scotopic",
        "Software, ms",
        "GoFE, ms",
        "GoFE with a table, ms",
    ];
    let row = |Setting { inputs, beside: [gofe, with_table, paper_ms], measured }: &Setting<[f64; 3]>| {
        [
            count(inputs.bound.into()),
            inputs.n.to_string(),
            figure(measured.device_ms),
            paper_ms.to_string(),
            times(paper_ms / measured.device_ms),
            optional(measured.software_ms.map(figure)),
            count(*gofe),
            count(*with_table),
        ]
    };
    table(heads, settings.iter().map(row))
}

fn scaling(settings: &[Setting<Memory>]) -> String {
    let heads = ["n", "Keys", "Derived ms", "Keys, KiB", "Heap, KiB", "DMA window, KiB", "Work", "Time", "Memory"];
    let row = |setting: &Setting<Memory>| {
        let Setting { inputs, beside: memory, measured } = setting;
        let [keys, heap, window] = [memory.keys, memory.heap, memory.window].map(|bytes| count(bytes as f64 / 1024.0));
        let [work, time, total] = setting.growth(&settings[0]).map(|growth| format!("{growth:.1}×"));
        [
            inputs.n.to_string(),
            inputs.keys.to_string(),
            figure(measured.device_ms),
            keys,
            heap,
            window,
            work,
            time,
            total,
        ]
    };
    table(heads, settings.iter().map(row))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splicing_replaces_only_the_generated_part_of_the_committed_page() {
        let page = include_str!("../../../../docs/performance.md");
        let (before, after) = (&page[..page.find(START).unwrap()], &page[page.find(END).unwrap()..]);
        assert_eq!(splice(page, "new\n").unwrap(), format!("{before}{START}\nnew\n{after}"));
        assert!(splice("no marks", "new\n").is_err());
    }
}
