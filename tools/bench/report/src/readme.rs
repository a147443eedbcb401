//! The README's table of speeds, which repeats rows of `docs/performance.md`.

use anyhow::{Context, Result};

use crate::page::{request_rows, speed_rows, table};

const DEFAULTS: [(&str, &str); 2] = [
    ("secure", "An MNIST image to its label, from the whole 452 KB ciphertext"),
    ("secure-open", "The same with a public first layer, from 23 KB"),
];

/// Each with what it leaves out, beside the network.
const PAPERS: [(&str, &str); 7] = [
    ("mnist", "An MNIST image's scores: 100-bit curve, variable time, already projected, 1.25 GiB table"),
    ("mnist-ct", "The same in constant time, with the wait for its deadline"),
    ("fashion", "A Fashion-MNIST image, as the first"),
    ("general", "A dense 40 × 40 function, as the first"),
    ("paillier-decrypt", "A 2048-bit Paillier decryption, in a batch"),
    ("sed", "Encrypted distances to 512 rows of 64 bytes, in variable time"),
    ("bfv-mult-8192", "A BFV multiplication at n = 8192"),
];

fn rows<const N: usize>(all: &[Vec<&str>], chosen: &[(&str, &str)], columns: [usize; N]) -> Result<Vec<[String; N]>> {
    let row = |&(name, work): &(&str, &str)| {
        let cells = all.iter().find(|cells| cells[0] == name).with_context(|| format!("the page lacks {name}"))?;
        Ok(columns.map(|column| if column == 0 { work } else { cells[column] }.into()))
    };
    chosen.iter().map(row).collect()
}

pub fn figures(page: &str) -> Result<String> {
    let defaults = table(
        ["With every default", "Whole request, ms", "A second", "mcl, ms", "blst in constant time, ms"],
        rows(&request_rows(page)?, &DEFAULTS, [0, 1, 3, 5, 6])?.into_iter(),
    );
    let papers = table(
        ["As in the papers, on `zcu102`, with no network", "Derived ms", "The paper, ms", "Ratio", "Software, ms"],
        rows(&speed_rows(page)?, &PAPERS, [0, 1, 4, 5, 6])?.into_iter(),
    );
    Ok(format!("{defaults}\n{papers}\n"))
}

#[test]
fn the_readme_has_the_pages_figures() {
    let (readme, page) = (include_str!("../../../../README.md"), include_str!("../../../../docs/performance.md"));
    assert_eq!(crate::page::splice(readme, &figures(page).unwrap()).unwrap(), readme);
}
