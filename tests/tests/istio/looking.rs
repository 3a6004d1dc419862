//! Looking at a mesh must change nothing in it.

use std::io::copy;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::channel;

use anyhow::{Result, ensure};
use serde_json::json;
use xdscope_sandbox::wait;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::queue::{self, HeldQueue};
use xdscope_scenarios::mesh::workload::Workload;

use crate::objects::{resource, security_resource};
use crate::report::expect_once;
use crate::shop::{self, BILLING, SOON};

fn billing_route(name: &str) -> String {
    let route = json!({"name": name, "route": [{"destination": {"host": BILLING.host}}]});
    resource("VirtualService", "billing", json!({"hosts": [BILLING.host], "http": [route]}))
}

#[test]
fn no_command_costs_a_queued_edit_or_a_label_change() -> Result<()> {
    let mesh = Mesh::start_with("looking", queue::make_holdable)?;
    mesh.apply(include_str!("shop.yaml"))?;
    mesh.apply(&billing_route("first-version"))?;
    let web = mesh.run(Workload::named("web"))?;
    a_queued_edit_still_arrives(&mesh, &web)?;
    label_changes_still_arrive(&mesh, &web)
}

fn a_queued_edit_still_arrives(mesh: &Mesh, web: &Proxy) -> Result<()> {
    let held = HeldQueue::of(mesh)?;
    mesh.apply(&billing_route("second-version"))?;
    let run =
        |arguments, status, words| expect_once(mesh.xdscope(arguments, &[web])?, status, words);
    let said = [
        run(
            "diagnose web.shop --interval 100ms",
            0,
            &["route table 80", "a restart would change it"],
        ),
        run("snapshot web.shop --interval 100ms -o web.json.gz", 0, &[]),
        run("trace web.shop http://api.shop.svc.cluster.local/ -o json", 1, &[]),
        run("diff web.json.gz web.shop", 0, &[]),
        run("wait virtualservice/billing -n shop --timeout 0s", 1, &["has not been sent"]),
    ];
    ensure!(!web.admin("/config_dump")?.contains("second-version"), "the queue was not held");
    drop(held);
    shop::await_config(web, "second-version", true)?;
    shop::await_config(
        &mesh.run(Workload::named("new").label("app", "web"))?,
        "second-version",
        true,
    )?;
    said.into_iter().try_for_each(|one| one.map(drop))
}

/// istiod tells only one of the connections that have a pod's address, and picks it at random.
fn label_changes_still_arrive(mesh: &Mesh, web: &Proxy) -> Result<()> {
    let policy = json!({"selector": {"matchLabels": {"locked": "yes"}}, "rules": [{}]});
    mesh.apply(&security_resource("AuthorizationPolicy", "lock", policy))?;
    let relay = TcpListener::bind("127.0.0.1:0")?;
    let mut diagnose = mesh.xdscope("diagnose web.shop --interval 100ms --timeout 10m", &[web])?;
    diagnose.env("XDS_PORT", relay.local_addr()?.port().to_string());
    let (release, released) = channel::<()>();
    // The command's connection stays open for as long as istiod's answers are kept from it.
    std::thread::spawn(move || {
        for mut command in relay.incoming().flatten() {
            let mut istiod = TcpStream::connect("127.0.0.1:15010")?;
            let (mut from, mut to) = (command.try_clone()?, istiod.try_clone()?);
            std::thread::spawn(move || copy(&mut from, &mut to).and(to.shutdown(Shutdown::Both)));
            let _ = released.recv();
            let _ = copy(&mut istiod, &mut command);
        }
        anyhow::Ok(())
    });
    let running = std::thread::spawn(move || expect_once(diagnose, 0, &[]));
    let is_connected_twice = || {
        ensure!(
            mesh.istiod.debug_page("syncz")?.matches(r#""web.shop""#).count() == 2,
            "not twice"
        );
        Ok(())
    };
    wait::until(SOON, is_connected_twice)?;
    for is_locked in [true, false].repeat(5) {
        let value = if is_locked { "yes" } else { "no" };
        mesh.kubernetes.kubectl(&format!("label pod web -n shop --overwrite locked={value}"))?;
        shop::await_config(web, "policy[lock]", is_locked)?;
    }
    is_connected_twice()?;
    drop(release);
    running.join().expect("it does not panic").map(drop)
}
