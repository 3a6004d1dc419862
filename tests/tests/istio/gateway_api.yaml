apiVersion: v1
kind: Service
metadata: {name: billing, namespace: shop}
spec:
  clusterIP: 127.96.1.3
  ports: [{name: http, port: 80, targetPort: 8080}]
  selector: {app: billing}
---
apiVersion: v1
kind: Service
metadata: {name: db, namespace: shop}
spec:
  clusterIP: 127.96.1.2
  ports: [{name: tcp, port: 9000}]
  selector: {app: billing}
---
apiVersion: v1
kind: Service
metadata: {name: edge, namespace: shop}
spec:
  ports: [{name: http, port: 8081}]
  selector: {app: edge}
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata: {name: edge, namespace: shop}
spec: {address: 127.10.0.4, labels: {app: edge}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: shop}
spec:
  gatewayClassName: istio
  addresses: [{type: Hostname, value: edge.shop.svc.cluster.local}]
  listeners: [{name: http, port: 8081, protocol: HTTP, hostname: "*.example.com", allowedRoutes: {namespaces: {from: All}}}]
---
apiVersion: gateway.networking.k8s.io/v1beta1
kind: ReferenceGrant
metadata: {name: team, namespace: shop}
spec:
  from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: team}]
  to: [{group: "", kind: Service}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: store, namespace: team}
spec:
  parentRefs: [{name: edge, namespace: shop}]
  hostnames: [store.example.com]
  rules: [{backendRefs: [{name: billing, namespace: shop, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: ledger, namespace: shop}
spec:
  parentRefs: [{name: edge}]
  hostnames: [store.example.com]
  rules: [{name: post, matches: [{method: {service: bank.Ledger, method: Post}}], backendRefs: [{name: billing, port: 80}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata: {name: db, namespace: shop}
spec:
  parentRefs: [{group: "", kind: Service, name: db}]
  rules: [{backendRefs: [{name: db, port: 9000}]}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: root, namespace: shop}
spec:
  hosts: [billing]
  http:
  - {match: [{uri: {prefix: /new}}], delegate: {name: child, namespace: team}}
  - route: [{destination: {host: billing, subset: old}}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: child, namespace: team}
spec:
  http: [{route: [{destination: {host: billing.shop.svc.cluster.local, subset: new}}]}]
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: first, namespace: shop}
spec: {host: billing, subsets: [{name: old, labels: {app: billing}}]}
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: second, namespace: shop}
spec: {host: billing, subsets: [{name: new, labels: {app: billing}}]}
