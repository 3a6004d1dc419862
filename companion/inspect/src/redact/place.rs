//! Where a value stands in a document, and so how much of it is kept.

use super::parts::{self, Hide};
use super::vocabulary::{self, Field};
use super::{MARK, data, fields, hidden, lines};
use crate::formats::json::{Json, Object};
use crate::formats::refusal;
use crate::judge::routes::stand_in;

/// What Envoy and istiod put in place of a key, as a string and as bytes.
pub const REDACTED: [&str; 2] = ["[redacted]", "W3JlZGFjdGVkXQ=="];

patterns! {
    TYPE_URL = r"\A(?-u:(?:type\.googleapis\.com/|envoy\.)[\w.]+|[A-Z]\w+ConfigDump)\z";
    SCALAR = r"\A(?:[-0-9][-+0-9.:TZe]*s?|[A-Z][A-Z0-9_]*)\z";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Text {
    Name,
    Path,
    /// A regular expression for paths.
    Pattern,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Holds {
    /// One of Envoy's messages, or else a scalar. Each member is judged by its own name.
    #[default]
    Message,
    /// Nothing in it is kept, but for the messages of Envoy's own types.
    Unknown,
    KeyMaterial,
    /// Where a field of this name is a message instead, it is judged as one.
    Text(Text),
    /// A string or regex matcher, for text of this kind.
    Matcher(Text),
    NamedMessages,
    /// The branches of a matcher tree whose input is a name or an address.
    MatchMap,
    /// The wrapper around a message of a known type.
    TypedStruct,
    NodeMetadata,
    FilterMetadata,
    /// A control plane's part of `filter_metadata`.
    Metadata,
    /// A `DataSource`, as are the next two.
    Certificates,
    PublicKeys,
    Body,
    Error,
    StatName,
    Count,
}

/// The default is the top of a document or of a resource. A list's items share its place.
#[derive(Clone, Copy, Default)]
pub struct Place {
    holds: Holds,
    field: Field,
}

impl Place {
    /// A name, or a URL that serves as one.
    pub fn of_name() -> Self {
        Self { holds: Holds::Text(Text::Name), ..Self::default() }
    }

    /// A route's `match`.
    pub fn of_route_match() -> Self {
        Self { holds: Holds::Message, field: Field { name: "match", ..Field::default() } }
    }

    /// The place of the members of `object`, which stands here. Its type overrides its field.
    pub fn inside(self, object: &Object<'_>) -> Self {
        let url = object.get("@type").text();
        let holds = match &*url {
            _ if url.is_empty() || self.holds == Holds::KeyMaterial => self.holds,
            _ if url.ends_with(".TypedStruct") => {
                let is_known = vocabulary::is_known_type(&object.get("type_url").text());
                if is_known { Holds::TypedStruct } else { Holds::Unknown }
            }
            _ if vocabulary::is_known_type(&url) => Holds::Message,
            _ => Holds::Unknown,
        };
        Self { holds, ..self }
    }

    /// Whether a key is known to be a name. `self` must come from [`Self::inside`].
    pub fn keeps_key(self, key: &str) -> bool {
        key == "@type"
            || vocabulary::field(key).is_some()
            || fields::of_metadata(self.holds, key).is_some()
            || (self.holds == Holds::NamedMessages && !key.contains(['@', '?']))
    }

    /// The place of one member of `object`. `self` must come from [`Self::inside`].
    pub fn member(self, key: &str, object: &Object<'_>) -> Self {
        let known = vocabulary::field(key);
        let field = known.unwrap_or_default();
        let name = Holds::Text(Text::Name);
        let holds = match (self.holds, field.name) {
            (Holds::KeyMaterial, _) => Holds::KeyMaterial,
            (_, "type_url") if TYPE_URL.is_match(&object.get("type_url").text()) => name,
            _ if key == "@type" && TYPE_URL.is_match(&object.get("@type").text()) => name,
            (Holds::NamedMessages, _) => return Self::default(),
            (Holds::MatchMap, "map") => Holds::NamedMessages,
            (Holds::TypedStruct, "value") => Holds::Message,
            (Holds::Matcher(_), "safe_regex" | "regex")
            | (Holds::Matcher(_), "exact" | "prefix" | "suffix" | "contains") => self.holds,
            (Holds::Certificates | Holds::PublicKeys | Holds::Body, "filename") => name,
            (Holds::Certificates | Holds::PublicKeys | Holds::Body, _) => self.holds,
            (Holds::Message | Holds::Text(_), _) if known.is_some() => {
                fields::of_message(field, self.field.name, object)
            }
            // These mean the same in any extension.
            (_, "envoy_grpc") => Holds::Message,
            _ if fields::of_message(field, "", object) == Holds::KeyMaterial => Holds::KeyMaterial,
            _ => fields::of_metadata(self.holds, key).unwrap_or(Holds::Unknown),
        };
        Self { holds, field }
    }

    /// A string that stands here, with what `hide` gives in place of all that may be secret.
    pub(super) fn cut(self, text: &str, hide: Hide<'_>) -> String {
        let whole = |is_safe: bool| is_safe.then(|| text.to_owned());
        let is_base64 = self.is_base64();
        let kept = match self.holds {
            _ if text.is_empty() || Self::is_redacted(text) => whole(true),
            _ if hidden::is_hidden(text) => whole(true),
            Holds::Matcher(Text::Path) if self.field.name.contains("regex") => {
                Some(parts::of(Text::Pattern, text, hide))
            }
            Holds::Text(kind) | Holds::Matcher(kind) => Some(parts::of(kind, text, hide)),
            Holds::Metadata => Some(parts::name(text, hide)),
            Holds::Message => whole(is_scalar(self.field, text)),
            Holds::Certificates => data::within(text, is_base64, data::certificates),
            Holds::PublicKeys => data::within(text, is_base64, data::public_keys),
            Holds::Body => whole(stand_in::is_replacement_body(text)),
            Holds::Error => Some(refusal::summarise(text).text),
            Holds::StatName => whole(lines::is_stat_name(text)),
            Holds::Count => whole(text.parse::<u64>().is_ok()),
            _ => None,
        };
        kept.unwrap_or_else(|| hide(text))
    }

    /// A string that stands here, as a report may show it.
    pub fn shown(self, text: &str) -> String {
        let is_asked_for = super::shows_values()
            && !matches!(self.holds, Holds::KeyMaterial | Holds::Certificates | Holds::PublicKeys)
            && !text.contains("PRIVATE KEY");
        match is_asked_for {
            true => hidden::marked(text),
            false => hidden::marked(&self.cut(text, &mut |_| MARK.to_owned())),
        }
    }

    /// A key of an object, as a report may show it. `self` must come from [`Self::inside`].
    pub fn shown_key(self, key: &str) -> String {
        let is_kept = self.keeps_key(key);
        Self { holds: if is_kept { Holds::Text(Text::Name) } else { Holds::Unknown }, ..self }
            .shown(key)
    }

    /// A number in an unknown extension or in a user's metadata may be a PIN or an account.
    pub fn hides_number(self, value: Json<'_>) -> bool {
        matches!(self.holds, Holds::Unknown | Holds::KeyMaterial) && value.number::<f64>().is_some()
    }

    pub fn holds_certificates(self) -> bool {
        self.holds == Holds::Certificates
    }

    /// A snapshot drops the keys and comments between certificates, which is no difference.
    pub fn has_same_certificates(self, a: &str, b: &str) -> bool {
        let kept = |text| data::within(text, self.is_base64(), data::certificates);
        self.holds_certificates() && kept(a).is_some_and(|a| kept(b) == Some(a))
    }

    fn is_base64(self) -> bool {
        self.field.name == "inline_bytes"
    }

    pub fn is_redacted(text: &str) -> bool {
        REDACTED.contains(&text)
    }
}

/// JSON has enums, durations, times and long numbers as strings.
fn is_scalar(field: Field, text: &str) -> bool {
    let is_duration = || text.strip_suffix('s').is_some_and(|it| it.parse::<f64>().is_ok());
    // A field that is text in some message may hold a secret that only looks like a number.
    field.is_scalar
        && (vocabulary::is_enum_value(text)
            || if field.is_text { is_duration() } else { SCALAR.is_match(text) })
}
