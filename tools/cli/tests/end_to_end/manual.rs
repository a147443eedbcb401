//! Runs the `console` blocks of the manual, and compares what they print.

use std::path::Path;
use std::{env, fs};

use scotopic_emulator::Engine;
use scotopic_testing::metric;

use crate::rig::{Folder, Outcome, Rig, SCOTOPIC, in_repository};

on_both_engines!(
    the_walk_in_the_manual_prints_what_it_shows,
    every_alert_has_its_metrics;
    long: the_operators_guide_prints_what_it_shows, the_guides_to_models_and_microcode_print_what_they_show
);

/// Each command of a page, and what it is shown to print.
pub fn steps(page: &str) -> Vec<(String, String)> {
    let page = fs::read_to_string(in_repository(page)).unwrap();
    let blocks = page.split("```console").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let steps =
        blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(|step| step.split_once('\n').unwrap_or((step, "")));
    let steps: Vec<_> = steps.map(|(line, shown)| (line.into(), shown.trim().into())).collect();
    assert!(!steps.is_empty());
    steps
}

/// The appliances that the page puts on port 8443 and the next are at `urls`.
pub fn run(folder: &Folder, urls: &[String], line: &str, shown: &str) {
    let placed = |text: &str| {
        (8443..)
            .zip(urls)
            .fold(text.to_owned(), |text, (port, url)| text.replace(&format!("https://127.0.0.1:{port}"), url))
    };
    let path = format!("{}:{}", Path::new(SCOTOPIC).parent().unwrap().display(), env::var("PATH").unwrap());
    let mut shell = folder.program("sh");
    shell.env("PATH", &path).env("no_proxy", "*").args(["-c", &placed(line)]);
    let mut outcome = Outcome::of(shell);
    if line.contains("scotopic status") && shown.starts_with("error:") {
        assert!(std::mem::take(&mut outcome.stdout).ends_with("\tlocked\n"));
    }
    match shown.starts_with("error:") {
        true => outcome.refused(shown),
        false => assert_eq!(outcome.ok().trim(), placed(shown), "{line}"),
    }
}

fn the_walk_in_the_manual_prints_what_it_shows(rig: &Rig) {
    walk(&rig.wide());
}

fn walk(rig: &Rig) {
    steps("docs/cli.md").iter().for_each(|(line, shown)| run(rig, &[rig.client.url().into()], line, shown));
}

#[test]
fn the_guides_to_paillier_and_tables_print_what_they_show() {
    for page in ["docs/paillier.md", "docs/tables.md"] {
        let rig = Rig::on(Engine::Model);
        steps(page).iter().for_each(|(line, shown)| run(&rig, &[rig.client.url().into()], line, shown));
    }
}

fn the_guides_to_models_and_microcode_print_what_they_show(rig: &Rig) {
    let wide = &rig.wide();
    for (page, rig) in
        [("docs/start/model.md", wide), ("docs/models.md", wide), ("docs/pairings.md", rig), ("docs/microcode.md", rig)]
    {
        rig.copy("examples", "examples");
        steps(page).iter().for_each(|(line, shown)| run(rig, &[rig.client.url().into()], line, shown));
    }
}

fn the_operators_guide_prints_what_it_shows(rig: &Rig) {
    let (mut servers, mut urls, mut exports) = (Vec::new(), Vec::new(), String::new());
    for (line, shown) in ["docs/start/operator.md", "docs/operations.md"].map(steps).concat() {
        if let Some(rest) = line.strip_prefix("scotopic serve --card ") {
            let card = rest.split(' ').next().unwrap();
            let (server, url) = rig.serve(&format!("--card {card} --engine {} --config zcu102-384", rig.engine));
            servers.push(server);
            urls.push(url);
        } else if line.starts_with("export ") {
            exports += &(line + "\n");
        } else {
            run(rig, &urls, &(exports.clone() + &line), &shown);
        }
    }

    // What it stored survives a power cut.
    servers.clear();
    let (_server, url) = rig.serve(&format!("--card one.img --engine {} --config zcu102-384", rig.engine));
    let check = |line: &str, shown| {
        run(rig, std::slice::from_ref(&url), &format!("{exports}scotopic {line} --appliance $one"), shown)
    };
    check("unlock --passphrase-file passphrase", "");
    check("credential list", "admin\tadministrator\t-\t-\t-\t-\nprometheus\tmonitor\t-\t-\t-\t-");
    check("qf decrypt --set larger data.ct", "1");
    check(
        "restore keys.backup --backup-passphrase-file backup-passphrase",
        "error: the appliance holds sets and credentials",
    );
}

