//! The README's table of speeds, which repeats rows of `docs/performance.md`.

use anyhow::{Context, Result};

use crate::page::{speed_rows, table};

const HEADLINES: [(&str, &str); 8] = [
    ("mnist", "One MNIST image"),
    ("mnist-ct", "The same in constant time"),
    ("mnist-full", "The same from the full ciphertext, projection included"),
    ("fashion", "One Fashion-MNIST image"),
    ("general", "A dense 40 × 40 function"),
    ("paillier-decrypt", "A 2048-bit Paillier decryption, in a batch"),
    ("sed", "Encrypted distances to 512 rows of 64 bytes"),
    ("bfv-mult-8192", "A BFV multiplication at n = 8192"),
];

pub fn figures(page: &str) -> Result<String> {
    let all = speed_rows(page)?;
    let row = |(name, work): (&str, &str)| {
        let cells = all.iter().find(|cells| cells[0] == name).with_context(|| format!("the page lacks {name}"))?;
        Ok([work, cells[1], cells[4], cells[5]].map(String::from))
    };
    let rows = HEADLINES.into_iter().map(row).collect::<Result<Vec<_>>>()?;
    Ok(table(["Work", "Scotopic, derived ms", "The paper, ms", "Ratio"], rows.into_iter()) + "\n")
}

#[test]
fn the_readme_has_the_pages_figures() {
    let (readme, page) = (include_str!("../../../../README.md"), include_str!("../../../../docs/performance.md"));
    assert_eq!(crate::page::splice(readme, &figures(page).unwrap()).unwrap(), readme);
}
