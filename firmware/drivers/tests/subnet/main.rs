//! The firmware's TCP and HTTP server on a simulated subnet, whose hosts are smoltcp too.

mod rig;

use std::time::Duration;

use rig::Subnet;

/// Of `secure`'s ciphertext.
const IMAGE_BYTES: usize = 452_256;

#[test]
fn sixty_four_hosts_are_served_with_no_stall() {
    let time = Subnet::new(64, 0.0, 1).serve(20_000);
    assert!(time < Duration::from_millis(200), "{time:?}");
}

#[test]
fn more_hosts_than_sockets_wait_and_none_is_reset() {
    let time = Subnet::new(250, 0.0, 1).serve(100);
    assert!(time < Duration::from_secs(5), "{time:?}");
}

#[test]
fn a_large_request_and_its_reply_survive_two_per_cent_loss() {
    let times = Vec::from_iter((0..10).map(|seed| Subnet::new(1, 0.02, seed).serve(IMAGE_BYTES)));
    println!("{times:?}");
    assert!(times.iter().all(|&time| time < Duration::from_secs(30)), "{times:?}");
}
