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
    expr: group by (<proxy>) (last_over_time(up{<pod>!=""}[<twice_stale_after>]) unless on (<proxy>) up)
  # Each watched proxy. The value is its number of Envoy processes: in a hot restart Envoy adds up
  # the gauges of two, so the heartbeat reads twice the time.
  - record: xdscope:proxy
    expr: |
      topk by (<proxy>) (1, label_replace(
        1 + (max by (<proxy_and_kept>) (<heartbeat>) > bool 1.5 * time() + 60),
        "workload", "$1$2", "<pod>", "<workload_of_pod>"
      )) unless on (<proxy>) xdscope:gone
  # Each gateway pod, with its number of listeners. Some scrapes drop every *_info series.
  - record: xdscope:gateways
    expr: |
      max by (<proxy>) (last_over_time(xdscope_listeners{<not kind virtual|.*bound.*|internal|other>}[<stale_after>]) > 0
        or 0 * (xdscope_proxy_info{tag=~"node_type=(router|waypoint).*"} or xdscope_proxy_info{node_type=~"router|waypoint"})
      ) / on (<proxy>) group_left (workload) xdscope:proxy

  # The label that names the resource is packed into `tag`, or stands alone. Either way Prometheus
  # puts exported_ before it if the pod has a label of that name. These two rules make it `resource`.
  - record: xdscope:raw:joined
    expr: |
      max by (<proxy_and_kept>, problem, rank, rests_on, carries, input, packed, plain) (
        label_join(label_join(xdscope:raw, "packed", ",", "exported_tag", "tag"), "plain", ",", <resource_labels>)
      )
  - record: xdscope:reading
    expr: |
      max without (packed, plain) (label_replace(label_replace(label_replace(label_replace(xdscope:raw:joined,
        "resource", "$1", "plain", ",*([^,]*).*"),
        "resource", "$1", "packed", "(?:.*,)?(?:<resource_names>)=([^,]*).*"),
        "resource", "$1.$2", "resource", "(.*)%2E(.*)"),
        "resource", "$1.$2", "resource", "(.*)%2E(.*)"))

  # The roll-up remembers a proxy for as long as its target stays down. It raises no alert.
  - record: xdscope:found
    labels: {problem: ScrapeFailing, rank: 4-unseen}
    expr: group by (<proxy_and_kept>) (up == 0 and on (<proxy>) xdscope:proxy_status unless on (<proxy>) up == 1)
  # Every fault of every proxy, and the one timer.
  - record: xdscope:fault
    expr: |
      (xdscope:reading{problem!=""} or xdscope:found) unless on (<proxy>) xdscope:gone
  - record: xdscope:fault:since
    expr: xdscope:fault:since and xdscope:fault or xdscope:fault * 0 + time()
  # The one rule for blindness. A frozen gauge counts until the warning that says so is due.
  - record: xdscope:fault:seen
    expr: |
      xdscope:fault
      unless (xdscope:fault{rests_on!=""} and on (<proxy>) xdscope:fault:since{problem="Stale"} <= time() - <for_seconds>)
      unless on (<proxy>, rests_on) label_replace(
        xdscope:fault:since{problem="CheckUnknown"} <= time() - <unknown_for_seconds>, "rests_on", "$1", "resource", "(.*)")
      unless on (<proxy>, rests_on, resource) label_replace(label_replace(
        xdscope:fault:since{problem="CheckUnknown", resource=~"config_rejected_.*"} <= time() - <unknown_for_seconds>,
        "rests_on", "config_rejected", "", ""), "resource", "$1", "resource", ".*_(.*)")
  - record: xdscope:fault:due
    expr: |
      xdscope:fault:seen and (
        xdscope:fault:since{problem!~"CheckUnknown|ConfigDrift"} <= time() - <for_seconds>
        or xdscope:fault:since{problem="CheckUnknown"} <= time() - <unknown_for_seconds>
        or xdscope:fault:since{problem="ConfigDrift"} <= time() - <drift_for_seconds>
      )
  # What every warning selects from: the number of proxies with each fault, in each namespace.
  - record: xdscope:fault:namespace
    expr: count by (<namespace_and_kept>, problem) (group by (<proxy_and_kept>, problem) (xdscope:fault:due))

  # What the pages select from: the faults that many proxies share, or all the replicas of a gateway.
  - record: xdscope:fault:of_gateway
    expr: xdscope:fault:seen * on (<proxy>) group_left (workload) xdscope:gateways ^ 0
  - record: xdscope:fault:fleet
    expr: |
      (xdscope:fault:of_gateway or on (<proxy>) xdscope:fault:seen)
      and on (<cluster>, problem, resource) count by (<cluster>, problem, resource) (xdscope:fault:seen) >= <fleet_proxies>
      or xdscope:fault:of_gateway and on (<workload>, problem, resource) (
        count by (<workload>, problem, resource) (xdscope:fault:of_gateway)
        >= on (<workload>) group_left () count by (<workload>) (xdscope:gateways)
      )
  # istiod is also the CA, so its outage fails SDS streams and renewals. This is when each proxy's
  # outage began. It is kept a while after one that paged, because its effects take time to mend.
  - record: xdscope:outage:now
    expr: |
      min by (<proxy>, carries) (
        xdscope:fault:since{problem="ChannelDown"} and ignoring (workload) xdscope:fault:fleet
      )
  - record: xdscope:outage
    expr: |
      xdscope:outage:now or last_over_time(xdscope:outage:now[<failure_window>]) and on (<cluster>)
        last_over_time(ALERTS{alertname="XdscopeFleetChannelDown", alertstate="firing"}[<failure_window>])

  # What `xdscope status` and the dashboard read. The value is the time at which the problem began.
  - record: xdscope:proxy_status
    expr: |
      min by (<proxy_and_kept>, problem, rank, resource) (
        xdscope:fault:since and (xdscope:fault:seen{problem!="ConfigDrift"} or xdscope:fault:due)
      )
  - record: xdscope:proxy_status
    labels: {problem: None, rank: 6-healthy}
    expr: |
      min by (<proxy_and_kept>) (xdscope:proxy_status{problem="None"} or xdscope:proxy * 0 + time())
      and on (<proxy>) xdscope:proxy
      unless on (<proxy>) xdscope:proxy_status{rank=~"[1-4].*"}
  # Groups run in no fixed order, so at first a proxy looks healthy only because some have not run.
  - record: xdscope:proxy_status:evaluations
    expr: clamp_max(xdscope:proxy_status:evaluations + 1, <settled>) or vector(1)
