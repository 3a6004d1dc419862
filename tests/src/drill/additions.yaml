# What the mutator can add. Of <a|b> it picks one, and NS is the namespace.
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
spec:
  selector: {matchLabels: {app: <api|store|edge|web>}}
  action: <DENY|ALLOW>
  rules: [<{from: [{source: {principals: [cluster.local/ns/NS/sa/web]}}]}|{to: [{operation: {paths: [/admin]}}]}|{from: [{source: {notRequestPrincipals: ["*"]}}]}|{to: [{operation: {ports: ["5432"]}}]}>]
---
apiVersion: security.istio.io/v1
kind: RequestAuthentication
spec:
  selector: {matchLabels: {app: <api|store|edge>}}
  jwtRules: [{issuer: login, jwks: '{"keys":[{"kty":"oct","alg":"HS256","k":"ZHJpbGw"}]}'}]
---
apiVersion: security.istio.io/v1
kind: PeerAuthentication
spec:
  selector: {matchLabels: {app: <api|store>}}
  mtls: {mode: <DISABLE|PERMISSIVE>}
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
spec:
  host: <db|ledger|api>.NS.svc.cluster.local
  workloadSelector: {matchLabels: {app: <web|api|edge>}}
  trafficPolicy: <{tls: {mode: DISABLE}}|{tls: {mode: SIMPLE}}|{proxyProtocol: {version: V1}}|{connectionPool: {tcp: {maxConnections: 1}}}|{loadBalancer: {simple: RANDOM}}>
---
apiVersion: networking.istio.io/v1
kind: VirtualService
spec:
  hosts: [ledger.NS.svc.cluster.local]
  http:
  - route: [{destination: {host: <ledger|ledger|api>.NS.svc.cluster.local}}]
    <timeout: 1ms|timeout: 30s|fault: {abort: {httpStatus: 503, percentage: {value: 100}}}|fault: {delay: {fixedDelay: 60s, percentage: {value: 100}}}|match: [{headers: {x-team: {exact: blue}}}]|rewrite: {authority: other}>
---
apiVersion: networking.istio.io/v1
kind: VirtualService
spec:
  hosts: [ledger.NS.svc.cluster.local]
  http: [{directResponse: {status: <503|404>}, match: [{uri: {prefix: </|/old>}}]}, {route: [{destination: {host: ledger.NS.svc.cluster.local}}]}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
spec:
  hosts: [db.NS.svc.cluster.local]
  tcp: [{route: [{destination: {host: db.NS.svc.cluster.local, <subset: primary|port: {number: 5432}|port: {number: 5433}>}}]}]
---
apiVersion: networking.istio.io/v1
kind: Sidecar
spec:
  workloadSelector: {labels: {app: <web|api>}}
  outboundTrafficPolicy: {mode: <ALLOW_ANY|REGISTRY_ONLY>}
  egress: [{hosts: [<./*|istio-system/*|./api.NS.svc.cluster.local>]}]
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
spec:
  hosts: [<partner|other>.example.com]
  ports: [{name: http, number: 80, protocol: HTTP}]
  resolution: STATIC
  endpoints: [{address: 10.0.0.1, ports: {http: 81}}]
---
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
spec:
  workloadSelector: {labels: {app: <api|store|edge|web>}}
  configPatches:
  - applyTo: HTTP_FILTER
    match: {listener: {filterChain: {filter: {name: envoy.filters.network.http_connection_manager, subFilter: {name: envoy.filters.http.router}}}}}
    patch:
      operation: INSERT_BEFORE
      value:
        name: envoy.filters.http.local_ratelimit
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit
          stat_prefix: limit
          token_bucket: {max_tokens: <1|1|1000>, fill_interval: 3600s}
          filter_enabled: {default_value: {numerator: 100}}
          filter_enforced: {default_value: {numerator: <100|100|0>}}
---
apiVersion: extensions.istio.io/v1alpha1
kind: WasmPlugin
spec:
  selector: {matchLabels: {app: <api|store|edge>}}
  url: http://127.0.0.1:1/plugin.wasm
  failStrategy: <FAIL_CLOSE|FAIL_OPEN>
