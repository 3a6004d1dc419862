//! What a control plane sends and what Envoy prints of it must come out the same.

use anyhow::Result;
use prost_types::Any;
use serde_json::{Value, json};
use xdscope_xds::printing::{print, reprint};
use xdscope_xds::resources::Kind;
use xdscope_xds::transcode::to_protobuf;

const LISTENER: Kind = Kind::Listener;
const RATE_LIMIT: &str =
    "type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit";

fn listener_with(config: Value) -> Value {
    let chains = json!([{"filters": [{"name": "filter", "typed_config": config}]}]);
    json!({"@type": LISTENER.type_url(), "name": "a", "filter_chains": chains})
}

fn typed_struct(type_url: &str, value: Value) -> Value {
    let own = "type.googleapis.com/udpa.type.v1.TypedStruct";
    listener_with(json!({"@type": own, "type_url": type_url, "value": value}))
}

fn as_sent(listener: &Value) -> Result<Value> {
    let mut fields = listener.clone();
    fields.as_object_mut().unwrap().remove("@type");
    let value = to_protobuf(LISTENER.type_url(), &fields)?;
    print(&Any { type_url: LISTENER.type_url().to_owned(), value })
}

#[test]
fn a_typed_struct_loses_its_defaults_and_its_authors_spelling() -> Result<()> {
    let written = |denominator: &str| {
        let enabled = json!({"defaultValue": {"numerator": "100", "denominator": denominator}});
        let bucket = json!({"max_tokens": 4.0, "tokens_per_fill": 0, "fill_interval": "60.0s"});
        typed_struct(RATE_LIMIT, json!({"token_bucket": bucket, "filterEnabled": enabled}))
    };
    // A wrapped number that is zero is still set, and so is still printed.
    let bucket = json!({"max_tokens": 4, "tokens_per_fill": 0, "fill_interval": "60s"});
    let enabled = json!({"default_value": {"numerator": 100}});
    let printed =
        typed_struct(RATE_LIMIT, json!({"token_bucket": bucket, "filter_enabled": enabled}));
    assert_eq!(as_sent(&written("HUNDRED"))?, printed);
    assert_eq!(as_sent(&written("hundred"))?, printed);
    assert_eq!(reprint(LISTENER.type_url(), &written("HUNDRED")), printed);
    assert_ne!(as_sent(&written("MILLION"))?, printed);
    Ok(())
}

#[test]
fn a_typed_struct_of_an_unknown_type_keeps_all_but_its_plain_defaults() -> Result<()> {
    let own = |value| typed_struct("type.googleapis.com/io.istio.Own", value);
    let sent = as_sent(&own(json!({"shared": false, "ways": [{"headers": {}, "name": ""}]})))?;
    assert_eq!(sent, own(json!({"ways": [{"headers": {}}]})));
    Ok(())
}

#[test]
fn unknown_types_and_fields_are_counted_alike_on_both_sides() -> Result<()> {
    let own_type = "type.googleapis.com/stats.PluginConfig";
    // Field 6 is true.
    let sent = print(&Any { type_url: own_type.to_owned(), value: vec![6 << 3, 1] })?;
    let running = listener_with(json!({"@type": own_type, "disable_host_header_fallback": true}));
    assert_eq!(reprint(LISTENER.type_url(), &running), listener_with(sent));

    let mut value = to_protobuf(LISTENER.type_url(), &json!({"name": "a"}))?;
    prost::encoding::string::encode(999, &"new".to_owned(), &mut value);
    let any = Any { type_url: LISTENER.type_url().to_owned(), value };
    let sent = print(&any)?;
    let running = json!({"@type": LISTENER.type_url(), "name": "a", "newer_field": "new"});
    assert_eq!(reprint(LISTENER.type_url(), &running), sent);
    assert_eq!(reprint(LISTENER.type_url(), &sent), sent);
    Ok(())
}
