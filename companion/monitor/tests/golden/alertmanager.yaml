route:
  receiver: default
  routes:
  - matchers:
    - alertname=~"Xdscope.+"
    - severity="critical"
    - service!=""
    group_by:
    - cluster
    - namespace
  - matchers:
    - alertname=~"Xdscope.+"
    - severity="critical"
    group_by:
    - alertname
    - cluster
  - matchers:
    - alertname=~"Xdscope.+"
    group_by:
    - alertname
    - cluster
    - namespace
receivers:
- name: default
inhibit_rules:
- source_matchers:
  - alertname=~"Xdscope.+"
  - severity="critical"
  target_matchers:
  - alertname=~"Xdscope.+"
  - severity="warning"
  equal:
  - cluster
  - namespace
  - problem
