//! Whether a Secret exists, learnt without fetching it.
//!
//! `kubectl get` always fetches an object's annotations, and `kubectl apply` copies a Secret's data
//! into one of those. The API server can also answer with a table that holds nothing of the object,
//! but only `kubectl proxy` lets us ask for that.

use std::io::{BufRead as _, BufReader, Write as _};
use std::os::unix::fs::PermissionsExt as _;
use std::os::unix::net::UnixStream;

use anyhow::{Context as _, Result, bail, ensure};

use super::kubectl::{Kubectl, is_kubernetes_name};

const AS_TABLE: &str = "application/json;as=Table;g=meta.k8s.io;v=v1";

/// `kind` is `Secret` or `ConfigMap`.
pub fn exists(kubectl: &Kubectl<'_>, kind: &str, namespace: &str, name: &str) -> Result<bool> {
    let what = format!("{kind} {name}.{namespace}");
    ensure!(is_kubernetes_name(name) && is_kubernetes_name(namespace), "{what} is no valid name");
    let path = format!("/api/v1/namespaces/{namespace}/{}s/{name}", kind.to_lowercase());
    // Whoever can reach the socket acts with the user's rights, so its folder is private.
    let private = std::fs::Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().permissions(private).tempdir()?;
    let socket = folder.path().join("api");
    let _proxying = kubectl.proxy(&socket).with_context(|| format!("cannot ask about {what}"))?;

    let mut stream = UnixStream::connect(&socket)?;
    stream.set_read_timeout(Some(kubectl.timeout))?;
    let headers = format!("Host: localhost\r\nAccept: {AS_TABLE}\r\n");
    write!(stream, "GET {path}?includeObject=None HTTP/1.0\r\n{headers}\r\n")?;
    let mut status = String::new();
    BufReader::new(stream).read_line(&mut status).context("the API server gave no answer")?;
    match status.split(' ').nth(1) {
        Some("200") => Ok(true),
        Some("404") => Ok(false),
        code => bail!(
            "the API server answered {} when asked whether {what} exists; that takes the right to \
             get it, though nothing of it is fetched",
            code.unwrap_or("nothing")
        ),
    }
}
