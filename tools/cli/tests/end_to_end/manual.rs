//! Runs the `console` blocks of docs/cli.md, and compares what they print.

use std::path::Path;
use std::{env, fs};

use crate::rig::{Outcome, Rig, SCOTOPIC, in_repository};

on_both_engines!(the_walk_in_the_manual_prints_what_it_shows);

fn the_walk_in_the_manual_prints_what_it_shows(rig: &Rig) {
    let page = fs::read_to_string(in_repository("docs/cli.md")).unwrap();
    let blocks = page.split("```console").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(steps.len() > 10);
    let path = format!("{}:{}", Path::new(SCOTOPIC).parent().unwrap().display(), env::var("PATH").unwrap());
    for step in steps {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        let mut shell = rig.program("sh");
        shell.env("PATH", &path).args(["-c", &line.replace("http://127.0.0.1:8080", rig.client.url())]);
        let outcome = Outcome::of(shell);
        match shown.starts_with("error:") {
            true => outcome.refused(shown.trim()),
            false => assert_eq!(outcome.ok().trim(), shown.trim(), "{line}"),
        }
    }
}
