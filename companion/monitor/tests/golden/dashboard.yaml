uid: xdscope
title: xdscope
tags:
- envoy
- istio
schemaVersion: 39
graphTooltip: 1
refresh: 1m
time:
  from: now-1h
  to: now
templating:
  list:
  - name: datasource
    type: datasource
    query: prometheus
  - name: namespace
    type: query
    datasource:
      type: prometheus
      uid: ${datasource}
    query: label_values(xdscope_build_info, namespace)
    refresh: 2
    sort: 1
  - name: pod
    type: query
    datasource:
      type: prometheus
      uid: ${datasource}
    query: label_values(xdscope_build_info{namespace="$namespace"}, pod)
    refresh: 2
    sort: 1
annotations:
  list:
  - name: Config changes
    datasource:
      type: prometheus
      uid: ${datasource}
    enable: true
    iconColor: purple
    expr: 1000 * min by (kind, name) (max by (namespace, pod, cluster, kind, name) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_object_changed_timestamp_seconds > 0 and on (namespace, pod, cluster) ((xdscope_object_fingerprint{tag!~"(.*,)?name=(__overflow__)(,.*)?", exported_tag!~"(.*,)?name=(__overflow__)(,.*)?", name!~"__overflow__", exported_name!~"__overflow__"} unless xdscope_object_fingerprint{tag!~"(.*,)?name=(__overflow__)(,.*)?", exported_tag!~"(.*,)?name=(__overflow__)(,.*)?", name!~"__overflow__", exported_name!~"__overflow__"} == xdscope_object_fingerprint{tag!~"(.*,)?name=(__overflow__)(,.*)?", exported_tag!~"(.*,)?name=(__overflow__)(,.*)?", name!~"__overflow__", exported_name!~"__overflow__"} offset $__interval) and on (namespace, pod, cluster) xdscope_config_fingerprint offset $__interval), "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "kind", "$1", "exported_kind", "(.+)"), "kind", "$1", "tag", "(?:.*,)?kind=([^,]*).*|.*=.*"), "name", "$1", "exported_name", "(.+)"), "name", "$1", "tag", "(?:.*,)?name=([^,]*).*|.*=.*")) and on (namespace, pod, cluster, kind, name) group by (namespace, pod, cluster, kind, name) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_object_fingerprint{tag!~"(.*,)?name=(__overflow__)(,.*)?", exported_tag!~"(.*,)?name=(__overflow__)(,.*)?", name!~"__overflow__", exported_name!~"__overflow__"} unless xdscope_object_fingerprint{tag!~"(.*,)?name=(__overflow__)(,.*)?", exported_tag!~"(.*,)?name=(__overflow__)(,.*)?", name!~"__overflow__", exported_name!~"__overflow__"} == xdscope_object_fingerprint{tag!~"(.*,)?name=(__overflow__)(,.*)?", exported_tag!~"(.*,)?name=(__overflow__)(,.*)?", name!~"__overflow__", exported_name!~"__overflow__"} offset $__interval) and on (namespace, pod, cluster) xdscope_config_fingerprint offset $__interval, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "kind", "$1", "exported_kind", "(.+)"), "kind", "$1", "tag", "(?:.*,)?kind=([^,]*).*|.*=.*"), "name", "$1", "exported_name", "(.+)"), "name", "$1", "tag", "(?:.*,)?name=([^,]*).*|.*=.*")) or on (namespace, pod, cluster, kind, name) group by (namespace, pod, cluster, kind, name) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_object_fingerprint{tag!~"(.*,)?name=(__overflow__)(,.*)?", exported_tag!~"(.*,)?name=(__overflow__)(,.*)?", name!~"__overflow__", exported_name!~"__overflow__"} unless xdscope_object_fingerprint{tag!~"(.*,)?name=(__overflow__)(,.*)?", exported_tag!~"(.*,)?name=(__overflow__)(,.*)?", name!~"__overflow__", exported_name!~"__overflow__"} == xdscope_object_fingerprint{tag!~"(.*,)?name=(__overflow__)(,.*)?", exported_tag!~"(.*,)?name=(__overflow__)(,.*)?", name!~"__overflow__", exported_name!~"__overflow__"} offset $__interval) and on (namespace, pod, cluster) xdscope_config_fingerprint offset $__interval, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "kind", "$1", "exported_kind", "(.+)"), "kind", "$1", "tag", "(?:.*,)?kind=([^,]*).*|.*=.*"), "name", "$1", "exported_name", "(.+)"), "name", "$1", "tag", "(?:.*,)?name=([^,]*).*|.*=.*")) * time())
    step: 1m
    useValueForTime: true
    titleFormat: "{{kind}} {{name}} changed"
    tagKeys: kind,name
panels:
- type: row
  title: Who is sick?
  collapsed: false
  id: 1
  gridPos:
    x: 0
    "y": 0
    w: 24
    h: 1
- type: table
  title: Problems, worst first
  targets:
  - refId: A
    expr: sort_desc(count by (rank, problem, resource) (group by (namespace, pod, cluster, rank, problem, resource) (xdscope:proxy_status)))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Proxies
  id: 2
  gridPos:
    x: 0
    "y": 1
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
  options:
    sortBy:
    - displayName: rank
      desc: false
- type: table
  title: Proxies with a problem
  targets:
  - refId: A
    expr: bottomk(500, time() - min by (namespace, pod, cluster, rank, problem, resource) (xdscope:proxy_status{problem!="None"}))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: s
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: For
  id: 3
  gridPos:
    x: 12
    "y": 1
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
  options:
    sortBy:
    - displayName: rank
      desc: false
- type: row
  title: Fleet
  collapsed: false
  id: 4
  gridPos:
    x: 0
    "y": 9
    w: 24
    h: 1
- type: stat
  title: Proxies reporting
  targets:
  - refId: A
    expr: count(max by (namespace, pod, cluster) (xdscope_build_info))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
  id: 5
  gridPos:
    x: 0
    "y": 10
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: stat
  title: Stale or partly blind
  targets:
  - refId: A
    expr: count(max by (namespace, pod, cluster) ((xdscope_build_info unless on (namespace, pod, cluster) (timestamp(xdscope_last_poll_timestamp_seconds) - xdscope_last_poll_timestamp_seconds <= 120)) or xdscope_check_known{tag!~"(.*,)?check=(config_rejected_(rds|eds|sds|ecds))(,.*)?", exported_tag!~"(.*,)?check=(config_rejected_(rds|eds|sds|ecds))(,.*)?", check!~"config_rejected_(rds|eds|sds|ecds)", exported_check!~"config_rejected_(rds|eds|sds|ecds)"} == 0)) or 0 * count(max by (namespace, pod, cluster) (xdscope_build_info))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
        - color: red
          value: 1
  id: 6
  gridPos:
    x: 4
    "y": 10
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: stat
  title: With a channel down
  targets:
  - refId: A
    expr: count(max by (namespace, pod, cluster) (xdscope_channel_down_seconds > 0)) or 0 * count(max by (namespace, pod, cluster) (xdscope_build_info))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
        - color: red
          value: 1
  id: 7
  gridPos:
    x: 8
    "y": 10
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: stat
  title: Rejecting config
  targets:
  - refId: A
    expr: count(max by (namespace, pod, cluster) (xdscope_config_rejected > 0)) or 0 * count(max by (namespace, pod, cluster) (xdscope_build_info))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
        - color: red
          value: 1
  id: 8
  gridPos:
    x: 12
    "y": 10
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: stat
  title: Stuck warming
  targets:
  - refId: A
    expr: count(max by (namespace, pod, cluster) (xdscope_warming_seconds > 0)) or 0 * count(max by (namespace, pod, cluster) (xdscope_build_info))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
        - color: red
          value: 1
  id: 9
  gridPos:
    x: 16
    "y": 10
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: stat
  title: Overdue for a certificate
  targets:
  - refId: A
    expr: count(max by (namespace, pod, cluster) (xdscope_secret_rotation_overdue > 0)) or 0 * count(max by (namespace, pod, cluster) (xdscope_build_info))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
        - color: red
          value: 1
  id: 10
  gridPos:
    x: 20
    "y": 10
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Proxies with a channel down
  targets:
  - refId: A
    expr: sum by (channel) (max by (namespace, pod, cluster, channel) (label_replace(label_replace(label_replace(xdscope_channel_down_seconds, "tag", "$1", "exported_tag", "(.+)"), "channel", "$1", "exported_channel", "(.+)"), "channel", "$1", "tag", "(?:.*,)?channel=([^,]*).*|.*=.*")) > bool 0)
    legendFormat: "{{channel}}"
  fieldConfig:
    defaults:
      unit: none
      min: 0
  id: 11
  gridPos:
    x: 0
    "y": 14
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Proxies rejecting config
  targets:
  - refId: A
    expr: sum by (type) (max by (namespace, pod, cluster, type) (label_replace(label_replace(label_replace(xdscope_config_rejected, "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*")) > bool 0)
    legendFormat: "{{type}}"
  fieldConfig:
    defaults:
      unit: none
      min: 0
  id: 12
  gridPos:
    x: 8
    "y": 14
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Requests by outcome
  targets:
  - refId: A
    expr: sum by (outcome) (max by (namespace, pod, cluster, outcome) (sum by (namespace, pod, cluster, outcome, job, instance) (label_replace(label_replace(label_replace(rate(xdscope_requests_total[$__rate_interval]), "tag", "$1", "exported_tag", "(.+)"), "outcome", "$1", "exported_outcome", "(.+)"), "outcome", "$1", "tag", "(?:.*,)?outcome=([^,]*).*|.*=.*"))))
    legendFormat: "{{outcome}}"
  fieldConfig:
    defaults:
      unit: reqps
      min: 0
  id: 13
  gridPos:
    x: 16
    "y": 14
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Failures
  targets:
  - refId: A
    expr: topk(20, sum by (reason, cluster_name) (max by (namespace, pod, cluster, reason, cluster_name) (sum by (namespace, pod, cluster, reason, cluster_name, job, instance) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(rate(xdscope_failures_total[$__rate_interval]), "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "reason", "$1", "exported_reason", "(.+)"), "reason", "$1", "tag", "(?:.*,)?reason=([^,]*).*|.*=.*"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"))))) or on () label_replace(label_replace(0 * count(xdscope_successes_counted), "reason", "no failure", "", ""), "cluster_name", "anywhere", "", "")
    legendFormat: "{{reason}} {{cluster_name}}"
  fieldConfig:
    defaults:
      unit: ops
      min: 0
  id: 14
  gridPos:
    x: 0
    "y": 22
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Firing alerts
  targets:
  - refId: A
    expr: count by (alertname, severity, problem, cluster, namespace, service) (ALERTS{alertname=~"Xdscope.*", alertstate="firing"})
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Alerts
  id: 15
  gridPos:
    x: 8
    "y": 22
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Longest outages
  targets:
  - refId: A
    expr: topk(50, max by (namespace, pod, cluster, channel) (label_replace(label_replace(label_replace(xdscope_channel_down_seconds > 0, "tag", "$1", "exported_tag", "(.+)"), "channel", "$1", "exported_channel", "(.+)"), "channel", "$1", "tag", "(?:.*,)?channel=([^,]*).*|.*=.*")))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: s
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Down for
  id: 16
  gridPos:
    x: 0
    "y": 30
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Rejected listeners
  targets:
  - refId: A
    expr: count by (listener, reason) (max by (namespace, pod, cluster, listener, reason) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_listener_rejected > 0, "tag", "$1", "exported_tag", "(.+)"), "listener", "$1", "exported_listener", "(.+)"), "listener", "$1", "tag", "(?:.*,)?listener=([^,]*).*|.*=.*"), "reason", "$1", "exported_reason", "(.+)"), "reason", "$1", "tag", "(?:.*,)?reason=([^,]*).*|.*=.*")))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Proxies
  id: 17
  gridPos:
    x: 12
    "y": 30
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Resources stuck warming
  targets:
  - refId: A
    expr: count by (type, name) (max by (namespace, pod, cluster, type, name) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_warming_seconds > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*"), "name", "$1", "exported_name", "(.+)"), "name", "$1", "tag", "(?:.*,)?name=([^,]*).*|.*=.*")))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Proxies
  id: 18
  gridPos:
    x: 0
    "y": 38
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Clusters that lost their endpoints
  targets:
  - refId: A
    expr: count by (cluster_name) (max by (namespace, pod, cluster, cluster_name) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_cluster_lost_endpoints > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*")))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Proxies
  id: 19
  gridPos:
    x: 12
    "y": 38
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Routes that lead nowhere
  targets:
  - refId: A
    expr: label_replace(count by (route_config, cluster_name, virtual_service, route_object) (max by (namespace, pod, cluster, route_config, cluster_name, virtual_service, route_object) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_route_missing_cluster > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "route_config", "$1", "exported_route_config", "(.+)"), "route_config", "$1", "tag", "(?:.*,)?route_config=([^,]*).*|.*=.*"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"), "virtual_service", "$1", "exported_virtual_service", "(.+)"), "virtual_service", "$1", "tag", "(?:.*,)?virtual_service=([^,]*).*|.*=.*"), "route_object", "$1", "exported_route_object", "(.+)"), "route_object", "$1", "tag", "(?:.*,)?route_object=([^,]*).*|.*=.*"))), "state", "cluster missing", "", "") or label_replace(count by (route_config) (max by (namespace, pod, cluster, route_config) (label_replace(label_replace(label_replace(xdscope_route_config_missing > 0, "tag", "$1", "exported_tag", "(.+)"), "route_config", "$1", "exported_route_config", "(.+)"), "route_config", "$1", "tag", "(?:.*,)?route_config=([^,]*).*|.*=.*"))), "state", "route table missing", "", "")
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Proxies
  id: 20
  gridPos:
    x: 0
    "y": 46
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Certificates in trouble
  targets:
  - refId: A
    expr: label_replace(count by (secret) (max by (namespace, pod, cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_secret_rotation_overdue > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*"))), "state", "overdue", "", "") or label_replace(count by (secret) (max by (namespace, pod, cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_secret_rejected > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*"))), "state", "refused", "", "") or label_replace(count by (secret) (max by (namespace, pod, cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_secret_not_before_timestamp_seconds > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*"))), "state", "not valid yet", "", "")
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Proxies
  id: 21
  gridPos:
    x: 12
    "y": 46
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Roots
  targets:
  - refId: A
    expr: label_replace(count by (root) (max by (namespace, pod, cluster, root) (label_replace(label_replace(label_replace(xdscope_trust_root_info > 0, "tag", "$1", "exported_tag", "(.+)"), "root", "$1", "exported_root", "(.+)"), "root", "$1", "tag", "(?:.*,)?root=([^,]*).*|.*=.*"))), "state", "trusted", "", "") or label_replace(count by (root) (max by (namespace, pod, cluster, root) (label_replace(label_replace(label_replace(xdscope_issuing_root_info > 0, "tag", "$1", "exported_tag", "(.+)"), "root", "$1", "exported_root", "(.+)"), "root", "$1", "tag", "(?:.*,)?root=([^,]*).*|.*=.*"))), "state", "issuing", "", "")
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Proxies
  id: 22
  gridPos:
    x: 0
    "y": 54
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Roots and server certificates
  targets:
  - refId: A
    expr: bottomk(50, min by (secret) (max by (namespace, pod, cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_secret_expiry_timestamp_seconds{tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", exported_tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", secret!~"default|spiffe://[^,]*", exported_secret!~"default|spiffe://[^,]*"} > 0) - time(), "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*"))))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: s
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Time left
  id: 23
  gridPos:
    x: 12
    "y": 54
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Versions
  targets:
  - refId: A
    expr: count by (node_type, istio_version, envoy_version) (max by (namespace, pod, cluster, node_type, istio_version, envoy_version) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_proxy_info, "tag", "$1", "exported_tag", "(.+)"), "node_type", "$1", "exported_node_type", "(.+)"), "node_type", "$1", "tag", "(?:.*,)?node_type=([^,]*).*|.*=.*"), "istio_version", "$1", "exported_istio_version", "(.+)"), "istio_version", "$1", "tag", "(?:.*,)?istio_version=([^,]*).*|.*=.*"), "envoy_version", "$1", "exported_envoy_version", "(.+)"), "envoy_version", "$1", "tag", "(?:.*,)?envoy_version=([^,]*).*|.*=.*")))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Proxies
  id: 24
  gridPos:
    x: 0
    "y": 62
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Installs
  targets:
  - refId: A
    expr: count by (install, module, traffic) (max by (namespace, pod, cluster, install, module, traffic) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_install_info > 0, "tag", "$1", "exported_tag", "(.+)"), "install", "$1", "exported_install", "(.+)"), "install", "$1", "tag", "(?:.*,)?install=([^,]*).*|.*=.*"), "module", "$1", "exported_module", "(.+)"), "module", "$1", "tag", "(?:.*,)?module=([^,]*).*|.*=.*"), "traffic", "$1", "exported_traffic", "(.+)"), "traffic", "$1", "tag", "(?:.*,)?traffic=([^,]*).*|.*=.*")))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Proxies
  id: 25
  gridPos:
    x: 12
    "y": 62
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Latest changes
  targets:
  - refId: A
    expr: bottomk(50, time() - quantile by (kind, name) (0.5, max by (namespace, pod, cluster, kind, name) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_object_changed_timestamp_seconds{tag!~"(.*,)?name=(__overflow__)(,.*)?", exported_tag!~"(.*,)?name=(__overflow__)(,.*)?", name!~"__overflow__", exported_name!~"__overflow__"} > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "kind", "$1", "exported_kind", "(.+)"), "kind", "$1", "tag", "(?:.*,)?kind=([^,]*).*|.*=.*"), "name", "$1", "exported_name", "(.+)"), "name", "$1", "tag", "(?:.*,)?name=([^,]*).*|.*=.*"))))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: s
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Age
  id: 26
  gridPos:
    x: 0
    "y": 70
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
  options:
    sortBy:
    - displayName: Age
      desc: false
