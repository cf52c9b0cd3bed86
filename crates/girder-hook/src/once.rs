//! The record that keeps advice from being repeated in one run of an agent.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_128;

const RECORD_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Records an advisory, unless the run has had its share or one on this subject. A record is a line for each.
pub(crate) fn claim(folder: &Path, run: &str, subject: &[u8], share: usize) -> io::Result<bool> {
    let hash = |bytes| format!("{:032x}", xxh3_128(bytes));
    fs::create_dir_all(folder)?;
    let mut record = File::options().create(true).read(true).append(true).open(folder.join(hash(run.as_bytes())))?;
    // Parallel reads start parallel hooks.
    record.lock()?;
    let advised = io::read_to_string(&record)?;
    let subject = hash(subject);
    if advised.lines().count() >= share || advised.contains(&subject) {
        return Ok(false);
    }
    record.write_all((subject + "\n").as_bytes())?;
    if advised.is_empty() {
        prune(folder)?;
    }
    Ok(true)
}

fn prune(folder: &Path) -> io::Result<()> {
    for record in fs::read_dir(folder)?.flatten() {
        let age = record.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > RECORD_LIFETIME) {
            // Another hook may have got there first.
            fs::remove_file(record.path()).ok();
        }
    }
    Ok(())
}
