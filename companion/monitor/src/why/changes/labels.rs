//! Edits of the labels of pods and namespaces, most of which mean nothing to the mesh.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::difference::Difference;
use super::edits::{Action, Edit};
use crate::why::objects::kinds::Role;
use crate::why::objects::{Object, Store, selects};

/// Whether the labels may have been written since the object was made, or have gone with a pod that
/// nothing will replace.
pub fn may_have_changed(edit: &Edit) -> bool {
    let written = edit.object.content_write(None).map(|(time, _)| time);
    match edit.action {
        Action::Edited => edit.before.is_some() || written > edit.object.created(),
        Action::Deleted => edit.object.metadata().get("ownerReferences").is_none(),
        Action::Created => false,
    }
}

/// The objects that select a pod, or a workload's pods, only before the edit or only after it.
pub fn switched<'a>(edit: &Edit, store: &'a Store) -> Vec<&'a Object> {
    let (after, roles) = (&edit.object, [Role::Proxies, Role::Receivers]);
    let Some(before) = edit.before.as_ref().filter(|one| one.kind.acts_as() == "Workload") else {
        return Vec::new();
    };
    let shelves = store.shelves.iter().filter(|shelf| roles.contains(&shelf.kind.role));
    let is_switched = |one: &&Object| {
        [after.namespace(), &store.root_namespace].contains(&one.namespace())
            && selects(one.selector(), before.labels()) != selects(one.selector(), after.labels())
    };
    shelves.flat_map(|shelf| &shelf.current).filter(is_switched).collect()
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
