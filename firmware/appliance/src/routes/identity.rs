//! Renewing the certificate, changing the network settings, and sampling the noise source.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use scotopic_compute::Call;
use scotopic_http::tls::{self, certificate};
use scotopic_http::{Refusal, Reply, Status, json};
use scotopic_protocol::admin::hex;
use scotopic_protocol::identity::{CertificateInfo, Network};
use scotopic_protocol::within;
use scotopic_store::{Change, Identity, PrivateKey};

use crate::limits::MAX_NOISE_SAMPLES;
use crate::session::Session;
use crate::stored::NEXT_KEY;
use crate::stored::audit::Act;

const SAMPLES_IN_A_SLICE: usize = 2048;

fn binary(bytes: Vec<u8>) -> Reply {
    Reply::other(Status::OK, "application/octet-stream", bytes)
}

fn bad_certificate(message: &str) -> Refusal {
    Refusal::unprocessable("bad_certificate", message)
}

fn next_key(session: &Session) -> Result<Option<PrivateKey>, Refusal> {
    Ok(session.state().phase.unlocked()?.vault.entries().get(NEXT_KEY).cloned())
}

/// A full card must not let a certificate expire, so these acts are essential.
fn commit(
    session: &Session,
    act: (&str, &str),
    new: (Identity, PrivateKey),
    changes: &[Change],
) -> Result<(), Refusal> {
    let act = Act::Essential(act.0, act.1);
    session.act_by(act, changes, |vault, store, changes| vault.commit_identity(store, new, changes), |_| ())
}

pub async fn certificate(session: &Session, _: &Call) -> Result<Reply, Refusal> {
    let Identity { certificates, key_source, key_exposed, .. } = session.state().store.identity().clone();
    let info = CertificateInfo {
        certificate: hex(certificates.first().map_or(&[], Vec::as_slice)).to_string(),
        expires: certificate::expiry(&certificates).unwrap_or(0),
        device_key: key_source,
        key_exposed,
    };
    Ok(Reply::json(Status::OK, &info))
}

/// Makes the next key, unless one is waiting, and gives its public half.
pub async fn make_key(session: &Session, _: &Call) -> Result<Reply, Refusal> {
    let failure = || Refusal::new(Status::INTERNAL_ERROR, "device_fault", "no key could be made");
    if next_key(session)?.is_none() {
        let key = certificate::new_key().ok_or_else(failure)?;
        session.act(Act::Essential("certificate.key", ""), &[(NEXT_KEY, Some(&key))], |_| ())?;
    }
    next_key(session)?.and_then(|key| certificate::public_key(&key)).map(binary).ok_or_else(failure)
}

pub async fn sign(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let missing = || Refusal::new(Status::CONFLICT, "no_next_key", "make the next key first");
    let signature = certificate::sign(&next_key(session)?.ok_or_else(missing)?, &call.body);
    signature.map(binary).ok_or_else(|| Refusal::malformed("the body must be a sequence in DER"))
}

/// Takes a chain for the next key, or for the present one.
pub async fn put_certificate(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let certificates = certificate::from_pem(&call.body).ok_or_else(|| Refusal::malformed("the body must be PEM"))?;
    let expires = certificate::expiry(&certificates).ok_or_else(|| bad_certificate("it is not X.509 of version 3"))?;
    let started = session.state().phase.unlocked()?.started;
    if started.is_some_and(|started| expires < started.saturating_add(session.now().as_secs())) {
        return Err(bad_certificate("it has expired"));
    }
    let (old, present) = {
        let store = &session.state().store;
        (store.identity().clone(), store.private_key()?)
    };
    let keys = [(next_key(session)?, true), (Some(present), false)];
    let fitting = keys.into_iter().find_map(|(key, is_next)| {
        key.and_then(|key| Some((tls::Config::new(&certificates, &key).ok()?, key, is_next)))
    });
    let misfit =
        || bad_certificate("the first certificate is for neither the appliance's key nor the one that it last made");
    let (config, key, is_next) = fitting.ok_or_else(misfit)?;

    let identity = Identity { certificates, key_exposed: old.key_exposed && !is_next, ..old };
    let removal = is_next.then_some((NEXT_KEY, None));
    commit(session, ("certificate.put", &format!("expires {expires}")), (identity, key), removal.as_slice())?;
    session.state().tls.replace(config);
    self::certificate(session, call).await
}

pub async fn network(session: &Session, _: &Call) -> Result<Reply, Refusal> {
    Ok(Reply::json(Status::OK, &session.state().store.identity().network))
}

/// It takes effect at the next start.
pub async fn put_network(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let network: Network = json("the body", &call.body)?;
    let new = {
        let store = &session.state().store;
        (Identity { network, ..store.identity().clone() }, store.private_key()?)
    };
    let subject = network.address.map_or("DHCP".into(), |own| format!("{}/{}", own.address, own.prefix_bits));
    commit(session, ("network.put", &subject), new, &[]).map(|()| Reply::json(Status::OK, &network))
}

pub async fn noise(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let count = call.parameters.number("samples")?.unwrap_or(MAX_NOISE_SAMPLES);
    within("the number of samples", count, 1, MAX_NOISE_SAMPLES)?;
    call.cores.reserve(count)?;
    let mut samples = Vec::with_capacity(count);
    while samples.len() < count {
        samples.extend(session.state().store.noise().raw().take(SAMPLES_IN_A_SLICE.min(count - samples.len())));
        call.cores.pause().await;
    }
    Ok(binary(samples))
}
