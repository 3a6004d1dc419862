# What a namespace that is built on the Gateway API has in place of Istio's own routing objects.
apiVersion: v1
kind: Service
metadata: {name: edge}
spec:
  clusterIP: 127.96.NUMBER.5
  selector: {app: edge}
  ports: [{name: http, port: 8080, targetPort: 8080}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: istio
  addresses: [{type: Hostname, value: edge.NS.svc.cluster.local}]
  listeners: [{name: http, port: 8080, protocol: HTTP, hostname: shop.example.com}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: edge}]
  hostnames: [shop.example.com]
  rules: [{matches: [{path: {value: /orders}}], backendRefs: [{name: api, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: api}
spec:
  parentRefs: [{group: "", kind: Service, name: api}]
  rules: [{name: orders, matches: [{path: {value: /orders}}], backendRefs: [{name: api, port: 80, weight: 1}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: ledger}
spec:
  parentRefs: [{group: "", kind: Service, name: ledger}]
  rules: [{matches: [{method: {service: bank.Ledger}}], backendRefs: [{name: ledger, port: 9090}]}]
---
apiVersion: v1
kind: Service
metadata: {name: cart, labels: {istio.io/use-waypoint: waypoint}}
spec:
  clusterIP: 127.96.NUMBER.4
  selector: {app: cart}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
# With no ztunnel beside it, the server takes plain text from the waypoint.
apiVersion: security.istio.io/v1
kind: PeerAuthentication
metadata: {name: cart}
spec: {selector: {matchLabels: {app: cart}}, mtls: {mode: PERMISSIVE}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: cart}
spec:
  parentRefs: [{group: "", kind: Service, name: cart}]
  rules: [{matches: [{path: {value: /items}}], backendRefs: [{name: cart, port: 80}]}]
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: {name: cart}
spec:
  targetRefs: [{group: "", kind: Service, name: cart}]
  action: ALLOW
  rules: [{from: [{source: {principals: [cluster.local/ns/NS/sa/web]}}], to: [{operation: {methods: [GET]}}]}]
