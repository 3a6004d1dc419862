//! Stops V8 from inlining, by making calls go through the module's function table.
//!
//! Envoy has V8 optimise every function at load, on up to 16 threads at once, and its allocator
//! keeps what the compiler frees. V8 first grows each function to several times its size by
//! inlining, which more than doubles that memory. It cannot see the target of a call through a
//! table, and such a call takes only a few instructions more.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result};
use walrus::ir::{CallIndirect, Const, Instr, InstrSeq, Value, VisitorMut, dfs_pre_order_mut};
use walrus::{ConstExpr, ElementItems, ElementKind, FunctionId, Module, TableId, TypeId};

/// A function with fewer instructions is cheaper inlined than called.
const SMALLEST_ROUTED: u64 = 8;

pub fn route_through_table(module: &mut Module) -> Result<()> {
    let table = module.tables.main_function_table()?.context("the module has no function table")?;
    let first_slot = i32::try_from(module.tables.get(table).initial)?;
    let routed: Vec<(FunctionId, TypeId)> = (module.funcs.iter_local())
        .filter(|(_, function)| function.size() >= SMALLEST_ROUTED)
        .map(|(id, function)| (id, function.ty()))
        .collect();

    let slots = routed.iter().zip(first_slot..).map(|((id, ty), slot)| (*id, (slot, *ty)));
    let mut router = Router { table, slots: slots.collect() };
    for (_, function) in module.funcs.iter_local_mut() {
        dfs_pre_order_mut(&mut router, function, function.entry_block());
    }

    let segment = module.elements.add(
        ElementKind::Active { table, offset: ConstExpr::Value(Value::I32(first_slot)) },
        ElementItems::Functions(routed.iter().map(|(id, _)| *id).collect()),
    );
    let table = module.tables.get_mut(table);
    table.elem_segments.insert(segment);
    table.initial += routed.len() as u64;
    // With a table that cannot grow, V8 needs no bounds check for a constant slot.
    table.maximum = Some(table.initial);
    Ok(())
}

struct Router {
    table: TableId,
    slots: BTreeMap<FunctionId, (i32, TypeId)>,
}

impl VisitorMut for Router {
    fn start_instr_seq_mut(&mut self, block: &mut InstrSeq) {
        for (instruction, location) in std::mem::take(&mut block.instrs) {
            if let Instr::Call(call) = &instruction
                && let Some(&(slot, ty)) = self.slots.get(&call.func)
            {
                block.instrs.push((Const { value: Value::I32(slot) }.into(), location));
                block.instrs.push((CallIndirect { ty, table: self.table }.into(), location));
            } else {
                block.instrs.push((instruction, location));
            }
        }
    }
}
