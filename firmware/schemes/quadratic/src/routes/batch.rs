//! `POST /v1/qf/decrypt-batch`. Each ciphertext runs as it would alone, and its entry in the reply has a fixed width.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_compute::{Call, Inflow};
use scotopic_http::{JSON, Parameters, Refusal, Reply, Status};
use scotopic_protocol::admin::Operation;
use scotopic_protocol::api::Output;
use scotopic_protocol::limits::MAX_BATCH;
use scotopic_protocol::{CiphertextView, file, within};
use subtle::ConditionallySelectable;

use super::sealed::{NULL, choice, count_text, result_text};
use super::sets::{SETS, Set};
use super::{decrypt, label};
use crate::{Error, Masked, Operand, Timing};

pub fn grant(parameters: &Parameters) -> Result<Operation, Refusal> {
    parameters.get("set").ok_or_else(|| Refusal::bad_parameter("a batch needs ?set=NAME"))?;
    decrypt::grant(parameters)
}

fn at(index: usize, mut refusal: Refusal) -> Refusal {
    refusal.message = format!("the ciphertext at index {index}: {}", refusal.message);
    refusal
}

pub async fn run(call: Call) -> Result<Reply, Refusal> {
    let Call { cores, parameters, body, .. } = &call;
    let set = call.get::<Set>(&SETS, parameters.get("set").unwrap_or_default())?;
    let (keys, is_label) = (Vec::from_iter(&set.keys), set.info.output == Output::Label);
    let timing =
        if parameters.flag("constant_time")? || set.info.constant_time { Timing::Constant } else { Timing::Variable };
    let (mut rest, mut texts) = (&body[..], Vec::new());
    while !rest.is_empty() || texts.is_empty() {
        let admit = || {
            let (_, file, others) = file::split(rest)?;
            let view = CiphertextView::parse(file)?;
            set.projection.as_ref().map_or_else(|| crate::admit(cores, &keys, &view), |own| own.admit(&view))?;
            Ok::<_, Refusal>(((file, view), others))
        };
        let (text, others) = admit().map_err(|refusal| at(texts.len(), refusal))?;
        texts.push(text);
        within("the number of ciphertexts", texts.len(), 1, MAX_BATCH)?;
        rest = others;
    }
    if let Some(left) = set.quota_left().filter(|&left| (left as usize) < texts.len()) {
        let message = format!("the set has {left} requests of its quota left, and the batch needs {}", texts.len());
        return Err(Refusal::new(Status::FORBIDDEN, "quota_spent", message));
    }
    let reply_bytes = texts.len() * (keys.len() + 1) * (NULL.len() + 1) + 64;
    cores.reserve(reply_bytes + texts[0].0.len())?;
    let (solver, mut reply) = (decrypt::first_solver(&call, &keys, timing).await?, Vec::with_capacity(reply_bytes));
    reply.extend(
        format!(r#"{{"unranked":{},"{}":["#, set.is_unranked, if is_label { "labels" } else { "results" }).bytes(),
    );
    for (index, &(file, view)) in texts.iter().enumerate() {
        let projected = set.projection.as_ref().map(|projection| (projection, Rc::new(Inflow::from(file.to_vec()))));
        let operand = match &projected {
            Some((projection, body)) => Operand::Projected(projection, body),
            None if is_label => Operand::Lenient(view),
            None => Operand::Strict(view),
        };
        if index == 0 {
            cores.reserve(decrypt::paused_words(&operand, keys.len()) * cores.geometry().width.bytes())?;
        }
        set.spend(&call)?;
        let results = match timing {
            Timing::Constant => match crate::decrypt_constant_time(cores, &solver, &keys, operand).await {
                Err(Error::Point { .. }) if is_label => Ok(Vec::from([Masked { value: 0, found: false }])),
                results => results.map_err(Refusal::from),
            },
            Timing::Variable => (decrypt::search(&call, solver.clone(), &keys, operand).await)
                .map(|values| values.into_iter().map(|value| Masked { value, found: true }).collect()),
        };
        write_entry(&mut reply, &results.map_err(|refusal| at(index, refusal))?, is_label);
        cores.end_deadline().await?;
    }
    reply.pop();
    reply.extend(b"]}\n");
    Ok(Reply::other(Status::OK, JSON, reply))
}

/// With a comma after it.
fn write_entry(reply: &mut Vec<u8>, results: &[Masked], is_label: bool) {
    if is_label {
        let (label, found) = label::best(results);
        let (text, found) = (count_text(label.into()), choice(found));
        reply.extend(NULL.iter().zip(text).map(|(no, yes)| u8::conditional_select(no, &yes, found)));
    } else {
        for (index, &result) in results.iter().enumerate() {
            reply.push(if index == 0 { b'[' } else { b',' });
            reply.extend(result_text(result));
        }
        reply.push(b']');
    }
    reply.push(b',');
}
