# One healthy namespace. NS is its name and NUMBER its number.
apiVersion: v1
kind: Service
metadata: {name: api}
spec:
  clusterIP: 127.96.NUMBER.1
  selector: {app: api}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: v1
kind: Service
metadata: {name: ledger}
spec:
  clusterIP: 127.96.NUMBER.2
  selector: {app: store}
  ports: [{name: grpc, port: 9090, targetPort: 9090}]
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec:
  clusterIP: 127.96.NUMBER.3
  selector: {app: store}
  ports: [{name: tcp, port: 5432, targetPort: 5432}]
---
apiVersion: security.istio.io/v1
kind: PeerAuthentication
metadata: {name: default}
spec: {mtls: {mode: STRICT}}
---
apiVersion: networking.istio.io/v1
kind: Sidecar
metadata: {name: default}
spec:
  outboundTrafficPolicy: {mode: ALLOW_ANY}
  egress: [{hosts: [./api.NS.svc.cluster.local, ./ledger.NS.svc.cluster.local, ./db.NS.svc.cluster.local]}]
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: api}
spec:
  host: api.NS.svc.cluster.local
  trafficPolicy:
    tls: {mode: ISTIO_MUTUAL}
    outlierDetection: {consecutive5xxErrors: 3, interval: 1s, baseEjectionTime: 30s, maxEjectionPercent: 50}
  subsets: [{name: stable, labels: {version: v1}}, {name: canary, labels: {version: v2}}]
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: ledger}
spec:
  host: ledger.NS.svc.cluster.local
  trafficPolicy: {tls: {mode: ISTIO_MUTUAL}, loadBalancer: {simple: ROUND_ROBIN}}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: api}
spec:
  hosts: [api.NS.svc.cluster.local]
  http:
  - name: orders
    match: [{uri: {prefix: /orders}}]
    retries: {attempts: 2, retryOn: 5xx}
    route:
    - {destination: {host: api.NS.svc.cluster.local, subset: stable}, weight: 100}
    - {destination: {host: api.NS.svc.cluster.local, subset: canary}, weight: 0}
---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  selector: {app: edge}
  servers: [{port: {name: http, number: 8080, protocol: HTTP}, hosts: [shop.example.com]}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: shop}
spec:
  hosts: [shop.example.com]
  gateways: [edge]
  http:
  - match: [{uri: {prefix: /orders}}]
    route: [{destination: {host: api.NS.svc.cluster.local, port: {number: 80}}}]
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: {name: api}
spec:
  selector: {matchLabels: {app: api}}
  action: ALLOW
  rules:
  - from: [{source: {principals: [cluster.local/ns/NS/sa/web, cluster.local/ns/NS/sa/edge]}}]
    to: [{operation: {methods: [GET], paths: [/orders*]}}]
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: {name: store}
spec:
  selector: {matchLabels: {app: store}}
  action: ALLOW
  rules:
  - from: [{source: {namespaces: [NS]}}]
    to: [{operation: {ports: ["9090"]}}]
  - from: [{source: {principals: [cluster.local/ns/NS/sa/api]}}]
    to: [{operation: {ports: ["5432"]}}]
