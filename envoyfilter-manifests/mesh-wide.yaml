# xdscope manifest --mesh-wide --module-url oci://registry.example.com/xdscope:0.1.0 --traffic off
# The hash is a placeholder, as it differs between compilers. Run the command for the real one.
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata:
  name: xdscope
  namespace: istio-system
  labels:
    app.kubernetes.io/name: xdscope
spec:
  priority: 100
  configPatches:
  - applyTo: EXTENSION_CONFIG
    patch:
      operation: ADD
      value:
        name: xdscope-watcher.mesh.wide
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
          config:
            name: xdscope-watcher.mesh.wide
            root_id: watcher:3:mesh.wide
            fail_open: true
            vm_config:
              vm_id: xdscope
              runtime: envoy.wasm.runtime.v8
              code:
                remote:
                  http_uri:
                    uri: oci://registry.example.com/xdscope:0.1.0
                    cluster: _
                    timeout: 5s
                  sha256: ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff
            capability_restriction_config:
              allowed_capabilities:
                clock_time_get: {}
                environ_get: {}
                environ_sizes_get: {}
                fd_write: {}
                proc_exit: {}
                proxy_define_metric: {}
                proxy_get_buffer_bytes: {}
                proxy_get_current_time_nanoseconds: {}
                proxy_get_header_map_value: {}
                proxy_get_metric: {}
                proxy_get_property: {}
                proxy_get_shared_data: {}
                proxy_grpc_call: {}
                proxy_http_call: {}
                proxy_increment_metric: {}
                proxy_log: {}
                proxy_record_metric: {}
                proxy_set_effective_context: {}
                proxy_set_shared_data: {}
                proxy_set_tick_period_milliseconds: {}
                proxy_on_configure: {}
                proxy_on_context_create: {}
                proxy_on_delete: {}
                proxy_on_grpc_close: {}
                proxy_on_grpc_receive: {}
                proxy_on_http_call_response: {}
                proxy_on_log: {}
                proxy_on_tick: {}
            configuration:
              "@type": type.googleapis.com/google.protobuf.StringValue
              value: "{\"admin_cluster\":\"prometheus_stats\",\"failure_samples\":\"on\",\"inventory\":\"local\",\"max_fetch_kib\":30720,\"max_series\":500,\"poll_interval\":\"5s\",\"rotation_overdue_ratio\":0.75,\"traffic\":\"off\"}"
  - applyTo: LISTENER
    match:
      context: ANY
      proxy:
        proxyVersion: ^(1\.([3-9]\d|\d{3,})|([2-9]|\d{2,})\.\d+)(\D|$)
    patch:
      operation: ADD
      value:
        name: xdscope.mesh.wide
        internal_listener: {}
        filter_chains:
        - filter_chain_match:
            transport_protocol: none
          filters:
          - name: xdscope-watcher.mesh.wide
            config_discovery:
              config_source:
                ads: {}
                resource_api_version: V3
              default_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
                config:
                  name: xdscope-primer
                  vm_config:
                    vm_id: xdscope-primer
                    runtime: envoy.wasm.runtime.v8
                    code:
                      local:
                        inline_bytes: AGFzbQEAAAABCQJgAABgAX8BfwMDAgABBQMBAAEHLQMGbWVtb3J5AgAXcHJveHlfYWJpX3ZlcnNpb25fMF8yXzEAAAZtYWxsb2MAAQoJAgIACwQAQQAL
              apply_default_config_without_warming: true
              type_urls:
              - type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
              - type.googleapis.com/envoy.extensions.filters.network.rbac.v3.RBAC
          - name: envoy.filters.network.direct_response
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.filters.network.direct_response.v3.Config
        default_filter_chain:
          filters:
          - name: envoy.filters.network.http_connection_manager
            typed_config:
              common_http_protocol_options:
                max_requests_per_connection: 1
              delayed_close_timeout: 0s
              route_config:
                name: xdscope
                virtual_hosts:
                - name: xdscope
                  domains:
                  - "*"
                  routes:
                  - match:
                      prefix: /
                    direct_response:
                      status: 200
              "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
              stat_prefix: xdscope
              http_filters:
              - name: envoy.filters.http.router
                typed_config:
                  "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  - applyTo: CLUSTER
    match:
      context: SIDECAR_INBOUND
      proxy:
        proxyVersion: ^(1\.([3-9]\d|\d{3,})|([2-9]|\d{2,})\.\d+)(\D|$)
    patch:
      operation: ADD
      value:
        name: xdscope.mesh.wide
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.mesh.wide
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.mesh.wide
  - applyTo: CLUSTER
    match:
      context: GATEWAY
      proxy:
        proxyVersion: ^(1\.([3-9]\d|\d{3,})|([2-9]|\d{2,})\.\d+)(\D|$)
    patch:
      operation: ADD
      value:
        name: xdscope.mesh.wide
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.mesh.wide
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.mesh.wide
  - applyTo: LISTENER
    match:
      context: ANY
      proxy:
        proxyVersion: ^1\.[12]?\d(\D|$)
        metadata:
          XDSCOPE: mesh.wide
    patch:
      operation: ADD
      value:
        name: xdscope.mesh.wide
        internal_listener: {}
        filter_chains:
        - filter_chain_match:
            transport_protocol: none
          filters:
          - name: xdscope-watcher.mesh.wide
            config_discovery:
              config_source:
                ads: {}
                resource_api_version: V3
              default_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
                config:
                  name: xdscope-primer
                  vm_config:
                    vm_id: xdscope-primer
                    runtime: envoy.wasm.runtime.v8
                    code:
                      local:
                        inline_bytes: AGFzbQEAAAABCQJgAABgAX8BfwMDAgABBQMBAAEHLQMGbWVtb3J5AgAXcHJveHlfYWJpX3ZlcnNpb25fMF8yXzEAAAZtYWxsb2MAAQoJAgIACwQAQQAL
              apply_default_config_without_warming: true
              type_urls:
              - type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
              - type.googleapis.com/envoy.extensions.filters.network.rbac.v3.RBAC
          - name: envoy.filters.network.direct_response
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.filters.network.direct_response.v3.Config
        default_filter_chain:
          filters:
          - name: envoy.filters.network.http_connection_manager
            typed_config:
              common_http_protocol_options:
                max_requests_per_connection: 1
              delayed_close_timeout: 0s
              route_config:
                name: xdscope
                virtual_hosts:
                - name: xdscope
                  domains:
                  - "*"
                  routes:
                  - match:
                      prefix: /
                    direct_response:
                      status: 200
              "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
              stat_prefix: xdscope
              http_filters:
              - name: envoy.filters.http.router
                typed_config:
                  "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  - applyTo: CLUSTER
    match:
      context: SIDECAR_INBOUND
      proxy:
        proxyVersion: ^1\.[12]?\d(\D|$)
        metadata:
          XDSCOPE: mesh.wide
    patch:
      operation: ADD
      value:
        name: xdscope.mesh.wide
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.mesh.wide
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.mesh.wide
  - applyTo: CLUSTER
    match:
      context: GATEWAY
      proxy:
        proxyVersion: ^1\.[12]?\d(\D|$)
        metadata:
          XDSCOPE: mesh.wide
    patch:
      operation: ADD
      value:
        name: xdscope.mesh.wide
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.mesh.wide
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.mesh.wide
