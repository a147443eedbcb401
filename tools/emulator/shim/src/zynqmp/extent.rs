//! How many bytes a load or a store moves. A trap's syndrome says so only for the simplest.

pub fn bytes_moved(instruction: u32) -> usize {
    let field = |lowest: u32, bits: u32| (instruction >> lowest & ((1 << bits) - 1)) as usize;
    let (size, is_vector) = (field(30, 2), field(26, 1) == 1);
    match (field(27, 3), is_vector, field(24, 1)) {
        // A pair of registers.
        (0b101, true, _) => 8 << size,
        (0b101, false, _) => 8 << (size >> 1),
        // One register.
        (0b111, true, _) if field(23, 1) == 1 => 16,
        (0b111, ..) | (0b001, false, _) => 1 << size,
        // One to four whole vectors.
        (0b001, true, 0) => [4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2][field(12, 4)] * (8 << field(30, 1)),
        // One lane of each of one to four vectors.
        (0b001, true, _) => {
            let lane = [1, 2, 4 << field(10, 1), 1 << field(10, 2)][field(14, 2)];
            lane * (2 * field(13, 1) + field(21, 1) + 1)
        }
        _ => panic!("instruction {instruction:#010x} is no load or store"),
    }
}
