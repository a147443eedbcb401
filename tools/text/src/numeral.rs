//! The grammar of numbers: a sign, digits in optional groups of three, a decimal mark, and an exponent.

use std::borrow::Cow;
use std::str::FromStr;

use crate::{Error, excerpt, refuse};

const SETTLE: &str = "--decimal-mark point or comma says which marks the decimals";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

/// A number as it was written, with every digit.
#[derive(Clone, Debug)]
pub struct Numeral<'a> {
    written: &'a str,
    /// In ASCII, with a point and without groups.
    plain: Cow<'a, str>,
    /// The decimal mark that its spelling implies.
    mark: Option<Mark>,
    /// That mark could as well part thousands, as in 1,200.
    is_doubtful: bool,
}

impl<'a> Numeral<'a> {
    /// A lone point or comma is taken for the decimal mark.
    pub fn parse(text: &'a str) -> Result<Numeral<'a>, Error> {
        Numeral::guess(text).ok_or_else(|| not_a_number(text))
    }

    pub(crate) fn guess(text: &'a str) -> Option<Numeral<'a>> {
        if !text.contains(['.', ',']) {
            return Numeral::with(text, Mark::Point);
        }
        match [Mark::Point, Mark::Comma].map(|mark| Some(Numeral { mark: Some(mark), ..Numeral::with(text, mark)? })) {
            [Some(point), Some(comma)] => {
                Some(Numeral { is_doubtful: true, ..if text.contains('.') { point } else { comma } })
            }
            [point, comma] => point.or(comma),
        }
    }

    fn with(written: &'a str, mark: Mark) -> Option<Numeral<'a>> {
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let (point, other) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
        let gaps = [other, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];
        let unsigned = written.strip_prefix(['+', '-', '\u{2212}']).unwrap_or(written);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once(point).unwrap_or((mantissa, ""));
        let is_grouped = |(first, rest): (&str, &str)| {
            let leads = (1..=3).contains(&first.len()) && digits(first) && !first.starts_with('0');
            leads && mantissa == unsigned && rest.split(gaps).all(|group| group.len() == 3 && digits(group))
        };
        let is_sound = whole.split_once(gaps).map_or(digits(whole), is_grouped) && digits(fraction);
        (is_sound && whole.len() + fraction.len() > 0 && exponent.parse::<i32>().is_ok()).then(|| {
            let plain = match written.is_ascii() && !written.contains(gaps) && !written.contains(',') {
                true => written.into(),
                false => written.replace(gaps, "").replace(',', ".").replace('\u{2212}', "-").into(),
            };
            Numeral { written, plain, mark: None, is_doubtful: false }
        })
    }

    /// Whether it has neither a decimal mark nor an exponent.
    pub fn is_bare(&self) -> bool {
        !self.plain.contains(['.', 'e', 'E'])
    }

    /// The nearest double, unless it is beyond their range.
    pub fn to_f64(&self) -> Result<f64, Error> {
        self.plain.parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| self.refusal("is too large"))
    }

    /// The sign and digits of `3`, `3.0` or `3.000e+00`. Nothing is rounded, nor taken if it may have been.
    fn digits(&self) -> Result<String, Error> {
        let (mantissa, exponent) = self.plain.split_once(['e', 'E']).unwrap_or((&self.plain, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        // Spreadsheets shorten long numbers to 1.23457E+11.
        match exponent.parse().map(|shift| fraction.split_at_checked(shift)) {
            _ if self.is_doubtful => Err(doubt(self.written)),
            Ok(None) => Err(self.refusal("may have been rounded; write out all its digits")),
            Ok(Some((moved, rest))) if rest.bytes().all(|digit| digit == b'0') => {
                let digits = format!("{whole}{moved}");
                Ok(if digits.ends_with(|c: char| c.is_ascii_digit()) { digits } else { "0".into() })
            }
            _ => Err(self.refusal("is not an integer")),
        }
    }

    /// An integer of any type, from at most `most` digits.
    pub fn to_integer<T: FromStr>(&self, most: usize) -> Result<T, Error> {
        match self.digits()? {
            digits if digits.len() > most => Err(self.refusal(&format!("has more than {most} digits"))),
            digits => digits.parse().map_err(|_| self.refusal(&format!("does not fit in {} bits", 8 * size_of::<T>()))),
        }
    }

    pub fn to_i64(&self) -> Result<i64, Error> {
        self.to_integer(usize::MAX)
    }

    /// An error that quotes it, and goes on with `fault`.
    pub fn refusal(&self, fault: &str) -> Error {
        Error(format!("{} {fault}", excerpt(self.written)))
    }
}

fn not_a_number(text: &str) -> Error {
    Error(if text.is_empty() { "the value is missing".into() } else { format!("{} is not a number", excerpt(text)) })
}

fn doubt(text: &str) -> Error {
    Error(format!("{} could have decimals or a thousands separator; {SETTLE}", excerpt(text)))
}

/// Reads a file's numbers, which must agree on their decimal mark.
#[derive(Default)]
pub(crate) struct Marks {
    given: Option<Mark>,
    seen: Option<Mark>,
    /// The first doubtful number, and whether one ends in a zero.
    doubtful: Option<(String, bool)>,
    has_sure: bool,
    has_bare: bool,
}

impl Marks {
    pub fn new(given: Option<Mark>) -> Marks {
        Marks { given, ..Marks::default() }
    }

    pub fn read<'a>(&mut self, cell: &'a str) -> Result<Numeral<'a>, Error> {
        if let Some(mark) = self.given {
            return Numeral::with(cell, mark).ok_or_else(|| not_a_number(cell));
        }
        let number = Numeral::parse(cell)?;
        match number.mark {
            None => self.has_bare = true,
            Some(mark) if *self.seen.get_or_insert(mark) != mark => {
                refuse!("the numbers have both commas and points, so one may part thousands; {SETTLE}")
            }
            Some(_) if number.is_doubtful => {
                self.doubtful.get_or_insert_with(|| (cell.into(), false)).1 |= cell.ends_with('0')
            }
            Some(_) => self.has_sure = true,
        }
        Ok(number)
    }

    /// A point is a decimal mark unless the file's other habits are those of people who part thousands with it.
    pub fn finish(self, separator: Option<u8>) -> Result<(), Error> {
        let Some((cell, ends_in_zero)) = self.doubtful.filter(|_| !self.has_sure) else { return Ok(()) };
        let is_padded = separator != Some(b',') && ends_in_zero && self.has_bare;
        if self.seen == Some(Mark::Comma) || separator == Some(b';') || is_padded { Err(doubt(&cell)) } else { Ok(()) }
    }
}
