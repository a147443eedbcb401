//! Weighted sums in constant time, at one addition for each digit of a weight.
//!
//! A row of weights has a bucket for each value of a signed digit. A term goes to its digit's bucket through `index`,
//! so no command, instruction or stall depends on a weight. The cores run in step, each on rows of its own, and share
//! one broadcast of the terms.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::{FIRST_ARGUMENT, Kernel, words};
use scotopic_compute::Place;
use scotopic_isa::{DATA_WORDS, Destination, Index, LANE_BITS, LANES, Operand, Source};

use super::group::Group;
use crate::lists::List;
use crate::{Error, Job};

// A core's data memory: the terms of a chunk, a word of offsets for each chunk and row, and the rows' buckets.
pub const TERMS: usize = FIRST_ARGUMENT;
pub const TERM_WORDS: usize = LANES * words::AFFINE;
const OFFSETS: usize = TERMS + TERM_WORDS;
const OFFSET_WORDS: usize = 27;
/// A word for the caller, which a pass leaves alone.
pub const SPARE: usize = OFFSETS + OFFSET_WORDS;
const BUCKETS: usize = SPARE + 1;

/// A core's rows take turns, which hides the multiplier's latency. More than these gain nothing.
const MOST_SLOTS: usize = 3;

/// Digits from -`half` to `half`, to the base of twice that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Digits {
    bits: u32,
    places: u32,
}

impl Digits {
    fn options(bound: u32) -> impl Iterator<Item = Digits> {
        let magnitude_bits = u32::BITS - (bound.max(1) - 1).leading_zeros();
        (2..=5).map(move |bits| Digits { bits, places: (magnitude_bits + 1).div_ceil(bits) })
    }

    /// Those that sum this many terms soonest.
    fn choose(group: Group, terms: usize, bound: u32) -> Digits {
        let cost = |digits: &Digits| {
            let additions = digits.places as usize * (terms + 3 * digits.half() + digits.bits as usize);
            additions * if digits.slots(group) > 1 { 7 } else { 8 }
        };
        Digits::options(bound).min_by_key(cost).expect("there are options")
    }

    fn half(self) -> usize {
        1 << (self.bits - 1)
    }

    fn words(self, group: Group) -> usize {
        (2 * self.half() + 1) * group.words()
    }

    /// The rows whose buckets fit a core.
    fn slots(self, group: Group) -> usize {
        ((DATA_WORDS - BUCKETS) / self.words(group)).min(MOST_SLOTS)
    }

    /// From a weight to its digit at this place, plus `half`. Adding that to every digit first leaves no carries.
    fn at(self, place: u32) -> impl Fn(i32) -> u64 + Copy {
        let bias: i64 = (0..self.places).map(|place| (self.half() as i64) << (place * self.bits)).sum();
        let mask = if place + 1 == self.places { u64::MAX } else { (1 << self.bits) - 1 };
        move |weight| (i64::from(weight) + bias) as u64 >> (place * self.bits) & mask
    }
}

/// Where a chunk's terms stand, and how one is added to a bucket.
#[derive(Clone, Copy)]
pub struct Terms {
    pub place: Place,
    pub words: usize,
    pub add: Kernel,
}

/// The sum of the same terms under each of several rows of weights.
pub struct Sums<'w> {
    group: Group,
    rows: Vec<&'w [i32]>,
    digits: Digits,
    /// One row's buckets, before any term.
    empty: Place,
    totals: Place,
}

impl<'w> Sums<'w> {
    /// No weight's magnitude may exceed `bound`. The sums go to an array at `totals`.
    pub fn new(job: &mut Job, group: Group, rows: Vec<&'w [i32]>, bound: u32, totals: Place) -> Result<Self, Error> {
        let digits = Digits::choose(group, rows.first().map_or(0, |row| row.len()), bound);
        Sums::in_digits(job, group, rows, digits, totals)
    }

