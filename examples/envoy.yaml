# xdscope bootstrap --module-file build/xdscope.wasm --example-listener 127.0.0.1:10000
node:
  id: envoy
  cluster: envoy
admin:
  address:
    socket_address:
      address: "127.0.0.1"
      port_value: 9901
bootstrap_extensions:
- name: envoy.bootstrap.internal_listener
  typed_config:
    "@type": type.googleapis.com/envoy.extensions.bootstrap.internal_listener.v3.InternalListener
static_resources:
  listeners:
  - name: xdscope
    internal_listener: {}
    filter_chains:
    - filter_chain_match:
        transport_protocol: none
      filters:
      - name: xdscope-watcher
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
          config:
            name: xdscope-watcher
            root_id: "watcher:0:"
            fail_open: true
            vm_config:
              vm_id: xdscope
              runtime: envoy.wasm.runtime.v8
              code:
                local:
                  filename: build/xdscope.wasm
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
              value: "{\"admin_cluster\":\"prometheus_stats\",\"failure_samples\":\"on\",\"inventory\":\"local\",\"max_fetch_kib\":30720,\"max_series\":500,\"poll_interval\":\"5s\",\"rotation_overdue_ratio\":0.75,\"traffic\":\"all\"}"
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
  - name: example
    address:
      socket_address:
        address: "127.0.0.1"
        port_value: 10000
    traffic_direction: INBOUND
    filter_chains:
    - filters:
      - name: envoy.filters.network.http_connection_manager
        typed_config:
          route_config:
            name: example
            validate_clusters: false
            virtual_hosts:
            - name: example
              domains:
              - "*"
              routes:
              - name: broken
                match:
                  prefix: /broken
                route:
                  cluster: absent
              - name: hello
                match:
                  prefix: /
                direct_response:
                  status: 200
                  body:
                    inline_string: "hello\n"
          "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          stat_prefix: example
          http_filters:
          - name: xdscope-http
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
              config:
                name: xdscope-http
                root_id: "http:0:"
                fail_open: true
                vm_config:
                  vm_id: xdscope
                  runtime: envoy.wasm.runtime.v8
                  code:
                    local:
                      filename: build/xdscope.wasm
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
                  value: "{\"admin_cluster\":\"prometheus_stats\",\"failure_samples\":\"on\",\"inventory\":\"local\",\"max_fetch_kib\":30720,\"max_series\":500,\"poll_interval\":\"5s\",\"rotation_overdue_ratio\":0.75,\"traffic\":\"all\"}"
          - name: envoy.filters.http.router
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
  - name: prometheus_stats
    type: STATIC
    connect_timeout: 1s
    load_assignment:
      cluster_name: prometheus_stats
      endpoints:
      - lb_endpoints:
        - endpoint:
            address:
              socket_address:
                address: "127.0.0.1"
                port_value: 9901
  - name: xdscope
    type: STATIC
    connect_timeout: 1s
    load_assignment:
      cluster_name: xdscope
      endpoints:
      - lb_endpoints:
        - endpoint:
            address:
              envoy_internal_address:
                server_listener_name: xdscope
stats_config:
  stats_tags:
  - tag_name: channel
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?channel=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: discovery
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?discovery=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: address
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?address=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: protocol
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?protocol=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: type
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?type=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: state
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?state=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: kind
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?kind=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: name
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?name=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: listener
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?listener=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: route_config
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?route_config=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: virtual_host
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?virtual_host=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: route
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?route=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: virtual_service
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?virtual_service=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: route_object
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?route_object=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: cluster_name
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?cluster_name=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: subset
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?subset=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: destination_rule
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?destination_rule=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: reason
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?reason=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: secret
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?secret=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: root
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?root=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: direction
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?direction=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: outcome
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?outcome=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: node_type
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?node_type=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: node_name
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?node_name=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: node_namespace
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?node_namespace=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: istio_version
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?istio_version=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: envoy_version
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?envoy_version=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: version
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?version=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: install
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?install=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: module
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?module=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: traffic
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?traffic=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: source
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?source=([^,;]*)[^;]*;\.)xdscope_
  - tag_name: check
    regex: ^wasmcustom\.(tag\.(?:[^;]*,)?check=([^,;]*)[^;]*;\.)xdscope_
