//! The scenarios' own assertions can fail. These tests need no Envoy.

use anyhow::Result;
use xdscope_sandbox::scrape::{Scrape, Selector};
use xdscope_scenarios::alerts::Rules;
use xdscope_scenarios::expect::{Expect as _, check};

fn metrics() -> Scrape {
    Scrape::parse("xdscope_channel_up{tag=\"channel=xds-grpc\"} 1\nother_total{} 2\n")
}

#[test]
fn a_series_that_could_exist_can_be_absent_or_quiet() -> Result<()> {
    let conditions = [
        "warming_seconds is absent",
        "xdscope_channel_up{channel=sds-grpc,pod=web} is quiet",
        "requests_total{outcome=no_route,direction=inbound} is absent",
        "pilot_total_xds_rejects is quiet",
        "other_total = 2",
    ];
    check(&metrics(), &conditions)
}

#[test]
fn a_misspelt_metric_label_or_closed_value_is_an_error() {
    for (condition, complaint) in [
        ("warming_second is absent", "no metric warming_second"),
        ("pilot_total_xds_reject is quiet", "no metric pilot_total_xds_reject"),
        ("channel_up{chanel=xds-grpc} is quiet", "no label chanel"),
        ("channel_up{chanel=} = 1", "no label chanel"),
        ("requests_total{outcome=noroute} is absent", "never has the outcome"),
        ("channel_up is absent", "but it is Some(1.0)"),
    ] {
        for result in [
            check(&metrics(), &[condition]),
            metrics().expect(0, &[condition]).map(drop),
            metrics().expect_throughout(1, &[condition]),
        ] {
            let error = format!("{:#}", result.expect_err(condition));
            assert!(error.contains(complaint), "{condition}: {error}");
        }
    }
}

#[test]
fn a_misspelt_alert_or_alert_label_is_an_error() -> Result<()> {
    let rules = Rules::generate("-n shop")?;
    let look_up = |selector| rules.ensure_defined(&Selector::parse(selector));
    look_up("ChannelDown{pod=web,resource=xds-grpc,severity=warning}")?;
    for misspelt in ["ChanelDown", "Channel", "ChannelDown{chanel=xds-grpc}"] {
        assert!(look_up(misspelt).is_err(), "{misspelt} was accepted");
    }
    Ok(())
}
