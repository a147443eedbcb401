//! What `boards.toml` must keep true of each chip.

use scotopic_isa::boards::CHIPS;

#[test]
fn regions_are_apart_and_the_heap_holds_every_limit_at_once() {
    // Argon2id's default, and the sockets' buffers.
    const FIXED: usize = (64 + 32) << 20;
    for chip in CHIPS {
        let mut regions = chip.memory.to_vec();
        regions.sort_by_key(|(_, range)| range.start);
        assert!(regions.windows(2).all(|pair| pair[0].1.end <= pair[1].1.start), "{}", chip.name);
        let arenas = regions.iter().filter(|(name, _)| *name == "heap" || name.ends_with("tables"));
        let (heap, limits) = (arenas.map(|(_, range)| range.end - range.start).sum::<u64>(), &chip.limits);
        // Unlocking holds a log of twice the store beside it, and a restore holds both sets of keys.
        let needed = limits.tables + limits.requests + 2 * limits.keys + 3 * limits.store + FIXED;
        assert!(needed as u64 <= heap, "{} needs {} MiB, and has {}", chip.name, needed >> 20, heap >> 20);
    }
}
