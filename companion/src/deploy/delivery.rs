//! Where a proxy gets the module from.

use anyhow::{Context as _, Result, bail, ensure};

use super::image::{self, Image};
use super::module::{BYTES, sha256};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// Inside the config itself.
    Inline,
    File(String),
    /// Istio's agent downloads it. For an image, `sha256` is the digest of its manifest.
    Download {
        url: String,
        sha256: String,
    },
}

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Module")]
pub struct DeliveryArgs {
    /// Where Istio's agent downloads the module: http://, https:// or oci://
    #[arg(long, value_name = "URL", conflicts_with = "module_file")]
    pub module_url: Option<String>,
    /// The module's path, as the proxy sees it
    #[arg(long, value_name = "PATH")]
    pub module_file: Option<String>,
}

impl DeliveryArgs {
    pub fn resolve(&self) -> Result<Delivery> {
        match (&self.module_url, &self.module_file) {
            (Some(url), _) => Delivery::download(url).with_context(|| "--module-url"),
            (None, Some(path)) => Delivery::file(path),
            (None, None) => Ok(Delivery::Inline),
        }
    }
}

impl Delivery {
    pub fn file(path: &str) -> Result<Self> {
        let is_file = !path.is_empty() && !path.ends_with('/') && !path.contains(char::is_control);
        ensure!(
            is_file,
            "--module-file {path:?} is not a file's path; give one such as /etc/xdscope/xdscope.wasm"
        );
        ensure!(
            !path.contains("://"),
            "--module-file {path:?} is a URL; use --module-url for that"
        );
        Ok(Self::File(path.to_owned()))
    }

    fn download(url: &str) -> Result<Self> {
        let authority = url.split('/').nth(2).unwrap_or_default();
        ensure!(
            !authority.contains('@'),
            "the URL holds credentials, which every proxy's config dump would show; remove them"
        );
        let sha256 = match url.split_once("://") {
            Some(("oci", _)) => {
                let digest = Image::of(BYTES)?.digest();
                image::parse_reference(url, &digest)?;
                digest
            }
            Some(("http" | "https", _)) => {
                check_http_url(url)?;
                sha256(BYTES)
            }
            _ => bail!(
                "{url:?} must start with http://, https:// or oci://; for a path use --module-file"
            ),
        };
        Ok(Self::Download { url: url.to_owned(), sha256 })
    }
}

/// Stricter than a browser, because Go's parser is.
fn check_http_url(url: &str) -> Result<()> {
    let odd = url.chars().find(|c| !c.is_ascii_graphic() || "\"<>\\^`{|}".contains(*c));
    if let Some(odd) = odd {
        bail!("{url:?} holds {odd:?}, which Istio would reject; percent-encode it");
    }
    let is_escape =
        |rest: &str| rest.get(..2).is_some_and(|d| d.bytes().all(|b| b.is_ascii_hexdigit()));
    ensure!(
        url.split('%').skip(1).all(is_escape),
        "{url:?} has a % that starts no escape; write it as %25"
    );
    let has_host = url.split('/').nth(2).is_some_and(|host| !host.is_empty());
    match url::Url::parse(url) {
        Ok(_) if has_host => Ok(()),
        Ok(_) => bail!("{url:?} has no host; write it like https://files.example.com/xdscope.wasm"),
        Err(error) => bail!(
            "{url:?} is not a URL ({error}); write it like https://files.example.com/xdscope.wasm"
        ),
    }
}
