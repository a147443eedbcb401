//! What differs between QEMU's two Zynqs.

use scotopic_isa::boards::{Chip, zynq7000, zynqmp};
use scotopic_store::Efuses;

/// Where the ZynqMP's DDR ends, and where its shim looks for that address.
const SPARE_MEMORY: u64 = zynqmp::HIGH_TABLES.end as u64;
const SHIM_SETTING: u64 = 0xf_f000;

pub struct Machine {
    /// They follow the machine's name.
    pub settings: &'static str,
    /// Untouched pages take no memory.
    pub ddr_bytes: u64,
    /// An instruction takes 2 to this power nanoseconds of QEMU's own time.
    pub icount_shift: u32,
    /// Which of the controllers the board uses.
    pub sd: usize,
    pub ethernet: usize,
    /// A file with the device's key, and the option that takes its name.
    pub key_file: fn(&Efuses) -> Vec<u8>,
    pub key_option: [String; 2],
    /// The device that asks the shim for the cache check.
    pub cache_check: Option<String>,
}

impl Machine {
    pub fn of(chip: &Chip) -> Machine {
        if chip == zynq7000::CHIP {
            return Machine {
                settings: "",
                ddr_bytes: zynq7000::TABLES.end as u64,
                icount_shift: scotopic_isa::shim::ICOUNT_SHIFT,
                sd: 0,
                ethernet: 0,
                key_file: |Efuses(key)| key.to_vec(),
                key_option: [
                    "-device".into(),
                    format!("loader,force-raw=on,addr={:#x},file=", zynq7000::DEVICE_KEY.start),
                ],
                cache_check: None,
            };
        }
        Machine {
            settings: ",virtualization=on",
            // The ZCU102's 4 GiB, and room for the books of the cache check.
            ddr_bytes: (4 << 30) + (256 << 20),
            icount_shift: 0,
            sd: 1,
            ethernet: 3,
            key_file: efuse_image,
            key_option: ["-drive".into(), "if=pflash,index=3,format=raw,file=".into()],
            cache_check: Some(format!("loader,addr={SHIM_SETTING:#x},data={SPARE_MEMORY:#x},data-len=8")),
        }
    }
}

/// The three pages of 64 rows that QEMU reads, where the user's rows are the ninth to the sixteenth.
fn efuse_image(Efuses(key): &Efuses) -> Vec<u8> {
    let mut image = vec![0; 1024];
    image[32..64].iter_mut().enumerate().for_each(|(place, byte)| *byte = key[place ^ 3]);
    image
}
