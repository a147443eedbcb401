//! One module a command. None uses another; what they share is outside this folder.

mod audit;
mod backup;
mod bench;
mod bfv;
mod classify;
mod cmnt_cnt;
mod completions;
mod convert;
mod credential;
mod demo;
mod encrypt;
mod inspect;
mod integers;
mod key;
mod life_cycle;
mod microcode;
mod mife;
mod model;
mod modular;
mod pack;
mod paillier;
mod pairing;
mod polynomials;
mod profile;
mod provision;
mod qf;
mod selftest;
mod serve;
mod set;
mod table;
mod yashe;

use scotopic_integers_host::Variant;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train, import and evaluate the networks that classify encrypted data, and make their keys
    #[command(subcommand)]
    Model(model::Command),
    /// Encrypt pictures or samples with a model's public key
    Encrypt(encrypt::Args),
    /// Have an appliance classify pictures, samples or their ciphertexts
    Classify(classify::Args),
    /// Compute pairings, or check that their product is one
    Pairing(pairing::Args),
    /// Build and load microcode for other curves and pairings
    #[command(subcommand)]
    Pack(pack::Command),
    /// Describe any of Scotopic's files
    Inspect(inspect::Args),
    /// Functional encryption for quadratic functions
    #[command(subcommand)]
    Qf(qf::Command),
    /// Paillier's additive encryption, and nearest neighbours of an encrypted query
    #[command(subcommand)]
    Paillier(paillier::Command),
    /// Functional encryption for inner products of several users' values
    #[command(subcommand)]
    Mife(mife::Command),
    /// Products and powers modulo an odd integer of up to 8192 bits
    #[command(subcommand)]
    Modular(modular::Command),
    /// Multiply integers of millions of bits, and take remainders
    #[command(subcommand)]
    Integers(integers::Command),
    /// CMNT's encryption over the integers, which is not secure
    #[command(subcommand)]
    Cmnt(cmnt_cnt::Command),
    /// CNT's encryption over the integers, which is not secure
    #[command(subcommand)]
    Cnt(cmnt_cnt::Command),
    /// Homomorphic addition and multiplication with BFV, on the files of the fhe crate
    #[command(subcommand)]
    Bfv(bfv::Command),
    /// Homomorphic addition and multiplication with YASHE, which is not secure
    #[command(subcommand)]
    Yashe(yashe::Command),
    /// Multiply polynomials modulo X^n + 1
    #[command(subcommand)]
    Polynomials(polynomials::Command),
    /// Manage the keys that an appliance stores
    #[command(subcommand)]
    Key(key::Command),
    /// Manage the sets of keys that appliances store, each with an output policy and a quota
    #[command(subcommand)]
    Set(set::Command),
    /// Build and manage discrete-logarithm tables
    #[command(subcommand)]
    Table(table::Command),
    /// Convert a ciphertext or a function key between JSON and binary
    Convert(convert::Args),
    /// Run an emulated appliance until interrupted
    Serve(serve::Args),
    /// Write an appliance's identity, first administrator, network settings and seed to its card
    Provision(provision::Args),
    #[command(flatten)]
    LifeCycle(life_cycle::Command),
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
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Command::Qf(command) => qf::run(command),
            Command::Bfv(command) => bfv::run(command),
            Command::Yashe(command) => yashe::run(command),
            Command::Polynomials(command) => polynomials::run(command),
            Command::Paillier(command) => paillier::run(command),
            Command::Mife(command) => mife::run(command),
            Command::Modular(command) => modular::run(command),
            Command::Integers(command) => integers::run(command),
            Command::Cmnt(command) => cmnt_cnt::run(Variant::Cmnt, command),
            Command::Cnt(command) => cmnt_cnt::run(Variant::Cnt, command),
            Command::Key(command) => key::run(command),
            Command::Set(command) => set::run(command),
            Command::Provision(args) => provision::run(args),
            Command::LifeCycle(command) => life_cycle::run(command),
            Command::Credential(command) => credential::run(command),
            Command::Backup(command) => backup::run(command),
            Command::Audit(command) => audit::run(command),
            Command::Table(command) => table::run(command),
            Command::Convert(args) => convert::run(args),
            Command::Serve(args) => serve::run(args),
            Command::Model(command) => model::run(command),
            Command::Encrypt(args) => encrypt::run(args),
            Command::Classify(args) => classify::run(args),
            Command::Pairing(args) => pairing::run(args),
            Command::Pack(command) => pack::run(command),
            Command::Inspect(args) => inspect::run(args),
            Command::Completions { shell } => completions::run(shell),
            Command::Demo(args) => demo::run(args),
            Command::Bench(args) => bench::run(args),
            Command::Selftest(args) => selftest::run(args),
            Command::Profile(args) => profile::run(args),
            Command::Microcode(command) => microcode::run(command),
        }
    }
}
