//! The counts of active resources. They are no verdict on their own, but the alert on shrunken
//! route tables reads them, and must know when they are out of date.

use super::check::{Check, CheckId, Export, Judge};
use crate::coverage::Document;
use crate::metrics::catalog::{CLUSTERS, LISTENERS, RESOURCES};

pub static CHECK: Check = Check {
    id: CheckId::new("inventory"),
    needs: &[Document::Listeners, Document::Routes, Document::Clusters],
    searches: &[],
    export: Some(Export { metrics: &[&RESOURCES, &CLUSTERS, &LISTENERS], judge: Judge::Tracked }),
};
