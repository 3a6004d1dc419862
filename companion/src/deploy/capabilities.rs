//! All that the module may do. The build cuts everything else out of it, and the generated
//! config has Envoy refuse everything else.

/// Calls from the module into Envoy. None can change a request, a response or a connection.
pub const HOST_CALLS: [&str; 20] = [
    "clock_time_get",
    "environ_get",
    "environ_sizes_get",
    "fd_write",
    "proc_exit",
    "proxy_define_metric",
    "proxy_get_buffer_bytes",
    "proxy_get_current_time_nanoseconds",
    "proxy_get_header_map_value",
    "proxy_get_metric",
    "proxy_get_property",
    "proxy_get_shared_data",
    "proxy_grpc_call",
    "proxy_http_call",
    "proxy_increment_metric",
    "proxy_log",
    "proxy_record_metric",
    "proxy_set_effective_context",
    "proxy_set_shared_data",
    "proxy_set_tick_period_milliseconds",
];

/// Calls from Envoy into the module. None is given headers, a body or connection data.
pub const CALLBACKS: [&str; 8] = [
    "proxy_on_configure",
    "proxy_on_context_create",
    "proxy_on_delete",
    "proxy_on_grpc_close",
    "proxy_on_grpc_receive",
    "proxy_on_http_call_response",
    "proxy_on_log",
    "proxy_on_tick",
];

/// The same two lists for the recorder, which cannot call out, read a buffer, or write a metric or
/// a log line.
pub const RECORDER: [&str; 11] = [
    "proxy_get_property",
    "proxy_get_shared_data",
    "proxy_on_delete",
    "proxy_on_log",
    "proxy_on_new_connection",
    "proxy_on_tick",
    "proxy_on_upstream_data",
    "proxy_on_vm_start",
    "proxy_set_effective_context",
    "proxy_set_shared_data",
    "proxy_set_tick_period_milliseconds",
];
