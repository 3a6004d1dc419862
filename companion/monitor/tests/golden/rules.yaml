groups:
# What the other groups share. They record what they see into xdscope:raw, with the labels as they
# were scraped. A series there is either a fault, and has these labels, or an `input` from which
# its group works out a fault and records it into xdscope:found.
#   problem   its name in the runbook
#   rank      how bad it is; 2-fault pages when a fleet has it, and 5-notice only ends with time
#   rests_on  the check that must be able to see, if it comes from the watcher's gauges
- name: xdscope-faults
  rules:
  # A deleted pod has no `up`, unlike one that missed a scrape, and its last values must not count.
  - record: xdscope:gone
    expr: group by (cluster, namespace, pod) (last_over_time(up{pod!=""}[4m]) unless on (cluster, namespace, pod) up)
  # Each watched proxy. The value is its number of Envoy processes: in a hot restart Envoy adds up
  # the gauges of two, so the heartbeat reads twice the time.
  - record: xdscope:proxy
    expr: |
      topk by (cluster, namespace, pod) (1, label_replace(
        1 + (max by (cluster, namespace, pod) (last_over_time(xdscope_last_poll_timestamp_seconds[2m])) > bool 1.5 * time() + 60),
        "workload", "$1$2", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)|(.*)"
      )) unless on (cluster, namespace, pod) xdscope:gone
  # Each gateway pod, with its number of listeners. Some scrapes drop every *_info series.
  - record: xdscope:gateways
    expr: |
      max by (cluster, namespace, pod) (last_over_time(xdscope_listeners{tag!~".*kind=(virtual|.*bound.*|internal|other)(,.*)?", exported_tag!~".*kind=(virtual|.*bound.*|internal|other)(,.*)?", kind!~"virtual|.*bound.*|internal|other", exported_kind!~"virtual|.*bound.*|internal|other"}[2m]) > 0
        or 0 * (xdscope_proxy_info{tag=~"node_type=(router|waypoint).*"} or xdscope_proxy_info{node_type=~"router|waypoint"})
      ) / on (cluster, namespace, pod) group_left (workload) xdscope:proxy

  # The label that names the resource is packed into `tag`, or stands alone. Either way Prometheus
  # puts exported_ before it if the pod has a label of that name. These two rules make it `resource`.
  - record: xdscope:raw:joined
    expr: |
      max by (cluster, namespace, pod, problem, rank, rests_on, carries, input, packed, plain) (
        label_join(label_join(xdscope:raw, "packed", ",", "exported_tag", "tag"), "plain", ",", "exported_channel","exported_check","exported_cluster_name","exported_listener","exported_name","exported_root","exported_route_config","exported_secret","exported_type","channel","check","cluster_name","listener","name","root","route_config","secret","type","result")
      )
  - record: xdscope:reading
    expr: |
      max without (packed, plain) (label_replace(label_replace(label_replace(label_replace(xdscope:raw:joined,
        "resource", "$1", "plain", ",*([^,]*).*"),
        "resource", "$1", "packed", "(?:.*,)?(?:channel|check|cluster_name|listener|name|root|route_config|secret|type)=([^,]*).*"),
        "resource", "$1.$2", "resource", "(.*)%2E(.*)"),
        "resource", "$1.$2", "resource", "(.*)%2E(.*)"))

  # The roll-up remembers a proxy for as long as its target stays down. It raises no alert.
  - record: xdscope:found
    labels: {problem: ScrapeFailing, rank: 4-unseen}
    expr: group by (cluster, namespace, pod) (up == 0 and on (cluster, namespace, pod) xdscope:proxy_status unless on (cluster, namespace, pod) up == 1)
  # Every fault of every proxy, and the one timer.
  - record: xdscope:fault
    expr: |
      (xdscope:reading{problem!=""} or xdscope:found) unless on (cluster, namespace, pod) xdscope:gone
  - record: xdscope:fault:since
    expr: xdscope:fault:since and xdscope:fault or xdscope:fault * 0 + time()
  # The one rule for blindness. A frozen gauge counts until the warning that says so is due.
  - record: xdscope:fault:seen
    expr: |
      xdscope:fault
      unless (xdscope:fault{rests_on!=""} and on (cluster, namespace, pod) xdscope:fault:since{problem="Stale"} <= time() - 120)
      unless on (cluster, namespace, pod, rests_on) label_replace(
        xdscope:fault:since{problem="CheckUnknown"} <= time() - 600, "rests_on", "$1", "resource", "(.*)")
      unless on (cluster, namespace, pod, rests_on, resource) label_replace(label_replace(
        xdscope:fault:since{problem="CheckUnknown", resource=~"config_rejected_.*"} <= time() - 600,
        "rests_on", "config_rejected", "", ""), "resource", "$1", "resource", ".*_(.*)")
  - record: xdscope:fault:due
    expr: |
      xdscope:fault:seen and (
        xdscope:fault:since{problem!~"CheckUnknown|ConfigDrift"} <= time() - 120
        or xdscope:fault:since{problem="CheckUnknown"} <= time() - 600
        or xdscope:fault:since{problem="ConfigDrift"} <= time() - 300
      )
  # What every warning selects from: the number of proxies with each fault, in each namespace.
  - record: xdscope:fault:namespace
    expr: count by (cluster, namespace, problem) (group by (cluster, namespace, pod, problem) (xdscope:fault:due))

  # What the pages select from: the faults that many proxies share, or all the replicas of a gateway.
  - record: xdscope:fault:of_gateway
    expr: xdscope:fault:seen * on (cluster, namespace, pod) group_left (workload) xdscope:gateways ^ 0
  - record: xdscope:fault:fleet
    expr: |
      (xdscope:fault:of_gateway or on (cluster, namespace, pod) xdscope:fault:seen)
      and on (cluster, problem, resource) count by (cluster, problem, resource) (xdscope:fault:seen) >= 5
      or xdscope:fault:of_gateway and on (cluster, namespace, workload, problem, resource) (
        count by (cluster, namespace, workload, problem, resource) (xdscope:fault:of_gateway)
        >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)
      )
  # istiod is also the CA, so its outage fails SDS streams and renewals. This is when each proxy's
  # outage began. It is kept a while after one that paged, because its effects take time to mend.
  - record: xdscope:outage:now
    expr: |
      min by (cluster, namespace, pod, carries) (
        xdscope:fault:since{problem="ChannelDown"} and ignoring (workload) xdscope:fault:fleet
      )
  - record: xdscope:outage
    expr: |
      xdscope:outage:now or last_over_time(xdscope:outage:now[5m]) and on (cluster)
        last_over_time(ALERTS{alertname="XdscopeFleetChannelDown", alertstate="firing"}[5m])

  # What `xdscope status` and the dashboard read. The value is the time at which the problem began.
  - record: xdscope:proxy_status
    expr: |
      min by (cluster, namespace, pod, problem, rank, resource) (
        xdscope:fault:since and (xdscope:fault:seen{problem!="ConfigDrift"} or xdscope:fault:due)
      )
  - record: xdscope:proxy_status
    labels: {problem: None, rank: 6-healthy}
    expr: |
      min by (cluster, namespace, pod) (xdscope:proxy_status{problem="None"} or xdscope:proxy * 0 + time())
      and on (cluster, namespace, pod) xdscope:proxy
      unless on (cluster, namespace, pod) xdscope:proxy_status{rank=~"[1-4].*"}
  # Groups run in no fixed order, so at first a proxy looks healthy only because some have not run.
  - record: xdscope:proxy_status:evaluations
    expr: clamp_max(xdscope:proxy_status:evaluations + 1, 3) or vector(1)

