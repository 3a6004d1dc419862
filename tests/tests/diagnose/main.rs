//! `xdscope diagnose`, against real Envoys and against what they leave in files.

mod channels;
mod config;
mod pods;
mod rejections;
mod report;
mod traffic;
