//! `scotopic paillier encrypt` and `decrypt`.

use std::path::PathBuf;

use anyhow::Result;
use rand::rngs::OsRng;
use scotopic_paillier_host::{Array, DEFAULT_SLOTS, Decrypted, Encoding, Number, Plain, PrivateKey, PublicKey};
use scotopic_text::Table;

use crate::arguments::OutputArgs;
use crate::compute::{ComputeArgs, PlaceArgs};
use crate::csv::CsvArgs;
use crate::schemes::paillier::operands::{Operand, print_array, read_large, warn_if_weak};
use crate::{files, output};

#[derive(clap::Args)]
pub struct Encrypt {
    /// pheutil's file
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// A number, which gives pheutil's file, or a CSV file, which gives an array
    #[arg(allow_hyphen_values = true)]
    values: Operand,
    /// The largest magnitude of a value; it is public [default: the next power of 2^64]
    #[arg(long, value_name = "NUMBER")]
    bound: Option<Number>,
    /// Round to this many bits after the point [default: round nothing]
    #[arg(long, value_name = "BITS")]
    precision: Option<u32>,
    /// Put 10 values in each ciphertext, or N. They then only add and take single factors, and floats keep 64 bits after the point
    #[arg(long, value_name = "N", require_equals = true)]
    pack: Option<Option<usize>>,
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    csv: CsvArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Encrypt {
    pub fn run(self) -> Result<()> {
        let (output, key) = (self.output.check()?, files::parse(&self.public_key, PublicKey::from_bytes)?);
        warn_if_weak(&key);
        // Unlike the names of columns, the labels of rows may be secret, and stay out of the array's file.
        let unlabelled =
            |table| files::in_file(&self.values.0, Plain::from_table(Table { labels: Vec::new(), ..table }));
        let plain = self.values.literal()?.map_or_else(|| unlabelled(self.values.table(&self.csv.options())?), Ok)?;
        let encoding = Encoding {
            bound: self.bound,
            precision: self.precision,
            slots: self.pack.map(|slots| slots.unwrap_or(DEFAULT_SLOTS)),
        };
        if self.place.is_host(&self.compute, None)? {
            return output.write(&encoding.encrypt_on_host(&key, &plain, &mut OsRng)?.to_bytes()?);
        }
        self.compute.run(|calls| output.write(&encoding.encrypt_on(calls, &key, &plain)?.to_bytes()?))
    }
}

#[derive(clap::Args)]
pub struct Decrypt {
    /// A private key's file, or else the name of a stored key
    #[arg(long, value_name = "PRIVATE")]
    key: PathBuf,
    /// pheutil's file or an array; - for standard input
    ciphertext: PathBuf,
    /// Print every digit of a fraction, in place of the nearest double
    #[arg(long)]
    exact: bool,
    /// The largest magnitude of a value that pheutil encrypted [default: 64 bits less than N has]
    #[arg(long, value_name = "NUMBER")]
    bound: Option<Number>,
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Decrypt {
    pub fn run(self) -> Result<()> {
        let file = read_large(&self.ciphertext)?;
        let array = |key: &PublicKey| {
            warn_if_weak(key);
            let array = files::parse_read(&self.ciphertext, &file, |bytes| Array::from_bytes(bytes, Some(key)))?;
            if !array.names().is_empty() {
                output::note(format_args!("note: the columns are {}", output::printable(&array.names().join(", "))));
            }
            anyhow::Ok(array.or_with_bound(self.bound.as_ref())?)
        };
        let print = |values: Decrypted| match self.exact {
            true => print_array(&values.shape, values.to_exact()),
            false => print_array(&values.shape, values.to_plain()?.values()),
        };
        if self.place.is_host(&self.compute, Some(&self.key))? {
            let key = files::parse(&self.key, PrivateKey::from_bytes)?;
            return print(array(key.public())?.decrypt_on_host(&key)?);
        }
        let source = self.compute.key(&self.key, |bytes| Ok(PrivateKey::from_bytes(bytes)?.to_binary()?.to_vec()))?;
        self.compute.run(|calls| print(array(&PublicKey::of(source.key(), calls)?)?.decrypt(calls, source.key())?))
    }
}
