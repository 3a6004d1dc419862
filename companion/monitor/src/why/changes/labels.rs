//! Edits of the labels of pods and namespaces, most of which mean nothing to the mesh.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::difference::Difference;
use super::edits::{Action, Edit};
use crate::why::objects::Store;
use crate::why::objects::kinds::Role;

/// Whether the labels may have been written since the object was made.
pub fn may_have_changed(edit: &Edit) -> bool {
    let written = edit.object.content_write(None).map(|(time, _)| time);
    edit.action == Action::Edited && (edit.before.is_some() || written > edit.object.created())
}

/// Keeps those that changed a label which Istio reads, or which some other object mentions.
pub fn drop_idle(edits: &mut Vec<Edit>, store: &Store) {
    let mentioned = LazyCell::new(|| {
        let selecting = store.shelves.iter().filter(|shelf| {
            ![Role::State, Role::Workload].contains(&shelf.kind.role)
                && !shelf.kind.is_only_labelled()
        });
        let mut words = HashSet::new();
        for object in selecting.flat_map(|shelf| &shelf.current) {
            let text = object.content().to_string().replace("\\n", " ");
            let is_between = |c: char| !c.is_alphanumeric() && !"./_-".contains(c);
            words.extend(text.split(is_between).map(str::to_owned));
        }
        words
    });
    edits.retain(|edit| {
        let is_read = |key: &String| key.contains("istio.io/") || mentioned.contains(key);
        let changes_any =
            |fields: Difference| fields.0.iter().any(|one| one.path.get(1).is_some_and(is_read));
        !edit.object.kind.is_only_labelled() || Difference::of(edit).is_some_and(changes_any)
    });
}
