//! Cuts out of the module what the linker had to keep, but which never runs.

use std::collections::BTreeSet;

use anyhow::Result;
use walrus::ir::{Visitor, dfs_in_order};
use walrus::{FunctionId, ImportKind, Module};

use crate::capabilities::{CALLBACKS, HOST_CALLS};

/// What the host looks up whatever the capabilities say.
const ALWAYS_EXPORTED: [&str; 4] =
    ["_initialize", "memory", "proxy_abi_version_0_2_1", "proxy_on_memory_allocate"];

/// The methods of the SDK's traits that its dispatcher calls. The others wrap host calls.
const DISPATCHED_METHODS: [&str; 3] = ["on_", "create_", "get_type"];

pub fn to_what_is_used(module: &mut Module) -> Result<()> {
    keep_only_capabilities(module)?;
    let called = directly_called(module);
    let unused = module.funcs.iter().filter(|function| {
        let name = function.name.as_deref().unwrap_or_default();
        let name = format!("{:#}", rustc_demangle::demangle(name));
        is_default_panic_hook(&name) || (is_sdk_wrapper(&name) && !called.contains(&function.id()))
    });
    for id in unused.map(|function| function.id()).collect::<Vec<_>>() {
        let function = module.funcs.get_mut(id).kind.unwrap_local_mut();
        function.block_mut(function.entry_block()).instrs.clear();
        function.builder_mut().func_body().unreachable();
    }
    walrus::passes::gc::run(module);
    Ok(())
}

/// Leaves only what Envoy can reach, for a module that links no SDK.
pub fn to_its_exports(module: &mut Module) {
    module.customs.remove_raw("target_features");
    walrus::passes::gc::run(module);
}

/// Removes every callback and host call that the capability list leaves out. The SDK links them
/// all, and a WasmPlugin has no way to carry the list.
fn keep_only_capabilities(module: &mut Module) -> Result<()> {
    let wanted = |name: &str| CALLBACKS.contains(&name) || ALWAYS_EXPORTED.contains(&name);
    let exports = module.exports.iter().filter(|export| !wanted(&export.name));
    for export in exports.map(|export| export.id()).collect::<Vec<_>>() {
        module.exports.delete(export);
    }
    let imports = module.imports.iter().filter_map(|import| match import.kind {
        ImportKind::Function(id) if !HOST_CALLS.contains(&import.name.as_str()) => Some(id),
        _ => None,
    });
    for function in imports.collect::<Vec<_>>() {
        module.replace_imported_func(function, |(body, _)| {
            body.unreachable();
        })?;
    }
    Ok(())
}

/// The SDK installs a hook of its own before anything else runs.
fn is_default_panic_hook(name: &str) -> bool {
    name.starts_with("std::panicking::default_hook")
}

/// Whether this is one of the SDK's convenience methods, which the linker keeps because every
/// context's vtable lists them. Only the dispatcher goes through those vtables.
fn is_sdk_wrapper(name: &str) -> bool {
    let method = name.strip_prefix("proxy_wasm::traits::").and_then(|path| path.split_once("::"));
    method
        .is_some_and(|(_, method)| !DISPATCHED_METHODS.iter().any(|kept| method.starts_with(kept)))
}

fn directly_called(module: &Module) -> BTreeSet<FunctionId> {
    struct Callees(BTreeSet<FunctionId>);
    impl Visitor<'_> for Callees {
        fn visit_function_id(&mut self, callee: &FunctionId) {
            self.0.insert(*callee);
        }
    }
    let mut callees = Callees(BTreeSet::new());
    for (_, function) in module.funcs.iter_local() {
        dfs_in_order(&mut callees, function, function.entry_block());
    }
    callees.0
}
