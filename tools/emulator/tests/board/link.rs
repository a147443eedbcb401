//! The Ethernet link, with QEMU's PHY.

use std::time::{Duration, Instant};
use std::{fs, thread};

use scotopic_emulator::{Appliance, Disturbance, Engine, LogDestination, Options};
use scotopic_testing::Target;

#[test]
#[ignore = "needs make build"]
fn the_controller_restarts_when_the_link_returns() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let firmware_log = Some(LogDestination::File(log.path().into()));
    let options = Options { engine: Engine::Rtl, config: "small".into(), firmware_log, ..Options::default() };
    let appliance = Appliance::start(options).unwrap();
    let mut wire = Target::of(&appliance).connect();
    wire.call("GET /v1/health", b"").with(200);
    for (disturbance, line, times) in
        [(Disturbance::CutLink, "lost its link", 1), (Disturbance::RestoreLink, "1000 Mb/s, full duplex", 2)]
    {
        appliance.disturb(disturbance).unwrap();
        let start = Instant::now();
        while fs::read_to_string(log.path()).unwrap().matches(line).count() < times {
            assert!(start.elapsed() < Duration::from_secs(60), "{line}");
            thread::sleep(Duration::from_millis(20));
        }
    }
    wire.call("GET /v1/health", b"").with(200);
}
