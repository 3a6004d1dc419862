# Certificates that expire, are not renewed or cannot be used.
- name: xdscope-certificates
  rules:
  # The workload's own certificate lives for hours, so only its renewal is judged. The value is the
  # expiry, which a hot restart doubles.
  - record: xdscope:raw
    labels: {problem: CertificateExpiring, rank: 3-warning, rests_on: secret_expiry}
    expr: |
      min by (<proxy_and_kept>, <holders secret>) (
        (last_over_time(xdscope_secret_expiry_timestamp_seconds{<not secret default|spiffe://[^,]*>}[<stale_after>]) > 0)
        / on (<proxy>, job) group_left () (1 + (max by (<proxy>, job) (<heartbeat>) > bool 1.5 * time() + 60))
        < time() + <expiry_warning_seconds>
      )
  - alert: XdscopeCertificateExpiring
    expr: xdscope:fault:namespace{problem="CertificateExpiring"}
    <warning hold a certificate that expires soon, or has expired>
  # A short-lived certificate is always near its end, but is never held for as long as expiry_page.
  # The cluster's history counts, because a pod that has just started has none.
  - record: xdscope:unrenewed
    expr: |
      min by (<cluster>, resource) (xdscope:fault{problem="CertificateExpiring"})
      == min by (<cluster>, resource) (min_over_time(xdscope:fault{problem="CertificateExpiring"}[<expiry_page>]))
      and on (<cluster>, resource) last_over_time(xdscope:fault{problem="CertificateExpiring"}[<stale_after>] offset <expiry_known_for>)
  - record: xdscope:expiry_imminent
    expr: |
      label_replace(
        xdscope:fault:seen{problem="CertificateExpiring"} - time() <= 0
        or xdscope:fault:seen{problem="CertificateExpiring"} - time() < <expiry_page_seconds> and on (<cluster>, resource) xdscope:unrenewed,
        "secret", "$1", "resource", "(.*)")
  # The name of a Kubernetes Secret means something only within one namespace.
  - alert: XdscopeCertificateExpiryImminent
    expr: |
      min by (<namespace_and_kept>, problem, secret) (xdscope:expiry_imminent{secret=~"kubernetes.*"})
      or min by (<cluster>, problem, secret) (xdscope:expiry_imminent{secret!~"kubernetes.*"})
    for: <for>
    <page Certificate {{ $labels.secret }} has {{ $value | humanizeDuration }} left, and is not being renewed>

  # Proxies are not counted by secret, because under SPIRE each has a name of its own.
  - record: xdscope:raw
    labels: {problem: RotationOverdue, rank: 2-fault, rests_on: secret_expiry}
    expr: max by (<proxy_and_kept>) (last_over_time(xdscope_secret_rotation_overdue[<stale_after>]) > 0)
  - alert: XdscopeRotationOverdue
    expr: xdscope:fault:namespace{problem="RotationOverdue"}
    <warning should have renewed their certificates by now>
  # One page for the cluster. Renewals that became overdue during a channel's outage are left to
  # its page, unless this one already fires.
  - alert: XdscopeFleetRotationOverdue
    expr: |
      count by (<cluster>, problem) (xdscope:fault:fleet{problem="RotationOverdue"} unless ignoring (workload) (
        xdscope:fault:since{problem="RotationOverdue"} >= on (<proxy>) group_left () (min by (<proxy>) (xdscope:outage) - <for_seconds>)
        unless on (<cluster>) ALERTS{alertname="XdscopeFleetRotationOverdue", alertstate="firing"}
      ))
    for: <for>
    <page {{ $value }} proxies should have renewed their certificates by now>

  - record: xdscope:raw
    labels: {problem: SecretRejected, rank: 2-fault, rests_on: secret_rejected}
    expr: max by (<proxy_and_kept>, <holders secret>) (last_over_time(xdscope_secret_rejected[<stale_after>]) > 0)
  - alert: XdscopeFleetSecretRejected
    expr: |
      count by (<namespace_and_kept>, workload, problem, secret) (
        label_replace(xdscope:fault:fleet{problem="SecretRejected"}, "secret", "$1", "resource", "(.*)"))
    for: <for>
    <page {{ $value }} proxies in {{ $labels.<namespace> }} refused the certificate in {{ $labels.secret }}>
  - record: xdscope:raw
    labels: {problem: CertificateNotYetValid, rank: 2-fault, rests_on: secret_expiry}
    expr: max by (<proxy_and_kept>, <holders secret>) (last_over_time(xdscope_secret_not_before_timestamp_seconds[<stale_after>]) > time())
  - alert: XdscopeFleetCertificateNotYetValid
    expr: |
      count by (<namespace_and_kept>, workload, problem, secret) (
        label_replace(xdscope:fault:fleet{problem="CertificateNotYetValid"}, "secret", "$1", "resource", "(.*)"))
    for: <for>
    <page {{ $value }} proxies in {{ $labels.<namespace> }} hold {{ $labels.secret }}, which is not valid yet>

  # Proxies that lack a root from which others in their cluster have certificates. A root that a cap
  # has left unnamed may be the very one that seems to be missing.
  - record: xdscope:raw
    labels: {input: issuing_root}
    expr: |
      group by (<cluster>, <holders root>) (
        last_over_time(xdscope_issuing_root_info[<stale_after>]) > 0
        unless on (<proxy>) (xdscope:gone or xdscope:fault:due{problem="Stale"})
      )
  - record: xdscope:raw
    labels: {input: trusted_root}
    expr: group by (<proxy_and_kept>, <holders root>) (last_over_time(xdscope_trust_root_info[<stale_after>]) > 0)
  - record: xdscope:found
    labels: {problem: RootNotTrusted, rank: 3-warning, rests_on: secret_expiry}
    expr: |
      count by (<cluster>) (xdscope:reading{input="issuing_root", resource!="__overflow__"})
      - on (<cluster>) group_right () sum by (<proxy_and_kept>) (
        xdscope:reading{input="trusted_root"} and on (<cluster>, resource) xdscope:reading{input="issuing_root"}
        or 0 * xdscope:reading{input="trusted_root"}
      ) > 0 unless on (<proxy>) xdscope:reading{input="trusted_root", resource="__overflow__"}
  - alert: XdscopeCertificateUnusable
    expr: xdscope:fault:namespace{problem=~"SecretRejected|CertificateNotYetValid|RootNotTrusted"}
    <warning cannot use a certificate, or cannot trust those of others>
