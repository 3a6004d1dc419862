//! The Istio objects whose edits can be followed.

use std::fmt;

use anyhow::{Context as _, Result, bail};
use xdscope_console::names;
use xdscope_core::label_values::ObjectKind;
use xdscope_core::metrics::catalog::{CLUSTER_INFO, ROUTE_INFO};
use xdscope_core::metrics::{Label, Metric};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    VirtualService,
    DestinationRule,
}

impl Kind {
    /// As the command line and the `kind` label spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::VirtualService => ObjectKind::VirtualService.name(),
            Self::DestinationRule => ObjectKind::DestinationRule.name(),
        }
    }

    /// As a manifest spells it.
    pub fn title(self) -> &'static str {
        match self {
            Self::VirtualService => "VirtualService",
            Self::DestinationRule => "DestinationRule",
        }
    }

    /// The types of config that such an object becomes. The first has a `config_fingerprint`.
    pub fn config_types(self) -> &'static [&'static str] {
        match self {
            Self::VirtualService => &["rds", "lds"],
            Self::DestinationRule => &["cds"],
        }
    }

    /// The inventory that lists such objects, and the label that names them there and on traffic.
    pub fn inventory(self) -> (&'static Metric, Label) {
        match self {
            Self::VirtualService => (&ROUTE_INFO, Label::VirtualService),
            Self::DestinationRule => (&CLUSTER_INFO, Label::DestinationRule),
        }
    }
}

/// An object as the command line names it, which leaves the namespace open.
#[derive(Clone, Debug)]
pub struct Named {
    pub kind: Kind,
    pub name: String,
}

impl Named {
    /// Takes kubectl's spellings, such as `vs/checkout` and what `kubectl apply` prints.
    pub fn parse(text: &str) -> Result<Self> {
        const ADVICE: &str = "write virtualservice/NAME or destinationrule/NAME";
        let (kind, name) = text.split_once('/').context(ADVICE)?;
        let kind = match kind.to_ascii_lowercase().trim_end_matches(".networking.istio.io") {
            "virtualservice" | "virtualservices" | "vs" => Kind::VirtualService,
            "destinationrule" | "destinationrules" | "dr" => Kind::DestinationRule,
            _ => bail!("proxies do not say which object of that kind they run; {ADVICE}"),
        };
        Ok(Self { kind, name: names::object_name(name)? })
    }
}

#[derive(Clone, Debug)]
pub struct Object {
    pub kind: Kind,
    pub name: String,
    pub namespace: String,
}

impl Object {
    /// As labels and istioctl spell it.
    pub fn id(&self) -> String {
        format!("{}.{}", self.name, self.namespace)
    }

    /// Matches the id in a label, whether or not its dots are still escaped. Kubernetes allows no
    /// other character that a regex would act on.
    pub fn id_regex(&self) -> String {
        self.id().replace('.', "(?:[.]|%2E)")
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind.name(), self.id())
    }
}
