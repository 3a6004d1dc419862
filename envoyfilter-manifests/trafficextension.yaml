# xdscope manifest -n shop --kind trafficextension --module-url oci://registry.example.com/xdscope:0.1.0 --older-proxies all
# The hash is a placeholder, as it differs between compilers. Run the command for the real one.
apiVersion: extensions.istio.io/v1alpha1
kind: TrafficExtension
metadata:
  name: xdscope
  namespace: shop
  labels:
    app.kubernetes.io/name: xdscope
spec:
  phase: AUTHN
  wasm:
    url: oci://registry.example.com/xdscope:0.1.0
    sha256: ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff
    type: HTTP
    failStrategy: FAIL_OPEN
    pluginName: plugin:1:shop
    pluginConfig:
      admin_cluster: prometheus_stats
      failure_samples: "on"
      inventory: local
      max_fetch_kib: 30720
      max_series: 500
      poll_interval: 5s
      rotation_overdue_ratio: 0.75
      traffic: all
---
apiVersion: extensions.istio.io/v1alpha1
kind: TrafficExtension
metadata:
  name: xdscope-tcp
  namespace: shop
  labels:
    app.kubernetes.io/name: xdscope
spec:
  phase: AUTHN
  wasm:
    url: oci://registry.example.com/xdscope:0.1.0
    sha256: ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff
    type: NETWORK
    failStrategy: FAIL_OPEN
    pluginName: plugin-tcp:1:shop
    pluginConfig:
      admin_cluster: prometheus_stats
      failure_samples: "on"
      inventory: local
      max_fetch_kib: 30720
      max_series: 500
      poll_interval: 5s
      rotation_overdue_ratio: 0.75
      traffic: all
