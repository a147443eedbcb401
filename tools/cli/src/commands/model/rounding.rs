use anyhow::{Result, ensure};
use clap::value_parser;
use scotopic_learn::{Quantisation, Quantised};

use crate::output;

/// How floating-point weights and features become integers.
#[derive(clap::Args)]
pub struct Rounding {
    /// The values of every feature that become 0 and the input bound, such as -1:1
    #[arg(long, value_name = "LOW:HIGH", value_parser = range, allow_hyphen_values = true)]
    pub range: Option<[f32; 2]>,
    /// The largest weight of the first layer [default: 8 in train and 200 in import, or more if the accuracy needs it]
    #[arg(long, value_name = "BOUND", value_parser = value_parser!(u16).range(1..))]
    projection_bound: Option<u16>,
    /// The largest weight of the second layer [default: 8 in train and 40 in import, or more if the accuracy needs it]
    #[arg(long, value_name = "BOUND", value_parser = value_parser!(u16).range(1..))]
    diagonal_bound: Option<u16>,
    /// Write the model even if quantising has cost it more than 3 points of accuracy
    #[arg(long)]
    allow_loss: bool,
}

impl Rounding {
    pub fn quantisation(&self, input_bound: Option<u8>) -> Quantisation {
        Quantisation { input_bound, projection_bound: self.projection_bound, diagonal_bound: self.diagonal_bound }
    }

    pub fn check(&self, quantised: &Quantised) -> Result<()> {
        let name = |&feature: &usize| {
            quantised.model.input().name_of(feature).cloned().unwrap_or_else(|| format!("feature {}", feature + 1))
        };
        let (skewed, count) = (Vec::from_iter(quantised.skewed.iter().take(5).map(name)), quantised.skewed.len());
        let more = if count > skewed.len() { format!(" and {} more", count - skewed.len()) } else { String::new() };
        if count > 0 {
            let skewed = output::printable(&skewed.join(", "));
            output::note(format_args!("note: a long tail in {skewed}{more}; the logarithm may make a better feature"));
        }
        ensure!(
            self.allow_loss || !quantised.has_lost_much(),
            "quantising costs {:.1} points of accuracy, so no model was written; rescale the features, narrow --range, \
             or leave out or raise --input-bound, --projection-bound and --diagonal-bound. --allow-loss accepts it",
            100.0 * quantised.loss
        );
        Ok(())
    }
}

fn range(text: &str) -> Result<[f32; 2], &'static str> {
    let ends = text.split_once(':').and_then(|(low, high)| Some([low.parse().ok()?, high.parse().ok()?]));
    ends.filter(|[low, high]: &[f32; 2]| low < high && (high - low).is_finite())
        .ok_or("expected a number and a larger one, such as 0:1")
}
