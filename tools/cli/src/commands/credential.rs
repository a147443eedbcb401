//! `scotopic credential`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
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
        /// An operation that a client may use; --set implies decrypt, as do --key and own_keys if no other scheme is allowed
        #[arg(long = "allow", value_name = "OPERATION", value_parser = one_of(&Operation::ALL, Operation::name))]
        operations: Vec<Operation>,
        /// A stored key that a client may use
        #[arg(long = "key", value_name = "NAME", value_parser = name)]
        keys: Vec<String>,
        /// A stored set that a client may use
        #[arg(long = "set", value_name = "NAME", value_parser = name)]
        sets: Vec<String>,
        #[command(flatten)]
        fleet: Fleet,
    },
    /// List the credentials: name, role, operations, keys and sets
    List(One),
    /// Revoke a credential, and stop its requests
    Revoke(Named),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Put { name, role, holder_token, operations, keys, sets, fleet } => {
            let has_keys = !keys.is_empty() || operations.contains(&Operation::OwnKeys);
            let names_no_scheme =
                operations.iter().all(|named| matches!(named, Operation::OwnKeys | Operation::Pairings));
            let decrypts = !sets.is_empty() || has_keys && names_no_scheme;
            let is_granted =
                |operation: &_| operations.contains(operation) || decrypts && *operation == Operation::Decrypt;
            let grants = Grants { operations: Operation::ALL.into_iter().filter(is_granted).collect(), keys, sets };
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
    let operations: Vec<_> = grants.operations.iter().map(|operation| operation.name().into()).collect();
    output::row(&[name, role.name(), &list(&operations), &list(&grants.keys), &list(&grants.sets)])
}
