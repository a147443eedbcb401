//! Arrays and databases keep their columns' names.

use super::with_samples;

#[test]
fn operands_and_queries_are_matched_by_name() {
    let rig = with_samples();
    rig.write("table", "age,income\n30,1000\n40,2000\n");
    rig.write("swapped", "Income,Age\n1,10\n");
    rig.write("listed", "name,weight\nincome,1\nage,10\n");
    rig.write("both", "income,age\n1,10\n2,20\n");
    rig.write("other", "age,mass\n1,10\n");
    for name in ["table", "both"] {
        rig.run(&format!("paillier encrypt --on-host --public-key public.json {name} -o {name}.array")).ok();
    }
    for (command, printed) in [
        ("dot table.array swapped", "1300\n2400\n"),
        ("dot table.array listed", "1300\n2400\n"),
        ("multiply table.array both", "300,1000\n800,4000\n"),
        ("add table.array both", "40,1001\n60,2002\n"),
        ("add table.array both.array", "40,1001\n60,2002\n"),
    ] {
        rig.ask(&format!("paillier {command} -o result --force")).ok();
        assert_eq!(rig.run("paillier decrypt --on-host --key private.json result").ok(), printed, "{command}");
    }
    rig.ask("paillier dot result other -o refused").refused("no column \"income\"");

    rig.run("paillier database table -o table.db").ok();
    rig.ask("key put people table.db").ok();
    rig.write("query", "income,age\n1000,31\n");
    for database in ["table", "table.db", "people"] {
        let outcome = rig.ask(&format!("paillier distances --database {database} query --private-key private.json"));
        assert_eq!(outcome.results(), [1, 1_000_081]);
    }
}

#[test]
fn version_2_files_still_work() {
    let rig = with_samples();
    rig.copy("tools/cli/tests/samples/v2/names", "");
    rig.write("x", "north,east\n6,4\n");
    let distances = rig.ask("paillier distances --database named.database x --private-key private.json");
    assert_eq!(distances.results(), [25, 0]);
    rig.ask("paillier dot named.array x -o result").ok();
    assert_eq!(rig.run("paillier decrypt --on-host --key private.json result").results(), [16, 52]);
}
