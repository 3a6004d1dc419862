//! How a VirtualService names a Gateway.

/// The namespace and name in `NAME`, `NAMESPACE/NAME` or `NAME.NAMESPACE.svc...`. It is `None` for
/// `mesh`, which stands for the sidecars. `home` is the VirtualService's own namespace.
pub fn parse<'a>(reference: &'a str, home: &'a str) -> Option<(&'a str, &'a str)> {
    let mut labels = reference.split('.');
    match reference.split_once('/') {
        _ if reference == "mesh" => None,
        Some((".", name)) => Some((home, name)),
        None => labels.next().map(|name| (labels.next().unwrap_or(home), name)),
        both => both,
    }
}
