//! A card gets no certificate with which a client could not reach it.

use rcgen::{
    BasicConstraints, CertificateParams, CustomExtension, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose, SanType, date_time_ymd,
};
use scotopic_provision::{Certificate, to_pem};

type Change = fn(&mut CertificateParams);

struct Made {
    der: Vec<u8>,
    parameters: CertificateParams,
    key: KeyPair,
}

fn make(subject: &str, issuer: Option<&Made>, change: impl Fn(&mut CertificateParams)) -> Made {
    let (mut parameters, key) = (CertificateParams::new(["192.0.2.1".into()]).unwrap(), KeyPair::generate().unwrap());
    parameters.distinguished_name.push(DnType::CommonName, subject);
    change(&mut parameters);
    let signed = match issuer {
        Some(issuer) => parameters.signed_by(&key, &Issuer::from_params(&issuer.parameters, &issuer.key)),
        None => parameters.self_signed(&key),
    };
    Made { der: signed.unwrap().der().to_vec(), parameters, key }
}

fn authority(parameters: &mut CertificateParams) {
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
}

fn expired(parameters: &mut CertificateParams) {
    parameters.not_after = date_time_ymd(2020, 2, 3);
}

fn named(name: &str) -> Vec<SanType> {
    vec![SanType::DnsName(name.try_into().unwrap())]
}

/// Why it is refused, or nothing.
fn fault(chain: &[&[u8]], key: &[u8]) -> String {
    let chain = to_pem(&Vec::from_iter(chain.iter().map(|der| der.to_vec())));
    let key = pem::encode(&pem::Pem::new("PRIVATE KEY", key));
    Certificate::from_pem(chain.as_bytes(), key.as_bytes()).err().map(|error| error.to_string()).unwrap_or_default()
}

#[track_caller]
fn expect(chain: &[&Made], cause: &str) {
    let fault = fault(&Vec::from_iter(chain.iter().map(|made| &made.der[..])), chain[0].key.serialized_der());
    assert!(fault.contains(cause) && fault.is_empty() == cause.is_empty(), "expected {cause:?}, found {fault:?}");
}

#[test]
fn a_certificate_is_judged_alike_with_its_issuer_and_without() {
    let root = make("Root", None, authority);
    let cases: [(Change, _); 12] = [
        (|_| (), ""),
        (|it| it.subject_alt_names = named("*.example.org"), ""),
        (|it| it.subject_alt_names = vec![SanType::IpAddress("2001:db8::1".parse().unwrap())], ""),
        (|it| it.key_usages = vec![KeyUsagePurpose::DigitalSignature, KeyUsagePurpose::KeyEncipherment], ""),
        (expired, "expired at 2020-02-03 00:00 UTC"),
        (|it| it.not_before = date_time_ymd(3000, 1, 1), "not valid until 3000-01-01"),
        (|it| it.subject_alt_names.clear(), "no host name"),
        (|it| it.subject_alt_names = named("192.0.2.1"), "no host name"),
        (|it| it.key_usages = vec![KeyUsagePurpose::KeyEncipherment], "digitalSignature"),
        (|it| it.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth], "serverAuth"),
        (authority, "CA:FALSE"),
        (
            |it| {
                it.custom_extensions = vec![CustomExtension::from_oid_content(&[2, 999, 1], vec![5, 0])];
                it.custom_extensions[0].set_criticality(true);
            },
            "critical extension",
        ),
    ];
    for (change, cause) in cases {
        let issued = make("Own", Some(&root), change);
        expect(&[&make("Own", None, change)], cause);
        expect(&[&issued], cause);
        expect(&[&issued, &root], cause);
    }
}

#[test]
fn the_issuers_in_the_file_are_checked() {
    let root = make("Root", None, authority);
    let cases: [(Change, _); 3] =
        [(|_| (), ""), (expired, "expired"), (|it| it.is_ca = IsCa::ExplicitNoCa, "no authority")];
    for (change, cause) in cases {
        let middle = make("Middle", Some(&root), |it| [authority, change].iter().for_each(|change| change(it)));
        let own = make("Own", Some(&middle), |_| ());
        expect(&[&own, &middle], cause);
        expect(&[&own, &middle, &root], cause);
    }
    let [middle, namesake] = [(); 2].map(|()| make("Middle", Some(&root), authority));
    expect(&[&make("Own", Some(&middle), |_| ()), &namesake], "its signature is not");
}

#[test]
fn the_key_and_the_algorithms_are_checked() {
    let root = make("Root", None, authority);
    let own = make("Own", Some(&root), |_| ());
    let key = own.key.serialized_der();
    // With the last byte of each copy of an object identifier changed.
    let other = |der: &[u8], name: &[u8], last: u8| {
        let places = (name.len()..=der.len()).filter(|&end| der[..end].ends_with(name));
        places.fold(der.to_vec(), |der, end| [&der[..end - 1], &[last], &der[end..]].concat())
    };
    let (p384, ecdsa_with_sha384) = ([0x2b, 0x81, 4, 0, 0x22], [0x2a, 0x86, 0x48, 0xce, 0x3d, 4, 3, 3]);
    for (fault, cause) in [
        (fault(&[&own.der], root.key.serialized_der()), "does not match"),
        (fault(&[&root.der, &own.der], key), "must be first"),
        (fault(&[&own.der], &other(key, &p384, 1)), "an algorithm that the appliance lacks"),
        (fault(&[&other(&own.der, &ecdsa_with_sha384, 1)], key), "an algorithm that clients refuse"),
        (fault(&[&own.der[..100]], key), "damaged"),
        (fault(&[&own.der, &root.der[..100]], key), "damaged"),
    ] {
        assert!(fault.contains(cause), "expected {cause:?}, found {fault:?}");
    }
}

#[test]
fn a_self_signed_certificate_has_only_names_that_clients_take() {
    for (name, is_taken) in [("a-1.example", true), ("::1", true), ("192.0.2", false), ("-a", false), ("a.", false)] {
        assert_eq!(Certificate::self_signed(&[name.into()]).is_ok(), is_taken, "{name}");
    }
}
