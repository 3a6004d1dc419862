//! The built command on its own, with no Envoy.

mod budgets;
mod cluster;
mod diff;
mod documented;
mod generated;
mod manifest;
mod module;
mod references;
mod refusals;
mod serve;
mod snapshot;
mod sources;
mod trace;

use xdscope_test_support::command as run;
