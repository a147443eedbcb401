//! Removes half-written files on Ctrl-C.
//!
//! The process then dies by the signal, as it would have. An emulator's processes end with it.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{fs, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

static TEMPORARY_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// The files to remove. An interrupt waits for as long as the guard is held.
pub fn temporary_files() -> MutexGuard<'static, Vec<PathBuf>> {
    static WATCHER: Once = Once::new();
    WATCHER.call_once(watch);
    lock()
}

fn lock() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn watch() {
    // Without a handler the command still works, so a failure to set one is not an error.
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
    thread::spawn(move || {
        for signal in &mut signals {
            let files = lock();
            files.iter().for_each(|path| drop(fs::remove_file(path)));
            drop(emulate_default_handler(signal));
        }
    });
}
