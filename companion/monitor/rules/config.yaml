# Config that was rejected, is stuck, keeps changing or differs between replicas.
- name: xdscope-rejections
  rules:
  - record: xdscope:raw
    labels: {problem: ConfigRejected, rank: 2-fault, rests_on: config_rejected}
    expr: max by (<proxy_and_kept>, <holders type>) (last_over_time(xdscope_config_rejected[<stale_after>]) > 0)
  - record: xdscope:raw
    labels: {problem: ListenerRejected, rank: 3-warning, rests_on: listener_rejected}
    expr: max by (<proxy_and_kept>, <holders listener>) (last_over_time(xdscope_listener_rejected[<stale_after>]) > 0)
  # istiod sends clusters and endpoints a few at a time, and does not repeat a refused one. So a
  # later update of those types proves no repair. The value is the time of the rejection.
  - record: xdscope:raw
    labels: {problem: ConfigRecentlyRejected, rank: 5-notice, rests_on: watcher}
    expr: |
      max by (<proxy_and_kept>, <holders type>) (
        last_over_time(xdscope_config_last_rejected_timestamp_seconds{<not type lds|rds|sds|ecds>}[<stale_after>])
        > 0 > time() - <rejection_memory_seconds>
      )

  # A stock proxy counts no rejected route tables or endpoints, but istiod does. Its `node` is
  # POD.NAMESPACE, and becomes exported_node where the target has a label of that name.
  - record: xdscope:istiod:named
    expr: |
      sum by (<proxy>, resource) (label_replace(label_replace(label_replace(
        label_replace(last_over_time(pilot_xds_rds_reject[<stale_after>]), "resource", "rds", "", "")
        or label_replace(last_over_time(pilot_xds_eds_reject[<stale_after>]), "resource", "eds", "", ""),
        "node", "$1", "exported_node", "(.+)"),
        "<pod>", "$1", "node", "(.*)[.][^.]*"),
        "<namespace>", "$1", "node", ".*[.]([^.]*)"))
  # A proxy's own series stays at 1 however often it rejects. So the repeats, which show only in the
  # total, count against each proxy that has been named.
  - record: xdscope:istiod:counted
    expr: |
      xdscope:istiod:named + on (<cluster>, resource) group_left () (
        sum by (<cluster>, resource) (label_replace(last_over_time(pilot_total_xds_rejects[<stale_after>]), "resource", "$1", "type", "(.*)"))
        - sum by (<cluster>, resource) (xdscope:istiod:named)
      ) or xdscope:istiod:named
  - record: xdscope:istiod:rejected_at
    expr: |
      (xdscope:istiod:counted > 0 unless xdscope:istiod:counted <= xdscope:istiod:counted:before) * 0 + time()
      or xdscope:istiod:rejected_at and xdscope:istiod:counted
  - record: xdscope:istiod:counted:before
    expr: xdscope:istiod:counted
  # The counters never fall. But istiod sends every route table again with a push of clusters, so
  # a later push of those, with no new rejection, shows that the tables were taken.
  - record: xdscope:istiod:mended
    expr: |
      xdscope:istiod:rejected_at{resource="rds"} + 10 < on (<proxy>) group_left () max by (<proxy>) (
        xdscope_config_last_update_timestamp_seconds{<not type lds|rds|eds|sds|ecds>} offset <short_window>
      )
  - record: xdscope:found
    labels: {problem: IstiodConfigRejected, rank: 3-warning}
    expr: |
      (xdscope:istiod:rejected_at > time() - <rejection_memory_seconds> unless xdscope:istiod:mended)
      * on (<proxy>) group_left (<kept>) xdscope:proxy ^ 0
  # A rejection that still stands is recent too, and warns once. istiod names no proxy for the other
  # types, so their warning has no namespace.
  - alert: XdscopeConfigRejected
    expr: |
      xdscope:fault:namespace{problem=~"ConfigRejected|ListenerRejected|IstiodConfigRejected"}
      or xdscope:fault:namespace and on (<namespace_and_kept>, problem) (
        xdscope:fault:due{problem="ConfigRecentlyRejected"} unless on (<proxy>, resource) xdscope:fault:due{problem="ConfigRejected"})
      or label_replace(group by (<cluster>) (
        pilot_total_xds_rejects{type!~"cds|eds|lds|rds"} > 0
        unless pilot_total_xds_rejects <= last_over_time(pilot_total_xds_rejects[<stale_after>] offset <rejection_memory>)
      ), "problem", "IstiodConfigRejected", "", "")
    <warning rejected config, and may run without it>
  # On a busy mesh the next push clears the gauge at once, so clusters page by the rejection's age too.
  - alert: XdscopeFleetConfigRejected
    expr: |
      count by (<namespace_and_kept>, workload, problem, type) (group by (<proxy_and_kept>, workload, problem, type) (label_replace(label_replace(
        xdscope:fault:fleet{problem="ConfigRejected"}
        or xdscope:fault:fleet{problem="ConfigRecentlyRejected", resource="cds"} > time() - <rejection_page_seconds>,
        "type", "$1", "resource", "(.*)"), "problem", "ConfigRejected", "", "")))
    for: <for>
    <page {{ $value }} proxies in {{ $labels.<namespace> }} rejected {{ $labels.type }} config>