# Whether xdscope itself runs, and can see.
- name: xdscope-watcher
  rules:
  # A dead watcher leaves gauges that look healthy. A heartbeat that lies in the future, as in a
  # hot restart, must still move.
  - record: xdscope:raw
    labels: {problem: Stale, rank: 4-unseen}
    expr: |
      group by (cluster, namespace, pod) (
        max by (cluster, namespace, pod) (last_over_time(xdscope_last_poll_timestamp_seconds[2m])) < time() - 120
        or (last_over_time(xdscope_last_poll_timestamp_seconds[2m]) > time() + 120) == last_over_time(xdscope_last_poll_timestamp_seconds[2m] offset 2m)
        or last_over_time(xdscope_build_info[2m]) unless on (cluster, namespace, pod) last_over_time(xdscope_last_poll_timestamp_seconds[2m])
      )
  - alert: XdscopeStale
    expr: xdscope:fault:namespace{problem="Stale"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} have no recent heartbeat, so their other warnings are silent'
      description: &example '{{ with printf "xdscope:fault{problem=%q,cluster=%q,namespace=~%q}" $labels.problem $labels.cluster (or $labels.namespace `.*`) | query | sortByLabel "pod" }}{{ with (first .).Labels }}For example {{ .pod }}{{ with .resource }}, with {{ . }}{{ end }}. Run: xdscope diagnose pod/{{ .pod }} -n {{ .namespace }}{{ end }}{{ else }}Run: xdscope status{{ end }}'

  # A stock proxy never counts four types of rejection, so those checks are judged only where it does.
  # The comparison with the largest value comes first only to make the join cheap.
  - record: xdscope:raw
    labels: {problem: CheckUnknown, rank: 4-unseen, rests_on: watcher}
    expr: |
      max by (cluster, namespace, pod, tag, exported_tag, check, exported_check) (
        last_over_time(xdscope_check_known{tag!~".*check=(config_rejected_(rds|eds|sds|ecds))(,.*)?", exported_tag!~".*check=(config_rejected_(rds|eds|sds|ecds))(,.*)?", check!~"config_rejected_(rds|eds|sds|ecds)", exported_check!~"config_rejected_(rds|eds|sds|ecds)"}[2m])
        < scalar(max(xdscope:proxy)) < on (cluster, namespace, pod) group_left () xdscope:proxy
      )
  - record: xdscope:raw
    labels: {input: counts_rejections}
    expr: group by (cluster, namespace, pod, tag, exported_tag, type, exported_type) (last_over_time(xdscope_config_rejections_total{tag!~".*type=(lds|cds)(,.*)?", exported_tag!~".*type=(lds|cds)(,.*)?", type!~"lds|cds", exported_type!~"lds|cds"}[2m]))
  # The matchers leave only those four checks, which saves reading the others again.
  - record: xdscope:raw
    labels: {input: unknown}
    expr: |
      max by (cluster, namespace, pod, tag, exported_tag, check, exported_check) (
        last_over_time(xdscope_check_known{tag!~".*check=([^c].*|c[^o].*|.*_[lc]ds)(,.*)?", exported_tag!~".*check=([^c].*|c[^o].*|.*_[lc]ds)(,.*)?", check!~"[^c].*|c[^o].*|.*_[lc]ds", exported_check!~"[^c].*|c[^o].*|.*_[lc]ds"}[2m]) == 0 and on (cluster, namespace, pod) xdscope:raw{input="counts_rejections"}
      )
  - record: xdscope:found
    labels: {problem: CheckUnknown, rank: 4-unseen, rests_on: watcher}
    expr: |
      max without (input) (xdscope:reading{input="unknown"}) and on (cluster, namespace, pod, resource)
        label_replace(xdscope:reading{input="counts_rejections"}, "resource", "config_rejected_$1", "resource", "(.*)")
  - alert: XdscopeCheckUnknown
    expr: xdscope:fault:namespace{problem="CheckUnknown"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} have a check that cannot see, so its warning is silent'
      description: *example

  # The proxies in the scope that are scraped and show nothing of xdscope. Its series may come by a
  # scrape of their own, which does not name the cluster.
  - record: xdscope:unwatched
    expr: |
      group by (cluster, namespace, pod) (up{job=~"xdscope/.*"} > 0 or envoy_server_live{} > 0 or envoy_server_uptime{} > 0 or istio_build{component="proxy"} > 0)
      unless on (cluster, namespace, pod) (last_over_time(xdscope_last_poll_timestamp_seconds[2m]) or last_over_time(xdscope_build_info[2m]))
      unless on (namespace, pod) last_over_time(xdscope_last_poll_timestamp_seconds{cluster=""}[2m])
  # A new pod has stale_after to load the module.
  - record: xdscope:raw
    labels: {problem: Absent, rank: 4-unseen}
    expr: |
      last_over_time(xdscope:unwatched[2m]) and last_over_time(xdscope:unwatched[2m] offset 2m)
      unless on (cluster, namespace, pod) (last_over_time(xdscope_last_poll_timestamp_seconds[2m]) or xdscope_build_info)
      and on (cluster, namespace) (max_over_time(xdscope_build_info[1h]) or xdscope_last_poll_timestamp_seconds)
  - alert: XdscopeAbsent
    expr: xdscope:fault:namespace{problem="Absent"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} should be running xdscope, and report none of its metrics'
      description: *example

  # The agent tries a download again only at the next push, so one old failure can be the standing
  # cause. Its counters are born above zero, which `increase` cannot see.
  - record: xdscope:downloads_failed
    expr: max by (cluster, namespace, pod, result) (last_over_time(istio_agent_wasm_remote_fetch_count{result!="success"}[2m]) > 0)
  - record: xdscope:raw
    labels: {problem: ModuleDownloadFailed, rank: 3-warning}
    expr: |
      xdscope:downloads_failed unless xdscope:downloads_failed <= xdscope:downloads_failed offset 5m
      unless on (cluster, namespace, pod) (envoy_server_uptime > 300 unless envoy_server_uptime offset 5m)
      or xdscope:downloads_failed and on (cluster, namespace, pod) xdscope:raw{problem="Absent"}
  - record: xdscope:raw
    labels: {problem: SettingsInvalid, rank: 3-warning, rests_on: watcher}
    expr: max by (cluster, namespace, pod) (last_over_time(xdscope_settings_valid[2m]) < on (cluster, namespace, pod) group_left () xdscope:proxy)
  - record: xdscope:raw
    labels: {problem: SeriesDropped, rank: 3-warning, rests_on: watcher}
    expr: max by (cluster, namespace, pod) (increase(xdscope_series_dropped_total[5m]) > 0)
  - alert: XdscopeDegraded
    expr: xdscope:fault:namespace{problem=~"ModuleDownloadFailed|SettingsInvalid|SeriesDropped"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} cannot run xdscope as it was meant to run'
      description: *example

