//! On the Zynq UltraScale+ the shim is a hypervisor. Stage 2 leaves its devices unmapped, and WFI, the counter and its
//! timer trap.

mod caches;
mod extent;
mod gpio;
mod processor;
mod stage_2;
mod system;

use core::arch::global_asm;

pub use processor::{Processor, semihost, sleep_for, tick_rate};
pub use scotopic_isa::boards::zynqmp::CHIP;
use system::{read, write};

use crate::board::Board;
use crate::clock::{self, NANOSECOND};
use crate::host::{self, Operation};

global_asm!(include_str!("entry.s"), prepare = sym prepare, trap = sym trap);

pub const DISTRIBUTOR: usize = 0xf901_0000;
pub const TIMER_INTERRUPT: usize = 30;
pub const ETHERNET_INTERRUPT: usize = 95;
/// As the shim reaches it.
pub const ETHERNET: usize = 0xff0e_0000;
const WATCHDOG: usize = 0xff15_0000;
const GPIO: usize = 0xff0a_0000;
const FABRIC: usize = CHIP.registers;
const JOB_SUBMIT: usize = FABRIC + 0x2c;

// Exception classes in ESR_EL2.
const WFI: u64 = 0x01;
const HVC: u64 = 0x16;
const SYSTEM_INSTRUCTION: u64 = 0x18;
const DATA_ABORT: u64 = 0x24;
const STEP: u64 = 0x32;

/// A system register as a trap's syndrome names it, and the mask of that. These have CRn 14, and both operands 3.
const fn counter_register(crm: u64, op2: u64) -> u64 {
    3 << 20 | op2 << 17 | 3 << 14 | 14 << 10 | crm << 1
}
const REGISTER_NAME: u64 = 0x3f_fc1e;
const CNTPCT: u64 = counter_register(0, 1);
const CNTP_CTL: u64 = counter_register(2, 1);
const CNTP_CVAL: u64 = counter_register(2, 2);

extern "C" fn prepare() {
    host::connect();
    write!("vttbr_el2", stage_2::map_all_but(FABRIC as u64, [GPIO, ETHERNET, WATCHDOG].map(|page| page as u64)));
    // A fixed one, 40 physical bits, a walk from level 1, and 39 input bits.
    write!("vtcr_el2", 1 << 31 | 2 << 16 | 1 << 6 | (64 - 39));
    // EL1 is AArch64, WFI traps, and stage 2 is on.
    write!("hcr_el2", 1 << 31 | 1 << 13 | 1);
    // An implementer of zero tells the firmware that it may call the shim.
    write!("vpidr_el2", read!("midr_el1") & 0x00ff_ffff);
    // EL1 on its own stack, with interrupts masked.
    write!("spsr_el2", 0b1111 << 6 | 0b0101);
    caches::start();
    Processor::start();
    Board::start();
}

extern "C" fn trap(registers: &mut [u64; 32]) {
    let (syndrome, at) = (read!("esr_el2"), read!("elr_el2"));
    let board = &mut *Board::borrow();
    match syndrome >> 26 & 0x3f {
        WFI => board.sleep(),
        HVC if syndrome as u16 == 1 => return registers[0] = host::random_byte().into(),
        HVC => {
            let span = board.ethernet.wire.note_request(registers[0] as u16);
            return registers[..2].copy_from_slice(&span.map(|time| time / NANOSECOND));
        }
        DATA_ABORT => {
            // SAFETY: The firmware maps its code to itself, and has just fetched this word.
            let (instruction, address) = (unsafe { (at as *const u32).read() }, read!("far_el2") as usize);
            if caches::is_watched(address) {
                return caches::access(instruction, address, syndrome & 1 << 6 != 0);
            }
            access(board, registers, instruction, address);
        }
        STEP => return caches::end_step(),
        SYSTEM_INSTRUCTION => system_instruction(board, registers, syndrome),
        _ => panic!("unexpected exception at {at:#x}, with syndrome {syndrome:#x}"),
    }
    write!("elr_el2", at + 4);
}

fn system_instruction(board: &mut Board, registers: &mut [u64; 32], syndrome: u64) {
    let (value, is_read) = (&mut registers[syndrome as usize >> 5 & 31], syndrome & 1 == 1);
    match (syndrome & REGISTER_NAME, is_read) {
        (CNTPCT, true) => *value = clock::ticks(board.now()),
        (CNTP_CTL, true) => *value = board.clock.alarm().map_or(0, |alarm| 1 | u64::from(alarm <= board.now()) << 2),
        (CNTP_CTL, false) => board.clock.alarm_is_on = *value & 1 == 1,
        (CNTP_CVAL, false) => board.clock.alarm_ticks = *value,
        _ => caches::maintain(syndrome, registers),
    }
}

/// Carries out a 32-bit LDR or STR. The syndrome would not describe the forms that write back.
fn access(board: &mut Board, registers: &mut [u64; 32], instruction: u32, address: usize) {
    let refuse = || panic!("instruction {instruction:#010x} at address {address:#x} is no access to a register");
    if instruction & 0xfe80_0000 != 0xb800_0000 {
        refuse();
    } else if address == JOB_SUBMIT {
        caches::Device::Fabric.start();
    }
    let (data, base) = (instruction as usize & 31, instruction as usize >> 5 & 31);
    let (offset, value) = (address as u32 & 0xfff, registers[data] as u32);
    match (address & !0xfff, instruction >> 22 & 1 == 1) {
        (FABRIC, true) => registers[data] = board.access_fabric(Operation::Read, offset, 0).into(),
        (FABRIC, false) => _ = board.access_fabric(Operation::Write, offset, value),
        (ETHERNET, true) => registers[data] = board.ethernet.read(offset, board.clock.now()).into(),
        (ETHERNET, false) => board.ethernet.write(offset, value, board.clock.now()),
        (WATCHDOG, false) => board.watchdog.write(offset, value, board.clock.now()),
        (GPIO, true) => registers[data] = gpio::read(offset).into(),
        (GPIO, false) if gpio::write(offset, value) => _ = board.access_fabric(Operation::Reset, 0, 0),
        (GPIO, false) => {}
        _ => refuse(),
    }
    let is_indexed = instruction & 0x0120_0400 == 0x0000_0400;
    if is_indexed {
        registers[base] = registers[base].wrapping_add_signed(((instruction << 11) as i32 >> 23).into());
    }
}
