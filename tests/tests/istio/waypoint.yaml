# istiod gives a Gateway no address while its Service has no endpoint, and no controller runs here.
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: waypoint, namespace: shop, labels: {kubernetes.io/service-name: waypoint}}
addressType: IPv4
ports: [{name: mesh, port: 15008}]
endpoints: [{addresses: [192.0.2.1]}]
---
apiVersion: v1
kind: Service
metadata: {name: orders, namespace: shop, labels: {istio.io/use-waypoint: waypoint}}
spec:
  clusterIP: 127.96.1.9
  ports: [{name: http, port: 80, targetPort: 8080}, {name: tcp, port: 9000}]
  selector: {app: orders}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: orders, namespace: shop}
spec:
  parentRefs: [{group: "", kind: Service, name: orders, port: 80}]
  rules:
  - backendRefs: [{name: orders, port: 80}]
  - name: refunds
    matches: [{path: {value: /refunds}}]
    backendRefs: [{name: orders, port: 80}]
---
# With no ztunnel beside it, the server takes plain text from the waypoint.
apiVersion: security.istio.io/v1
kind: PeerAuthentication
metadata: {name: plain, namespace: shop}
spec: {selector: {matchLabels: {app: orders}}, mtls: {mode: DISABLE}}
