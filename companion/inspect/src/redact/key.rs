//! The key that a snapshot's hashes are made with. Without it, a short secret cannot be found by
//! hashing guesses. With it, `diff` can still tell whether two values are equal.

use std::io::{ErrorKind, Write as _};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context as _, Result, anyhow};
use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use ring::hmac;

use super::hidden::{self, PREFIX};
use crate::formats::json::camel_case;

/// Names another file for the key, such as one that a team shares.
const KEY_VARIABLE: &str = "XDSCOPE_SNAPSHOT_KEY_FILE";

pub struct Key {
    secret: hmac::Key,
    /// Tells which key made a hash, and nothing about the key.
    id: String,
}

impl Key {
    pub fn new(secret: &[u8]) -> Self {
        let secret = hmac::Key::new(hmac::HMAC_SHA256, secret);
        let id = URL_SAFE_NO_PAD.encode(&hmac::sign(&secret, b"id").as_ref()[..6]);
        Self { secret, id }
    }

    /// A value that is hidden already stays as it is.
    pub fn hide(&self, text: &str) -> String {
        if hidden::is_hidden(text) {
            return text.to_owned();
        }
        let hash = hmac::sign(&self.secret, &[b"value:", text.as_bytes()].concat());
        format!("{PREFIX}{}:{}", self.id, URL_SAFE_NO_PAD.encode(&hash.as_ref()[..15]))
    }

    /// The key of a map. Both spellings give one hash, in case it is a field that is not known.
    pub fn hide_key(&self, key: &str) -> String {
        if hidden::is_hidden(key) { key.to_owned() } else { self.hide(&camel_case(key)) }
    }

    /// The user's key, if it is the one that made the hashes in `text`.
    pub fn that_hid(text: &str) -> Option<&'static Self> {
        static OWN: LazyLock<Option<Key>> = LazyLock::new(|| Key::read().ok().flatten());
        OWN.as_ref().filter(|key| hidden::key_id(text) == Some(&key.id))
    }

    pub fn path() -> Result<PathBuf> {
        let given = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let folder =
            || given("XDG_CONFIG_HOME").or_else(|| Some(std::env::home_dir()?.join(".config")));
        (given(KEY_VARIABLE).or_else(|| Some(folder()?.join("xdscope/snapshot.key")))).with_context(
            || {
                format!(
                    "there is no home folder for the snapshot key; set {KEY_VARIABLE} to a file"
                )
            },
        )
    }

    /// The user's key, which is made on first use.
    pub fn read_or_make() -> Result<Self> {
        if let Some(key) = Self::read()? {
            return Ok(key);
        }
        let path = Self::path()?;
        let secret: [u8; 32] = ring::rand::generate(&ring::rand::SystemRandom::new())
            .map_err(|_| anyhow!("the system gave no random numbers for the snapshot key"))?
            .expose();
        let make = || -> std::io::Result<()> {
            let folder = std::path::absolute(&path)?.with_file_name("");
            std::fs::create_dir_all(&folder)?;
            // Only its owner can read such a file. If another run was quicker, that key stands.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(file, "{}", STANDARD.encode(secret))?;
            match file.persist_noclobber(&path) {
                Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => {
                    Err(failure.error)
                }
                _ => Ok(()),
            }
        };
        let advice = format!("set {KEY_VARIABLE} to a file that you can write");
        make().with_context(|| format!("cannot make the key {}; {advice}", path.display()))?;
        Self::read()?.with_context(|| format!("the key {} is gone; {advice}", path.display()))
    }

    fn read() -> Result<Option<Self>> {
        let path = Self::path()?;
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.with_context(|| {
                format!("cannot read the key {}; check its permissions", path.display())
            })?,
        };
        let text = xdscope_console::text::to_utf8(&bytes);
        let secret = STANDARD.decode(text.trim_ascii()).ok().filter(|secret| secret.len() == 32);
        let secret = secret.with_context(|| {
            format!(
                "{} is not a snapshot key; restore it, or delete it to get a new one",
                path.display()
            )
        })?;
        Ok(Some(Self::new(&secret)))
    }
}