#[test]
fn the_readme_prints_what_it_shows() {
    let folder = Folder::new();
    folder.write("digit.png", fs::read(in_repository("tools/cli/tests/pictures/one.png")).unwrap());
    steps("README.md").iter().for_each(|(line, shown)| run(&folder, &[], line, shown));
}

/// A link must reach a file and a heading, and a path in code a file.
#[test]
fn the_manual_names_only_what_exists() {
    let pages = ["", "docs", "docs/start"].into_iter().flat_map(|folder| in_repository(folder).read_dir().unwrap());
    let pages = pages.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_heading = |line: &str| {
                let words = line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
                line.starts_with('#') && words.replace(|c: char| c != '-' && !c.is_alphanumeric(), "") == anchor
            };
            let has_anchor = || anchor.is_empty() || fs::read_to_string(&target).unwrap().lines().any(is_heading);
            assert!(link.starts_with("https:") || target.exists() && has_anchor(), "{page:?} links to {link}");
        }
        let is_path = |code: &&str| {
            ["firmware/", "formal/", "microcode/", "spinal/", "tools/"].iter().any(|top| code.starts_with(top))
        };
        for path in text.split('`').filter(is_path) {
            assert!(in_repository(path).exists(), "{page:?} names {path}");
        }
    }
}

#[test]
fn the_self_test_prints_what_the_bring_up_page_shows() {
    steps("docs/bring-up.md").iter().for_each(|(line, shown)| run(&Folder::new(), &[], line, shown));
}

#[test]
#[ignore = "needs make data"]
fn the_readme_shows_the_demos_own_picture() {
    let (readme, rig) = (fs::read_to_string(in_repository("README.md")).unwrap(), Rig::on(Engine::Model).wide());
    let picture = readme.split_once("```text\n").unwrap().1.split_once("```").unwrap().0;
    assert!(picture.lines().count() > 15 && rig.ask("demo").ok().contains(picture));
}

/// They use the files of the command's manual.
#[test]
#[ignore = "needs curl"]
fn the_apis_examples_succeed() {
    let (page, rig) = (fs::read_to_string(in_repository("docs/api.md")).unwrap(), Rig::on(Engine::Model).wide());
    walk(&rig);
    let script: String = page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    assert!(script.matches("curl ").count() > 10);
    let script = script
        .replace("8443", &rig.target.address.port().to_string())
        .replace("~/.local/state/scotopic", &rig.state().to_string_lossy())
        .replace("@tools/", &format!("@{}/", in_repository("tools").display()))
        .replace("curl --cacert", "curl --disable --fail-with-body --noproxy 127.0.0.1 --cacert");
    let mut shell = rig.program("sh");
    shell.args(["-exc", &script]);
    assert!(Outcome::of(shell).ok().contains(r#""results":["+00000000000000169","-00000000000000300"]"#));
}

fn every_alert_has_its_metrics(rig: &Rig) {
    let (alerts, page) =
        (fs::read_to_string(in_repository("deploy/alerts.yml")).unwrap(), rig.client.metrics().unwrap());
    let page = page + &rig.target.with_token(None).call("GET /v1/health/metrics", b"").text();
    assert!(page.contains("scotopic_refusals_total{code=\"unauthorized\"} 0"));
    let words = alerts.split(|c: char| !c.is_ascii_alphabetic() && c != '_');
    let names: Vec<_> = words.filter(|word| word.starts_with("scotopic_")).collect();
    assert!(names.len() > 5 && metric(&page, "credentials") == 1);
    names.iter().for_each(|name| assert!(page.contains(&format!("# TYPE {name} ")), "{name}"));
}
