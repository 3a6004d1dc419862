# Traffic that fails. A flow is one workload's calls to one service. It fails if Envoy cannot deliver
# enough of them, or if failures of any kind have taken the place of its successes.
- name: xdscope-traffic
  rules:
<count_calls>
  # Most flows are healthy. Only those are judged whose service has a failure, or whose workload is a
  # gateway or lacks a route. The series with no labels counts this group's evaluations.
  - record: xdscope:judged
    expr: |
      xdscope:unpacked and on (<service>) xdscope:unpacked{result!="ok"} or vector(1)
      or xdscope:unpacked and on (<workload>) (xdscope:unpacked{result=~"<routing>"} or last_over_time(xdscope:gateways[<failure_window>]))
  # What they did before the short window.
  - record: xdscope:judged
    labels: {window: usual}
    expr: |
      (sum_over_time(xdscope:unpacked{window=""}[<history>] offset <short_window>) and on (<flow>) xdscope:judged{window="long"}
        or sum_over_time(xdscope:unpacked{window=""}[<history>] offset <short_window>)
        and on (<workload>) (xdscope:unpacked{result=~"<routing>"} or last_over_time(xdscope:gateways[<failure_window>]))
      ) / scalar(count_over_time(xdscope:judged{service="", window=""}[<history>] offset <short_window>))
  # A workload's own inbound side, and what it calls that has no name, are named after it. A flow
  # with no service holds all of a workload's successes, and its failures for want of a route.
  - record: xdscope:named
    expr: |
      sum by (<workload_and_kept>, service, result, window) (label_replace(label_replace(
        label_join(xdscope:judged{service!~"|__unrouted__"}, "own", ".", "service", "workload", "<namespace>"),
        "service", "inbound:$1", "own", "__inbound__[.](.*)"),
        "service", "unnamed:$1", "own", "__overflow__[.](.*)"))
      or sum by (<workload_and_kept>, result, window) (
        xdscope:judged{service!~"__inbound__|__overflow__", result=~"ok|<routing>"}
        and on (<workload>) xdscope:judged{result=~"<routing>", window!="usual"})
  # A host outside the mesh belongs to its caller's namespace.
  - record: xdscope:calls
    expr: |
      label_replace(label_replace(xdscope:named{window=""},
        <service_namespace>)

  # What is usual for a flow is frozen, with the flows that explain it, from when it fails until that
  # has left the history. So an outage never becomes the norm.
  - record: xdscope:frozen
    expr: |
      group by (<flow>) (last_over_time(xdscope:failing[<history_and_short_window>]) or last_over_time(xdscope:listener_lost[<history_and_short_window>])
        or xdscope:calls{service=~"inbound:.*"} and on (<cluster>, service_namespace) last_over_time(xdscope:failing[<history_and_short_window>])
        or xdscope:calls{service=""} and on (<workload>) last_over_time(xdscope:failing[<history_and_short_window>]))
  - record: xdscope:usual
    expr: |
      xdscope:usual and on (<flow>) xdscope:frozen or sum without (window) (label_replace(label_replace(
        xdscope:named{window="usual"} unless on (<flow>) xdscope:frozen or xdscope:named{window="usual", result="ok"},
        <service_namespace>))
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
        >= 0.2 * xdscope:usual >= 2 * sqrt(xdscope:usual / <short_window_seconds>)
      )
  # A caller cannot tell an error of the server's sidecar from the application's own. So errors
  # count only while sidecars in the service's namespace fail about as many more requests, or if
  # they began with an edit.
  - record: xdscope:harm
    expr: |
      sum without (result) (xdscope:added{result!="error_answer"} or xdscope:added and on (<flow>) last_over_time(xdscope:edited[<short_window>]) or (
        xdscope:added{result="error_answer"} <= on (<cluster>, service_namespace) group_left ()
        2 * sum by (<cluster>, service_namespace) (xdscope:added{service=~"inbound:.*"})
      ))
  # Over a third of the successes are lost, and failures make up for half of those. Callers that wait
  # for each answer send less once it is slow, so it is also enough that they outnumber the successes.
  - record: xdscope:replaced
    expr: |
      (xdscope:harm >= xdscope:lost / 2 or xdscope:harm{service!=""} unless
        xdscope:harm < ignoring (result) xdscope:calls{result="ok"})
      and xdscope:lost / ignoring (result) xdscope:usual{result="ok"} >= 0.35 >= <limit failed_share>
      or xdscope:harm and xdscope:lost and xdscope:failing
      or xdscope:lost and xdscope:failing
        and on (<workload>) xdscope:added{service=""} unless on (<flow>) xdscope:calls{result="ok"}
  # What Envoy could not deliver fails whether or not it ever worked. An inbound side counts only
  # with no success at all, because callers may have tried another pod.
  - record: xdscope:undelivered
    expr: |
      sum without (result) (xdscope:calls{result=~"<outage>", service!=""} or xdscope:calls{service=~"unnamed:.*"})
      unless on (<flow>) xdscope:calls{service=~"inbound:.*", result="ok"}
  # It must be failed_share of the service's calls, or a third of one workload's. Where successes
  # are not counted there is no share, and it must reach failure_rate.
  - record: xdscope:enough
    expr: |
      (xdscope:undelivered and xdscope:undelivered / sum without (result) (xdscope:calls) >= 1/3 >= <limit failed_share>
        or xdscope:undelivered and on (<service>)
          sum by (<service>) (xdscope:undelivered) / sum by (<service>) (xdscope:calls) >= <limit failed_share>
      ) unless on (<workload>) (xdscope:proxy and on (<proxy>) xdscope_successes_counted == 0)
      or xdscope:undelivered and on (<workload>) (xdscope:proxy and on (<proxy>) xdscope_successes_counted == 0)
      and on (<service>) sum by (<service>) (xdscope:undelivered) >= <failure_rate>
  # A new pod does not know which hosts outside the mesh used to work, and calls their failures unrouted.
  - record: xdscope:failing
    expr: |
      (xdscope:enough or xdscope:replaced) and on (<service>) (xdscope:failing
        or sum by (<service>) (xdscope:named{window="long"}) * <failure_window_seconds> >= <limit failed_requests>)
      or xdscope:failing{service=~"unnamed:.*"} and on (<workload>) xdscope:added{service="", result=~"passthrough|blackhole"}
  # The timers of each flow, and of each service over all its callers.
  - record: xdscope:calls:failing:since
    expr: |
      xdscope:calls:failing:since and (group by (<flow>) (xdscope:failing or xdscope:listener_lost) or group by (<service>) (xdscope:failing{service!=""}))
      or time() * (group by (<flow>) (xdscope:failing or xdscope:listener_lost) or group by (<service>) (xdscope:failing{service!=""}))
  # The services that page. A page begins only while the failures still go on, and keeps its labels
  # until it ends. Its reason is the most frequent new one, or the server's for an error answer.
  - record: xdscope:paging
    expr: |
      xdscope:paging and on (<service>) xdscope:failing
      or on (<service>) xdscope:could_page and on (<service>) (
        sum by (<service>) (xdscope:named{window="now"} and on (<flow>) xdscope:failing)
        >= sum by (<service>) (xdscope:calls{result!="ok"} and on (<flow>) xdscope:failing) / 2
      ) and on (<service>) time() - xdscope:calls:failing:since{workload=""} >= <limit for>
  - alert: XdscopeServiceFailingTraffic
    expr: |
      xdscope:paging * on (<service>) group_left ()
        (sum by (<service>) (xdscope:failing) / sum by (<service>) (xdscope:calls) or group by (<service>) (xdscope:failing))
    labels: {severity: critical, problem: ServiceFailingTraffic}
    annotations:
      summary: 'Traffic to {{ $labels.service }} is failing, mostly with {{ $labels.reason }}'
      description: '{{ $value | humanizePercentage }} of its calls fail, mostly with {{ $labels.reason }}. Run: xdscope why {{ $labels.service }} -n {{ $labels.<namespace> }}'
      <runbook>

# Which page speaks for a failing flow, the pages for whole workloads, and the warnings.
- name: xdscope-traffic-causes
  rules:
  # One scrape of each proxy, so that one that two jobs scrape counts once.
  - record: xdscope:scrape
    expr: |
      topk by (<proxy>) (1, label_replace(
        group by (<proxy>, job) (last_over_time(xdscope_successes_counted[<failure_window>])),
        "workload", "$1$2", "<pod>", "<workload_of_pod>"))
  # A workload that has lost the routes to many services gets one page, in place of theirs.
  - record: xdscope:lost_many
    expr: |
      count by (<workload_and_kept>) (
        xdscope:failing{service!=""} and on (<flow>) xdscope:added{result=~"<routing>"}
      ) >= <fleet_proxies>
  # Both ends see some failures. An inbound side is left to the callers' page for its namespace.
  - record: xdscope:cause
    expr: |
      topk by (<service>) (1, (xdscope:added or xdscope:calls{service!="", result!="ok"} / 1000)
        and on (<flow>) xdscope:failing{service!=""} unless on (<workload>) xdscope:lost_many
      ) unless on (<service>) (
        xdscope:failing{service=~"inbound:.*"} <= on (<cluster>, service_namespace) group_left ()
        4 * sum by (<cluster>, service_namespace) (xdscope:failing{service!~"|inbound:.*"}
          or last_over_time(xdscope:failing{service!~"inbound:.*"}[<short_window>]) and on (<service>) last_over_time(xdscope:paging[<short_window>]))
      )
  # No label ties a server to its service, so its reason is used only if its namespace has no other.
  - record: xdscope:could_page
    expr: |
      group by (<service>, <namespace>, reason) (label_replace(label_replace(
        xdscope:cause{result=~"error_answer|no_answer"} * on (<cluster>, service_namespace) group_left (result) (
          sum by (<cluster>, service_namespace, result) (xdscope:added{service=~"inbound:.*"})
          > on (<cluster>, service_namespace) group_left () 0.95 * sum by (<cluster>, service_namespace) (xdscope:added{service=~"inbound:.*"}))
        or on (<service>) xdscope:cause,
        "reason", "$1", "result", "(.*)"), "<namespace>", "$1", "service_namespace", "(.*)"))

  # Requests that find no route, where no service's page can speak for them. A pod that started
  # without its route table has no successes to lose.
  - record: xdscope:unrouted
    expr: |
      group by (<workload_and_kept>) (xdscope:lost_many or (
        xdscope:failing{service=""} or xdscope:calls{service="", result="no_route"}
          and on (<workload>) (xdscope:proxy and on (<proxy>) last_over_time(xdscope:fault{problem="RouteConfigMissing"}[<short_window>]))
      ) unless on (<workload>) (xdscope:failing{service!~"|inbound:.*"} and on (<flow>) xdscope:added{result=~"<routing>"}
        or xdscope:failing and on (<service>) xdscope:paging{reason=~"<routing>"}))
  - record: xdscope:unrouted:since
    expr: xdscope:unrouted:since and xdscope:unrouted or xdscope:unrouted * time()
  - record: xdscope:unrouted:paging
    expr: |
      xdscope:unrouted and (xdscope:unrouted:paging or (
        xdscope:unrouted:since <= time() - <for_seconds> and on (<workload>)
        sum by (<workload>) (xdscope:named{service="", window="now"})
          >= sum by (<workload>) (xdscope:calls{service="", result!="ok"}) / 2
      ))
  # Many such workloads in a cluster get one page, which names none.
  - alert: XdscopeLostRoutesFailingTraffic
    expr: |
      count by (<cluster>) (xdscope:unrouted:paging) >= <fleet_proxies> or on (<cluster>) (
        xdscope:unrouted:paging * sum by (<workload_and_kept>) (xdscope:calls{service="", result!="ok"})
          / sum by (<workload_and_kept>) (xdscope:calls{service=""})
        or xdscope:unrouted:paging
      )
    labels: {severity: critical, problem: LostRoutesFailingTraffic}
    annotations:
      summary: 'Requests find no route on {{ if $labels.workload }}{{ $labels.<namespace> }}/{{ $labels.workload }}{{ else }}{{ $value }} workloads{{ end }}'
      description: '{{ if $labels.workload }}{{ $value | humanizePercentage }} of its calls find no route. Run: xdscope why deploy/{{ $labels.workload }} -n {{ $labels.<namespace> }}{{ else }}Run: xdscope status{{ end }}'
      <runbook>

  # A gateway or waypoint that loses a listener, a certificate, an entrance or all its pods counts no
  # failure. It pages if a service's successes through it fall, and do not move to another listener,
  # gateway or name.
  - record: xdscope:removal
    expr: |
      group by (<workload>) (xdscope:gateways and on (<proxy>) (increase(xdscope_listener_removals_total[<short_window>]) > 0
        or xdscope_warming_seconds{<not type listener|cluster>} < <short_window_seconds>))
      or max by (<workload>) (max_over_time(xdscope:gateways[<short_window>])) > 0
        unless max by (<workload>) (xdscope:gateways) >= max by (<workload>) (max_over_time(xdscope:gateways[<short_window>]))
  - record: xdscope:cut
    expr: |
      group by (<flow>) (last_over_time(xdscope:calls{result="ok"}[<short_window>]) and on (<workload>) xdscope:removal
        or label_join(xdscope:reading{input="entrance"} or xdscope:deleted, "service", "", "resource") * on (<proxy>) group_left (workload) xdscope:proxy)
  # A service has been renamed if others in its namespace, which had next to no calls, gain as many as it loses.
  - record: xdscope:renamed
    expr: |
      abs((xdscope:lost and on (<flow>) last_over_time(xdscope:cut[<short_window>])) / on (<workload>, service_namespace) group_left ()
        sum by (<workload>, service_namespace) ((xdscope:calls{result="ok", service!=""} > 2 * xdscope:usual) - xdscope:usual
          or xdscope:calls{result="ok", service!=""} unless xdscope:usual)
      - 1) < 1/3
  - record: xdscope:gateway:lost
    expr: |
      sum by (<service>) (
        (xdscope:usual{result="ok"} - xdscope:calls or xdscope:usual{result="ok"} or -xdscope:calls{result="ok"})
        and on (<workload>) last_over_time(xdscope:gateways[<failure_window>]) unless on (<flow>) xdscope:renamed)
  - record: xdscope:lost:share
    expr: xdscope:lost / ignoring (result) xdscope:usual{result="ok"}
  - record: xdscope:listener_lost
    expr: |
      (xdscope:lost:share{service!=""} >= 0.35
        and on (<flow>) last_over_time(xdscope:cut[<short_window>])
        and xdscope:lost / 2 <= on (<service>) group_left () xdscope:gateway:lost
        unless on (<flow>) xdscope:failing unless on (<workload>) xdscope:unrouted
      or xdscope:lost:share and xdscope:listener_lost
        and on (<workload>) ALERTS{alertname="XdscopeGatewayLostListener", alertstate="firing"}
      ) and on (<flow>) last_over_time(xdscope:cut[<shrink_window>])
  - alert: XdscopeGatewayLostListener
    expr: max by (<workload_and_kept>) (xdscope:listener_lost)
    for: <for>
    labels: {severity: critical, problem: GatewayLostListener}
    annotations:
      summary: 'Gateway {{ $labels.<namespace> }}/{{ $labels.workload }} has lost a listener that carried traffic'
      description: '{{ with printf "xdscope:listener_lost{<cluster>=%q,<namespace>=%q,workload=%q}" $labels.<cluster> $labels.<namespace> $labels.workload | query | sortByLabel "service" }}Its calls to {{ (first .).Labels.service }} have stopped, and xdscope why takes that name too. {{ end }}Run: xdscope why deploy/{{ $labels.workload }} -n {{ $labels.<namespace> }}'
      <runbook>

  # The same, as faults of the callers' proxies, for `status` and for their own namespaces.
  - record: xdscope:found
    labels: {rank: 1-outage}
    expr: |
      group by (<proxy_and_kept>, problem, resource) (
        label_replace(label_replace(topk by (<workload>) (1, xdscope:failing{service!=""} and on (<service>)
          (xdscope:paging or xdscope:could_page and on (<service>) xdscope:named{window="now"})),
          "problem", "ServiceFailingTraffic", "", ""), "resource", "$1", "service", "(.*)")
        * on (<workload>) group_right (problem, resource) xdscope:proxy)
  - record: xdscope:found
    labels: {problem: LostRoutesFailingTraffic, rank: 1-outage}
    expr: group by (<proxy_and_kept>) (xdscope:proxy and on (<workload>) xdscope:unrouted)
  - record: xdscope:found
    labels: {problem: GatewayLostListener, rank: 1-outage}
    expr: group by (<proxy_and_kept>) (xdscope:proxy and on (<workload>) xdscope:listener_lost)
  - record: xdscope:found
    labels: {problem: TrafficBlackholed, rank: 3-warning}
    expr: group by (<proxy_and_kept>) (xdscope:proxy and on (<workload>) xdscope:calls{result="blackhole"})
  - alert: XdscopeNamespaceFailingTraffic
    expr: |
      xdscope:fault:namespace{problem=~"ServiceFailingTraffic|LostRoutesFailingTraffic|TrafficBlackholed"}
      and on (<cluster>, <namespace>) (xdscope:failing or xdscope:unrouted or xdscope:calls{result="blackhole"})
      unless on (<namespace_and_kept>, problem) ALERTS{severity="critical", alertstate="firing"}
    <warning have calls that fail, for which no page comes to this namespace>

# The changes of config after which calls fail, though Envoy fails none.
- name: xdscope-edits
  rules:
  - record: xdscope:deletions
    expr: sum by (<cluster>) (pilot_k8s_reg_events{type="Services", event="delete"} or pilot_k8s_cfg_events{type="ServiceEntry", event="delete"} or 0 * pilot_services)
  - record: xdscope:raw
    labels: {input: entrance}
    expr: |
      max by (<proxy_and_kept>, <holders name>) (
        xdscope_entrance_removals_total unless xdscope_entrance_removals_total == xdscope_entrance_removals_total offset <short_window>)
  - record: xdscope:raw
    labels: {input: service}
    expr: |
      max by (<proxy_and_kept>, <holders name>) (
        xdscope_service_removals_total unless xdscope_service_removals_total == xdscope_service_removals_total offset <short_window>)
  # A service that is gone from a waypoint has only stopped using it, if istiod saw none deleted or
  # kube-state-metrics still lists it.
  - record: xdscope:deleted
    expr: |
      label_replace(xdscope:reading{input="service"}, "id", "$1", "resource", "(.*)[.]svc[.].*")
      unless on (<cluster>) changes(xdscope:deletions[<failure_window>]) == 0
      unless on (<cluster>, id) label_join(kube_service_info, "id", ".", "service", "namespace")
  - record: xdscope:raw
    labels: {input: edit}
    expr: max by (<proxy_and_kept>, <holders name>) (rate(xdscope_errors_after_edit_total[<short_window>]) > 0)
  - record: xdscope:edited
    expr: |
      xdscope:edited and on (<flow>) xdscope:failing
      or group by (<flow>) (label_join(xdscope:reading{input="edit"}, "service", "", "resource") * on (<proxy>) group_left (workload) xdscope:proxy)

# A service that is scaled to zero on purpose looks the same, so this warns only where someone
# calls it, or where no traffic is counted.
- name: xdscope-endpoints
  rules:
  - record: xdscope:raw
    labels: {input: lost_endpoints}
    expr: max by (<proxy_and_kept>, <holders cluster_name>) (last_over_time(xdscope_cluster_lost_endpoints[<stale_after>]) > 0)
  - record: xdscope:found
    labels: {problem: EndpointsLost, rank: 3-warning, rests_on: cluster_lost_endpoints}
    expr: |
      max without (input, service) (
        label_replace(xdscope:reading{input="lost_endpoints"}, "service", "$1", "resource", "(?:.*[|]|outbound_[.][0-9]+_[.][^.]*_[.])?(.+)")
        and on (<namespace_and_kept>, service) xdscope:named{result="no_healthy_upstream", window="long"}
        or xdscope:reading{input="lost_endpoints"} unless on (<proxy>) last_over_time(xdscope_successes_counted[<stale_after>]))
  - alert: XdscopeEndpointsLost
    expr: xdscope:fault:namespace{problem="EndpointsLost"}
    <warning call a cluster that has no healthy endpoint left>
