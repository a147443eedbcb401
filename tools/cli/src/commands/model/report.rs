//! What `train`, `import` and `evaluate` say of a model.

use std::fmt::{self, Display, Formatter};

use anyhow::Result;
use scotopic_bench::figures::figure;
use scotopic_bench::predict::{self, Mode};
use scotopic_learn::{Dataset, Evaluation, Fit, Measurements, Model, Network};
use scotopic_protocol::limits::MAX_RESULT_BOUND;
use scotopic_quadratic::table;
use scotopic_schemes::Curve;
use serde::Serialize;

use crate::output;

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    evaluation: Option<Evaluation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    correct_unquantised: Option<usize>,
    #[serde(flatten)]
    fit: Option<Fit>,
    score_bound: u64,
    predicted: Vec<Predicted>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
struct Predicted {
    curve: &'static str,
    variable_time_ms: f64,
    constant_time_ms: f64,
}

impl Report {
    pub fn new(model: &Model, data: Option<&Dataset>, unquantised: Option<&Network>) -> Result<Report> {
        let (evaluation, score_bound) = (data.map(|data| model.evaluate(data)).transpose()?, model.score_bound());
        let table_bits = table::bits_for_stored(model.diagonals().iter().map(|_| model.result_bound()));
        let predict = |curve: Curve| {
            let mean = evaluation.map_or(score_bound as f64, |evaluation| evaluation.mean_score);
            let [variable, constant] = [Mode::Variable(mean), Mode::Constant]
                .map(|mode| predict::counts(model, curve, mode, table_bits)?.device_ms());
            Some(Predicted { curve: curve.name(), variable_time_ms: variable?, constant_time_ms: constant? })
        };
        let too_wide = (score_bound > MAX_RESULT_BOUND)
            .then(|| "its scores could pass an appliance's limit of 2^54; use smaller bounds, or give keygen a --result-bound".into());
        Ok(Report {
            evaluation,
            correct_unquantised: unquantised.zip(data).map(|(network, data)| network.correct(data)),
            fit: None,
            score_bound,
            predicted: [Curve::PAPER, Curve::RECOMMENDED]
                .into_iter()
                .filter(|_| model.excess().is_none() && model.forms().is_empty())
                .filter_map(predict)
                .collect(),
            warnings: [model.excess(), too_wide, model.exposure()].into_iter().flatten().collect(),
        })
    }

    pub fn of_regression(model: &Model, data: Option<&Measurements>) -> Result<Report> {
        Ok(Report { fit: data.map(|data| data.evaluate(model)).transpose()?, ..Report::new(model, None, None)? })
    }

    /// For a command whose result is a file.
    pub fn note(&self) {
        output::note(self);
        self.warnings.iter().for_each(output::warn);
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let size =
            |value: u64| if value == 0 { "0".into() } else { format!("{value} (2^{:.1})", (value as f64).log2()) };
        if let Some(Evaluation { samples, correct, mean_score, largest_score, .. }) = self.evaluation {
            let accuracy =
                |correct| format!("{:.2}% ({correct} of {samples})", 100.0 * correct as f64 / samples as f64);
            if let Some(correct) = self.correct_unquantised {
                writeln!(f, "unquantised    {}", accuracy(correct))?;
            }
            writeln!(f, "accuracy       {}", accuracy(correct))?;
            writeln!(f, "mean score     {}\nlargest score  {}", size(mean_score.round() as u64), size(largest_score))?;
        }
        if let Some(Fit { samples, r_squared, root_mean_square_error: error }) = self.fit {
            writeln!(f, "R^2            {r_squared:.4} ({samples} samples)\nRMS error      {}", figure(error))?;
        }
        write!(f, "score bound    {}", size(self.score_bound))?;
        for Predicted { curve, variable_time_ms, constant_time_ms } in &self.predicted {
            let [variable, constant] = [*variable_time_ms, *constant_time_ms].map(figure);
            write!(f, "\n{curve:<15}about {constant} ms a sample, or {variable} ms in variable time")?;
        }
        if !self.predicted.is_empty() {
            let scores = if self.evaluation.is_some() { "" } else { ", for scores at their bound" };
            write!(
                f,
                "\nThe times are predicted for a ZCU102 with its own table{scores}, and leave out the network; no board was timed."
            )?;
        }
        Ok(())
    }
}
