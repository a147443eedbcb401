use fhe::bfv::{
    BfvParameters, BfvParametersBuilder, Ciphertext, Encoding, Multiplicator, Plaintext, RelinearizationKey, SecretKey,
};
use fhe_rand::SeedableRng;
use fhe_rand::rngs::StdRng;
use fhe_traits::{DeserializeParametrized, FheDecoder, FheDecrypter, FheEncoder, FheEncrypter, Serialize};
use num_bigint::BigInt;
use scotopic_lattice_host::bfv::Context;
use scotopic_lattice_host::routes::{BFV_ADD, BFV_MULTIPLY};
use scotopic_lattice_host::{Kind, Label, Packing, Parameters, Range, polynomials};
use scotopic_protocol::SetupId;

use crate::oracle::{centred, products, rounded, sum, switched};
use crate::rig::{Rig, extremes, filled, mixed, read, rng, values};

/// Only the library makes and reads the keys and ciphertexts.
fn interoperate(config: &str, library: &std::sync::Arc<BfvParameters>, levels: usize) {
    let (mut rig, random, t) = (Rig::new(config), &mut StdRng::seed_from_u64(1), library.plaintext());
    let secret = SecretKey::random(library, random);
    let key = RelinearizationKey::new(&secret, random).unwrap();
    let context = Context::from_bytes(&library.to_bytes()).unwrap();
    rig.load(&context.import_key(&key.to_bytes()).unwrap()).unwrap();
    let exported = context.export_key(&context.import_key(&key.to_bytes()).unwrap()).unwrap();
    let key = RelinearizationKey::from_bytes(&exported, library).unwrap();
    let [mut x, y] =
        [1, 2].map(|seed| Vec::from_iter(values(library.degree(), t, &mut rng(seed)).into_iter().map(|v| v as u64)));
    let [mut a, b]: [Ciphertext; 2] = [&x, &y].map(|values| {
        secret.try_encrypt(&Plaintext::try_encode(values, Encoding::simd(), library).unwrap(), random).unwrap()
    });
    let mut call = |route, a: &Ciphertext, b: &Ciphertext| {
        let [a, b] = [a, b].map(|text| context.import_ciphertext(&text.to_bytes()).unwrap());
        let reply = context.export_ciphertext(&rig.call(route, &[&a, &b]).unwrap()).unwrap();
        println!("{config}, n = {}: {route} takes {} cycles", library.degree(), rig.cycles);
        Ciphertext::from_bytes(&reply, library).unwrap()
    };
    let decrypt =
        |text: &Ciphertext| Vec::<u64>::try_decode(&secret.try_decrypt(text).unwrap(), Encoding::simd()).unwrap();
    for level in 1..=levels {
        let sum = call(BFV_ADD, &a, &b);
        assert!(decrypt(&sum) == decrypt(&(&a + &b)));
        let theirs = Multiplicator::default(&key).unwrap().multiply(&sum, &a).unwrap();
        a = call(BFV_MULTIPLY, &sum, &a);
        x.iter_mut().zip(&y).for_each(|(x, y)| *x = (*x + y) % t * *x % t);
        assert!(decrypt(&a) == x && decrypt(&theirs) == x, "{config} at level {level}");
    }
}

#[test]
fn the_library_decrypts_sums_and_products_of_its_ciphertexts() {
    let all = Vec::from_iter(BfvParameters::default_parameters_128(17).unwrap());
    let of = |degree| all.iter().find(|parameters| parameters.degree() == degree).unwrap();
    for (config, degree, levels) in
        [("zcu102", 4096, 1), ("zcu102", 8192, 4), ("zcu102-384", 8192, 1), ("kv260", 8192, 1), ("small", 4096, 1)]
    {
        assert_eq!(Context::standard(degree, 65_537).unwrap().library.moduli(), of(degree).moduli());
        interoperate(config, of(degree), levels);
    }
    let mut own = BfvParametersBuilder::new();
    own.set_degree(8192).set_plaintext_modulus(65_537).set_moduli_sizes(&[62, 62, 30]);
    interoperate("zcu102", &own.build_arc().unwrap(), 1);
}

#[test]
fn results_are_exact_on_random_and_extreme_operands() {
    let wide = [(1 << 62) - 1, (1 << 62) - 3, (1 << 62) - 5, (1 << 32) - 1];
    let cases: [(_, _, &[u64], u64); 5] = [
        ("zcu102", 4096, &[(1 << 62) - 1, (1 << 47) - 1], (1 << 47) - 2),
        ("zcu102", 8192, &wide, 1 << 31),
        ("zcu102-384", 8192, &wide[..3], (1 << 62) - 6),
        ("kv260", 8192, &[(1 << 27) - 1; 8], 2),
        ("small", 4096, &[3, 5], 2),
    ];
    for ((config, degree, factors, t), extreme) in cases.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        let parameters = Parameters::bfv(degree, factors, t).unwrap();
        let (label, q) =
            (|kind| Label { kind, setup: SetupId::UNKNOWN, parameters }, &polynomials::modulus(&parameters));
        let (mut rig, rng, text) = (Rig::new(config), &mut rng(6), label(Kind::BfvCiphertext));
        let (key, [a, b]) = match extreme {
            true => (filled(label(Kind::BfvRelinearisationKey), |q| q - 1u8), extremes(text)),
            false => (mixed(label(Kind::BfvRelinearisationKey), rng), [mixed(text, rng), mixed(text, rng)]),
        };
        rig.load(&key).unwrap();
        let (key, x, y) = (read(&key), read(&a), read(&b));
        assert!(read(&rig.call(BFV_ADD, &[&a, &b]).unwrap()) == [0, 1].map(|i| sum(&x[i], &y[i], q)));

        let [a0, a1, b0, b1] = &[&x[0], &x[1], &y[0], &y[1]].map(|polynomial| centred(polynomial, q));
        let tensor = [&[(a0, b0)][..], &[(a0, b1), (a1, b0)], &[(a1, b1)]].map(|pairs| rounded(&products(pairs), t, q));
        let digits =
            Vec::from_iter(factors.iter().map(|factor| tensor[2].iter().map(|c| BigInt::from(c % factor)).collect()));
        let expected =
            [0, 1].map(|i| sum(&tensor[i], &switched(&digits, &key[i * factors.len()..][..factors.len()], q), q));
        assert!(read(&rig.call(BFV_MULTIPLY, &[&a, &b]).unwrap()) == expected, "{config}, {parameters}");
    }
}

#[test]
fn values_come_back_in_either_packing() {
    for (t, packing) in [(65_537, Packing::Slots), (1000, Packing::Coefficients)] {
        let context = Context::standard(4096, t).unwrap();
        let keys = context.generate(&mut rng(7)).unwrap();
        let (public, secret) = (context.public_key(&keys.public).unwrap(), context.secret_key(&keys.secret).unwrap());
        let text = context.encrypt(&public, &[7, -1], packing, Range::Modular, &mut rng(8)).unwrap();
        let returned = context.export_ciphertext(&context.import_ciphertext(&text).unwrap()).unwrap();
        assert_eq!(
            context.decrypt(&secret, &context.ciphertext(&returned).unwrap(), None).unwrap().residues()[..3],
            [7, t - 1, 0]
        );
        let slots = context.encrypt(&public, &[1], Packing::Slots, Range::Modular, &mut rng(8));
        assert_eq!(slots.is_ok(), packing == Packing::Slots);
    }
}
