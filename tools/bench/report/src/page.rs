//! The generated part of `docs/performance.md`.

use std::fmt::Write;

use anyhow::{Context, Result};
use scotopic_bench::figures::{count, figure};
use scotopic_bench::inputs::Shape;

use crate::chart::Times;
use crate::results::{Results, Row, Setting};
use crate::simulator::Memory;

const START: &str = "<!-- make bench writes from here -->\n";
const END: &str = "<!-- to here -->\n";
const CHART: &str = "![Each workload's speed as a multiple of the paper's](performance.svg)";
const GRIDS: &str = "### The paper's Table 3, variable time";
const PAILLIER_NOTE: &str = "The paper's time for `paillier-decrypt` is not its authors' estimate. It is our scaling of \
    their decryption, which does not use the Chinese remainder theorem.";

/// Replaces what stands between the page's two marks.
pub fn splice(page: &str, generated: &str) -> Result<String> {
    splice_after(START, page, generated)
}

pub fn splice_after(start: &str, page: &str, generated: &str) -> Result<String> {
    let (before, rest) = page.split_once(start).with_context(|| format!("the page lacks the line {start:?}"))?;
    let (_, after) = rest.split_once(END).with_context(|| format!("the page lacks the line {END:?}"))?;
    Ok(format!("{before}{start}\n{generated}{END}{after}"))
}

/// A table whose first column is text and whose others are numbers.
pub fn table<const N: usize>(heads: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut text = format!("| {} |\n|---|{}\n", heads.join(" | "), "--:|".repeat(N - 1));
    rows.for_each(|row| text += &format!("| {} |\n", row.join(" | ")));
    text
}

fn times(ratio: f64) -> String {
    format!("{}×", figure(ratio))
}

pub fn figures(results: &Results, machine: &str) -> Result<String> {
    let mut page = String::new();
    writeln!(page, "## Results\n\n{machine}{}{CHART}\n", verdict(&results.failures()))?;
    writeln!(page, "With every default, and the whole request counted:\n\n{}", requests(results.rows()))?;
    writeln!(
        page,
        "Milliseconds without the network, and with any wait for a deadline. Targets leave that wait out:\n\n{}",
        speeds(results.rows())
    )?;
    writeln!(page, "{PAILLIER_NOTE}\n")?;
    writeln!(page, "The counts behind them:\n\n{}", counts(results.rows()))?;
    writeln!(
        page,
        "What `device_ms` leaves out, and a whole request, which may hold many items:\n\n{}",
        left_out(results.rows())
    )?;
    Ok(page + &grids(results)?)
}

fn grids(results: &Results) -> Result<String> {
    let mut page = String::new();
    writeln!(page, "{GRIDS}\n\n{}", table_3(&results.variable_time))?;
    writeln!(page, "### The paper's Table 3, constant time\n\n{}", table_3(&results.constant_time))?;
    writeln!(page, "### The paper's Table 4, general F\n\n{}", table_4(&results.table_4))?;
    writeln!(page, "### Scaling\n\n{}", scaling(&results.scaling))?;
    Ok(page)
}

fn verdict(failures: &[String]) -> String {
    match failures {
        [] => "\n\nEvery result was correct and every target was met.\n\n".into(),
        _ => format!("\n\n**This run failed:**\n\n- {}\n\n", failures.join("\n- ")),
    }
}

/// The page with these results' rows and failures in place of their old ones. The others stay.
pub fn update(page: &str, results: &Results, machine: &str) -> Result<String> {
    let (before, rest) = page.split_once(machine).context("the page is from another machine; run every workload")?;
    let (old, after) = rest.split_once(CHART).context("the page lacks its chart")?;
    let has_grids = !results.scaling.is_empty();
    // Only a workload's name is in backquotes.
    let is_fresh = |failure: &&str| {
        has_grids && !failure.starts_with('`')
            || results.rows().any(|row| failure.starts_with(&format!("{}: ", row.measured.name)))
    };
    let kept = old.lines().filter_map(|line| line.strip_prefix("- ")).filter(|failure| !is_fresh(failure));
    let failures: Vec<_> = kept.map(String::from).chain(results.failures()).collect();
    let mut page = format!("{before}{machine}{}{CHART}{after}", verdict(&failures));
    for fresh in [requests(results.rows()), speeds(results.rows()), counts(results.rows()), left_out(results.rows())] {
        let old = find_table(&page, &fresh)?;
        let mut lines: Vec<_> = old.lines().collect();
        for line in fresh.lines().skip(2) {
            match lines.iter_mut().find(|old| cells(old).next() == cells(line).next()) {
                Some(old) => *old = line,
                None => lines.push(line),
            }
        }
        page = page.replacen(old, &lines.join("\n"), 1);
    }
    if has_grids {
        let (start, end) = page.find(GRIDS).zip(page.find(END)).context("the page lacks its grids")?;
        page.replace_range(start..end, &grids(results)?);
    }
    Ok(page)
}

/// The page's table that has the same heads as `like`.
fn find_table<'a>(page: &'a str, like: &str) -> Result<&'a str> {
    let heads = like.lines().next().unwrap_or_default();
    page.split("\n\n").find(|part| part.starts_with(heads)).with_context(|| format!("the page lacks {heads}"))
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split('|').skip(1).map(|cell| cell.trim_matches([' ', '*', '`']))
}

