//! `POST /v1/qf/decrypt`.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_compute::{Bytes, Call, Cores, Key, check_key_memory};
use scotopic_http::{Parameters, Refusal, Reply};
use scotopic_protocol::admin::Operation;
use scotopic_protocol::api::{FUNCTION_KEY, INLINE_KEY, KeyInfo, Output, check_name};
use scotopic_protocol::limits::MAX_KEYS;
use scotopic_protocol::{CiphertextView, KeyView, Kind, file, within};

use super::results::{self, Accounts};
use super::sets::{SETS, Set};
use super::{label, sealed};
use crate::{Error, FunctionKey, Projection, Solver, Timing};

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Refusal> {
    load_file(&cores, &file)
}

fn load_file(cores: &Cores, file: &[u8]) -> Result<Key, Refusal> {
    let view = KeyView::parse(file)?;
    let function = crate::load_key(cores, &view)?;
    let bytes = function.bytes();
    let mut key = Key::new(function, bytes, []);
    key.info = KeyInfo::new("", &view);
    Ok(key)
}

pub fn grant(parameters: &Parameters) -> Result<Operation, Refusal> {
    const ADVICE: &str = "give either ?set=NAME or ?keys=first,second, where a - stands for a key file in the body";
    match (parameters.get("keys"), parameters.get("set")) {
        (None, Some(set)) => check_name(set).map_err(|error| Refusal::bad_parameter(format!("{error}")))?,
        (Some(keys), None) if !keys.is_empty() => {}
        _ => return Err(Refusal::bad_parameter(ADVICE)),
    }
    Ok(Operation::Decrypt)
}

pub async fn run(call: Call) -> Result<Reply, Refusal> {
    let Call { cores, parameters, .. } = &call;
    let (asks_constant_time, wants_timeline) = (parameters.flag("constant_time")?, parameters.flag("timeline")?);
    let set = parameters.get("set").map(|name| call.get::<Set>(&SETS, name)).transpose()?;
    let set = set.as_deref();
    set.map_or(Ok(()), Set::check_quota)?;
    let (named, brought) = named_keys(&call).await?;
    let keys: Vec<&FunctionKey> = match set {
        Some(set) => set.keys.iter().collect(),
        None => named.iter().map(|key| key.value()).collect::<Result<_, _>>()?,
    };
    let projection = set.and_then(|set| set.projection.as_ref());
    let is_label = set.is_some_and(|set| set.info.output == Output::Label);
    if is_label && wants_timeline {
        return Err(Refusal::bad_parameter("a set that gives a label gives no timeline"));
    }
    let has_policy = set.is_some_and(|set| set.info.constant_time) || keys.iter().any(|key| key.constant_time());
    let timing = if has_policy || asks_constant_time { Timing::Constant } else { Timing::Variable };

    // A request that is bound to fail must not wait for a table first, unless it has to pay.
    let ciphertext = split_body(&call.body, brought).and_then(|(_, ciphertext)| {
        projection
            .map_or_else(|| crate::admit(cores, &keys, &ciphertext), |projection| projection.admit(&ciphertext))?;
        Ok(ciphertext)
    });
    if let (false, Err(refusal)) = (is_label, &ciphertext) {
        return Err(refusal.clone());
    }
    cores.reserve(ciphertext.as_ref().map_or(0, |ciphertext| paused_bytes(ciphertext, projection)))?;
    let solver = solver(&call, &keys, timing).await?;
    // The quota is spent last, so that only a refusal which depends on the ciphertext costs any.
    set.map_or(Ok(()), |set| set.spend(&call))?;
    let Ok(ciphertext) = ciphertext else { return Ok(label::refusal()) };

    let accounts = Accounts::start(cores, wants_timeline)?;
    if timing == Timing::Constant {
        cores.start_constant_time()?;
    }
    let decrypt = async {
        let projected = match projection {
            Some(projection) => Some(crate::project(cores, projection, &ciphertext, timing).await?),
            None => None,
        };
        let ciphertext = projected.as_ref().map_or(Ok(ciphertext), |file| CiphertextView::parse(file))?;
        if timing == Timing::Variable {
            return Ok(results::reply(&crate::decrypt(cores, &solver, &keys, &ciphertext).await?, accounts));
        }
        let results = crate::decrypt_constant_time(cores, &solver, &keys, &ciphertext).await?;
        Ok(if is_label { label::reply(&results) } else { sealed::reply(&results, cores.prediction()?.1, accounts) })
    };
    match decrypt.await {
        Err(Error::Point { .. }) if is_label => Ok(label::refusal()),
        outcome => Ok(outcome?),
    }
}

