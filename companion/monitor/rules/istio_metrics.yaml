# Istio's standard metrics, as the calls that the traffic pages read.
- name: xdscope-istio-metrics
  rules:
  # Calls a second in the short window, in the long one, and between the last two scrapes.
  - record: xdscope:istio:calls
    expr: |
      sum by (<workload_and_kept>, job, reporter, destination_service, destination_service_name, response_code, grpc_response_status, response_flags) (label_replace(
        rate(istio_requests_total[<short_window>]) > 0 or rate(istio_tcp_connections_closed_total[<short_window>]) > 0,
        "workload", "$1$2", "<pod>", "<workload_of_pod>"))
  - record: xdscope:istio:calls
    labels: {window: long}
    expr: |
      sum by (<workload_and_kept>, job, reporter, destination_service, destination_service_name, response_code, grpc_response_status, response_flags) (label_replace(
        rate(istio_requests_total[<failure_window>]) > 0 or rate(istio_tcp_connections_closed_total[<failure_window>]) > 0,
        "workload", "$1$2", "<pod>", "<workload_of_pod>"))
  - record: xdscope:istio:calls
    labels: {window: now}
    expr: |
      sum by (<workload_and_kept>, job, reporter, destination_service, destination_service_name, response_code, grpc_response_status, response_flags) (label_replace(
        irate(istio_requests_total[<short_window>]) > 0 or irate(istio_tcp_connections_closed_total[<short_window>]) > 0,
        "workload", "$1$2", "<pod>", "<workload_of_pod>"))
  # Each call gets one result. No label tells a sidecar's 401 or 403 from its application's.
  - record: xdscope:istio:results
    labels: {result: ok}
    expr: xdscope:istio:calls{response_code=~"[123]..|", grpc_response_status=~"0|", response_flags=~"-|DI|DC", destination_service_name!="BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: blackhole}
    expr: xdscope:istio:calls{destination_service_name="BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: passthrough}
    expr: xdscope:istio:calls{destination_service_name=~".*PassthroughCluster.*", response_flags!="-"} unless ignoring (result) xdscope:istio:results{result="ok"}
  - record: xdscope:istio:results
    labels: {result: denied_rbac}
    expr: |
      xdscope:istio:calls{reporter="destination", response_flags="-", response_code=~"401|403"}
      or xdscope:istio:calls{reporter="destination", response_flags="-", grpc_response_status=~"7|16"}
  - record: xdscope:istio:results
    labels: {result: error_answer}
    expr: xdscope:istio:calls{reporter!="destination", response_flags=~"-|URX|DI"} unless ignoring (result) xdscope:istio:results{result=~"ok|blackhole|passthrough"}
  - record: xdscope:istio:results
    labels: {result: no_answer}
    expr: xdscope:istio:calls{response_code="0", response_flags=~"(DI,)?DC", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: no_route}
    expr: xdscope:istio:calls{response_flags=~"(.*,)?(NR)(,.*)?", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: no_cluster}
    expr: xdscope:istio:calls{response_flags=~"(.*,)?(NC)(,.*)?", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: no_healthy_upstream}
    expr: xdscope:istio:calls{response_flags=~"(.*,)?(UH)(,.*)?", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: connect_failed}
    expr: xdscope:istio:calls{response_flags=~"(.*,)?(UF|DF)(,.*)?", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: reset}
    expr: xdscope:istio:calls{response_flags=~"(.*,)?(UC|UR|LR|UPE)(,.*)?", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: timeout}
    expr: xdscope:istio:calls{response_flags=~"(.*,)?(UT|SI|UMSDR)(,.*)?", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: overflow}
    expr: xdscope:istio:calls{response_flags=~"(.*,)?(UO|OM)(,.*)?", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: rate_limited}
    expr: xdscope:istio:calls{response_flags=~"(.*,)?(RL)(,.*)?", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: denied_ext_authz}
    expr: xdscope:istio:calls{response_flags=~"(.*,)?(UAEX)(,.*)?", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
  - record: xdscope:istio:results
    labels: {result: fault_injected}
    expr: xdscope:istio:calls{response_flags=~"(.*,)?(FI)(,.*)?", destination_service_name!~".*PassthroughCluster.*|BlackHoleCluster"}
