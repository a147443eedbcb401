//! Appliances to test, and curl.

use std::io::Write;
use std::process::{Command, Stdio};

use scotopic_emulator::{Appliance, Engine, Options};
use scotopic_testing::Answer;
use tempfile::NamedTempFile;

use crate::openapi;

pub const TABLE: &str = "/v1/tables/bn254-beuchat";

/// Names the configuration of every test that does not choose its own, in place of the small one.
pub const CONFIG: &str = "SCOTOPIC_TEST_CONFIG";

pub fn config() -> String {
    std::env::var(CONFIG).unwrap_or("small".into())
}

pub fn options(engine: Engine) -> Options {
    Options { engine, config: config(), insecure: true, ..Options::default() }
}

pub fn start(engine: Engine) -> Appliance {
    Appliance::start(options(engine)).unwrap()
}

pub fn ca_file(appliance: &Appliance) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(appliance.access().certificates.as_bytes()).unwrap();
    file
}

pub fn curl_command() -> Command {
    let mut command = Command::new("curl");
    command.args(["--disable", "--silent", "--show-error", "--noproxy", "*", "--max-time", "300"]);
    command
}

/// Makes a request such as `GET /v1/health` as the administrator, and holds it to the OpenAPI file.
#[track_caller]
pub fn curl(appliance: &Appliance, request: &str, body: &[u8]) -> Answer {
    let ((method, path), ca, mut command) = (request.split_once(' ').unwrap(), ca_file(appliance), curl_command());
    command
        .arg("--cacert")
        .arg(ca.path())
        .args(["--oauth2-bearer", appliance.access().token.as_ref().unwrap().as_str()]);
    command.args(["--include", "--request", method, &(appliance.url() + path)]);
    if !body.is_empty() {
        command.args(["--data-binary", "@-"]);
    }
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the tests need curl");
    child.stdin.take().unwrap().write_all(body).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{request}: {:?}", appliance.failure());
    let mut replies = &output.stdout[..];
    let answer =
        std::iter::repeat_with(|| Answer::read(&mut replies).unwrap()).find(|answer| answer.status != 100).unwrap();
    openapi::check(request, body, &answer);
    answer
}
