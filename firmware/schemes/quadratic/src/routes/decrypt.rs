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
use crate::curves::Curves;
use crate::{Error, FunctionKey, Operand, Projection, Solver, Timing, qf, table};

pub async fn load(cores: Cores, file: Bytes) -> Result<Key, Refusal> {
    let view = KeyView::parse(&file)?;
    let mut function = crate::load_key(&cores, &view).await?;
    crate::provide_table(&cores, core::slice::from_mut(&mut function)).await?;
    Ok(key(function, &view))
}

fn key(function: FunctionKey, view: &KeyView) -> Key {
    let bytes = function.bytes();
    let mut key = Key::new(function, bytes, []);
    key.info = KeyInfo::new("", view);
    key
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
    let Call { cores, parameters, inflow, .. } = &call;
    let (asks_constant_time, wants_timeline) = (parameters.flag("constant_time")?, parameters.flag("timeline")?);
    let set = parameters.get("set").map(|name| call.get::<Set>(&SETS, name)).transpose()?;
    let set = set.as_deref();
    set.map_or(Ok(()), Set::check_quota)?;
    let projection = set.and_then(|set| set.projection.as_ref());
    let admit =
        |projection: &Projection| split_body(&inflow.peek(), 0).and_then(|(_, text)| Ok(projection.admit(&text)?));
    // Only a projection has enough to do before the body's end.
    if projection.is_none_or(|projection| admit(projection).is_err()) {
        cores.receive(inflow).await;
    }
    let body = if projection.is_none() { inflow.take() } else { Vec::new().into() };
    let (named, brought) = named_keys(&call, &body).await?;
    let keys: Vec<&FunctionKey> = match set {
        Some(set) => set.keys.iter().collect(),
        None => named.iter().map(|key| key.value()).collect::<Result<_, _>>()?,
    };
    let is_label = set.is_some_and(|set| set.info.output == Output::Label);
    if is_label && wants_timeline {
        return Err(Refusal::bad_parameter("a set that gives a label gives no timeline"));
    }
    let has_policy = set.is_some_and(|set| set.info.constant_time) || keys.iter().any(|key| key.constant_time());
    let timing = if has_policy || asks_constant_time { Timing::Constant } else { Timing::Variable };

    // A request that is bound to fail must not wait for a table first, unless it has to pay.
    let operand = match projection {
        Some(projection) => admit(projection).map(|()| Operand::Projected(projection, inflow)),
        None => split_body(&body, brought).and_then(|(_, text)| {
            crate::admit(cores, &keys, &text)?;
            Ok(if is_label { Operand::Lenient(text) } else { Operand::Strict(text) })
        }),
    };
    if let (false, Err(refusal)) = (is_label, &operand) {
        return Err(refusal.clone());
    }
    cores.reserve(
        operand.as_ref().map_or(0, |operand| paused_words(operand, keys.len())) * cores.geometry().width.bytes(),
    )?;
    let solver = first_solver(&call, &keys, timing).await?;
    // The quota is spent last, so that only a refusal which depends on the ciphertext costs any.
    let _spending = set.map(|set| set.spend(&call)).transpose()?;
    let Ok(operand) = operand else { return Ok(label::refusal()) };

    let mut accounts = Accounts::start(cores, wants_timeline)?;
    accounts.unranked = set.is_some_and(|set| set.is_unranked);
    if timing == Timing::Variable {
        let results = search(&call, solver, &keys, operand).await?;
        return Ok(results::reply(&results, accounts.with_setup(cores)));
    }
    let results = crate::decrypt_constant_time(cores, &solver, &keys, operand).await;
    cores.receive(inflow).await;
    match results {
        Err(Error::Point { .. }) if is_label => Ok(label::refusal()),
        Ok(results) if is_label => Ok(label::reply(&results)),
        results => Ok(sealed::reply(&results?, cores.deadline()?, accounts)),
    }
}

/// Decrypts in variable time, with a larger automatic table each time that a result is beyond its reach.
pub async fn search(
    call: &Call,
    mut table: Rc<Solver>,
    keys: &[&FunctionKey],
    operand: Operand<'_>,
) -> Result<Vec<i64>, Refusal> {
    loop {
        let outcome = crate::decrypt(&call.cores, &table, keys, operand).await;
        call.cores.receive(&call.inflow).await;
        match outcome {
            Err(Error::TableTooSmall { bits, needed, .. })
                if !Curves::of(&call.cores)?.named(table.table().curve())?.is_chosen.get() =>
            {
                table = solver(call, keys, Timing::Variable, needed.min(bits + 2)).await?;
            }
            outcome => return Ok(outcome?),
        }
    }
}

/// The keys of the parameter `keys`, and how many of them the body brought.
async fn named_keys(call: &Call, body: &[u8]) -> Result<(Vec<Rc<Key>>, usize), Refusal> {
    let Some(names) = call.parameters.get("keys") else { return Ok((Vec::new(), 0)) };
    let names: Vec<_> = names.split(',').collect();
    within("the number of keys", names.len(), 1, MAX_KEYS)?;
    let (count, mut brought) = (names.iter().filter(|&&name| name == INLINE_KEY).count(), Vec::new());
    if count > 0 {
        let load_all = async {
            let mut bytes = 0;
            let (files, ciphertext) = split_body(body, count)?;
            let numbers = (1..).zip(&names).filter(|(_, name)| **name == INLINE_KEY).map(|(number, _)| number);
            for (number, file) in numbers.zip(files) {
                let view = KeyView::parse(file)?;
                if view.header().curve == ciphertext.header().curve && view.n() != ciphertext.n() {
                    return Err(Error::WrongDimension { key: number, expected: view.n(), found: ciphertext.n() }.into());
                }
                let key = key(crate::load_key(&call.cores, &view).await?, &view);
                bytes += key.bytes;
                check_key_memory(call.cores.geometry().chip, bytes).and(call.cores.reserve(key.bytes))?;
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

/// A result is usually far below its bound, so in variable time a small table is tried first.
pub async fn first_solver(call: &Call, keys: &[&FunctionKey], timing: Timing) -> Result<Rc<Solver>, Refusal> {
    let reach = table::bits_for(keys.iter().map(|key| key.result_bound()).max().unwrap_or_default());
    solver(call, keys, timing, if timing == Timing::Variable { reach.min(table::QUICK_BITS) } else { reach }).await
}

/// Builds a table of 2^`bits` entries if there is none as large, as there is for stored keys, and refuses a search that would be too long.
async fn solver(call: &Call, keys: &[&FunctionKey], timing: Timing, bits: u32) -> Result<Rc<Solver>, Refusal> {
    let bounds = keys.iter().map(|key| key.result_bound());
    let curve = keys.first().map(|key| key.curve()).unwrap_or_default();
    call.cores.set_up(crate::cover(&call.cores, curve, bits)).await?;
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

/// The most that a paused decryption holds: its microcode and the keys' elements; for each coordinate its points, their
/// verdicts and a Miller function; and a batch's loops and lines.
pub fn paused_words(operand: &Operand, keys: usize) -> usize {
    let coordinates = match operand {
        Operand::Strict(text) | Operand::Lenient(text) => text.n(),
        Operand::Projected(projection, _) => projection.shape().columns.max(projection.shape().rows),
    };
    5120 + 60 * coordinates + 18 * (keys * coordinates).min(qf::BATCH_LOOPS) + 540 * keys.min(qf::constant::BATCH_KEYS)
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
