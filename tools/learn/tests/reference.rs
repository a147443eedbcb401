//! The committed models on their 10,000 test images, which `scripts/setup-data.sh` installs.

use scotopic_learn::{Evaluation, Model, Quantisation, Reference, Training};

fn largest(rows: &[Vec<i64>]) -> i64 {
    rows.iter().flatten().map(|w| w.abs()).max().unwrap()
}

/// Checks the size and discretisation (n, Bx, B1, B2), then evaluates.
fn evaluate(reference: Reference, expected: (usize, u8, i64, i64)) -> Evaluation {
    let model = reference.model();
    let (projection, diagonals) = (model.projection(), model.diagonals());
    let found = (projection.len(), model.input().bound, largest(projection), largest(diagonals));
    assert_eq!(found, expected);

    let evaluation = model.evaluate(&reference.test_set().unwrap()).unwrap();
    assert_eq!(evaluation.samples, 10_000);
    assert!(evaluation.largest_score <= model.score_bound());
    evaluation
}

fn is_cheap_and_at_least_97_5_percent_right(model: &Model) {
    assert_eq!((model.projection().len(), model.result_bound()), (40, 1 << 24));
    assert!(largest(model.projection()) <= 8 && largest(model.diagonals()) <= 8);
    let evaluation = model.evaluate(&Reference::Digits.test_set().unwrap()).unwrap();
    assert!(evaluation.samples == 10_000 && evaluation.correct >= 9_750, "{evaluation:?}");
    assert!(evaluation.largest_score <= model.score_bound(), "{evaluation:?}");
}

#[test]
#[ignore = "needs make data"]
fn digits_is_cheap_and_accurate_and_every_image_is_within_its_bound() {
    is_cheap_and_at_least_97_5_percent_right(&Reference::Digits.model());
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_default_training_gives_a_model_like_digits() {
    let data = Reference::Digits.training_set().unwrap();
    let quantised = Quantisation::default().train(&data, &Training::for_data(&data), |_| ()).unwrap();
    is_cheap_and_at_least_97_5_percent_right(&quantised.model);
}

#[test]
#[ignore = "needs make data"]
fn mnist_is_at_least_97_percent_right() {
    let evaluation = evaluate(Reference::Mnist, (40, 4, 200, 40));
    assert!(evaluation.correct >= 9_700, "{evaluation:?}");
}

#[test]
#[ignore = "needs make data"]
fn fashion_is_at_least_87_5_percent_right_with_large_scores() {
    let evaluation = evaluate(Reference::Fashion, (128, 10, 1000, 50));
    assert!(evaluation.correct >= 8_750, "{evaluation:?}");
    assert!(evaluation.mean_score.log2() >= 37.0, "{evaluation:?}");
}
