//! Whether a client could reach an appliance that has a certificate.
//! The verifier here is the one that our client has.

use std::net::IpAddr;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, TrustAnchor, UnixTime};
use rustls::sign::CertifiedKey;
use time::OffsetDateTime;
use webpki::{EndEntityCert, Error, KeyUsage, anchor_from_trusted_cert};
use yasna::{ASN1Result, Tag};

const KEY_USAGE: [u64; 4] = [2, 5, 29, 15];
const SUBJECT_ALT_NAME: [u64; 4] = [2, 5, 29, 17];
/// The first bit of a key usage.
const DIGITAL_SIGNATURE: u8 = 0x80;
/// The tag of an IP address among the alternative names.
const IP_ADDRESS: u64 = 7;

/// `chain` starts with the appliance's own certificate, and may leave out any issuer that clients know.
pub fn check(chain: &[Vec<u8>], private_key: Option<&[u8]>, now: UnixTime) -> Result<(), crate::Error> {
    let unusable = |cause| crate::Error::Certificate(format!("the certificate is unusable: {cause}"));
    find_fault(chain, private_key, now).map_err(unusable)
}

/// The host names and addresses of a certificate in DER.
pub fn names(certificate: &[u8]) -> Vec<String> {
    let (der, extensions) = (certificate.into(), Extensions::of(certificate));
    let own = EndEntityCert::try_from(&der);
    let hosts = own.iter().flat_map(|own| own.valid_dns_names()).map(String::from);
    hosts.chain(extensions.iter().flat_map(|found| &found.addresses).map(IpAddr::to_string)).collect()
}

fn find_fault(chain: &[Vec<u8>], private_key: Option<&[u8]>, now: UnixTime) -> Result<(), String> {
    #[expect(deprecated, reason = "it is the appliance's provider")]
    let provider = rustls::crypto::ring::default_provider();
    let chain = Vec::from_iter(chain.iter().map(|der| CertificateDer::from(&der[..])));
    let (first, issuers) = chain.split_first().ok_or("there is none")?;
    let own = EndEntityCert::try_from(first).map_err(cause)?;
    private_key.map_or(Ok(()), |key| check_key(first, key, &provider))?;
    let extensions = Extensions::of(first).map_err(|_| cause(Error::BadDer))?;
    if own.valid_dns_names().next().is_none() && extensions.addresses.is_empty() {
        return Err(
            "its subjectAltName has no host name (DNS:) and no address (IP:), and clients look nowhere else".into()
        );
    } else if !extensions.may_sign {
        return Err("its key usage leaves out digitalSignature, which TLS 1.3 needs".into());
    }

    let verify = |anchors: &[TrustAnchor], between: &[CertificateDer]| {
        let algorithms = provider.signature_verification_algorithms.all;
        own.verify_for_usage(algorithms, anchors, between, now, KeyUsage::server_auth(), None, None).map(drop)
    };
    let anchors = issuers.iter().map(anchor_from_trusted_cert).collect::<Result<Vec<_>, _>>().map_err(cause)?;
    let is_root = |der: &&CertificateDer| EndEntityCert::try_from(*der).is_ok_and(|it| it.subject() == it.issuer());
    let roots = Vec::from_iter(issuers.iter().filter(is_root).flat_map(anchor_from_trusted_cert));
    // The whole path, as far as it is there. With no root, that checks no signature, so the first is checked by itself.
    for outcome in [verify(&roots, issuers), verify(&anchors, &[])] {
        outcome.or_else(|error| if error == Error::UnknownIssuer { Ok(()) } else { Err(cause(error)) })?;
    }
    // Any key will do for an issuer that is not there, to learn whether a client knows its algorithm.
    let stand_in = TrustAnchor { subject: own.issuer().into(), ..anchor_from_trusted_cert(first).map_err(cause)? };
    match verify(&[stand_in], &[]) {
        Err(error @ Error::UnsupportedSignatureAlgorithmContext(_)) => Err(cause(error)),
        _ => Ok(()),
    }
}

