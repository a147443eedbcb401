//! Whole expressions, against the same arithmetic in the clear. BFV's results are decrypted by the `fhe` crate.

use std::collections::BTreeMap;

use rand::Rng;
use scotopic_lattice_host::bfv::{Context, Evaluator, PublicKey, SecretKey};
use scotopic_lattice_host::circuit::{Operand, Plain, Scheme, compile, names};
use scotopic_lattice_host::parameters::YASHE_SETS;
use scotopic_lattice_host::routes::{BFV_EVALUATE, YASHE_EVALUATE, YASHE_MULTIPLY};
use scotopic_lattice_host::{Packing, Range, yashe};

use crate::rig::{Rig, parse, rng};

fn bytes(count: usize, seed: u64) -> Vec<i64> {
    let rng = &mut rng(seed);
    (0..count).map(|_| rng.r#gen::<i8>().into()).collect()
}

/// Names that have no ciphertext are plain.
fn circuit(
    scheme: &dyn Scheme,
    expression: &str,
    texts: &[(&str, &[u8])],
    plain: &[(&str, Plain)],
) -> Result<Vec<u8>, String> {
    let encrypted = texts.iter().map(|&(name, text)| (name.into(), Operand::of(&parse(text))));
    let plain = plain.iter().map(|(name, plain)| (name.to_string(), Operand::Plain(plain.clone())));
    compile(expression, &BTreeMap::from_iter(encrypted.chain(plain)), scheme, false).map_err(|error| error.to_string())
}

fn run(
    rig: &mut Rig,
    route: &str,
    circuit: &[u8],
    expression: &str,
    texts: &[(&str, &[u8])],
) -> Result<Vec<u8>, String> {
    let find = |name: &String| texts.iter().find(|(own, _)| own == name).map(|&(_, text)| text);
    let files = Vec::from_iter(names(expression).unwrap().iter().filter_map(find));
    rig.load(circuit).and_then(|()| rig.call(route, &files)).map_err(|error| error.to_string())
}

struct Bfv {
    context: Context,
    public: PublicKey,
    secret: SecretKey,
    keys: [Vec<u8>; 2],
}

impl Bfv {
    fn new(degree: usize, bound: u64) -> Bfv {
        let context = Context::for_results(degree, bound).unwrap();
        let keys = context.generate(&mut rng(1)).unwrap();
        let (public, secret) = (context.public_key(&keys.public).unwrap(), context.secret_key(&keys.secret).unwrap());
        Bfv {
            keys: [keys.relinearisation, context.rotation_key(&secret, &mut rng(2)).unwrap()],
            context,
            public,
            secret,
        }
    }

    fn evaluator(&self) -> Evaluator<'_> {
        let mut evaluator = Evaluator::new(&self.context, Packing::Slots);
        evaluator.add_relinearisation_key(&self.keys[0]).and(evaluator.add_rotation_key(&self.keys[1])).unwrap();
        evaluator
    }

    fn encrypt(&self, values: &[i64], shows_length: bool) -> Vec<u8> {
        let text =
            self.context.encrypt(&self.public, values, Packing::Slots, Range::IntegerType, &mut rng(values[0] as u64));
        let text = text
            .and_then(|text| if shows_length { self.context.stating_length(&text, values.len()) } else { Ok(text) });
        self.context.import_ciphertext(&text.unwrap()).unwrap()
    }

    fn evaluate(
        &self,
        rig: &mut Rig,
        expression: &str,
        texts: &[(&str, &[u8])],
        plain: &[(&str, Plain)],
    ) -> Result<Vec<i64>, String> {
        let reply = run(rig, BFV_EVALUATE, &circuit(&self.evaluator(), expression, texts, plain)?, expression, texts)?;
        let plain = self.context.decrypt(&self.secret, &self.context.ciphertext(&reply).unwrap(), None);
        plain.map(|plain| plain.values).map_err(|error| error.to_string())
    }
}

#[test]
fn every_gate_agrees_with_the_slots_in_the_clear() {
    for (config, degree) in [("zcu102", 4096), ("kv260-384", 4096), ("kv260", 8192), ("zcu102-384", 8192)] {
        let (bfv, mut rig) = (Bfv::new(degree, 1 << 18), Rig::new(config));
        let [x, y, w] = [1, 2, 3].map(|seed| bytes(degree, seed));
        let texts = [&x, &y].map(|values| bfv.encrypt(values, false));
        let (texts, half) = ([("x", &texts[0][..]), ("y", &texts[1])], degree / 2);
        let expression = "7 - x*y + w * rotate(x - y, 11) - swap(-3 * y + w) - rotate(y, -2)";
        let found = bfv.evaluate(&mut rig, expression, &texts, &[("w", Plain::Vector(w.clone()))]).unwrap();
        let expected = (0..degree).map(|i| {
            let (rotated, other) = (|by: usize| i / half * half + (i + by) % half, (i + half) % degree);
            7 - x[i] * y[i] + w[i] * (x[rotated(11)] - y[rotated(11)]) + 3 * y[other] - w[other] - y[rotated(half - 2)]
        });
        assert!(expected.eq(found), "{config}");
        assert_eq!(bfv.evaluate(&mut rig, "x", &texts[..1], &[]).unwrap(), x);
    }
}

#[test]
fn a_value_is_reduced_before_it_outgrows_the_primes() {
    let (bfv, x) = (Bfv::new(8192, 1 << 15), bytes(8192, 1));
    let signs = Vec::from_iter(bytes(8192, 2).into_iter().map(|byte| byte % 2));
    let (texts, plain) = ([("x", &bfv.encrypt(&x, false)[..])], [("s", Plain::Vector(signs.clone()))]);
    let found = bfv.evaluate(&mut Rig::new("zcu102"), "(x * s + x) * s * s - x", &texts, &plain).unwrap();
    assert!(x.iter().zip(signs).map(|(x, s)| (x * s + x) * s * s - x).eq(found));
}

