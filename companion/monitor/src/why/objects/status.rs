//! What an object's own status says is wrong with it.

use super::object::{Object, values_at};
use crate::conditions;

pub fn complaint(object: &Object) -> Option<String> {
    let status = &object.json["status"];
    let states = values_at(&status["containerStatuses"], "state");
    let mut stopped = states.iter().filter_map(|one| one.get("waiting").or(one.get("terminated")));
    match stopped.next() {
        Some(state) => Some(format!("a container is not running{}", conditions::reason(state))),
        None => conditions::complaint(values_at(status, "conditions")),
    }
}
