//! What the tests of several crates share. It needs no Envoy.

pub mod command;
pub mod report;

use std::path::Path;

/// Holds a committed file against what the code makes of it now. `UPDATE_GENERATED=1` rewrites the
/// file. A relative path starts at the repository.
#[track_caller]
pub fn assert_current(path: impl AsRef<Path>, expected: &str) {
    let file = command::repository().join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&file, expected).unwrap();
    }
    let committed = std::fs::read_to_string(&file).unwrap_or_default();
    // The recorder's bytes differ between compilers, and any compiler's work with the watcher.
    let recorder = regex::Regex::new("inline_bytes: .{1000,}").unwrap();
    let [committed, expected] = [&committed, expected].map(|text| recorder.replace_all(text, ""));
    let first_change = committed.lines().zip(expected.lines()).find(|(old, new)| old != new);
    assert!(
        committed == expected,
        "{} is out of date ({first_change:?}); run `make generate`",
        file.display()
    );
}
