apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: waypoint, namespace: shop}
spec:
  gatewayClassName: istio-waypoint
  listeners: [{name: mesh, port: 15008, protocol: HBONE}]
---
# istiod would make this, if it had its injection templates.
apiVersion: v1
kind: Service
metadata:
  name: waypoint
  namespace: shop
  labels: {gateway.istio.io/managed: istio.io-mesh-controller, gateway.networking.k8s.io/gateway-name: waypoint}
spec:
  clusterIP: 127.96.1.8
  ports: [{name: mesh, port: 15008, appProtocol: hbone}]
  selector: {gateway.networking.k8s.io/gateway-name: waypoint}
---
apiVersion: v1
kind: Service
metadata:
  name: orders
  namespace: shop
  labels: {istio.io/use-waypoint: waypoint}
spec:
  clusterIP: 127.96.1.9
  ports: [{name: http, port: 80}, {name: tcp, port: 9000}]
  selector: {app: orders}
