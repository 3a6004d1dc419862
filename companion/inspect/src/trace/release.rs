//! Where Envoy's releases treat the same request differently.

use crate::proxy::Proxy;

/// The minor version and the patch. Each question is answered with `None` where they do not tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Release(Option<(u32, u32)>);

impl Release {
    pub fn of(proxy: &Proxy) -> Self {
        let parse = || {
            let mut numbers = proxy.node()?.envoy_version.strip_prefix("1.")?.split('.');
            Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
        };
        Self(parse())
    }

    /// Whether a route tests each value of a repeated header, and not all of them joined.
    pub fn routes_by_each_value(self) -> Option<bool> {
        self.0.filter(|(minor, _)| !(37..40).contains(minor)).map(|(minor, _)| minor >= 40)
    }

    /// The same for RBAC, which is the fix for CVE-2026-26308.
    pub fn authorizes_by_each_value(self) -> Option<bool> {
        self.has_fix(&[(34, 13), (35, 8), (36, 5), (37, 1)])
    }

    /// Whether `;` starts a parameter of its own segment only, so that `/a/..;/b` is `/b`. The
    /// fixes for CVE-2026-73511, CVE-2026-73551 and CVE-2026-73553 came together.
    pub fn knows_segment_parameters(self) -> Option<bool> {
        self.has_fix(&[(36, 10), (37, 6), (38, 4), (39, 1)])
    }

    /// `patches` has the first fixed release of each line, oldest first. Later lines have the fix.
    fn has_fix(self, patches: &[(u32, u32)]) -> Option<bool> {
        let (minor, patch) = self.0?;
        Some(match patches.iter().find(|(line, _)| *line == minor) {
            Some((_, first)) => patch >= *first,
            None => patches.last().is_some_and(|(newest, _)| minor > *newest),
        })
    }
}

/// What `judge` gives with a fix or without it. Where the release does not tell, both must agree.
pub fn either<T: PartialEq>(has_fix: Option<bool>, judge: impl Fn(bool) -> T) -> Option<T> {
    let result = judge(has_fix.unwrap_or(true));
    (has_fix.is_some() || result == judge(false)).then_some(result)
}