# The channels to istiod and to the SDS server.
- name: xdscope-channels
  rules:
  # Each proxy's own outage must be long, because in a big fleet some are always reconnecting.
  - record: xdscope:raw
    labels: {problem: ChannelDown, rank: 2-fault, rests_on: channel_up, carries: config}
    expr: |
      max by (cluster, namespace, pod, tag, exported_tag, channel, exported_channel) (
        last_over_time(xdscope_channel_down_seconds[2m]) >= 60
        unless last_over_time(xdscope_channel_carries_secrets[2m]) > 0
      )
  - record: xdscope:raw
    labels: {problem: ChannelDown, rank: 2-fault, rests_on: channel_up, carries: secrets}
    expr: |
      max by (cluster, namespace, pod, tag, exported_tag, channel, exported_channel) (
        last_over_time(xdscope_channel_down_seconds[2m]) >= 60
        and last_over_time(xdscope_channel_carries_secrets[2m]) > 0
      )
  - record: xdscope:raw
    labels: {problem: ChannelRetryOverflow, rank: 3-warning, rests_on: channel_up}
    expr: max by (cluster, namespace, pod, tag, exported_tag, channel, exported_channel) (increase(xdscope_channel_retry_overflow_total[5m]) > 0)
  - record: xdscope:raw
    labels: {problem: CsrFailing, rank: 3-warning}
    expr: max by (cluster, namespace, pod) (increase(istio_agent_num_failed_outgoing_requests{request_type="csr"}[5m]) > 0)
  - alert: XdscopeChannelDown
    expr: xdscope:fault:namespace{problem=~"ChannelDown|ChannelRetryOverflow|CsrFailing"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} have trouble reaching istiod, the CA or their SDS server'
      description: *example

  # One page for the cluster. SDS streams that began to fail during an outage of xDS are left to
  # its page, unless theirs already fires.
  - alert: XdscopeFleetChannelDown
    expr: |
      count by (cluster, problem, channel) (label_replace(
        xdscope:fault:fleet{problem="ChannelDown"} unless ignoring (workload) (
          xdscope:fault:since{carries="secrets"} >= on (cluster, namespace, pod) group_left () (xdscope:outage{carries="config"} - 120)
          unless on (cluster, resource) label_replace(
            ALERTS{alertname="XdscopeFleetChannelDown", alertstate="firing"}, "resource", "$1", "channel", "(.*)")
        ), "channel", "$1", "resource", "(.*)"))
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: '{{ $value }} proxies have {{ $labels.channel }} down or flapping'
      description: *example

# Config that was rejected, is stuck, keeps changing or differs between replicas.
- name: xdscope-rejections
  rules:
  - record: xdscope:raw
    labels: {problem: ConfigRejected, rank: 2-fault, rests_on: config_rejected}
    expr: max by (cluster, namespace, pod, tag, exported_tag, type, exported_type) (last_over_time(xdscope_config_rejected[2m]) > 0)
  - record: xdscope:raw
    labels: {problem: ListenerRejected, rank: 3-warning, rests_on: listener_rejected}
    expr: max by (cluster, namespace, pod, tag, exported_tag, listener, exported_listener) (last_over_time(xdscope_listener_rejected[2m]) > 0)
  # istiod sends clusters and endpoints a few at a time, and does not repeat a refused one. So a
  # later update of those types proves no repair. The value is the time of the rejection.
  - record: xdscope:raw
    labels: {problem: ConfigRecentlyRejected, rank: 5-notice, rests_on: watcher}
    expr: |
      max by (cluster, namespace, pod, tag, exported_tag, type, exported_type) (
        last_over_time(xdscope_config_last_rejected_timestamp_seconds{tag!~".*type=(lds|rds|sds|ecds)(,.*)?", exported_tag!~".*type=(lds|rds|sds|ecds)(,.*)?", type!~"lds|rds|sds|ecds", exported_type!~"lds|rds|sds|ecds"}[2m])
        > 0 > time() - 3600
      )

  # A stock proxy counts no rejected route tables or endpoints, but istiod does. Its `node` is
  # POD.NAMESPACE, and becomes exported_node where the target has a label of that name.
  - record: xdscope:istiod:named
    expr: |
      sum by (cluster, namespace, pod, resource) (label_replace(label_replace(label_replace(
        label_replace(last_over_time(pilot_xds_rds_reject[2m]), "resource", "rds", "", "")
        or label_replace(last_over_time(pilot_xds_eds_reject[2m]), "resource", "eds", "", ""),
        "node", "$1", "exported_node", "(.+)"),
        "pod", "$1", "node", "(.*)[.][^.]*"),
        "namespace", "$1", "node", ".*[.]([^.]*)"))
  # A proxy's own series stays at 1 however often it rejects. So the repeats, which show only in the
  # total, count against each proxy that has been named.
  - record: xdscope:istiod:counted
    expr: |
      xdscope:istiod:named + on (cluster, resource) group_left () (
        sum by (cluster, resource) (label_replace(last_over_time(pilot_total_xds_rejects[2m]), "resource", "$1", "type", "(.*)"))
        - sum by (cluster, resource) (xdscope:istiod:named)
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
      xdscope:istiod:rejected_at{resource="rds"} + 10 < on (cluster, namespace, pod) group_left () max by (cluster, namespace, pod) (
        xdscope_config_last_update_timestamp_seconds{tag!~".*type=(lds|rds|eds|sds|ecds)(,.*)?", exported_tag!~".*type=(lds|rds|eds|sds|ecds)(,.*)?", type!~"lds|rds|eds|sds|ecds", exported_type!~"lds|rds|eds|sds|ecds"} offset 2m
      )
  - record: xdscope:found
    labels: {problem: IstiodConfigRejected, rank: 3-warning}
    expr: |
      (xdscope:istiod:rejected_at > time() - 3600 unless xdscope:istiod:mended)
      * on (cluster, namespace, pod) group_left () xdscope:proxy ^ 0
  # A rejection that still stands is recent too, and warns once. istiod names no proxy for the other
  # types, so their warning has no namespace.
  - alert: XdscopeConfigRejected
    expr: |
      xdscope:fault:namespace{problem=~"ConfigRejected|ListenerRejected|IstiodConfigRejected"}
      or xdscope:fault:namespace and on (cluster, namespace, problem) (
        xdscope:fault:due{problem="ConfigRecentlyRejected"} unless on (cluster, namespace, pod, resource) xdscope:fault:due{problem="ConfigRejected"})
      or label_replace(group by (cluster) (
        pilot_total_xds_rejects{type!~"cds|eds|lds|rds"} > 0
        unless pilot_total_xds_rejects <= last_over_time(pilot_total_xds_rejects[2m] offset 1h)
      ), "problem", "IstiodConfigRejected", "", "")
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} rejected config, and may run without it'
      description: *example
  # On a busy mesh the next push clears the gauge at once, so clusters page by the rejection's age too.
  - alert: XdscopeFleetConfigRejected
    expr: |
      count by (cluster, namespace, workload, problem, type) (group by (cluster, namespace, pod, workload, problem, type) (label_replace(label_replace(
        xdscope:fault:fleet{problem="ConfigRejected"}
        or xdscope:fault:fleet{problem="ConfigRecentlyRejected", resource="cds"} > time() - 900,
        "type", "$1", "resource", "(.*)"), "problem", "ConfigRejected", "", "")))
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: '{{ $value }} proxies in {{ $labels.namespace }} rejected {{ $labels.type }} config'
      description: *example

