# The API server refuses loopback addresses in an EndpointSlice, so pods are selected by
# ServiceEntries. A Service can select a WorkloadEntry.
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: api, namespace: shop}
spec:
  hosts: [api.shop.svc.cluster.local]
  addresses: [127.96.1.1]
  ports: [{name: http, number: 80, targetPort: 8080, protocol: HTTP}]
  location: MESH_INTERNAL
  resolution: STATIC
  workloadSelector: {labels: {app: api}}
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: db, namespace: shop}
spec:
  hosts: [db.shop.svc.cluster.local]
  addresses: [127.96.1.2]
  ports: [{name: tcp, number: 9000, protocol: TCP}]
  location: MESH_INTERNAL
  resolution: STATIC
  workloadSelector: {labels: {db: "yes"}}
---
apiVersion: v1
kind: Service
metadata: {name: billing, namespace: shop}
spec:
  clusterIP: 127.96.1.3
  ports: [{name: http, port: 80, targetPort: 8080}]
  selector: {app: billing}
---
apiVersion: security.istio.io/v1
kind: PeerAuthentication
metadata: {name: strict, namespace: shop}
spec:
  mtls: {mode: STRICT}
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: api-versions, namespace: shop}
spec:
  host: api.shop.svc.cluster.local
  subsets: [{name: v1, labels: {app: api}}]
---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: edge, namespace: shop}
spec:
  selector: {app: edge}
  servers: [{hosts: ["*"], port: {name: http, number: 8081, protocol: HTTP}}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: api-routes, namespace: shop}
spec:
  hosts: [api.shop.svc.cluster.local]
  gateways: [mesh, edge]
  http:
    - name: main
      # Istio's default retries would hide a failed request.
      retries: {attempts: 0}
      route: [{destination: {host: api.shop.svc.cluster.local, subset: v1}}]
