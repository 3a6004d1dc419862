# The channels to istiod and to the SDS server.
- name: xdscope-channels
  rules:
  # Each proxy's own outage must be long, because in a big fleet some are always reconnecting.
  - record: xdscope:raw
    labels: {problem: ChannelDown, rank: 2-fault, rests_on: channel_up, carries: config}
    expr: |
      max by (<proxy_and_kept>, <holders channel>) (
        last_over_time(xdscope_channel_down_seconds[<stale_after>]) >= <channel_down_seconds>
        unless last_over_time(xdscope_channel_carries_secrets[<stale_after>]) > 0
      )
  - record: xdscope:raw
    labels: {problem: ChannelDown, rank: 2-fault, rests_on: channel_up, carries: secrets}
    expr: |
      max by (<proxy_and_kept>, <holders channel>) (
        last_over_time(xdscope_channel_down_seconds[<stale_after>]) >= <channel_down_seconds>
        and last_over_time(xdscope_channel_carries_secrets[<stale_after>]) > 0
      )
  - record: xdscope:raw
    labels: {problem: ChannelRetryOverflow, rank: 3-warning, rests_on: channel_up}
    expr: max by (<proxy_and_kept>, <holders channel>) (increase(xdscope_channel_retry_overflow_total[<failure_window>]) > 0)
  - record: xdscope:raw
    labels: {problem: CsrFailing, rank: 3-warning}
    expr: max by (<proxy_and_kept>) (increase(istio_agent_num_failed_outgoing_requests{request_type="csr"}[<failure_window>]) > 0)
  - alert: XdscopeChannelDown
    expr: xdscope:fault:namespace{problem=~"ChannelDown|ChannelRetryOverflow|CsrFailing"}
    <warning have trouble reaching istiod, the CA or their SDS server>

  # One page for the cluster. SDS streams that began to fail during an outage of xDS are left to
  # its page, unless theirs already fires.
  - alert: XdscopeFleetChannelDown
    expr: |
      count by (<cluster>, problem, channel) (label_replace(
        xdscope:fault:fleet{problem="ChannelDown"} unless ignoring (workload) (
          xdscope:fault:since{carries="secrets"} >= on (<proxy>) group_left () (xdscope:outage{carries="config"} - <for_seconds>)
          unless on (<cluster>, resource) label_replace(
            ALERTS{alertname="XdscopeFleetChannelDown", alertstate="firing"}, "resource", "$1", "channel", "(.*)")
        ), "channel", "$1", "resource", "(.*)"))
    for: <for>
    <page {{ $value }} proxies have {{ $labels.channel }} down or flapping>
