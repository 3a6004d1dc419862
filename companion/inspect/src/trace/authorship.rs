//! Names the objects that a user wrote, on the links whose config names another.

use super::chain::{Chain, Link, LinkKind};
use crate::judge::routes::authors::Authors;
use crate::judge::routes::owner::{Clue, Owner};

impl Chain {
    /// The position of each link that names a VirtualService or a DestinationRule, and its owner.
    pub fn owners(&self) -> Vec<(usize, Owner)> {
        let is_route = |link: &&Link| [LinkKind::Route, LinkKind::FilterChain].contains(&link.kind);
        let owner = |(position, link): (usize, &Link)| {
            if let Some(near) = &link.near {
                return Some((position, near.clone()));
            }
            if link.virtual_service.is_empty() {
                let rule = Some(link.destination_rule.clone()).filter(|rule| !rule.is_empty())?;
                return Some((position, Owner::of_istio_cluster(rule, &link.name)));
            }
            let route = self.links[..=position].iter().rfind(is_route);
            let route = route.filter(|route| route.kind == LinkKind::Route);
            let depth = route.unwrap_or(link).depth;
            let onward =
                self.links[position..].iter().take_while(|one| one.kind != LinkKind::Server);
            let clusters = onward.filter(|one| one.kind == LinkKind::Cluster && one.depth == depth);
            let clue = Clue {
                virtual_service: link.virtual_service.clone(),
                route: route.map(|route| route.name.clone()).unwrap_or_default(),
                clusters: clusters.map(|cluster| cluster.name.clone()).collect(),
            };
            Some((position, Owner::of_istio_route(clue)))
        };
        self.links.iter().enumerate().filter_map(owner).collect()
    }

    pub fn name_authors(&mut self, authors: &Authors) {
        for (position, owner) in self.owners() {
            let (author, link) = (authors.behind(&owner), &mut self.links[position]);
            if author.is_gateway_api() || author.name != owner.name {
                for words in [&mut link.detail, &mut link.object] {
                    *words = words.replace(&owner.to_string(), &author.to_string());
                }
                link.written_in = author.to_string();
            }
        }
    }
}