    fn in_digits(
        job: &mut Job,
        group: Group,
        rows: Vec<&'w [i32]>,
        digits: Digits,
        totals: Place,
    ) -> Result<Self, Error> {
        let empty = job.memory.stage_public(&group.identity(job.microcode).repeat(2 * digits.half() + 1))?;
        Ok(Sums { group, rows, digits, empty, totals })
    }

    /// Each must be [begun](Pass::begin), given every term, and [ended](Pass::end).
    pub fn passes(&self, cores: usize) -> impl Iterator<Item = Pass<'_>> {
        let at_once = cores * self.digits.slots(self.group);
        (0..self.rows.len()).step_by(at_once).flat_map(move |first| {
            let rows = first..self.rows.len().min(first + at_once);
            let slots = rows.len().div_ceil(cores);
            (0..self.digits.places).rev().map(move |place| Pass {
                sums: self,
                rows: rows.clone(),
                slots,
                place,
                columns: 0..self.rows[0].len(),
                list: None,
            })
        })
    }

    /// Every pass over an array of the group's elements. The last may still be running.
    async fn of_array(&self, job: &mut Job<'_>, elements: Place) -> Result<(), Error> {
        let (mark, words, add) = (job.memory.mark(), self.group.words(), self.group.add());
        for mut pass in self.passes(job.schedule.cores()) {
            pass.begin(job);
            let terms =
                |_: &mut Job, chunk: Range<usize>| Ok(Terms { place: elements + chunk.start * words, words, add });
            pass.add(job, pass.columns.clone(), terms)?;
            pass.end(job)?;
            job.proceed(mark).await?;
        }
        Ok(())
    }
}

/// [`Sums`] of an array of the group's elements. Where there are cores to spare, each place of the digits gets its own.
pub async fn sum_array(
    job: &mut Job<'_>,
    group: Group,
    (rows, bound): (Vec<&[i32]>, u32),
    elements: Place,
    totals: Place,
) -> Result<(), Error> {
    let (terms, cores) = (rows.first().map_or(0, |row| row.len()), job.schedule.cores());
    let spread = Digits::options(bound).find(|digits| rows.len() * digits.places as usize <= cores);
    let Some(digits) = spread.filter(|digits| digits.places > 1 && Digits::choose(group, terms, bound).places > 1)
    else {
        return Sums::new(job, group, rows, bound, totals)?.of_array(job, elements).await;
    };
    let (places, words, half) = (digits.places as usize, group.words(), digits.half() as i32);
    let at = |row: &[i32], place| Vec::from_iter(row.iter().map(|&weight| digits.at(place)(weight) as i32 - half));
    let parts = Vec::from_iter(rows.iter().flat_map(|row| (0..digits.places).rev().map(|place| at(row, place))));
    let (sums, one_place) = (job.memory.shared(parts.len() * words)?, Digits { places: 1, ..digits });
    Sums::in_digits(job, group, parts.iter().map(Vec::as_slice).collect(), one_place, sums)?
        .of_array(job, elements)
        .await?;

    // Horner's rule, from the highest place.
    job.schedule.barrier();
    for row in 0..rows.len() {
        let mut task = job.schedule.task();
        task.load(sums + row * places * words, TERMS, places * words);
        for place in 1..places {
            (0..digits.bits).for_each(|_| task.run(group.add(), [TERMS; 3]));
            task.run(group.add(), [TERMS, TERMS + place * words, TERMS]);
        }
        task.store(TERMS, totals + row * words, words);
    }
    job.schedule.barrier();
    Ok(())
}

/// One place of the digits of as many rows as the cores hold, for some columns.
#[derive(Clone)]
pub struct Pass<'s> {
    sums: &'s Sums<'s>,
    rows: Range<usize>,
    /// Rows on each core.
    slots: usize,
    place: u32,
    pub columns: Range<usize>,
    /// The kernel and the lanes of the list that the cores have, and its cycles.
    list: Option<((Kernel, Range<usize>), u64)>,
}

