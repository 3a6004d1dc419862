//! What `egctl config envoy-proxy` prints: a dump or one section of it, for each pod, under the
//! pod's namespace and name.

use super::json::Json;

/// Each pod's name and document. It is empty for any other JSON.
pub fn unwrap(output: Json<'_>) -> Vec<(String, Json<'_>)> {
    let mut documents = Vec::new();
    for (_, pods) in output.object().members() {
        for (pod, document) in pods.object().members() {
            let is_section = document.get("@type").text().ends_with("ConfigDump");
            if is_section || document.get("configs").is_array() {
                documents.push((pod.to_owned(), document));
            }
        }
    }
    documents
}
