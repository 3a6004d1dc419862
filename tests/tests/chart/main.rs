//! What `xdscope chart` writes, rendered by a real Helm (`$HELM`).

mod equality;
mod folder;
mod helm;
mod refusals;
