//! What an edit has cut off: the pods of a Service, or the VirtualServices of a Gateway.
//!
//! Both leave valid config, so every proxy would seem current. A Service may have no pod in this
//! cluster on purpose, and a shared Gateway may have had a stray route for months. So only what
//! the version before the edit still reached counts, unless that version cannot be read.

use serde_json::Value;
use xdscope_inspect::fetch::Kubectl;
use xdscope_inspect::formats::json::tree::{items, text};

use super::binding;
use super::edit::{ANSWER_WITHIN, Edit};

pub fn pods(edit: &Edit, context: Option<&str>) -> Option<String> {
    let selects_any = |service: &Value| {
        let labels = service["spec"]["selector"].as_object()?.iter();
        let labels: Vec<_> = labels.map(|(key, value)| format!("{key}={}", text(value))).collect();
        let (selector, place) =
            (format!("--selector={}", labels.join(",")), &edit.object.namespace);
        let kinds = "pods,workloadentries.networking.istio.io";
        Some(!get(&["-oname", "-n", place, &selector, kinds], context)?.trim_ascii().is_empty())
    };
    if selects_any(&edit.stored)? {
        return None;
    }
    let before = version_before(edit, "/api/v1", "services", context);
    let complaint = "selects no pod, so every call to it fails; correct its selector";
    before.is_none_or(|it| selects_any(&it) == Some(true)).then(|| complaint.to_owned())
}

pub fn routes(edit: &Edit, context: Option<&str>) -> Option<String> {
    let printed = get(&["-ojson", "-A", "virtualservices.networking.istio.io"], context)?;
    let all: Value = serde_json::from_slice(&printed).ok()?;
    let own = (edit.object.namespace.as_str(), edit.object.name.as_str());
    let bound = items(&all["items"]).filter(|it| binding::gateways_of(it).any(|one| one == own));
    let mut unserved = bound.filter(|route| !binding::serves(&edit.stored, route)).peekable();
    unserved.peek()?;
    let api = format!("/apis/{}", text(&edit.stored["apiVersion"]));
    let before = version_before(edit, &api, "gateways", context);
    let lost =
        unserved.find(|route| before.as_ref().is_none_or(|it| binding::serves(it, route)))?;
    let [name, home] = ["name", "namespace"].map(|key| text(&lost["metadata"][key]));
    Some(format!(
        "has no server left for VirtualService {name}.{home}; correct its servers, or unbind that"
    ))
}

/// It is null for an object that the edit made, and `None` once etcd has forgotten it.
fn version_before(edit: &Edit, api: &str, plural: &str, context: Option<&str>) -> Option<Value> {
    let (name, namespace) = (&edit.object.name, &edit.object.namespace);
    let version = edit.resource_version.checked_sub(1)?;
    let path = format!(
        "{api}/namespaces/{namespace}/{plural}?fieldSelector=metadata.name%3D{name}\
         &resourceVersion={version}&resourceVersionMatch=Exact"
    );
    let list: Value = serde_json::from_slice(&get(&["--raw", &path], context)?).ok()?;
    Some(list["items"][0].clone())
}

fn get(arguments: &[&str], context: Option<&str>) -> Option<Vec<u8>> {
    let kubectl = Kubectl { namespace: None, context, timeout: ANSWER_WITHIN, advice: "" };
    kubectl.run(&[&["get"], arguments].concat()).ok()
}