impl Pass<'_> {
    /// Whether it needs nothing from an earlier pass.
    pub fn is_first(&self) -> bool {
        self.place + 1 == self.sums.digits.places && self.columns.start == 0
    }

    /// Leaves it the columns before this one, and gives a pass for the rest, which must come later.
    pub fn split_off(&mut self, column: usize) -> Self {
        let rest = Pass { columns: column..self.columns.end, ..self.clone() };
        self.columns.end = column;
        rest
    }

    fn cores(&self) -> usize {
        self.rows.len().div_ceil(self.slots)
    }

    fn bucket(&self, slot: usize, digit: isize) -> usize {
        let Sums { group, digits, .. } = *self.sums;
        BUCKETS + slot * digits.words(group) + digits.half().wrapping_add_signed(digit) * group.words()
    }

    /// Each row's core, the address of its bucket for one, and its total.
    fn ones(&self) -> impl Iterator<Item = (usize, u32, Place)> {
        let total = |row| self.sums.totals + row * self.sums.group.words();
        self.rows
            .clone()
            .enumerate()
            .map(move |(i, row)| (i / self.slots, self.bucket(i % self.slots, 1) as u32, total(row)))
    }

    /// Empties the buckets. What earlier passes gave goes on with a weight of one.
    pub fn begin(&self, job: &mut Job) {
        let Sums { group, digits, empty, .. } = *self.sums;
        job.schedule.barrier();
        (0..self.slots)
            .for_each(|slot| job.schedule.broadcast(empty, BUCKETS + slot * digits.words(group), digits.words(group)));
        for (core, address, total) in self.ones().filter(|_| !self.is_first()) {
            job.schedule.copy(total.into(), Destination::Data { cores: 1 << core, address }, group.words());
        }
    }

    /// Adds the terms of these columns, which `terms` gives for up to [`LANES`] at a time.
    pub fn add(
        &mut self,
        job: &mut Job,
        columns: Range<usize>,
        mut terms: impl FnMut(&mut Job, Range<usize>) -> Result<Terms, Error>,
    ) -> Result<(), Error> {
        job.schedule.barrier();
        for columns in pieces(columns, OFFSET_WORDS / self.slots * LANES) {
            self.load_offsets(job, columns.clone())?;
            for (number, chunk) in pieces(columns, LANES).enumerate() {
                let Terms { place, words, add } = terms(job, chunk.clone())?;
                for lanes in pieces(0..chunk.len(), TERM_WORDS / words) {
                    job.schedule.broadcast(place + lanes.start * words, TERMS, lanes.len() * words);
                    let cycles = self.load_list(job, (add, lanes), words)?;
                    job.schedule.run_list(self.cores(), [0, OFFSETS + number * self.slots, 0], cycles);
                }
            }
        }
        Ok(())
    }

    /// This is the only way that a weight takes to the cores.
    fn load_offsets(&self, job: &mut Job, columns: Range<usize>) -> Result<(), Error> {
        const PER_LIMB: usize = 64 / LANE_BITS;
        let (limbs, words) = (job.microcode.width.limbs(), columns.len().div_ceil(LANES) * self.slots);
        let (digit, bucket_words) = (self.sums.digits.at(self.place), self.sums.group.words() as u64);
        let (staged, room) = job.memory.brief(self.cores() * words)?;
        room.fill(0);
        for (i, row) in self.sums.rows[self.rows.clone()].iter().enumerate() {
            let own = room[(i / self.slots * words + i % self.slots) * limbs..].chunks_mut(self.slots * limbs);
            for (word, weights) in own.zip(row[columns.clone()].chunks(LANES)) {
                for (limb, weights) in word.iter_mut().zip(weights.chunks(PER_LIMB)) {
                    *limb = bucket_words * weights.iter().rfold(0, |limb, &weight| limb << LANE_BITS | digit(weight));
                }
            }
        }
        for core in 0..self.cores() {
            let to = Destination::Data { cores: 1 << core, address: OFFSETS as u32 };
            job.schedule.copy((staged + core * words).into(), to, words);
        }
        Ok(())
    }

    /// Returns its cycles. Its base y is the chunk's offsets.
    fn load_list(&mut self, job: &mut Job, wanted: (Kernel, Range<usize>), words: usize) -> Result<u64, Error> {
        if let Some((_, cycles)) = self.list.as_ref().filter(|(loaded, _)| *loaded == wanted) {
            return Ok(*cycles);
        }
        let (mut list, lowest) = (List::default(), -(self.sums.digits.half() as isize));
        for (term, lane) in (TERMS..).step_by(words).zip(wanted.1.clone()) {
            for (slot, bucket) in (0..self.slots).map(|slot| (slot, self.bucket(slot, lowest))) {
                list.index(Index { a: Operand::Y + slot, lane: lane as u8, bases: [true, false, true] });
                list.call(job.microcode, (wanted.0, [bucket, term, bucket]));
            }
        }
        list.broadcast(job)?;
        Ok(self.list.insert((wanted, list.cycles)).1)
    }

    /// Weighs the buckets by running sums, shifts the result for the next place, and stores it.
    pub fn end(self, job: &mut Job) -> Result<(), Error> {
        let Sums { group, digits, .. } = *self.sums;
        let half = digits.half() as isize;
        let steps = (1..=half).map(|digit| (group.subtract(), digit, -digit));
        let steps = steps.chain((1..half).rev().map(|digit| (group.add(), digit, digit + 1)));
        let steps = steps.chain((2..=half).map(|digit| (group.add(), 1, digit)));
        let shifts = self.place > 0 && self.columns.end == self.sums.rows[0].len();
        let steps = steps.chain((0..digits.bits).filter(|_| shifts).map(|_| (group.add(), 1, 1)));
        let pass = &self;
        let on_each_row = |(kernel, to, from)| {
            (0..pass.slots).map(move |slot| (kernel, [to, from, to].map(|digit| pass.bucket(slot, digit))))
        };
        let list = List::of(job.microcode, steps.flat_map(on_each_row));
        job.schedule.barrier();
        list.broadcast(job)?;
        job.schedule.run_list(self.cores(), [0; 3], list.cycles);
        for (core, address, total) in self.ones() {
            job.schedule.copy(Source::Data { core: core as u8, address }, total.into(), group.words());
        }
        Ok(())
    }
}

