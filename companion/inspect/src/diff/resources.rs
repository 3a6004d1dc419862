//! Finds each resource's counterpart on the other side, kind by kind.

use xdscope_core::coverage::Document;

use super::change::{Change, Comparison, Presence};
use super::endpoints;
use super::fields::{compare_hidden_too, is_change};
use super::identities::Identities;
use super::side::{Shelf, Side};
use crate::judge::held_back::HeldBack;
use crate::judge::secrets::Uptake;
use crate::proxy::Proxy;
use crate::proxy::index::{Resource, ResourceKind, ResourceState};
use crate::wording::listing;

const INCOMPARABLE_SHOWN: usize = 5;

/// In the order in which a request meets them.
const KINDS: [ResourceKind; 7] = [
    ResourceKind::Bootstrap,
    ResourceKind::Listener,
    ResourceKind::Extension,
    ResourceKind::RouteConfig,
    ResourceKind::Cluster,
    ResourceKind::Endpoints,
    ResourceKind::Secret,
];

pub fn compare(a: &Proxy, b: &Proxy) -> Comparison {
    let sides = [Side { letter: 'A', proxy: a }, Side { letter: 'B', proxy: b }];
    let identities = Identities::of(a, b);
    let (mut compared, mut changes, mut notes) = (Vec::new(), Vec::new(), releases(a, b));
    let mut incomparable = Vec::new();
    for kind in KINDS {
        let blind: Vec<char> =
            sides.iter().filter(|side| !side.shows(kind)).map(|side| side.letter).collect();
        match (blind.as_slice(), kind) {
            ([], ResourceKind::Endpoints) => {
                compared.push((kind, endpoints::compare(&sides[0], &sides[1], &mut changes)));
            }
            ([], _) => {
                let shelves = sides.each_ref().map(|side| side.shelf(kind));
                compared.push((
                    kind,
                    compare_shelves(kind, shelves, &identities, &mut changes, &mut incomparable),
                ));
            }
            ([letter], _) => {
                notes.push(format!("not compared: {}, which {letter} lacks", kind.plural()));
            }
            _ => {}
        }
    }
    if !incomparable.is_empty() {
        let fields = listing::first(&incomparable, INCOMPARABLE_SHOWN);
        notes.push(format!("not comparable without the key that hid them in a snapshot: {fields}"));
    }
    let lacks_a_cluster = |presence| {
        changes
            .iter()
            .any(|change| change.kind == ResourceKind::Cluster && change.presence == presence)
    };
    for (Side { letter, proxy, .. }, absence) in
        sides.iter().zip([Presence::OnlyInB, Presence::OnlyInA])
    {
        if !proxy.has_whole(Document::Clusters) && lacks_a_cluster(absence) {
            notes.push(format!("{letter} is no whole dump, so its proxy may have more clusters"));
        }
    }
    Comparison { sources: [a.label.clone(), b.label.clone()], compared, changes, notes }
}

/// Different releases are no difference in config, but they explain many.
fn releases(a: &Proxy, b: &Proxy) -> Vec<String> {
    let Some((a, b)) = a.node().zip(b.node()) else {
        return Vec::new();
    };
    [("Istio", &a.istio_version, &b.istio_version), ("Envoy", &a.envoy_version, &b.envoy_version)]
        .into_iter()
        .filter(|(_, a, b)| a != b && !a.is_empty() && !b.is_empty())
        .map(|(product, a, b)| format!("A runs {product} {a}, and B runs {b}"))
        .collect()
}

/// Returns how many resources there are on the two sides together.
fn compare_shelves(
    kind: ResourceKind,
    [a, mut b]: [Shelf<'_>; 2],
    identities: &Identities,
    changes: &mut Vec<Change>,
    incomparable: &mut Vec<String>,
) -> usize {
    let mut unmatched = std::mem::take(&mut b.serving);
    let mut count = 0;
    let mut add = |name: &str, versions: [Option<Resource<'_>>; 2]| {
        let presence = match &versions {
            [Some(only), None] if is_beyond(&b, only) => return,
            [None, Some(only)] if is_beyond(&a, only) => return,
            [_, None] => Presence::OnlyInA,
            [None, _] => Presence::OnlyInB,
            _ => Presence::InBoth,
        };
        count += 1;
        let bodies = versions.map(|version| version.map(|one| one.body).unwrap_or_default());
        let edit = compare_hidden_too(kind, bodies, identities).unwrap_or_default();
        // A dump shows the certificate that was sent, so equal dumps may hide that one refused it.
        let only_one_refused = matches!(
            (a.uptake.get(name), b.uptake.get(name)),
            (Some(Uptake::Refused(_)), Some(Uptake::Taken))
                | (Some(Uptake::Taken), Some(Uptake::Refused(_)))
        );
        incomparable.extend(edit.incomparable.iter().map(|path| format!("{name} {path}")));
        if is_change(&edit, bodies) || only_one_refused {
            let remark = held_back('A', &a, name).or_else(|| held_back('B', &b, name));
            changes.push(Change { kind, name: name.to_owned(), presence, remark, edit });
        }
    };
    for (name, resource) in &a.serving {
        let counterpart = unmatched.remove(name.as_ref()).or_else(|| {
            let mirrored = identities.mirrored(name);
            (!a.serving.contains_key(&*mirrored)).then(|| unmatched.remove(&*mirrored))?
        });
        add(name, [Some(*resource), counterpart]);
    }
    for (name, resource) in &unmatched {
        add(name, [None, Some(*resource)]);
    }
    count
}

/// Whether the shelf would not list the resource even if its proxy had it.
fn is_beyond(shelf: &Shelf<'_>, resource: &Resource<'_>) -> bool {
    (resource.state == ResourceState::Static && !shelf.shows_static)
        || shelf.inline.contains(resource.name)
}

fn held_back(letter: char, shelf: &Shelf<'_>, name: &str) -> Option<String> {
    Some(match shelf.held_back.get(name)? {
        HeldBack::Rejected(_) => format!("{letter} rejected an update of it"),
        HeldBack::Warming => format!("{letter} has a version that is still warming"),
    })
}
