//! A comparison for people and for programs. All outside text goes through `printable`.

use serde_json::{Map, Value, json};
use xdscope_console::output::{json_text, printable};

use super::change::{Change, Comparison, Presence};
use super::shown::HIDDEN;
use crate::judge::routes::owner;
use crate::redact::{MARK, shows_values};
use crate::wording::listing;
use crate::wording::style::Style;
use crate::wording::verdict::Verdict;

const CHANGES_SHOWN_OF_A_KIND: usize = 50;
const FIELDS_SHOWN: usize = 10;
const OBJECTS_SHOWN: usize = 5;

pub fn text(comparison: &Comparison, style: Style) -> String {
    let [a, b] = &comparison.sources;
    let mut lines = vec![format!("A: {a}"), format!("B: {b}")];
    let limit = |usual| if style.verbose { usize::MAX } else { usual };
    for changes in comparison.changes.chunk_by(|one, next| one.kind == next.kind) {
        let shown = changes.len().min(limit(CHANGES_SHOWN_OF_A_KIND));
        lines.push(String::new());
        for change in &changes[..shown] {
            add_change(&mut lines, change, limit(FIELDS_SHOWN), limit(OBJECTS_SHOWN));
        }
        if shown < changes.len() {
            let (more, kind) = (changes.len() - shown, changes[0].kind.plural());
            lines.push(format!("and {more} more {kind} (--verbose shows them)"));
        }
    }
    lines.push(String::new());
    lines.extend(comparison.notes.iter().map(|note| format!("note: {note}")));
    if lines.iter().any(|line| line.contains(HIDDEN) || line.contains(MARK)) && !shows_values() {
        lines
            .push("note: values that may be secret are left out (--show-values shows them)".into());
    }
    let verdict = if comparison.changes.is_empty() { Verdict::Pass } else { Verdict::Fail };
    let body: String = lines.iter().map(|line| format!("{}\n", printable(line))).collect();
    format!("{body}{} {}\n", style.mark(verdict), printable(&conclusion(comparison)))
}

fn add_change(lines: &mut Vec<String>, change: &Change, most_fields: usize, most_objects: usize) {
    let Change { kind, name, presence, remark, edit } = change;
    let (mark, state) = match presence {
        Presence::OnlyInA => ('-', "is only in A"),
        Presence::OnlyInB => ('+', "is only in B"),
        Presence::InBoth => ('~', "differs"),
    };
    let subject = format!("{} {name}", kind.noun());
    let remark = remark.as_ref().map(|remark| format!("; {remark}")).unwrap_or_default();
    lines.push(format!("{mark} {} {state}{remark}", subject.trim_end()));
    if !edit.objects.is_empty() {
        let objects: Vec<String> =
            owner::distinct(&edit.objects).map(ToString::to_string).collect();
        lines.push(format!("    from {}", listing::first(&objects, most_objects)));
    }
    for field in edit.fields.iter().take(most_fields) {
        lines.push(format!("    {}", field.path));
        for (letter, value) in [('A', &field.a), ('B', &field.b)] {
            lines.push(format!("      {letter}: {}", value.as_deref().unwrap_or("(absent)")));
        }
    }
    match edit.fields.len().saturating_sub(most_fields) + edit.unlisted_fields {
        0 => {}
        more if edit.fields.len() <= most_fields => lines.push(format!("    and {more} more")),
        more => lines.push(format!("    and {more} more (--verbose shows them)")),
    }
}

fn conclusion(Comparison { compared, changes, .. }: &Comparison) -> String {
    let listed = compared.iter().filter(|(_, count)| *count > 0).filter_map(|(kind, count)| {
        let differing = changes.iter().filter(|change| change.kind == *kind).count();
        let all = format!("{count} {}", if *count == 1 { kind.noun() } else { kind.plural() });
        match (changes.is_empty(), differing) {
            (true, _) => Some(all),
            (false, 0) => None,
            (false, _) => Some(format!("{differing} of {all}")),
        }
    });
    let listed = listed.collect::<Vec<_>>().join(", ");
    match changes.is_empty() {
        true => format!("No difference in {listed}."),
        false => format!("A and B differ in {listed}."),
    }
}

pub fn json(comparison: &Comparison) -> String {
    let compared = comparison.compared.iter().map(|(kind, n)| (kind.id().to_owned(), json!(n)));
    json_text(&json!({
        "version": 1,
        "a": comparison.sources[0],
        "b": comparison.sources[1],
        "differs": !comparison.changes.is_empty(),
        "compared": compared.collect::<Map<_, _>>(),
        "changes": comparison.changes.iter().map(change).collect::<Vec<_>>(),
        "notes": comparison.notes,
    }))
}

fn change(Change { kind, name, presence, remark, edit }: &Change) -> Value {
    let objects =
        owner::distinct(&edit.objects).map(|one| json!({"kind": one.kind, "name": one.name}));
    json!({
        "type": kind.id(),
        "name": name,
        "change": presence,
        "remark": remark,
        "objects": objects.collect::<Vec<_>>(),
        "fields": edit.fields,
        "unlisted_fields": edit.unlisted_fields,
    })
}
