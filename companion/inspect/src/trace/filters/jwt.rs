//! Envoy's JWT filter, which Istio makes from RequestAuthentications.

use serde_json::{Map, Value};

use super::opaque;
use super::token::Token;
use crate::formats::json::{Json, Object, inline_data};
use crate::judge::matchers::{any, text_matches};
use crate::proxy::Proxy;
use crate::redact::Place;
use crate::trace::matcher::MAX_DEPTH;
use crate::trace::request::Request;
use crate::trace::route_match::route_matches;

const DEFAULT_CLOCK_SKEW_SECONDS: u64 = 60;

/// What one requirement comes to, from the least telling to the most.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Missing,
    OtherIssuer(String),
    Invalid(String),
    Undecided(String),
    Accepted,
}

/// The filter at work on one request.
pub struct Authentication<'c, 'a> {
    proxy: &'c Proxy,
    settings: &'c Object<'a>,
    request: &'c Request,
    /// The metadata that it leaves for later filters: the claims, by each provider's key.
    pub metadata: Map<String, Value>,
    /// Headers whose token is not passed on.
    pub consumed: Vec<String>,
    /// Whether a token was taken to be valid with its signature unchecked.
    pub is_unverified: bool,
}

impl<'c, 'a> Authentication<'c, 'a> {
    pub fn new(proxy: &'c Proxy, settings: &'c Object<'a>, request: &'c Request) -> Self {
        let (metadata, consumed) = Default::default();
        Self { proxy, settings, request, metadata, consumed, is_unverified: false }
    }

    /// `per_route` is the route's own setting, which may name the requirement.
    pub fn run(&mut self, per_route: Option<&Object<'_>>) -> Status {
        let settings = self.settings;
        let named = |name: Json<'_>| {
            let all = settings.get("requirement_map").object();
            let found = all.members().find(|(key, _)| *key == name.text());
            found.map(|(_, requirement)| requirement).unwrap_or_default()
        };
        let is_preflight = self.request.header(":method").as_deref() == Some("OPTIONS")
            && self.request.header("access-control-request-method").is_some();
        if is_preflight && settings.get("bypass_cors_preflight").is_true() {
            return Status::Accepted;
        } else if let Some(per_route) = per_route {
            return self.require(named(per_route.get("requirement_name")), 0);
        }
        for rule in settings.get("rules").items() {
            match route_matches(&rule.get("match").object(), self.request, false) {
                Ok(false) => {}
                Ok(true) => {
                    return self
                        .require(rule.get("requires").or(named(rule.get("requirement_name"))), 0);
                }
                Err(what) => return Status::Undecided(what),
            }
        }
        Status::Accepted
    }

    fn require(&mut self, requirement: Json<'a>, depth: usize) -> Status {
        let requirement = requirement.object();
        let providers = self.settings.get("providers").object();
        let parts = |list| requirement.get(list).get("requirements").items();
        let lenient = ["allow_missing", "allow_missing_or_failed"];
        let forgiving = |status, [missing, failed]: [bool; 2]| match status {
            Status::Missing if missing || failed => Status::Accepted,
            Status::OtherIssuer(_) | Status::Invalid(_) if failed => Status::Accepted,
            status => status,
        };
        if depth > MAX_DEPTH {
            Status::Undecided(format!("requirements nested past the limit of {MAX_DEPTH}"))
        } else if requirement.has("requires_all") {
            let all = parts("requires_all").map(|part| self.require(part, depth + 1));
            all.min().unwrap_or(Status::Accepted)
        } else if requirement.has("requires_any") {
            let allows = lenient.map(|key| parts("requires_any").any(|it| it.get(key).exists()));
            let strict =
                parts("requires_any").filter(|it| lenient.iter().all(|key| !it.get(key).exists()));
            let best = strict.map(|part| self.require(part, depth + 1)).max();
            forgiving(best.unwrap_or(Status::Missing), allows)
        } else if lenient.iter().any(|key| requirement.has(key)) {
            let all = providers.members().map(|(_, it)| self.verify(it, it.get("audiences")));
            forgiving(all.max().unwrap_or(Status::Missing), lenient.map(|key| requirement.has(key)))
        } else {
            let with_audiences = requirement.get("provider_and_audiences");
            let name =
                requirement.get("provider_name").or(with_audiences.get("provider_name")).text();
            let provider = providers.members().find(|(key, _)| *key == name);
            provider.map_or(Status::Accepted, |(_, provider)| {
                self.verify(provider, with_audiences.get("audiences").or(provider.get("audiences")))
            })
        }
    }

    fn verify(&mut self, provider: Json<'_>, audiences: Json<'_>) -> Status {
        if ["from_headers", "from_params", "from_cookies"]
            .iter()
            .any(|key| crate::redact::hidden::is_within(provider.get(key).source()))
        {
            return Status::Undecided(crate::redact::hidden::OBSTACLE.to_owned());
        }
        let Some((header, text)) = find_token(provider, self.request) else {
            return Status::Missing;
        };
        let Some(token) = Token::parse(&text) else {
            return Status::Invalid("the token is not a JWT; Envoy answers 401".to_owned());
        };
        let (wanted, issuer) = (provider.get("issuer").text(), token.claims["iss"].as_str());
        let shown = |name: &str| Place::of_name().shown(name);
        match text_matches("exact", &wanted, issuer.unwrap_or_default()) {
            Ok(false) if !wanted.is_empty() => {
                let issuer = shown(issuer.unwrap_or("not given"));
                return Status::OtherIssuer(format!(
                    "the token's issuer is {issuer}, and it expects {}; Envoy answers 401",
                    shown(&wanted)
                ));
            }
            Err(what) => return Status::Undecided(what),
            _ => {}
        }
        if let Err(status) = self.check(&token, provider, audiences) {
            return status;
        }
        let mut claims = token.claims;
        let spaced = provider.get("normalize_payload_in_metadata").get("space_delimited_claims");
        for name in spaced.items().map(Json::text) {
            if let Some(text) = claims[&*name].as_str() {
                claims[&*name] = text.split_whitespace().collect();
            }
        }
        self.metadata.insert(provider.get("payload_in_metadata").text().into(), claims);
        self.consumed.extend(header.filter(|_| !provider.get("forward").is_true()));
        Status::Accepted
    }

    fn check(
        &mut self,
        token: &Token,
        provider: Json<'_>,
        audiences: Json<'_>,
    ) -> Result<(), Status> {
        let invalid = |why: &str| Err(Status::Invalid(why.to_owned()));
        let skew =
            provider.get("clock_skew_seconds").number().unwrap_or(DEFAULT_CLOCK_SKEW_SECONDS);
        let ends = token.claims["exp"].as_u64().map(|at| at.saturating_add(skew));
        if ends.zip(self.proxy.as_of()).is_some_and(|(ends, now)| ends < now / 1_000) {
            return invalid("the token has expired; Envoy answers 401");
        }
        let starts = token.claims["nbf"].as_u64().map(|at| at.saturating_sub(skew));
        if starts.zip(self.proxy.as_of()).is_some_and(|(starts, now)| starts > now / 1_000) {
            return invalid("the token is not valid yet; Envoy answers 401");
        }
        let own = match &token.claims["aud"] {
            Value::Array(all) => all.iter().filter_map(Value::as_str).collect(),
            one => Vec::from_iter(one.as_str()),
        };
        let pairs = audiences.items().flat_map(|wanted| own.iter().map(move |own| (wanted, own)));
        let fits = any(pairs.map(|(it, own)| text_matches("exact", bare(&it.text()), bare(own))));
        if audiences.items().next().is_some() && !fits.map_err(Status::Undecided)? {
            return invalid("the token is for none of its audiences; Envoy answers 403");
        }
        let source = provider.get("remote_jwks").get("http_uri").get("cluster").text();
        if let Some(why) = opaque::unusable(self.proxy, &source) {
            return invalid(&format!(
                "it cannot fetch the issuer's keys, as {why}; Envoy answers 401"
            ));
        }
        let keys = inline_data(provider.get("local_jwks")).unwrap_or_default();
        match token.is_signed_by(&String::from_utf8_lossy(&keys)) {
            Some(false) => invalid(
                "none of its keys signed the token, as when the issuer's keys (JWKS) could not be \
                 fetched or have changed; Envoy answers 401",
            ),
            signed => {
                self.is_unverified |= signed.is_none();
                Ok(())
            }
        }
    }
}

