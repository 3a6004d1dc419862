//! `xdscope diagnose`, against real Envoys and against what they leave in files.

mod channels;
mod config;
mod mutations;
mod plain_envoy;
mod pods;
mod rejections;
mod report;
mod traffic;
