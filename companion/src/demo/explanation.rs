//! The demo's last act: one more outage, and what `xdscope why` makes of it.

use std::time::Duration;

use anyhow::{Result, ensure};
use xdscope_inspect::fetch::{ISTIO_CONTAINER, PodOptions, SourceOptions};
use xdscope_inspect::wording::style::Style;
use xdscope_monitor::why::{self, Question, Target, Verdict};
use xdscope_sandbox::resources::{cluster_name, istio_metadata, route, virtual_host};
use xdscope_sandbox::wait;

use super::{Demo, PATIENCE_SECONDS, say};

const CART: &str = "cart.shop.svc.cluster.local";

impl Demo {
    pub(super) fn explain_an_outage(&mut self) -> Result<()> {
        say("\nLast, a slip in a VirtualService: cart's route now names the subset v11, not v1")?;
        let sound = self.sidecar.control.mesh.routes.clone();
        let mut slipped = route("cart-v1", "/", &cluster_name(80, "v11", "cart"));
        slipped["metadata"] = istio_metadata("virtual-service", "cart");
        self.sidecar
            .control
            .push(|mesh| mesh.add_virtual_host(virtual_host("cart", vec![slipped])))?;
        wait::until(PATIENCE_SECONDS, || {
            self.send_traffic(1)?;
            let is_logged = self.sidecar.envoy.process.log().contains("reason=no_cluster");
            ensure!(is_logged, "the filter has logged no failure");
            Ok(())
        })?;

        let log = self.sidecar.control.folder().join("envoy.log");
        let from = [self.sidecar.envoy.admin.to_string(), log.display().to_string()];
        say(format!("$ xdscope why {CART} --from {} --from envoy.log\n", from[0]))?;
        let container = ISTIO_CONTAINER.to_owned();
        let pod = PodOptions { namespace: None, context: None, container, admin_port: None };
        let options = SourceOptions { pod, timeout: Duration::from_secs(30), parallel: 1 };
        let target = Target::parse(CART)?;
        let question =
            Question { target, from: &from, options: &options, scraped: None, root_namespace: "" };
        let report = std::thread::scope(|threads| {
            let asking = threads.spawn(|| why::explain(question));
            while !asking.is_finished() {
                self.send_traffic(1)?;
                std::thread::sleep(Duration::from_millis(100));
            }
            asking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        say(report.text(Style::for_stdout(false)))?;
        ensure!(report.verdict == Verdict::Failing, "`why` did not find the outage");
        say("In a cluster, `changed` names the edit, its fields and who made it.")?;
        self.sidecar.control.push(|mesh| mesh.routes = sound)
    }
}