/// The range in pieces of at most this length.
pub fn pieces(range: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(most).map(move |first| first..range.end.min(first + most))
}

#[test]
fn digits_give_back_every_weight_within_its_bound_and_fit_a_core() {
    let bounds = (0..32).flat_map(|bit| [(1u32 << bit) - 1, 1 << bit, (1 << bit) + 1]).chain([u32::MAX]).skip(1);
    for (bound, group, terms) in bounds.flat_map(|bound| [(bound, Group::Column, 785), (bound, Group::Fp12, 3)]) {
        let (digits, bound) = (Digits::choose(group, terms, bound), i64::from(bound));
        assert!(digits.slots(group) > 0);
        for weight in
            [-bound, -bound / 3, 0, 1, bound - 1, bound].map(|weight| weight.clamp(i32::MIN.into(), i32::MAX.into()))
        {
            let all: Vec<_> = (0..digits.places).map(|place| digits.at(place)(weight as i32) as i64).collect();
            assert!(all.iter().all(|&digit| (0..=2 * digits.half() as i64).contains(&digit)), "{weight} in {digits:?}");
            assert_eq!(all.iter().rfold(0, |sum, digit| (sum << digits.bits) + digit - digits.half() as i64), weight);
        }
    }
    assert_eq!(Digits::choose(Group::Column, 785, 8), Digits { bits: 4, places: 1 });
}
