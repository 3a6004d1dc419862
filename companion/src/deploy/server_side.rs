//! Objects that need a server-side apply.
//!
//! A plain `kubectl apply` copies an object into one of its own annotations, and Kubernetes limits
//! those to 256 KiB in all. The module is larger than that.

use serde_json::Value;

const ANNOTATION_LIMIT: usize = 256 * 1024;

/// Has Argo CD apply this object on the server. Flux and Helm need no telling.
pub fn request(object: &mut Value) {
    object["metadata"]["annotations"]["argocd.argoproj.io/sync-options"] =
        "ServerSideApply=true".into();
}

/// Also makes a plain apply refuse this object, however small it is. kubectl carries on after a
/// refusal, so an object that does harm without a larger one must be refused along with that.
pub fn require(object: &mut Value) {
    const PADDING: &str = "This text is long so that only a server-side apply accepts the object. ";
    request(object);
    // A plain apply stores the text twice: as it is, and in the copy.
    let repeats = (ANNOTATION_LIMIT / 2).div_ceil(PADDING.len()) + 1;
    object["metadata"]["annotations"]["xdscope/needs-server-side-apply"] =
        PADDING.repeat(repeats).trim_end().into();
}
