# Keep your own values in a file of their own: `xdscope chart --force` replaces this one.

# Which proxies run xdscope. Changing it closes their open TCP connections once.
scope:
  # Empty means the release's namespace.
  namespace: ""
  # Only the workloads with these labels.
  labels: {}
  # Only the pods of this Gateway API Gateway, which is the one way to reach a waypoint.
  gateway: ""
  # Every namespace. It needs settings.traffic, and in a large mesh module.url.
  meshWide: false
  # Where the mesh keeps its mesh-wide config.
  rootNamespace: istio-system

# Only the proxies of this Istio revision, which is not a revision tag. Empty means all revisions.
revision: ""

# Which proxies older than Istio 1.30 are reached: opt-in, all or none. A first Wasm load can crash
# them, so opt-in reaches only those that were started with ISTIO_META_XDSCOPE set to installId.
olderProxies: opt-in
# Empty means an id made from the scope, which the install's notes show.
installId: ""

module:
  # Empty carries the module inside the EnvoyFilter. Otherwise it is an http://, https:// or oci://
  # URL to which the same xdscope binary that wrote this chart has published its module.
  url: ""

# The module's settings. `traffic` is all, failures or off. Empty means all, and is refused mesh-wide.
settings: {}

# Each of the objects below takes the labels by which your Prometheus, Alertmanager or Grafana selects
# it, such as `release: kube-prometheus-stack`, and a namespace other than the scope's.

# A PrometheusRule. A Prometheus must load only one copy, so enable it in one release.
rules:
  enabled: false
  namespace: ""
  labels: {}
  # True has XdscopeAbsent expect xdscope on every proxy in the scope, of whichever revision. Set it
  # to false if other releases report to the same Prometheus.
  scoped: true
  # Where your copy of the runbook is. Without one, alerts have no link.
  runbookUrl: ""

# A PodMonitor, for a Prometheus that does not scrape the proxies yet.
podMonitor:
  enabled: false
  namespace: ""
  labels: {}

# An AlertmanagerConfig with the inhibit rules. Enable it in one release for each namespace.
alertmanagerConfig:
  enabled: false
  namespace: ""
  labels: {}
  # A receiver in the operator's format, such as {name: on-call, webhookConfigs: [...]}. With one, the
  # object also groups xdscope's alerts and sends them there.
  receiver: {}

# A ConfigMap for Grafana's sidecar, labelled grafana_dashboard. Enable it in one release.
dashboard:
  enabled: false
  namespace: ""
  labels: {}