- name: xdscope-config
  rules:
  - record: xdscope:raw
    labels: {problem: StuckWarming, rank: 3-warning, rests_on: warming_seconds}
    expr: max by (cluster, namespace, pod, tag, exported_tag, name, exported_name) (last_over_time(xdscope_warming_seconds[2m]) >= 60)
  - alert: XdscopeStuckWarming
    expr: xdscope:fault:namespace{problem="StuckWarming"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} have a listener, cluster or secret stuck warming'
      description: *example

  # One push can change hundreds of listeners, so this counts the scrapes that saw any change.
  - record: xdscope:raw
    labels: {problem: ListenerChurn, rank: 3-warning, rests_on: watcher}
    expr: max by (cluster, namespace, pod) (changes(xdscope_listener_updates_total[15m]) >= 10)
  - alert: XdscopeListenerChurn
    expr: xdscope:fault:namespace{problem="ListenerChurn"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} keep having listeners replaced, which drains their connections'
      description: *example

  # Only pods that istiod should treat alike are compared: those of one template, with the same
  # releases of Istio and Envoy. That keeps rollouts, canaries and upgrades quiet.
  - record: xdscope:releases
    expr: |
      group by (cluster, namespace, pod, release) (label_join(label_replace(label_replace(label_replace(
        last_over_time(xdscope_proxy_info[2m]) > 0 or on (cluster, namespace, pod) last_over_time(xdscope_last_poll_timestamp_seconds[2m]),
        "tag", "$1", "exported_tag", "(.+)"),
        "istio_version", "$1", "tag", ".*istio_version=([^,]*).*"),
        "envoy_version", "$1", "tag", ".*envoy_version=(.*)"),
        "release", "/", "istio_version", "envoy_version", "controller_revision_hash", "pod_template_hash", "istio_io_rev"))
  - record: xdscope:replicas
    expr: |
      topk by (cluster, namespace, pod) (1, label_join(
        label_replace(xdscope:releases, "replicas", "$1$2", "pod", "(.+)-(?:[a-z0-9]{5}|[0-9]+)|(.*)"),
        "replicas", "/", "replicas", "release"))
  - record: xdscope:raw
    labels: {input: fingerprint}
    expr: max by (cluster, namespace, pod, tag, exported_tag, type, exported_type) (last_over_time(xdscope_config_fingerprint[2m]) > 0)
  # Fingerprints that are frozen, or that a hot restart has added together, are left out.
  - record: xdscope:replica_config
    expr: |
      max without (input) (xdscope:reading{input="fingerprint"}) * on (cluster, namespace, pod) group_left (replicas) xdscope:replicas
      and on (cluster, namespace, pod) xdscope:proxy == 1
      unless on (cluster, namespace, pod) xdscope:fault{problem=~"Stale|CheckUnknown", resource=~"|fingerprints"}
  - record: xdscope:replica_config:differing
    expr: |
      count_values by (cluster, namespace, pod, replicas, resource) ("fingerprint", xdscope:replica_config and on (cluster, namespace, replicas, resource) (
        min by (cluster, namespace, replicas, resource) (xdscope:replica_config) < max by (cluster, namespace, replicas, resource) (xdscope:replica_config)
      ))
  - record: xdscope:replica_config:holders
    expr: count by (cluster, namespace, replicas, resource, fingerprint) (xdscope:replica_config:differing)
  # The largest group has no equal if it is more than half of the two largest together.
  - record: xdscope:replica_config:odd
    expr: |
      xdscope:replica_config:differing unless on (cluster, namespace, replicas, resource, fingerprint) (
        2 * topk by (cluster, namespace, replicas, resource) (1, xdscope:replica_config:holders)
        > on (cluster, namespace, replicas, resource) group_left () sum by (cluster, namespace, replicas, resource) (topk by (cluster, namespace, replicas, resource) (2, xdscope:replica_config:holders))
      )
  # While config changes faster than it is scraped, healthy replicas never look alike. They would
  # all be changing, so drift begins only once one of them has stood still.
  - record: xdscope:found
    labels: {problem: ConfigDrift, rank: 3-warning}
    expr: |
      group by (cluster, namespace, pod, resource) (
        xdscope:replica_config:odd and on (cluster, namespace, replicas, resource) (
          xdscope:replica_config == xdscope:replica_config offset 150s
          and changes(xdscope:replica_config[150s]) == 0
        ) or xdscope:replica_config:odd and on (cluster, namespace, pod, resource) xdscope:found{problem="ConfigDrift"}
      )
  - alert: XdscopeConfigDrift
    expr: xdscope:fault:namespace{problem="ConfigDrift"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} run different config from their replicas'
      description: *example

# Certificates that expire, are not renewed or cannot be used.
- name: xdscope-certificates
  rules:
  # The workload's own certificate lives for hours, so only its renewal is judged. The value is the
  # expiry, which a hot restart doubles.
  - record: xdscope:raw
    labels: {problem: CertificateExpiring, rank: 3-warning, rests_on: secret_expiry}
    expr: |
      min by (cluster, namespace, pod, tag, exported_tag, secret, exported_secret) (
        (last_over_time(xdscope_secret_expiry_timestamp_seconds{tag!~".*secret=(default|spiffe://[^,]*)(,.*)?", exported_tag!~".*secret=(default|spiffe://[^,]*)(,.*)?", secret!~"default|spiffe://[^,]*", exported_secret!~"default|spiffe://[^,]*"}[2m]) > 0)
        / on (cluster, namespace, pod, job) group_left () (1 + (max by (cluster, namespace, pod, job) (last_over_time(xdscope_last_poll_timestamp_seconds[2m])) > bool 1.5 * time() + 60))
        < time() + 1209600
      )
  - alert: XdscopeCertificateExpiring
    expr: xdscope:fault:namespace{problem="CertificateExpiring"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} hold a certificate that expires soon, or has expired'
      description: *example
  # A short-lived certificate is always near its end, but is never held for as long as expiry_page.
  # The cluster's history counts, because a pod that has just started has none.
  - record: xdscope:unrenewed
    expr: |
      min by (cluster, resource) (xdscope:fault{problem="CertificateExpiring"})
      == min by (cluster, resource) (min_over_time(xdscope:fault{problem="CertificateExpiring"}[2h]))
      and on (cluster, resource) last_over_time(xdscope:fault{problem="CertificateExpiring"}[2m] offset 2h)
  - record: xdscope:expiry_imminent
    expr: |
      label_replace(
        xdscope:fault:seen{problem="CertificateExpiring"} - time() <= 0
        or xdscope:fault:seen{problem="CertificateExpiring"} - time() < 7200 and on (cluster, resource) xdscope:unrenewed,
        "secret", "$1", "resource", "(.*)")
  # The name of a Kubernetes Secret means something only within one namespace.
  - alert: XdscopeCertificateExpiryImminent
    expr: |
      min by (cluster, namespace, problem, secret) (xdscope:expiry_imminent{secret=~"kubernetes.*"})
      or min by (cluster, problem, secret) (xdscope:expiry_imminent{secret!~"kubernetes.*"})
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: 'Certificate {{ $labels.secret }} has {{ $value | humanizeDuration }} left, and is not being renewed'
      description: *example

  # Proxies are not counted by secret, because under SPIRE each has a name of its own.
  - record: xdscope:raw
    labels: {problem: RotationOverdue, rank: 2-fault, rests_on: secret_expiry}
    expr: max by (cluster, namespace, pod) (last_over_time(xdscope_secret_rotation_overdue[2m]) > 0)
  - alert: XdscopeRotationOverdue
    expr: xdscope:fault:namespace{problem="RotationOverdue"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} should have renewed their certificates by now'
      description: *example
  # One page for the cluster. Renewals that became overdue during a channel's outage are left to
  # its page, unless this one already fires.
  - alert: XdscopeFleetRotationOverdue
    expr: |
      count by (cluster, problem) (xdscope:fault:fleet{problem="RotationOverdue"} unless ignoring (workload) (
        xdscope:fault:since{problem="RotationOverdue"} >= on (cluster, namespace, pod) group_left () (min by (cluster, namespace, pod) (xdscope:outage) - 120)
        unless on (cluster) ALERTS{alertname="XdscopeFleetRotationOverdue", alertstate="firing"}
      ))
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: '{{ $value }} proxies should have renewed their certificates by now'
      description: *example

  - record: xdscope:raw
    labels: {problem: SecretRejected, rank: 2-fault, rests_on: secret_rejected}
    expr: max by (cluster, namespace, pod, tag, exported_tag, secret, exported_secret) (last_over_time(xdscope_secret_rejected[2m]) > 0)
  - alert: XdscopeFleetSecretRejected
    expr: |
      count by (cluster, namespace, workload, problem, secret) (
        label_replace(xdscope:fault:fleet{problem="SecretRejected"}, "secret", "$1", "resource", "(.*)"))
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: '{{ $value }} proxies in {{ $labels.namespace }} refused the certificate in {{ $labels.secret }}'
      description: *example
  - record: xdscope:raw
    labels: {problem: CertificateNotYetValid, rank: 2-fault, rests_on: secret_expiry}
    expr: max by (cluster, namespace, pod, tag, exported_tag, secret, exported_secret) (last_over_time(xdscope_secret_not_before_timestamp_seconds[2m]) > time())
  - alert: XdscopeFleetCertificateNotYetValid
    expr: |
      count by (cluster, namespace, workload, problem, secret) (
        label_replace(xdscope:fault:fleet{problem="CertificateNotYetValid"}, "secret", "$1", "resource", "(.*)"))
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: '{{ $value }} proxies in {{ $labels.namespace }} hold {{ $labels.secret }}, which is not valid yet'
      description: *example

  # Proxies that lack a root from which others in their cluster have certificates. A root that a cap
  # has left unnamed may be the very one that seems to be missing.
  - record: xdscope:raw
    labels: {input: issuing_root}
    expr: |
      group by (cluster, tag, exported_tag, root, exported_root) (
        last_over_time(xdscope_issuing_root_info[2m]) > 0
        unless on (cluster, namespace, pod) (xdscope:gone or xdscope:fault:due{problem="Stale"})
      )
  - record: xdscope:raw
    labels: {input: trusted_root}
    expr: group by (cluster, namespace, pod, tag, exported_tag, root, exported_root) (last_over_time(xdscope_trust_root_info[2m]) > 0)
  - record: xdscope:found
    labels: {problem: RootNotTrusted, rank: 3-warning, rests_on: secret_expiry}
    expr: |
      count by (cluster) (xdscope:reading{input="issuing_root", resource!="__overflow__"})
      - on (cluster) group_right () sum by (cluster, namespace, pod) (
        xdscope:reading{input="trusted_root"} and on (cluster, resource) xdscope:reading{input="issuing_root"}
        or 0 * xdscope:reading{input="trusted_root"}
      ) > 0 unless on (cluster, namespace, pod) xdscope:reading{input="trusted_root", resource="__overflow__"}
  - alert: XdscopeCertificateUnusable
    expr: xdscope:fault:namespace{problem=~"SecretRejected|CertificateNotYetValid|RootNotTrusted"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} cannot use a certificate, or cannot trust those of others'
      description: *example

