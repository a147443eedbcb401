//! Multi-input inner products.

use rand::Rng;
use scotopic_paillier_host::BigInt;
use scotopic_paillier_host::mife::{MasterKey, Parameters};
use scotopic_testing::rng;

use super::{csv, with_samples};

#[test]
fn inner_products_equal_the_plaintexts_at_the_papers_sizes_and_with_more_users_than_values() {
    let (rig, mut random) = (with_samples(), rng());
    for (users, length) in [(4, 16), (16, 32), (64, 64), (20, 1), (1, 3)] {
        let parameters = Parameters { users, length, bound: 255, weight_bound: 255 };
        let master = MasterKey::generate(1024, parameters, &mut rng()).unwrap();
        let [x, y] = [(); 2].map(|()| Vec::from_iter((0..users * length).map(|_| random.gen_range(-255..=255i64))));
        rig.write("master", master.to_bytes().unwrap());
        rig.write("y", csv(&y, length));
        rig.write("x", csv(&x[..length], length));
        rig.run("mife keygen --master-key master y -o key --force").ok();
        rig.run("mife user-key --master-key master --user 0 -o user --force").ok();
        rig.ask("mife encrypt --key user x -o first --force").ok();
        let others = x.chunks(length).enumerate().skip(1).rev().flat_map(|(user, x)| {
            master.encrypt(user, &Vec::from_iter(x.iter().map(|&x| BigInt::from(x))), &mut random).unwrap()
        });
        rig.write("all", Vec::from_iter(others.chain(rig.read("first"))));
        let expected: i64 = x.iter().zip(&y).map(|(x, y)| x * y).sum();
        assert_eq!(rig.ask("mife decrypt --key key all").results(), [expected], "{users} users of {length}");
    }
}

#[test]
fn the_largest_results_of_either_sign_come_back_with_stored_keys() {
    let (rig, bound, weight) = (with_samples(), i64::MAX, i32::MAX);
    rig.run(&format!(
        "mife setup --bits 1024 --users 2 --length 1 --bound {bound} --weight-bound {weight} --master-key m"
    ))
    .ok();
    rig.write("x", bound.to_string());
    for user in 0..2 {
        rig.run(&format!("mife user-key --master-key m --user {user} -o {user}.key")).ok();
    }
    rig.ask("key put zero 0.key").ok();
    rig.ask("mife encrypt --key zero x -o 0.ct").ok();
    rig.run("mife encrypt --on-host --key 1.key x -o 1.ct").ok();
    for weight in [weight, -weight, 0] {
        rig.write("y", csv(&[weight; 2], 1));
        rig.run("mife keygen --master-key m y -o key --force").ok();
        rig.ask("key put stored key").ok();
        let expected = 2 * i128::from(bound) * i128::from(weight);
        assert_eq!(rig.ask("mife decrypt --key stored 1.ct 0.ct").ok(), format!("{expected}\n"));
    }
}
