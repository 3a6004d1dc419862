//! The names that tie an install's resources to the module's root contexts.

use serde::{Deserialize, Serialize};
pub use xdscope_recorder::FAILURES_ONLY;

/// What a root context does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Watcher,
    Http,
    Tcp,
    /// These two also watch, for deliveries that cannot add a listener.
    HttpAndWatcher,
    TcpAndWatcher,
}

impl Role {
    const ALL: [Self; 5] =
        [Self::Watcher, Self::Http, Self::Tcp, Self::HttpAndWatcher, Self::TcpAndWatcher];

    pub fn name(self) -> &'static str {
        match self {
            Self::Watcher => "watcher",
            Self::Http => "http",
            Self::Tcp => "tcp",
            Self::HttpAndWatcher => "plugin",
            Self::TcpAndWatcher => "plugin-tcp",
        }
    }

    pub fn watches(self) -> bool {
        !matches!(self, Self::Http | Self::Tcp)
    }
}

/// One deployment of xdscope. Where several reach a proxy, the least in this order wins.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Install {
    /// Lower is narrower.
    pub breadth: u8,
    /// Empty outside Istio.
    pub scope: String,
}

impl Install {
    /// The name of the watcher's listener, and of the cluster that leads to it.
    pub fn listener_name(&self) -> String {
        self.qualified("xdscope")
    }

    /// The name of a role's ECDS resource, and so of its filter references.
    /// Changing it would close every open TCP connection on upgrade.
    pub fn extension_name(&self, role: Role) -> String {
        self.qualified(&["xdscope", role.name()].join("-"))
    }

    fn qualified(&self, base: &str) -> String {
        match self.scope.as_str() {
            "" => base.to_owned(),
            scope => [base, scope].join("."),
        }
    }
}

/// Whether a listener, cluster or extension belongs to any install.
pub fn is_own_resource(name: &str) -> bool {
    let base = name.split('.').next().unwrap_or_default();
    matches!(base, "xdscope" | "xdscope-watcher" | "xdscope-http" | "xdscope-tcp")
}

/// Travels as the plugin's `root_id`, apart from the settings, so that it survives broken ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootId {
    pub role: Role,
    pub install: Install,
}

impl RootId {
    /// An id that is not ours means a hand-written HTTP filter, which then does everything.
    pub fn parse(text: &str) -> Self {
        let mut parts = text.splitn(3, ':');
        let role = parts.next().and_then(|name| Role::ALL.into_iter().find(|r| r.name() == name));
        let breadth = parts.next().and_then(|digits| digits.parse().ok()).unwrap_or_default();
        let scope = parts.next().unwrap_or_default().to_owned();
        Self { role: role.unwrap_or(Role::HttpAndWatcher), install: Install { breadth, scope } }
    }
}

impl std::fmt::Display for RootId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.role.name(), self.install.breadth, self.install.scope)
    }
}
