//! When frames would arrive over a real wire, from clients that take no time themselves.
//!
//! A client sends a frame once it has heard the appliance's last data, the window is open and the wire is free. It has
//! no slow start, as on a connection that is in use.

use scotopic_isa::boards::clock::{ROUND_TRIP_NANOS, WIRE_MEGABITS};

use crate::clock::{NANOSECOND, SECOND, Time, of_cycles};
use crate::segment::{Segment, is_after};

const ONE_WAY: Time = ROUND_TRIP_NANOS * NANOSECOND / 2;
/// The shortest frame, and what the wire adds to each: its check sequence, its preamble and the gap.
const LEAST_BYTES: usize = 60;
const FRAMING_BYTES: usize = 4 + 8 + 12;

/// How long the host may hold up one request or reply before the clock counts it.
const GRACE: Time = SECOND;
/// A connection that has been quiet for this long has stalled, and keeps no grace alive.
const QUIET: Time = SECOND / 20;

const REMEMBERED_FRAMES: usize = 512;
const REMEMBERED_CONNECTIONS: usize = 256;

#[derive(Clone, Copy, Default)]
struct Connection {
    port: u16,
    is_sending: bool,
    /// When the client began to send, after the appliance had.
    began: Time,
    /// The same, for the request whose head the firmware read last.
    request_began: Time,
    /// When the client has the appliance's latest data, and the end of that.
    heard: Time,
    heard_end: Option<u32>,
    /// When it last had a frame of a request or a reply, if more of that is to come.
    stirred: Option<Time>,
}

pub struct Wire {
    /// When each direction's last frame has arrived.
    inward: Time,
    outward: Time,
    /// The appliance's latest segments, each with its arrival.
    sent: [Option<(Segment, Time)>; REMEMBERED_FRAMES],
    count: usize,
    connections: [Connection; REMEMBERED_CONNECTIONS],
    /// Host time that is not counted, because a request or a reply is under way.
    pub grace: Time,
}

fn duration(frame: &[u8]) -> Time {
    of_cycles(8 * (frame.len().max(LEAST_BYTES) + FRAMING_BYTES) as u64, WIRE_MEGABITS)
}

impl Wire {
    pub fn new() -> Wire {
        Wire { inward: 0, outward: 0, sent: [None; _], count: 0, connections: [Connection::default(); _], grace: 0 }
    }

    fn connection(&mut self, port: u16) -> &mut Connection {
        let index = self.connections.iter().position(|known| known.port == port).unwrap_or_else(|| {
            let age = |&index: &usize| self.connections[index].began.max(self.connections[index].heard);
            let oldest = (0..REMEMBERED_CONNECTIONS).min_by_key(age).unwrap_or(0);
            self.connections[oldest] = Connection { port, ..Connection::default() };
            oldest
        });
        &mut self.connections[index]
    }

    /// Unless another connection is in the middle of something.
    fn end_grace(&mut self, port: u16, now: Time) {
        self.connection(port).stirred = None;
        if !self.connections.iter().any(|other| other.stirred.is_some_and(|time| now < time + QUIET)) {
            self.grace = 0;
        }
    }

    /// When its client has heard all that this segment had to wait for.
    fn release(&self, segment: Segment) -> Time {
        let latest = (self.count.saturating_sub(REMEMBERED_FRAMES)..self.count).rev();
        let own = latest.filter_map(|number| self.sent[number % REMEMBERED_FRAMES]);
        let mut release = 0;
        for (sent, arrival) in own.filter(|(sent, _)| sent.destination_port == segment.source_port) {
            if is_after(segment.end, sent.window_end) {
                break;
            }
            release = arrival;
            if sent.has_data || sent.is_opening || sent.is_closing {
                break;
            }
        }
        release
    }

    /// When a frame that the host has delivered by `now` is to arrive.
    pub fn receive(&mut self, frame: &[u8], now: Time) -> Time {
        let segment = Segment::of(frame);
        let release = segment.map_or(self.outward, |segment| self.release(segment));
        self.inward = now.max(self.inward.max(release + ONE_WAY) + duration(frame));
        let departure = self.inward - duration(frame) - ONE_WAY;
        match segment {
            Some(Segment { is_opening: true, source_port: port, .. }) => {
                *self.connection(port) = Connection { port, heard: departure, ..Connection::default() };
            }
            Some(Segment { is_closing: true, source_port, .. }) => self.end_grace(source_port, now),
            Some(Segment { has_data: true, source_port, .. }) => {
                let connection = self.connection(source_port);
                connection.stirred = Some(now);
                if !connection.is_sending {
                    (connection.is_sending, connection.began) = (true, departure);
                    self.grace = GRACE;
                }
            }
            _ => {}
        }
        self.inward
    }

    pub fn send(&mut self, frame: &[u8], now: Time) {
        self.outward = self.outward.max(now + ONE_WAY) + duration(frame);
        let (Some(segment), arrival) = (Segment::of(frame), self.outward) else { return };
        self.sent[self.count % REMEMBERED_FRAMES] = Some((segment, arrival));
        self.count += 1;
        if segment.has_data {
            let connection = self.connection(segment.destination_port);
            if connection.heard_end.is_none_or(|end| is_after(segment.end, end)) {
                (connection.is_sending, connection.heard, connection.heard_end) = (false, arrival, Some(segment.end));
                connection.stirred = Some(now);
                self.grace = GRACE;
                if segment.is_pushed {
                    self.end_grace(segment.destination_port, now);
                }
            }
        }
    }

    /// The firmware has read the head of a request. Gives the start and the end of the one before it.
    pub fn note_request(&mut self, port: u16) -> [Time; 2] {
        let connection = self.connection(port);
        match core::mem::replace(&mut connection.request_began, connection.began) {
            0 => [0; 2],
            began => [began, connection.heard],
        }
    }
}