fn check_key(own: &CertificateDer, private_key: &[u8], provider: &CryptoProvider) -> Result<(), &'static str> {
    let key = PrivateKeyDer::try_from(private_key).ok();
    let key = key.and_then(|key| provider.key_provider.load_private_key(key.clone_key()).ok()).ok_or(
        "its private key is damaged, or has an algorithm that the appliance lacks: it takes ECDSA on P-256 or P-384, \
         Ed25519, and RSA of 2048, 3072 or 4096 bits",
    )?;
    let matched = CertifiedKey::new(vec![own.clone().into_owned()], key).keys_match();
    matched.map_err(|_| "the private key does not match it; the appliance's own certificate must be first in the file")
}

fn cause(error: Error) -> String {
    match error {
        Error::CertExpired { not_after, .. } => {
            format!("it or an issuer in its file expired at {}", date(not_after.as_secs()))
        }
        Error::CertNotValidYet { not_before, .. } => {
            format!("it or an issuer in its file is not valid until {}", date(not_before.as_secs()))
        }
        Error::InvalidCertValidity => "its period of validity ends before it starts".into(),
        Error::CaUsedAsEndEntity => {
            "it is an authority's (CA:TRUE), and a server's needs basicConstraints=CA:FALSE".into()
        }
        Error::EndEntityUsedAsCa => "an issuer in its file is no authority (CA:TRUE)".into(),
        Error::RequiredEkuNotFoundContext(_) | Error::EmptyEkuExtension => {
            "its extended key usage, or an issuer's, leaves out serverAuth".into()
        }
        Error::UnsupportedSignatureAlgorithmContext(_) | Error::UnsupportedSignatureAlgorithmForPublicKeyContext(_) => {
            "it is signed with an algorithm that clients refuse, such as SHA-1".into()
        }
        Error::InvalidSignatureForPublicKey => "its signature is not that of the issuer in its file".into(),
        Error::NameConstraintViolation => "it has a name that its issuer may not certify".into(),
        Error::UnsupportedCertVersion => "it is not of X.509 version 3, so it has no subjectAltName".into(),
        Error::UnsupportedCriticalExtension => "it has a critical extension that clients do not know".into(),
        Error::BadDer | Error::BadDerTime | Error::TrailingData(_) => "it or an issuer in its file is damaged".into(),
        other => format!("a client would refuse it with {other}"),
    }
}

/// `seconds` are since 1970.
pub fn date(seconds: u64) -> String {
    let Ok(time) = OffsetDateTime::from_unix_timestamp(seconds as i64) else { return "an unknown time".into() };
    format!("{} {:02}:{:02} UTC", time.date(), time.hour(), time.minute())
}

/// What the verifier does not tell.
struct Extensions {
    addresses: Vec<IpAddr>,
    may_sign: bool,
}

impl Extensions {
    fn of(certificate: &[u8]) -> ASN1Result<Extensions> {
        let fields = |der: &[u8]| yasna::parse_der(der, |list| list.collect_sequence_of(|field| field.read_der()));
        let tagged =
            |der: &[u8]| yasna::parse_der(der, |list| list.collect_sequence_of(|field| field.read_tagged_der()));
        let signed = tagged(&fields(certificate)?.into_iter().next().unwrap_or_default())?;
        let mut found = Extensions { addresses: Vec::new(), may_sign: true };
        let Some(list) = signed.iter().find(|field| field.tag() == Tag::context(3)) else { return Ok(found) };
        for extension in fields(list.value())? {
            let (name, value) = yasna::parse_der(&extension, |extension| {
                extension.read_sequence(|parts| {
                    let name = parts.next().read_oid()?;
                    parts.read_optional(|critical| critical.read_bool())?;
                    Ok((name, parts.next().read_bytes()?))
                })
            })?;
            if name.components()[..] == KEY_USAGE {
                let (bits, _) = yasna::parse_ber(&value, |usage| usage.read_bitvec_bytes())?;
                found.may_sign = bits.first().is_some_and(|first| first & DIGITAL_SIGNATURE != 0);
            } else if name.components()[..] == SUBJECT_ALT_NAME {
                let names = tagged(&value)?;
                let addresses = names.iter().filter(|name| name.tag() == Tag::context(IP_ADDRESS));
                let parse = |bytes: &[u8]| {
                    <[u8; 4]>::try_from(bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(bytes).map(IpAddr::from))
                };
                found.addresses = addresses.flat_map(|address| parse(address.value())).collect();
            }
        }
        Ok(found)
    }
}
