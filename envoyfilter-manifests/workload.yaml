# xdscope manifest -n shop -l app=web --module-url https://files.example.com/xdscope.wasm --traffic failures
# The hash is a placeholder, as it differs between compilers. Run the command for the real one.
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata:
  name: xdscope-f95e1400
  namespace: shop
  labels:
    app.kubernetes.io/name: xdscope
spec:
  workloadSelector:
    labels:
      app: web
  priority: 100
  configPatches:
  - applyTo: EXTENSION_CONFIG
    patch:
      operation: ADD
      value:
        name: xdscope-watcher.shop.f95e1400
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
          config:
            name: xdscope-watcher.shop.f95e1400
            root_id: watcher:0:shop.f95e1400
            fail_open: true
            vm_config:
              vm_id: xdscope
              runtime: envoy.wasm.runtime.v8
              code:
                remote:
                  http_uri:
                    uri: https://files.example.com/xdscope.wasm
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
              value: "{\"admin_cluster\":\"prometheus_stats\",\"failure_samples\":\"on\",\"inventory\":\"local\",\"max_fetch_kib\":30720,\"max_series\":500,\"poll_interval\":\"5s\",\"rotation_overdue_ratio\":0.75,\"traffic\":\"failures\"}"
  - applyTo: EXTENSION_CONFIG
    patch:
      operation: ADD
      value:
        name: xdscope-http.shop.f95e1400
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
          config:
            name: xdscope-http.shop.f95e1400
            root_id: http:0:shop.f95e1400
            fail_open: true
            vm_config:
              vm_id: xdscope
              runtime: envoy.wasm.runtime.v8
              code:
                local:
                  inline_bytes: AGFzbQEAAAABPwtgAABgAAF/YAF/AGABfwF/YAF/AX5gAn9/AGACf38Bf2ADf39/AGADf39/AX9gBH9/f38Bf2AFf39/f38BfwK6AQYDZW52FXByb3h5X3NldF9zaGFyZWRfZGF0YQAKA2VudhJwcm94eV9nZXRfcHJvcGVydHkACQNlbnYVcHJveHlfZ2V0X3NoYXJlZF9kYXRhAAoDZW52G3Byb3h5X3NldF9lZmZlY3RpdmVfY29udGV4dAADA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAoDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMpKAIGAgUIAAUGBQUHAgcHCAEFCQQGBQEDBQkJAgMDBgICAwMCAgAAAAAFAwEAAwYHAX8BQYA4CweeAQgGbWVtb3J5AgAXcHJveHlfYWJpX3ZlcnNpb25fMF8yXzEAKw9wcm94eV9vbl9kZWxldGUAJAxwcm94eV9vbl9sb2cAJRhwcm94eV9vbl9tZW1vcnlfYWxsb2NhdGUAJhdwcm94eV9vbl9uZXdfY29ubmVjdGlvbgAnDXByb3h5X29uX3RpY2sAKBFwcm94eV9vbl92bV9zdGFydAAjCuIhKMkIAgZ/AX4jAEHwAGsiASQAIAFB2ABqQQEQFgJAAkAgASgCWCICIAEoAlwiA0GDOEEMEB4iBEUNAEEALQCo/AtBAXENAQsgAiADQY84QQ8QHiEFQQBBACgChPkLQQxqNgKI+QtBASACIAMQChoCQAJAAkACQAJAAkACQAJAIAQNAAJAIAUNAAJAEBsNACABQdAAakECEBYgASgCVCECIAEoAlAhAwwDC0EBIQRBGkEBEB1BHyAAEB1BCBAcIQIQFSEDAkAgAg0AIANFDQcLQRtBAC0AqPwLEB1BASEEQQ4hAAwHCyABQcgAakECEBYgASgCTCECIAEoAkghAwwCCyABQcAAakECEBYgASgCRCECIAEoAkAhAyAFDQELQQIgAyACEAoaIAFBOGpBIBAWIAEgASgCOCABKAI8EA02AmRBICABQeQAakEEEAoaIAQgBXJBAUcNAQwCCyADIAJBnjhBCRAeIQBBAiADIAIQChogAUEwakEgEBYgASABKAIwIAEoAjQQDTYCZEEgIAFB5ABqQQQQChogAA0AIAQgBXINAQtBACEEQRtBAC0AqPwLEB0gAUEoakEKEBZBASECIAEoAighA0EBIQUCQCABKAIsIgBBCEcNACADKQAAQvB8fELUfVQhBQtBCiADIAAQChpBFRARQQ0hABAVIQNBCxAcIQYgBQ0CIAMNAiAGDQIMAwtBACEEC0EAIQJBAC0AqPwLDQIMAQsgABAcGkEBIQILQQYQHBoCQEEEEBwNAEEHEBwaIAFBIGpBEBAWIAEpAyAhByABQQA6AGwgASAHNwJkIAFBGGogAUHkAGoQDwJAAkAgASgCGA0AQQAhAwwBCyABQRBqIAFB5ABqEA8gASgCFCEFIAEoAhAhAwsgASADQQEgAxsgBUEAIAMbEA1B/wFxQT1wOgBkQR4gAUHkAGpBARAKGgsCQCACDQAgAUHkAGpBARAJIAEoAmRFDQEgASgCaCEDAkACQCAEDQBBChAYQo8DVg0BIAFBCGpBCxAWAkAgASgCDA4CAwACCyABKAIILQAAQTBHDQEMAgtBGBAYUEUNAQtBACEFQQBCASADrYZBACkD+PgLhDcD+PgLQR1BARAdAkAgBEUNAEEhEBhQIQULQSEgBRAdCyABQeQAakEAEAkgASgCZEUNAEEAKAKE+QshAwJAQQAoAoD5C0H/AEsNACADQf//AEsNACABKAJsIQQgASgCaCEFQQpBBSACGyEDQQAhAgJAA0AgAyACRg0BIAJBpzhqLQAAEBwaIAJBAWohAgwACwsgBSAEEA4CQEEAKAKA+QtB/wBLDQBBACgChPkLQf//AE0NAgsQCwwBC0EAIANBDGo2Aoj5C0EcQQEQHUEaIAQQHQJAIAINAEEBQYM4QQwQChoLQQcQHBogAUHkAGpBABAJIAEoAmRBAUcNACABKAJoIAEoAmwQDgsgAUHwAGokAAuGAwEEfyMAQcADayICJABBACAAEBkaIAJBADYCCCACQQA2AqADQQZBACABIAJBoANqIAJBCGoQBBpBAUHYPyACKAIIIgBBgIAISyIBGyEDQQAgACABGyIEIQACQANAAkAgACIBDQAgBCEAIAMhBQwCCyABQX9qIgAgA2otAABBIEcNAAsgAyABaiEFIAQgAWshAAsgAyAEQcI4QQgQHyEEIAJBDGpBAEGUA/wLACACIAA2ArwDIAIgBTYCuAMgAkEDNgK0AyACQcQ/NgKwAyACQQ02AqwDIAJBxz82AqgDQQAhAUEAIQACQANAIAFBGEYNASACIAJBoANqIAFqIgNBCGooAgAgA0EMaigCAEEBIAJBDGogAGogAEGQA0sbQQBBkAMgAGsiAyADQZADSxsQFyAAaiIANgKcAyABQQhqIQEMAAsLQZD5CyACQQxqQZQD/AoAAEEAIAQ6AKj8CyACQQAQDCACKAIAIAIoAgRBAUEAQX8QABpB6AcQBRogAkHAA2okAEEBC88CAgh/AX4jAEEgayIBJAACQEEAKAKE+QtB//98akGAgH1JDQAgAUEIakH/ARAMIAFBFGogASgCCCABKAIMEBBBACgCpPwLIQJBACABKAIcQQAgASgCFBsiAzYCpPwLIAIgA0YNABALCwJAEBtFDQBBgFAhAkEBIQMDQCACRQ0BIAJB3O8IaiIEIAQoAgBBAWoiBTYCACAFQQVwIQUCQCACQdjvCGoiBigCACIHRQ0AIAUNAAJAIAcQAw0AQQAtAKj8C0EBcQ0AQQAoAoD5C0H/AEsNAEEAKAKE+QtB//8ASw0AIAFBFxAWIAEoAgRFDQBBGBAYIQkgAkHg7whqIgUoAgAhByAFIAmnIgg2AgACQCAHIAhHDQAgBCgCAEEFRw0BC0EBEAYLIANBAXENACAGQQA2AgALIANBAXMhAyACQQxqIQIMAAsLIAFBIGokAAu7AgIJfwF+QQAhAgJAQQAoAoT5CyIDQYCAA0sNAEEAIQJBACgCiPkLIANrIgRBDEkNACAEQYCAAyADa0sNAEEAIQIgA0GE8AhqIgUgBEF0aiIGEA0hB0EAKAKA+QsiBEGQAUsNACAEQQN0IQhBACECAkADQCAIIAJGDQECQAJAIAJB+O8LaigCACAHRw0AAkAgAyACQfzvC2ooAgAiBE8NAEEAIQIMBQsgAyAEayIJQQxIDQAgBEH47whqIgovAAgiBCAJQXRqSw0AIAQgBkcNACAKQQxqIAUgBhAURQ0BCyACQQhqIQIMAQsLIAopAAAhC0EAIQICQCABRQ0AIAtCEFRBACkD+PgLIAetiKdyQQFxDQELIAogC0IBfDcAAAwBCyAAIAY2AgggACAHNgIEQQEhAgsgACACNgIAC7ABAQN/IwBBEGsiAyQAQQAhBAJAA0AgAiAEIgVGDQEgBUEBaiEEIAEgBWotAABFDQALIAMgADoACSADIAJBgAggAkGACEkbIgQ6AAogAyAEQQh2OgALIANBCWpBAxAaIAEgBBAaIAJBgQhJDQAgASACEA0hBEEAQQAoAoj5C0F8ajYCiPkLIAMgBEGfvvz4AXFBwICBggRyNgIMIANBDGpBBBAaCyADQRBqJAAgAiAFRwu0AQEIfyMAQSBrIgAkAEEAIQECQEEAKAKE+QsiAkH//3xqQYCAfUkNAEEBQfjvCCACQYCAA0sbIQMDQCABQf8BcUH/AUYNASAAQQhqIAEQDCAAQRRqIAAoAggiBCAAKAIMIgUQECABQQFqIQEgACgCHCEGAkAgACgCFCIHRQ0AIAAoAhgNAQsgBCAFIAMgAiAGQX8gBxsQAA0AC0EAQgA3A4D5C0EAQgA3A/j4CwsgAEEgaiQAC5cBAQF/IwBBEGsiAiQAIAIgAUEPcUEIdCABQfABcUEEdnI7AQxBACEBAkADQCABQQJGDQEgAkEOaiABaiACQQxqIAFqLQAAQeEAajoAACABQQFqIQEMAAsLIAJBDmpBAkGd+QtBgwMQFxogAEEAQQAoAqD8CyIBIAFBkANLIgEbNgIEIABBAUGQ+QsgARs2AgAgAkEQaiQAC54BAgN/AX4gAUEHcSECQgAhBQJAIAFBCEkNACABQQN2IQNCACEFIAAhBANAIAQpAAAgBUIdiYVClfip+pe33puef34hBSAEQQhqIQQgA0F/aiIDDQALCwJAIAJFDQAgACABQfj///8HcWohBANAIAVCHYkgBDEAAIVClfip+pe33puef34hBSAEQQFqIQQgAkF/aiICDQALCyAFQiCIpwujAQEDfyMAQRBrIgIkAAJAQQAoAoD5CyIDQY8BSw0AQQAoAoj5CyEEIANBA3QiAyAANgL47wsgA0EAKAKE+QsiADYC/O8LQQAgADYCiPkLQQBBACgCgPkLQQFqNgKA+QsgAkIBNwMAIAJBCBAaIAIgATsBDCACQQxqQQIQGiACIAQgAGtBdGo7AQ4gAkEOakECEBpBACAENgKE+QsLIAJBEGokAAuEAQEEfwJAAkAgAS0ACEUNAEEAIQIMAQsgASgCBCEDIAEoAgAhAkEAIQQCQANAIAMgBEYNAQJAIAIgBGotAABBL0YNACAEQQFqIQQMAQsLIAEgAyAEQQFqIgVrNgIEIAEgAiAFajYCAAwBCyABQQE6AAggAyEECyAAIAQ2AgQgACACNgIAC3oBAn8jAEEQayIDJABBACEEIANBADYCBCADQQA2AgggA0EANgIMAkAgASACIANBDGogA0EEaiADQQhqEAINACAAIAMoAgg2AgggAEEAIAMoAgQiBCAEQYCACEsiBBs2AgRBAUHYPyAEGyEECyAAIAQ2AgAgA0EQaiQAC1sBBX8jAEEQayIBJAAgAUEIaiAAEBYgASgCDCECIAEoAgghAwJAA0AgAiIERQ0BIARBf2ohAiADLQAAIQUgA0EBaiEDIAVFDQALCyAAIARBAEcQHSABQRBqJAALWAEBfyMAQRBrIgMkACADQQA2AgggA0EANgIMIAEgAiADQQxqIANBCGoQARogAEEAIAMoAggiAiACQYCACEsiAhs2AgQgAEEBQdg/IAIbNgIAIANBEGokAAtVAQN/IABB/wFxQRhsQdi/CGohA0EAIQACQANAIABBGEYNASADIABqIQQgAEEMaiIFIQAgBCgCACABRw0ACyADIAVqQXRqIgBCADcCBCAAIAI2AgALC0kBA39BACEDAkAgAkUNAAJAA0AgAC0AACIEIAEtAAAiBUcNASABQQFqIQEgAEEBaiEAIAJBf2oiAg0ADAILCyAEIAVrIQMLIAMLSQECfwJAQQkQHCIARQ0AQQwQHBpBfSEBAkADQCABRQ0BIAFBgzhqLQAAEBEgAUEBaiEBDAALC0EZQRkQGEL/ybXuAVYQHQsgAAtIAQF/IwBBEGsiAiQAIAJBCGogAUH/AXFBA3QiASgCtD0gASgCuD0QEiACKAIMIQEgACACKAIINgIAIAAgATYCBCACQRBqJAALPgAgASADIAEgA0kbIgEhAwJAA0AgA0UNASACIAAtAAA6AAAgA0F/aiEDIABBAWohACACQQFqIQIMAAsLIAELPAIBfwF+IwBBEGsiASQAIAFBCGogABAWQgAhAgJAIAEoAgxBCEcNACABKAIIKQAAIQILIAFBEGokACACCzsBA39BACECAkADQCACIgNBIEYNASADQQRqIQIgA0HY7whqIgQoAgAgAEcNAAsgBCABNgIACyADQSBHC0EBAn9BACgCiPkLIQJBACACIAAgAUEBIAJB+O8IaiACQYCAA0sbQQBBgIADIAJrIgMgA0GAgANLGxAXajYCiPkLCzUBAn8jAEEQayIAJAAgAEEIakGxOEEOEBIgACgCCCAAKAIMQb84QQMQHyEBIABBEGokACABCy8BAX8jAEEQayIBJAAgAUEIaiAAEBYgACABKAIIIAEoAgwQCiEAIAFBEGokACAACycBAX8jAEEQayICJAAgAiABOgAPIAAgAkEPakEBEAoaIAJBEGokAAsfAQF/QQAhBAJAIAEgA0cNACAAIAIgARAURSEECyAECx8BAX9BACEEAkAgASADSQ0AIAIgACADEBRFIQQLIAQLGAAgACAAQQAQEwJAIABBABAZRQ0AEAsLCw8AQdg/QQAgAEGBgAhJGwsMACAAQQAgABATQQALCgAgACABEAcQKgsIACAAECAQKgsIACAAECkQKgsIACAAECEQKgsIACAAECIQKgsIACAAEAgQKgsGAEEAEAYLBgAQLRAtCwYAECwQKgsCAAsCAAsL3AcBAEGAOAvUBxYXGHZpYV91cHN0cmVhbWRpcmVjdF9yZXNwb25zZWJsb2NrX2FsbAcDBQ0QDxESExRwbHVnaW5fcm9vdF9pZHRjcGZhaWx1cmVzcmVzcG9uc2UAY29kZV9kZXRhaWxzeGRzAHJvdXRlX25hbWV4ZHMAcm91dGVfbWV0YWRhdGEAZmlsdGVyX21ldGFkYXRhAGlzdGlvAGNvbmZpZ3hkcwBjbHVzdGVyX25hbWV4ZHMAY2x1c3Rlcl9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlnZGVzdGluYXRpb24AYWRkcmVzc3hkcwBsaXN0ZW5lcl9kaXJlY3Rpb25jb25uZWN0aW9uAHRlcm1pbmF0aW9uX2RldGFpbHNyZXNwb25zZQBmbGFnc3Jlc3BvbnNlAGNvZGVyZXNwb25zZQBoZWFkZXJzAGdycGMtc3RhdHVzdXBzdHJlYW0AdHJhbnNwb3J0X2ZhaWx1cmVfcmVhc29ucmVxdWVzdABob3N0Y29ubmVjdGlvbgByZXF1ZXN0ZWRfc2VydmVyX25hbWVyZXF1ZXN0AG1ldGhvZHJlcXVlc3QAdXJsX3BhdGhzb3VyY2UAYWRkcmVzc2Nvbm5lY3Rpb24AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRldXBzdHJlYW0AYWRkcmVzc3Vwc3RyZWFtAHVyaV9zYW5fcGVlcl9jZXJ0aWZpY2F0ZXJlcXVlc3QAaGVhZGVycwBncnBjLXRpbWVvdXR1cHN0cmVhbQByZXF1ZXN0X2F0dGVtcHRfY291bnR1cHN0cmVhbQBsb2NhbF9hZGRyZXNzcmVzcG9uc2UAc2l6ZXJlcXVlc3QAZHVyYXRpb254ZHMAcm91dGVfbWV0YWRhdGFyZXF1ZXN0AHNpemUAAQAAAAAAAABKHAAAFQAAAF8cAAAOAAAAbRwAAC8AAACcHAAAEAAAAKwcAAAxAAAA3RwAABMAAADwHAAAFgAAAAYdAAAeAAAAJB0AAA4AAAAyHQAADQAAAD8dAAAcAAAAWx0AACEAAAB8HQAADAAAAIgdAAAgAAAAqB0AAA4AAAC2HQAAEAAAAMYdAAAOAAAA1B0AACMAAAD3HQAAEAAAAAceAAAhAAAAKB4AABwAAABEHgAAHgAAAGIeAAAWAAAAeB4AAA0AAACFHgAAEAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAJUeAAASAAAApx4AAAwAAABhYS54ZHNjb3BlLnJvd3Mu
              configuration:
                "@type": type.googleapis.com/google.protobuf.StringValue
                value: failures shop.f95e1400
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
        name: xdscope-tcp.shop.f95e1400
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
          config:
            name: xdscope-tcp.shop.f95e1400
            root_id: tcp:0:shop.f95e1400
            fail_open: true
            vm_config:
              vm_id: xdscope
              runtime: envoy.wasm.runtime.v8
              code:
                local:
                  inline_bytes: AGFzbQEAAAABPwtgAABgAAF/YAF/AGABfwF/YAF/AX5gAn9/AGACf38Bf2ADf39/AGADf39/AX9gBH9/f38Bf2AFf39/f38BfwK6AQYDZW52FXByb3h5X3NldF9zaGFyZWRfZGF0YQAKA2VudhJwcm94eV9nZXRfcHJvcGVydHkACQNlbnYVcHJveHlfZ2V0X3NoYXJlZF9kYXRhAAoDZW52G3Byb3h5X3NldF9lZmZlY3RpdmVfY29udGV4dAADA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAoDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMpKAIGAgUIAAUGBQUHAgcHCAEFCQQGBQEDBQkJAgMDBgICAwMCAgAAAAAFAwEAAwYHAX8BQYA4CweeAQgGbWVtb3J5AgAXcHJveHlfYWJpX3ZlcnNpb25fMF8yXzEAKw9wcm94eV9vbl9kZWxldGUAJAxwcm94eV9vbl9sb2cAJRhwcm94eV9vbl9tZW1vcnlfYWxsb2NhdGUAJhdwcm94eV9vbl9uZXdfY29ubmVjdGlvbgAnDXByb3h5X29uX3RpY2sAKBFwcm94eV9vbl92bV9zdGFydAAjCuIhKMkIAgZ/AX4jAEHwAGsiASQAIAFB2ABqQQEQFgJAAkAgASgCWCICIAEoAlwiA0GDOEEMEB4iBEUNAEEALQCo/AtBAXENAQsgAiADQY84QQ8QHiEFQQBBACgChPkLQQxqNgKI+QtBASACIAMQChoCQAJAAkACQAJAAkACQAJAIAQNAAJAIAUNAAJAEBsNACABQdAAakECEBYgASgCVCECIAEoAlAhAwwDC0EBIQRBGkEBEB1BHyAAEB1BCBAcIQIQFSEDAkAgAg0AIANFDQcLQRtBAC0AqPwLEB1BASEEQQ4hAAwHCyABQcgAakECEBYgASgCTCECIAEoAkghAwwCCyABQcAAakECEBYgASgCRCECIAEoAkAhAyAFDQELQQIgAyACEAoaIAFBOGpBIBAWIAEgASgCOCABKAI8EA02AmRBICABQeQAakEEEAoaIAQgBXJBAUcNAQwCCyADIAJBnjhBCRAeIQBBAiADIAIQChogAUEwakEgEBYgASABKAIwIAEoAjQQDTYCZEEgIAFB5ABqQQQQChogAA0AIAQgBXINAQtBACEEQRtBAC0AqPwLEB0gAUEoakEKEBZBASECIAEoAighA0EBIQUCQCABKAIsIgBBCEcNACADKQAAQvB8fELUfVQhBQtBCiADIAAQChpBFRARQQ0hABAVIQNBCxAcIQYgBQ0CIAMNAiAGDQIMAwtBACEEC0EAIQJBAC0AqPwLDQIMAQsgABAcGkEBIQILQQYQHBoCQEEEEBwNAEEHEBwaIAFBIGpBEBAWIAEpAyAhByABQQA6AGwgASAHNwJkIAFBGGogAUHkAGoQDwJAAkAgASgCGA0AQQAhAwwBCyABQRBqIAFB5ABqEA8gASgCFCEFIAEoAhAhAwsgASADQQEgAxsgBUEAIAMbEA1B/wFxQT1wOgBkQR4gAUHkAGpBARAKGgsCQCACDQAgAUHkAGpBARAJIAEoAmRFDQEgASgCaCEDAkACQCAEDQBBChAYQo8DVg0BIAFBCGpBCxAWAkAgASgCDA4CAwACCyABKAIILQAAQTBHDQEMAgtBGBAYUEUNAQtBACEFQQBCASADrYZBACkD+PgLhDcD+PgLQR1BARAdAkAgBEUNAEEhEBhQIQULQSEgBRAdCyABQeQAakEAEAkgASgCZEUNAEEAKAKE+QshAwJAQQAoAoD5C0H/AEsNACADQf//AEsNACABKAJsIQQgASgCaCEFQQpBBSACGyEDQQAhAgJAA0AgAyACRg0BIAJBpzhqLQAAEBwaIAJBAWohAgwACwsgBSAEEA4CQEEAKAKA+QtB/wBLDQBBACgChPkLQf//AE0NAgsQCwwBC0EAIANBDGo2Aoj5C0EcQQEQHUEaIAQQHQJAIAINAEEBQYM4QQwQChoLQQcQHBogAUHkAGpBABAJIAEoAmRBAUcNACABKAJoIAEoAmwQDgsgAUHwAGokAAuGAwEEfyMAQcADayICJABBACAAEBkaIAJBADYCCCACQQA2AqADQQZBACABIAJBoANqIAJBCGoQBBpBAUHYPyACKAIIIgBBgIAISyIBGyEDQQAgACABGyIEIQACQANAAkAgACIBDQAgBCEAIAMhBQwCCyABQX9qIgAgA2otAABBIEcNAAsgAyABaiEFIAQgAWshAAsgAyAEQcI4QQgQHyEEIAJBDGpBAEGUA/wLACACIAA2ArwDIAIgBTYCuAMgAkEDNgK0AyACQcQ/NgKwAyACQQ02AqwDIAJBxz82AqgDQQAhAUEAIQACQANAIAFBGEYNASACIAJBoANqIAFqIgNBCGooAgAgA0EMaigCAEEBIAJBDGogAGogAEGQA0sbQQBBkAMgAGsiAyADQZADSxsQFyAAaiIANgKcAyABQQhqIQEMAAsLQZD5CyACQQxqQZQD/AoAAEEAIAQ6AKj8CyACQQAQDCACKAIAIAIoAgRBAUEAQX8QABpB6AcQBRogAkHAA2okAEEBC88CAgh/AX4jAEEgayIBJAACQEEAKAKE+QtB//98akGAgH1JDQAgAUEIakH/ARAMIAFBFGogASgCCCABKAIMEBBBACgCpPwLIQJBACABKAIcQQAgASgCFBsiAzYCpPwLIAIgA0YNABALCwJAEBtFDQBBgFAhAkEBIQMDQCACRQ0BIAJB3O8IaiIEIAQoAgBBAWoiBTYCACAFQQVwIQUCQCACQdjvCGoiBigCACIHRQ0AIAUNAAJAIAcQAw0AQQAtAKj8C0EBcQ0AQQAoAoD5C0H/AEsNAEEAKAKE+QtB//8ASw0AIAFBFxAWIAEoAgRFDQBBGBAYIQkgAkHg7whqIgUoAgAhByAFIAmnIgg2AgACQCAHIAhHDQAgBCgCAEEFRw0BC0EBEAYLIANBAXENACAGQQA2AgALIANBAXMhAyACQQxqIQIMAAsLIAFBIGokAAu7AgIJfwF+QQAhAgJAQQAoAoT5CyIDQYCAA0sNAEEAIQJBACgCiPkLIANrIgRBDEkNACAEQYCAAyADa0sNAEEAIQIgA0GE8AhqIgUgBEF0aiIGEA0hB0EAKAKA+QsiBEGQAUsNACAEQQN0IQhBACECAkADQCAIIAJGDQECQAJAIAJB+O8LaigCACAHRw0AAkAgAyACQfzvC2ooAgAiBE8NAEEAIQIMBQsgAyAEayIJQQxIDQAgBEH47whqIgovAAgiBCAJQXRqSw0AIAQgBkcNACAKQQxqIAUgBhAURQ0BCyACQQhqIQIMAQsLIAopAAAhC0EAIQICQCABRQ0AIAtCEFRBACkD+PgLIAetiKdyQQFxDQELIAogC0IBfDcAAAwBCyAAIAY2AgggACAHNgIEQQEhAgsgACACNgIAC7ABAQN/IwBBEGsiAyQAQQAhBAJAA0AgAiAEIgVGDQEgBUEBaiEEIAEgBWotAABFDQALIAMgADoACSADIAJBgAggAkGACEkbIgQ6AAogAyAEQQh2OgALIANBCWpBAxAaIAEgBBAaIAJBgQhJDQAgASACEA0hBEEAQQAoAoj5C0F8ajYCiPkLIAMgBEGfvvz4AXFBwICBggRyNgIMIANBDGpBBBAaCyADQRBqJAAgAiAFRwu0AQEIfyMAQSBrIgAkAEEAIQECQEEAKAKE+QsiAkH//3xqQYCAfUkNAEEBQfjvCCACQYCAA0sbIQMDQCABQf8BcUH/AUYNASAAQQhqIAEQDCAAQRRqIAAoAggiBCAAKAIMIgUQECABQQFqIQEgACgCHCEGAkAgACgCFCIHRQ0AIAAoAhgNAQsgBCAFIAMgAiAGQX8gBxsQAA0AC0EAQgA3A4D5C0EAQgA3A/j4CwsgAEEgaiQAC5cBAQF/IwBBEGsiAiQAIAIgAUEPcUEIdCABQfABcUEEdnI7AQxBACEBAkADQCABQQJGDQEgAkEOaiABaiACQQxqIAFqLQAAQeEAajoAACABQQFqIQEMAAsLIAJBDmpBAkGd+QtBgwMQFxogAEEAQQAoAqD8CyIBIAFBkANLIgEbNgIEIABBAUGQ+QsgARs2AgAgAkEQaiQAC54BAgN/AX4gAUEHcSECQgAhBQJAIAFBCEkNACABQQN2IQNCACEFIAAhBANAIAQpAAAgBUIdiYVClfip+pe33puef34hBSAEQQhqIQQgA0F/aiIDDQALCwJAIAJFDQAgACABQfj///8HcWohBANAIAVCHYkgBDEAAIVClfip+pe33puef34hBSAEQQFqIQQgAkF/aiICDQALCyAFQiCIpwujAQEDfyMAQRBrIgIkAAJAQQAoAoD5CyIDQY8BSw0AQQAoAoj5CyEEIANBA3QiAyAANgL47wsgA0EAKAKE+QsiADYC/O8LQQAgADYCiPkLQQBBACgCgPkLQQFqNgKA+QsgAkIBNwMAIAJBCBAaIAIgATsBDCACQQxqQQIQGiACIAQgAGtBdGo7AQ4gAkEOakECEBpBACAENgKE+QsLIAJBEGokAAuEAQEEfwJAAkAgAS0ACEUNAEEAIQIMAQsgASgCBCEDIAEoAgAhAkEAIQQCQANAIAMgBEYNAQJAIAIgBGotAABBL0YNACAEQQFqIQQMAQsLIAEgAyAEQQFqIgVrNgIEIAEgAiAFajYCAAwBCyABQQE6AAggAyEECyAAIAQ2AgQgACACNgIAC3oBAn8jAEEQayIDJABBACEEIANBADYCBCADQQA2AgggA0EANgIMAkAgASACIANBDGogA0EEaiADQQhqEAINACAAIAMoAgg2AgggAEEAIAMoAgQiBCAEQYCACEsiBBs2AgRBAUHYPyAEGyEECyAAIAQ2AgAgA0EQaiQAC1sBBX8jAEEQayIBJAAgAUEIaiAAEBYgASgCDCECIAEoAgghAwJAA0AgAiIERQ0BIARBf2ohAiADLQAAIQUgA0EBaiEDIAVFDQALCyAAIARBAEcQHSABQRBqJAALWAEBfyMAQRBrIgMkACADQQA2AgggA0EANgIMIAEgAiADQQxqIANBCGoQARogAEEAIAMoAggiAiACQYCACEsiAhs2AgQgAEEBQdg/IAIbNgIAIANBEGokAAtVAQN/IABB/wFxQRhsQdi/CGohA0EAIQACQANAIABBGEYNASADIABqIQQgAEEMaiIFIQAgBCgCACABRw0ACyADIAVqQXRqIgBCADcCBCAAIAI2AgALC0kBA39BACEDAkAgAkUNAAJAA0AgAC0AACIEIAEtAAAiBUcNASABQQFqIQEgAEEBaiEAIAJBf2oiAg0ADAILCyAEIAVrIQMLIAMLSQECfwJAQQkQHCIARQ0AQQwQHBpBfSEBAkADQCABRQ0BIAFBgzhqLQAAEBEgAUEBaiEBDAALC0EZQRkQGEL/ybXuAVYQHQsgAAtIAQF/IwBBEGsiAiQAIAJBCGogAUH/AXFBA3QiASgCtD0gASgCuD0QEiACKAIMIQEgACACKAIINgIAIAAgATYCBCACQRBqJAALPgAgASADIAEgA0kbIgEhAwJAA0AgA0UNASACIAAtAAA6AAAgA0F/aiEDIABBAWohACACQQFqIQIMAAsLIAELPAIBfwF+IwBBEGsiASQAIAFBCGogABAWQgAhAgJAIAEoAgxBCEcNACABKAIIKQAAIQILIAFBEGokACACCzsBA39BACECAkADQCACIgNBIEYNASADQQRqIQIgA0HY7whqIgQoAgAgAEcNAAsgBCABNgIACyADQSBHC0EBAn9BACgCiPkLIQJBACACIAAgAUEBIAJB+O8IaiACQYCAA0sbQQBBgIADIAJrIgMgA0GAgANLGxAXajYCiPkLCzUBAn8jAEEQayIAJAAgAEEIakGxOEEOEBIgACgCCCAAKAIMQb84QQMQHyEBIABBEGokACABCy8BAX8jAEEQayIBJAAgAUEIaiAAEBYgACABKAIIIAEoAgwQCiEAIAFBEGokACAACycBAX8jAEEQayICJAAgAiABOgAPIAAgAkEPakEBEAoaIAJBEGokAAsfAQF/QQAhBAJAIAEgA0cNACAAIAIgARAURSEECyAECx8BAX9BACEEAkAgASADSQ0AIAIgACADEBRFIQQLIAQLGAAgACAAQQAQEwJAIABBABAZRQ0AEAsLCw8AQdg/QQAgAEGBgAhJGwsMACAAQQAgABATQQALCgAgACABEAcQKgsIACAAECAQKgsIACAAECkQKgsIACAAECEQKgsIACAAECIQKgsIACAAEAgQKgsGAEEAEAYLBgAQLRAtCwYAECwQKgsCAAsCAAsL3AcBAEGAOAvUBxYXGHZpYV91cHN0cmVhbWRpcmVjdF9yZXNwb25zZWJsb2NrX2FsbAcDBQ0QDxESExRwbHVnaW5fcm9vdF9pZHRjcGZhaWx1cmVzcmVzcG9uc2UAY29kZV9kZXRhaWxzeGRzAHJvdXRlX25hbWV4ZHMAcm91dGVfbWV0YWRhdGEAZmlsdGVyX21ldGFkYXRhAGlzdGlvAGNvbmZpZ3hkcwBjbHVzdGVyX25hbWV4ZHMAY2x1c3Rlcl9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlnZGVzdGluYXRpb24AYWRkcmVzc3hkcwBsaXN0ZW5lcl9kaXJlY3Rpb25jb25uZWN0aW9uAHRlcm1pbmF0aW9uX2RldGFpbHNyZXNwb25zZQBmbGFnc3Jlc3BvbnNlAGNvZGVyZXNwb25zZQBoZWFkZXJzAGdycGMtc3RhdHVzdXBzdHJlYW0AdHJhbnNwb3J0X2ZhaWx1cmVfcmVhc29ucmVxdWVzdABob3N0Y29ubmVjdGlvbgByZXF1ZXN0ZWRfc2VydmVyX25hbWVyZXF1ZXN0AG1ldGhvZHJlcXVlc3QAdXJsX3BhdGhzb3VyY2UAYWRkcmVzc2Nvbm5lY3Rpb24AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRldXBzdHJlYW0AYWRkcmVzc3Vwc3RyZWFtAHVyaV9zYW5fcGVlcl9jZXJ0aWZpY2F0ZXJlcXVlc3QAaGVhZGVycwBncnBjLXRpbWVvdXR1cHN0cmVhbQByZXF1ZXN0X2F0dGVtcHRfY291bnR1cHN0cmVhbQBsb2NhbF9hZGRyZXNzcmVzcG9uc2UAc2l6ZXJlcXVlc3QAZHVyYXRpb254ZHMAcm91dGVfbWV0YWRhdGFyZXF1ZXN0AHNpemUAAQAAAAAAAABKHAAAFQAAAF8cAAAOAAAAbRwAAC8AAACcHAAAEAAAAKwcAAAxAAAA3RwAABMAAADwHAAAFgAAAAYdAAAeAAAAJB0AAA4AAAAyHQAADQAAAD8dAAAcAAAAWx0AACEAAAB8HQAADAAAAIgdAAAgAAAAqB0AAA4AAAC2HQAAEAAAAMYdAAAOAAAA1B0AACMAAAD3HQAAEAAAAAceAAAhAAAAKB4AABwAAABEHgAAHgAAAGIeAAAWAAAAeB4AAA0AAACFHgAAEAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAJUeAAASAAAApx4AAAwAAABhYS54ZHNjb3BlLnJvd3Mu
              configuration:
                "@type": type.googleapis.com/google.protobuf.StringValue
                value: failures shop.f95e1400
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
        name: xdscope.shop.f95e1400
        internal_listener: {}
        filter_chains:
        - filter_chain_match:
            transport_protocol: none
          filters:
          - name: xdscope-watcher.shop.f95e1400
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
        name: xdscope.shop.f95e1400
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.shop.f95e1400
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.shop.f95e1400
  - applyTo: CLUSTER
    match:
      context: GATEWAY
      proxy:
        proxyVersion: ^(1\.([3-9]\d|\d{3,})|([2-9]|\d{2,})\.\d+)(\D|$)
    patch:
      operation: ADD
      value:
        name: xdscope.shop.f95e1400
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.shop.f95e1400
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.shop.f95e1400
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
        name: xdscope-http.shop.f95e1400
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
        name: xdscope-tcp.shop.f95e1400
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
          XDSCOPE: shop.f95e1400
    patch:
      operation: ADD
      value:
        name: xdscope.shop.f95e1400
        internal_listener: {}
        filter_chains:
        - filter_chain_match:
            transport_protocol: none
          filters:
          - name: xdscope-watcher.shop.f95e1400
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
          XDSCOPE: shop.f95e1400
    patch:
      operation: ADD
      value:
        name: xdscope.shop.f95e1400
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.shop.f95e1400
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.shop.f95e1400
  - applyTo: CLUSTER
    match:
      context: GATEWAY
      proxy:
        proxyVersion: ^1\.[12]?\d(\D|$)
        metadata:
          XDSCOPE: shop.f95e1400
    patch:
      operation: ADD
      value:
        name: xdscope.shop.f95e1400
        type: STATIC
        connect_timeout: 1s
        load_assignment:
          cluster_name: xdscope.shop.f95e1400
          endpoints:
          - lb_endpoints:
            - endpoint:
                address:
                  envoy_internal_address:
                    server_listener_name: xdscope.shop.f95e1400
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
          XDSCOPE: shop.f95e1400
    patch:
      operation: INSERT_FIRST
      value:
        name: xdscope-http.shop.f95e1400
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
          XDSCOPE: shop.f95e1400
    patch:
      operation: INSERT_BEFORE
      value:
        name: xdscope-tcp.shop.f95e1400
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
