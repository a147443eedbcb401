//! The Cortex-A9 has no hypervisor's mode. So the shim starts the firmware, as a loader does, and lends it a translation
//! table in which the shim's devices are unmapped. The firmware calls it for what no data abort can show.

mod processor;
mod table;

use core::arch::{asm, global_asm};

pub use processor::{Processor, semihost, sleep_for, tick_rate};
pub use scotopic_isa::boards::zynq7000::CHIP;
use scotopic_isa::shim::{Call, SIGNATURE};
use table::real;

use crate::board::Board;
use crate::clock::{self, NANOSECOND};
use crate::host::{self, Operation};

global_asm!(
    include_str!("entry.s"),
    prepare = sym prepare,
    attach = sym attach,
    trap = sym trap,
    unexpected = sym unexpected,
    signature = const SIGNATURE,
    counter = const processor::COUNTER,
    marks = sym processor::MARKS,
);

pub const DISTRIBUTOR: usize = 0xf8f0_1000;
pub const TIMER_INTERRUPT: usize = 27;
pub const ETHERNET_INTERRUPT: usize = 54;
const GEM_0: usize = 0xe000_b000;
/// As the shim reaches it.
pub const ETHERNET: usize = real(GEM_0);
const FABRIC: usize = CHIP.registers;
const SLCR: usize = 0xf800_0000;
const WATCHDOG: usize = 0xf800_5000;
const DEVCFG: usize = 0xf800_7000;
/// The processor's own devices, and the global timer among them.
const PRIVATE: usize = 0xf8f0_0000;
const FABRIC_RESETS: u32 = 0x240;

/// r0 to r14 of the firmware's mode, and the address of its next instruction.
type Frame = [u32; 16];

fn read(address: usize) -> u32 {
    // SAFETY: It is a device's register.
    unsafe { (address as *const u32).read_volatile() }
}

fn write(address: usize, value: u32) {
    // SAFETY: It is a device's register.
    unsafe { (address as *mut u32).write_volatile(value) }
}

/// The MMU is off.
extern "C" fn prepare() {
    host::connect();
    // As the ZedBoard's loader leaves them: the PLLs at 40 and 30 times the crystal, the processor at half the first,
    // Ethernet at an eighth of the second, and the level shifters on.
    let settings = [(0x008, 0xdf0d), (0x100, 40 << 12), (0x108, 30 << 12), (0x120, 0x1f00_0200), (0x140, 0x0010_0801)];
    settings.into_iter().chain([(0x900, 0xf), (0x240, 0)]).for_each(|(offset, value)| write(SLCR + offset, value));
    write(PRIVATE + 0x208, 1);
    Board::start();
}

extern "C" fn attach(table: &[u32; 4096]) -> u64 {
    unsafe extern "C" {
        static vectors: u32;
    }
    (&raw const vectors as u64) << 32 | table::copy(table, [FABRIC, GEM_0, SLCR, WATCHDOG, DEVCFG, PRIVATE]) as u64
}

extern "C" fn unexpected(link: u32) -> ! {
    panic!("the firmware took an exception before {link:#x}")
}

extern "C" fn trap(frame: &mut Frame, is_call: bool) {
    let board = &mut *Board::borrow();
    board.clock.processor.account();
    if !is_call {
        return access(board, frame);
    }
    let answer = match Call::ALL[frame[0] as usize] {
        Call::Sleep => return board.sleep(),
        Call::Instructions => board.clock.processor.spent(),
        Call::Noise => [host::random_byte().into(), 0],
        Call::NoteRequest => board.ethernet.wire.note_request(frame[1] as u16).map(|time| time / NANOSECOND),
        Call::PowerOff => host::exit(0),
    };
    frame[..4].copy_from_slice(answer.map(|number| [number as u32, (number >> 32) as u32]).as_flattened());
}

/// Carries out an LDR or an STR of a word.
fn access(board: &mut Board, frame: &mut Frame) {
    let address: usize;
    // SAFETY: Reading DFAR has no effect.
    unsafe { asm!("mrc p15, 0, {}, c6, c0, 0", out(reg) address, options(nomem, nostack)) };
    let at = frame[15] as usize - 4;
    let instruction = read(at);
    let field = |lowest: u32, bits: u32| instruction >> lowest & ((1 << bits) - 1);
    let refuse =
        || panic!("instruction {instruction:#010x} at {at:#x} is no access to a register, but to {address:#x}");
    let (is_indexed_first, by_register) = (field(24, 1) == 1, field(25, 1) == 1);
    if instruction & 0x0c40_0000 != 0x0400_0000 || by_register && !is_indexed_first {
        refuse();
    }
    let (data, base) = (field(12, 4) as usize, field(16, 4) as usize);
    let (offset, value) = (address as u32 & 0xfff, frame[data]);
    match (address & !0xfff, field(20, 1) == 1) {
        (FABRIC, true) => frame[data] = board.access_fabric(Operation::Read, offset, 0),
        (FABRIC, false) => _ = board.access_fabric(Operation::Write, offset, value),
        (GEM_0, true) => frame[data] = board.ethernet.read(offset, board.clock.now()),
        (GEM_0, false) => board.ethernet.write(offset, value, board.clock.now()),
        (WATCHDOG, false) => board.watchdog.write(offset, value, board.clock.now()),
        (PRIVATE, true) if offset >> 8 == 2 => frame[data] = read_timer(board, offset & 0xff),
        (PRIVATE, false) if offset >> 8 == 2 => write_timer(board, offset & 0xff, value),
        (SLCR, false) if offset == FABRIC_RESETS && value & 1 == 1 => _ = board.access_fabric(Operation::Reset, 0, 0),
        // Of its events: the fabric has been configured.
        (DEVCFG, true) if offset == 0xc => frame[data] = 1 << 2,
        (SLCR | PRIVATE, true) => frame[data] = read(real(address)),
        (SLCR | PRIVATE, false) => write(real(address), value),
        _ => refuse(),
    }
    if !is_indexed_first {
        let step = field(0, 12);
        frame[base] = frame[base].wrapping_add(if field(23, 1) == 1 { step } else { step.wrapping_neg() });
    } else if field(21, 1) == 1 {
        frame[base] = address as u32;
    }
}

fn read_timer(board: &mut Board, offset: u32) -> u32 {
    let now = board.now();
    match offset {
        0x00 => clock::ticks(now) as u32,
        0x04 => (clock::ticks(now) >> 32) as u32,
        0x0c => board.clock.alarm().is_some_and(|alarm| alarm <= now).into(),
        _ => panic!("the global timer's register {offset:#x} is not emulated"),
    }
}

fn write_timer(Board { clock, .. }: &mut Board, offset: u32, value: u32) {
    match offset {
        0x08 => clock.alarm_is_on = value & 0b111 == 0b111,
        0x0c => {}
        0x10 => clock.alarm_ticks = clock.alarm_ticks >> 32 << 32 | u64::from(value),
        0x14 => clock.alarm_ticks = u64::from(value) << 32 | u64::from(clock.alarm_ticks as u32),
        _ => panic!("the global timer's register {offset:#x} is not emulated"),
    }
}
