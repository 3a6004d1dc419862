//! Limits on the modules, which every proxy compiles. docs/performance.md says what they cost there.
//!
//! When one of these fails, make the code smaller, or move it into the command. Raise a budget only
//! with the figures of `make bench ARGS="memory startup"` from before and after.

use std::collections::BTreeSet;

use anyhow::Result;
use wasmparser::{FunctionBody, Operator, Parser, Payload};
use xdscope::deploy::module;

use crate::run::xdscope;

const MODULE_BYTES: usize = 437_000;
/// Envoy keeps a copy of it for each filter chain, draining ones too.
const RECORDER_BYTES: usize = 6_000;
const FUNCTION_BYTES: usize = 5_500;
/// V8 compiles this many functions at once, the largest first, and their sum sets its peak memory.
const COMPILER_THREADS: usize = 16;
const LARGEST_FUNCTIONS_BYTES: usize = 40_000;
/// V8 inlines a function that is called directly, so only tiny ones may be.
const DIRECT_CALLEE_BYTES: usize = 64;
/// What Kubernetes stores in one ConfigMap or Secret, and so in one Helm release.
const OBJECT_BYTES: usize = 1 << 20;

/// The module's own functions, and the index of the first of them, which follows the imports.
fn functions(module: &[u8]) -> Result<(Vec<FunctionBody<'_>>, usize)> {
    let (mut bodies, mut imports) = (Vec::new(), 0);
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(section) => imports = section.into_imports().count(),
            Payload::CodeSectionEntry(body) => bodies.push(body),
            _ => {}
        }
    }
    Ok((bodies, imports))
}

#[test]
fn each_module_stays_within_its_budget() {
    assert!(module::BYTES.len() <= MODULE_BYTES, "{} bytes", module::BYTES.len());
    assert!(module::RECORDER.len() <= RECORDER_BYTES, "{} bytes", module::RECORDER.len());
}

#[test]
fn the_largest_functions_stay_within_their_budget() -> Result<()> {
    let mut sizes: Vec<usize> =
        functions(module::BYTES)?.0.iter().map(|body| body.as_bytes().len()).collect();
    sizes.sort_by_key(|size| std::cmp::Reverse(*size));
    let largest = &sizes[..COMPILER_THREADS];
    assert!(largest[0] <= FUNCTION_BYTES, "{largest:?}");
    assert!(largest.iter().sum::<usize>() <= LARGEST_FUNCTIONS_BYTES, "{largest:?}");
    Ok(())
}

#[test]
fn v8_can_inline_only_tiny_functions() -> Result<()> {
    let (bodies, first_index) = functions(module::BYTES)?;
    let mut callees = BTreeSet::new();
    for body in &bodies {
        for operator in body.get_operators_reader()? {
            if let Operator::Call { function_index } = operator? {
                callees.extend((function_index as usize).checked_sub(first_index));
            }
        }
    }
    let largest = callees.iter().map(|callee| bodies[*callee].as_bytes().len()).max();
    assert!(largest <= Some(DIRECT_CALLEE_BYTES), "{largest:?} bytes");
    Ok(())
}

#[test]
fn the_recorder_makes_no_call_through_a_table() -> Result<()> {
    for body in functions(module::RECORDER)?.0 {
        for operator in body.get_operators_reader()? {
            assert!(!matches!(operator?, Operator::CallIndirect { .. }));
        }
    }
    Ok(())
}

#[test]
fn all_three_extension_resources_fit_inline_in_one_kubernetes_object() -> Result<()> {
    let printed = xdscope("extension")?;
    assert_eq!(printed.matches("inline_bytes").count(), 3);
    assert!(printed.len() < OBJECT_BYTES, "{} bytes", printed.len());
    Ok(())
}
