groups:
- name: xdscope
  rules:
  - record: xdscope:gone
    expr: group by (namespace, pod, cluster) (last_over_time(up{pod!=""}[2m]) unless on (namespace, pod, cluster) up{pod!=""})
  - record: xdscope:unscraped
    expr: group by (namespace, pod, cluster) (last_over_time(xdscope_last_poll_timestamp_seconds[2m]) unless on (namespace, pod, cluster) xdscope_last_poll_timestamp_seconds)
  - record: xdscope:gateways
    expr: label_replace(label_replace(group by (namespace, pod, cluster) ((((xdscope_proxy_info{tag=~"(.*,)?node_type=(router|ingress|egress|waypoint)(,.*)?"} or last_over_time(xdscope_proxy_info{tag=~"(.*,)?node_type=(router|ingress|egress|waypoint)(,.*)?"}[2m]))) or ((xdscope_proxy_info{exported_tag=~"(.*,)?node_type=(router|ingress|egress|waypoint)(,.*)?"} or last_over_time(xdscope_proxy_info{exported_tag=~"(.*,)?node_type=(router|ingress|egress|waypoint)(,.*)?"}[2m]))) or ((xdscope_proxy_info{node_type=~"router|ingress|egress|waypoint"} or last_over_time(xdscope_proxy_info{node_type=~"router|ingress|egress|waypoint"}[2m]))) or ((xdscope_proxy_info{exported_node_type=~"router|ingress|egress|waypoint"} or last_over_time(xdscope_proxy_info{exported_node_type=~"router|ingress|egress|waypoint"}[2m])))) > 0 or (((xdscope_listeners{tag=~"(.*,)?kind=(gateway)(,.*)?"} or last_over_time(xdscope_listeners{tag=~"(.*,)?kind=(gateway)(,.*)?"}[2m]))) or ((xdscope_listeners{exported_tag=~"(.*,)?kind=(gateway)(,.*)?"} or last_over_time(xdscope_listeners{exported_tag=~"(.*,)?kind=(gateway)(,.*)?"}[2m]))) or ((xdscope_listeners{kind=~"gateway"} or last_over_time(xdscope_listeners{kind=~"gateway"}[2m]))) or ((xdscope_listeners{exported_kind=~"gateway"} or last_over_time(xdscope_listeners{exported_kind=~"gateway"}[2m])))) > 0) unless on (namespace, pod, cluster) xdscope:gone, "workload", "$1", "namespace", "(.*)"), "workload", "$1", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)")
  - record: xdscope:stale
    expr: (min by (namespace, pod, cluster) (timestamp(xdscope_last_poll_timestamp_seconds) - (xdscope_last_poll_timestamp_seconds > 0)) > 120 or xdscope:stale >= 0 and on (namespace, pod, cluster) xdscope:unscraped or max by (namespace, pod, cluster) ((last_over_time(xdscope_last_poll_timestamp_seconds[2m]) > time() + 120) == last_over_time(xdscope_last_poll_timestamp_seconds[2m] offset 2m)) or max by (namespace, pod, cluster) ((xdscope_build_info or last_over_time(xdscope_build_info[2m]))) unless on (namespace, pod, cluster) xdscope_last_poll_timestamp_seconds > 0 unless on (namespace, pod, cluster) xdscope:unscraped or xdscope:stale:reported * 0 - 1) unless on (namespace, pod, cluster) xdscope:gone
  - record: xdscope:stale:since
    expr: xdscope:stale:since and xdscope:stale or xdscope:stale * 0 + time()
  - alert: XdscopeFleetStale
    expr: count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:stale * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:stale) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:stale)) >= 5 or xdscope:stale * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:stale * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies have no recent xdscope heartbeat, so their other alerts are silent, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetstale
  - alert: XdscopeStale
    expr: (xdscope:stale and xdscope:stale:since <= time() - 120) unless on (namespace, cluster) (ALERTS{alertname="XdscopeFleetStale", alertstate="firing"} and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:stale)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} has no recent xdscope heartbeat, so its other alerts are silent"
      runbook_url: docs/runbook.md#xdscopestale
  - record: xdscope:stale:reported
    expr: (xdscope:stale and xdscope:stale:since <= time() - 120) >= 0
  - record: xdscope:check_unknown
    expr: (max by (namespace, pod, cluster, check) (label_replace(label_replace(label_replace((xdscope_check_known{tag!~"(.*,)?check=(config_rejected_(rds|eds|sds|ecds))(,.*)?", exported_tag!~"(.*,)?check=(config_rejected_(rds|eds|sds|ecds))(,.*)?", check!~"config_rejected_(rds|eds|sds|ecds)", exported_check!~"config_rejected_(rds|eds|sds|ecds)"}) < on (namespace, pod, cluster) group_left () (1 + (max by (namespace, pod, cluster) ((xdscope_last_poll_timestamp_seconds or last_over_time(xdscope_last_poll_timestamp_seconds[2m]))) > bool 1.5 * time() + 60)), "tag", "$1", "exported_tag", "(.+)"), "check", "$1", "exported_check", "(.+)"), "check", "$1", "tag", "(?:.*,)?check=([^,]*).*|.*=.*")) or max by (namespace, pod, cluster, check) (label_replace(label_replace(label_replace((((xdscope_check_known{tag=~"(.*,)?check=(config_rejected_(rds|eds|sds|ecds))(,.*)?"}) or (xdscope_check_known{exported_tag=~"(.*,)?check=(config_rejected_(rds|eds|sds|ecds))(,.*)?"}) or (xdscope_check_known{check=~"config_rejected_(rds|eds|sds|ecds)"}) or (xdscope_check_known{exported_check=~"config_rejected_(rds|eds|sds|ecds)"})) and on (namespace, pod, cluster) label_replace(max by (namespace, pod, cluster, type) (label_replace(label_replace(label_replace((xdscope_config_rejections_total{tag=~"(.*,)?type=((rds|eds|sds|ecds))(,.*)?"}) or (xdscope_config_rejections_total{exported_tag=~"(.*,)?type=((rds|eds|sds|ecds))(,.*)?"}) or (xdscope_config_rejections_total{type=~"(rds|eds|sds|ecds)"}) or (xdscope_config_rejections_total{exported_type=~"(rds|eds|sds|ecds)"}), "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*")), "check", "config_rejected_$1", "type", "(.+)")) < on (namespace, pod, cluster) group_left () (1 + (max by (namespace, pod, cluster) ((xdscope_last_poll_timestamp_seconds or last_over_time(xdscope_last_poll_timestamp_seconds[2m]))) > bool 1.5 * time() + 60)), "tag", "$1", "exported_tag", "(.+)"), "check", "$1", "exported_check", "(.+)"), "check", "$1", "tag", "(?:.*,)?check=([^,]*).*|.*=.*")) and on (namespace, pod, cluster, check) label_replace(max by (namespace, pod, cluster, type) (label_replace(label_replace(label_replace((xdscope_config_rejections_total{tag=~"(.*,)?type=((rds|eds|sds|ecds))(,.*)?"}) or (xdscope_config_rejections_total{exported_tag=~"(.*,)?type=((rds|eds|sds|ecds))(,.*)?"}) or (xdscope_config_rejections_total{type=~"(rds|eds|sds|ecds)"}) or (xdscope_config_rejections_total{exported_type=~"(rds|eds|sds|ecds)"}), "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*")), "check", "config_rejected_$1", "type", "(.+)") or xdscope:check_unknown >= 0 and on (namespace, pod, cluster) xdscope:unscraped or xdscope:check_unknown:reported * 0 - 1) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:check_unknown:since
    expr: xdscope:check_unknown:since and xdscope:check_unknown or xdscope:check_unknown:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:check_unknown * 0 + time()
  - alert: XdscopeFleetCheckUnknown
    expr: count by (namespace, cluster, check, workload) (group by (namespace, pod, cluster, check, workload) ((xdscope:check_unknown * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:check_unknown) and on (cluster, check) count by (cluster, check) (group by (namespace, pod, cluster, check) (xdscope:check_unknown)) >= 5 or xdscope:check_unknown * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, check) count by (cluster, namespace, workload, check) (group by (namespace, pod, cluster, check, workload) (xdscope:check_unknown * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies cannot run the check {{ $labels.check }}, so its alert is silent, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetcheckunknown
  - alert: XdscopeCheckUnknown
    expr: (xdscope:check_unknown and xdscope:check_unknown:since <= time() - 600) unless on (namespace, cluster, check) (ALERTS{alertname="XdscopeFleetCheckUnknown", alertstate="firing"} and on (cluster, check) count by (cluster, check) (group by (namespace, pod, cluster, check) (xdscope:check_unknown)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} cannot run the check {{ $labels.check }}, so its alert is silent"
      runbook_url: docs/runbook.md#xdscopecheckunknown
  - record: xdscope:check_unknown:reported
    expr: (xdscope:check_unknown and xdscope:check_unknown:since <= time() - 600) >= 0
  - record: xdscope:expected
    expr: group by (namespace, pod, cluster) (up{job=~"xdscope/.*"} > 0 or envoy_server_live{} > 0 or envoy_server_uptime{} > 0 or istio_build{component="proxy"} > 0)
  - record: xdscope:absent
    expr: ((xdscope:expected or last_over_time(xdscope:expected[2m])) and (xdscope:expected offset 2m or last_over_time(xdscope:expected[2m] offset 2m)) unless on (namespace, pod, cluster) ((xdscope_build_info or last_over_time(xdscope_build_info[2m])) or (xdscope_last_poll_timestamp_seconds or last_over_time(xdscope_last_poll_timestamp_seconds[2m]))) unless on (namespace, pod) (xdscope_last_poll_timestamp_seconds{cluster=""} or last_over_time(xdscope_last_poll_timestamp_seconds{cluster=""}[2m])) and on (cluster, namespace) (max_over_time(xdscope_build_info[1h]) or xdscope_last_poll_timestamp_seconds)) unless on (namespace, pod, cluster) xdscope:gone
  - record: xdscope:absent:since
    expr: xdscope:absent:since and xdscope:absent or xdscope:absent * 0 + time()
  - alert: XdscopeFleetAbsent
    expr: count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:absent * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:absent) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:absent)) >= 5 or xdscope:absent * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:absent * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies should be running xdscope, and report none of its metrics, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetabsent
  - alert: XdscopeAbsent
    expr: (xdscope:absent and xdscope:absent:since <= time() - 120) unless on (namespace, cluster) (ALERTS{alertname="XdscopeFleetAbsent", alertstate="firing"} and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:absent)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} should be running xdscope, and reports none of its metrics"
      runbook_url: docs/runbook.md#xdscopeabsent
- name: xdscope-2
  rules:
  - record: xdscope:module_download_failed
    expr: (max by (namespace, pod, cluster, result) (((last_over_time(istio_agent_wasm_remote_fetch_count{result!="success"}[5m]) unless istio_agent_wasm_remote_fetch_count{result!="success"} offset 5m) unless on (namespace, pod, cluster) (last_over_time(envoy_server_uptime[5m]) > 300 unless envoy_server_uptime offset 5m) or (increase(istio_agent_wasm_remote_fetch_count{result!="success"}[5m]))) > 0 or ((istio_agent_wasm_remote_fetch_count{result!="success"} or last_over_time(istio_agent_wasm_remote_fetch_count{result!="success"}[2m]))) > 0 and on (namespace, pod, cluster) xdscope:absent)) unless on (namespace, pod, cluster) xdscope:gone
  - record: xdscope:module_download_failed:since
    expr: xdscope:module_download_failed:since and xdscope:module_download_failed or xdscope:module_download_failed * 0 + time()
  - alert: XdscopeFleetModuleDownloadFailed
    expr: count by (namespace, cluster, result, workload) (group by (namespace, pod, cluster, result, workload) ((xdscope:module_download_failed * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:module_download_failed) and on (cluster, result) count by (cluster, result) (group by (namespace, pod, cluster, result) (xdscope:module_download_failed)) >= 5 or xdscope:module_download_failed * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, result) count by (cluster, namespace, workload, result) (group by (namespace, pod, cluster, result, workload) (xdscope:module_download_failed * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies could not fetch a Wasm module: {{ $labels.result }}, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetmoduledownloadfailed
  - alert: XdscopeModuleDownloadFailed
    expr: (xdscope:module_download_failed and xdscope:module_download_failed:since <= time() - 120) unless on (namespace, cluster, result) (ALERTS{alertname="XdscopeFleetModuleDownloadFailed", alertstate="firing"} and on (cluster, result) count by (cluster, result) (group by (namespace, pod, cluster, result) (xdscope:module_download_failed)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} could not fetch a Wasm module: {{ $labels.result }}"
      runbook_url: docs/runbook.md#xdscopemoduledownloadfailed
  - record: xdscope:settings_invalid
    expr: (max by (namespace, pod, cluster) ((xdscope_settings_valid or last_over_time(xdscope_settings_valid[2m])) < on (namespace, pod, cluster) group_left () (1 + (max by (namespace, pod, cluster) ((xdscope_last_poll_timestamp_seconds or last_over_time(xdscope_last_poll_timestamp_seconds[2m]))) > bool 1.5 * time() + 60)))) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:settings_invalid:since
    expr: xdscope:settings_invalid:since and xdscope:settings_invalid or xdscope:settings_invalid:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:settings_invalid * 0 + time()
  - alert: XdscopeFleetSettingsInvalid
    expr: count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:settings_invalid * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:settings_invalid) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:settings_invalid)) >= 5 or xdscope:settings_invalid * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:settings_invalid * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies were given a broken xdscope setting, and use its default, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetsettingsinvalid
  - alert: XdscopeSettingsInvalid
    expr: (xdscope:settings_invalid and xdscope:settings_invalid:since <= time() - 120) unless on (namespace, cluster) (ALERTS{alertname="XdscopeFleetSettingsInvalid", alertstate="firing"} and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:settings_invalid)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} was given a broken xdscope setting, and uses its default"
      runbook_url: docs/runbook.md#xdscopesettingsinvalid
  - record: xdscope:series_dropped
    expr: (max by (namespace, pod, cluster) (((last_over_time(xdscope_series_dropped_total[5m]) unless xdscope_series_dropped_total offset 5m) unless on (namespace, pod, cluster) (last_over_time(xdscope_last_poll_timestamp_seconds[5m]) unless xdscope_last_poll_timestamp_seconds offset 5m) or (increase(xdscope_series_dropped_total[5m]))) > 0)) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:series_dropped:since
    expr: xdscope:series_dropped:since and xdscope:series_dropped or xdscope:series_dropped:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:series_dropped * 0 + time()
  - alert: XdscopeFleetSeriesDropped
    expr: count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:series_dropped * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:series_dropped) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:series_dropped)) >= 5 or xdscope:series_dropped * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:series_dropped * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies have reached max_series, and fold further series into __overflow__, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetseriesdropped
  - alert: XdscopeSeriesDropped
    expr: (xdscope:series_dropped and xdscope:series_dropped:since <= time() - 120) unless on (namespace, cluster) (ALERTS{alertname="XdscopeFleetSeriesDropped", alertstate="firing"} and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:series_dropped)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} has reached max_series, and folds further series into __overflow__"
      runbook_url: docs/runbook.md#xdscopeseriesdropped
