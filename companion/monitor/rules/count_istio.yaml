  # The largest job's count is taken, so that a proxy that two jobs scrape counts once.
  - record: xdscope:unpacked
    expr: |
      max without (job) (sum by (<workload_and_kept>, job, service, result, window) (
        label_replace(label_replace(label_replace(label_replace(label_join(
        xdscope:istio:results unless xdscope:istio:results{result="ok", window!=""}, "all", ",", "destination_service", "result"),
        "service", "$1", "destination_service", "(.*)"),
        "service", "__overflow__", "destination_service", "unknown"),
        "service", "__unrouted__", "all", "unknown,(no_route|blackhole|passthrough)"),
        "service", "__inbound__", "reporter", "destination")))
