//! What a route changes in a request that it sends on. The next proxy's policies see the result.

use super::request::Request;
use crate::formats::json::Object;

/// Fields of a route's action that rewrite the request in a way that is not evaluated.
const UNEVALUATED: [(&str, &str); 4] = [
    ("regex_rewrite", "a rewrite of the path by a regular expression"),
    ("path_rewrite_policy", "a rewrite of the path by a template"),
    ("host_rewrite_header", "a rewrite of the host from a header"),
    ("host_rewrite_path_regex", "a rewrite of the host from the path"),
];

/// `levels` are the route, its virtual host and its table, in the order that Envoy applies them.
pub fn forwarded(mut request: Request, levels: [&Object<'_>; 3]) -> Result<Request, &'static str> {
    let (rule, action) = (levels[0].get("match").object(), levels[0].get("route").object());
    if let Some((_, what)) = UNEVALUATED.iter().find(|(field, _)| action.has(field)) {
        return Err(what);
    }
    levels.into_iter().for_each(|level| change_headers(&mut request, level));
    if action.has("host_rewrite_literal") {
        request.set_header(":authority", &action.get("host_rewrite_literal").text());
    }
    if action.has("prefix_rewrite") {
        let target = request.header(":path").unwrap_or_default();
        let prefix = rule.get("prefix").or(rule.get("path_separated_prefix"));
        // Any other kind of match covers the whole path.
        let matched = if prefix.exists() {
            prefix.text().len()
        } else {
            target.find('?').unwrap_or(target.len())
        };
        let rest = target.get(matched..).unwrap_or_default();
        request.set_header(":path", &format!("{}{rest}", action.get("prefix_rewrite").text()));
    }
    Ok(request)
}

fn change_headers(request: &mut Request, level: &Object<'_>) {
    for name in level.get("request_headers_to_remove").items().map(|name| name.text()) {
        request.headers.retain(|(known, _)| !known.eq_ignore_ascii_case(&name));
    }
    for option in level.get("request_headers_to_add").items() {
        let name = option.get("header").get("key").text().to_ascii_lowercase();
        let value = option.get("header").get("value").text();
        let is_present = request.header(&name).is_some();
        match option.get("append_action").text().as_ref() {
            "ADD_IF_ABSENT" if is_present => {}
            "OVERWRITE_IF_EXISTS" if !is_present => {}
            "" if option.get("append").flag() != Some(false) => {
                request.headers.push((name, value.into()))
            }
            _ => request.set_header(&name, &value),
        }
    }
}
