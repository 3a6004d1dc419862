//! What a comparison finds. Its two sides are called A and B.

use serde::Serialize;

use crate::judge::routes::owner::Owner;
use crate::proxy::index::ResourceKind;

/// How many changed fields are kept for one resource. The rest are only counted.
const MAX_FIELDS: usize = 1_000;

#[derive(Debug)]
pub struct Comparison {
    /// Where A and B were read from.
    pub sources: [String; 2],
    /// Each kind that both sides show, with the number of its resources.
    pub compared: Vec<(ResourceKind, usize)>,
    pub changes: Vec<Change>,
    /// What could not be compared, and what may explain the changes. None is a difference.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub struct Change {
    pub kind: ResourceKind,
    pub name: String,
    pub presence: Presence,
    /// Why one side does not run it, or runs an older version, where its dump tells.
    pub remark: Option<String>,
    pub edit: Edit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    OnlyInA,
    OnlyInB,
    #[serde(rename = "changed")]
    InBoth,
}

/// How two versions of one resource differ.
#[derive(Debug, Default)]
pub struct Edit {
    /// The objects, such as VirtualServices, that the changed parts were made from.
    pub objects: Vec<Owner>,
    pub fields: Vec<Field>,
    /// How many more fields differ than are listed.
    pub unlisted_fields: usize,
    /// The paths of fields that a snapshot hides, and that cannot be compared without its key.
    pub incomparable: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Field {
    /// Such as `virtual_hosts[pay:80].routes[0].route.timeout`.
    pub path: String,
    /// The value, shortened and with no key material. `None` where it is not set.
    pub a: Option<String>,
    pub b: Option<String>,
}

impl Comparison {
    /// Whether any resource was compared. If none was, the lack of changes means nothing.
    pub fn has_judged(&self) -> bool {
        self.compared.iter().any(|(_, count)| *count > 0)
    }
}

impl Edit {
    /// `field` is called only if there is room for it, since showing a value takes time.
    pub(super) fn add_field(&mut self, field: impl FnOnce() -> Field) {
        match self.fields.len() < MAX_FIELDS {
            true => self.fields.push(field()),
            false => self.unlisted_fields += 1,
        }
    }
}
