//! Encrypted distances.

use rand::Rng;
use scotopic_testing::rng;

use super::{csv, with_samples};

#[test]
fn distances_equal_the_plaintexts_at_the_papers_sizes() {
    let (rig, mut random) = (with_samples(), rng());
    for (rows, columns, density, flags) in [
        (32, 16, 1.0, "--unpacked"),
        (32, 16, 0.25, "--constant-time"),
        (128, 32, 0.25, "--variable-time"),
        (512, 64, 1.0, "--deterministic --variable-time"),
    ] {
        let mut draw = |count, density| {
            Vec::from_iter((0..count).map(|_| if random.gen_bool(density) { random.gen_range(1..256i64) } else { 0 }))
        };
        let (database, x) = (draw(rows * columns, density), draw(columns, 1.0));
        rig.write("database", csv(&database, columns));
        rig.write("x", csv(&x, columns));
        let distance = |row: &[i64]| row.iter().zip(&x).map(|(y, x)| (x - y).pow(2)).sum::<i64>();
        let found = rig.ask(&format!("paillier distances --database database x --private-key private.json {flags}"));
        assert_eq!(found.results(), Vec::from_iter(database.chunks(columns).map(distance)), "{rows} by {columns}");
    }
}

#[test]
fn nearest_takes_labels_decimals_and_columns_by_name() {
    let rig = with_samples();
    rig.write("towns", "name;east;north\nAlder;-1,5;2\n\"Birch; Lower\";0,25;0\nCedar;10;10\nDun;-1,5;2\n");
    let nearest = |query: &str, flags: &str| {
        rig.write("x", query);
        rig.ask(&format!("paillier nearest --database towns --label-column name x --private-key private.json {flags}"))
    };
    assert_eq!(nearest("north,east\n2,-1\n", "-k 3").ok(), "0\t0.25\tAlder\n3\t0.25\tDun\n1\t5.5625\tBirch; Lower\n");
    assert_eq!(nearest("0.125,0", "").ok(), "1\t0.015625\tBirch; Lower\n");
    assert_eq!(nearest("0.125,0", "--decimals 0").ok(), "1\t0\tBirch; Lower\n");
    // Far outside the database's range, the slots widen.
    assert_eq!(nearest("1000010\n10\n", "-k 9").ok().lines().collect::<Vec<_>>()[..1], ["2\t1000000000000\tCedar"]);
    nearest("1,2,3", "").refused("the query has 3 values, and the database 2 columns");
    nearest("1,2\n3,4", "").refused("a query is one row");
    nearest("east,up\n1,2", "").refused("no column \"north\"");
    nearest("1e-12,2", "").refused("span more than 32 bits");
}

#[test]
fn a_client_with_masked_distances_alone_gets_only_a_share() {
    let rig = with_samples();
    rig.write("points", "1,2\n-3,4.5\n");
    rig.write("x", "1,1");
    rig.run("paillier keygen --bits 1024 --private-key other --public-key other.public").ok();
    rig.run("paillier database points --recipient public.json -o points.db").ok();
    rig.ask("key put stored points.db").ok();
    rig.ask("credential put asker --role client --holder-token token --key stored --allow masked_distances").ok();
    let ask = |flags: &str| rig.ask(&format!("paillier distances --database stored x --token-file token {flags}"));
    ask("--private-key private.json").refused("no grant for the operation read_database");
    ask("--private-key other --masked share").refused("not among the database's recipients");
    for flags in ["", "--unpacked --force"] {
        assert_eq!(ask(&format!("--private-key private.json --masked share {flags}")).ok(), "");
        assert_eq!(rig.run("paillier unmask --database points.db share").ok(), "1\n28.25\n");
        // The same values with another seed give other masks.
        rig.run("paillier database points -o again.db --force").ok();
        rig.run("paillier unmask --database again.db share").refused("from another database");
    }
    rig.write("x", "1,1.25");
    ask("--private-key private.json --masked fine").refused("more decimals than the database");
    ask("--private-key private.json --masked fine --decimals 1").ok();
    assert_eq!(rig.run("paillier unmask --database points.db fine").ok(), "0.49\n26.24\n");
    rig.ask("credential revoke asker").ok();
}