# Routes that lead nowhere, or have gone, whether or not traffic takes them.
- name: xdscope-routes
  rules:
  - record: xdscope:raw
    labels: {problem: RouteMissingCluster, rank: 3-warning, rests_on: route_missing_cluster}
    expr: max by (cluster, namespace, pod, tag, exported_tag, cluster_name, exported_cluster_name) (last_over_time(xdscope_route_missing_cluster[2m]) > 0)
  - alert: XdscopeRouteMissingCluster
    expr: xdscope:fault:namespace{problem="RouteMissingCluster"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} route to a cluster that they do not have'
      description: *example

  - record: xdscope:raw
    labels: {problem: RouteConfigMissing, rank: 3-warning, rests_on: route_config_missing}
    expr: max by (cluster, namespace, pod, tag, exported_tag, route_config, exported_route_config) (last_over_time(xdscope_route_config_missing[2m]) > 0)
  # It is recorded for one process, so that a hot restart leaves no false peak behind.
  - record: xdscope:virtual_hosts
    expr: |
      max by (cluster, namespace, pod) (last_over_time(xdscope_resources{tag!~".*type=(listener|cluster|route|route_config|secret)(,.*)?", exported_tag!~".*type=(listener|cluster|route|route_config|secret)(,.*)?", type!~"listener|cluster|route|route_config|secret", exported_type!~"listener|cluster|route|route_config|secret"}[2m]))
      / on (cluster, namespace, pod) group_left () (1 + (max by (cluster, namespace, pod) (last_over_time(xdscope_last_poll_timestamp_seconds[2m])) > bool 1.5 * time() + 60))
  - record: xdscope:found
    labels: {problem: RoutesShrunk, rank: 5-notice, rests_on: inventory}
    expr: xdscope:virtual_hosts < 0.5 * (max_over_time(xdscope:virtual_hosts[1h]) >= 10)
  - alert: XdscopeRoutesLost
    expr: xdscope:fault:namespace{problem=~"RouteConfigMissing|RoutesShrunk"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} lack a route table, or have lost much of theirs'
      description: *example

