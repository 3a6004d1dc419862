//! The writes that changed an object's content, and that are still in force.

use std::collections::BTreeMap;

use serde::Serialize;
use xdscope_inspect::fetch::parallel;

use super::labels;
use crate::why::objects::{Object, Shelf, Store};

/// How many objects' earlier versions are asked for, one request each.
const MAX_LOOK_UPS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Created,
    Edited,
    Deleted,
}

#[derive(Clone)]
pub struct Edit {
    pub action: Action,
    /// As the write left it or, for a deletion, as it last was.
    pub object: Object,
    /// For an edit, the version that it replaced, where that is known.
    pub before: Option<Object>,
    /// Whether it put back what an earlier edit had changed.
    pub restores: bool,
    /// When a proxy saw it, for an edit of which the API server has no record. For an object that was
    /// deleted and made again just as it was, when that happened.
    pub noticed: Option<f64>,
}

impl Edit {
    pub fn new(action: Action, object: Object) -> Self {
        Self { action, object, before: None, restores: false, noticed: None }
    }

    /// The object before and after, as far as it existed and is known.
    pub fn versions(&self) -> impl Iterator<Item = &Object> {
        self.before.iter().chain([&self.object])
    }
}

/// `is_wanted` picks the objects whose earlier version is worth a request. An object that was made
/// before `settled` has stood for so long that to delete it is no rollback.
pub fn all(store: &Store, settled: f64, is_wanted: impl Fn(&Object) -> bool) -> Vec<Edit> {
    let shelves = store.shelves.iter().filter(|shelf| shelf.kind.title != "EndpointSlice");
    let mut edits: Vec<Edit> = shelves.flat_map(|shelf| of_shelf(shelf, settled)).collect();
    edits.retain(|edit| !edit.object.kind.is_only_labelled() || labels::may_have_changed(edit));
    let lacks_past = |edit: &&mut Edit| edit.action == Action::Edited && edit.before.is_none();
    let mut unknown: Vec<&mut Edit> =
        edits.iter_mut().filter(lacks_past).filter(|edit| is_wanted(&edit.object)).collect();
    unknown.sort_by_key(|edit| {
        (edit.object.kind.is_only_labelled(), std::cmp::Reverse(edit.object.version()))
    });
    unknown.truncate(MAX_LOOK_UPS);
    parallel::map(unknown, "reading earlier versions", parallel::AT_ONCE, |edit| {
        // If the last write left the content alone, the edit is an older one, as its metadata says.
        let older = store.before(&edit.object);
        match older {
            Some(older) if older.content() == edit.object.content() => edit.object = older,
            older => edit.before = older,
        }
    });
    labels::drop_idle(&mut edits, store);
    edits
}

fn of_shelf(shelf: &Shelf, settled: f64) -> Vec<Edit> {
    let mut writes = BTreeMap::<String, Vec<(&str, &Object)>>::new();
    for (verb, object) in shelf.history.iter().flatten() {
        writes.entry(object.id()).or_default().push((verb, object));
    }
    for object in &shelf.current {
        let known = writes.entry(object.id()).or_default();
        if known.last().is_none_or(|(_, last)| last.version() < object.version()) {
            known.push(("MODIFIED", object));
        }
    }
    writes.into_values().flat_map(|writes| in_force(of_object(&writes), settled)).collect()
}

fn of_object(writes: &[(&str, &Object)]) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    let mut previous: Option<&Object> = None;
    for &(verb, object) in writes {
        // To delete an object and make it again is one way to edit it.
        edits.pop_if(|last| last.action == Action::Deleted);
        let is_new = verb == "ADDED" || is_as_created(object);
        match previous {
            _ if verb == "DELETED" => edits.push(Edit::new(Action::Deleted, object.clone())),
            None if is_new => edits.push(Edit::new(Action::Created, object.clone())),
            Some(before) if before.content() == object.content() => {
                let made = edits.last_mut().filter(|last| last.action == Action::Created);
                made.filter(|_| verb == "ADDED")
                    .into_iter()
                    .for_each(|made| made.noticed = object.created());
            }
            before => edits.push(Edit {
                before: before.cloned(),
                ..Edit::new(Action::Edited, object.clone())
            }),
        }
        previous = Some(object);
    }
    edits
}

/// The generation counts the changes of the spec, though a Service has none.
fn is_as_created(object: &Object) -> bool {
    let has_only_spec = object.content().as_object().is_some_and(|parts| parts.len() <= 1);
    object.metadata()["generation"] == 1
        && !object.kind.is_only_labelled()
        && (has_only_spec || object.written() == object.created())
}

/// Drops each edit that a later one undid, and marks that later one.
fn in_force(edits: Vec<Edit>, settled: f64) -> Vec<Edit> {
    // The outer `None` is a state that is not known, and the inner one an absent object.
    let before = |edit: &Edit| match edit.action {
        Action::Created => Some(None),
        Action::Edited => Some(Some(edit.before.as_ref()?.content())),
        Action::Deleted => Some(Some(edit.object.content())),
    };
    let (mut kept, mut past): (Vec<Edit>, Vec<Edit>) = Default::default();
    for mut edit in edits {
        let after = Some((edit.action != Action::Deleted).then(|| edit.object.content()));
        // A mistake that is made again after its repair puts back a state too, but is no rollback.
        let undone = kept.iter().position(|earlier| !earlier.restores && before(earlier) == after);
        // To delete an object that has been edited since it was made is no rollback.
        let is_settled =
            |one: &Edit| one.action == Action::Created && one.object.created() < Some(settled);
        edit.restores = undone.is_some_and(|at| !is_settled(&kept[at]))
            && (edit.action != Action::Deleted || kept.len() == 1);
        // A rollback is kept even so, since it marks the end of an earlier failure.
        let from = if edit.action == Action::Deleted { 0 } else { undone.unwrap_or(kept.len()) };
        let rollbacks: Vec<Edit> = kept.drain(from..).filter(|earlier| earlier.restores).collect();
        past.extend(rollbacks);
        kept.push(edit);
    }
    past.extend(kept);
    past
}
