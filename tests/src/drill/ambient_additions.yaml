# What the mutator can also add to a namespace that is built on the Gateway API.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
spec:
  parentRefs: [<{name: edge}|{group: "", kind: Service, name: cart}|{group: "", kind: Service, name: api}>]
  rules:
  - matches: [{path: {value: /orders/7}}, {path: {value: </items/7|/old>}}]
    backendRefs: [<{name: api, port: 80}|{name: api, port: 81}|{name: ghost, port: 80}|{name: api, namespace: shop, port: 80}>]
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
spec:
  targetRefs: [<{group: "", kind: Service, name: cart}|{group: gateway.networking.k8s.io, kind: Gateway, name: waypoint}>]
  action: <DENY|ALLOW>
  rules: [<{from: [{source: {namespaces: [NS]}}]}|{to: [{operation: {paths: [/admin]}}]}>]