# Traffic that fails. A flow is one workload's calls to one service. It fails if Envoy cannot deliver
# enough of them, or if failures of any kind have taken the place of its successes.
- name: xdscope-traffic
  rules:
  # Calls a second in the short window. Failures are also counted in the long one, and between the
  # last two scrapes.
  - record: xdscope:packed
    expr: |
      sum by (cluster, namespace, workload, tag, exported_tag, name, exported_name, outcome, exported_outcome) (
        rate(xdscope_service_calls_total[2m]) * on (cluster, namespace, pod, job) group_left (workload) xdscope:scrape
      ) > 0
  - record: xdscope:packed
    labels: {window: long}
    expr: |
      sum by (cluster, namespace, workload, tag, exported_tag, name, exported_name, outcome, exported_outcome) (
        (rate(xdscope_service_calls_total{tag!~".*outcome=(ok)(,.*)?", exported_tag!~".*outcome=(ok)(,.*)?", outcome!~"ok", exported_outcome!~"ok"}[5m]) > 0) * on (cluster, namespace, pod, job) group_left (workload) xdscope:scrape
      )
  - record: xdscope:packed
    labels: {window: now}
    expr: |
      sum by (cluster, namespace, workload, tag, exported_tag, name, exported_name, outcome, exported_outcome) (
        (irate(xdscope_service_calls_total{tag!~".*outcome=(ok)(,.*)?", exported_tag!~".*outcome=(ok)(,.*)?", outcome!~"ok", exported_outcome!~"ok"}[2m]) > 0) * on (cluster, namespace, pod, job) group_left (workload) xdscope:scrape
      )
  # Each label is taken from `tag` if it is packed there, and else from the first of its two names.
  - record: xdscope:unpacked
    expr: |
      sum by (cluster, namespace, workload, service, result, window) (label_replace(label_replace(label_replace(label_replace(
        label_join(xdscope:packed, "all", ",", "exported_tag", "tag", "exported_name", "name", "exported_outcome", "outcome"),
        "service", "$1$2", "all", "(?:.*,)?name=([^,]*).*|(?:[^,]*,){2},?([^,]*).*"),
        "result", "$1$2", "all", ".*,outcome=([^,]*).*|(?:[^,]*,){4},?([^,]*).*"),
        "service", "$1.$2", "service", "(.*)%2E(.*)"),
        "service", "$1.$2", "service", "(.*)%2E(.*)"))
  # Most flows are healthy. Only those are judged whose service has a failure, or whose workload is a
  # gateway or lacks a route. The series with no labels counts this group's evaluations.
  - record: xdscope:judged
    expr: |
      xdscope:unpacked and on (cluster, service) xdscope:unpacked{result!="ok"} or vector(1)
      or xdscope:unpacked and on (cluster, namespace, workload) (xdscope:unpacked{result=~"no_route|blackhole|passthrough"} or last_over_time(xdscope:gateways[5m]))
  # What they did before the short window.
  - record: xdscope:judged
    labels: {window: usual}
    expr: |
      (sum_over_time(xdscope:unpacked{window=""}[6m] offset 2m) and on (cluster, namespace, workload, service) xdscope:judged{window="long"}
        or sum_over_time(xdscope:unpacked{window=""}[6m] offset 2m)
        and on (cluster, namespace, workload) (xdscope:unpacked{result=~"no_route|blackhole|passthrough"} or last_over_time(xdscope:gateways[5m]))
      ) / scalar(count_over_time(xdscope:judged{service="", window=""}[6m] offset 2m))
  # A workload's own inbound side, and what it calls that has no name, are named after it. A flow
  # with no service holds all of a workload's successes, and its failures for want of a route.
  - record: xdscope:named
    expr: |
      sum by (cluster, namespace, workload, service, result, window) (label_replace(label_replace(
        label_join(xdscope:judged{service!~"|__unrouted__"}, "own", ".", "service", "workload", "namespace"),
        "service", "inbound:$1", "own", "__inbound__[.](.*)"),
        "service", "unnamed:$1", "own", "__overflow__[.](.*)"))
      or sum by (cluster, namespace, workload, result, window) (
        xdscope:judged{service!~"__inbound__|__overflow__", result=~"ok|no_route|blackhole|passthrough"}
        and on (cluster, namespace, workload) xdscope:judged{result=~"no_route|blackhole|passthrough", window!="usual"})
  # A host outside the mesh belongs to its caller's namespace.
  - record: xdscope:calls
    expr: |
      label_replace(label_replace(xdscope:named{window=""},
        "service_namespace", "$1", "namespace", "(.*)"), "service_namespace", "$1$2", "service", ".+[.]([^.]+)[.]svc[.].+|[a-z]+:.*[.]([^.]+)")

  # What is usual for a flow is frozen, with the flows that explain it, from when it fails until that
  # has left the history. So an outage never becomes the norm.
  - record: xdscope:frozen
    expr: |
      group by (cluster, namespace, workload, service) (last_over_time(xdscope:failing[8m]) or last_over_time(xdscope:listener_lost[8m])
        or xdscope:calls{service=~"inbound:.*"} and on (cluster, service_namespace) last_over_time(xdscope:failing[8m])
        or xdscope:calls{service=""} and on (cluster, namespace, workload) last_over_time(xdscope:failing[8m]))
  - record: xdscope:usual
    expr: |
      xdscope:usual and on (cluster, namespace, workload, service) xdscope:frozen or sum without (window) (label_replace(label_replace(
        xdscope:named{window="usual"} unless on (cluster, namespace, workload, service) xdscope:frozen or xdscope:named{window="usual", result="ok"},
        "service_namespace", "$1", "namespace", "(.*)"), "service_namespace", "$1$2", "service", ".+[.]([^.]+)[.]svc[.].+|[a-z]+:.*[.]([^.]+)"))
  # Failures above the usual, which leaves out a scanner or a caller that was always denied.
  - record: xdscope:added
    expr: |
      (xdscope:calls{result!="ok"} > 1.5 * xdscope:usual{result!="ok"}) - xdscope:usual{result!="ok"}
      or xdscope:calls{result!="ok"} unless xdscope:usual{result!="ok"}
  # Successes below the usual, by a fifth and by more than chance would explain.
  - record: xdscope:lost
    expr: |
      sum without (result) (
        (xdscope:usual{result="ok"} - xdscope:calls or xdscope:usual{result="ok"})
        >= 0.2 * xdscope:usual >= 2 * sqrt(xdscope:usual / 120)
      )
  # A caller cannot tell an error of the server's sidecar from the application's own. So errors
  # count only while sidecars in the service's namespace fail about as many more requests, or if
  # they began with an edit.
  - record: xdscope:harm
    expr: |
      sum without (result) (xdscope:added{result!="error_answer"} or xdscope:added and on (cluster, namespace, workload, service) last_over_time(xdscope:edited[2m]) or (
        xdscope:added{result="error_answer"} <= on (cluster, service_namespace) group_left ()
        2 * sum by (cluster, service_namespace) (xdscope:added{service=~"inbound:.*"})
      ))
  # Over a third of the successes are lost, and failures make up for half of those. Callers that wait
  # for each answer send less once it is slow, so it is also enough that they outnumber the successes.
  - record: xdscope:replaced
    expr: |
      (xdscope:harm >= xdscope:lost / 2 or xdscope:harm{service!=""} unless
        xdscope:harm < ignoring (result) xdscope:calls{result="ok"})
      and xdscope:lost / ignoring (result) xdscope:usual{result="ok"} >= 0.35 >= 0.05
      or xdscope:harm and xdscope:lost and xdscope:failing
      or xdscope:lost and xdscope:failing
        and on (cluster, namespace, workload) xdscope:added{service=""} unless on (cluster, namespace, workload, service) xdscope:calls{result="ok"}
  # What Envoy could not deliver fails whether or not it ever worked. An inbound side counts only
  # with no success at all, because callers may have tried another pod.
  - record: xdscope:undelivered
    expr: |
      sum without (result) (xdscope:calls{result=~"connect_failed|tls|reset|timeout|overflow|no_healthy_upstream|no_cluster|dns|protocol_error|policy_unavailable|proxy_error", service!=""} or xdscope:calls{service=~"unnamed:.*"})
      unless on (cluster, namespace, workload, service) xdscope:calls{service=~"inbound:.*", result="ok"}
  # It must be failed_share of the service's calls, or a third of one workload's. Where successes
  # are not counted there is no share, and it must reach failure_rate.
  - record: xdscope:enough
    expr: |
      (xdscope:undelivered and xdscope:undelivered / sum without (result) (xdscope:calls) >= 1/3 >= 0.05
        or xdscope:undelivered and on (cluster, service)
          sum by (cluster, service) (xdscope:undelivered) / sum by (cluster, service) (xdscope:calls) >= 0.05
      ) unless on (cluster, namespace, workload) (xdscope:proxy and on (cluster, namespace, pod) xdscope_successes_counted == 0)
      or xdscope:undelivered and on (cluster, namespace, workload) (xdscope:proxy and on (cluster, namespace, pod) xdscope_successes_counted == 0)
      and on (cluster, service) sum by (cluster, service) (xdscope:undelivered) >= 0.2
  # A new pod does not know which hosts outside the mesh used to work, and calls their failures unrouted.
  - record: xdscope:failing
    expr: |
      (xdscope:enough or xdscope:replaced) and on (cluster, service) (xdscope:failing
        or sum by (cluster, service) (xdscope:named{window="long"}) * 300 >= 3)
      or xdscope:failing{service=~"unnamed:.*"} and on (cluster, namespace, workload) xdscope:added{service="", result=~"passthrough|blackhole"}
  # The timers of each flow, and of each service over all its callers.
  - record: xdscope:calls:failing:since
    expr: |
      xdscope:calls:failing:since and (group by (cluster, namespace, workload, service) (xdscope:failing or xdscope:listener_lost) or group by (cluster, service) (xdscope:failing{service!=""}))
      or time() * (group by (cluster, namespace, workload, service) (xdscope:failing or xdscope:listener_lost) or group by (cluster, service) (xdscope:failing{service!=""}))
  # The services that page. A page begins only while the failures still go on, and keeps its labels
  # until it ends. Its reason is the most frequent new one, or the server's for an error answer.
  - record: xdscope:paging
    expr: |
      xdscope:paging and on (cluster, service) xdscope:failing
      or on (cluster, service) xdscope:could_page and on (cluster, service) (
        sum by (cluster, service) (xdscope:named{window="now"} and on (cluster, namespace, workload, service) xdscope:failing)
        >= sum by (cluster, service) (xdscope:calls{result!="ok"} and on (cluster, namespace, workload, service) xdscope:failing) / 2
      ) and on (cluster, service) time() - xdscope:calls:failing:since{workload=""} >= 120
  - alert: XdscopeServiceFailingTraffic
    expr: |
      xdscope:paging * on (cluster, service) group_left ()
        (sum by (cluster, service) (xdscope:failing) / sum by (cluster, service) (xdscope:calls) or group by (cluster, service) (xdscope:failing))
    labels: {severity: critical, problem: ServiceFailingTraffic}
    annotations:
      summary: 'Traffic to {{ $labels.service }} is failing, mostly with {{ $labels.reason }}'
      description: '{{ $value | humanizePercentage }} of its calls fail, mostly with {{ $labels.reason }}. Run: xdscope why {{ $labels.service }} -n {{ $labels.namespace }}'