- name: xdscope-config
  rules:
  - record: xdscope:raw
    labels: {problem: StuckWarming, rank: 3-warning, rests_on: warming_seconds}
    expr: max by (<proxy_and_kept>, <holders name>) (last_over_time(xdscope_warming_seconds[<stale_after>]) >= <warming_seconds>)
  - alert: XdscopeStuckWarming
    expr: xdscope:fault:namespace{problem="StuckWarming"}
    <warning have a listener, cluster or secret stuck warming>

  # One push can change hundreds of listeners, so this counts the scrapes that saw any change.
  - record: xdscope:raw
    labels: {problem: ListenerChurn, rank: 3-warning, rests_on: watcher}
    expr: max by (<proxy_and_kept>) (changes(xdscope_listener_updates_total[<churn_window>]) >= <churn_changes>)
  - alert: XdscopeListenerChurn
    expr: xdscope:fault:namespace{problem="ListenerChurn"}
    <warning keep having listeners replaced, which drains their connections>

  # Only pods that istiod should treat alike are compared: those of one template, with the same
  # releases of Istio and Envoy. That keeps rollouts, canaries and upgrades quiet.
  - record: xdscope:releases
    expr: |
      group by (<proxy>, release) (label_join(label_replace(label_replace(label_replace(
        last_over_time(xdscope_proxy_info[<stale_after>]) > 0 or on (<proxy>) <heartbeat>,
        "tag", "$1", "exported_tag", "(.+)"),
        "istio_version", "$1", "tag", ".*istio_version=([^,]*).*"),
        "envoy_version", "$1", "tag", ".*envoy_version=(.*)"),
        "release", "/", "istio_version", "envoy_version", "controller_revision_hash", "pod_template_hash", "istio_io_rev"))
  - record: xdscope:replicas
    expr: |
      topk by (<proxy>) (1, label_join(
        label_replace(xdscope:releases, "replicas", "$1$2", "<pod>", "<replica_name>|(.*)"),
        "replicas", "/", "replicas", "release"))
  - record: xdscope:raw
    labels: {input: fingerprint}
    expr: max by (<proxy_and_kept>, <holders type>) (last_over_time(xdscope_config_fingerprint[<stale_after>]) > 0)
  # Fingerprints that are frozen, or that a hot restart has added together, are left out.
  - record: xdscope:replica_config
    expr: |
      max without (input) (xdscope:reading{input="fingerprint"}) * on (<proxy>) group_left (replicas) xdscope:replicas
      and on (<proxy>) xdscope:proxy == 1
      unless on (<proxy>) xdscope:fault{problem=~"Stale|CheckUnknown", resource=~"|fingerprints"}
  - record: xdscope:replica_config:differing
    expr: |
      count_values by (<proxy_and_kept>, replicas, resource) ("fingerprint", xdscope:replica_config and on (<siblings>) (
        min by (<siblings>) (xdscope:replica_config) < max by (<siblings>) (xdscope:replica_config)
      ))
  - record: xdscope:replica_config:holders
    expr: count by (<siblings>, fingerprint) (xdscope:replica_config:differing)
  # The largest group has no equal if it is more than half of the two largest together.
  - record: xdscope:replica_config:odd
    expr: |
      xdscope:replica_config:differing unless on (<siblings>, fingerprint) (
        2 * topk by (<siblings>) (1, xdscope:replica_config:holders)
        > on (<siblings>) group_left () sum by (<siblings>) (topk by (<siblings>) (2, xdscope:replica_config:holders))
      )
  # While config changes faster than it is scraped, healthy replicas never look alike. They would
  # all be changing, so drift begins only once one of them has stood still.
  - record: xdscope:found
    labels: {problem: ConfigDrift, rank: 3-warning}
    expr: |
      group by (<proxy_and_kept>, resource) (
        xdscope:replica_config:odd and on (<siblings>) (
          xdscope:replica_config == xdscope:replica_config offset <half_drift_for>
          and changes(xdscope:replica_config[<half_drift_for>]) == 0
        ) or xdscope:replica_config:odd and on (<proxy>, resource) xdscope:found{problem="ConfigDrift"}
      )
  - alert: XdscopeConfigDrift
    expr: xdscope:fault:namespace{problem="ConfigDrift"}
    <warning run different config from their replicas>
