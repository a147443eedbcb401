//! Clients that are many, slow or cut off, over real sockets.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use scotopic_appliance::http::{MAX_CONNECTIONS, MAX_SOCKETS, STALL_TIMEOUT};
use scotopic_emulator::{Appliance, Engine};

use crate::rig::{Sample, TABLE, curl, start, table_file};

on_both_engines!(
    a_stalled_client_times_out_and_blocks_nobody,
    an_upload_that_is_cut_off_gives_up_its_turn,
    idle_connections_make_way_for_a_new_one,
    sockets_are_used_again,
    long_replies_wait_for_their_reader,
);

pub struct Client(BufReader<TcpStream>);

pub fn head(request: &str, length: usize) -> String {
    format!("{request} HTTP/1.1\r\nHost: test\r\nContent-Length: {length}\r\n\r\n")
}

impl Client {
    pub fn connect(appliance: &Appliance) -> Client {
        Client::at(appliance.address())
    }

    pub fn at(address: SocketAddr) -> Client {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).and(stream.set_nodelay(true)).unwrap();
        Client(BufReader::new(stream))
    }

    /// Sends a request that claims a body of `length` bytes.
    pub fn send(&mut self, request: &str, length: usize, body: &[u8]) {
        self.0.get_mut().write_all(&[head(request, length).as_bytes(), body].concat()).unwrap();
    }

    /// Sends a request in segments of `segment` bytes, with a pause after each.
    pub fn call_in_segments(&mut self, request: &str, body: &[u8], segment: usize) -> (u16, String) {
        for bytes in [head(request, body.len()).as_bytes(), body].concat().chunks(segment) {
            self.0.get_mut().write_all(bytes).unwrap();
            thread::sleep(Duration::from_millis(2));
        }
        self.reply()
    }

    fn reply(&mut self) -> (u16, String) {
        let head: Vec<_> = (&mut self.0).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")).expect("a reply with a body");
        let mut body = vec![0; length.parse().unwrap()];
        self.0.read_exact(&mut body).unwrap();
        (head[0][9..12].parse().unwrap(), String::from_utf8(body).unwrap())
    }

    pub fn call(&mut self, request: &str, body: &[u8]) -> (u16, String) {
        self.send(request, body.len(), body);
        self.reply()
    }

    fn is_closed(&mut self) -> bool {
        self.0.fill_buf().unwrap().is_empty()
    }
}

fn a_stalled_client_times_out_and_blocks_nobody(engine: Engine) {
    let appliance = start(engine);
    let (mut stalled, begun) = (Client::connect(&appliance), Instant::now());
    stalled.send("POST /v1/pairings", 100, b"SCOTOPIC");
    curl(&appliance, "GET /v1/health", b"").with(200);
    assert!(begun.elapsed() < STALL_TIMEOUT);
    let (status, body) = stalled.reply();
    assert!(status == 408 && body.contains("stalled after 8 of 100 bytes"), "{body}");
    assert!(begun.elapsed() > STALL_TIMEOUT * 9 / 10, "the appliance's idle clock must follow the host's");
    assert!(stalled.is_closed());
}

fn an_upload_that_is_cut_off_gives_up_its_turn(engine: Engine) {
    let (appliance, file, request) = (start(engine), table_file(8), format!("PUT {TABLE}"));
    let mut first = Client::connect(&appliance);
    first.send(&request, file.len(), &file[..1000]);
    curl(&appliance, "GET /v1/health", b"").with(200);
    curl(&appliance, &request, &file).refused(503, "busy", "another table");
    first.0.get_ref().shutdown(Shutdown::Write).unwrap();
    let (status, body) = first.reply();
    assert!(status == 400 && body.contains("truncated: it ended after 1000 of"), "{body}");
    curl(&appliance, &request, &file).with(200);
}

fn idle_connections_make_way_for_a_new_one(engine: Engine) {
    let appliance = start(engine);
    let open = |_| {
        let mut client = Client::connect(&appliance);
        assert_eq!(client.call("GET /v1/health", b"").0, 200);
        client
    };
    let mut clients: Vec<_> = (0..MAX_CONNECTIONS).map(open).collect();
    thread::sleep(Duration::from_secs(2));
    curl(&appliance, "GET /v1/health", b"").with(200);
    assert!(clients.remove(0).is_closed());
    assert!(clients.iter_mut().all(|client| client.call("GET /v1/health", b"").0 == 200));
}

/// Whether the appliance closes first, the client does, or the client resets.
fn sockets_are_used_again(engine: Engine) {
    let appliance = start(engine);
    for _ in 0..4 * MAX_SOCKETS {
        let mut refused = Client::connect(&appliance);
        assert!(refused.call("GET /v1/health", b"unwanted").0 == 413 && refused.is_closed());
        assert_eq!(Client::connect(&appliance).call("GET /v1/health", b"").0, 200);
        let mut impatient = Client::connect(&appliance);
        impatient.send("GET /v1/health", 0, b"");
        impatient.0.get_ref().peek(&mut [0]).unwrap();
    }
}

fn long_replies_wait_for_their_reader(engine: Engine) {
    // Together, these replies are more than the sockets' buffers hold.
    const REQUESTS: usize = 1000;
    let (appliance, Sample { keys, .. }) = (start(engine), Sample::new(1, 1));
    let mut client = Client::connect(&appliance);
    for name in 0..40 {
        assert_eq!(client.call(&format!("PUT /v1/keys/{name:064}"), &keys[0]).0, 201);
    }
    let expected = client.call("GET /v1/keys", b"");
    (0..REQUESTS).for_each(|_| client.send("GET /v1/keys", 0, b""));
    curl(&appliance, "GET /v1/health", b"").with(200);
    assert!((0..REQUESTS).all(|_| client.reply() == expected));
}