# Which page speaks for a failing flow, the pages for whole workloads, and the warnings.
- name: xdscope-traffic-causes
  rules:
  # One scrape of each proxy, so that one that two jobs scrape counts once.
  - record: xdscope:scrape
    expr: |
      topk by (cluster, namespace, pod) (1, label_replace(
        group by (cluster, namespace, pod, job) (last_over_time(xdscope_successes_counted[5m])),
        "workload", "$1$2", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)|(.*)"))
  # A workload that has lost the routes to many services gets one page, in place of theirs.
  - record: xdscope:lost_many
    expr: |
      count by (cluster, namespace, workload) (
        xdscope:failing{service!=""} and on (cluster, namespace, workload, service) xdscope:added{result=~"no_route|blackhole|passthrough"}
      ) >= 5
  # Both ends see some failures. An inbound side is left to the callers' page for its namespace.
  - record: xdscope:cause
    expr: |
      topk by (cluster, service) (1, (xdscope:added or xdscope:calls{service!="", result!="ok"} / 1000)
        and on (cluster, namespace, workload, service) xdscope:failing{service!=""} unless on (cluster, namespace, workload) xdscope:lost_many
      ) unless on (cluster, service) (
        xdscope:failing{service=~"inbound:.*"} <= on (cluster, service_namespace) group_left ()
        4 * sum by (cluster, service_namespace) (xdscope:failing{service!~"|inbound:.*"}
          or last_over_time(xdscope:failing{service!~"inbound:.*"}[2m]) and on (cluster, service) last_over_time(xdscope:paging[2m]))
      )
  # No label ties a server to its service, so its reason is used only if its namespace has no other.
  - record: xdscope:could_page
    expr: |
      group by (cluster, service, namespace, reason) (label_replace(label_replace(
        xdscope:cause{result=~"error_answer|no_answer"} * on (cluster, service_namespace) group_left (result) (
          sum by (cluster, service_namespace, result) (xdscope:added{service=~"inbound:.*"})
          > on (cluster, service_namespace) group_left () 0.95 * sum by (cluster, service_namespace) (xdscope:added{service=~"inbound:.*"}))
        or on (cluster, service) xdscope:cause,
        "reason", "$1", "result", "(.*)"), "namespace", "$1", "service_namespace", "(.*)"))

  # Requests that find no route, where no service's page can speak for them. A pod that started
  # without its route table has no successes to lose.
  - record: xdscope:unrouted
    expr: |
      group by (cluster, namespace, workload) (xdscope:lost_many or (
        xdscope:failing{service=""} or xdscope:calls{service="", result="no_route"}
          and on (cluster, namespace, workload) (xdscope:proxy and on (cluster, namespace, pod) last_over_time(xdscope:fault{problem="RouteConfigMissing"}[2m]))
      ) unless on (cluster, namespace, workload) (xdscope:failing{service!~"|inbound:.*"} and on (cluster, namespace, workload, service) xdscope:added{result=~"no_route|blackhole|passthrough"}
        or xdscope:failing and on (cluster, service) xdscope:paging{reason=~"no_route|blackhole|passthrough"}))
  - record: xdscope:unrouted:since
    expr: xdscope:unrouted:since and xdscope:unrouted or xdscope:unrouted * time()
  - record: xdscope:unrouted:paging
    expr: |
      xdscope:unrouted and (xdscope:unrouted:paging or (
        xdscope:unrouted:since <= time() - 120 and on (cluster, namespace, workload)
        sum by (cluster, namespace, workload) (xdscope:named{service="", window="now"})
          >= sum by (cluster, namespace, workload) (xdscope:calls{service="", result!="ok"}) / 2
      ))
  # Many such workloads in a cluster get one page, which names none.
  - alert: XdscopeLostRoutesFailingTraffic
    expr: |
      count by (cluster) (xdscope:unrouted:paging) >= 5 or on (cluster) (
        xdscope:unrouted:paging * sum by (cluster, namespace, workload) (xdscope:calls{service="", result!="ok"})
          / sum by (cluster, namespace, workload) (xdscope:calls{service=""})
        or xdscope:unrouted:paging
      )
    labels: {severity: critical, problem: LostRoutesFailingTraffic}
    annotations:
      summary: 'Requests find no route on {{ if $labels.workload }}{{ $labels.namespace }}/{{ $labels.workload }}{{ else }}{{ $value }} workloads{{ end }}'
      description: '{{ if $labels.workload }}{{ $value | humanizePercentage }} of its calls find no route. Run: xdscope why deploy/{{ $labels.workload }} -n {{ $labels.namespace }}{{ else }}Run: xdscope status{{ end }}'

  # A gateway or waypoint that loses a listener, a certificate, an entrance or all its pods counts no
  # failure. It pages if a service's successes through it fall, and do not move to another listener,
  # gateway or name.
  - record: xdscope:removal
    expr: |
      group by (cluster, namespace, workload) (xdscope:gateways and on (cluster, namespace, pod) (increase(xdscope_listener_removals_total[2m]) > 0
        or xdscope_warming_seconds{tag!~".*type=(listener|cluster)(,.*)?", exported_tag!~".*type=(listener|cluster)(,.*)?", type!~"listener|cluster", exported_type!~"listener|cluster"} < 120))
      or max by (cluster, namespace, workload) (max_over_time(xdscope:gateways[2m])) > 0
        unless max by (cluster, namespace, workload) (xdscope:gateways) >= max by (cluster, namespace, workload) (max_over_time(xdscope:gateways[2m]))
  - record: xdscope:cut
    expr: |
      group by (cluster, namespace, workload, service) (last_over_time(xdscope:calls{result="ok"}[2m]) and on (cluster, namespace, workload) xdscope:removal
        or label_join(xdscope:reading{input="entrance"} or xdscope:deleted, "service", "", "resource") * on (cluster, namespace, pod) group_left (workload) xdscope:proxy)
  # A service has been renamed if others in its namespace, which had next to no calls, gain as many as it loses.
  - record: xdscope:renamed
    expr: |
      abs((xdscope:lost and on (cluster, namespace, workload, service) last_over_time(xdscope:cut[2m])) / on (cluster, namespace, workload, service_namespace) group_left ()
        sum by (cluster, namespace, workload, service_namespace) ((xdscope:calls{result="ok", service!=""} > 2 * xdscope:usual) - xdscope:usual
          or xdscope:calls{result="ok", service!=""} unless xdscope:usual)
      - 1) < 1/3
  - record: xdscope:gateway:lost
    expr: |
      sum by (cluster, service) (
        (xdscope:usual{result="ok"} - xdscope:calls or xdscope:usual{result="ok"} or -xdscope:calls{result="ok"})
        and on (cluster, namespace, workload) last_over_time(xdscope:gateways[5m]) unless on (cluster, namespace, workload, service) xdscope:renamed)
  - record: xdscope:lost:share
    expr: xdscope:lost / ignoring (result) xdscope:usual{result="ok"}
  - record: xdscope:listener_lost
    expr: |
      (xdscope:lost:share{service!=""} >= 0.35
        and on (cluster, namespace, workload, service) last_over_time(xdscope:cut[2m])
        and xdscope:lost / 2 <= on (cluster, service) group_left () xdscope:gateway:lost
        unless on (cluster, namespace, workload, service) xdscope:failing unless on (cluster, namespace, workload) xdscope:unrouted
      or xdscope:lost:share and xdscope:listener_lost
        and on (cluster, namespace, workload) ALERTS{alertname="XdscopeGatewayLostListener", alertstate="firing"}
      ) and on (cluster, namespace, workload, service) last_over_time(xdscope:cut[1h])
  - alert: XdscopeGatewayLostListener
    expr: max by (cluster, namespace, workload) (xdscope:listener_lost)
    for: 2m
    labels: {severity: critical, problem: GatewayLostListener}
    annotations:
      summary: 'Gateway {{ $labels.namespace }}/{{ $labels.workload }} has lost a listener that carried traffic'
      description: '{{ with printf "xdscope:listener_lost{cluster=%q,namespace=%q,workload=%q}" $labels.cluster $labels.namespace $labels.workload | query | sortByLabel "service" }}Its calls to {{ (first .).Labels.service }} have stopped, and xdscope why takes that name too. {{ end }}Run: xdscope why deploy/{{ $labels.workload }} -n {{ $labels.namespace }}'

  # The same, as faults of the callers' proxies, for `status` and for their own namespaces.
  - record: xdscope:found
    labels: {rank: 1-outage}
    expr: |
      group by (cluster, namespace, pod, problem, resource) (
        label_replace(label_replace(topk by (cluster, namespace, workload) (1, xdscope:failing{service!=""} and on (cluster, service)
          (xdscope:paging or xdscope:could_page and on (cluster, service) xdscope:named{window="now"})),
          "problem", "ServiceFailingTraffic", "", ""), "resource", "$1", "service", "(.*)")
        * on (cluster, namespace, workload) group_right (problem, resource) xdscope:proxy)
  - record: xdscope:found
    labels: {problem: LostRoutesFailingTraffic, rank: 1-outage}
    expr: group by (cluster, namespace, pod) (xdscope:proxy and on (cluster, namespace, workload) xdscope:unrouted)
  - record: xdscope:found
    labels: {problem: GatewayLostListener, rank: 1-outage}
    expr: group by (cluster, namespace, pod) (xdscope:proxy and on (cluster, namespace, workload) xdscope:listener_lost)
  - record: xdscope:found
    labels: {problem: TrafficBlackholed, rank: 3-warning}
    expr: group by (cluster, namespace, pod) (xdscope:proxy and on (cluster, namespace, workload) xdscope:calls{result="blackhole"})
  - alert: XdscopeNamespaceFailingTraffic
    expr: |
      xdscope:fault:namespace{problem=~"ServiceFailingTraffic|LostRoutesFailingTraffic|TrafficBlackholed"}
      and on (cluster, namespace) (xdscope:failing or xdscope:unrouted or xdscope:calls{result="blackhole"})
      unless on (cluster, namespace, problem) ALERTS{severity="critical", alertstate="firing"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} have calls that fail, for which no page comes to this namespace'
      description: *example

# The changes of config after which calls fail, though Envoy fails none.
- name: xdscope-edits
  rules:
  - record: xdscope:deletions
    expr: sum by (cluster) (pilot_k8s_reg_events{type="Services", event="delete"} or pilot_k8s_cfg_events{type="ServiceEntry", event="delete"} or 0 * pilot_services)
  - record: xdscope:raw
    labels: {input: entrance}
    expr: |
      max by (cluster, namespace, pod, tag, exported_tag, name, exported_name) (
        xdscope_entrance_removals_total unless xdscope_entrance_removals_total == xdscope_entrance_removals_total offset 2m)
  - record: xdscope:raw
    labels: {input: service}
    expr: |
      max by (cluster, namespace, pod, tag, exported_tag, name, exported_name) (
        xdscope_service_removals_total unless xdscope_service_removals_total == xdscope_service_removals_total offset 2m)
  # A service that is gone from a waypoint has only stopped using it, if istiod saw none deleted or
  # kube-state-metrics still lists it.
  - record: xdscope:deleted
    expr: |
      label_replace(xdscope:reading{input="service"}, "id", "$1", "resource", "(.*)[.]svc[.].*")
      unless on (cluster) changes(xdscope:deletions[5m]) == 0
      unless on (cluster, id) label_join(kube_service_info, "id", ".", "service", "namespace")
  - record: xdscope:raw
    labels: {input: edit}
    expr: max by (cluster, namespace, pod, tag, exported_tag, name, exported_name) (rate(xdscope_errors_after_edit_total[2m]) > 0)
  - record: xdscope:edited
    expr: |
      xdscope:edited and on (cluster, namespace, workload, service) xdscope:failing
      or group by (cluster, namespace, workload, service) (label_join(xdscope:reading{input="edit"}, "service", "", "resource") * on (cluster, namespace, pod) group_left (workload) xdscope:proxy)

# A service that is scaled to zero on purpose looks the same, so this warns only where someone
# calls it, or where no traffic is counted.
- name: xdscope-endpoints
  rules:
  - record: xdscope:raw
    labels: {input: lost_endpoints}
    expr: max by (cluster, namespace, pod, tag, exported_tag, cluster_name, exported_cluster_name) (last_over_time(xdscope_cluster_lost_endpoints[2m]) > 0)
  - record: xdscope:found
    labels: {problem: EndpointsLost, rank: 3-warning, rests_on: cluster_lost_endpoints}
    expr: |
      max without (input, service) (
        label_replace(xdscope:reading{input="lost_endpoints"}, "service", "$1", "resource", "(?:.*[|]|outbound_[.][0-9]+_[.][^.]*_[.])?(.+)")
        and on (cluster, namespace, service) xdscope:named{result="no_healthy_upstream", window="long"}
        or xdscope:reading{input="lost_endpoints"} unless on (cluster, namespace, pod) last_over_time(xdscope_successes_counted[2m]))
  - alert: XdscopeEndpointsLost
    expr: xdscope:fault:namespace{problem="EndpointsLost"}
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.problem }}: {{ $value }} proxies in {{ $labels.namespace }} call a cluster that has no healthy endpoint left'
      description: *example
