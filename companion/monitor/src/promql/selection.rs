//! Reads a series in whichever form the scrape stored it.
//!
//! A stock sidecar packs xdscope's labels into one, `tag`, which relabelling may have unpacked.
//! Either way, Prometheus puts `exported_` before a label of ours if the pod has one of that name.

use xdscope_core::metrics::{Label, Metric};

use super::syntax::extract;

/// The label that holds all the others on a stock sidecar.
pub const PACKED: &str = "tag";
/// Escaped dots that are restored in a packed series. The relabel rules restore more.
const DOTS_RESTORED: usize = 2;
/// Labels that hold a resource's name, and so may hold an escaped dot.
const NAMING_LABELS: [Label; 3] = [Label::ClusterName, Label::Name, Label::Secret];

/// The name that Prometheus gives a label when the target has one of the same name.
pub fn exported(label: &str) -> String {
    format!("exported_{label}")
}

/// Gives each series these labels under their own names.
pub fn unpack(series: &str, labels: &[&str]) -> String {
    if labels.is_empty() {
        return series.to_owned();
    }
    let series = restore_packed(series, labels, PACKED);
    labels.iter().fold(series, |series, label| read_label(&series, label, PACKED, label))
}

/// Puts the value of `label` into `copy`, and leaves the scraped labels as they were.
pub fn unpack_into(series: &str, label: &str, copy: &str) -> String {
    let packed = format!("{copy}_{PACKED}");
    let copied = extract(&extract(series, &packed, PACKED, "(.*)"), copy, label, "(.*)");
    read_label(&restore_packed(&copied, &[label], &packed), label, &packed, copy)
}

/// Undoes what the scrape did to `packed`, which is `tag` or a copy of it. It takes xdscope's value
/// if the pod has a `tag` of its own, and gets back its dots if one of `labels` may hold any.
fn restore_packed(series: &str, labels: &[&str], packed: &str) -> String {
    let mut series = extract(series, packed, &exported(PACKED), "(.+)");
    if NAMING_LABELS.iter().any(|label| labels.contains(&label.name())) {
        for _ in 0..DOTS_RESTORED {
            series = format!(
                r#"label_replace({series}, "{packed}", "$1.$2", "{packed}", "(.*)%2E(.*)")"#
            );
        }
    }
    series
}

/// Sets `into` to the value of `label`, on series where Prometheus renamed that label or where it
/// is inside `packed`. On other series `into` stays as it is.
fn read_label(series: &str, label: &str, packed: &str, into: &str) -> String {
    // The second alternative empties a label that is not packed, because it is then the pod's.
    let value = format!("(?:.*,)?{label}=([^,]*).*|.*=.*");
    extract(&extract(series, into, &exported(label), "(.+)"), into, packed, &value)
}

/// Some of a metric's series.
#[derive(Clone, Debug)]
pub struct Selection {
    name: &'static str,
    /// Matchers that apply whatever the form.
    common: Vec<String>,
    /// Matchers for each form, in the order of [`forms`].
    by_form: [Vec<String>; 4],
}

/// Each label that can hold the value of `label`, with the regex that it must then match.
fn forms(label: Label, regex: &str) -> [(String, String); 4] {
    let packed = format!("(.*,)?{label}=({regex})(,.*)?");
    [
        (PACKED.to_owned(), packed.clone()),
        (exported(PACKED), packed),
        (label.to_string(), regex.to_owned()),
        (exported(label.name()), regex.to_owned()),
    ]
}

impl Selection {
    pub fn of(metric: &Metric) -> Self {
        Self::foreign(metric.name)
    }

    /// A metric that is not xdscope's.
    pub fn foreign(name: &'static str) -> Self {
        Self { name, common: Vec::new(), by_form: Default::default() }
    }

    /// Adds matchers on labels that are never packed, such as the target's.
    pub fn on(mut self, matchers: &[String]) -> Self {
        self.common.extend_from_slice(matchers);
        self
    }

    pub fn with(mut self, label: Label, regex: &str) -> Self {
        for (matchers, (holder, regex)) in self.by_form.iter_mut().zip(forms(label, regex)) {
            matchers.push(format!(r#"{holder}=~"{regex}""#));
        }
        self
    }

    pub fn without(self, label: Label, regex: &str) -> Self {
        self.on(&forms(label, regex).map(|(holder, regex)| format!(r#"{holder}!~"{regex}""#)))
    }

    /// The union of `expression` over the selector of each form.
    pub fn map(&self, expression: impl Fn(&str) -> String) -> String {
        let over = |own: &Vec<String>| match [own.as_slice(), &self.common].concat().join(", ") {
            matchers if matchers.is_empty() => expression(self.name),
            matchers => expression(&format!("{}{{{matchers}}}", self.name)),
        };
        if self.by_form[0].is_empty() {
            return over(&Vec::new());
        }
        self.by_form.each_ref().map(|form| format!("({})", over(form))).join(" or ")
    }

    /// The series that pass a comparison such as `> 0`.
    pub fn that_are(&self, comparison: &str) -> String {
        self.map(|series| format!("{series} {comparison}"))
    }

    pub fn all(&self) -> String {
        self.map(str::to_owned)
    }
}