#[test]
fn a_dot_product_of_4096_values_is_one_request() {
    let (bfv, [x, y]) = (Bfv::new(4096, 1 << 26), [1, 2].map(|seed| bytes(4096, seed)));
    let texts = [("x", &bfv.encrypt(&x, false)[..]), ("y", &bfv.encrypt(&y, false))];
    let found = bfv.evaluate(&mut Rig::new("zcu102"), "x @ y", &texts, &[]).unwrap();
    assert_eq!(found, [x.iter().zip(&y).map(|(x, y)| x * y).sum::<i64>(); 4096]);
}

#[test]
fn a_matrix_takes_only_its_own_columns_and_leaves_zeros_after_its_rows() {
    let (bfv, mut rig) = (Bfv::new(4096, 1 << 21), Rig::new("zcu102"));
    for (rows, columns, count, shows_length) in
        [(64, 64, 64, true), (3, 10, 4096, false), (5, 2, 7, true), (1, 1, 1, false)]
    {
        let (matrix, x) = (Vec::from_iter((0..rows).map(|row| bytes(columns, row))), bytes(count, 99));
        let mut expected = Vec::from_iter(matrix.iter().map(|row| row.iter().zip(&x).map(|(m, x)| m * x).sum::<i64>()));
        expected.resize(4096, 0);
        let (texts, plain) = ([("x", &bfv.encrypt(&x, shows_length)[..])], [("m", Plain::Matrix(matrix))]);
        assert!(bfv.evaluate(&mut rig, "m @ x", &texts, &plain).unwrap() == expected, "{rows} by {columns}");
        assert!(rig.cycles < 2_200_000, "{}", rig.cycles);
    }
}

#[test]
fn it_refuses_what_might_wrap_and_operands_that_do_not_fit() {
    let (bfv, mut rig) = (Bfv::new(4096, 1 << 16), Rig::new("kv260"));
    let ([short, long], plain) =
        ([true, false].map(|shows| bfv.encrypt(&[1, 2], shows)), Plain::Matrix(vec![vec![1, 2]; 2]));
    for (expression, cause) in
        [("sum(x)", "might wrap"), ("x * 99999", "is too large"), ("x + y", "nothing is given for y")]
    {
        assert!(bfv.evaluate(&mut rig, expression, &[("x", &long)], &[]).unwrap_err().contains(cause), "{expression}");
    }
    let keyless = Evaluator::new(&bfv.context, Packing::Slots);
    for (expression, cause) in [("x * x", "relinearisation key"), ("rotate(x, 1)", "needs a rotation key")] {
        assert!(circuit(&keyless, expression, &[("x", &long)], &[]).unwrap_err().contains(cause), "{expression}");
    }
    let file = circuit(&bfv.evaluator(), "m @ x", &[("x", &short)], &[("m", plain)]).unwrap();
    assert!(run(&mut rig, BFV_EVALUATE, &file, "x", &[("x", &long)]).unwrap_err().contains("at most 2 values"));
    assert!(rig.call(BFV_EVALUATE, &[&short, &short]).unwrap_err().to_string().contains("takes 1 ciphertexts"));
    // The counts, the input and the gates.
    for place in (144..192).step_by(4).filter(|place| !(164..168).contains(place)).chain((192..256).step_by(4)) {
        let mut damaged = file.clone();
        damaged[place + 1] ^= 0x41;
        assert!(rig.load(&damaged).is_err(), "byte {place}");
    }
}

#[test]
fn yashe_has_the_bits_of_its_single_operations() {
    for (config, set) in [("zcu102", 0), ("kv260-384", 0), ("zcu102", 1), ("zcu102-384", 1)] {
        let (keys, mut rig) = (yashe::generate(&YASHE_SETS[set], 1023, &mut rng(1)).unwrap(), Rig::new(config));
        let encrypt =
            |values: &[i64]| yashe::encrypt(&parse(&keys.public), values, Range::Bound(3), &mut rng(2)).unwrap();
        let (x, y, scheme) = (encrypt(&[1, -2, 3]), encrypt(&[2, 1]), yashe::Evaluator(parse(&keys.evaluation)));
        let (texts, plain) = ([("x", &x[..]), ("y", &y)], [("p", Plain::Vector(vec![0, -1]))]);
        let mut evaluate = |expression, plain: &[_]| {
            run(&mut rig, YASHE_EVALUATE, &circuit(&scheme, expression, &texts, plain).unwrap(), expression, &texts)
                .unwrap()
        };
        let (product, other) = (evaluate("x * y", &[]), evaluate("(x - y + 2) * x + p * y", &plain));
        assert_eq!(yashe::decrypt(&parse(&keys.secret), &parse(&other)).unwrap().values[..6], [1, -7, 11, -15, 9, 0]);
        rig.load(&keys.evaluation).unwrap();
        assert!(rig.call(YASHE_MULTIPLY, &[&x, &y]).unwrap() == product, "{config}, Set {set}");
    }
}

#[test]
fn a_total_whose_noise_may_have_wrapped_is_refused() {
    let (bfv, mut rig) = (Bfv::new(4096, 1 << 34), Rig::new("zcu102"));
    let texts = [("x", &bfv.encrypt(&[1, 2], false)[..])];
    assert!(bfv.evaluate(&mut rig, "sum(x * x * 255)", &texts, &[]).unwrap_err().contains("too much noise"));
    assert_eq!(bfv.evaluate(&mut rig, "sum(x)", &texts, &[]).unwrap()[0], 3);
}
