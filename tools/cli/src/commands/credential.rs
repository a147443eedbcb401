//! `scotopic credential`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use scotopic_protocol::admin::{CredentialInfo, CredentialRequest, Grants, Operation, Role};

use crate::arguments::{name, one_of};
use crate::fleet::{Fleet, Named, One};
use crate::{output, secrets};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a credential, or replace its role, its grants or its token
    Put {
        #[arg(value_parser = name)]
        name: String,
        #[arg(long, value_parser = one_of(&Role::ALL, Role::name))]
        role: Role,
        /// Its token; the file is made if it does not exist [default: keep the token that it has]
        #[arg(long, value_name = "FILE")]
        holder_token: Option<PathBuf>,
        #[arg(long = "allow", value_name = "OPERATION[:KEY]", value_parser = grant, help = grant_help())]
        allowed: Vec<(Operation, Option<String>)>,
        /// A stored key for each operation that names none
        #[arg(long = "key", value_name = "NAME", value_parser = name)]
        keys: Vec<String>,
        /// A stored set that a client may use
        #[arg(long = "set", value_name = "NAME", value_parser = name)]
        sets: Vec<String>,
        #[command(flatten)]
        fleet: Fleet,
    },
    /// List the credentials: name, role, operations, keys, sets, and each operation on each key
    List(One),
    /// Revoke a credential, and stop its requests
    Revoke(Named),
}

fn operations() -> String {
    Operation::ALL.map(Operation::name).join(", ")
}

fn grant_help() -> String {
    let rule = "An operation that a client may use, and the one stored key that it may use it on, as in \
        masked_distances:people. --set implies decrypt, as do --key and own_keys if no other scheme is allowed.";
    format!("{rule} [operations: {}]", operations())
}

fn grant(text: &str) -> Result<(Operation, Option<String>)> {
    let (operation, key) = text.split_once(':').map_or((text, None), |(operation, key)| (operation, Some(key)));
    let found = Operation::ALL.into_iter().find(|known| known.name() == operation);
    let operation = found.with_context(|| format!("the operations are {}", operations()))?;
    Ok((operation, key.map(name).transpose()?))
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Put { name, role, holder_token, allowed, keys, sets, fleet } => {
            let (mut operations, mut on) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
            for (operation, key) in allowed {
                match key {
                    Some(key) => on.entry(operation).or_default().push(key),
                    None => operations.push(operation),
                }
            }
            let has_keys = !keys.is_empty() || operations.contains(&Operation::OwnKeys) && on.is_empty();
            let names_no_scheme =
                operations.iter().all(|named| matches!(named, Operation::OwnKeys | Operation::Pairings));
            let decrypts = !sets.is_empty() || has_keys && names_no_scheme;
            let is_granted =
                |operation: &_| operations.contains(operation) || decrypts && *operation == Operation::Decrypt;
            let grants = Grants { operations: Operation::ALL.into_iter().filter(is_granted).collect(), keys, sets, on };
            ensure!(
                role == Role::Client || grants == Grants::default(),
                "only a client takes --allow, --key and --set"
            );
            let (clients, token) =
                (fleet.clients()?, holder_token.as_deref().map(secrets::read_or_make_token).transpose()?);
            let request = CredentialRequest { role, grants, token };
            clients.each(|client| {
                let has_token = request.token.is_some() || client.credentials()?.iter().any(|known| known.name == name);
                ensure!(has_token, "a new credential needs --holder-token, a file for its token");
                Ok(client.put_credential(&name, &request)?)
            })
        }
        Command::List(appliance) => appliance.client()?.credentials()?.iter().try_for_each(print),
        Command::Revoke(named) => named.each(|client, name| client.revoke(name)),
    }
}

fn print(CredentialInfo { name, role, grants }: &CredentialInfo) -> Result<()> {
    let list = |names: &[String]| if names.is_empty() { "-".into() } else { names.join(",") };
    let operations = || Operation::ALL.into_iter().filter(|&operation| grants.allows(operation));
    let pairs = operations().flat_map(|it| grants.keys_for(it).map(move |key| format!("{}:{key}", it.name())));
    let keys = BTreeSet::from_iter(grants.on.values().flatten().filter(|key| !grants.keys.contains(key)));
    let columns = [
        Vec::from_iter(operations().map(|operation| operation.name().into())),
        Vec::from_iter(grants.keys.iter().chain(keys).cloned()),
        grants.sets.clone(),
        pairs.collect(),
    ];
    let [operations, keys, sets, pairs] = columns.map(|names| list(&names));
    output::row(&[name, role.name(), &operations, &keys, &sets, &pairs])
}
