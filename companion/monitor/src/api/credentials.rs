//! Who is asking. No flag takes a secret, because other users can read a command line.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use xdscope_console::text;

use super::address::Address;

const TOKEN_VARIABLE: &str = "XDSCOPE_PROMETHEUS_TOKEN";
const PASSWORD_VARIABLE: &str = "XDSCOPE_PROMETHEUS_PASSWORD";
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(clap::Args, Clone)]
pub struct CredentialArgs {
    /// A file that holds a bearer token [default: $XDSCOPE_PROMETHEUS_TOKEN]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["user", "password_file"])]
    token_file: Option<PathBuf>,
    /// The user, for basic authentication
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// A file that holds the user's password [default: $XDSCOPE_PROMETHEUS_PASSWORD]
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// The tenant, for Mimir, Cortex or Thanos
    #[arg(long, value_name = "ID")]
    tenant: Option<String>,
    /// The header that names the tenant
    #[arg(long, value_name = "NAME", default_value = "X-Scope-OrgID")]
    tenant_header: HeaderName,
}

#[derive(Default)]
pub struct Credentials {
    pub headers: HeaderMap,
    secrets: Vec<String>,
}

impl Credentials {
    pub fn load(args: &CredentialArgs, address: &Address) -> Result<Self> {
        let mut credentials = Self::default();
        let user = args.user.as_ref().or(address.user.as_ref());
        if let Some(user) = user.filter(|_| args.token_file.is_none()) {
            credentials.log_in(user, args.password_file.as_deref(), address)?;
        } else if args.password_file.is_some() {
            bail!("--password-file has no user to go with it; add --user");
        } else if let Some(token) =
            secret(args.token_file.as_deref(), "--token-file", TOKEN_VARIABLE)?
        {
            let token = token.trim();
            credentials.authorize("Bearer", token.strip_prefix("Bearer ").unwrap_or(token))?;
        }
        if let Some(tenant) = &args.tenant {
            let value = HeaderValue::from_str(tenant).map_err(|_| {
                anyhow!("--tenant {tenant:?} cannot be sent; give one line of text")
            })?;
            credentials.headers.insert(&args.tenant_header, value);
        }
        Ok(credentials)
    }

    fn log_in(&mut self, user: &str, file: Option<&Path>, address: &Address) -> Result<()> {
        ensure!(
            !user.contains(':'),
            "--user has a colon; give only the name, and the password in --password-file or \
             ${PASSWORD_VARIABLE}"
        );
        let in_url = address.password.clone().filter(|_| file.is_none());
        let password = match in_url {
            Some(password) => Some(password),
            None => secret(file, "--password-file", PASSWORD_VARIABLE)?,
        };
        let Some(password) = password else {
            bail!("the user has no password; give --password-file, or set ${PASSWORD_VARIABLE}");
        };
        self.authorize("Basic", &BASE64_STANDARD.encode(format!("{user}:{password}")))?;
        self.secrets.push(password);
        Ok(())
    }

    fn authorize(&mut self, scheme: &str, secret: &str) -> Result<()> {
        let mut value = HeaderValue::from_str(&format!("{scheme} {secret}"))
            .map_err(|_| anyhow!("the token is not one line of text; give the token alone"))?;
        value.set_sensitive(true);
        self.headers.insert(AUTHORIZATION, value);
        self.secrets.push(secret.to_owned());
        Ok(())
    }

    /// A server may quote the request in its complaint.
    pub fn hide_in(&self, text: &str) -> String {
        let secrets = self.secrets.iter().filter(|secret| !secret.is_empty());
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
    }
}

/// The file's text without its line ending, or else the variable's.
fn secret(file: Option<&Path>, flag: &str, variable: &str) -> Result<Option<String>> {
    let text = match file {
        Some(file) => read_text(file, flag)?,
        None => std::env::var(variable).unwrap_or_default(),
    };
    let secret = Some(text.trim_end_matches(['\r', '\n'])).filter(|secret| !secret.is_empty());
    ensure!(secret.is_some() || file.is_none(), "the file after {flag} is empty; check the path");
    Ok(secret.map(str::to_owned))
}

/// No error quotes the path, since a secret may have been given in its place.
pub fn read_text(path: &Path, flag: &str) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| anyhow!("cannot read the file after {flag}: {error}; check the path"))?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "the file after {flag} is over 1 MiB; check the path"
    );
    Ok(String::from_utf8_lossy(&text::to_utf8(&bytes)).into_owned())
}
