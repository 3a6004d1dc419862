//! Runs `diagnose` and reads its JSON.

use std::ffi::OsStr;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use crate::command::{command, stderr};

#[derive(Debug)]
pub struct Report {
    pub status: i32,
    pub json: Value,
    pub stderr: String,
}

impl Report {
    pub fn of(sources: &[impl AsRef<OsStr>]) -> Result<Self> {
        Self::from(command("diagnose -o json --interval 1s").args(sources))
    }

    pub fn from(command: &mut Command) -> Result<Self> {
        let output = command.output()?;
        let json = serde_json::from_slice(&output.stdout).with_context(|| stderr(&output))?;
        Ok(Self { status: output.status.code().context("killed")?, json, stderr: stderr(&output) })
    }

    /// Of a file with these contents.
    pub fn of_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        let file = tempfile::NamedTempFile::with_prefix("saved")?;
        std::fs::write(&file, bytes)?;
        Self::of(&[file.path()])
    }

    /// Of a folder with these files.
    pub fn of_files(files: &[(&str, &str)]) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        files.iter().try_for_each(|(name, text)| std::fs::write(folder.path().join(name), text))?;
        Self::of(&[folder.path()])
    }

    pub fn proxy(&self) -> &Value {
        &self.json["proxies"][0]
    }

    pub fn proxies(&self) -> usize {
        self.json["proxies"].as_array().map_or(0, Vec::len)
    }

    pub fn check(&self, id: &str) -> &Value {
        let mut checks = self.proxy()["checks"].as_array().into_iter().flatten();
        checks.find(|check| check["id"] == id).unwrap_or(&Value::Null)
    }

    pub fn message(&self, id: &str) -> &str {
        self.check(id)["message"].as_str().unwrap_or_default()
    }

    pub fn problem(&self) -> &Value {
        &self.proxy()["conclusion"]["problem"]
    }

    /// Each expectation is a check's id, its verdict, and then all of its subjects if any are given.
    pub fn shows(&self, expectations: &[&str]) -> Result<()> {
        for expectation in expectations {
            let words: Vec<&str> = expectation.split(' ').collect();
            let check = self.check(words[0]);
            ensure!(
                check["verdict"] == words[1]
                    && (words.len() == 2 || check["subjects"] == Value::from(&words[2..])),
                "expected {expectation}, but it is {check}\n{}",
                self.stderr
            );
        }
        Ok(())
    }
}
