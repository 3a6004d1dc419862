use xdscope_core::checks::channels::StreamCounters;
use xdscope_core::checks::config_rejected::Rejection;
use xdscope_core::stats::Subscription;
use xdscope_core::watch::tracking::health::Health;
use xdscope_core::watch::tracking::rejections::Rejections;
use xdscope_core::watch::tracking::sds::{SdsChannel, SdsSample};
use xdscope_core::watch::tracking::xds::{XdsChannel, XdsSample};

use crate::{at, check};

/// An ADS stream's counters, looked at every 5 s.
struct Stream {
    channel: XdsChannel,
    subscription: Subscription,
    counters: StreamCounters,
    seconds: u64,
}

impl Stream {
    fn connected() -> Self {
        let (channel, subscription, counters) = Default::default();
        let mut stream = Self { channel, subscription, counters, seconds: 0 };
        stream.reconnect().update();
        stream
    }

    fn reconnect(&mut self) -> &mut Self {
        self.subscription.failed += self.counters.hosts.rq_active;
        self.counters.hosts.rq_active = 1;
        self.counters.hosts.rq_total += 1;
        self.counters.answered = self.counters.hosts.rq_total - 1;
        self
    }

    fn update(&mut self) -> &mut Self {
        self.subscription.accepted += 1;
        self.subscription.accepted_at = at(self.seconds).unix;
        self.counters.answered = self.counters.hosts.rq_total;
        self
    }

    fn look(&mut self) -> (Option<bool>, u64) {
        self.seconds += 5;
        let sample =
            XdsSample { subscriptions: Some(self.subscription), streams: Some(self.counters) };
        let Health { up, down_for, .. } = self.channel.observe(sample, at(self.seconds));
        (up, down_for / 1_000)
    }
}

const FINE: (Option<bool>, u64) = (Some(true), 0);

#[check]
fn a_day_of_routine_reconnects_and_silent_hours_stays_quiet() {
    let mut stream = Stream::connected();
    for _ in 0..24 {
        (0..720).for_each(|_| assert_eq!(stream.look(), FINE));
        stream.reconnect().update();
    }
}

#[check]
fn a_look_between_a_reconnect_and_its_update_is_no_outage() {
    let mut stream = Stream::connected();
    stream.look();
    assert_eq!(stream.reconnect().look(), FINE);
    assert_eq!(stream.update().look(), FINE);
}

#[check]
fn black_holed_streams_are_down_from_the_first_failure_for_as_long_as_it_lasts() {
    let mut stream = Stream::connected();
    stream.look();
    // A push in the same interval as the first failure must not hide it.
    stream.update().reconnect().look();
    for look in 1..200 {
        if look % 4 == 0 {
            stream.reconnect();
        }
        assert_eq!(stream.look(), (Some(false), look * 5));
    }
    assert_eq!(stream.update().look(), FINE);
}

#[check]
fn a_silent_stream_that_outlives_any_connect_timeout_is_up() {
    let mut stream = Stream::connected();
    stream.look();
    stream.reconnect();
    let verdicts: Vec<_> = (0..8).map(|_| stream.look().0.unwrap()).collect();
    assert_eq!(verdicts, [true, false, false, false, false, false, true, true]);
}

#[check]
fn a_past_of_unknown_order_gives_no_verdict_at_install() {
    let mut stream = Stream::connected();
    stream.reconnect().seconds = 3_600;
    assert_eq!(stream.look().0, None);
}

#[check]
fn a_rejection_is_held_until_an_acceptance_and_unknown_when_both_fall_together() {
    let counters =
        |rejected, accepted_at| Subscription { rejected, accepted_at, ..Subscription::default() };
    let mut state = Rejection::first(counters(0, 1));
    for (rejected, accepted_at, verdict) in [
        (1, 1, Some(true)),
        (1, 1, Some(true)),
        (1, 2, Some(false)),
        (2, 3, None),
        (2, 3, None),
        (3, 3, Some(true)),
    ] {
        state = state.then(counters(rejected, accepted_at));
        assert_eq!(state.is_latest, verdict);
    }
    assert_eq!(Rejection::first(counters(1, 1)).is_latest, None);
    assert_eq!(Rejection::first(counters(1, 0)).is_latest, Some(true));
}

#[check]
fn the_outage_of_an_absent_sds_server_ends_once_nothing_is_known_to_need_it() {
    let mut channel = SdsChannel::default();
    let mut look = |in_use, second| {
        let sample = SdsSample { answered: Some(false), retry_overflow: None, in_use };
        let health = channel.observe(sample, at(second));
        (health.up, health.down_for)
    };
    look(Some(true), 0);
    assert_eq!(look(None, 30), (None, 0));
    assert_eq!(look(Some(true), 60), (Some(false), 60_000));
    assert_eq!(look(Some(false), 65), (Some(false), 0));
}

#[check]
fn a_rotation_on_the_agents_stream_does_not_clear_a_secret_rejected_over_ads() {
    let mut rejections = Rejections::default();
    let mut look = |now, rotated_at, (rejected, accepted_at)| {
        let agents = Subscription { accepted_at: rotated_at, ..Subscription::default() };
        let istiods = Subscription { rejected, accepted_at, ..Subscription::default() };
        rejections.observe(&[("sds_default", agents), ("sds_kubernetes_tls", istiods)].into(), now);
        rejections.is_rejected()
    };
    assert_eq!(look(10, 1, (0, 2)), Some(false));
    assert_eq!(look(20, 1, (1, 2)), Some(true));
    assert_eq!(look(30, 25, (1, 2)), Some(true));
    assert_eq!(look(40, 25, (1, 35)), Some(false));
}