/// The keys of the parameter `keys`, and how many of them the body brought.
async fn named_keys(call: &Call) -> Result<(Vec<Rc<Key>>, usize), Refusal> {
    let Some(names) = call.parameters.get("keys") else { return Ok((Vec::new(), 0)) };
    let names: Vec<_> = names.split(',').collect();
    within("the number of keys", names.len(), 1, MAX_KEYS)?;
    let (count, mut brought) = (names.iter().filter(|&&name| name == INLINE_KEY).count(), Vec::new());
    if count > 0 {
        let load_all = async {
            let mut bytes = 0;
            for file in split_body(&call.body, count)?.0 {
                call.cores.pause_if_due().await;
                let key = load_file(&call.cores, file)?;
                bytes += key.bytes;
                check_key_memory(bytes).and(call.cores.reserve(key.bytes))?;
                brought.push(Rc::new(key));
            }
            Ok::<_, Refusal>(())
        };
        call.cores.set_up(load_all).await?;
    }
    let (mut brought, mut keys) = (brought.into_iter(), Vec::with_capacity(names.len()));
    for name in names {
        keys.extend(if name == INLINE_KEY { brought.next() } else { Some(call.appliance.key(name, FUNCTION_KEY)?) });
    }
    Ok((keys, count))
}

/// Builds a table if the keys need one, and refuses a search that would be too long.
async fn solver(call: &Call, keys: &[&FunctionKey], timing: Timing) -> Result<Rc<Solver>, Refusal> {
    let bounds = keys.iter().map(|key| key.result_bound());
    let curve = keys.first().map(|key| key.curve()).unwrap_or_default();
    call.cores.set_up(crate::cover(&call.cores, curve, bounds.clone().max().unwrap_or_default())).await?;
    let solver = crate::solver(&call.cores, keys, timing)?;
    let (steps, limit) =
        (bounds.map(|bound| solver.steps(bound)).sum::<u64>(), call.appliance.settings()?.search_steps);
    if steps <= limit.into() {
        return Ok(solver);
    }
    let message = format!(
        "the keys' bounds call for up to {steps} steps of search, and the limit is {limit}; a larger table needs fewer"
    );
    Err(Refusal::unprocessable("search_too_long", message))
}

/// The most that a paused decryption holds: its microcode and the keys' elements, and for each coordinate its points,
/// their verdicts and a Miller function.
fn paused_bytes(ciphertext: &CiphertextView, projection: Option<&Projection>) -> usize {
    const WORDS_PER_COORDINATE: usize = 60;
    let coordinates = ciphertext.n().max(projection.map_or(0, |projection| projection.shape().rows));
    (160 << 10) + coordinates * WORDS_PER_COORDINATE * ciphertext.header().element_bytes
}

/// The key files, of which there must be `expected`, and the one ciphertext.
fn split_body(mut body: &[u8], expected: usize) -> Result<(Vec<&[u8]>, CiphertextView<'_>), Refusal> {
    let (mut key_files, mut ciphertext) = (Vec::new(), None);
    while !body.is_empty() {
        let (kind, file, rest) = file::split(body)?;
        match kind {
            Kind::FunctionKey => key_files.push(file),
            _ if ciphertext.replace(CiphertextView::parse(file)?).is_none() => {}
            _ => return Err(Refusal::malformed("the body has more than one ciphertext")),
        }
        body = rest;
    }
    let ciphertext = ciphertext.ok_or_else(|| Refusal::malformed("the body has no ciphertext"))?;
    if key_files.len() != expected {
        let count = key_files.len();
        return Err(Refusal::malformed(format!("the body has {count} key files, but `keys` calls for {expected}")));
    }
    Ok((key_files, ciphertext))
}
