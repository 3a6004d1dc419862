# Routes that lead nowhere, or have gone, whether or not traffic takes them.
- name: xdscope-routes
  rules:
  - record: xdscope:raw
    labels: {problem: RouteMissingCluster, rank: 3-warning, rests_on: route_missing_cluster}
    expr: max by (<proxy_and_kept>, <holders cluster_name>) (last_over_time(xdscope_route_missing_cluster[<stale_after>]) > 0)
  - alert: XdscopeRouteMissingCluster
    expr: xdscope:fault:namespace{problem="RouteMissingCluster"}
    <warning route to a cluster that they do not have>

  - record: xdscope:raw
    labels: {problem: RouteConfigMissing, rank: 3-warning, rests_on: route_config_missing}
    expr: max by (<proxy_and_kept>, <holders route_config>) (last_over_time(xdscope_route_config_missing[<stale_after>]) > 0)
  # It is recorded for one process, so that a hot restart leaves no false peak behind.
  - record: xdscope:virtual_hosts
    expr: |
      max by (<proxy_and_kept>) (last_over_time(xdscope_resources{<not type listener|cluster|route|route_config|secret>}[<stale_after>]))
      / on (<proxy>) group_left () (1 + (max by (<proxy>) (<heartbeat>) > bool 1.5 * time() + 60))
  - record: xdscope:found
    labels: {problem: RoutesShrunk, rank: 5-notice, rests_on: inventory}
    expr: xdscope:virtual_hosts < <shrink_ratio> * (max_over_time(xdscope:virtual_hosts[<shrink_window>]) >= <shrink_minimum>)
  - alert: XdscopeRoutesLost
    expr: xdscope:fault:namespace{problem=~"RouteConfigMissing|RoutesShrunk"}
    <warning lack a route table, or have lost much of theirs>