- name: xdscope-3
  rules:
  - record: xdscope:channel_down
    expr: (max by (namespace, pod, cluster, channel) (label_replace(label_replace(label_replace((xdscope_channel_down_seconds or last_over_time(xdscope_channel_down_seconds[2m])) >= 60, "tag", "$1", "exported_tag", "(.+)"), "channel", "$1", "exported_channel", "(.+)"), "channel", "$1", "tag", "(?:.*,)?channel=([^,]*).*|.*=.*"))) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="channel_up"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:channel_down:since
    expr: xdscope:channel_down:since and xdscope:channel_down or xdscope:channel_down:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="channel_up"} or xdscope:channel_down:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:channel_down * 0 + time()
  - record: xdscope:fleet_channel_down
    expr: sum by (cluster, channel) (count by (namespace, cluster, channel, workload) (group by (namespace, pod, cluster, channel, workload) ((xdscope:channel_down * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:channel_down) and on (cluster, channel) count by (cluster, channel) (group by (namespace, pod, cluster, channel) (xdscope:channel_down)) >= 5 or xdscope:channel_down * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, channel) count by (cluster, namespace, workload, channel) (group by (namespace, pod, cluster, channel, workload) (xdscope:channel_down * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways))))
  - record: xdscope:in_outage
    expr: xdscope:channel_down:since and xdscope:channel_down and on (cluster, channel) xdscope:fleet_channel_down
  - record: xdscope:outage_began
    expr: xdscope:in_outage or last_over_time(xdscope:in_outage[5m]) and on (cluster, channel) last_over_time(ALERTS{alertname="XdscopeFleetChannelDown", alertstate="firing"}[5m])
  - record: xdscope:xds_outage_began
    expr: xdscope:outage_began and on (namespace, pod, cluster, channel) max by (namespace, pod, cluster, channel) (label_replace(label_replace(label_replace((xdscope_channel_carries_secrets or last_over_time(xdscope_channel_carries_secrets[2m])) and on (namespace, pod, cluster) xdscope:outage_began, "tag", "$1", "exported_tag", "(.+)"), "channel", "$1", "exported_channel", "(.+)"), "channel", "$1", "tag", "(?:.*,)?channel=([^,]*).*|.*=.*")) == 0
  - record: xdscope:channel_down:unexplained
    expr: xdscope:channel_down unless ((xdscope:channel_down:since unless xdscope:xds_outage_began) >= on (namespace, pod, cluster) group_left () (min by (namespace, pod, cluster) (xdscope:xds_outage_began) - 120) unless on (cluster, channel) ALERTS{alertname="XdscopeFleetChannelDown", alertstate="firing"})
  - alert: XdscopeFleetChannelDown
    expr: sum by (cluster, channel) (count by (namespace, cluster, channel, workload) (group by (namespace, pod, cluster, channel, workload) ((xdscope:channel_down:unexplained * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:channel_down:unexplained) and on (cluster, channel) count by (cluster, channel) (group by (namespace, pod, cluster, channel) (xdscope:channel_down:unexplained)) >= 5 or xdscope:channel_down:unexplained * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, channel) count by (cluster, namespace, workload, channel) (group by (namespace, pod, cluster, channel, workload) (xdscope:channel_down:unexplained * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways))))
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: "{{ $value }} proxies have {{ $labels.channel }} down or flapping"
      runbook_url: docs/runbook.md#xdscopefleetchanneldown
  - alert: XdscopeNamespaceChannelDown
    expr: count by (namespace, cluster, channel, workload) (group by (namespace, pod, cluster, channel, workload) ((xdscope:channel_down * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:channel_down) and on (cluster, channel) count by (cluster, channel) (group by (namespace, pod, cluster, channel) (xdscope:channel_down)) >= 5 or xdscope:channel_down * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, channel) count by (cluster, namespace, workload, channel) (group by (namespace, pod, cluster, channel, workload) (xdscope:channel_down * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies have {{ $labels.channel }} down or flapping, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopenamespacechanneldown
  - alert: XdscopeChannelDown
    expr: (xdscope:channel_down and xdscope:channel_down:since <= time() - 120) unless on (namespace, cluster, channel) (ALERTS{alertname="XdscopeNamespaceChannelDown", alertstate="firing"} and on (cluster, channel) count by (cluster, channel) (group by (namespace, pod, cluster, channel) (xdscope:channel_down)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} has had {{ $labels.channel }} down or flapping for {{ $value | humanizeDuration }}"
      runbook_url: docs/runbook.md#xdscopechanneldown
  - record: xdscope:channel_retry_overflow
    expr: (max by (namespace, pod, cluster, channel) (label_replace(label_replace(label_replace(((last_over_time(xdscope_channel_retry_overflow_total[5m]) unless xdscope_channel_retry_overflow_total offset 5m) unless on (namespace, pod, cluster) (last_over_time(xdscope_last_poll_timestamp_seconds[5m]) unless xdscope_last_poll_timestamp_seconds offset 5m) or (increase(xdscope_channel_retry_overflow_total[5m]))) > 0, "tag", "$1", "exported_tag", "(.+)"), "channel", "$1", "exported_channel", "(.+)"), "channel", "$1", "tag", "(?:.*,)?channel=([^,]*).*|.*=.*"))) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="channel_up"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:channel_retry_overflow:since
    expr: xdscope:channel_retry_overflow:since and xdscope:channel_retry_overflow or xdscope:channel_retry_overflow:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="channel_up"} or xdscope:channel_retry_overflow:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:channel_retry_overflow * 0 + time()
  - alert: XdscopeFleetChannelRetryOverflow
    expr: count by (namespace, cluster, channel, workload) (group by (namespace, pod, cluster, channel, workload) ((xdscope:channel_retry_overflow * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:channel_retry_overflow) and on (cluster, channel) count by (cluster, channel) (group by (namespace, pod, cluster, channel) (xdscope:channel_retry_overflow)) >= 5 or xdscope:channel_retry_overflow * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, channel) count by (cluster, namespace, workload, channel) (group by (namespace, pod, cluster, channel, workload) (xdscope:channel_retry_overflow * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies have retries on {{ $labels.channel }} refused by their circuit breakers, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetchannelretryoverflow
  - alert: XdscopeChannelRetryOverflow
    expr: (xdscope:channel_retry_overflow and xdscope:channel_retry_overflow:since <= time() - 120) unless on (namespace, cluster, channel) (ALERTS{alertname="XdscopeFleetChannelRetryOverflow", alertstate="firing"} and on (cluster, channel) count by (cluster, channel) (group by (namespace, pod, cluster, channel) (xdscope:channel_retry_overflow)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} has retries on {{ $labels.channel }} refused by its circuit breaker"
      runbook_url: docs/runbook.md#xdscopechannelretryoverflow
- name: xdscope-4
  rules:
  - record: xdscope:config_rejected
    expr: (max by (namespace, pod, cluster, type) (label_replace(label_replace(label_replace((xdscope_config_rejected or last_over_time(xdscope_config_rejected[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*"))) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:stale:reported unless on (namespace, pod, cluster, type) label_replace(xdscope:check_unknown:reported{check=~"config_rejected_(.+)"}, "type", "$1", "check", "config_rejected_(.+)")
  - record: xdscope:config_rejected:since
    expr: xdscope:config_rejected:since and xdscope:config_rejected or xdscope:config_rejected:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:config_rejected:since and on (namespace, pod, cluster, type) label_replace(xdscope:check_unknown:reported{check=~"config_rejected_(.+)"}, "type", "$1", "check", "config_rejected_(.+)") or xdscope:config_rejected * 0 + time()
  - record: xdscope:config_rejected:may_stand
    expr: xdscope:config_rejected or xdscope:config_recently_rejected{type="cds"} < 900
  - alert: XdscopeFleetConfigRejected
    expr: count by (namespace, cluster, type, workload) (group by (namespace, pod, cluster, type, workload) ((xdscope:config_rejected:may_stand * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:config_rejected:may_stand) and on (cluster, type) count by (cluster, type) (group by (namespace, pod, cluster, type) (xdscope:config_rejected:may_stand)) >= 5 or xdscope:config_rejected:may_stand * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, type) count by (cluster, namespace, workload, type) (group by (namespace, pod, cluster, type, workload) (xdscope:config_rejected:may_stand * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: "{{ $value }} proxies {{ if eq $labels.type \"cds\" }}rejected a cds update, and the rejection may still stand{{ else }}rejected their latest {{ $labels.type }} update, and run older config{{ end }}, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetconfigrejected
  - alert: XdscopeConfigRejected
    expr: (xdscope:config_rejected and xdscope:config_rejected:since <= time() - 120) unless on (namespace, cluster, type) (ALERTS{alertname="XdscopeFleetConfigRejected", alertstate="firing"} and on (cluster, type) count by (cluster, type) (group by (namespace, pod, cluster, type) (xdscope:config_rejected:may_stand)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} rejected its latest {{ $labels.type }} update, and runs older config"
      runbook_url: docs/runbook.md#xdscopeconfigrejected
  - record: xdscope:config_recently_rejected
    expr: (time() - (max by (namespace, pod, cluster, type) (label_replace(label_replace(label_replace((((xdscope_config_last_rejected_timestamp_seconds{tag=~"(.*,)?type=(cds|eds)(,.*)?"} or last_over_time(xdscope_config_last_rejected_timestamp_seconds{tag=~"(.*,)?type=(cds|eds)(,.*)?"}[2m]))) or ((xdscope_config_last_rejected_timestamp_seconds{exported_tag=~"(.*,)?type=(cds|eds)(,.*)?"} or last_over_time(xdscope_config_last_rejected_timestamp_seconds{exported_tag=~"(.*,)?type=(cds|eds)(,.*)?"}[2m]))) or ((xdscope_config_last_rejected_timestamp_seconds{type=~"cds|eds"} or last_over_time(xdscope_config_last_rejected_timestamp_seconds{type=~"cds|eds"}[2m]))) or ((xdscope_config_last_rejected_timestamp_seconds{exported_type=~"cds|eds"} or last_over_time(xdscope_config_last_rejected_timestamp_seconds{exported_type=~"cds|eds"}[2m])))) > 0, "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*")) / 2 > time() - 31536000 and on (namespace, pod, cluster) (1 + (max by (namespace, pod, cluster) ((xdscope_last_poll_timestamp_seconds or last_over_time(xdscope_last_poll_timestamp_seconds[2m]))) > bool 1.5 * time() + 60)) > 1 or max by (namespace, pod, cluster, type) (label_replace(label_replace(label_replace((((xdscope_config_last_rejected_timestamp_seconds{tag=~"(.*,)?type=(cds|eds)(,.*)?"} or last_over_time(xdscope_config_last_rejected_timestamp_seconds{tag=~"(.*,)?type=(cds|eds)(,.*)?"}[2m]))) or ((xdscope_config_last_rejected_timestamp_seconds{exported_tag=~"(.*,)?type=(cds|eds)(,.*)?"} or last_over_time(xdscope_config_last_rejected_timestamp_seconds{exported_tag=~"(.*,)?type=(cds|eds)(,.*)?"}[2m]))) or ((xdscope_config_last_rejected_timestamp_seconds{type=~"cds|eds"} or last_over_time(xdscope_config_last_rejected_timestamp_seconds{type=~"cds|eds"}[2m]))) or ((xdscope_config_last_rejected_timestamp_seconds{exported_type=~"cds|eds"} or last_over_time(xdscope_config_last_rejected_timestamp_seconds{exported_type=~"cds|eds"}[2m])))) > 0, "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*"))) < 3600) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:config_recently_rejected:since
    expr: xdscope:config_recently_rejected:since and xdscope:config_recently_rejected or xdscope:config_recently_rejected:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:config_recently_rejected * 0 + time()
  - alert: XdscopeFleetConfigRecentlyRejected
    expr: count by (namespace, cluster, type, workload) (group by (namespace, pod, cluster, type, workload) ((xdscope:config_recently_rejected * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:config_recently_rejected) and on (cluster, type) count by (cluster, type) (group by (namespace, pod, cluster, type) (xdscope:config_recently_rejected)) >= 5 or xdscope:config_recently_rejected * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, type) count by (cluster, namespace, workload, type) (group by (namespace, pod, cluster, type, workload) (xdscope:config_recently_rejected * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies rejected {{ $labels.type }} config lately, and may still lack it, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetconfigrecentlyrejected
  - alert: XdscopeConfigRecentlyRejected
    expr: (xdscope:config_recently_rejected and xdscope:config_recently_rejected:since <= time() - 120) unless on (namespace, cluster, type) (ALERTS{alertname="XdscopeFleetConfigRecentlyRejected", alertstate="firing"} and on (cluster, type) count by (cluster, type) (group by (namespace, pod, cluster, type) (xdscope:config_recently_rejected)) >= 5) unless on (namespace, pod, cluster, type) (xdscope:config_rejected and xdscope:config_rejected:since <= time() - 120)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} rejected {{ $labels.type }} config {{ $value | humanizeDuration }} ago, and may still lack it"
      runbook_url: docs/runbook.md#xdscopeconfigrecentlyrejected
  - record: xdscope:listener_rejected
    expr: (max by (namespace, pod, cluster, listener, reason) (label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_listener_rejected or last_over_time(xdscope_listener_rejected[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "listener", "$1", "exported_listener", "(.+)"), "listener", "$1", "tag", "(?:.*,)?listener=([^,]*).*|.*=.*"), "reason", "$1", "exported_reason", "(.+)"), "reason", "$1", "tag", "(?:.*,)?reason=([^,]*).*|.*=.*"))) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="listener_rejected"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:listener_rejected:since
    expr: xdscope:listener_rejected:since and xdscope:listener_rejected or xdscope:listener_rejected:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="listener_rejected"} or xdscope:listener_rejected:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:listener_rejected * 0 + time()
  - alert: XdscopeFleetListenerRejected
    expr: count by (namespace, cluster, listener, reason, workload) (group by (namespace, pod, cluster, listener, reason, workload) ((xdscope:listener_rejected * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:listener_rejected) and on (cluster, listener, reason) count by (cluster, listener, reason) (group by (namespace, pod, cluster, listener, reason) (xdscope:listener_rejected)) >= 5 or xdscope:listener_rejected * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, listener, reason) count by (cluster, namespace, workload, listener, reason) (group by (namespace, pod, cluster, listener, reason, workload) (xdscope:listener_rejected * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies rejected listener {{ $labels.listener }}: {{ $labels.reason }}, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetlistenerrejected
  - alert: XdscopeListenerRejected
    expr: (xdscope:listener_rejected and xdscope:listener_rejected:since <= time() - 120) unless on (namespace, cluster, listener, reason) (ALERTS{alertname="XdscopeFleetListenerRejected", alertstate="firing"} and on (cluster, listener, reason) count by (cluster, listener, reason) (group by (namespace, pod, cluster, listener, reason) (xdscope:listener_rejected)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} rejected listener {{ $labels.listener }}: {{ $labels.reason }}"
      runbook_url: docs/runbook.md#xdscopelistenerrejected
  - record: xdscope:stuck_warming
    expr: (max by (namespace, pod, cluster, type, name) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_warming_seconds or last_over_time(xdscope_warming_seconds[2m])) >= 60, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*"), "name", "$1", "exported_name", "(.+)"), "name", "$1", "tag", "(?:.*,)?name=([^,]*).*|.*=.*"))) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="warming_seconds"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:stuck_warming:since
    expr: xdscope:stuck_warming:since and xdscope:stuck_warming or xdscope:stuck_warming:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="warming_seconds"} or xdscope:stuck_warming:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:stuck_warming * 0 + time()
  - alert: XdscopeFleetStuckWarming
    expr: count by (namespace, cluster, type, name, workload) (group by (namespace, pod, cluster, type, name, workload) ((xdscope:stuck_warming * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:stuck_warming) and on (cluster, type, name) count by (cluster, type, name) (group by (namespace, pod, cluster, type, name) (xdscope:stuck_warming)) >= 5 or xdscope:stuck_warming * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, type, name) count by (cluster, namespace, workload, type, name) (group by (namespace, pod, cluster, type, name, workload) (xdscope:stuck_warming * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies have {{ $labels.type }} {{ $labels.name }} stuck warming, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetstuckwarming
  - alert: XdscopeStuckWarming
    expr: (xdscope:stuck_warming and xdscope:stuck_warming:since <= time() - 120) unless on (namespace, cluster, type, name) (ALERTS{alertname="XdscopeFleetStuckWarming", alertstate="firing"} and on (cluster, type, name) count by (cluster, type, name) (group by (namespace, pod, cluster, type, name) (xdscope:stuck_warming)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} has had {{ $labels.type }} {{ $labels.name }} warming for {{ $value | humanizeDuration }}"
      runbook_url: docs/runbook.md#xdscopestuckwarming
- name: xdscope-5
  rules:
  - record: xdscope:certificate_expiring
    expr: ((max by (namespace, pod, cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace(((xdscope_secret_expiry_timestamp_seconds{tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", exported_tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", secret!~"default|spiffe://[^,]*", exported_secret!~"default|spiffe://[^,]*"} or last_over_time(xdscope_secret_expiry_timestamp_seconds{tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", exported_tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", secret!~"default|spiffe://[^,]*", exported_secret!~"default|spiffe://[^,]*"}[2m]))) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*")) / 2 > time() - 31536000 and on (namespace, pod, cluster) (1 + (max by (namespace, pod, cluster) ((xdscope_last_poll_timestamp_seconds or last_over_time(xdscope_last_poll_timestamp_seconds[2m]))) > bool 1.5 * time() + 60)) > 1 or max by (namespace, pod, cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace(((xdscope_secret_expiry_timestamp_seconds{tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", exported_tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", secret!~"default|spiffe://[^,]*", exported_secret!~"default|spiffe://[^,]*"} or last_over_time(xdscope_secret_expiry_timestamp_seconds{tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", exported_tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", secret!~"default|spiffe://[^,]*", exported_secret!~"default|spiffe://[^,]*"}[2m]))) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*"))) - time() < 1209600) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="secret_expiry"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:certificate_expiring:since
    expr: xdscope:certificate_expiring:since and xdscope:certificate_expiring or xdscope:certificate_expiring:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="secret_expiry"} or xdscope:certificate_expiring:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:certificate_expiring * 0 + time()
  - alert: XdscopeFleetCertificateExpiring
    expr: count by (namespace, cluster, secret, workload) (group by (namespace, pod, cluster, secret, workload) ((xdscope:certificate_expiring * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:certificate_expiring) and on (cluster, secret) count by (cluster, secret) (group by (namespace, pod, cluster, secret) (xdscope:certificate_expiring)) >= 5 or xdscope:certificate_expiring * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, secret) count by (cluster, namespace, workload, secret) (group by (namespace, pod, cluster, secret, workload) (xdscope:certificate_expiring * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies hold {{ $labels.secret }}, which expires soon, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetcertificateexpiring
  - alert: XdscopeCertificateExpiring
    expr: (xdscope:certificate_expiring and xdscope:certificate_expiring:since <= time() - 120) unless on (namespace, cluster, secret) (ALERTS{alertname="XdscopeFleetCertificateExpiring", alertstate="firing"} and on (cluster, secret) count by (cluster, secret) (group by (namespace, pod, cluster, secret) (xdscope:certificate_expiring)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} holds {{ $labels.secret }}, which has {{ $value | humanizeDuration }} left"
      runbook_url: docs/runbook.md#xdscopecertificateexpiring
  - alert: XdscopeCertificateExpiryImminent
    expr: min by (namespace, cluster, secret) (xdscope:certificate_expiring{secret=~"kubernetes.*"} <= 0 or xdscope:certificate_expiring{secret=~"kubernetes.*"} < 7200 and on (cluster, secret) min by (cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_secret_expiry_timestamp_seconds{tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", exported_tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", secret!~"default|spiffe://[^,]*", exported_secret!~"default|spiffe://[^,]*"} offset 2h or last_over_time(xdscope_secret_expiry_timestamp_seconds{tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", exported_tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", secret!~"default|spiffe://[^,]*", exported_secret!~"default|spiffe://[^,]*"}[2m] offset 2h)) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*")) % round(min by (cluster, secret) (xdscope:certificate_expiring) + time()) == 0) or min by (cluster, secret) (xdscope:certificate_expiring{secret!~"kubernetes.*"} <= 0 or xdscope:certificate_expiring{secret!~"kubernetes.*"} < 7200 and on (cluster, secret) min by (cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_secret_expiry_timestamp_seconds{tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", exported_tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", secret!~"default|spiffe://[^,]*", exported_secret!~"default|spiffe://[^,]*"} offset 2h or last_over_time(xdscope_secret_expiry_timestamp_seconds{tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", exported_tag!~"(.*,)?secret=(default|spiffe://[^,]*)(,.*)?", secret!~"default|spiffe://[^,]*", exported_secret!~"default|spiffe://[^,]*"}[2m] offset 2h)) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*")) % round(min by (cluster, secret) (xdscope:certificate_expiring) + time()) == 0)
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: Certificate {{ $labels.secret }} has {{ $value | humanizeDuration }} left, and is not being renewed
      runbook_url: docs/runbook.md#xdscopecertificateexpiryimminent
  - record: xdscope:rotation_overdue
    expr: (max by (namespace, pod, cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_secret_rotation_overdue or last_over_time(xdscope_secret_rotation_overdue[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*"))) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="secret_expiry"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:rotation_overdue:since
    expr: xdscope:rotation_overdue:since and xdscope:rotation_overdue or xdscope:rotation_overdue:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="secret_expiry"} or xdscope:rotation_overdue:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:rotation_overdue * 0 + time()
  - record: xdscope:rotation_overdue:unexplained
    expr: xdscope:rotation_overdue unless (xdscope:rotation_overdue:since >= on (namespace, pod, cluster) group_left () (min by (namespace, pod, cluster) (xdscope:outage_began) - 120) unless on (cluster) ALERTS{alertname="XdscopeFleetRotationOverdue", alertstate="firing"})
  - alert: XdscopeFleetRotationOverdue
    expr: sum by (cluster) (count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:rotation_overdue:unexplained * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:rotation_overdue:unexplained) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:rotation_overdue:unexplained)) >= 5 or xdscope:rotation_overdue:unexplained * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:rotation_overdue:unexplained * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways))))
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: "{{ $value }} proxies should have renewed their certificates by now"
      runbook_url: docs/runbook.md#xdscopefleetrotationoverdue
  - alert: XdscopeNamespaceRotationOverdue
    expr: count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:rotation_overdue * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:rotation_overdue) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:rotation_overdue)) >= 5 or xdscope:rotation_overdue * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:rotation_overdue * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies should have renewed their certificates by now, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopenamespacerotationoverdue
  - alert: XdscopeRotationOverdue
    expr: (xdscope:rotation_overdue and xdscope:rotation_overdue:since <= time() - 120) unless on (namespace, cluster) (ALERTS{alertname="XdscopeNamespaceRotationOverdue", alertstate="firing"} and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:rotation_overdue)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} should have renewed its certificate {{ $labels.secret }} by now"
      runbook_url: docs/runbook.md#xdscoperotationoverdue
  - record: xdscope:secret_rejected
    expr: (max by (namespace, pod, cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_secret_rejected or last_over_time(xdscope_secret_rejected[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*"))) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="secret_rejected"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:secret_rejected:since
    expr: xdscope:secret_rejected:since and xdscope:secret_rejected or xdscope:secret_rejected:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="secret_rejected"} or xdscope:secret_rejected:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:secret_rejected * 0 + time()
  - alert: XdscopeFleetSecretRejected
    expr: count by (namespace, cluster, secret, workload) (group by (namespace, pod, cluster, secret, workload) ((xdscope:secret_rejected * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:secret_rejected) and on (cluster, secret) count by (cluster, secret) (group by (namespace, pod, cluster, secret) (xdscope:secret_rejected)) >= 5 or xdscope:secret_rejected * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, secret) count by (cluster, namespace, workload, secret) (group by (namespace, pod, cluster, secret, workload) (xdscope:secret_rejected * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: "{{ $value }} proxies refused the certificate in {{ $labels.secret }}, and serve an older one or none, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetsecretrejected
  - alert: XdscopeSecretRejected
    expr: (xdscope:secret_rejected and xdscope:secret_rejected:since <= time() - 120) unless on (namespace, cluster, secret) (ALERTS{alertname="XdscopeFleetSecretRejected", alertstate="firing"} and on (cluster, secret) count by (cluster, secret) (group by (namespace, pod, cluster, secret) (xdscope:secret_rejected)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} refused the certificate in {{ $labels.secret }}, and serves an older one or none"
      runbook_url: docs/runbook.md#xdscopesecretrejected
  - record: xdscope:certificate_not_yet_valid
    expr: ((max by (namespace, pod, cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace(((xdscope_secret_not_before_timestamp_seconds or last_over_time(xdscope_secret_not_before_timestamp_seconds[2m]))) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*")) / 2 > time() - 31536000 and on (namespace, pod, cluster) (1 + (max by (namespace, pod, cluster) ((xdscope_last_poll_timestamp_seconds or last_over_time(xdscope_last_poll_timestamp_seconds[2m]))) > bool 1.5 * time() + 60)) > 1 or max by (namespace, pod, cluster, secret) (label_replace(label_replace(label_replace(label_replace(label_replace(((xdscope_secret_not_before_timestamp_seconds or last_over_time(xdscope_secret_not_before_timestamp_seconds[2m]))) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "secret", "$1", "exported_secret", "(.+)"), "secret", "$1", "tag", "(?:.*,)?secret=([^,]*).*|.*=.*"))) - time() > 0) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="secret_expiry"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:certificate_not_yet_valid:since
    expr: xdscope:certificate_not_yet_valid:since and xdscope:certificate_not_yet_valid or xdscope:certificate_not_yet_valid:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="secret_expiry"} or xdscope:certificate_not_yet_valid:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:certificate_not_yet_valid * 0 + time()
  - alert: XdscopeFleetCertificateNotYetValid
    expr: count by (namespace, cluster, secret, workload) (group by (namespace, pod, cluster, secret, workload) ((xdscope:certificate_not_yet_valid * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:certificate_not_yet_valid) and on (cluster, secret) count by (cluster, secret) (group by (namespace, pod, cluster, secret) (xdscope:certificate_not_yet_valid)) >= 5 or xdscope:certificate_not_yet_valid * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, secret) count by (cluster, namespace, workload, secret) (group by (namespace, pod, cluster, secret, workload) (xdscope:certificate_not_yet_valid * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: "{{ $value }} proxies hold {{ $labels.secret }}, which is not valid yet, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetcertificatenotyetvalid
  - alert: XdscopeCertificateNotYetValid
    expr: (xdscope:certificate_not_yet_valid and xdscope:certificate_not_yet_valid:since <= time() - 120) unless on (namespace, cluster, secret) (ALERTS{alertname="XdscopeFleetCertificateNotYetValid", alertstate="firing"} and on (cluster, secret) count by (cluster, secret) (group by (namespace, pod, cluster, secret) (xdscope:certificate_not_yet_valid)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} holds {{ $labels.secret }}, which is not valid for another {{ $value | humanizeDuration }}"
      runbook_url: docs/runbook.md#xdscopecertificatenotyetvalid
- name: xdscope-6
  rules:
  - record: xdscope:issuing_roots
    expr: count by (cluster, root) (max by (namespace, pod, cluster, root) (label_replace(label_replace(label_replace(((xdscope_issuing_root_info{tag!~"(.*,)?root=(__overflow__)(,.*)?", exported_tag!~"(.*,)?root=(__overflow__)(,.*)?", root!~"__overflow__", exported_root!~"__overflow__"} or last_over_time(xdscope_issuing_root_info{tag!~"(.*,)?root=(__overflow__)(,.*)?", exported_tag!~"(.*,)?root=(__overflow__)(,.*)?", root!~"__overflow__", exported_root!~"__overflow__"}[2m]))) > 0, "tag", "$1", "exported_tag", "(.+)"), "root", "$1", "exported_root", "(.+)"), "root", "$1", "tag", "(?:.*,)?root=([^,]*).*|.*=.*")) unless on (namespace, pod, cluster) (xdscope:gone or xdscope:stale:reported))
  - record: xdscope:root_not_trusted
    expr: (count by (cluster) (xdscope:issuing_roots) - on (cluster) group_right () (count by (namespace, pod, cluster) (max by (namespace, pod, cluster, root) (label_replace(label_replace(label_replace((xdscope_trust_root_info or last_over_time(xdscope_trust_root_info[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "root", "$1", "exported_root", "(.+)"), "root", "$1", "tag", "(?:.*,)?root=([^,]*).*|.*=.*")) and on (cluster, root) xdscope:issuing_roots) or 0 * max by (namespace, pod, cluster) ((xdscope_trust_root_info or last_over_time(xdscope_trust_root_info[2m])) > 0)) > 0 unless on (namespace, pod, cluster) (((xdscope_trust_root_info{tag=~"(.*,)?root=(__overflow__)(,.*)?"} or last_over_time(xdscope_trust_root_info{tag=~"(.*,)?root=(__overflow__)(,.*)?"}[2m]))) or ((xdscope_trust_root_info{exported_tag=~"(.*,)?root=(__overflow__)(,.*)?"} or last_over_time(xdscope_trust_root_info{exported_tag=~"(.*,)?root=(__overflow__)(,.*)?"}[2m]))) or ((xdscope_trust_root_info{root=~"__overflow__"} or last_over_time(xdscope_trust_root_info{root=~"__overflow__"}[2m]))) or ((xdscope_trust_root_info{exported_root=~"__overflow__"} or last_over_time(xdscope_trust_root_info{exported_root=~"__overflow__"}[2m])))) > 0) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="secret_expiry"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:root_not_trusted:since
    expr: xdscope:root_not_trusted:since and xdscope:root_not_trusted or xdscope:root_not_trusted:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="secret_expiry"} or xdscope:root_not_trusted:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:root_not_trusted * 0 + time()
  - alert: XdscopeFleetRootNotTrusted
    expr: count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:root_not_trusted * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:root_not_trusted) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:root_not_trusted)) >= 5 or xdscope:root_not_trusted * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:root_not_trusted * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies do not trust a root from which other proxies have certificates, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetrootnottrusted
  - alert: XdscopeRootNotTrusted
    expr: (xdscope:root_not_trusted and xdscope:root_not_trusted:since <= time() - 120) unless on (namespace, cluster) (ALERTS{alertname="XdscopeFleetRootNotTrusted", alertstate="firing"} and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:root_not_trusted)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} does not trust {{ $value }} of the roots from which other proxies have certificates"
      runbook_url: docs/runbook.md#xdscoperootnottrusted
  - record: xdscope:route_missing_cluster
    expr: (label_replace(max by (namespace, pod, cluster, route_config, cluster_name, virtual_service) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_route_missing_cluster or last_over_time(xdscope_route_missing_cluster[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "route_config", "$1", "exported_route_config", "(.+)"), "route_config", "$1", "tag", "(?:.*,)?route_config=([^,]*).*|.*=.*"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"), "virtual_service", "$1", "exported_virtual_service", "(.+)"), "virtual_service", "$1", "tag", "(?:.*,)?virtual_service=([^,]*).*|.*=.*")), "service", "$1", "cluster_name", "(?:[^|]*[|][^|]*[|][^|]*[|]|outbound_[.][0-9]+_[.][^.]*_[.])?(.+)")) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="route_missing_cluster"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:route_missing_cluster:since
    expr: xdscope:route_missing_cluster:since and xdscope:route_missing_cluster or xdscope:route_missing_cluster:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="route_missing_cluster"} or xdscope:route_missing_cluster:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:route_missing_cluster * 0 + time()
  - alert: XdscopeFleetRouteMissingCluster
    expr: count by (namespace, cluster, service, workload) (group by (namespace, pod, cluster, service, workload) ((xdscope:route_missing_cluster * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:route_missing_cluster) and on (cluster, service) count by (cluster, service) (group by (namespace, pod, cluster, service) (xdscope:route_missing_cluster)) >= 5 or xdscope:route_missing_cluster * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, service) count by (cluster, namespace, workload, service) (group by (namespace, pod, cluster, service, workload) (xdscope:route_missing_cluster * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies route to a cluster of {{ $labels.service }} that they do not have, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetroutemissingcluster
  - alert: XdscopeRouteMissingCluster
    expr: (xdscope:route_missing_cluster and xdscope:route_missing_cluster:since <= time() - 120) unless on (namespace, cluster, service) (ALERTS{alertname="XdscopeFleetRouteMissingCluster", alertstate="firing"} and on (cluster, service) count by (cluster, service) (group by (namespace, pod, cluster, service) (xdscope:route_missing_cluster)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} routes from {{ $labels.route_config }} to {{ $labels.cluster_name }}, which it does not have"
      runbook_url: docs/runbook.md#xdscoperoutemissingcluster
  - record: xdscope:route_config_missing
    expr: (max by (namespace, pod, cluster, route_config) (label_replace(label_replace(label_replace((xdscope_route_config_missing or last_over_time(xdscope_route_config_missing[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "route_config", "$1", "exported_route_config", "(.+)"), "route_config", "$1", "tag", "(?:.*,)?route_config=([^,]*).*|.*=.*"))) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="route_config_missing"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:route_config_missing:since
    expr: xdscope:route_config_missing:since and xdscope:route_config_missing or xdscope:route_config_missing:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="route_config_missing"} or xdscope:route_config_missing:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:route_config_missing * 0 + time()
  - alert: XdscopeFleetRouteConfigMissing
    expr: count by (namespace, cluster, route_config, workload) (group by (namespace, pod, cluster, route_config, workload) ((xdscope:route_config_missing * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:route_config_missing) and on (cluster, route_config) count by (cluster, route_config) (group by (namespace, pod, cluster, route_config) (xdscope:route_config_missing)) >= 5 or xdscope:route_config_missing * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, route_config) count by (cluster, namespace, workload, route_config) (group by (namespace, pod, cluster, route_config, workload) (xdscope:route_config_missing * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies have no route table {{ $labels.route_config }}, so its listeners answer 404, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetrouteconfigmissing
  - alert: XdscopeRouteConfigMissing
    expr: (xdscope:route_config_missing and xdscope:route_config_missing:since <= time() - 120) unless on (namespace, cluster, route_config) (ALERTS{alertname="XdscopeFleetRouteConfigMissing", alertstate="firing"} and on (cluster, route_config) count by (cluster, route_config) (group by (namespace, pod, cluster, route_config) (xdscope:route_config_missing)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} has no route table {{ $labels.route_config }}, so its listener answers 404"
      runbook_url: docs/runbook.md#xdscoperouteconfigmissing
  - record: xdscope:endpoints_lost
    expr: (label_replace(max by (namespace, pod, cluster, cluster_name) (label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_cluster_lost_endpoints or last_over_time(xdscope_cluster_lost_endpoints[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*")), "service", "$1", "cluster_name", "(?:[^|]*[|][^|]*[|][^|]*[|]|outbound_[.][0-9]+_[.][^.]*_[.])?(.+)")) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="cluster_lost_endpoints"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:endpoints_lost:since
    expr: xdscope:endpoints_lost:since and xdscope:endpoints_lost or xdscope:endpoints_lost:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="cluster_lost_endpoints"} or xdscope:endpoints_lost:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:endpoints_lost * 0 + time()
  - alert: XdscopeFleetEndpointsLost
    expr: count by (namespace, cluster, service, workload) (group by (namespace, pod, cluster, service, workload) ((xdscope:endpoints_lost * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:endpoints_lost) and on (cluster, service) count by (cluster, service) (group by (namespace, pod, cluster, service) (xdscope:endpoints_lost)) >= 5 or xdscope:endpoints_lost * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, service) count by (cluster, namespace, workload, service) (group by (namespace, pod, cluster, service, workload) (xdscope:endpoints_lost * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies have no healthy endpoint left in a cluster of {{ $labels.service }}, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetendpointslost
  - alert: XdscopeEndpointsLost
    expr: (xdscope:endpoints_lost and xdscope:endpoints_lost:since <= time() - 120) unless on (namespace, cluster, service) (ALERTS{alertname="XdscopeFleetEndpointsLost", alertstate="firing"} and on (cluster, service) count by (cluster, service) (group by (namespace, pod, cluster, service) (xdscope:endpoints_lost)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} has no healthy endpoint left in {{ $labels.cluster_name }}"
      runbook_url: docs/runbook.md#xdscopeendpointslost
- name: xdscope-7
  rules:
  - record: xdscope:routing_size
    expr: max by (namespace, pod, cluster, type) (label_replace(label_replace(label_replace((((xdscope_resources{tag=~"(.*,)?type=(virtual_host|route)(,.*)?"} or last_over_time(xdscope_resources{tag=~"(.*,)?type=(virtual_host|route)(,.*)?"}[2m]))) or ((xdscope_resources{exported_tag=~"(.*,)?type=(virtual_host|route)(,.*)?"} or last_over_time(xdscope_resources{exported_tag=~"(.*,)?type=(virtual_host|route)(,.*)?"}[2m]))) or ((xdscope_resources{type=~"virtual_host|route"} or last_over_time(xdscope_resources{type=~"virtual_host|route"}[2m]))) or ((xdscope_resources{exported_type=~"virtual_host|route"} or last_over_time(xdscope_resources{exported_type=~"virtual_host|route"}[2m])))), "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*")) / on (namespace, pod, cluster) group_left () (1 + (max by (namespace, pod, cluster) ((xdscope_last_poll_timestamp_seconds or last_over_time(xdscope_last_poll_timestamp_seconds[2m]))) > bool 1.5 * time() + 60))
  - record: xdscope:routes_shrunk
    expr: (max by (namespace, pod, cluster) (xdscope:routing_size{type="virtual_host"} < 0.5 * (max_over_time(xdscope:routing_size{type="virtual_host"}[1h]) >= 10))) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:check_unknown:reported{check="inventory"} unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:routes_shrunk:since
    expr: xdscope:routes_shrunk:since and xdscope:routes_shrunk or xdscope:routes_shrunk:since and on (namespace, pod, cluster) xdscope:check_unknown:reported{check="inventory"} or xdscope:routes_shrunk:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:routes_shrunk * 0 + time()
  - alert: XdscopeFleetRoutesShrunk
    expr: count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:routes_shrunk * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:routes_shrunk) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:routes_shrunk)) >= 5 or xdscope:routes_shrunk * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:routes_shrunk * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies have lost much of their route tables, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetroutesshrunk
  - alert: XdscopeRoutesShrunk
    expr: (xdscope:routes_shrunk and xdscope:routes_shrunk:since <= time() - 120) unless on (namespace, cluster) (ALERTS{alertname="XdscopeFleetRoutesShrunk", alertstate="firing"} and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:routes_shrunk)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} has lost much of its route tables, and has {{ $value }} virtual hosts left"
      runbook_url: docs/runbook.md#xdscoperoutesshrunk
  - record: xdscope:replica_config
    expr: max by (namespace, pod, cluster, replicas, type) (label_join(label_replace(label_replace(((((max by (namespace, pod, cluster, type, controller_revision_hash, pod_template_hash, istio_io_rev) (label_replace(label_replace(label_replace((xdscope_config_fingerprint or last_over_time(xdscope_config_fingerprint[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "type", "$1", "exported_type", "(.+)"), "type", "$1", "tag", "(?:.*,)?type=([^,]*).*|.*=.*")) unless on (namespace, pod, cluster) (xdscope:gone or xdscope:stale or (((xdscope_check_known{tag=~"(.*,)?check=(fingerprints)(,.*)?"} or last_over_time(xdscope_check_known{tag=~"(.*,)?check=(fingerprints)(,.*)?"}[2m]))) or ((xdscope_check_known{exported_tag=~"(.*,)?check=(fingerprints)(,.*)?"} or last_over_time(xdscope_check_known{exported_tag=~"(.*,)?check=(fingerprints)(,.*)?"}[2m]))) or ((xdscope_check_known{check=~"fingerprints"} or last_over_time(xdscope_check_known{check=~"fingerprints"}[2m]))) or ((xdscope_check_known{exported_check=~"fingerprints"} or last_over_time(xdscope_check_known{exported_check=~"fingerprints"}[2m])))) == 0 or (1 + (max by (namespace, pod, cluster) ((xdscope_last_poll_timestamp_seconds or last_over_time(xdscope_last_poll_timestamp_seconds[2m]))) > bool 1.5 * time() + 60)) > 1)) * on (namespace, pod, cluster) group_left (istio_version, envoy_version) (topk by (namespace, pod, cluster) (1, max by (namespace, pod, cluster, istio_version, envoy_version) (label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_proxy_info or last_over_time(xdscope_proxy_info[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "istio_version", "$1", "exported_istio_version", "(.+)"), "istio_version", "$1", "tag", "(?:.*,)?istio_version=([^,]*).*|.*=.*"), "envoy_version", "$1", "exported_envoy_version", "(.+)"), "envoy_version", "$1", "tag", "(?:.*,)?envoy_version=([^,]*).*|.*=.*"))) ^ 0 or on (namespace, pod, cluster) group by (namespace, pod, cluster) ((xdscope_config_fingerprint or last_over_time(xdscope_config_fingerprint[2m])))))) * on (namespace, pod, cluster) group_left (version) (topk by (namespace, pod, cluster) (1, max by (namespace, pod, cluster, version) (label_replace(label_replace(label_replace((xdscope_build_info or last_over_time(xdscope_build_info[2m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "version", "$1", "exported_version", "(.+)"), "version", "$1", "tag", "(?:.*,)?version=([^,]*).*|.*=.*"))) ^ 0 or on (namespace, pod, cluster) group by (namespace, pod, cluster) ((xdscope_config_fingerprint or last_over_time(xdscope_config_fingerprint[2m]))))), "replicas", "$1", "pod", "(.*)"), "replicas", "$1", "pod", "(.+)-(?:[a-z0-9]{5}|[0-9]+)"), "replicas", "/", "replicas", "istio_version", "envoy_version", "version", "controller_revision_hash", "pod_template_hash", "istio_io_rev"))
  - record: xdscope:replica_config:odd
    expr: group by (namespace, pod, cluster, replicas, type) (count_values by (namespace, pod, cluster, replicas, type) ("fingerprint", xdscope:replica_config) unless on (cluster, namespace, replicas, type, fingerprint) (2 * topk by (cluster, namespace, replicas, type) (1, count by (cluster, namespace, replicas, type, fingerprint) (count_values by (namespace, pod, cluster, replicas, type) ("fingerprint", xdscope:replica_config))) > on (cluster, namespace, replicas, type) group_left () sum by (cluster, namespace, replicas, type) (topk by (cluster, namespace, replicas, type) (2, count by (cluster, namespace, replicas, type, fingerprint) (count_values by (namespace, pod, cluster, replicas, type) ("fingerprint", xdscope:replica_config))))))
  - record: xdscope:replica_config:odd:since
    expr: xdscope:replica_config:odd:since and xdscope:replica_config:odd or xdscope:replica_config:odd * time()
  - record: xdscope:config_drift
    expr: (group by (namespace, pod, cluster, type) ((xdscope:replica_config:odd and on (cluster, namespace, replicas, type) (xdscope:replica_config == xdscope:replica_config offset 150s and changes(xdscope:replica_config[150s]) == 0) or xdscope:replica_config:odd and on (namespace, pod, cluster, type) xdscope:config_drift) and xdscope:replica_config:odd:since <= time() - 300)) unless on (namespace, pod, cluster) xdscope:gone
  - record: xdscope:config_drift:since
    expr: xdscope:config_drift:since and xdscope:config_drift or xdscope:config_drift * 0 + time()
  - alert: XdscopeFleetConfigDrift
    expr: count by (namespace, cluster, type, workload) (group by (namespace, pod, cluster, type, workload) ((xdscope:config_drift * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:config_drift) and on (cluster, type) count by (cluster, type) (group by (namespace, pod, cluster, type) (xdscope:config_drift)) >= 5 or xdscope:config_drift * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload, type) count by (cluster, namespace, workload, type) (group by (namespace, pod, cluster, type, workload) (xdscope:config_drift * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies run different {{ $labels.type }} config from their replicas, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetconfigdrift
  - alert: XdscopeConfigDrift
    expr: (xdscope:config_drift and xdscope:config_drift:since <= time() - 0) unless on (namespace, cluster, type) (ALERTS{alertname="XdscopeFleetConfigDrift", alertstate="firing"} and on (cluster, type) count by (cluster, type) (group by (namespace, pod, cluster, type) (xdscope:config_drift)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} runs different {{ $labels.type }} config from its replicas"
      runbook_url: docs/runbook.md#xdscopeconfigdrift
  - record: xdscope:csr_failing
    expr: (max by (namespace, pod, cluster) (((last_over_time(istio_agent_num_failed_outgoing_requests{request_type="csr"}[5m]) unless istio_agent_num_failed_outgoing_requests{request_type="csr"} offset 5m) unless on (namespace, pod, cluster) (last_over_time(envoy_server_uptime[5m]) > 300 unless envoy_server_uptime offset 5m) or (increase(istio_agent_num_failed_outgoing_requests{request_type="csr"}[5m]))) > 0)) unless on (namespace, pod, cluster) xdscope:gone
  - record: xdscope:csr_failing:since
    expr: xdscope:csr_failing:since and xdscope:csr_failing or xdscope:csr_failing * 0 + time()
  - alert: XdscopeFleetCsrFailing
    expr: count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:csr_failing * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:csr_failing) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:csr_failing)) >= 5 or xdscope:csr_failing * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:csr_failing * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies cannot get their certificates signed by the CA, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetcsrfailing
  - alert: XdscopeCsrFailing
    expr: (xdscope:csr_failing and xdscope:csr_failing:since <= time() - 120) unless on (namespace, cluster) (ALERTS{alertname="XdscopeFleetCsrFailing", alertstate="firing"} and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:csr_failing)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} cannot get its certificate signed by the CA"
      runbook_url: docs/runbook.md#xdscopecsrfailing
  - record: xdscope:listener_churn
    expr: (max by (namespace, pod, cluster) (changes(xdscope_listener_updates_total[15m]) >= 10)) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:listener_churn:since
    expr: xdscope:listener_churn:since and xdscope:listener_churn or xdscope:listener_churn:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:listener_churn * 0 + time()
  - alert: XdscopeFleetListenerChurn
    expr: count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:listener_churn * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:listener_churn) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:listener_churn)) >= 5 or xdscope:listener_churn * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:listener_churn * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies keep having listeners replaced, which drains their connections, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleetlistenerchurn
  - alert: XdscopeListenerChurn
    expr: (xdscope:listener_churn and xdscope:listener_churn:since <= time() - 120) unless on (namespace, cluster) (ALERTS{alertname="XdscopeFleetListenerChurn", alertstate="firing"} and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:listener_churn)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} keeps having listeners replaced, which drains their connections"
      runbook_url: docs/runbook.md#xdscopelistenerchurn
- name: xdscope-8
  rules:
  - alert: XdscopeIstiodConfigRejected
    expr: group by (namespace, cluster, type) (label_replace(label_replace(last_over_time(pilot_xds_cds_reject[1h]) > 0 unless last_over_time(pilot_xds_cds_reject[1h] offset 1h) or increase(pilot_xds_cds_reject[1h]) > 0, "type", "cds", "", "") or label_replace(last_over_time(pilot_xds_eds_reject[1h]) > 0 unless last_over_time(pilot_xds_eds_reject[1h] offset 1h) or increase(pilot_xds_eds_reject[1h]) > 0, "type", "eds", "", "") or label_replace(last_over_time(pilot_xds_lds_reject[1h]) > 0 unless last_over_time(pilot_xds_lds_reject[1h] offset 1h) or increase(pilot_xds_lds_reject[1h]) > 0, "type", "lds", "", "") or label_replace(last_over_time(pilot_xds_rds_reject[1h]) > 0 unless last_over_time(pilot_xds_rds_reject[1h] offset 1h) or increase(pilot_xds_rds_reject[1h]) > 0, "type", "rds", "", ""), "namespace", "$1", "node", ".*[.]([^.]+)|.*")) or on (cluster, type) group by (cluster, type) (last_over_time(pilot_total_xds_rejects[1h]) > 0 unless last_over_time(pilot_total_xds_rejects[1h] offset 1h) or increase(pilot_total_xds_rejects[1h]) > 0)
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: istiod has seen a proxy reject {{ $labels.type }} config, and the rejection may still stand
      runbook_url: docs/runbook.md#xdscopeistiodconfigrejected
  - record: xdscope:failed_traffic
    expr: sum by (namespace, pod, cluster, outcome, cluster_name, virtual_service) (max by (namespace, pod, cluster, outcome, cluster_name, virtual_service) (sum without (direction, listener, route, destination_rule, tag, exported_direction, exported_listener, exported_route, exported_cluster_name, exported_virtual_service, exported_destination_rule, exported_outcome, exported_tag) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace((((last_over_time(xdscope_requests_total{tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"}[5m]) unless xdscope_requests_total{tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"} offset 5m) or (last_over_time(xdscope_requests_total{exported_tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"}[5m]) unless xdscope_requests_total{exported_tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"} offset 5m) or (last_over_time(xdscope_requests_total{outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"}[5m]) unless xdscope_requests_total{outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"} offset 5m) or (last_over_time(xdscope_requests_total{exported_outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"}[5m]) unless xdscope_requests_total{exported_outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"} offset 5m)) unless on (namespace, pod, cluster) (last_over_time(xdscope_last_poll_timestamp_seconds[5m]) unless xdscope_last_poll_timestamp_seconds offset 5m) or ((increase(xdscope_requests_total{tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"}[5m])) or (increase(xdscope_requests_total{exported_tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"}[5m])) or (increase(xdscope_requests_total{outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"}[5m])) or (increase(xdscope_requests_total{exported_outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"}[5m])))) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "outcome", "$1", "exported_outcome", "(.+)"), "outcome", "$1", "tag", "(?:.*,)?outcome=([^,]*).*|.*=.*"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"), "virtual_service", "$1", "exported_virtual_service", "(.+)"), "virtual_service", "$1", "tag", "(?:.*,)?virtual_service=([^,]*).*|.*=.*"))) or label_replace(max by (namespace, pod, cluster, outcome, cluster_name, virtual_service) (sum without (direction, listener, destination_rule, tag, exported_direction, exported_listener, exported_cluster_name, exported_virtual_service, exported_destination_rule, exported_outcome, exported_tag) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace((((last_over_time(xdscope_connections_total{tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"}[5m]) unless xdscope_connections_total{tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"} offset 5m) or (last_over_time(xdscope_connections_total{exported_tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"}[5m]) unless xdscope_connections_total{exported_tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"} offset 5m) or (last_over_time(xdscope_connections_total{outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"}[5m]) unless xdscope_connections_total{outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"} offset 5m) or (last_over_time(xdscope_connections_total{exported_outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"}[5m]) unless xdscope_connections_total{exported_outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"} offset 5m)) unless on (namespace, pod, cluster) (last_over_time(xdscope_last_poll_timestamp_seconds[5m]) unless xdscope_last_poll_timestamp_seconds offset 5m) or ((increase(xdscope_connections_total{tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"}[5m])) or (increase(xdscope_connections_total{exported_tag=~"(.*,)?outcome=(no_route|no_cluster|no_healthy_upstream|blackhole)(,.*)?"}[5m])) or (increase(xdscope_connections_total{outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"}[5m])) or (increase(xdscope_connections_total{exported_outcome=~"no_route|no_cluster|no_healthy_upstream|blackhole"}[5m])))) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "outcome", "$1", "exported_outcome", "(.+)"), "outcome", "$1", "tag", "(?:.*,)?outcome=([^,]*).*|.*=.*"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"), "virtual_service", "$1", "exported_virtual_service", "(.+)"), "virtual_service", "$1", "tag", "(?:.*,)?virtual_service=([^,]*).*|.*=.*"))), "protocol", "tcp", "", ""))
  - record: xdscope:failures
    expr: max by (namespace, pod, cluster, cluster_name, reason) (max by (namespace, pod, cluster, cluster_name, reason) (sum without (direction, tag, exported_direction, exported_cluster_name, exported_reason, exported_tag) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace((increase(xdscope_failures_total[5m])) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"), "reason", "$1", "exported_reason", "(.+)"), "reason", "$1", "tag", "(?:.*,)?reason=([^,]*).*|.*=.*"))) or label_replace(sum by (namespace, pod, cluster, cluster_name, outcome) (xdscope:failed_traffic{cluster_name!="__overflow__"}), "reason", "$1", "outcome", "(.*)"))
  - record: xdscope:failures:recent
    expr: max by (namespace, pod, cluster, cluster_name, reason) (sum without (direction, tag, exported_direction, exported_cluster_name, exported_reason, exported_tag) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(last_over_time(xdscope_failures_total[5m]) - last_over_time(xdscope_failures_total[5m] offset 150s) > 0, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"), "reason", "$1", "exported_reason", "(.+)"), "reason", "$1", "tag", "(?:.*,)?reason=([^,]*).*|.*=.*")))
  - record: xdscope:successes:job
    expr: sum by (cluster, job, cluster_name, exported_cluster_name, tag, exported_tag, protocol, unpacked_name) (label_replace(label_replace(label_replace(label_replace(label_replace(label_replace(label_replace((sum by (cluster, job, cluster_name, exported_cluster_name, tag, exported_tag, outcome, exported_outcome) (increase(xdscope_requests_total{tag=~"(.*,)?outcome=(routed|passthrough|direct_response)(,.*)?"}[5m]))) or (sum by (cluster, job, cluster_name, exported_cluster_name, tag, exported_tag, outcome, exported_outcome) (increase(xdscope_requests_total{exported_tag=~"(.*,)?outcome=(routed|passthrough|direct_response)(,.*)?"}[5m]))) or (sum by (cluster, job, cluster_name, exported_cluster_name, tag, exported_tag, outcome, exported_outcome) (increase(xdscope_requests_total{outcome=~"routed|passthrough|direct_response"}[5m]))) or (sum by (cluster, job, cluster_name, exported_cluster_name, tag, exported_tag, outcome, exported_outcome) (increase(xdscope_requests_total{exported_outcome=~"routed|passthrough|direct_response"}[5m]))) or label_replace((sum by (cluster, job, cluster_name, exported_cluster_name, tag, exported_tag, outcome, exported_outcome) (increase(xdscope_connections_total{tag=~"(.*,)?outcome=(routed|passthrough|direct_response)(,.*)?"}[5m]))) or (sum by (cluster, job, cluster_name, exported_cluster_name, tag, exported_tag, outcome, exported_outcome) (increase(xdscope_connections_total{exported_tag=~"(.*,)?outcome=(routed|passthrough|direct_response)(,.*)?"}[5m]))) or (sum by (cluster, job, cluster_name, exported_cluster_name, tag, exported_tag, outcome, exported_outcome) (increase(xdscope_connections_total{outcome=~"routed|passthrough|direct_response"}[5m]))) or (sum by (cluster, job, cluster_name, exported_cluster_name, tag, exported_tag, outcome, exported_outcome) (increase(xdscope_connections_total{exported_outcome=~"routed|passthrough|direct_response"}[5m]))), "protocol", "tcp", "", ""), "unpacked_name_tag", "$1", "tag", "(.*)"), "unpacked_name", "$1", "cluster_name", "(.*)"), "unpacked_name_tag", "$1", "exported_tag", "(.+)"), "unpacked_name_tag", "$1.$2", "unpacked_name_tag", "(.*)%2E(.*)"), "unpacked_name_tag", "$1.$2", "unpacked_name_tag", "(.*)%2E(.*)"), "unpacked_name", "$1", "exported_cluster_name", "(.+)"), "unpacked_name", "$1", "unpacked_name_tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*"))
  - record: xdscope:successes:fleet
    expr: sum by (cluster, cluster_name) (label_replace(max by (protocol, cluster, unpacked_name) (sum by (job, protocol, cluster, unpacked_name) (xdscope:successes:job)), "cluster_name", "$1", "unpacked_name", "(.*)")) and on (cluster, cluster_name) xdscope:failures
  - record: xdscope:successes
    expr: sum by (namespace, pod, cluster, cluster_name) (label_replace(max by (namespace, pod, cluster, unpacked_name) (sum without (direction, listener, route, cluster_name, virtual_service, destination_rule, outcome, tag, exported_direction, exported_listener, exported_route, exported_cluster_name, exported_virtual_service, exported_destination_rule, exported_outcome, exported_tag) ((((increase(xdscope_requests_total{tag=~"(.*,)?outcome=(routed|passthrough|direct_response)(,.*)?"}[5m])) or (increase(xdscope_requests_total{exported_tag=~"(.*,)?outcome=(routed|passthrough|direct_response)(,.*)?"}[5m])) or (increase(xdscope_requests_total{outcome=~"routed|passthrough|direct_response"}[5m])) or (increase(xdscope_requests_total{exported_outcome=~"routed|passthrough|direct_response"}[5m]))) and on (namespace, pod, cluster) xdscope:failures{reason!~"no_answer|no_filter_chain|denied_rbac|denied_jwt|denied_ext_authz|rate_limited|bad_request|fault_injected|other"}) * on (cluster, cluster_name, exported_cluster_name, tag, exported_tag) group_left (unpacked_name) (group by (cluster, cluster_name, exported_cluster_name, tag, exported_tag, unpacked_name) (xdscope:successes:job and on (cluster, unpacked_name) label_replace(xdscope:successes:fleet, "unpacked_name", "$1", "cluster_name", "(.*)") or xdscope:successes:job{unpacked_name="__overflow__"}) or on (cluster, cluster_name, exported_cluster_name, tag, exported_tag) group by (cluster, cluster_name, exported_cluster_name, tag, exported_tag) (xdscope:successes:job)))), "cluster_name", "$1", "unpacked_name", "(.*)") or label_replace(label_replace(max by (namespace, pod, cluster, unpacked_name) (sum without (direction, listener, cluster_name, virtual_service, destination_rule, outcome, tag, exported_direction, exported_listener, exported_cluster_name, exported_virtual_service, exported_destination_rule, exported_outcome, exported_tag) ((((increase(xdscope_connections_total{tag=~"(.*,)?outcome=(routed|passthrough|direct_response)(,.*)?"}[5m])) or (increase(xdscope_connections_total{exported_tag=~"(.*,)?outcome=(routed|passthrough|direct_response)(,.*)?"}[5m])) or (increase(xdscope_connections_total{outcome=~"routed|passthrough|direct_response"}[5m])) or (increase(xdscope_connections_total{exported_outcome=~"routed|passthrough|direct_response"}[5m]))) and on (namespace, pod, cluster) xdscope:failures{reason!~"no_answer|no_filter_chain|denied_rbac|denied_jwt|denied_ext_authz|rate_limited|bad_request|fault_injected|other"}) * on (cluster, cluster_name, exported_cluster_name, tag, exported_tag) group_left (unpacked_name) (group by (cluster, cluster_name, exported_cluster_name, tag, exported_tag, unpacked_name) (xdscope:successes:job and on (cluster, unpacked_name) label_replace(xdscope:successes:fleet, "unpacked_name", "$1", "cluster_name", "(.*)") or xdscope:successes:job{unpacked_name="__overflow__"}) or on (cluster, cluster_name, exported_cluster_name, tag, exported_tag) group by (cluster, cluster_name, exported_cluster_name, tag, exported_tag) (xdscope:successes:job)))), "cluster_name", "$1", "unpacked_name", "(.*)"), "protocol", "tcp", "", ""))
  - record: xdscope:successes:beside_failures
    expr: xdscope:successes{cluster_name!=""} and on (namespace, pod, cluster, cluster_name) xdscope:failures or xdscope:successes{cluster_name="__overflow__"}
  - record: xdscope:successes:proxy
    expr: sum by (namespace, pod, cluster) (xdscope:successes)
  - record: xdscope:failures:no_cluster
    expr: sum by (namespace, pod, cluster, virtual_service) (xdscope:failed_traffic{outcome="no_cluster"} or on (namespace, pod, cluster) xdscope:failures{reason="no_cluster"})
  - record: xdscope:service_failures
    expr: sum by (namespace, pod, cluster, cluster_name, service, reason) (label_replace(xdscope:failures{reason=~"connect_failed|tls|reset|timeout|overflow|no_healthy_upstream|dns|protocol_error|policy_unavailable|proxy_error", cluster_name!~"|__overflow__|inbound[|].*[|]|in[.][0-9]+"}, "service", "$1", "cluster_name", "(?:[^|]*[|][^|]*[|][^|]*[|]|outbound_[.][0-9]+_[.][^.]*_[.])?(.+)") or label_replace(label_join(label_replace(label_replace(xdscope:failures{reason=~"connect_failed|tls|reset|timeout|overflow|no_healthy_upstream|dns|protocol_error|policy_unavailable|proxy_error", cluster_name=~"inbound[|].*[|]|in[.][0-9]+"}, "workload", "$1", "namespace", "(.*)"), "workload", "$1", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)"), "service", ".", "workload", "namespace"), "service", "inbound:$1", "service", "(.*)") or label_replace(label_join(label_replace(label_replace(xdscope:failures{reason=~"connect_failed|tls|reset|timeout|overflow|no_healthy_upstream|dns|protocol_error|policy_unavailable|proxy_error", cluster_name=~"|__overflow__"}, "workload", "$1", "namespace", "(.*)"), "workload", "$1", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)"), "service", ".", "workload", "namespace"), "service", "unnamed:$1", "service", "(.*)") or label_replace(group by (namespace, pod, cluster, virtual_service, cluster_name, service) (last_over_time(xdscope:route_missing_cluster{virtual_service!="__overflow__"}[5m])) * on (namespace, pod, cluster, virtual_service) group_left () xdscope:failures:no_cluster or label_replace(label_replace(label_join(label_replace(label_replace(xdscope:failures:no_cluster unless on (namespace, pod, cluster, virtual_service) group by (namespace, pod, cluster, virtual_service, cluster_name, service) (last_over_time(xdscope:route_missing_cluster{virtual_service!="__overflow__"}[5m])), "workload", "$1", "namespace", "(.*)"), "workload", "$1", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)"), "service", ".", "workload", "namespace"), "service", "unnamed:$1", "service", "(.*)"), "service", "virtualservice:$1", "virtual_service", "(.+[.].+)"), "reason", "no_cluster", "", ""))
  - record: xdscope:service_failures:with_share
    expr: (xdscope:service_failures{cluster_name!~"|__overflow__"} and on (namespace, pod, cluster) (xdscope_successes_counted or last_over_time(xdscope_successes_counted[2m])) unless on (namespace, pod, cluster) xdscope:successes:beside_failures{cluster_name="__overflow__"} > 0 or xdscope:service_failures{cluster_name!~"|__overflow__"} and on (namespace, pod, cluster, cluster_name) xdscope:successes:beside_failures > 0 or xdscope:service_failures{cluster_name!~"|__overflow__"} and on (namespace, pod, cluster, cluster_name) (xdscope:endpoints_lost or xdscope:route_missing_cluster)) unless on (namespace, pod, cluster) (xdscope_successes_counted or last_over_time(xdscope_successes_counted[2m])) == 0
  - record: xdscope:service_failures:enough
    expr: xdscope:service_failures:with_share and on (namespace, pod, cluster, cluster_name) (sum by (namespace, pod, cluster, cluster_name) (xdscope:service_failures:with_share) >= 3 unless sum by (namespace, pod, cluster, cluster_name) (xdscope:service_failures:with_share) < 0.05 * (sum by (namespace, pod, cluster, cluster_name) (xdscope:service_failures:with_share) + sum by (namespace, pod, cluster, cluster_name) (xdscope:successes:beside_failures))) or xdscope:service_failures:with_share and on (cluster, cluster_name) (sum by (cluster, cluster_name) (xdscope:service_failures:with_share) >= 3 unless sum by (cluster, cluster_name) (xdscope:service_failures:with_share) < 0.05 * (sum by (cluster, cluster_name) (xdscope:service_failures:with_share) + sum by (cluster, cluster_name) (xdscope:successes:fleet))) or (xdscope:service_failures unless xdscope:service_failures:with_share) and on (namespace, pod, cluster, cluster_name) (sum by (namespace, pod, cluster, cluster_name) (xdscope:service_failures) >= 3) and on (namespace, pod, cluster, cluster_name) max by (namespace, pod, cluster, cluster_name) (label_replace(label_replace(label_replace(label_replace(label_replace((xdscope_failing_permille or last_over_time(xdscope_failing_permille[2m])) >= 1000 * 0.05, "tag", "$1", "exported_tag", "(.+)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "tag", "$1.$2", "tag", "(.*)%2E(.*)"), "cluster_name", "$1", "exported_cluster_name", "(.+)"), "cluster_name", "$1", "tag", "(?:.*,)?cluster_name=([^,]*).*|.*=.*")) or (xdscope:service_failures unless xdscope:service_failures:with_share) and on (cluster, service) (sum by (cluster, service) (0 * (xdscope:service_failures unless xdscope:service_failures:with_share) + on (namespace, pod, cluster, cluster_name, reason) group_left () xdscope:failures:recent or 0 * (xdscope:service_failures unless xdscope:service_failures:with_share) + on (namespace, pod, cluster, reason) group_left () sum by (namespace, pod, cluster, reason) (xdscope:failures:recent{reason="no_cluster"})) >= 0.2 * 150 and sum by (cluster, service) (xdscope:service_failures offset 150s) >= 0.2 * 150 or sum by (cluster, service) ((xdscope:service_failures unless xdscope:service_failures:with_share)) >= 0.2 * 300 and xdscope:service_failing:since <= time() - 120)
  - record: xdscope:service_failing
    expr: sum by (cluster, service, reason) (xdscope:service_failures:enough) and topk by (cluster, service) (1, 2 * (sum by (cluster, service, reason) (xdscope:service_failures:enough) and xdscope:service_failing) or sum by (cluster, service, reason) (xdscope:service_failures:enough))
  - record: xdscope:service_failing:since
    expr: xdscope:service_failing:since and group by (cluster, service) (xdscope:service_failing) or group by (cluster, service) (xdscope:service_failing) * time()
  - record: xdscope:service_failing:paging
    expr: label_replace(label_replace(xdscope:service_failing{service!~"(Inbound)?PassthroughCluster.*"} and on (cluster, service) xdscope:service_failing:since <= time() - 120 unless on (cluster, service) label_replace(group by (cluster, workload) (label_replace(xdscope:service_failing:since{service=~".+[.]svc[.].+"} and xdscope:service_failing:since <= time() - 120, "workload", "$1", "service", "(.+)[.]svc[.].+")), "service", "inbound:$1", "workload", "(.+)"), "namespace", "$1", "service", ".+[.]([^.]+)[.]svc[.].+"), "namespace", "$1", "service", "(?:inbound:|unnamed:|virtualservice:).*[.]([^.]+)")
  - alert: XdscopeLostEndpointsFailingTraffic
    expr: xdscope:service_failing:paging{reason="no_healthy_upstream"} and on (cluster, service) (last_over_time(xdscope:endpoints_lost[5m]) or ALERTS{alertname="XdscopeLostEndpointsFailingTraffic", alertstate="firing"})
    for: 0s
    labels:
      severity: critical
    annotations:
      summary: Traffic to {{ $labels.service }} fails, as it has no healthy endpoint left
      runbook_url: docs/runbook.md#xdscopelostendpointsfailingtraffic
  - alert: XdscopeMissingClusterFailingTraffic
    expr: xdscope:service_failing:paging{reason="no_cluster"} and on (cluster, service) (last_over_time(xdscope:route_missing_cluster[5m]) or ALERTS{alertname="XdscopeMissingClusterFailingTraffic", alertstate="firing"})
    for: 0s
    labels:
      severity: critical
    annotations:
      summary: Traffic fails on routes to a cluster of {{ $labels.service }} that does not exist
      runbook_url: docs/runbook.md#xdscopemissingclusterfailingtraffic
  - alert: XdscopeServiceFailingTraffic
    expr: xdscope:service_failing:paging unless on (cluster, service) (ALERTS{alertname="XdscopeLostEndpointsFailingTraffic", alertstate="firing"} or ALERTS{alertname="XdscopeMissingClusterFailingTraffic", alertstate="firing"})
    for: 0s
    labels:
      severity: critical
    annotations:
      summary: Envoy keeps failing traffic to {{ $labels.service }}, mostly with {{ $labels.reason }}
      runbook_url: docs/runbook.md#xdscopeservicefailingtraffic
  - alert: XdscopeNamespaceFailingTraffic
    expr: sum by (namespace, cluster, service) (xdscope:service_failures:enough) and on (cluster, service) xdscope:service_failing:since <= time() - 120 unless on (namespace, cluster, service) xdscope:service_failing:paging
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: Envoy keeps failing traffic from namespace {{ $labels.namespace }} to {{ $labels.service }}
      runbook_url: docs/runbook.md#xdscopenamespacefailingtraffic
- name: xdscope-9
  rules:
  - record: xdscope:unrouted
    expr: label_replace(label_replace(sum by (namespace, pod, cluster) (xdscope:failures{reason=~"no_route|blackhole"}), "workload", "$1", "namespace", "(.*)"), "workload", "$1", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)")
  - record: xdscope:routed
    expr: label_replace(label_replace(sum by (namespace, pod, cluster) (xdscope:successes:proxy and on (namespace, pod, cluster) xdscope:unrouted), "workload", "$1", "namespace", "(.*)"), "workload", "$1", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)")
  - record: xdscope:routes_failing
    expr: sum by (namespace, cluster, workload) (xdscope:unrouted unless xdscope:unrouted < 0.05 * (xdscope:unrouted + xdscope:routed) unless (xdscope:unrouted and on (namespace, pod, cluster) (xdscope_successes_counted or last_over_time(xdscope_successes_counted[2m])) == 0 and on (namespace, cluster, workload) sum by (namespace, cluster, workload) (xdscope:unrouted) < 0.2 * 300) and on (namespace, cluster, workload) (label_replace(label_replace(last_over_time(xdscope:routes_shrunk[5m]), "workload", "$1", "namespace", "(.*)"), "workload", "$1", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)") or label_replace(label_replace(last_over_time(xdscope:route_config_missing[5m]), "workload", "$1", "namespace", "(.*)"), "workload", "$1", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)")) or (xdscope:unrouted unless xdscope:unrouted < 0.5 * (xdscope:unrouted + xdscope:routed) and on (namespace, pod, cluster) xdscope:routing_size{type="route"} < max_over_time(xdscope:routing_size{type="route"}[1h]) unless xdscope:routed > max_over_time(xdscope:routed[1h]) / 2 or xdscope:unrouted and on (namespace, cluster, workload) (xdscope:routes_failing and xdscope:routes_failing:since <= time() - 120) unless xdscope:routed > 0) and on (namespace, pod, cluster) ((xdscope_successes_counted or last_over_time(xdscope_successes_counted[2m])) > 0 or xdscope:routed)) >= 3
  - record: xdscope:routes_failing:since
    expr: xdscope:routes_failing:since and xdscope:routes_failing or xdscope:routes_failing * 0 + time()
  - record: xdscope:routes_failing:paging
    expr: count by (cluster) ((xdscope:routes_failing and xdscope:routes_failing:since <= time() - 120)) >= 5 or on (cluster) (xdscope:routes_failing and xdscope:routes_failing:since <= time() - 120)
  - alert: XdscopeShrunkRoutesFailingTraffic
    expr: xdscope:routes_failing:paging and on (namespace, cluster, workload) (label_replace(label_replace(last_over_time(xdscope:routes_shrunk[5m]), "workload", "$1", "namespace", "(.*)"), "workload", "$1", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)") or ALERTS{alertname="XdscopeShrunkRoutesFailingTraffic", alertstate="firing"}) or xdscope:routes_failing:paging{workload=""} and on (cluster) label_replace(label_replace(last_over_time(xdscope:routes_shrunk[5m]), "workload", "$1", "namespace", "(.*)"), "workload", "$1", "pod", "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)")
    for: 0s
    labels:
      severity: critical
    annotations:
      summary: Requests find no route on proxies that have lost much of their route tables
      runbook_url: docs/runbook.md#xdscopeshrunkroutesfailingtraffic
  - alert: XdscopeLostRoutesFailingTraffic
    expr: xdscope:routes_failing:paging unless on (namespace, cluster, workload) ALERTS{alertname="XdscopeShrunkRoutesFailingTraffic", alertstate="firing"}
    for: 0s
    labels:
      severity: critical
    annotations:
      summary: Requests find no route on {{ if $labels.workload }}{{ $labels.namespace }}/{{ $labels.workload }}, which has lost its{{ else }}{{ $value }} workloads, which have lost their{{ end }} routes
      runbook_url: docs/runbook.md#xdscopelostroutesfailingtraffic
  - alert: XdscopeNamespaceLostRoutes
    expr: count by (namespace, cluster) ((xdscope:routes_failing and xdscope:routes_failing:since <= time() - 120) unless xdscope:routes_failing:paging)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} workloads have lost their routes, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopenamespacelostroutes
  - record: xdscope:traffic_blackholed
    expr: (sum by (namespace, pod, cluster) (xdscope:failures{reason="blackhole"})) unless on (namespace, pod, cluster) xdscope:gone unless on (namespace, pod, cluster) xdscope:stale:reported
  - record: xdscope:traffic_blackholed:since
    expr: xdscope:traffic_blackholed:since and xdscope:traffic_blackholed or xdscope:traffic_blackholed:since and on (namespace, pod, cluster) xdscope:stale:reported or xdscope:traffic_blackholed * 0 + time()
  - alert: XdscopeFleetTrafficBlackholed
    expr: count by (namespace, cluster, workload) (group by (namespace, pod, cluster, workload) ((xdscope:traffic_blackholed * on (namespace, pod, cluster) group_left (workload) xdscope:gateways or on (namespace, pod, cluster) xdscope:traffic_blackholed) and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:traffic_blackholed)) >= 5 or xdscope:traffic_blackholed * on (namespace, pod, cluster) group_left (workload) xdscope:gateways and on (cluster, namespace, workload) count by (cluster, namespace, workload) (group by (namespace, pod, cluster, workload) (xdscope:traffic_blackholed * on (namespace, pod, cluster) group_left (workload) xdscope:gateways)) >= on (cluster, namespace, workload) group_left () count by (cluster, namespace, workload) (xdscope:gateways)))
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: "{{ $value }} proxies drop traffic for destinations that the mesh does not know, in namespace {{ $labels.namespace }}"
      runbook_url: docs/runbook.md#xdscopefleettrafficblackholed
  - alert: XdscopeTrafficBlackholed
    expr: (xdscope:traffic_blackholed and xdscope:traffic_blackholed:since <= time() - 120) unless on (namespace, cluster) (ALERTS{alertname="XdscopeFleetTrafficBlackholed", alertstate="firing"} and on (cluster) count by (cluster) (group by (namespace, pod, cluster) (xdscope:traffic_blackholed)) >= 5)
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.namespace }}/{{ $labels.pod }} drops traffic for destinations that the mesh does not know"
      runbook_url: docs/runbook.md#xdscopetrafficblackholed
  - record: xdscope:proxy_status:found
    expr: (label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:stale, "resource", " ")), "problem", "Stale", "", ""), "rank", "4-unseen", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:check_unknown, "resource", " ", "check")), "problem", "CheckUnknown", "", ""), "rank", "4-unseen", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:absent, "resource", " ")), "problem", "Absent", "", ""), "rank", "4-unseen", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:module_download_failed, "resource", " ", "result")), "problem", "ModuleDownloadFailed", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:settings_invalid, "resource", " ")), "problem", "SettingsInvalid", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:series_dropped, "resource", " ")), "problem", "SeriesDropped", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:channel_down, "resource", " ", "channel")), "problem", "ChannelDown", "", ""), "rank", "2-fault", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:channel_retry_overflow, "resource", " ", "channel")), "problem", "ChannelRetryOverflow", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:config_rejected, "resource", " ", "type")), "problem", "ConfigRejected", "", ""), "rank", "2-fault", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:config_recently_rejected unless on (namespace, pod, cluster, type) (xdscope:config_rejected and xdscope:config_rejected:since <= time() - 120), "resource", " ", "type")), "problem", "ConfigRecentlyRejected", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:listener_rejected, "resource", " ", "listener", "reason")), "problem", "ListenerRejected", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:stuck_warming, "resource", " ", "type", "name")), "problem", "StuckWarming", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:certificate_expiring, "resource", " ", "secret")), "problem", "CertificateExpiring", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:rotation_overdue, "resource", " ")), "problem", "RotationOverdue", "", ""), "rank", "2-fault", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:secret_rejected, "resource", " ", "secret")), "problem", "SecretRejected", "", ""), "rank", "2-fault", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:certificate_not_yet_valid, "resource", " ", "secret")), "problem", "CertificateNotYetValid", "", ""), "rank", "2-fault", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:root_not_trusted, "resource", " ")), "problem", "RootNotTrusted", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:route_missing_cluster, "resource", " ", "cluster_name")), "problem", "RouteMissingCluster", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:route_config_missing, "resource", " ", "route_config")), "problem", "RouteConfigMissing", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:endpoints_lost, "resource", " ", "cluster_name")), "problem", "EndpointsLost", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:routes_shrunk, "resource", " ")), "problem", "RoutesShrunk", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:config_drift, "resource", " ", "type")), "problem", "ConfigDrift", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:csr_failing, "resource", " ")), "problem", "CsrFailing", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:listener_churn, "resource", " ")), "problem", "ListenerChurn", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(label_replace(label_replace(group by (cluster, type, node) (label_replace(last_over_time(pilot_xds_cds_reject[1h]) > 0 unless last_over_time(pilot_xds_cds_reject[1h] offset 1h) or increase(pilot_xds_cds_reject[1h]) > 0, "type", "cds", "", "") or label_replace(last_over_time(pilot_xds_eds_reject[1h]) > 0 unless last_over_time(pilot_xds_eds_reject[1h] offset 1h) or increase(pilot_xds_eds_reject[1h]) > 0, "type", "eds", "", "") or label_replace(last_over_time(pilot_xds_lds_reject[1h]) > 0 unless last_over_time(pilot_xds_lds_reject[1h] offset 1h) or increase(pilot_xds_lds_reject[1h]) > 0, "type", "lds", "", "") or label_replace(last_over_time(pilot_xds_rds_reject[1h]) > 0 unless last_over_time(pilot_xds_rds_reject[1h] offset 1h) or increase(pilot_xds_rds_reject[1h]) > 0, "type", "rds", "", "")), "pod", "$1", "node", "(.*)[.][^.]*"), "namespace", "$1", "node", ".*[.]([^.]*)") * on (namespace, pod, cluster) group_left () topk by (namespace, pod, cluster) (1, max by (namespace, pod, cluster) (xdscope_last_poll_timestamp_seconds)), "resource", " ", "type")), "problem", "IstiodConfigRejected", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:service_failures:enough{service!~"(Inbound)?PassthroughCluster.*"}, "resource", " ", "service", "reason")), "problem", "ServiceFailingTraffic", "", ""), "rank", "1-outage", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:service_failures:enough{service=~"(Inbound)?PassthroughCluster.*"}, "resource", " ", "service", "reason")), "problem", "NamespaceFailingTraffic", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:unrouted and on (namespace, cluster, workload) xdscope:routes_failing, "resource", " ", "workload")), "problem", "LostRoutesFailingTraffic", "", ""), "rank", "1-outage", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(xdscope:traffic_blackholed, "resource", " ")), "problem", "TrafficBlackholed", "", ""), "rank", "3-warning", "", "") or label_replace(label_replace(group by (namespace, pod, cluster, resource) (label_join(up == 0 and on (namespace, pod, cluster) xdscope:proxy_status unless on (namespace, pod, cluster) up == 1, "resource", " ")), "problem", "ScrapeFailing", "", ""), "rank", "4-unseen", "", "") or on (namespace, pod, cluster) label_replace(label_replace(group by (namespace, pod, cluster) ((xdscope_last_poll_timestamp_seconds or last_over_time(xdscope_last_poll_timestamp_seconds[2m]))), "problem", "None", "", ""), "rank", "5-healthy", "", "")) unless on (namespace, pod, cluster) xdscope:gone
  - record: xdscope:proxy_status
    expr: xdscope:proxy_status and xdscope:proxy_status:found or xdscope:proxy_status:found * time()
  - record: xdscope:proxy_status:evaluations
    expr: clamp_max(xdscope:proxy_status:evaluations + 1, 3) or vector(1)
