//! Whether a route that leads nowhere is the edit's doing. Many meshes have had one for months,
//! and that must not stop every deploy.

use std::collections::BTreeSet;

use xdscope_core::istio::ClusterName;
use xdscope_inspect::judge::arrival::DeadEnd;

use crate::hosts::delegates_of;
use crate::wait::edit::Edit;
use crate::wait::kinds::Role;

/// `missing_before` holds the clusters that routes lacked before the edit, and `earlier_texts` the
/// texts of the object as it then was, where they are known.
pub fn is_left_by(
    edit: &Edit,
    dead_end: &DeadEnd,
    missing_before: Option<&BTreeSet<String>>,
    earlier_texts: Option<&BTreeSet<String>>,
) -> bool {
    let cluster = ClusterName::parse(&dead_end.target);
    if edit.object.kind.role == Role::Policy {
        return false;
    } else if edit.texts.contains(&dead_end.target)
        || cluster.as_ref().is_some_and(|one| is_named_by(edit, &edit.texts, one))
    {
        return true;
    }
    // An edit can also take a cluster away by ceasing to name it.
    let (host, subset) = cluster.map_or(("", ""), |cluster| (cluster.host, cluster.subset));
    let is_new = missing_before.map(|before| !before.contains(&dead_end.target));
    let may_have_taken_it = match (edit.object.kind.title, earlier_texts) {
        ("DestinationRule" | "ServiceEntry", Some(texts)) => {
            cluster.is_some_and(|one| is_named_by(edit, texts, &one))
        }
        // Another team may have broken a route in the same minute.
        _ if edit.object.kind.role == Role::Routing && delegates_of(&edit.stored).count() == 0 => {
            false
        }
        _ if is_new.is_some() => true,
        ("DestinationRule", _) => {
            !subset.is_empty() && host.contains(&format!(".{}.svc.", edit.object.namespace))
        }
        ("ServiceEntry", _) => !host.is_empty() && !host.contains(".svc."),
        (title, _) => matches!(title, "Sidecar" | "EnvoyFilter"),
    };
    dead_end.is_missing && may_have_taken_it && is_new != Some(false)
}

/// A route names its subset too, and a rule answers for every subset of its host.
fn is_named_by(edit: &Edit, texts: &BTreeSet<String>, cluster: &ClusterName<'_>) -> bool {
    let names_host = |text: &String| {
        let Some(rest) = cluster.host.strip_prefix(text.as_str()) else {
            return text
                .strip_prefix("*.")
                .is_some_and(|ending| cluster.host.ends_with(&format!(".{ending}")));
        };
        let namespace = rest.strip_prefix('.').and_then(|rest| rest.split_once(".svc."));
        rest.is_empty()
            || namespace.is_some_and(|(own, _)| own == edit.object.namespace || texts.contains(own))
    };
    let is_route = edit.object.kind.role == Role::Routing;
    texts.iter().any(names_host)
        && (!is_route || cluster.subset.is_empty() || texts.contains(cluster.subset))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wait::object::Named;

    const PAY_V2: &str = "outbound|80|v2|pay.shop.svc.cluster.local";

    fn blames(object: &str, texts: &[&str], cluster: &str, before: Option<&[&str]>) -> bool {
        let set = |all: &[&str]| all.iter().map(|text| text.to_string()).collect();
        let edit =
            Edit { texts: set(texts), ..Edit::given(&Named::parse(object).unwrap(), "shop", 0.0) };
        let dead_end = DeadEnd { target: cluster.into(), is_missing: true, account: String::new() };
        is_left_by(&edit, &dead_end, before.map(set).as_ref(), None)
    }

    #[test]
    fn an_object_answers_for_the_destinations_that_it_names() {
        assert!(blames("vs/a", &["pay", "v2"], PAY_V2, Some(&[PAY_V2])));
        assert!(blames("dr/a", &["*.shop.svc.cluster.local"], PAY_V2, Some(&[PAY_V2])));
        assert!(blames(
            "httproute/a",
            &["pay", "bank"],
            "outbound|80||pay.bank.svc.cluster.local",
            None
        ));
        assert!(!blames("vs/a", &["pay", "v1"], PAY_V2, None));
        assert!(!blames("vs/a", &["pay"], "outbound|80||pay.bank.svc.cluster.local", None));
        assert!(!blames("ap/a", &["pay", "v2"], PAY_V2, Some(&[])));
    }

    #[test]
    fn a_rule_that_can_be_read_as_it_was_answers_only_for_the_host_that_it_then_named() {
        let edit = Edit::given(&Named::parse("dr/a").unwrap(), "shop", 0.0);
        let dead_end = DeadEnd { target: PAY_V2.into(), is_missing: true, account: String::new() };
        let having_named =
            |host: &str| is_left_by(&edit, &dead_end, None, Some(&[host.into()].into()));
        assert_eq!([having_named("pay"), having_named("cart")], [true, false]);
    }

    #[test]
    fn a_cluster_that_it_does_not_name_is_its_doing_unless_it_was_missing_before() {
        assert!(blames("dr/a", &["cart"], PAY_V2, Some(&[])));
        assert!(!blames("dr/a", &["cart"], PAY_V2, Some(&[PAY_V2])));
        assert!(!blames("vs/a", &["cart"], PAY_V2, Some(&[])));
        assert!(blames("dr/a", &["cart"], PAY_V2, None));
        assert!(!blames("dr/a", &["cart"], "outbound|80||pay.shop.svc.cluster.local", None));
    }
}
