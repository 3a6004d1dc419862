use xdscope_core::claims::{Claim, Claims};
use xdscope_core::lease::{Candidate, Lease};
use xdscope_core::plugin::{Role, RootId};
use xdscope_core::settings::{Settings, Traffic};

use crate::{at, check};

const MAIN: Candidate = Candidate { vm: 1, is_worker: false };
const WORKER: Candidate = Candidate { vm: 2, is_worker: true };

fn holder_after(lease: &mut Lease, candidate: Candidate, seconds: u64) -> u64 {
    lease.contend(candidate, at(seconds));
    lease.holder()
}

#[check]
fn a_worker_holds_the_lease_only_while_the_main_thread_does_not() {
    let mut lease = Lease::default();
    assert_eq!(holder_after(&mut lease, WORKER, 0), 0);
    assert_eq!(holder_after(&mut lease, MAIN, 1), MAIN.vm);
    assert_eq!(holder_after(&mut lease, WORKER, 10), MAIN.vm);
    assert_eq!(holder_after(&mut lease, WORKER, 14), WORKER.vm);
    assert_eq!(holder_after(&mut lease, Candidate { vm: 3, ..WORKER }, 15), WORKER.vm);
    assert_eq!(holder_after(&mut lease, MAIN, 16), MAIN.vm);
}

#[check]
fn the_narrower_install_wins_until_its_claim_lapses() {
    let [wide, narrow] = ["watcher:3:mesh.wide", "watcher:1:shop"]
        .map(|id| Claim::new(&RootId::parse(id), 0, true, at(0)));
    let mut claims = Claims::default();
    claims.renew(&wide, at(0));
    claims.renew(&narrow, at(0));
    assert!(claims.install_wins(&narrow, at(1)) && !claims.install_wins(&wide, at(1)));
    assert!(claims.install_wins(&wide, at(7)));
}

#[check]
fn lingering_old_settings_are_neither_in_charge_nor_reported() {
    let id = RootId::parse("tcp:1:shop");
    let (broken, mended) = (Claim::new(&id, 1, false, at(0)), Claim::new(&id, 2, true, at(1)));
    let mut claims = Claims::default();
    claims.renew(&broken, at(0));
    assert!(!claims.settings_valid(&broken));
    claims.renew(&mended, at(1));
    claims.renew(&broken, at(3));
    assert!(
        claims.is_newest(&mended) && !claims.is_newest(&broken) && claims.settings_valid(&mended)
    );
}

#[check]
fn a_root_id_that_is_not_ours_does_everything() {
    assert_eq!(RootId::parse("").role, Role::HttpAndWatcher);
    assert_eq!(RootId::parse("tcp:1:shop").to_string(), "tcp:1:shop");
}

#[check]
fn a_bad_setting_keeps_its_default_and_spares_the_others() {
    let (settings, problems) =
        Settings::read_leniently(br#"{"traffic": "failures", "max_series": 1e99, "newer": 1}"#);
    assert_eq!(
        (settings.traffic, settings.max_series, problems.len()),
        (Traffic::Failures, 500, 2)
    );
    assert_eq!(
        Settings::read_leniently(settings.to_json().to_string().as_bytes()),
        (settings, Vec::new())
    );
    assert_eq!(Settings::read_leniently(b""), (Settings::default(), Vec::new()));
}