- type: row
  title: Proxy $namespace/$pod
  collapsed: false
  id: 27
  gridPos:
    x: 0
    "y": 78
    w: 24
    h: 1
- type: stat
  title: Heartbeat age
  targets:
  - refId: A
    expr: min(timestamp(xdscope_last_poll_timestamp_seconds{namespace="$namespace", pod="$pod"}) - (xdscope_last_poll_timestamp_seconds{namespace="$namespace", pod="$pod"} > 0))
    instant: true
  fieldConfig:
    defaults:
      unit: s
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
  id: 28
  gridPos:
    x: 0
    "y": 79
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: stat
  title: Listeners
  targets:
  - refId: A
    expr: max((xdscope_resources{tag=~"(.*,)?type=(listener)(,.*)?", tag=~"(.*,)?state=(active)(,.*)?", namespace="$namespace", pod="$pod"}) or (xdscope_resources{exported_tag=~"(.*,)?type=(listener)(,.*)?", exported_tag=~"(.*,)?state=(active)(,.*)?", namespace="$namespace", pod="$pod"}) or (xdscope_resources{type=~"listener", state=~"active", namespace="$namespace", pod="$pod"}) or (xdscope_resources{exported_type=~"listener", exported_state=~"active", namespace="$namespace", pod="$pod"}))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
  id: 29
  gridPos:
    x: 4
    "y": 79
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: stat
  title: Clusters
  targets:
  - refId: A
    expr: max((xdscope_resources{tag=~"(.*,)?type=(cluster)(,.*)?", tag=~"(.*,)?state=(active)(,.*)?", namespace="$namespace", pod="$pod"}) or (xdscope_resources{exported_tag=~"(.*,)?type=(cluster)(,.*)?", exported_tag=~"(.*,)?state=(active)(,.*)?", namespace="$namespace", pod="$pod"}) or (xdscope_resources{type=~"cluster", state=~"active", namespace="$namespace", pod="$pod"}) or (xdscope_resources{exported_type=~"cluster", exported_state=~"active", namespace="$namespace", pod="$pod"}))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
  id: 30
  gridPos:
    x: 8
    "y": 79
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: stat
  title: Virtual hosts
  targets:
  - refId: A
    expr: max((xdscope_resources{tag=~"(.*,)?type=(virtual_host)(,.*)?", tag=~"(.*,)?state=(active)(,.*)?", namespace="$namespace", pod="$pod"}) or (xdscope_resources{exported_tag=~"(.*,)?type=(virtual_host)(,.*)?", exported_tag=~"(.*,)?state=(active)(,.*)?", namespace="$namespace", pod="$pod"}) or (xdscope_resources{type=~"virtual_host", state=~"active", namespace="$namespace", pod="$pod"}) or (xdscope_resources{exported_type=~"virtual_host", exported_state=~"active", namespace="$namespace", pod="$pod"}))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
  id: 31
  gridPos:
    x: 12
    "y": 79
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: stat
  title: Secrets
  targets:
  - refId: A
    expr: max((xdscope_resources{tag=~"(.*,)?type=(secret)(,.*)?", tag=~"(.*,)?state=(active)(,.*)?", namespace="$namespace", pod="$pod"}) or (xdscope_resources{exported_tag=~"(.*,)?type=(secret)(,.*)?", exported_tag=~"(.*,)?state=(active)(,.*)?", namespace="$namespace", pod="$pod"}) or (xdscope_resources{type=~"secret", state=~"active", namespace="$namespace", pod="$pod"}) or (xdscope_resources{exported_type=~"secret", exported_state=~"active", namespace="$namespace", pod="$pod"}))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
  id: 32
  gridPos:
    x: 16
    "y": 79
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: stat
  title: Draining listeners
  targets:
  - refId: A
    expr: max((xdscope_resources{tag=~"(.*,)?type=(listener)(,.*)?", tag=~"(.*,)?state=(draining)(,.*)?", namespace="$namespace", pod="$pod"}) or (xdscope_resources{exported_tag=~"(.*,)?type=(listener)(,.*)?", exported_tag=~"(.*,)?state=(draining)(,.*)?", namespace="$namespace", pod="$pod"}) or (xdscope_resources{type=~"listener", state=~"draining", namespace="$namespace", pod="$pod"}) or (xdscope_resources{exported_type=~"listener", exported_state=~"draining", namespace="$namespace", pod="$pod"}))
    instant: true
  fieldConfig:
    defaults:
      unit: none
      noValue: unknown
      thresholds:
        mode: absolute
        steps:
        - color: text
          value: null
  id: 33
  gridPos:
    x: 20
    "y": 79
    w: 4
    h: 4
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Channel up
  targets:
  - refId: A
    expr: max by (channel) (label_replace(label_replace(label_replace(xdscope_channel_up{namespace="$namespace", pod="$pod"}, "tag", "$1", "exported_tag", "(.+)"), "channel", "$1", "exported_channel", "(.+)"), "channel", "$1", "tag", "(?:.*,)?channel=([^,]*).*|.*=.*"))
    legendFormat: "{{channel}}"
  fieldConfig:
    defaults:
      unit: none
      min: 0
  id: 34
  gridPos:
    x: 0
    "y": 83
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: First hop up
  targets:
  - refId: A
    expr: max by (channel) (label_replace(label_replace(label_replace(xdscope_channel_socket_up{namespace="$namespace", pod="$pod"}, "tag", "$1", "exported_tag", "(.+)"), "channel", "$1", "exported_channel", "(.+)"), "channel", "$1", "tag", "(?:.*,)?channel=([^,]*).*|.*=.*"))
    legendFormat: "{{channel}}"
  fieldConfig:
    defaults:
      unit: none
      min: 0
  id: 35
  gridPos:
    x: 8
    "y": 83
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Length of outage
  targets:
  - refId: A
    expr: max by (channel) (label_replace(label_replace(label_replace(xdscope_channel_down_seconds{namespace="$namespace", pod="$pod"}, "tag", "$1", "exported_tag", "(.+)"), "channel", "$1", "exported_channel", "(.+)"), "channel", "$1", "tag", "(?:.*,)?channel=([^,]*).*|.*=.*"))
    legendFormat: "{{channel}}"
  fieldConfig:
    defaults:
      unit: s
      min: 0
  id: 36
  gridPos:
    x: 16
    "y": 83
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Latest update rejected
  targets:
  - refId: A
    expr: max by (type) (label_replace(label_replace(label_replace(xdscope_config_rejected{namespace="$namespace", pod="$pod"}, "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*"))
    legendFormat: "{{type}}"
  fieldConfig:
    defaults:
      unit: none
      min: 0
  id: 37
  gridPos:
    x: 0
    "y": 91
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Resources
  targets:
  - refId: A
    expr: max by (type, state) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_resources{namespace="$namespace", pod="$pod"}, "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*"), "state", "$1", "exported_state", "(.+)"), "state", "$1", "tag", "(?:.*,)?state=([^,]*).*|.*=.*"))
    legendFormat: "{{type}} {{state}}"
  fieldConfig:
    defaults:
      unit: none
      min: 0
  id: 38
  gridPos:
    x: 8
    "y": 91
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Warming
  targets:
  - refId: A
    expr: max by (type, name) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_warming_seconds{namespace="$namespace", pod="$pod"}, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*"), "name", "$1", "exported_name", "(.+)"), "name", "$1", "tag", "(?:.*,)?name=([^,]*).*|.*=.*"))
    legendFormat: "{{type}} {{name}}"
  fieldConfig:
    defaults:
      unit: s
      min: 0
  id: 39
  gridPos:
    x: 16
    "y": 91
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Reconnects
  targets:
  - refId: A
    expr: sum by (channel) (max by (namespace, pod, cluster, channel) (sum by (namespace, pod, cluster, channel, job, instance) (label_replace(label_replace(label_replace(rate(xdscope_channel_reconnects_total{namespace="$namespace", pod="$pod"}[$__rate_interval]), "tag", "$1", "exported_tag", "(.+)"), "channel", "$1", "exported_channel", "(.+)"), "channel", "$1", "tag", "(?:.*,)?channel=([^,]*).*|.*=.*"))))
    legendFormat: "{{channel}}"
  fieldConfig:
    defaults:
      unit: ops
      min: 0
  id: 40
  gridPos:
    x: 0
    "y": 99
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Requests
  targets:
  - refId: A
    expr: sum by (outcome) (max by (namespace, pod, cluster, outcome) (sum by (namespace, pod, cluster, outcome, job, instance) (label_replace(label_replace(label_replace(rate(xdscope_requests_total{namespace="$namespace", pod="$pod"}[$__rate_interval]), "tag", "$1", "exported_tag", "(.+)"), "outcome", "$1", "exported_outcome", "(.+)"), "outcome", "$1", "tag", "(?:.*,)?outcome=([^,]*).*|.*=.*"))))
    legendFormat: "{{outcome}}"
  fieldConfig:
    defaults:
      unit: reqps
      min: 0
  id: 41
  gridPos:
    x: 8
    "y": 99
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Connections
  targets:
  - refId: A
    expr: sum by (outcome) (max by (namespace, pod, cluster, outcome) (sum by (namespace, pod, cluster, outcome, job, instance) (label_replace(label_replace(label_replace(rate(xdscope_connections_total{namespace="$namespace", pod="$pod"}[$__rate_interval]), "tag", "$1", "exported_tag", "(.+)"), "outcome", "$1", "exported_outcome", "(.+)"), "outcome", "$1", "tag", "(?:.*,)?outcome=([^,]*).*|.*=.*"))))
    legendFormat: "{{outcome}}"
  fieldConfig:
    defaults:
      unit: ops
      min: 0
  id: 42
  gridPos:
    x: 16
    "y": 99
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: timeseries
  title: Failures here
  targets:
  - refId: A
    expr: topk(20, sum by (reason, cluster_name) (max by (namespace, pod, cluster, reason, cluster_name) (sum by (namespace, pod, cluster, reason, cluster_name, job, instance) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(rate(xdscope_failures_total{namespace="$namespace", pod="$pod"}[$__rate_interval]), "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "reason", "$1", "exported_reason", "(.+)"), "reason", "$1", "tag", "(?:.*,)?reason=([^,]*).*|.*=.*"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"))))) or on () label_replace(label_replace(0 * count(xdscope_successes_counted{namespace="$namespace", pod="$pod"}), "reason", "no failure", "", ""), "cluster_name", "anywhere", "", "")
    legendFormat: "{{reason}} {{cluster_name}}"
  fieldConfig:
    defaults:
      unit: ops
      min: 0
  id: 43
  gridPos:
    x: 0
    "y": 107
    w: 8
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Certificates
  targets:
  - refId: A
    expr: max by (secret) (label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_secret_expiry_timestamp_seconds{namespace="$namespace", pod="$pod"} > 0) - time(), "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*"))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: s
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Time left
  id: 44
  gridPos:
    x: 8
    "y": 107
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Last accepted update
  targets:
  - refId: A
    expr: max by (type) (label_replace(label_replace(label_replace(time() - (xdscope_config_last_update_timestamp_seconds{namespace="$namespace", pod="$pod"} > 0), "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*"))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: s
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Age
  id: 45
  gridPos:
    x: 0
    "y": 115
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Busiest routes
  targets:
  - refId: A
    expr: topk(50, sum by (route, cluster_name, virtual_service, outcome) (max by (namespace, pod, cluster, route, cluster_name, virtual_service, outcome) (sum by (namespace, pod, cluster, route, cluster_name, virtual_service, outcome, job, instance) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(rate(xdscope_requests_total{namespace="$namespace", pod="$pod"}[$__rate_interval]), "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "route", "$1", "exported_route", "(.+)"), "route", "$1", "tag", "(?:.*,)?route=([^,]*).*|.*=.*"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"), "virtual_service", "$1", "exported_virtual_service", "(.+)"), "virtual_service", "$1", "tag", "(?:.*,)?virtual_service=([^,]*).*|.*=.*"), "outcome", "$1", "exported_outcome", "(.+)"), "outcome", "$1", "tag", "(?:.*,)?outcome=([^,]*).*|.*=.*")))))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: reqps
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: false
      renameByName:
        Value: Rate
  id: 46
  gridPos:
    x: 12
    "y": 115
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Routes that lead nowhere here
  targets:
  - refId: A
    expr: label_replace(max by (route_config, cluster_name, virtual_service, route_object) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_route_missing_cluster{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "route_config", "$1", "exported_route_config", "(.+)"), "route_config", "$1", "tag", "(?:.*,)?route_config=([^,]*).*|.*=.*"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"), "virtual_service", "$1", "exported_virtual_service", "(.+)"), "virtual_service", "$1", "tag", "(?:.*,)?virtual_service=([^,]*).*|.*=.*"), "route_object", "$1", "exported_route_object", "(.+)"), "route_object", "$1", "tag", "(?:.*,)?route_object=([^,]*).*|.*=.*")), "state", "cluster missing", "", "") or label_replace(max by (route_config) (label_replace(label_replace(label_replace(xdscope_route_config_missing{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "route_config", "$1", "exported_route_config", "(.+)"), "route_config", "$1", "tag", "(?:.*,)?route_config=([^,]*).*|.*=.*")), "state", "route table missing", "", "")
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 47
  gridPos:
    x: 0
    "y": 123
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Certificates in trouble here
  targets:
  - refId: A
    expr: label_replace(max by (secret) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_secret_rotation_overdue{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*")), "state", "overdue", "", "") or label_replace(max by (secret) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_secret_rejected{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*")), "state", "refused", "", "") or label_replace(max by (secret) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_secret_not_before_timestamp_seconds{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*")), "state", "not valid yet", "", "")
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 48
  gridPos:
    x: 12
    "y": 123
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Roots here
  targets:
  - refId: A
    expr: label_replace(max by (root) (label_replace(label_replace(label_replace(xdscope_trust_root_info{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "root", "$1", "exported_root", "(.+)"), "root", "$1", "tag", "(?:.*,)?root=([^,]*).*|.*=.*")), "state", "trusted", "", "") or label_replace(max by (root) (label_replace(label_replace(label_replace(xdscope_issuing_root_info{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "root", "$1", "exported_root", "(.+)"), "root", "$1", "tag", "(?:.*,)?root=([^,]*).*|.*=.*")), "state", "issuing", "", "")
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 49
  gridPos:
    x: 0
    "y": 131
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Checks that cannot see
  targets:
  - refId: A
    expr: max by (check) (label_replace(label_replace(label_replace(xdscope_check_known{namespace="$namespace", pod="$pod"} == 0, "tag", "$1", "exported_tag", "(.+)"), "check", "$1", "exported_check", "(.+)"), "check", "$1", "tag", "(?:.*,)?check=([^,]*).*|.*=.*"))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 50
  gridPos:
    x: 12
    "y": 131
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Admin documents that cannot be read
  targets:
  - refId: A
    expr: max by (source) (label_replace(label_replace(label_replace(xdscope_source_up{namespace="$namespace", pod="$pod"} == 0, "tag", "$1", "exported_tag", "(.+)"), "source", "$1", "exported_source", "(.+)"), "source", "$1", "tag", "(?:.*,)?source=([^,]*).*|.*=.*"))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 51
  gridPos:
    x: 0
    "y": 139
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Listeners rejected here
  targets:
  - refId: A
    expr: max by (listener, reason) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_listener_rejected{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "listener", "$1", "exported_listener", "(.+)"), "listener", "$1", "tag", "(?:.*,)?listener=([^,]*).*|.*=.*"), "reason", "$1", "exported_reason", "(.+)"), "reason", "$1", "tag", "(?:.*,)?reason=([^,]*).*|.*=.*"))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 52
  gridPos:
    x: 12
    "y": 139
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Endpoints lost here
  targets:
  - refId: A
    expr: max by (cluster_name) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_cluster_lost_endpoints{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 53
  gridPos:
    x: 0
    "y": 147
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Channels
  targets:
  - refId: A
    expr: max by (channel, discovery, address, protocol) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_channel_info{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "channel", "$1", "exported_channel", "(.+)"), "channel", "$1", "tag", "(?:.*,)?channel=([^,]*).*|.*=.*"), "discovery", "$1", "exported_discovery", "(.+)"), "discovery", "$1", "tag", "(?:.*,)?discovery=([^,]*).*|.*=.*"), "address", "$1", "exported_address", "(.+)"), "address", "$1", "tag", "(?:.*,)?address=([^,]*).*|.*=.*"), "protocol", "$1", "exported_protocol", "(.+)"), "protocol", "$1", "tag", "(?:.*,)?protocol=([^,]*).*|.*=.*"))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 54
  gridPos:
    x: 12
    "y": 147
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Listener inventory
  targets:
  - refId: A
    expr: max by (listener, kind) (label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_listener_info{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "listener", "$1", "exported_listener", "(.+)"), "listener", "$1", "tag", "(?:.*,)?listener=([^,]*).*|.*=.*"), "kind", "$1", "exported_kind", "(.+)"), "kind", "$1", "tag", "(?:.*,)?kind=([^,]*).*|.*=.*"))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 55
  gridPos:
    x: 0
    "y": 155
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Route inventory
  targets:
  - refId: A
    expr: max by (route_config, virtual_host, route, virtual_service, route_object) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_route_info{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "route_config", "$1", "exported_route_config", "(.+)"), "route_config", "$1", "tag", "(?:.*,)?route_config=([^,]*).*|.*=.*"), "virtual_host", "$1", "exported_virtual_host", "(.+)"), "virtual_host", "$1", "tag", "(?:.*,)?virtual_host=([^,]*).*|.*=.*"), "route", "$1", "exported_route", "(.+)"), "route", "$1", "tag", "(?:.*,)?route=([^,]*).*|.*=.*"), "virtual_service", "$1", "exported_virtual_service", "(.+)"), "virtual_service", "$1", "tag", "(?:.*,)?virtual_service=([^,]*).*|.*=.*"), "route_object", "$1", "exported_route_object", "(.+)"), "route_object", "$1", "tag", "(?:.*,)?route_object=([^,]*).*|.*=.*"))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 56
  gridPos:
    x: 12
    "y": 155
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
- type: table
  title: Cluster inventory
  targets:
  - refId: A
    expr: max by (cluster_name, discovery, subset, destination_rule) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(xdscope_cluster_info{namespace="$namespace", pod="$pod"} > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"), "discovery", "$1", "exported_discovery", "(.+)"), "discovery", "$1", "tag", "(?:.*,)?discovery=([^,]*).*|.*=.*"), "subset", "$1", "exported_subset", "(.+)"), "subset", "$1", "tag", "(?:.*,)?subset=([^,]*).*|.*=.*"), "destination_rule", "$1", "exported_destination_rule", "(.+)"), "destination_rule", "$1", "tag", "(?:.*,)?destination_rule=([^,]*).*|.*=.*"))
    instant: true
    format: table
  fieldConfig:
    defaults:
      unit: none
  transformations:
  - id: organize
    options:
      excludeByName:
        Time: true
        Value: true
      renameByName:
        Value: Value
  id: 57
  gridPos:
    x: 0
    "y": 163
    w: 12
    h: 8
  datasource:
    type: prometheus
    uid: ${datasource}
