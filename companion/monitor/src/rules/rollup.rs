//! The series with every proxy and all that is wrong with it, which `status` and the dashboard read.

/// One series for each proxy, problem and resource. Its value is the time at which that began.
pub const SERIES: &str = "xdscope:proxy_status";
pub const PROBLEM: &str = "problem";
pub const RESOURCE: &str = "resource";
pub const RANK: &str = "rank";

/// Values of `problem`. The first is that of a proxy with none.
pub const HEALTHY: &str = "None";
pub const ABSENT: &str = "Absent";
pub const STALE: &str = "Stale";
pub const CHECK_UNKNOWN: &str = "CheckUnknown";
pub const ISTIOD_REJECTED: &str = "IstiodConfigRejected";

/// Counts the roll-up's evaluations, up to [`SETTLED`]. A fault can take that many to reach it.
pub const EVALUATIONS: &str = "xdscope:proxy_status:evaluations";
pub const SETTLED: u8 = 3;

/// How bad a problem is. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Traffic is failing.
    Outage = 1,
    /// It pages when a fleet has it.
    Fault,
    Warning,
    /// Something cannot be seen, so nothing is known either way.
    Unseen,
    /// It ends only with time, so it may have been mended or meant.
    Notice,
}

impl Rank {
    pub const ALL: [Self; 5] =
        [Self::Outage, Self::Fault, Self::Warning, Self::Unseen, Self::Notice];

    pub fn name(self) -> &'static str {
        match self {
            Self::Outage => "outage",
            Self::Fault => "fault",
            Self::Warning => "warning",
            Self::Unseen => "unseen",
            Self::Notice => "notice",
        }
    }

    /// Its value in a series, by which a table can be sorted.
    pub fn label(self) -> String {
        format!("{}-{}", self as u8, self.name())
    }
}