/// The cells of each row in the page's table of times.
pub fn speed_rows(page: &str) -> Result<Vec<Vec<&str>>> {
    Ok(find_table(page, &speeds([].iter()))?.lines().skip(2).map(|line| cells(line).collect()).collect())
}

/// The page's workloads that have both a target and a time in the paper.
pub fn times_to_chart(page: &str) -> Result<Vec<Times<'_>>> {
    let times = |cells: Vec<_>| {
        let [name, device, target, floor, paper, _, software, ..] = cells[..] else {
            return None;
        };
        let [device, target, floor, paper, software] =
            [device, target, floor, paper, software].map(|cell: &str| cell.replace(',', "").parse().ok());
        Some(Times { name, series: [software, device, floor], target: target?, paper: paper? })
    };
    Ok(speed_rows(page)?.into_iter().filter(|cells| !cells[0].contains(", on ")).filter_map(times).collect())
}

/// The same for its table of whole requests.
pub fn request_rows(page: &str) -> Result<Vec<Vec<&str>>> {
    Ok(find_table(page, &requests([].iter()))?.lines().skip(2).map(|line| cells(line).collect()).collect())
}

fn requests<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let heads =
        ["Workload", "`request_ms`, simulated", "Target", "`per_second`, simulated", "Target", "mcl, ms", "blst, ms"];
    let row = |Row { workload, measured, .. }: &Row| {
        let target = workload.request_target?;
        let software = |library| {
            optional(measured.software.iter().find(|timed| timed.library == library).map(|timed| figure(timed.ms)))
        };
        let bold = |value: Option<f64>| optional(value.map(|value| format!("**{}**", figure(value))));
        Some([
            measured.name.clone(),
            bold(measured.request_ms),
            figure(target.request_ms),
            bold(measured.per_second),
            figure(target.per_second),
            software("mcl"),
            software("blst"),
        ])
    };
    table(heads, rows.filter_map(row))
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
            format!("**{}**", figure(measured.held_ms())),
            optional(target_ms.map(figure)),
            figure(measured.floor_ms),
            optional(workload.paper_ms.map(figure)),
            optional(workload.paper_ms.map(|ms| times(ms / measured.held_ms()))),
            optional(measured.software_ms().map(figure)),
            optional(measured.software_ms().map(|ms| times(ms / measured.held_ms()))),
        ]
    };
    table(heads, rows.filter(|row| row.workload.request_target.is_none()).map(row))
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
            measured
                .simulator_cycles
                .map_or("it stood in".into(), |cycles| format!("{} ({:+.2}%)", count(cycles), measured.drift())),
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
        "`request_ms`, simulated",
    ];
    let row = |Row { measured, .. }: &Row| {
        Some([
            measured.name.clone(),
            count(measured.network_instructions?),
            optional(measured.key_loading_ms.map(figure)),
            optional(measured.wait_ms.map(figure)),
            optional(measured.request_ms.map(figure)),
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
            figure(measured.held_ms()),
            figure(*paper_ms),
            times(paper_ms / measured.held_ms()),
            optional(measured.software_ms().map(figure)),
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
            figure(measured.held_ms()),
            paper_ms.to_string(),
            times(paper_ms / measured.held_ms()),
            optional(measured.software_ms().map(figure)),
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
            figure(measured.held_ms()),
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
    use crate::results::Measured;
    use crate::results::tests::passing;

    #[test]
    fn splicing_replaces_only_the_generated_part_of_the_committed_page() {
        let page = include_str!("../../../../docs/performance.md");
        let (before, after) = (&page[..page.find(START).unwrap()], &page[page.find(END).unwrap()..]);
        assert_eq!(splice(page, "new\n").unwrap(), format!("{before}{START}\nnew\n{after}"));
        assert!(splice("no marks", "new\n").is_err());
    }

    #[test]
    fn updating_some_rows_keeps_the_others_and_their_failures() {
        let run = |rows: &[(&str, f64)]| {
            let like = &passing().workloads[0];
            let row = |&(name, device_ms): &(&str, f64)| {
                let measured = Measured { name: format!("`{name}`"), device_ms, ..like.measured.clone() };
                Row { measured, ..like.clone() }
            };
            Results { workloads: rows.iter().map(row).collect(), ..Results::default() }
        };
        let page = |rows| figures(&run(rows), "A machine.").unwrap();
        let old = page(&[("a", 7.0), ("a-b", 8.0), ("c", 0.5)]);
        let new = update(&old, &run(&[("a", 0.25), ("d", 1234.0)]), "A machine.").unwrap();
        assert_eq!(new, page(&[("a", 0.25), ("a-b", 8.0), ("c", 0.5), ("d", 1234.0)]));
        assert!(update(&old, &run(&[]), "Another.").is_err());
        let last = times_to_chart(&new).unwrap().pop().unwrap();
        assert_eq!((last.name, last.series, last.paper), ("d", [None, Some(1234.0), Some(0.0)], 86.6));
    }
}
