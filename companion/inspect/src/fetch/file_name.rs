//! What the name of a saved file says about whose it is.

use std::collections::BTreeSet;

use crate::proxy::Proxy;

/// Words in a file's name that say what it holds.
const KIND_WORDS: &str = "access admin agent all bootstrap cds cert certs cluster clusters config \
    configdump configs dump ecds eds endpoint endpoints envoy info istio lds listener listeners \
    log logs metrics pc prom prometheus proxy rds route routes sds secret secrets server stats";
/// Words that say how or when it was saved.
const FORM_WORDS: &str = "active current dynamic format full gz include json out output prev previous \
    resource static text txt usedonly warming yaml yml";

type Words<'a> = BTreeSet<&'a str>;

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_own(word: &&str) -> bool {
    !is_among(KIND_WORDS, word) && !is_among(FORM_WORDS, word)
}

fn file(document: &Proxy) -> &str {
    document.label.rsplit('/').next().unwrap_or_default()
}

/// The words of the name without its extension.
pub fn words(document: &Proxy) -> Words<'_> {
    split(file(document).rsplit_once('.').map_or(file(document), |(stem, _)| stem)).collect()
}

/// The pod that the document's wrapping names, or else the name less the words that any proxy's
/// file could have: `web-1` for `web-1-stats.txt`.
pub fn own_name(document: &Proxy) -> String {
    let from_file = || split(file(document)).filter(is_own).collect::<Vec<_>>().join("-");
    document.pod.clone().unwrap_or_else(from_file)
}

/// Whose a document says that it is.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim<'a> {
    /// From its wrapping, or from a name of the form OWNER-KIND. Empty for any other name.
    owner: Words<'a>,
    /// The proxy's own name, from its node.
    node: Words<'a>,
    is_istio_node: bool,
}

impl<'a> Claim<'a> {
    pub fn of(document: &'a Proxy) -> Self {
        let istio = document.istio_node();
        let node = istio.map(|id| id.name).or(document.node_name()).unwrap_or_default();
        let owner = match &document.pod {
            Some(pod) => split(pod).filter(is_own).collect(),
            None => owner_in(file(document)),
        };
        Self { owner, node: split(node).filter(is_own).collect(), is_istio_node: istio.is_some() }
    }

    /// Whether the two documents are named after different proxies.
    pub fn contradicts(&self, other: &Self) -> bool {
        let agree = |a: &Words<'_>, b: &Words<'_>| a.is_subset(b) || b.is_subset(a);
        if other.owner.is_empty() || (!self.node.is_empty() && agree(&self.node, &other.owner)) {
            return false;
        }
        let owns_ours = !other.node.is_empty() && agree(&other.node, &self.owner);
        match self.owner.is_empty() {
            // Only Istio's node ids are sure to hold the pod's name.
            true => self.is_istio_node && is_like_a_pod(&other.owner),
            false => !owns_ours && !agree(&self.owner, &other.owner),
        }
    }
}

fn owner_in(file: &str) -> Words<'_> {
    // Two files of one proxy are often saved a few seconds apart, with the time in their names.
    let is_time = |word: &&str| {
        word.len() >= 4 && word.bytes().all(|b| b.is_ascii_digit() || b"TZ".contains(&b))
    };
    let words = || split(file).take_while(|word| !is_time(word));
    let owner: Words<'_> = words().filter(is_own).collect();
    let says_kind = words().any(|word| is_among(KIND_WORDS, word));
    let comes_first = words().next().is_some_and(|word| is_own(&word));
    if says_kind && (comes_first || is_like_a_pod(&owner)) && owner.iter().any(has_letter) {
        owner
    } else {
        Words::new()
    }
}

fn has_letter(word: &&str) -> bool {
    word.contains(char::is_alphabetic)
}

/// A pod's name is its workload's, and then an ordinal or a hash.
fn is_like_a_pod(words: &Words<'_>) -> bool {
    words.len() > 1
        && words.iter().any(has_letter)
        && words.iter().any(|word| word.contains(char::is_numeric))
}
