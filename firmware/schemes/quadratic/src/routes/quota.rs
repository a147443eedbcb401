//! The count of a set's requests. The card is written for a block of them at a time, and ahead of their use. So a
//! power cut may lose quota, and never gains any.

use core::cell::Cell;

/// A block is this share of the quota, up to the most.
const BLOCKS: u32 = 16;
const MOST_AHEAD: u32 = 1024;

pub struct Quota {
    limit: u32,
    spent: Cell<u32>,
    /// What the card says is spent.
    recorded: Cell<u32>,
}

impl Quota {
    /// As the card has it.
    pub fn new(limit: u32, recorded: u32) -> Quota {
        Quota { limit, spent: recorded.into(), recorded: recorded.into() }
    }

    /// What the card is to say, when this many are spent.
    pub fn ahead_of(limit: u32, spent: u32) -> u32 {
        spent.saturating_add((limit / BLOCKS).min(MOST_AHEAD)).min(limit)
    }

    pub fn spent(&self) -> u32 {
        self.spent.get()
    }

    pub fn left(&self) -> u32 {
        self.limit.saturating_sub(self.spent())
    }

    /// Counts a request, for which there must be room. Where the card's count would fall behind, `record` writes one.
    pub fn spend<E>(&self, record: impl FnOnce(u32) -> Result<(), E>) -> Result<(), E> {
        let spent = self.spent() + 1;
        if spent > self.recorded.get() {
            let ahead = Quota::ahead_of(self.limit, spent);
            record(ahead)?;
            self.recorded.set(ahead);
        }
        self.spent.set(spent);
        Ok(())
    }

    /// Takes back requests that were counted, and that showed their sender nothing.
    pub fn refund(&self, requests: u32) {
        self.spent.update(|spent| spent.saturating_sub(requests));
    }
}

#[test]
fn the_card_is_never_behind_and_seldom_written() {
    for (limit, most_writes) in [(1, 1), (15, 15), (1000, 16), (100_000, 98)] {
        let (quota, mut card, mut writes) = (Quota::new(limit, 0), 0, 0);
        while quota.left() > 0 {
            let record = |count| {
                (card, writes) = (count, writes + 1);
                Ok::<_, ()>(())
            };
            quota.spend(record).unwrap();
            assert!((quota.spent()..=quota.spent() + limit / BLOCKS).contains(&card));
        }
        assert_eq!((card, writes), (limit, most_writes));
    }
}
