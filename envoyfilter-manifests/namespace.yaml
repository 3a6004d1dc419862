# xdscope manifest -n shop --module-url oci://registry.example.com/xdscope:0.1.0
# The hash is a placeholder, as it differs between compilers. Run the command for the real one.
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata:
  name: xdscope
  namespace: shop
  labels:
    app.kubernetes.io/name: xdscope
spec:
  priority: 100
  configPatches:
  - applyTo: EXTENSION_CONFIG
    patch:
      operation: ADD
      value:
        name: xdscope-watcher.shop
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
          config:
            name: xdscope-watcher.shop
            root_id: watcher:1:shop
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
              value: "{\"admin_cluster\":\"prometheus_stats\",\"failure_samples\":\"on\",\"inventory\":\"local\",\"max_fetch_kib\":30720,\"max_series\":500,\"poll_interval\":\"5s\",\"rotation_overdue_ratio\":0.75,\"traffic\":\"all\"}"
  - applyTo: EXTENSION_CONFIG
    patch:
      operation: ADD
      value:
        name: xdscope-http.shop
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
          config:
            name: xdscope-http.shop
            root_id: http:1:shop
            fail_open: true
            vm_config:
              vm_id: xdscope
              runtime: envoy.wasm.runtime.v8
              code:
                local:
                  inline_bytes: AGFzbQEAAAABPwtgAABgAAF/YAF/AGABfwF/YAF/AX5gAn9/AGACf38Bf2ADf39/AGADf39/AX9gBH9/f38Bf2AFf39/f38BfwK6AQYDZW52FXByb3h5X3NldF9zaGFyZWRfZGF0YQAKA2VudhJwcm94eV9nZXRfcHJvcGVydHkACQNlbnYVcHJveHlfZ2V0X3NoYXJlZF9kYXRhAAoDZW52G3Byb3h5X3NldF9lZmZlY3RpdmVfY29udGV4dAADA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAoDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMpKAICBgUIAAUGBQUHBwIHCAEFCQQGBQEDBQkJAgMDBgICAwMCAgAAAAAFAwEABAYHAX8BQYA4CweeAQgGbWVtb3J5AgAXcHJveHlfYWJpX3ZlcnNpb25fMF8yXzEAKw9wcm94eV9vbl9kZWxldGUAJAxwcm94eV9vbl9sb2cAJRhwcm94eV9vbl9tZW1vcnlfYWxsb2NhdGUAJhdwcm94eV9vbl9uZXdfY29ubmVjdGlvbgAnDXByb3h5X29uX3RpY2sAKBFwcm94eV9vbl92bV9zdGFydAAjCvciKNsIAgZ/AX4jAEHwAGsiASQAIAFB2ABqQQEQFgJAAkAgASgCWCICIAEoAlwiA0GDOEEMEB4iBEUNAEEALQCorAxBAXENAQsgAiADQY84QQ8QHiEFQQBBACgChKkMQQxqNgKIqQxBASACIAMQChoCQAJAAkACQAJAAkACQAJAIAQNAAJAIAUNAAJAEBsNACABQdAAakECEBYgASgCVCECIAEoAlAhAwwDC0EBIQRBGkEBEB1BHyAAQf8BcSICQQBHEB1BHSACQQJGEB1BCBAcIQIQFSEDAkAgAg0AIANFDQcLQRtBAC0AqKwMEB1BASEEQQ4hAAwHCyABQcgAakECEBYgASgCTCECIAEoAkghAwwCCyABQcAAakECEBYgASgCRCECIAEoAkAhAyAFDQELQQIgAyACEAoaIAFBOGpBIBAWIAEgASgCOCABKAI8EA02AmRBICABQeQAakEEEAoaIAQgBXJBAUcNAQwCCyADIAJBnjhBCRAeIQBBAiADIAIQChogAUEwakEgEBYgASABKAIwIAEoAjQQDTYCZEEgIAFB5ABqQQQQChogAA0AIAQgBXINAQtBACEEQRtBAC0AqKwMEB0gAUEoakEKEBZBASECIAEoAighA0EBIQUCQCABKAIsIgBBCEcNACADKQAAQvB8fELUfVQhBQtBCiADIAAQChpBFRASQQ0hABAVIQNBCxAcIQYgBQ0CIAMNAiAGDQIMAwtBACEEC0EAIQJBAC0AqKwMDQIMAQsgABAcGkEBIQILQQYQHBoCQEEEEBwNAEEHEBwaIAFBIGpBEBAWIAEpAyAhByABQQA6AGwgASAHNwJkIAFBGGogAUHkAGoQDwJAAkAgASgCGA0AQQAhAwwBCyABQRBqIAFB5ABqEA8gASgCFCEFIAEoAhAhAwsgASADQQEgAxsgBUEAIAMbEA1B/wFxQT1wOgBkQR4gAUHkAGpBARAKGgsCQCACDQAgAUHkAGpBARAJIAEoAmRFDQEgASgCaCEDAkACQCAEDQBBChAYQo8DVg0BIAFBCGpBCxAWAkAgASgCDA4CAwACCyABKAIILQAAQTBHDQEMAgtBGBAYUEUNAQtBACEFQQBCASADrYZBACkD+KgMhDcD+KgMQR1BARAdAkAgBEUNAEEhEBhQIQULQSEgBRAdCyABQeQAakEAEAkgASgCZEUNAEEAKAKEqQwhAwJAQQAoAoCpDEH/AEsNACADQf//AEsNACABKAJsIQQgASgCaCEFQQpBBSACGyEDQQAhAgJAA0AgAyACRg0BIAJBpzhqLQAAEBwaIAJBAWohAgwACwsgBSAEEA4CQEEAKAKAqQxB/wBLDQBBACgChKkMQf//AE0NAgsQCwwBC0EAIANBDGo2AoipDEEcQQEQHUEaIAQQHQJAIAINAEEBQYM4QQwQChoLQQcQHBogAUHkAGpBABAJIAEoAmRBAUcNACABKAJoIAEoAmwQDgsgAUHwAGokAAvEAwIKfwJ+IwBBIGsiASQAAkBBACgChKkMQf//fGpBgIB9SQ0AIAFBCGpB/wEQDCABQRRqIAEoAgggASgCDBAQQQAoAqSsDCECQQAgASgCHEEAIAEoAhQbIgM2AqSsDCACIANGDQAQCwsCQBAbRQ0AQQAhAkEBIQMDQCACQYDgAEYNASACQdy/CGoiBCAEKAIAQQFqIgU2AgAgBUEFcCEFAkAgAkHYvwhqIgYoAgAiB0UNACAFDQACQCAHEAMNAEEAKAKAqQxB/wBLDQBBACgChKkMQf//AEsNACABQRcQFiABKAIERQ0AQRgQGCELQSEQGCEMIAJB5L8IaiIFKAIAIQggBSAMpyIJNgIAIAJB4L8IaiIFKAIAIQcgBSALpyIKNgIAAkACQCAHIApHDQAgAkHsvwhqIgUgBSgCACAIIAlHIgdqIgo2AgBBAiEFIAQoAgBBBUYNASAHIApBAksgAkHovwhqKAIAQQJLcXENAQwCCyACQey/CGpBADYCAEEBIQUgAkHovwhqIgQgBCgCAEEBajYCAAsgBRAGCyADQQFxDQAgBkEANgIACyADQQFzIQMgAkEYaiECDAALCyABQSBqJAALhgMBBH8jAEHAA2siAiQAQQAgABAZGiACQQA2AgggAkEANgKgA0EGQQAgASACQaADaiACQQhqEAQaQQFB2D8gAigCCCIAQYCACEsiARshA0EAIAAgARsiBCEAAkADQAJAIAAiAQ0AIAQhACADIQUMAgsgAUF/aiIAIANqLQAAQSBHDQALIAMgAWohBSAEIAFrIQALIAMgBEHCOEEIEB8hBCACQQxqQQBBlAP8CwAgAiAANgK8AyACIAU2ArgDIAJBAzYCtAMgAkHEPzYCsAMgAkENNgKsAyACQcc/NgKoA0EAIQFBACEAAkADQCABQRhGDQEgAiACQaADaiABaiIDQQhqKAIAIANBDGooAgBBASACQQxqIABqIABBkANLG0EAQZADIABrIgMgA0GQA0sbEBcgAGoiADYCnAMgAUEIaiEBDAALC0GQqQwgAkEMakGUA/wKAABBACAEOgCorAwgAkEAEAwgAigCACACKAIEQQFBAEF/EAAaQegHEAUaIAJBwANqJABBAQu7AgIJfwF+QQAhAgJAQQAoAoSpDCIDQYCAA0sNAEEAIQJBACgCiKkMIANrIgRBDEkNACAEQYCAAyADa0sNAEEAIQIgA0GEoAlqIgUgBEF0aiIGEA0hB0EAKAKAqQwiBEGQAUsNACAEQQN0IQhBACECAkADQCAIIAJGDQECQAJAIAJB+J8MaigCACAHRw0AAkAgAyACQfyfDGooAgAiBE8NAEEAIQIMBQsgAyAEayIJQQxIDQAgBEH4nwlqIgovAAgiBCAJQXRqSw0AIAQgBkcNACAKQQxqIAUgBhAURQ0BCyACQQhqIQIMAQsLIAopAAAhC0EAIQICQCABRQ0AIAtCEFRBACkD+KgMIAetiKdyQQFxDQELIAogC0IBfDcAAAwBCyAAIAY2AgggACAHNgIEQQEhAgsgACACNgIAC7ABAQN/IwBBEGsiAyQAQQAhBAJAA0AgAiAEIgVGDQEgBUEBaiEEIAEgBWotAABFDQALIAMgADoACSADIAJBgAggAkGACEkbIgQ6AAogAyAEQQh2OgALIANBCWpBAxAaIAEgBBAaIAJBgQhJDQAgASACEA0hBEEAQQAoAoipDEF8ajYCiKkMIAMgBEGfvvz4AXFBwICBggRyNgIMIANBDGpBBBAaCyADQRBqJAAgAiAFRwu0AQEIfyMAQSBrIgAkAEEAIQECQEEAKAKEqQwiAkH//3xqQYCAfUkNAEEBQfifCSACQYCAA0sbIQMDQCABQf8BcUH/AUYNASAAQQhqIAEQDCAAQRRqIAAoAggiBCAAKAIMIgUQECABQQFqIQEgACgCHCEGAkAgACgCFCIHRQ0AIAAoAhgNAQsgBCAFIAMgAiAGQX8gBxsQAA0AC0EAQgA3A4CpDEEAQgA3A/ioDAsgAEEgaiQAC5cBAQF/IwBBEGsiAiQAIAIgAUEPcUEIdCABQfABcUEEdnI7AQxBACEBAkADQCABQQJGDQEgAkEOaiABaiACQQxqIAFqLQAAQeEAajoAACABQQFqIQEMAAsLIAJBDmpBAkGdqQxBgwMQFxogAEEAQQAoAqCsDCIBIAFBkANLIgEbNgIEIABBAUGQqQwgARs2AgAgAkEQaiQAC54BAgN/AX4gAUEHcSECQgAhBQJAIAFBCEkNACABQQN2IQNCACEFIAAhBANAIAQpAAAgBUIdiYVClfip+pe33puef34hBSAEQQhqIQQgA0F/aiIDDQALCwJAIAJFDQAgACABQfj///8HcWohBANAIAVCHYkgBDEAAIVClfip+pe33puef34hBSAEQQFqIQQgAkF/aiICDQALCyAFQiCIpwujAQEDfyMAQRBrIgIkAAJAQQAoAoCpDCIDQY8BSw0AQQAoAoipDCEEIANBA3QiAyAANgL4nwwgA0EAKAKEqQwiADYC/J8MQQAgADYCiKkMQQBBACgCgKkMQQFqNgKAqQwgAkIBNwMAIAJBCBAaIAIgATsBDCACQQxqQQIQGiACIAQgAGtBdGo7AQ4gAkEOakECEBpBACAENgKEqQwLIAJBEGokAAuEAQEEfwJAAkAgAS0ACEUNAEEAIQIMAQsgASgCBCEDIAEoAgAhAkEAIQQCQANAIAMgBEYNAQJAIAIgBGotAABBL0YNACAEQQFqIQQMAQsLIAEgAyAEQQFqIgVrNgIEIAEgAiAFajYCAAwBCyABQQE6AAggAyEECyAAIAQ2AgQgACACNgIAC3oBAn8jAEEQayIDJABBACEEIANBADYCBCADQQA2AgggA0EANgIMAkAgASACIANBDGogA0EEaiADQQhqEAINACAAIAMoAgg2AgggAEEAIAMoAgQiBCAEQYCACEsiBBs2AgRBAUHYPyAEGyEECyAAIAQ2AgAgA0EQaiQAC2MBA38gAEH/AXFBMGxB2L8IaiEDQQAhAAJAA0AgAEEwRg0BIAMgAGohBCAAQRhqIgUhACAEKAIAIAFHDQALIAMgBWpBaGoiAEIANwIEIAAgAjYCACAAQgA3AgwgAEEANgIUCwtbAQV/IwBBEGsiASQAIAFBCGogABAWIAEoAgwhAiABKAIIIQMCQANAIAIiBEUNASAEQX9qIQIgAy0AACEFIANBAWohAyAFRQ0ACwsgACAEQQBHEB0gAUEQaiQAC1gBAX8jAEEQayIDJAAgA0EANgIIIANBADYCDCABIAIgA0EMaiADQQhqEAEaIABBACADKAIIIgIgAkGAgAhLIgIbNgIEIABBAUHYPyACGzYCACADQRBqJAALSQEDf0EAIQMCQCACRQ0AAkADQCAALQAAIgQgAS0AACIFRw0BIAFBAWohASAAQQFqIQAgAkF/aiICDQAMAgsLIAQgBWshAwsgAwtJAQJ/AkBBCRAcIgBFDQBBDBAcGkF9IQECQANAIAFFDQEgAUGDOGotAAAQEiABQQFqIQEMAAsLQRlBGRAYQv/Jte4BVhAdCyAAC0gBAX8jAEEQayICJAAgAkEIaiABQf8BcUEDdCIBKAK0PSABKAK4PRATIAIoAgwhASAAIAIoAgg2AgAgACABNgIEIAJBEGokAAs+ACABIAMgASADSRsiASEDAkADQCADRQ0BIAIgAC0AADoAACADQX9qIQMgAEEBaiEAIAJBAWohAgwACwsgAQs8AgF/AX4jAEEQayIBJAAgAUEIaiAAEBZCACECAkAgASgCDEEIRw0AIAEoAggpAAAhAgsgAUEQaiQAIAILOwEDf0EAIQICQANAIAIiA0EgRg0BIANBBGohAiADQdifCWoiBCgCACAARw0ACyAEIAE2AgALIANBIEcLQQECf0EAKAKIqQwhAkEAIAIgACABQQEgAkH4nwlqIAJBgIADSxtBAEGAgAMgAmsiAyADQYCAA0sbEBdqNgKIqQwLNQECfyMAQRBrIgAkACAAQQhqQbE4QQ4QEyAAKAIIIAAoAgxBvzhBAxAfIQEgAEEQaiQAIAELLwEBfyMAQRBrIgEkACABQQhqIAAQFiAAIAEoAgggASgCDBAKIQAgAUEQaiQAIAALJwEBfyMAQRBrIgIkACACIAE6AA8gACACQQ9qQQEQChogAkEQaiQACx8BAX9BACEEAkAgASADRw0AIAAgAiABEBRFIQQLIAQLHwEBf0EAIQQCQCABIANJDQAgAiAAIAMQFEUhBAsgBAsYACAAIABBABARAkAgAEEAEBlFDQAQCwsLDwBB2D9BACAAQYGACEkbCwwAIABBACAAEBFBAAsKACAAIAEQCBAqCwgAIAAQIBAqCwgAIAAQKRAqCwgAIAAQIRAqCwgAIAAQIhAqCwgAIAAQBxAqCwYAQQAQBgsGABAtEC0LBgAQLBAqCwIACwIACwvcBwEAQYA4C9QHFhcYdmlhX3Vwc3RyZWFtZGlyZWN0X3Jlc3BvbnNlYmxvY2tfYWxsBwMFDRAPERITFHBsdWdpbl9yb290X2lkdGNwZmFpbHVyZXNyZXNwb25zZQBjb2RlX2RldGFpbHN4ZHMAcm91dGVfbmFtZXhkcwByb3V0ZV9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlneGRzAGNsdXN0ZXJfbmFtZXhkcwBjbHVzdGVyX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWdkZXN0aW5hdGlvbgBhZGRyZXNzeGRzAGxpc3RlbmVyX2RpcmVjdGlvbmNvbm5lY3Rpb24AdGVybWluYXRpb25fZGV0YWlsc3Jlc3BvbnNlAGZsYWdzcmVzcG9uc2UAY29kZXJlc3BvbnNlAGhlYWRlcnMAZ3JwYy1zdGF0dXN1cHN0cmVhbQB0cmFuc3BvcnRfZmFpbHVyZV9yZWFzb25yZXF1ZXN0AGhvc3Rjb25uZWN0aW9uAHJlcXVlc3RlZF9zZXJ2ZXJfbmFtZXJlcXVlc3QAbWV0aG9kcmVxdWVzdAB1cmxfcGF0aHNvdXJjZQBhZGRyZXNzY29ubmVjdGlvbgB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGV1cHN0cmVhbQBhZGRyZXNzdXBzdHJlYW0AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRlcmVxdWVzdABoZWFkZXJzAGdycGMtdGltZW91dHVwc3RyZWFtAHJlcXVlc3RfYXR0ZW1wdF9jb3VudHVwc3RyZWFtAGxvY2FsX2FkZHJlc3NyZXNwb25zZQBzaXplcmVxdWVzdABkdXJhdGlvbnhkcwByb3V0ZV9tZXRhZGF0YXJlcXVlc3QAc2l6ZQABAAAAAAAAAEocAAAVAAAAXxwAAA4AAABtHAAALwAAAJwcAAAQAAAArBwAADEAAADdHAAAEwAAAPAcAAAWAAAABh0AAB4AAAAkHQAADgAAADIdAAANAAAAPx0AABwAAABbHQAAIQAAAHwdAAAMAAAAiB0AACAAAACoHQAADgAAALYdAAAQAAAAxh0AAA4AAADUHQAAIwAAAPcdAAAQAAAABx4AACEAAAAoHgAAHAAAAEQeAAAeAAAAYh4AABYAAAB4HgAADQAAAIUeAAAQAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAlR4AABIAAACnHgAADAAAAGFhLnhkc2NvcGUucm93cy4=
              configuration:
                "@type": type.googleapis.com/google.protobuf.StringValue
                value: all shop
            capability_restriction_config:
              allowed_capabilities:
                proxy_get_buffer_bytes: {}
                proxy_get_property: {}
                proxy_get_shared_data: {}
                proxy_on_delete: {}
                proxy_on_log: {}
                proxy_on_new_connection: {}
                proxy_on_tick: {}
                proxy_on_vm_start: {}
                proxy_set_effective_context: {}
                proxy_set_shared_data: {}
                proxy_set_tick_period_milliseconds: {}
  - applyTo: EXTENSION_CONFIG
    patch:
      operation: ADD
      value:
        name: xdscope-tcp.shop
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
          config:
            name: xdscope-tcp.shop
            root_id: tcp:1:shop
            fail_open: true
            vm_config:
              vm_id: xdscope
              runtime: envoy.wasm.runtime.v8
              code:
                local:
                  inline_bytes: AGFzbQEAAAABPwtgAABgAAF/YAF/AGABfwF/YAF/AX5gAn9/AGACf38Bf2ADf39/AGADf39/AX9gBH9/f38Bf2AFf39/f38BfwK6AQYDZW52FXByb3h5X3NldF9zaGFyZWRfZGF0YQAKA2VudhJwcm94eV9nZXRfcHJvcGVydHkACQNlbnYVcHJveHlfZ2V0X3NoYXJlZF9kYXRhAAoDZW52G3Byb3h5X3NldF9lZmZlY3RpdmVfY29udGV4dAADA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAoDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMpKAICBgUIAAUGBQUHBwIHCAEFCQQGBQEDBQkJAgMDBgICAwMCAgAAAAAFAwEABAYHAX8BQYA4CweeAQgGbWVtb3J5AgAXcHJveHlfYWJpX3ZlcnNpb25fMF8yXzEAKw9wcm94eV9vbl9kZWxldGUAJAxwcm94eV9vbl9sb2cAJRhwcm94eV9vbl9tZW1vcnlfYWxsb2NhdGUAJhdwcm94eV9vbl9uZXdfY29ubmVjdGlvbgAnDXByb3h5X29uX3RpY2sAKBFwcm94eV9vbl92bV9zdGFydAAjCvciKNsIAgZ/AX4jAEHwAGsiASQAIAFB2ABqQQEQFgJAAkAgASgCWCICIAEoAlwiA0GDOEEMEB4iBEUNAEEALQCorAxBAXENAQsgAiADQY84QQ8QHiEFQQBBACgChKkMQQxqNgKIqQxBASACIAMQChoCQAJAAkACQAJAAkACQAJAIAQNAAJAIAUNAAJAEBsNACABQdAAakECEBYgASgCVCECIAEoAlAhAwwDC0EBIQRBGkEBEB1BHyAAQf8BcSICQQBHEB1BHSACQQJGEB1BCBAcIQIQFSEDAkAgAg0AIANFDQcLQRtBAC0AqKwMEB1BASEEQQ4hAAwHCyABQcgAakECEBYgASgCTCECIAEoAkghAwwCCyABQcAAakECEBYgASgCRCECIAEoAkAhAyAFDQELQQIgAyACEAoaIAFBOGpBIBAWIAEgASgCOCABKAI8EA02AmRBICABQeQAakEEEAoaIAQgBXJBAUcNAQwCCyADIAJBnjhBCRAeIQBBAiADIAIQChogAUEwakEgEBYgASABKAIwIAEoAjQQDTYCZEEgIAFB5ABqQQQQChogAA0AIAQgBXINAQtBACEEQRtBAC0AqKwMEB0gAUEoakEKEBZBASECIAEoAighA0EBIQUCQCABKAIsIgBBCEcNACADKQAAQvB8fELUfVQhBQtBCiADIAAQChpBFRASQQ0hABAVIQNBCxAcIQYgBQ0CIAMNAiAGDQIMAwtBACEEC0EAIQJBAC0AqKwMDQIMAQsgABAcGkEBIQILQQYQHBoCQEEEEBwNAEEHEBwaIAFBIGpBEBAWIAEpAyAhByABQQA6AGwgASAHNwJkIAFBGGogAUHkAGoQDwJAAkAgASgCGA0AQQAhAwwBCyABQRBqIAFB5ABqEA8gASgCFCEFIAEoAhAhAwsgASADQQEgAxsgBUEAIAMbEA1B/wFxQT1wOgBkQR4gAUHkAGpBARAKGgsCQCACDQAgAUHkAGpBARAJIAEoAmRFDQEgASgCaCEDAkACQCAEDQBBChAYQo8DVg0BIAFBCGpBCxAWAkAgASgCDA4CAwACCyABKAIILQAAQTBHDQEMAgtBGBAYUEUNAQtBACEFQQBCASADrYZBACkD+KgMhDcD+KgMQR1BARAdAkAgBEUNAEEhEBhQIQULQSEgBRAdCyABQeQAakEAEAkgASgCZEUNAEEAKAKEqQwhAwJAQQAoAoCpDEH/AEsNACADQf//AEsNACABKAJsIQQgASgCaCEFQQpBBSACGyEDQQAhAgJAA0AgAyACRg0BIAJBpzhqLQAAEBwaIAJBAWohAgwACwsgBSAEEA4CQEEAKAKAqQxB/wBLDQBBACgChKkMQf//AE0NAgsQCwwBC0EAIANBDGo2AoipDEEcQQEQHUEaIAQQHQJAIAINAEEBQYM4QQwQChoLQQcQHBogAUHkAGpBABAJIAEoAmRBAUcNACABKAJoIAEoAmwQDgsgAUHwAGokAAvEAwIKfwJ+IwBBIGsiASQAAkBBACgChKkMQf//fGpBgIB9SQ0AIAFBCGpB/wEQDCABQRRqIAEoAgggASgCDBAQQQAoAqSsDCECQQAgASgCHEEAIAEoAhQbIgM2AqSsDCACIANGDQAQCwsCQBAbRQ0AQQAhAkEBIQMDQCACQYDgAEYNASACQdy/CGoiBCAEKAIAQQFqIgU2AgAgBUEFcCEFAkAgAkHYvwhqIgYoAgAiB0UNACAFDQACQCAHEAMNAEEAKAKAqQxB/wBLDQBBACgChKkMQf//AEsNACABQRcQFiABKAIERQ0AQRgQGCELQSEQGCEMIAJB5L8IaiIFKAIAIQggBSAMpyIJNgIAIAJB4L8IaiIFKAIAIQcgBSALpyIKNgIAAkACQCAHIApHDQAgAkHsvwhqIgUgBSgCACAIIAlHIgdqIgo2AgBBAiEFIAQoAgBBBUYNASAHIApBAksgAkHovwhqKAIAQQJLcXENAQwCCyACQey/CGpBADYCAEEBIQUgAkHovwhqIgQgBCgCAEEBajYCAAsgBRAGCyADQQFxDQAgBkEANgIACyADQQFzIQMgAkEYaiECDAALCyABQSBqJAALhgMBBH8jAEHAA2siAiQAQQAgABAZGiACQQA2AgggAkEANgKgA0EGQQAgASACQaADaiACQQhqEAQaQQFB2D8gAigCCCIAQYCACEsiARshA0EAIAAgARsiBCEAAkADQAJAIAAiAQ0AIAQhACADIQUMAgsgAUF/aiIAIANqLQAAQSBHDQALIAMgAWohBSAEIAFrIQALIAMgBEHCOEEIEB8hBCACQQxqQQBBlAP8CwAgAiAANgK8AyACIAU2ArgDIAJBAzYCtAMgAkHEPzYCsAMgAkENNgKsAyACQcc/NgKoA0EAIQFBACEAAkADQCABQRhGDQEgAiACQaADaiABaiIDQQhqKAIAIANBDGooAgBBASACQQxqIABqIABBkANLG0EAQZADIABrIgMgA0GQA0sbEBcgAGoiADYCnAMgAUEIaiEBDAALC0GQqQwgAkEMakGUA/wKAABBACAEOgCorAwgAkEAEAwgAigCACACKAIEQQFBAEF/EAAaQegHEAUaIAJBwANqJABBAQu7AgIJfwF+QQAhAgJAQQAoAoSpDCIDQYCAA0sNAEEAIQJBACgCiKkMIANrIgRBDEkNACAEQYCAAyADa0sNAEEAIQIgA0GEoAlqIgUgBEF0aiIGEA0hB0EAKAKAqQwiBEGQAUsNACAEQQN0IQhBACECAkADQCAIIAJGDQECQAJAIAJB+J8MaigCACAHRw0AAkAgAyACQfyfDGooAgAiBE8NAEEAIQIMBQsgAyAEayIJQQxIDQAgBEH4nwlqIgovAAgiBCAJQXRqSw0AIAQgBkcNACAKQQxqIAUgBhAURQ0BCyACQQhqIQIMAQsLIAopAAAhC0EAIQICQCABRQ0AIAtCEFRBACkD+KgMIAetiKdyQQFxDQELIAogC0IBfDcAAAwBCyAAIAY2AgggACAHNgIEQQEhAgsgACACNgIAC7ABAQN/IwBBEGsiAyQAQQAhBAJAA0AgAiAEIgVGDQEgBUEBaiEEIAEgBWotAABFDQALIAMgADoACSADIAJBgAggAkGACEkbIgQ6AAogAyAEQQh2OgALIANBCWpBAxAaIAEgBBAaIAJBgQhJDQAgASACEA0hBEEAQQAoAoipDEF8ajYCiKkMIAMgBEGfvvz4AXFBwICBggRyNgIMIANBDGpBBBAaCyADQRBqJAAgAiAFRwu0AQEIfyMAQSBrIgAkAEEAIQECQEEAKAKEqQwiAkH//3xqQYCAfUkNAEEBQfifCSACQYCAA0sbIQMDQCABQf8BcUH/AUYNASAAQQhqIAEQDCAAQRRqIAAoAggiBCAAKAIMIgUQECABQQFqIQEgACgCHCEGAkAgACgCFCIHRQ0AIAAoAhgNAQsgBCAFIAMgAiAGQX8gBxsQAA0AC0EAQgA3A4CpDEEAQgA3A/ioDAsgAEEgaiQAC5cBAQF/IwBBEGsiAiQAIAIgAUEPcUEIdCABQfABcUEEdnI7AQxBACEBAkADQCABQQJGDQEgAkEOaiABaiACQQxqIAFqLQAAQeEAajoAACABQQFqIQEMAAsLIAJBDmpBAkGdqQxBgwMQFxogAEEAQQAoAqCsDCIBIAFBkANLIgEbNgIEIABBAUGQqQwgARs2AgAgAkEQaiQAC54BAgN/AX4gAUEHcSECQgAhBQJAIAFBCEkNACABQQN2IQNCACEFIAAhBANAIAQpAAAgBUIdiYVClfip+pe33puef34hBSAEQQhqIQQgA0F/aiIDDQALCwJAIAJFDQAgACABQfj///8HcWohBANAIAVCHYkgBDEAAIVClfip+pe33puef34hBSAEQQFqIQQgAkF/aiICDQALCyAFQiCIpwujAQEDfyMAQRBrIgIkAAJAQQAoAoCpDCIDQY8BSw0AQQAoAoipDCEEIANBA3QiAyAANgL4nwwgA0EAKAKEqQwiADYC/J8MQQAgADYCiKkMQQBBACgCgKkMQQFqNgKAqQwgAkIBNwMAIAJBCBAaIAIgATsBDCACQQxqQQIQGiACIAQgAGtBdGo7AQ4gAkEOakECEBpBACAENgKEqQwLIAJBEGokAAuEAQEEfwJAAkAgAS0ACEUNAEEAIQIMAQsgASgCBCEDIAEoAgAhAkEAIQQCQANAIAMgBEYNAQJAIAIgBGotAABBL0YNACAEQQFqIQQMAQsLIAEgAyAEQQFqIgVrNgIEIAEgAiAFajYCAAwBCyABQQE6AAggAyEECyAAIAQ2AgQgACACNgIAC3oBAn8jAEEQayIDJABBACEEIANBADYCBCADQQA2AgggA0EANgIMAkAgASACIANBDGogA0EEaiADQQhqEAINACAAIAMoAgg2AgggAEEAIAMoAgQiBCAEQYCACEsiBBs2AgRBAUHYPyAEGyEECyAAIAQ2AgAgA0EQaiQAC2MBA38gAEH/AXFBMGxB2L8IaiEDQQAhAAJAA0AgAEEwRg0BIAMgAGohBCAAQRhqIgUhACAEKAIAIAFHDQALIAMgBWpBaGoiAEIANwIEIAAgAjYCACAAQgA3AgwgAEEANgIUCwtbAQV/IwBBEGsiASQAIAFBCGogABAWIAEoAgwhAiABKAIIIQMCQANAIAIiBEUNASAEQX9qIQIgAy0AACEFIANBAWohAyAFRQ0ACwsgACAEQQBHEB0gAUEQaiQAC1gBAX8jAEEQayIDJAAgA0EANgIIIANBADYCDCABIAIgA0EMaiADQQhqEAEaIABBACADKAIIIgIgAkGAgAhLIgIbNgIEIABBAUHYPyACGzYCACADQRBqJAALSQEDf0EAIQMCQCACRQ0AAkADQCAALQAAIgQgAS0AACIFRw0BIAFBAWohASAAQQFqIQAgAkF/aiICDQAMAgsLIAQgBWshAwsgAwtJAQJ/AkBBCRAcIgBFDQBBDBAcGkF9IQECQANAIAFFDQEgAUGDOGotAAAQEiABQQFqIQEMAAsLQRlBGRAYQv/Jte4BVhAdCyAAC0gBAX8jAEEQayICJAAgAkEIaiABQf8BcUEDdCIBKAK0PSABKAK4PRATIAIoAgwhASAAIAIoAgg2AgAgACABNgIEIAJBEGokAAs+ACABIAMgASADSRsiASEDAkADQCADRQ0BIAIgAC0AADoAACADQX9qIQMgAEEBaiEAIAJBAWohAgwACwsgAQs8AgF/AX4jAEEQayIBJAAgAUEIaiAAEBZCACECAkAgASgCDEEIRw0AIAEoAggpAAAhAgsgAUEQaiQAIAILOwEDf0EAIQICQANAIAIiA0EgRg0BIANBBGohAiADQdifCWoiBCgCACAARw0ACyAEIAE2AgALIANBIEcLQQECf0EAKAKIqQwhAkEAIAIgACABQQEgAkH4nwlqIAJBgIADSxtBAEGAgAMgAmsiAyADQYCAA0sbEBdqNgKIqQwLNQECfyMAQRBrIgAkACAAQQhqQbE4QQ4QEyAAKAIIIAAoAgxBvzhBAxAfIQEgAEEQaiQAIAELLwEBfyMAQRBrIgEkACABQQhqIAAQFiAAIAEoAgggASgCDBAKIQAgAUEQaiQAIAALJwEBfyMAQRBrIgIkACACIAE6AA8gACACQQ9qQQEQChogAkEQaiQACx8BAX9BACEEAkAgASADRw0AIAAgAiABEBRFIQQLIAQLHwEBf0EAIQQCQCABIANJDQAgAiAAIAMQFEUhBAsgBAsYACAAIABBABARAkAgAEEAEBlFDQAQCwsLDwBB2D9BACAAQYGACEkbCwwAIABBACAAEBFBAAsKACAAIAEQCBAqCwgAIAAQIBAqCwgAIAAQKRAqCwgAIAAQIRAqCwgAIAAQIhAqCwgAIAAQBxAqCwYAQQAQBgsGABAtEC0LBgAQLBAqCwIACwIACwvcBwEAQYA4C9QHFhcYdmlhX3Vwc3RyZWFtZGlyZWN0X3Jlc3BvbnNlYmxvY2tfYWxsBwMFDRAPERITFHBsdWdpbl9yb290X2lkdGNwZmFpbHVyZXNyZXNwb25zZQBjb2RlX2RldGFpbHN4ZHMAcm91dGVfbmFtZXhkcwByb3V0ZV9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlneGRzAGNsdXN0ZXJfbmFtZXhkcwBjbHVzdGVyX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWdkZXN0aW5hdGlvbgBhZGRyZXNzeGRzAGxpc3RlbmVyX2RpcmVjdGlvbmNvbm5lY3Rpb24AdGVybWluYXRpb25fZGV0YWlsc3Jlc3BvbnNlAGZsYWdzcmVzcG9uc2UAY29kZXJlc3BvbnNlAGhlYWRlcnMAZ3JwYy1zdGF0dXN1cHN0cmVhbQB0cmFuc3BvcnRfZmFpbHVyZV9yZWFzb25yZXF1ZXN0AGhvc3Rjb25uZWN0aW9uAHJlcXVlc3RlZF9zZXJ2ZXJfbmFtZXJlcXVlc3QAbWV0aG9kcmVxdWVzdAB1cmxfcGF0aHNvdXJjZQBhZGRyZXNzY29ubmVjdGlvbgB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGV1cHN0cmVhbQBhZGRyZXNzdXBzdHJlYW0AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRlcmVxdWVzdABoZWFkZXJzAGdycGMtdGltZW91dHVwc3RyZWFtAHJlcXVlc3RfYXR0ZW1wdF9jb3VudHVwc3RyZWFtAGxvY2FsX2FkZHJlc3NyZXNwb25zZQBzaXplcmVxdWVzdABkdXJhdGlvbnhkcwByb3V0ZV9tZXRhZGF0YXJlcXVlc3QAc2l6ZQABAAAAAAAAAEocAAAVAAAAXxwAAA4AAABtHAAALwAAAJwcAAAQAAAArBwAADEAAADdHAAAEwAAAPAcAAAWAAAABh0AAB4AAAAkHQAADgAAADIdAAANAAAAPx0AABwAAABbHQAAIQAAAHwdAAAMAAAAiB0AACAAAACoHQAADgAAALYdAAAQAAAAxh0AAA4AAADUHQAAIwAAAPcdAAAQAAAABx4AACEAAAAoHgAAHAAAAEQeAAAeAAAAYh4AABYAAAB4HgAADQAAAIUeAAAQAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAlR4AABIAAACnHgAADAAAAGFhLnhkc2NvcGUucm93cy4=
              configuration:
                "@type": type.googleapis.com/google.protobuf.StringValue
                value: all shop
            capability_restriction_config:
              allowed_capabilities:
                proxy_get_buffer_bytes: {}
                proxy_get_property: {}
                proxy_get_shared_data: {}
                proxy_on_delete: {}
                proxy_on_log: {}
                proxy_on_new_connection: {}
                proxy_on_tick: {}
                proxy_on_vm_start: {}
                proxy_set_effective_context: {}
                proxy_set_shared_data: {}
                proxy_set_tick_period_milliseconds: {}
  - applyTo: LISTENER
    match:
      context: ANY
      proxy:
        proxyVersion: ^(1\.([3-9]\d|\d{3,})|([2-9]|\d{2,})\.\d+)(\D|$)
    patch:
      operation: ADD
      value:
        name: xdscope.shop
        internal_listener: {}
        filter_chains:
        - filter_chain_match:
            transport_protocol: none
          filters:
          - name: xdscope-watcher.shop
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
        name: xdscope.shop
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.shop
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.shop
  - applyTo: CLUSTER
    match:
      context: GATEWAY
      proxy:
        proxyVersion: ^(1\.([3-9]\d|\d{3,})|([2-9]|\d{2,})\.\d+)(\D|$)
    patch:
      operation: ADD
      value:
        name: xdscope.shop
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.shop
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.shop
  - applyTo: HTTP_FILTER
    match:
      context: ANY
      listener:
        filterChain:
          filter:
            name: envoy.filters.network.http_connection_manager
      proxy:
        proxyVersion: ^(1\.([3-9]\d|\d{3,})|([2-9]|\d{2,})\.\d+)(\D|$)
    patch:
      operation: INSERT_FIRST
      value:
        name: xdscope-http.shop
        config_discovery:
          config_source:
            ads: {}
            resource_api_version: V3
          default_config:
            "@type": type.googleapis.com/envoy.extensions.filters.http.rbac.v3.RBAC
          apply_default_config_without_warming: true
          type_urls:
          - type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
          - type.googleapis.com/envoy.extensions.filters.http.rbac.v3.RBAC
  - applyTo: NETWORK_FILTER
    match:
      context: ANY
      listener:
        filterChain:
          filter:
            name: envoy.filters.network.tcp_proxy
      proxy:
        proxyVersion: ^(1\.([3-9]\d|\d{3,})|([2-9]|\d{2,})\.\d+)(\D|$)
    patch:
      operation: INSERT_BEFORE
      value:
        name: xdscope-tcp.shop
        config_discovery:
          config_source:
            ads: {}
            resource_api_version: V3
          default_config:
            "@type": type.googleapis.com/envoy.extensions.filters.network.rbac.v3.RBAC
            stat_prefix: xdscope
          apply_default_config_without_warming: true
          type_urls:
          - type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
          - type.googleapis.com/envoy.extensions.filters.network.rbac.v3.RBAC
  - applyTo: LISTENER
    match:
      context: ANY
      proxy:
        proxyVersion: ^1\.[12]?\d(\D|$)
        metadata:
          XDSCOPE: shop
    patch:
      operation: ADD
      value:
        name: xdscope.shop
        internal_listener: {}
        filter_chains:
        - filter_chain_match:
            transport_protocol: none
          filters:
          - name: xdscope-watcher.shop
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
          XDSCOPE: shop
    patch:
      operation: ADD
      value:
        name: xdscope.shop
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.shop
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.shop
  - applyTo: CLUSTER
    match:
      context: GATEWAY
      proxy:
        proxyVersion: ^1\.[12]?\d(\D|$)
        metadata:
          XDSCOPE: shop
    patch:
      operation: ADD
      value:
        name: xdscope.shop
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.shop
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.shop
  - applyTo: HTTP_FILTER
    match:
      context: ANY
      listener:
        filterChain:
          filter:
            name: envoy.filters.network.http_connection_manager
      proxy:
        proxyVersion: ^1\.[12]?\d(\D|$)
        metadata:
          XDSCOPE: shop
    patch:
      operation: INSERT_FIRST
      value:
        name: xdscope-http.shop
        config_discovery:
          config_source:
            ads: {}
            resource_api_version: V3
          default_config:
            "@type": type.googleapis.com/envoy.extensions.filters.http.rbac.v3.RBAC
          apply_default_config_without_warming: true
          type_urls:
          - type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
          - type.googleapis.com/envoy.extensions.filters.http.rbac.v3.RBAC
  - applyTo: NETWORK_FILTER
    match:
      context: ANY
      listener:
        filterChain:
          filter:
            name: envoy.filters.network.tcp_proxy
      proxy:
        proxyVersion: ^1\.[12]?\d(\D|$)
        metadata:
          XDSCOPE: shop
    patch:
      operation: INSERT_BEFORE
      value:
        name: xdscope-tcp.shop
        config_discovery:
          config_source:
            ads: {}
            resource_api_version: V3
          default_config:
            "@type": type.googleapis.com/envoy.extensions.filters.network.rbac.v3.RBAC
            stat_prefix: xdscope
          apply_default_config_without_warming: true
          type_urls:
          - type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
          - type.googleapis.com/envoy.extensions.filters.network.rbac.v3.RBAC
