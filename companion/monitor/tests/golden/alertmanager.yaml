route:
  receiver: default
  routes:
  - matchers:
    - alertname=~"Xdscope.+"
    - severity="critical"
    - service!=""
    group_by:
    - cluster
    - service
  - matchers:
    - alertname=~"Xdscope.+"
    - severity="critical"
    group_by:
    - alertname
    - cluster
  - matchers:
    - alertname=~"Xdscope.+"
    group_by:
    - alertname
    - cluster
    - namespace
receivers:
- name: default
inhibit_rules:
- source_matchers:
  - alertname=~"XdscopeNamespaceChannelDown"
  target_matchers:
  - alertname=~"XdscopeChannelRetryOverflow|XdscopeFleetChannelRetryOverflow|XdscopeCsrFailing|XdscopeFleetCsrFailing"
  equal:
  - cluster
  - namespace
- source_matchers:
  - alertname=~"XdscopeFleetConfigRejected"
  target_matchers:
  - alertname=~"XdscopeConfigRecentlyRejected|XdscopeFleetConfigRecentlyRejected|XdscopeIstiodConfigRejected"
  equal:
  - cluster
  - namespace
  - type
- source_matchers:
  - alertname=~"XdscopeCertificateExpiryImminent"
  target_matchers:
  - alertname=~"XdscopeCertificateExpiring|XdscopeFleetCertificateExpiring"
  equal:
  - cluster
  - namespace
  - secret
- source_matchers:
  - alertname=~"XdscopeLostEndpointsFailingTraffic"
  target_matchers:
  - alertname=~"XdscopeEndpointsLost|XdscopeFleetEndpointsLost"
  equal:
  - cluster
  - namespace
  - service
- source_matchers:
  - alertname=~"XdscopeMissingClusterFailingTraffic"
  target_matchers:
  - alertname=~"XdscopeRouteMissingCluster|XdscopeFleetRouteMissingCluster"
  equal:
  - cluster
  - namespace
  - service
