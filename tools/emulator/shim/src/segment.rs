//! The little of TCP that the wire needs to know.

#[derive(Clone, Copy)]
pub struct Segment {
    pub source_port: u16,
    pub destination_port: u16,
    /// The sequence number after its data.
    pub end: u32,
    /// The sequence number after all that its sender can take. QEMU's clients use no window scale.
    pub window_end: u32,
    pub has_data: bool,
    /// Whether it has SYN, and whether FIN or RST.
    pub is_opening: bool,
    pub is_closing: bool,
    /// Whether it has PSH, as the last of some data does.
    pub is_pushed: bool,
}

impl Segment {
    pub fn of(frame: &[u8]) -> Option<Segment> {
        let number = |bytes: &[u8], at: usize, length: usize| {
            Some(bytes.get(at..at + length)?.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)))
        };
        let packet =
            frame.get(14..).filter(|packet| number(frame, 12, 2) == Some(0x0800) && packet.get(9) == Some(&6))?;
        let tcp = packet.get(4 * usize::from(packet[0] & 15)..number(packet, 2, 2)? as usize)?;
        let (data, flags) = (tcp.len().checked_sub(4 * (number(tcp, 12, 1)? as usize >> 4))?, number(tcp, 13, 1)?);
        Some(Segment {
            source_port: number(tcp, 0, 2)? as u16,
            destination_port: number(tcp, 2, 2)? as u16,
            end: number(tcp, 4, 4)?.wrapping_add(data as u32),
            window_end: number(tcp, 8, 4)?.wrapping_add(number(tcp, 14, 2)?),
            has_data: data > 0,
            is_opening: flags & 0b010 != 0,
            is_closing: flags & 0b101 != 0,
            is_pushed: flags & 0b1000 != 0,
        })
    }
}

/// Whether one sequence number comes after another.
pub fn is_after(later: u32, earlier: u32) -> bool {
    later.wrapping_sub(earlier).cast_signed() > 0
}
