//! The exit status, which scripts rely on.

/// How a command ended, when it has no error left to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine = 0,
    CheckFailed = 1,
    CouldNotRun = 2,
}
