//! What two replicas are bound to differ in: each one's own address and name.

use std::borrow::Cow;

use crate::proxy::Proxy;

/// Pairs of texts that mean "this proxy" in A and in B. The default has none.
#[derive(Default)]
pub struct Identities {
    /// These may stand inside a longer text, as in the listener name `10.0.0.7_8080`.
    addresses: Vec<[String; 2]>,
    /// These count only as a whole text, since a pod may be named like a part of a host name.
    names: Vec<[String; 2]>,
}

impl Identities {
    pub(super) fn of(a: &Proxy, b: &Proxy) -> Self {
        let pairs = |own: fn(&Proxy) -> Vec<String>| {
            let pairs = own(a).into_iter().zip(own(b));
            pairs
                .filter(|(a, b)| a != b && !a.is_empty() && !b.is_empty())
                .map(Into::into)
                .collect()
        };
        Self { addresses: pairs(own_addresses), names: pairs(own_names) }
    }

    /// What the other proxy has where this one has `text`. The exchange goes both ways, because
    /// each pod of a headless service has a listener for every pod but itself.
    pub(super) fn mirrored<'a>(&'a self, text: &'a str) -> Cow<'a, str> {
        if let Some(name) = counterpart(&self.names, text) {
            return name.into();
        }
        if !self.addresses.iter().flatten().any(|address| text.contains(address)) {
            return text.into();
        }
        let is_ipv4 = |c: char| c.is_ascii_digit() || c == '.';
        let is_ipv6 = |c: char| c.is_ascii_hexdigit() || c == ':';
        self.exchange(&self.exchange(text, is_ipv4), is_ipv6).into()
    }

    /// Only a whole run of an address's characters is one, so 10.0.0.1 is not found in 10.0.0.17.
    fn exchange(&self, text: &str, is_part: fn(char) -> bool) -> String {
        let pieces = text.split_inclusive(|c| !is_part(c)).flat_map(|piece| {
            let (run, rest) = piece.split_at(piece.trim_end_matches(|c| !is_part(c)).len());
            [counterpart(&self.addresses, run).unwrap_or(run), rest]
        });
        pieces.collect()
    }
}

fn counterpart<'a>(pairs: &'a [[String; 2]], text: &str) -> Option<&'a str> {
    pairs
        .iter()
        .find_map(|[a, b]| (text == a).then_some(b.as_str()).or((text == b).then_some(a.as_str())))
}

/// A pod has one address of each family.
fn own_addresses(proxy: &Proxy) -> Vec<String> {
    let metadata = proxy.index().bootstrap().get("node").get("metadata").object();
    let listed = metadata.members().find(|(key, _)| *key == "INSTANCE_IPS");
    let listed = listed.map(|(_, addresses)| addresses.text()).unwrap_or_default();
    let all = || proxy.istio_node().map(|node| node.ip).into_iter().chain(listed.split(','));
    let first_with = |mark| all().find(|address| address.contains(mark)).unwrap_or_default();
    vec![first_with('.').to_owned(), first_with(':').to_owned()]
}

fn own_names(proxy: &Proxy) -> Vec<String> {
    let mut names = vec![proxy.node_name().unwrap_or_default().to_owned()];
    if let Some(node) = proxy.istio_node() {
        names.extend([node.name.to_owned(), format!("{}.{}", node.name, node.namespace)]);
    }
    names
}
