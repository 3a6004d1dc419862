//! The alerts on the control channels.

use xdscope_core::checks::channel_up;
use xdscope_core::metrics::{Label, catalog};

use super::{Alert, Fleet, Notice, Runbook, Signal, Subject};

pub static CHANNEL_DOWN: Alert = Alert {
    check: &channel_up::CHECK,
    signal: Signal::ChannelDown,
    notice: Notice {
        name: "ChannelDown",
        subject: Subject::Labels(&[Label::Channel]),
        summary: "has had <channel> down or flapping for {{ $value | humanizeDuration }}",
        fleet_summary: "have <channel> down or flapping",
        fleet: Fleet::PagesOnce,
        runbook: Runbook {
            meaning: "A control channel has been down or flapping for `channel_down`. \
                Without `xds-grpc` the proxy keeps serving, from config and endpoints that \
                grow stale. Without `sds-grpc` its certificate will not be renewed. The pod \
                stays Ready.",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "kubectl logs NAME -n NS -c istio-proxy --tail 50",
                "kubectl get pods,endpointslices -n istio-system -l app=istiod",
            ],
            fixes: &[
                "`xdscope_channel_socket_up` is 0: the agent, or SPIRE's, does not answer on \
                 its socket. Restart the pod or that agent.",
                "It is 1: the agent cannot reach istiod or the CA. Its log says why: DNS, a \
                 NetworkPolicy on port 15012, a refused token or an untrusted root.",
                "The channel flaps: look for an istiod that restarts, a load balancer with a \
                 short idle timeout, or a push over the gRPC message limit.",
            ],
        },
        fleet_advice: "istiod, or the way to it, is down. Start with its pods, and avoid \
            restarting workloads: a new proxy cannot become ready without it.",
    },
};

pub static CHANNEL_RETRY_OVERFLOW: Alert = Alert {
    check: &channel_up::CHECK,
    signal: Signal::Rises(&catalog::CHANNEL_RETRY_OVERFLOW),
    notice: Notice {
        name: "ChannelRetryOverflow",
        subject: Subject::Labels(&[Label::Channel]),
        summary: "has retries on <channel> refused by its circuit breaker",
        fleet_summary: "have retries on <channel> refused by their circuit breakers",
        fleet: Fleet::Warns,
        runbook: Runbook {
            meaning: "The circuit breaker of a control cluster refused retries, so a stream \
                may be slow to come back. For `sds-grpc` this shows only with [the stats \
                matcher](prometheus.md#stats-matcher).",
            commands: &[
                "xdscope diagnose pod/NAME -n NS",
                "kubectl exec NAME -n NS -c istio-proxy -- pilot-agent request GET \
                 'stats?filter=retry_overflow'",
            ],
            fixes: &[
                "Find why many streams fail at once; usually the agent or the CA restarts.",
                "If a secret stays warming afterwards, restart the pod.",
            ],
        },
        fleet_advice: "Look at what the proxies share: istiod, the CA or a node agent.",
    },
};
