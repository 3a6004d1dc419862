//! Fingerprints of the config as a whole, and of what each Istio object became. They are no verdict
//! on one proxy: the drift alert compares replicas, and `xdscope wait` follows an edit.

use super::check::{Check, CheckId, Export, Judge};
use crate::coverage::Document;
use crate::metrics::catalog::{CONFIG_FINGERPRINT, OBJECT_CHANGED, OBJECT_FINGERPRINT};

pub static CHECK: Check = Check {
    id: CheckId::new("fingerprints"),
    needs: &[Document::Listeners, Document::Routes, Document::Clusters],
    searches: &[],
    export: Some(Export {
        metrics: &[&CONFIG_FINGERPRINT, &OBJECT_FINGERPRINT, &OBJECT_CHANGED],
        judge: Judge::Tracked,
    }),
};
