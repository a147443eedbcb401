//! The functions of an ELF file, and the calls between them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use object::elf::{R_AARCH64_CALL26, R_AARCH64_CONDBR19, R_AARCH64_JUMP26, R_AARCH64_TSTBR14, SHF_ALLOC};
use object::read::elf::{ElfFile64, Rela, SectionHeader};
use object::{Architecture, Endianness, Object, ObjectSection, ObjectSymbol, SymbolIndex, SymbolKind};

use crate::code::Code;

/// The linker moves one instruction into each of these, which then jumps back.
const ERRATUM_PATCH: &str = "__CortexA53843419";

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub frame: u64,
    pub has_variable_frame: bool,
    pub calls_pointer: bool,
    /// Something holds its address, so any call through a pointer might reach it.
    pub is_pointed_to: bool,
    /// It goes to an address outside the code.
    pub calls_unknown_code: bool,
    /// Places in the list of functions. Tail calls count as calls.
    pub callees: BTreeSet<usize>,
}

pub struct Program {
    pub functions: Vec<Function>,
    pub stack_bytes: u64,
    pub wiped_bytes: u64,
}

impl Program {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let elf = ElfFile64::parse(bytes)?;
        ensure!(elf.architecture() == Architecture::Aarch64, "it is not for AArch64");
        let text = elf.section_by_name(".text").context("it has no code")?;
        let (pointers, pieces) = (pointers(&elf)?, pieces(&elf, text.address()..text.address() + text.size())?);
        let place_of = |address: &u64| {
            let place = pieces.partition_point(|(range, _)| range.end <= *address);
            let found = pieces.get(place).filter(|(range, _)| range.contains(address));
            found.map(|_| place)
        };
        let mut functions = Vec::new();
        for (range, name) in &pieces {
            let bytes = text.data_range(range.start, range.end - range.start)?.context(name.clone())?;
            let Code { frame, has_variable_frame, calls_pointer, calls, jumps } =
                Code::read(range.start, bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
            let leaving = jumps.iter().filter(|target| !range.contains(target) && !name.starts_with(ERRATUM_PATCH));
            let targets: Vec<_> = calls.iter().chain(leaving).map(place_of).collect();
            functions.push(Function {
                name: name.clone(),
                frame,
                has_variable_frame,
                calls_pointer,
                is_pointed_to: pointers.contains(&range.start),
                calls_unknown_code: targets.contains(&None),
                callees: targets.into_iter().flatten().collect(),
            });
        }
        let value = |name| elf.symbol_by_name(name).map(|it| it.address()).with_context(|| format!("it lacks {name}"));
        let stack_bytes = value("boot_stack_end")? - value("boot_stack_begin")?;
        Ok(Self { functions, stack_bytes, wiped_bytes: value("wiped_stack_bytes")? })
    }
}

/// Cuts the code into named functions. Some assembly has no symbols, so each gap counts as one too.
fn pieces(elf: &ElfFile64, text: Range<u64>) -> Result<Vec<(Range<u64>, String)>> {
    // Functions that the compiler merged share an address.
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for symbol in elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0) {
        names.entry((symbol.address(), symbol.address() + symbol.size())).or_default().push(symbol.name()?);
    }
    let (mut pieces, mut at) = (Vec::new(), text.start);
    let gap = |range: Range<u64>| (range.clone(), format!("the code at {:#x}", range.start));
    for ((start, end), names) in names {
        ensure!(at <= start, "{} overlaps another function", names[0]);
        pieces.extend([gap(at..start), (start..end, names.join(" or "))]);
        at = end;
    }
    pieces.push(gap(at..text.end));
    pieces.retain(|(range, _)| !range.is_empty());
    Ok(pieces)
}

/// Every address that the loaded image refers to by anything but a branch.
fn pointers(elf: &ElfFile64) -> Result<BTreeSet<u64>> {
    let (endian, sections, mut pointers) = (Endianness::Little, elf.elf_section_table(), BTreeSet::new());
    for section in sections.iter() {
        let Some((relocations, _)) = section.rela(endian, elf.data())? else { continue };
        if sections.section(section.info_link(endian))?.sh_flags(endian) & u64::from(SHF_ALLOC) == 0 {
            continue;
        }
        for relocation in relocations {
            let branches = [R_AARCH64_CALL26, R_AARCH64_JUMP26, R_AARCH64_CONDBR19, R_AARCH64_TSTBR14];
            let symbol = relocation.r_sym(endian, false) as usize;
            if symbol != 0 && !branches.contains(&relocation.r_type(endian, false)) {
                let symbol = elf.symbol_by_index(SymbolIndex(symbol))?;
                // lld counts from the start of the section, whatever value it gives the section's symbol.
                let section = symbol.section_index().filter(|_| symbol.kind() == SymbolKind::Section);
                let base =
                    section.map_or(Ok(symbol.address()), |index| elf.section_by_index(index).map(|it| it.address()))?;
                pointers.insert(base.wrapping_add_signed(relocation.r_addend(endian)));
            }
        }
    }
    ensure!(!pointers.is_empty(), "it has no relocations: link it with --emit-relocs");
    Ok(pointers)
}
