//! `scotopic convert`.

use std::path::PathBuf;

use anyhow::Result;
use scotopic_protocol::file::MAGIC;
use scotopic_schemes::qf::File;

use crate::arguments::OutputArgs;
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// A ciphertext or a function key, in either form
    file: PathBuf,
    /// The form to write [default: the other one]
    #[arg(long, value_name = "FORM")]
    to: Option<Form>,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    Json,
    Binary,
}

pub fn run(args: Args) -> Result<()> {
    let output = args.output.check()?;
    let (file, binary) =
        files::parse(&args.file, |bytes| File::read(bytes).map(|file| (file, bytes.starts_with(&MAGIC))))?;
    match (file, args.to.unwrap_or(if binary { Form::Json } else { Form::Binary })) {
        (File::Ciphertext(ciphertext), Form::Json) => output.write(ciphertext.to_json().as_bytes()),
        (File::Ciphertext(ciphertext), Form::Binary) => output.write(ciphertext.as_bytes()),
        (File::FunctionKey(key), Form::Json) => output.secret().write(key.to_json().as_bytes()),
        (File::FunctionKey(key), Form::Binary) => output.secret().write(key.as_bytes()),
    }
}
