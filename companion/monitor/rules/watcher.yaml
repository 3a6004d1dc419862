# Whether xdscope itself runs, and can see.
- name: xdscope-watcher
  rules:
  # A dead watcher leaves gauges that look healthy. A heartbeat that lies in the future, as in a
  # hot restart, must still move.
  - record: xdscope:raw
    labels: {problem: Stale, rank: 4-unseen}
    expr: |
      group by (<proxy_and_kept>) (
        max by (<proxy_and_kept>) (<heartbeat>) < time() - <stale_after_seconds>
        or (<heartbeat> > time() + <stale_after_seconds>) == last_over_time(xdscope_last_poll_timestamp_seconds[<stale_after>] offset <stale_after>)
        or last_over_time(xdscope_build_info[<stale_after>]) unless on (<proxy>) <heartbeat>
      )
  - alert: XdscopeStale
    expr: xdscope:fault:namespace{problem="Stale"}
    <warning have no recent heartbeat, so their other warnings are silent>

  # A stock proxy never counts four types of rejection, so those checks are judged only where it does.
  # The comparison with the largest value comes first only to make the join cheap.
  - record: xdscope:raw
    labels: {problem: CheckUnknown, rank: 4-unseen, rests_on: watcher}
    expr: |
      max by (<proxy_and_kept>, <holders check>) (
        last_over_time(xdscope_check_known{<not check config_rejected_(rds|eds|sds|ecds)>}[<stale_after>])
        < scalar(max(xdscope:proxy)) < on (<proxy>) group_left () xdscope:proxy
      )
  - record: xdscope:raw
    labels: {input: counts_rejections}
    expr: group by (<proxy_and_kept>, <holders type>) (last_over_time(xdscope_config_rejections_total{<not type lds|cds>}[<stale_after>]))
  # The matchers leave only those four checks, which saves reading the others again.
  - record: xdscope:raw
    labels: {input: unknown}
    expr: |
      max by (<proxy_and_kept>, <holders check>) (
        last_over_time(xdscope_check_known{<not check [^c].*|c[^o].*|.*_[lc]ds>}[<stale_after>]) == 0 and on (<proxy>) xdscope:raw{input="counts_rejections"}
      )
  - record: xdscope:found
    labels: {problem: CheckUnknown, rank: 4-unseen, rests_on: watcher}
    expr: |
      max without (input) (xdscope:reading{input="unknown"}) and on (<proxy>, resource)
        label_replace(xdscope:reading{input="counts_rejections"}, "resource", "config_rejected_$1", "resource", "(.*)")
  - alert: XdscopeCheckUnknown
    expr: xdscope:fault:namespace{problem="CheckUnknown"}
    <warning have a check that cannot see, so its warning is silent>

  # The proxies in the scope that are scraped and show nothing of xdscope. Its series may come by a
  # scrape of their own, which does not name the cluster.
  - record: xdscope:unwatched
    expr: |
      group by (<proxy_and_kept>) (<witnesses>)
      unless on (<proxy>) (<heartbeat> or last_over_time(xdscope_build_info[<stale_after>]))
      unless on (<namespace>, <pod>) last_over_time(xdscope_last_poll_timestamp_seconds{<cluster>=""}[<stale_after>])
  # A new pod has stale_after to load the module.
  - record: xdscope:raw
    labels: {problem: Absent, rank: 4-unseen}
    expr: |
      last_over_time(xdscope:unwatched[<stale_after>]) and last_over_time(xdscope:unwatched[<stale_after>] offset <stale_after>)
      unless on (<proxy>) (<heartbeat> or xdscope_build_info)<where_xdscope_has_run>
  - alert: XdscopeAbsent
    expr: xdscope:fault:namespace{problem="Absent"}
    <warning should be running xdscope, and report none of its metrics>

  # The agent tries a download again only at the next push, so one old failure can be the standing
  # cause. Its counters are born above zero, which `increase` cannot see.
  - record: xdscope:downloads_failed
    expr: max by (<proxy_and_kept>, result) (last_over_time(istio_agent_wasm_remote_fetch_count{result!="success"}[<stale_after>]) > 0)
  - record: xdscope:raw
    labels: {problem: ModuleDownloadFailed, rank: 3-warning}
    expr: |
      xdscope:downloads_failed unless xdscope:downloads_failed <= xdscope:downloads_failed offset <failure_window>
      unless on (<proxy>) (envoy_server_uptime > <failure_window_seconds> unless envoy_server_uptime offset <failure_window>)
      or xdscope:downloads_failed and on (<proxy>) xdscope:raw{problem="Absent"}
  - record: xdscope:raw
    labels: {problem: SettingsInvalid, rank: 3-warning, rests_on: watcher}
    expr: max by (<proxy_and_kept>) (last_over_time(xdscope_settings_valid[<stale_after>]) < on (<proxy>) group_left () xdscope:proxy)
  - record: xdscope:raw
    labels: {problem: SeriesDropped, rank: 3-warning, rests_on: watcher}
    expr: max by (<proxy_and_kept>) (increase(xdscope_series_dropped_total[<failure_window>]) > 0)
  - alert: XdscopeDegraded
    expr: xdscope:fault:namespace{problem=~"ModuleDownloadFailed|SettingsInvalid|SeriesDropped"}
    <warning cannot run xdscope as it was meant to run>
