//! A folder to run the command in, and an appliance to aim it at.

use std::fs;
use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use scotopic_client::Client;
use scotopic_emulator::{Appliance, Engine, Options};
use scotopic_schemes::Curve;
use scotopic_testing::Target;
use tempfile::TempDir;

pub const SCOTOPIC: &str = env!("CARGO_BIN_EXE_scotopic");

/// A path relative to the repository's root.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// An empty working directory. It also stands in for the system's temporary one. The user's
/// home is a second.
pub struct Folder(TempDir, TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(TempDir::new().unwrap(), TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// Copies a folder of the repository to here, or to a new folder in here.
    pub fn copy(&self, from: &str, to: &str) {
        fs::create_dir_all(self.path(to)).unwrap();
        for entry in
            fs::read_dir(in_repository(from)).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file())
        {
            fs::write(self.path(to).join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
        }
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The sorted names of its files, hidden ones included.
    pub fn list(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("TMPDIR", self.0.path()).stdin(Stdio::null());
        command.env("XDG_STATE_HOME", self.1.path()).env_remove("SCOTOPIC_CA").env_remove("SCOTOPIC_TOKEN_FILE");
        command
    }

    /// `scotopic` with arguments that are parted by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(SCOTOPIC);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(self.command(arguments))
    }

    /// Where `serve` keeps its certificate and its token.
    pub fn state(&self) -> PathBuf {
        self.1.path().join("scotopic")
    }

    /// Runs `serve` on a free port, and gives its URL.
    pub fn serve(&self, flags: &str) -> (Running, String) {
        let mut command = self.command(&format!("serve --listen 127.0.0.1:0 {flags}"));
        let mut server = Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (server, url)
    }
}

/// Kills its process when dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = std::time::Instant::now();
    while !holds() {
        assert!(start.elapsed().as_secs() < 60, "never true: {what}");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

#[must_use]
#[derive(Debug)]
pub struct Outcome {
    command: Command,
    code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(mut command: Command) -> Outcome {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { command, code: output.status.code(), stdout, stderr }
    }

    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert_eq!(self.code, Some(0), "{:?}: {}", self.command, self.stderr);
        &self.stdout
    }

    #[track_caller]
    pub fn results(&self) -> Vec<i64> {
        self.ok().lines().map(|line| line.parse().unwrap()).collect()
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(self.ok()).unwrap()
    }

    /// What `--stats` printed.
    #[track_caller]
    pub fn stats(&self) -> serde_json::Value {
        serde_json::from_str(self.stderr.lines().last().unwrap()).unwrap()
    }

    /// Holds the command to the contract of a refusal: status 1 or 2, the cause, and no result.
    #[track_caller]
    pub fn refused(&self, cause: &str) {
        let clear = matches!(self.code, Some(1 | 2)) && self.stdout.is_empty() && self.stderr.contains(cause);
        assert!(clear, "expected a refusal with {cause:?}: {self:#?}");
    }
}

/// A folder, and the sole use of an appliance that holds no keys and no tables.
///
/// A test hands its appliance on to the next, which saves booting one for each.
pub struct Rig {
    folder: Folder,
    pub engine: Engine,
    config: &'static str,
    pub client: Client,
    pub target: Target,
    appliance: Option<Appliance>,
}

static SPARES: Mutex<Vec<((Engine, &str), Appliance)>> = Mutex::new(Vec::new());

impl Drop for Rig {
    fn drop(&mut self) {
        let appliance = self.appliance.take().filter(|_| !std::thread::panicking());
        SPARES.lock().unwrap().extend(appliance.map(|appliance| ((self.engine, self.config), appliance)));
    }
}

/// The curves of the 256-bit build, the paper's first.
pub fn narrow_curves() -> [Curve; 3] {
    ["bn254-beuchat", "gofe-bn256", "alt-bn128"].map(|name| name.parse().unwrap())
}

impl Rig {
    pub fn on(engine: Engine) -> Rig {
        Rig::with(engine, "zcu102")
    }

    /// Another on the same engine, with the 384-bit build.
    pub fn wide(&self) -> Rig {
        Rig::with(self.engine, "zcu102-384")
    }

    fn with(engine: Engine, config: &'static str) -> Rig {
        let spare = SPARES.lock().unwrap().extract_if(.., |(kind, _)| *kind == (engine, config)).next();
        let start = || Appliance::start(Options { engine, config: config.into(), ..Options::default() }).unwrap();
        let appliance = spare.map_or_else(start, |(_, appliance)| appliance);
        let (target, folder) = (Target::of(&appliance), Folder::new());
        let client = target.client();
        assert_eq!(client.health().unwrap().engine, engine.to_string());
        client.keys().unwrap().iter().for_each(|key| client.delete_key(&key.name).unwrap());
        client.sets().unwrap().iter().for_each(|set| client.delete_set(&set.name).unwrap());
        client.packs().unwrap().iter().for_each(|pack| client.delete_pack(&pack.name).unwrap());
        client.tables().unwrap().iter().for_each(|table| client.delete_table(&table.curve).unwrap());
        client.trim_audit(client.audit(0).unwrap().last().unwrap().sequence).unwrap();
        // Commands find it as they would a `serve`.
        let stem = folder.state().join(target.address.to_string().replace(':', "-")).display().to_string();
        fs::create_dir(folder.state()).unwrap();
        fs::write(format!("{stem}.pem"), &target.access.certificates).unwrap();
        fs::write(format!("{stem}.token"), target.token().unwrap()).unwrap();
        Rig { folder, engine, config, client, target, appliance: Some(appliance) }
    }

    /// Runs a command against the appliance.
    pub fn ask(&self, arguments: &str) -> Outcome {
        self.run(&format!("{arguments} --appliance {}", self.client.url()))
    }

    /// Runs `qf decrypt` on key and ciphertext files, in either form.
    pub fn decrypt(&self, keys: &[impl AsRef<[u8]>], ciphertext: impl AsRef<[u8]>) -> Outcome {
        self.decrypt_with("", keys, ciphertext)
    }

    pub fn decrypt_with(&self, flags: &str, keys: &[impl AsRef<[u8]>], ciphertext: impl AsRef<[u8]>) -> Outcome {
        self.write("request.ct", ciphertext);
        let mut arguments = format!("qf decrypt request.ct {flags}");
        for (i, key) in keys.iter().enumerate() {
            self.write(&format!("request-{i}.key"), key);
            arguments += &format!(" --key request-{i}.key");
        }
        self.ask(&arguments)
    }
}

impl Deref for Rig {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}
