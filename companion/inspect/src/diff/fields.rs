//! Compares two versions of a resource field by field. This file decides what is noise.

use std::borrow::Cow;
use std::collections::BTreeMap;

use xdscope_core::istio::is_workload_secret;

use super::change::{Edit, Field};
use super::digest::digest;
use super::identities::Identities;
use super::{items, objects, shown};
use crate::formats::json::{Json, Object, camel_case};
use crate::judge::routes::owner::Owner;
use crate::proxy::index::ResourceKind;
use crate::redact::{Key, MARK, Place, hidden};

/// Values that nest deeper are compared as wholes. Istio's deepest field is at about 25.
const MAX_DEPTH: usize = 48;
/// How much of an item's name goes into a path.
const MAX_LABEL_BYTES: usize = 300;

/// A value as A has it, and as B has it. Either may be absent.
type Pair<'a> = [Json<'a>; 2];

/// `None` where the two mean the same. Where one is absent, the edit has objects and no fields.
pub fn compare_resource(
    kind: ResourceKind,
    bodies: Pair<'_>,
    identities: &Identities,
) -> Option<Edit> {
    compare_hidden_too(kind, bodies, identities).filter(|edit| is_change(edit, bodies))
}

pub fn is_change(edit: &Edit, bodies: Pair<'_>) -> bool {
    !edit.fields.is_empty() || !bodies.iter().all(|body| body.exists())
}

/// The same, but also gives an edit that has no change and only fields that cannot be compared.
pub fn compare_hidden_too(
    kind: ResourceKind,
    bodies: Pair<'_>,
    identities: &Identities,
) -> Option<Edit> {
    let mut walk = Walk { identities, path: String::new(), depth: 0, edit: Edit::default() };
    if !bodies.iter().all(|body| body.exists()) {
        walk.edit.objects = bodies.into_iter().flat_map(objects::within).collect();
    } else if is_plainly_equal(bodies) {
        return None;
    } else {
        let noise = noise_of(kind, &bodies[0].get("name").text());
        walk.members(bodies.map(Json::object), noise, Context::default());
    }
    let mut edit = walk.edit;
    edit.objects.sort();
    edit.objects.dedup();
    Some(edit)
}

/// The top-level fields that are left out, in the shared spelling. istioctl prints no `@type`.
fn noise_of(kind: ResourceKind, name: &str) -> &'static [&'static str] {
    match kind {
        // The node is the proxy's identity, and static resources are compared one by one.
        ResourceKind::Bootstrap => &["admin", "node", "staticResources"],
        ResourceKind::Secret if is_workload_secret(name) => &["@type", "tlsCertificate"],
        _ => &["@type"],
    }
}

fn is_plainly_equal([a, b]: Pair<'_>) -> bool {
    a.source() == b.source() || digest(a) == digest(b)
}

struct Walk<'w> {
    identities: &'w Identities,
    /// Leads to the values at hand.
    path: String,
    depth: usize,
    edit: Edit,
}

/// What the values at hand inherit from those around them.
#[derive(Clone, Copy, Default)]
struct Context<'c> {
    /// The nearest key above them, in the shared spelling.
    key: &'c str,
    /// The objects that the route or cluster around them was made from.
    objects: &'c [Owner],
    /// Where each stands, for the policy on secrets.
    places: [Place; 2],
}

