//! A hypervisor that gives QEMU's ZynqMP a fabric. The firmware runs above it unchanged.
//!
//! Stage 2 leaves the fabric's addresses and its reset pin unmapped, and WFI traps. The shim forwards
//! those to the Verilator process, and mirrors the interrupt line of each reply into the GIC.

#![no_std]
#![no_main]

mod caches;
mod extent;
mod gpio;
mod host;
mod stage_2;
mod system;

use core::arch::{asm, global_asm};
use core::ops::Range;

use host::{Operation, Reply};
use scotopic_isa::boards::zynqmp::{self, INTERRUPT};
use system::{read, write};

global_asm!(include_str!("entry.s"), prepare = sym prepare, trap = sym trap);

const REGISTERS: Range<u64> = zynqmp::REGISTERS..zynqmp::REGISTERS + 0x1000;
const JOB_SUBMIT: u64 = REGISTERS.start + 0x2c;
const GPIO: Range<u64> = 0xff0a_0000..0xff0a_1000;
const GICD_ISPENDR: usize = 0xf901_0200;
const GICD_ICPENDR: usize = 0xf901_0280;
/// Between slices of a job, QEMU serves its sockets and Verilator notices if QEMU has gone.
const SLICE_CYCLES: u64 = 2048;

// Exception classes in ESR_EL2.
const WFI: u64 = 0x01;
const SYSTEM_INSTRUCTION: u64 = 0x18;
const DATA_ABORT: u64 = 0x24;
const STEP: u64 = 0x32;

extern "C" fn prepare() {
    host::connect();
    write!("vttbr_el2", stage_2::map_all_but(REGISTERS.start, GPIO.start));
    // A fixed one, 40 physical bits, a walk from level 1, and 39 input bits.
    write!("vtcr_el2", 1 << 31 | 2 << 16 | 1 << 6 | (64 - 39));
    // EL1 is AArch64, WFI traps, and stage 2 is on.
    write!("hcr_el2", 1 << 31 | 1 << 13 | 1);
    // An implementer of zero tells the firmware that its timer misses the fabric's time.
    write!("vpidr_el2", read!("midr_el1") & 0x00ff_ffff);
    // EL1 on its own stack, with interrupts masked.
    write!("spsr_el2", 0b1111 << 6 | 0b0101);
    caches::start();
}

extern "C" fn trap(registers: &mut [u64; 32]) {
    let (syndrome, at) = (read!("esr_el2"), read!("elr_el2"));
    match syndrome >> 26 & 0x3f {
        WFI => sleep(),
        DATA_ABORT => {
            // SAFETY: The firmware maps its code to itself, and has just fetched this word.
            let (instruction, address) = (unsafe { (at as *const u32).read() }, read!("far_el2"));
            if caches::is_watched(address as usize) {
                return caches::access(instruction, address as usize, syndrome & 1 << 6 != 0);
            }
            access(registers, instruction, address);
        }
        STEP => return caches::end_step(),
        SYSTEM_INSTRUCTION => caches::maintain(syndrome, registers),
        _ => panic!("unexpected exception at {at:#x}, with syndrome {syndrome:#x}"),
    }
    write!("elr_el2", at + 4);
}

/// Carries out a 32-bit LDR or STR. The syndrome would not describe the forms that write back.
fn access(registers: &mut [u64; 32], instruction: u32, address: u64) {
    let supported =
        instruction & 0xfe80_0000 == 0xb800_0000 && (REGISTERS.contains(&address) || GPIO.contains(&address));
    assert!(supported, "instruction {instruction:#010x} at address {address:#x} is no access to a register");
    if address == JOB_SUBMIT {
        caches::Device::Fabric.start();
    }
    let offset = address as u32 & 0xfff;
    let (data, base) = (instruction as usize & 31, instruction as usize >> 5 & 31);
    match (GPIO.contains(&address), instruction >> 22 & 1) {
        (false, 1) => registers[data] = exchange(Operation::Read, offset, 0).data.into(),
        (false, _) => _ = exchange(Operation::Write, offset, registers[data] & 0xffff_ffff),
        (true, 1) => registers[data] = gpio::read(offset).into(),
        (true, _) if gpio::write(offset, registers[data] as u32) => _ = exchange(Operation::Reset, 0, 0),
        (true, _) => {}
    }
    let is_indexed = instruction & 0x0120_0400 == 0x0000_0400;
    if is_indexed {
        registers[base] = registers[base].wrapping_add_signed(((instruction << 11) as i32 >> 23).into());
    }
}

/// Clocks the fabric while it is busy, then sleeps until the processor has an interrupt.
fn sleep() {
    while read!("isr_el1") == 0 {
        if !exchange(Operation::Wait, 0, SLICE_CYCLES).is_busy() {
            // The interrupt may follow a cycle after the job's end, and a wait clocks no idle fabric.
            exchange(Operation::Read, 0, 0);
            // SAFETY: A pending interrupt ends WFI, and stays pending for the firmware.
            unsafe { asm!("wfi", options(nostack)) };
            break;
        }
    }
}

fn exchange(operation: Operation, offset: u32, value: u64) -> Reply {
    let reply = host::exchange(operation, offset, value);
    assert!(!reply.is_error(), "the fabric answered an access to register {offset:#x} with an AXI error");
    let pending = if reply.is_interrupting() { GICD_ISPENDR } else { GICD_ICPENDR };
    // SAFETY: This sets or clears the pending state of the fabric's interrupt alone.
    unsafe { (pending as *mut u32).add(INTERRUPT / 32).write_volatile(1 << (INTERRUPT % 32)) };
    reply
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    host::fail(format_args!("shim: {}\n", info.message()))
}
