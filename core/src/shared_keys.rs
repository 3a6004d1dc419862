//! The keys under which a proxy's VMs share values.
//!
//! A WasmPlugin shares this space with every other WasmPlugin, hence the prefix. Two releases
//! overlap during an upgrade, so a release that changes a value's format must give it a new key.
//! The recorders' mailboxes are here too, under `xdscope.rows.`.

pub const ADMITTED: &str = "xdscope.admitted";
pub const ADMITTED_CALLS: &str = "xdscope.admitted_calls";
pub const ADMITTED_FAILURES: &str = "xdscope.admitted_failures";
pub const CLAIMS: &str = "xdscope.claims";
pub const FAILING_CLUSTERS: &str = "xdscope.failing_clusters";
pub const HISTORY: &str = "xdscope.history";
pub const LEASE: &str = "xdscope.lease";
pub const LISTENERS: &str = "xdscope.listeners";
pub const LISTENERS_VERIFIED: &str = "xdscope.listeners_verified";
pub const MEMORY: &str = "xdscope.memory";
pub const SETTINGS_LOGGED: &str = "xdscope.settings_logged";
pub const VM_COUNT: &str = "xdscope.vm_count";
