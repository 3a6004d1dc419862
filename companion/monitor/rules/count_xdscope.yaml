  # Calls a second in the short window. Failures are also counted in the long one, and between the
  # last two scrapes.
  - record: xdscope:packed
    expr: |
      sum by (<workload_and_kept>, <holders name>, outcome, exported_outcome) (
        rate(xdscope_service_calls_total[<short_window>]) * on (<proxy>, job) group_left (workload) xdscope:scrape
      ) > 0
  - record: xdscope:packed
    labels: {window: long}
    expr: |
      sum by (<workload_and_kept>, <holders name>, outcome, exported_outcome) (
        (rate(xdscope_service_calls_total{<not outcome ok>}[<failure_window>]) > 0) * on (<proxy>, job) group_left (workload) xdscope:scrape
      )
  - record: xdscope:packed
    labels: {window: now}
    expr: |
      sum by (<workload_and_kept>, <holders name>, outcome, exported_outcome) (
        (irate(xdscope_service_calls_total{<not outcome ok>}[<short_window>]) > 0) * on (<proxy>, job) group_left (workload) xdscope:scrape
      )
  # Each label is taken from `tag` if it is packed there, and else from the first of its two names.
  - record: xdscope:unpacked
    expr: |
      sum by (<workload_and_kept>, service, result, window) (label_replace(label_replace(label_replace(label_replace(
        label_join(xdscope:packed, "all", ",", "exported_tag", "tag", "exported_name", "name", "exported_outcome", "outcome"),
        "service", "$1$2", "all", "(?:.*,)?name=([^,]*).*|(?:[^,]*,){2},?([^,]*).*"),
        "result", "$1$2", "all", ".*,outcome=([^,]*).*|(?:[^,]*,){4},?([^,]*).*"),
        "service", "$1.$2", "service", "(.*)%2E(.*)"),
        "service", "$1.$2", "service", "(.*)%2E(.*)"))