/// Envoy compares audiences without a scheme or a last slash.
fn bare(audience: &str) -> &str {
    let rest = audience.strip_prefix("https://").or(audience.strip_prefix("http://"));
    let rest = rest.unwrap_or(audience);
    rest.strip_suffix('/').unwrap_or(rest)
}

/// The token at the first place where the provider looks, and the header if that place is one.
fn find_token(provider: Json<'_>, request: &Request) -> Option<(Option<String>, String)> {
    let names = |key| provider.get(key).items().map(|name| name.text().into_owned()).collect();
    let (mut parameters, cookies): (Vec<String>, Vec<String>) =
        (names("from_params"), names("from_cookies"));
    let headers = provider.get("from_headers").items();
    let mut headers: Vec<_> =
        headers.map(|it| (it.get("name").text(), it.get("value_prefix").text())).collect();
    if headers.is_empty() && parameters.is_empty() && cookies.is_empty() {
        headers.push(("authorization".into(), "Bearer ".into()));
        parameters.push("access_token".to_owned());
    }
    let in_header = headers.iter().find_map(|(name, prefix)| {
        let value = request.header(name)?;
        Some((Some(name.to_ascii_lowercase()), value.split_once(&**prefix)?.1.trim().to_owned()))
    });
    let among = |text: &str, separator: char, names: &[String]| {
        let mut pairs = text.split(separator).filter_map(|pair| pair.trim().split_once('='));
        pairs
            .find(|(key, _)| names.iter().any(|name| name == key))
            .map(|it| (None, it.1.to_owned()))
    };
    in_header
        .or_else(|| among(request.header(":path")?.split_once('?')?.1, '&', &parameters))
        .or_else(|| among(&request.values("cookie").join(";"), ';', &cookies))
}
