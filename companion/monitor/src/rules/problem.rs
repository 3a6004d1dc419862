//! What the roll-up needs to know of one thing that can be wrong with a proxy.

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
}

impl Rank {
    pub const ALL: [Self; 4] = [Self::Outage, Self::Fault, Self::Warning, Self::Unseen];

    pub fn name(self) -> &'static str {
        match self {
            Self::Outage => "outage",
            Self::Fault => "fault",
            Self::Warning => "warning",
            Self::Unseen => "unseen",
        }
    }

    /// Its value in a series, by which a table can be sorted.
    pub fn label(self) -> String {
        format!("{}-{}", self as u8, self.name())
    }
}

pub struct Problem {
    /// The name of its alert, without the `Xdscope` prefix.
    pub name: &'static str,
    pub rank: Rank,
    /// One series for each proxy and resource that has it.
    pub series: String,
    /// The labels that name the resource.
    pub resource: Vec<&'static str>,
    /// The first command to run. `NAME` and `NS` stand for the pod and its namespace.
    pub next: &'static str,
}
