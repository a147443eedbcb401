//! A hypervisor that gives QEMU's ZynqMP a fabric, a wire, and one clock for all three. The firmware runs above it
//! unchanged.
//!
//! Stage 2 leaves the fabric, its reset pin, the watchdog and the Ethernet controller unmapped. WFI, the counter and its timer trap.

#![no_std]
#![no_main]

mod board;
mod caches;
mod clock;
mod ethernet;
mod extent;
mod fabric;
mod gic;
mod gpio;
mod host;
mod segment;
mod stage_2;
mod system;
mod watchdog;
mod wire;

use core::arch::global_asm;
use core::cell::RefCell;

use board::Board;
use clock::{Clock, NANOSECOND};
use host::Operation;
use scotopic_isa::boards::zynqmp;
use system::{read, write};

global_asm!(include_str!("entry.s"), prepare = sym prepare, trap = sym trap);

const JOB_SUBMIT: u64 = zynqmp::REGISTERS + 0x2c;
const GPIO: u64 = 0xff0a_0000;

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

struct State(RefCell<Option<Board>>);

// SAFETY: One CPU runs the shim, and it takes no interrupt.
unsafe impl Sync for State {}

static STATE: State = State(RefCell::new(None));

extern "C" fn prepare() {
    host::connect();
    write!("vttbr_el2", stage_2::map_all_but(zynqmp::REGISTERS, [GPIO, ethernet::REGISTERS, watchdog::REGISTERS]));
    // A fixed one, 40 physical bits, a walk from level 1, and 39 input bits.
    write!("vtcr_el2", 1 << 31 | 2 << 16 | 1 << 6 | (64 - 39));
    // EL1 is AArch64, WFI traps, and stage 2 is on.
    write!("hcr_el2", 1 << 31 | 1 << 13 | 1);
    // An implementer of zero tells the firmware that it may call the shim.
    write!("vpidr_el2", read!("midr_el1") & 0x00ff_ffff);
    // EL1 on its own stack, with interrupts masked.
    write!("spsr_el2", 0b1111 << 6 | 0b0101);
    caches::start();
    Clock::start();
    STATE.0.replace(Some(Board::new()));
}

extern "C" fn trap(registers: &mut [u64; 32]) {
    let (syndrome, at) = (read!("esr_el2"), read!("elr_el2"));
    let mut board = STATE.0.borrow_mut();
    let board = board.as_mut().expect("it was prepared");
    match syndrome >> 26 & 0x3f {
        WFI => board.sleep(),
        HVC if syndrome as u16 == 1 => return registers[0] = host::random_byte().into(),
        HVC => {
            let span = board.ethernet.wire.note_request(registers[0] as u16);
            return registers[..2].copy_from_slice(&span.map(|time| time / NANOSECOND));
        }
        DATA_ABORT => {
            // SAFETY: The firmware maps its code to itself, and has just fetched this word.
            let (instruction, address) = (unsafe { (at as *const u32).read() }, read!("far_el2"));
            if caches::is_watched(address as usize) {
                return caches::access(instruction, address as usize, syndrome & 1 << 6 != 0);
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
fn access(
    Board { clock, fabric, ethernet, watchdog }: &mut Board,
    registers: &mut [u64; 32],
    instruction: u32,
    address: u64,
) {
    let refuse = || panic!("instruction {instruction:#010x} at address {address:#x} is no access to a register");
    if instruction & 0xfe80_0000 != 0xb800_0000 {
        refuse();
    } else if address == JOB_SUBMIT {
        caches::Device::Fabric.start();
    }
    let (data, base) = (instruction as usize & 31, instruction as usize >> 5 & 31);
    let (offset, value) = (address as u32 & 0xfff, registers[data] as u32);
    match (address & !0xfff, instruction >> 22 & 1 == 1) {
        (zynqmp::REGISTERS, true) => registers[data] = fabric.access(clock, Operation::Read, offset, 0).into(),
        (zynqmp::REGISTERS, false) => _ = fabric.access(clock, Operation::Write, offset, value.into()),
        (ethernet::REGISTERS, true) => registers[data] = ethernet.read(offset, clock.now()).into(),
        (ethernet::REGISTERS, false) => ethernet.write(offset, value, clock.now()),
        (watchdog::REGISTERS, false) => watchdog.write(offset, value, clock.now()),
        (GPIO, true) => registers[data] = gpio::read(offset).into(),
        (GPIO, false) if gpio::write(offset, value) => _ = fabric.access(clock, Operation::Reset, 0, 0),
        (GPIO, false) => {}
        _ => refuse(),
    }
    let is_indexed = instruction & 0x0120_0400 == 0x0000_0400;
    if is_indexed {
        registers[base] = registers[base].wrapping_add_signed(((instruction << 11) as i32 >> 23).into());
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    host::fail(format_args!("shim: {}\n", info.message()))
}
