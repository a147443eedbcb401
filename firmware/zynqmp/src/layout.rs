//! Where things stand in the board's 4 GiB of DDR. The build script and the emulator's shim read
//! this file too. What no range names is unmapped, so a null pointer faults.

use core::ops::Range;

pub const MIB: usize = 1 << 20;
pub const GIB: usize = 1 << 30;

pub const CODE: Range<usize> = 2 * MIB..6 * MIB;
pub const CONSTANTS: Range<usize> = CODE.end..10 * MIB;
/// An overflow faults, since the constants are read-only.
pub const STACK: Range<usize> = CONSTANTS.end..27 * MIB / 2;
pub const STATICS: Range<usize> = STACK.end..14 * MIB;
/// Ethernet's buffers.
pub const FRAMES: Range<usize> = STATICS.end..16 * MIB;
/// Ethernet's descriptors, uncached. They are smaller than a cache line and both sides write them,
/// so no cache maintenance could keep them right.
pub const DESCRIPTORS: Range<usize> = FRAMES.end..18 * MIB;
/// All that the fabric may read or write.
pub const WINDOW: Range<usize> = DESCRIPTORS.end..DESCRIPTORS.end + 128 * MIB;
/// The heap's arenas. Each of the last two holds a table of 1.25 GiB.
pub const ARENAS: [Range<usize>; 3] = [WINDOW.end..704 * MIB, 704 * MIB..2 * GIB, 32 * GIB..34 * GIB];
pub const PERIPHERALS: Range<usize> = 2 * GIB..4 * GIB;

/// How much of the stack is wiped after a request. `make stack` checks that it is enough.
pub const WIPED_BYTES: usize = 32 << 10;
