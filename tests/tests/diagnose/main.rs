//! `xdscope diagnose`, against real Envoys and against what they leave in files.

mod archives;
mod bad_input;
mod channels;
mod config;
mod logs;
mod partial;
mod pods;
mod rejections;
mod report;
mod saved;
mod sources;
mod traffic;
