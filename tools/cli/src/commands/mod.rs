//! The commands that belong to no scheme, one module each. None uses another.

mod audit;
mod backup;
mod bench;
mod certificate;
mod classify;
mod completions;
mod credential;
mod demo;
mod encrypt;
mod inspect;
mod key;
mod life_cycle;
mod microcode;
mod model;
mod profile;
mod provision;
mod selftest;
mod serve;

use crate::schemes;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train, import, evaluate and try the models that run on encrypted data, and make their keys
    #[command(subcommand)]
    Model(model::Command),
    /// Encrypt pictures or samples with a model's public key
    Encrypt(encrypt::Args),
    /// Have an appliance classify pictures, samples or their ciphertexts
    Classify(classify::Args),
    /// Describe any of Scotopic's files
    Inspect(inspect::Args),
    #[command(flatten)]
    Scheme(schemes::Command),
    /// Manage the keys that an appliance stores
    #[command(subcommand)]
    Key(key::Command),
    /// Run an emulated appliance until interrupted
    Serve(serve::Args),
    /// Write an appliance's identity, first administrator, network settings and seed to its card
    Provision(provision::Args),
    #[command(flatten)]
    LifeCycle(life_cycle::Command),
    /// Show and renew an appliance's certificate
    #[command(subcommand)]
    Certificate(certificate::Command),
    /// Manage who may use appliances, and for what
    #[command(subcommand)]
    Credential(credential::Command),
    #[command(flatten)]
    Backup(backup::Command),
    /// Read and trim an appliance's log of administrative acts
    #[command(subcommand)]
    Audit(audit::Command),

    /// Classify an encrypted MNIST test image, showing each step
    Demo(demo::Args),
    /// Count what a workload costs, and derive its time on a board
    Bench(bench::Args),
    /// Take an appliance through known answers, and then the benchmarks
    Selftest(selftest::Args),
    /// Show where the cycles of a workload go, by kernel and over time
    Profile(profile::Args),
    /// Inspect the kernels that the cores run
    #[command(subcommand)]
    Microcode(microcode::Command),
    /// Print a script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn run(self, definition: clap::Command) -> anyhow::Result<()> {
        match self {
            Command::Scheme(command) => schemes::run(command),
            Command::Key(command) => key::run(command),
            Command::Provision(args) => provision::run(args),
            Command::LifeCycle(command) => life_cycle::run(command),
            Command::Credential(command) => credential::run(command),
            Command::Certificate(command) => certificate::run(command),
            Command::Backup(command) => backup::run(command),
            Command::Audit(command) => audit::run(command),
            Command::Serve(args) => serve::run(args),
            Command::Model(command) => model::run(command),
            Command::Encrypt(args) => encrypt::run(args),
            Command::Classify(args) => classify::run(args),
            Command::Inspect(args) => inspect::run(args),
            Command::Completions { shell } => completions::run(shell, definition),
            Command::Demo(args) => demo::run(args),
            Command::Bench(args) => bench::run(args),
            Command::Selftest(args) => selftest::run(args),
            Command::Profile(args) => profile::run(args),
            Command::Microcode(command) => microcode::run(command),
        }
    }
}