impl Walk<'_> {
    /// `step` is what the path gains on the way to these values.
    fn descend(&mut self, step: &str, values: Pair<'_>, context: Context<'_>) {
        let length = self.path.len();
        self.path.push_str(step);
        self.depth += 1;
        let may_descend = self.depth < MAX_DEPTH;
        if may_descend && values.iter().all(|value| value.is_object()) {
            self.members(values.map(Json::object), &[], context);
        } else if may_descend && values.iter().all(|value| value.is_array() || !value.exists()) {
            // Protobuf does not tell an empty list from an absent one.
            self.items(values.map(|list| list.items().collect()), context);
        } else if !self.means_the_same(values, context.places[0]) {
            self.record(values, context);
        }
        self.depth -= 1;
        self.path.truncate(length);
    }

    fn members(&mut self, sides: [Object<'_>; 2], noise: &[&str], context: Context<'_>) {
        let own: Vec<Owner> = sides.iter().filter_map(objects::of).collect();
        let objects = if own.is_empty() { context.objects } else { &own };
        let inside = [0, 1].map(|side| context.places[side].inside(&sides[side]));
        for (key, (spelled, values)) in &self.side_by_side(&sides, inside) {
            if !noise.contains(&key.as_ref()) && !is_plainly_equal(*values) {
                let places = [0, 1].map(|side| inside[side].member(spelled, &sides[side]));
                let dot = if self.path.is_empty() { "" } else { "." };
                let step = [dot, &inside[0].shown_key(spelled)].concat();
                self.descend(&step, *values, Context { key, objects, places });
            }
        }
    }

    /// The members of two objects, by their key in the shared spelling or, where a snapshot has
    /// hidden keys, by its hash. Each comes with its key as Envoy spells it, if either side does.
    fn side_by_side<'a>(
        &mut self,
        sides: &'a [Object<'a>; 2],
        places: [Place; 2],
    ) -> BTreeMap<Cow<'a, str>, (&'a str, Pair<'a>)> {
        let keys = |side: usize| sides[side].members().map(|(key, _)| key);
        let hash = keys(0).chain(keys(1)).find(|key| hidden::is_hidden(key));
        let is_secret = |side: usize, key| hidden::is_hidden(key) || !places[side].keeps_key(key);
        let hasher = hash.and_then(Key::that_hid);
        let is_comparable = hash.is_none()
            || match [0, 1].map(|side| keys(side).find(|key| is_secret(side, key))) {
                [Some(a), Some(b)] => match [a, b].map(hidden::key_id) {
                    [Some(a), Some(b)] => a == b,
                    _ => hasher.is_some(),
                },
                _ => true,
            };
        if !is_comparable {
            self.edit.incomparable.push(self.path.clone());
        }
        let mut members = BTreeMap::new();
        for (side, object) in sides.iter().enumerate() {
            for (key, value) in object.members() {
                let shared = match hasher {
                    _ if hash.is_none() || !is_secret(side, key) => camel_case(key),
                    _ if !is_comparable => continue,
                    Some(hasher) => hasher.hide_key(key).into(),
                    None => key.into(),
                };
                let (spelled, values) = members.entry(shared).or_insert((key, Pair::default()));
                values[side] = value;
                if key.contains('_') {
                    *spelled = key;
                }
            }
        }
        members
    }

    fn items(&mut self, [a, b]: [Vec<Json<'_>>; 2], context: Context<'_>) {
        let pairing = items::pair(context.key, &a, &b);
        for [in_a, in_b] in pairing.unequal {
            let values = [in_a.map(|at| a[at]), in_b.map(|at| b[at])];
            let step = label(
                values[0].or(values[1]),
                in_a.or(in_b),
                context.places[usize::from(in_a.is_none())],
            );
            self.descend(&step, values.map(Option::unwrap_or_default), context);
        }
        if let Some([in_a, in_b]) = pairing.moved {
            self.attribute(objects::within(a[in_a]), context);
            let path = self.path.clone() + &label(Some(a[in_a]), Some(in_a), context.places[0]);
            let [a, b] = [in_a, in_b].map(|at| Some(format!("(at position {at})")));
            self.edit.add_field(|| Field { path, a, b });
        }
    }

    fn means_the_same(&mut self, values: Pair<'_>, place: Place) -> bool {
        let [a, b] = values.map(|it| if it.is_string() { it.text() } else { it.source().into() });
        match values.map(Json::is_string) {
            _ if !values.iter().all(|value| value.exists()) => false,
            [true, true] if Place::is_redacted(&a) || Place::is_redacted(&b) => true,
            _ if hidden::is_within(&a) || hidden::is_within(&b) => {
                let [a, b] = [(&a, &b), (&b, &a)]
                    .map(|(own, other)| hidden::are_equal(&self.identities.mirrored(own), other));
                a.max(b).unwrap_or_else(|| {
                    self.edit.incomparable.push(self.path.clone());
                    true
                })
            }
            [true, true] if place.has_same_certificates(&a, &b) => true,
            [true, true] => {
                self.identities.mirrored(&a) == b
                    || object_path(&a).is_some_and(|path| object_path(&b) == Some(path))
            }
            // A number may be written as 100, 100.0 or "100".
            _ => matches!(values.map(Json::number::<f64>), [Some(a), Some(b)] if a == b),
        }
    }

    fn record(&mut self, values: Pair<'_>, context: Context<'_>) {
        self.attribute(values.into_iter().flat_map(objects::within).collect(), context);
        let path = &self.path;
        self.edit.add_field(|| {
            let [a, b] = shown::pair(context.key, values, context.places);
            Field { path: path.clone(), a, b }
        });
    }

    /// A changed part that names no object of its own is put down to those around it.
    fn attribute(&mut self, own: Vec<Owner>, context: Context<'_>) {
        let objects = if own.is_empty() { context.objects } else { &own };
        if !self.edit.objects.ends_with(objects) {
            self.edit.objects.extend_from_slice(objects);
        }
    }
}

/// An item's name in brackets, or else its position.
fn label(item: Option<Json<'_>>, position: Option<usize>, place: Place) -> String {
    let item = item.unwrap_or_default().object();
    match place.inside(&item).member("name", &item).shown(&item.get("name").text()) {
        name if name.is_empty() || name == MARK => format!("[{}]", position.unwrap_or_default()),
        name => format!("[{}]", &name[..name.floor_char_boundary(MAX_LABEL_BYTES)]),
    }
}

/// Istio's path of an object, less the API version, which depends on the release of istiod.
fn object_path(text: &str) -> Option<&str> {
    Some(text.strip_prefix("/apis/")?.split_once("/namespaces/")?.1)
}
