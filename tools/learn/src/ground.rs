//! Whether a model's pictures are light on dark or dark on light. It reads the other kind as nonsense.

use serde::{Deserialize, Serialize};

/// The background of square, grey pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ground {
    Dark,
    Light,
    /// As in photographs. It also stands for what is blank, or is no such picture.
    Varied,
}

fn border(levels: &[f32]) -> Vec<f32> {
    let side = levels.len().isqrt();
    let is_edge = |place: usize| [place / side, place % side].iter().any(|line| [0, side - 1].contains(line));
    let places = 0..if side * side == levels.len() && side >= 8 { levels.len() } else { 0 };
    places.filter(|&place| is_edge(place)).map(|place| levels[place]).collect()
}

/// What nine in ten of these are.
fn prevailing(grounds: &[Ground]) -> Ground {
    let prevails = |ground: &Ground| 10 * grounds.iter().filter(|&other| other == ground).count() > 9 * grounds.len();
    [Ground::Dark, Ground::Light].into_iter().find(prevails).unwrap_or(Ground::Varied)
}

impl Ground {
    pub(crate) fn of(levels: &[f32]) -> Ground {
        let shade = |&level: &f32| if level < 128.0 { Ground::Dark } else { Ground::Light };
        let ground = prevailing(&Vec::from_iter(border(levels).iter().map(shade)));
        if levels.iter().all(|&level| level == levels[0]) { Ground::Varied } else { ground }
    }

    /// Of pixels.
    pub(crate) fn of_all<'a>(samples: impl Iterator<Item = &'a [f32]>) -> Ground {
        let grounds = Vec::from_iter(samples.map(Ground::of));
        let count = |ground| grounds.iter().filter(|&&other| other == ground).count();
        // Some of a set's subjects reach the border, so it is enough that hardly any are the other way round.
        let prevails = |&(ground, other): &_| 2 * count(ground) > grounds.len() && 100 * count(other) <= grounds.len();
        let both = [(Ground::Dark, Ground::Light), (Ground::Light, Ground::Dark)];
        both.into_iter().find(prevails).map_or(Ground::Varied, |(ground, _)| ground)
    }

    pub(crate) fn opposes(self, levels: &[f32]) -> bool {
        matches!((self, Ground::of(levels)), (Ground::Dark, Ground::Light) | (Ground::Light, Ground::Dark))
    }

    /// Makes grey paper as plain as this ground, and faint or coloured ink as strong as can be. True if it had to.
    pub(crate) fn stretch(self, levels: &mut [f32]) -> bool {
        const SLACK: f32 = 32.0;
        let depth = |level: f32| if self == Ground::Dark { level } else { 255.0 - level };
        let mut edge = Vec::from_iter(border(levels).into_iter().map(depth));
        edge.sort_by(f32::total_cmp);
        let ink = levels.iter().copied().map(depth).fold(0.0, f32::max);
        let paper = edge.get(edge.len() / 2).copied().unwrap_or(ink);
        let is_faint = (paper > SLACK || ink < 255.0 - SLACK) && ink > paper + SLACK;
        let is_due = is_faint && self != Ground::Varied && Ground::of(levels) == self;
        for level in levels.iter_mut().filter(|_| is_due) {
            *level = depth(((depth(*level) - paper).max(0.0) * 255.0 / (ink - paper)).round());
        }
        is_due
    }
}
