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
                  inline_bytes: AGFzbQEAAAABOgpgAABgAAF/YAF/AGABfwF/YAJ/fwBgAn9/AX9gA39/fwBgA39/fwF/YAR/f39/AX9gBX9/f39/AX8CmAEFA2VudhVwcm94eV9zZXRfc2hhcmVkX2RhdGEACQNlbnYScHJveHlfZ2V0X3Byb3BlcnR5AAgDZW52FXByb3h5X2dldF9zaGFyZWRfZGF0YQAJA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAkDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMkIwAFBAQEBwAFBAQBBgQCAgYHBQMEAggIAgMFAgIDAgAAAgAABQMBABMGCQF/AUGAgMAACweEAQcGbWVtb3J5AgAXcHJveHlfYWJpX3ZlcnNpb25fMF8yXzEAJA9wcm94eV9vbl9kZWxldGUAHwxwcm94eV9vbl9sb2cAIBhwcm94eV9vbl9tZW1vcnlfYWxsb2NhdGUAIQ1wcm94eV9vbl90aWNrACIRcHJveHlfb25fdm1fc3RhcnQAHgqwIyP8CAIHfwF+IwBB8ABrIgAkACAAQdgAakGAgMAAQRUQFAJAAkAgACgCWCIBIAAoAlwiAkHOhMAAQQwQGiIDRQ0AQQAtAPCRS0EBcQ0BCyABIAJB2oTAAEEPEBohBEEAQQAoAsyOS0EMajYC0I5LQQEgASACEAoaAkACQAJAAkACQAJAAkACQAJAIAMNACAEDQEgAEHQAGpB94TAAEEOEBQCQCAAKAJQIAAoAlRBhYXAAEEDEBsNACAAQcgAakGVgMAAQQ4QFCAAKAJMIQEgACgCSCECDAQLQQEhA0EaQQEQGEEIEBchARAPIQICQCABDQAgAkUNCAtBG0EALQDwkUsQGEEBIQNBDiEFDAULIABBOGpBlYDAAEEOEBQgACgCPCEBIAAoAjghAiAERQ0CDAELIABBwABqQZWAwABBDhAUIAAoAkQhASAAKAJAIQILIAIgAUHphMAAQQkQGiEDQQIgAiABEAoaQQMQFxogAw0BDAMLQQIgAiABEAoaQQMQFxogAyAEcg0CC0EAIQNBG0EALQDwkUsQGEENIQUgAEEwakHogcAAQQ0QFEEBIQEgACgCMCECQQEhBAJAIAAoAjQiBkEIRw0AIAIpAABC8Hx8QtR9VCEEC0EKIAIgBhAKGkEVEBMQDyECQQsQFyEGIAQNACACDQAgBkUNAwsgBRAXGkEBIQEMAgtBACEDC0EAIQFBAC0A8JFLDQELQQYQFxoCQEEEEBciBA0AQQcQFxogAEEoakHsgsAAQRAQFCAAKQMoIQcgAEEAOgBsIAAgBzcCZCAAQSBqIABB5ABqEA4CQAJAIAAoAiANAEEAIQIMAQsgAEEYaiAAQeQAahAOIAAoAhwhBiAAKAIYIQILIAAgAkEBIAIbIAZBACACGxAMQf8BcUE9cDoAZEEeIABB5ABqQQEQChoLAkAgAQ0AIABB5ABqQQEQCCAAKAJkRQ0BIAAoAmghAgJAAkACQCADDQAgAEEQakHogcAAQQ0QFAJAIAAoAhRBCEcNACAAKAIQKQAAQo8DVg0DCyAAQQhqQfWBwABBHBAUIAAoAgwOAgMBAgsgAEGuhMAAQQ0QFCAAKAIEQQhHDQEgACgCACkAAFBFDQIMAQsgACgCCC0AAEEwRg0BC0EAQgEgAq2GQQApA8COS4Q3A8COS0EdQQEQGAsgAEHkAGpBABAIIAAoAmRFDQBBACgCzI5LIQICQAJAAkBBACgCyI5LQf8ASw0AIAJB//8ASw0AIAAoAmwhAiAAKAJoIQMgBA0BDAILQQAgAkEMajYC0I5LQRxBARAYQRogAxAYAkAgAQ0AQQFBzoTAAEEMEAoaC0EHEBcaIABB5ABqQQAQCCAAKAJkQQFHDQIgACgCaCAAKAJsEA0MAgtBBxAXGkEFEBcaC0ENEBcaQRAQFxoCQCABRQ0AQXshAQNAIAFFDQEgAUH3hMAAai0AABAXGiABQQFqIQEMAAsLIAMgAhANAkBBACgCyI5LQf8ASw0AQQAoAsyOS0H//wBNDQELEAsLIABB8ABqJAAL0QMBB38jAEHAA2siAiQAQQAgABAWGiACQQA2AgggAkEANgKgA0EGQQAgASACQaADaiACQQhqEAMaQQFBoIXAACACKAIIIgBBgIAISyIBGyEDQQAgACABGyIEIQACQANAAkAgACIBDQAgBCEAIAMhBQwCCyABQX9qIgAgA2otAABBIEcNAAsgAyABaiEFIAQgAWshAAsgAyAEQYiFwABBCBAbIQYgAkEMakEAQZQD/AsAIAIgADYCvAMgAiAFNgK4AyACQQM2ArQDIAJBkIXAADYCsAMgAkENNgKsAyACQZOFwAA2AqgDIAJBoANqQQhqIQdBACEEQQAhBQJAA0AgBUEDRg0BQQEgAkEMaiAEaiAEQZADSxshASAHIAVBA3RqIgAoAgAhAyAAKAIEIgBBAEGQAyAEayIIIAhBkANLGyIIIAAgCEkbIgghAAJAA0AgAEUNASABIAMtAAA6AAAgAEF/aiEAIANBAWohAyABQQFqIQEMAAsLIAIgCCAEaiIENgKcAyAFQQFqIQUMAAsLQdiOywAgAkEMakGUA/wKAABBACAGOgDwkUsgAkEAEAkgAigCACACKAIEQQFBAEF/EAAaQegHEAQaIAJBwANqJABBAQv6AwEDfyMAQRBrIgIkAEGAgMAAIQNBFSEEAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQCABQf8BcUF/ag4eGQABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgYGBgYGQtBlYDAACEDQQ4hBAwYC0GjgMAAIQNBLyEEDBcLQdKAwAAhA0EQIQQMFgtB4oDAACEDQTEhBAwVC0GTgcAAIQNBEyEEDBQLQaaBwAAhA0EWIQQMEwtBvIHAACEDQR4hBAwSC0HagcAAIQNBDiEEDBELQeiBwAAhA0ENIQQMEAtB9YHAACEDQRwhBAwPC0GRgsAAIQNBISEEDA4LQbKCwAAhA0EMIQQMDQtBvoLAACEDQSAhBAwMC0HegsAAIQNBDiEEDAsLQeyCwAAhA0EQIQQMCgtB/ILAACEDQQ4hBAwJC0GKg8AAIQNBIyEEDAgLQa2DwAAhA0EQIQQMBwtBvYPAACEDQSEhBAwGC0Heg8AAIQNBHCEEDAULQfqDwAAhA0EeIQQMBAtBmITAACEDQRYhBAwDC0GuhMAAIQNBDSEEDAILQbuEwAAhA0EQIQQMAQtBASEDQQAhBAsgAkEIaiADIAQQFCACKAIMIQMgACACKAIINgIAIAAgAzYCBCACQRBqJAALvwICCX8BfkEAIQICQEEAKALMjksiA0GAgANLDQBBACECQQAoAtCOSyADayIEQQxJDQAgBEGAgAMgA2tLDQBBACECIANBzIXIAGoiBSAEQXRqIgYQDCEHQQAoAsiOSyIEQZABSw0AIARBA3QhCEEAIQICQANAIAggAkYNAQJAAkAgAkHAhcsAaigCACAHRw0AAkAgAyACQcSFywBqKAIAIgRPDQBBACECDAULIAMgBGsiCUEMSA0AIARBwIXIAGoiCi8ACCIEIAlBdGpLDQAgBCAGRw0AIApBDGogBSAGEBVFDQELIAJBCGohAgwBCwsgCikAACELQQAhAgJAIAFFDQAgC0IQVEEAKQPAjksgB62Ip3JBAXENAQsgCiALQgF8NwAADAELIAAgBjYCCCAAIAc2AgRBASECCyAAIAI2AgALrAEBAX8jAEEQayICIAFBD3FBCHQgAUHwAXFBBHZyOwEMQQAhAQJAA0AgAUECRg0BIAJBDmogAWogAkEMaiABai0AAEHhAGo6AAAgAUEBaiEBDAALC0EAIQECQANAIAFBAkYNASABQeWOywBqIAJBDmogAWotAAA6AAAgAUEBaiEBDAALCyAAQQBBACgC6JFLIgEgAUGQA0siARs2AgQgAEEBQdiOywAgARs2AgALsAEBA38jAEEQayIDJABBACEEAkADQCACIAQiBUYNASAFQQFqIQQgASAFai0AAEUNAAsgAyAAOgAJIAMgAkGACCACQYAISRsiBDoACiADIARBCHY6AAsgA0EJakEDEBEgASAEEBEgAkGBCEkNACABIAIQDCEEQQBBACgC0I5LQXxqNgLQjksgAyAEQZ++/PgBcUHAgIGCBHI2AgwgA0EMakEEEBELIANBEGokACACIAVHC6QBAQh/IwBBIGsiACQAIABBCGoQGQJAIAAoAgwiAUUNACAAKAIIIQJBACEDA0AgA0H/AXFB/wFGDQEgACADEAkgAEEUaiAAKAIAIgQgACgCBCIFEBAgA0EBaiEDIAAoAhwhBgJAIAAoAhQiB0UNACAAKAIYDQELIAQgBSACIAEgBkF/IAcbEAANAAtBAEIANwPIjktBAEIANwPAjksLIABBIGokAAueAQIDfwF+IAFBB3EhAkIAIQUCQCABQQhJDQAgAUEDdiEDQgAhBSAAIQQDQCAEKQAAIAVCHYmFQpX4qfqXt96bnn9+IQUgBEEIaiEEIANBf2oiAw0ACwsCQCACRQ0AIAAgAUH4////B3FqIQQDQCAFQh2JIAQxAACFQpX4qfqXt96bnn9+IQUgBEEBaiEEIAJBf2oiAg0ACwsgBUIgiKcLowEBA38jAEEQayICJAACQEEAKALIjksiA0GPAUsNAEEAKALQjkshBCADQQN0IgMgADYCwIVLIANBACgCzI5LIgA2AsSFS0EAIAA2AtCOS0EAQQAoAsiOS0EBajYCyI5LIAJCATcDACACQQgQESACIAE7AQwgAkEMakECEBEgAiAEIABrQXRqOwEOIAJBDmpBAhARQQAgBDYCzI5LCyACQRBqJAALhAEBBH8CQAJAIAEtAAhFDQBBACECDAELIAEoAgQhAyABKAIAIQJBACEEAkADQCADIARGDQECQCACIARqLQAAQS9GDQAgBEEBaiEEDAELCyABIAMgBEEBaiIFazYCBCABIAIgBWo2AgAMAQsgAUEBOgAIIAMhBAsgACAENgIEIAAgAjYCAAuCAQEDfyMAQRBrIgAkAAJAQQkQFyIBRQ0AQQwQFxpBfSECAkADQCACRQ0BIAJBzoTAAGotAAAQEyACQQFqIQIMAAsLIABBCGpBu4TAAEEQEBRBACECAkAgACgCDEEIRw0AIAAoAggpAABC/8m17gFWIQILQRkgAhAYCyAAQRBqJAAgAQt8AQJ/IwBBEGsiAyQAQQAhBCADQQA2AgQgA0EANgIIIANBADYCDAJAIAEgAiADQQxqIANBBGogA0EIahACDQAgACADKAIINgIIIABBACADKAIEIgQgBEGAgAhLIgQbNgIEQQFBoIXAACAEGyEECyAAIAQ2AgAgA0EQaiQAC3gBA39BAUEAKALQjksiAkHAhcgAaiACQYCAA0sbIQMgAUEAQYCAAyACayIEIARBgIADSxsiBCABIARJGyIEIQECQANAIAFFDQEgAyAALQAAOgAAIAFBf2ohASAAQQFqIQAgA0EBaiEDDAALC0EAIAQgAmo2AtCOSwtmAQN/IwBBIGsiASQAIAFBCGoQGQJAIAEoAgxFDQAgAUH/ARAJIAFBFGogASgCACABKAIEEBBBACgC7JFLIQJBACABKAIcQQAgASgCFBsiAzYC7JFLIAIgA0YNABALCyABQSBqJAALWwEFfyMAQRBrIgEkACABQQhqIAAQByABKAIMIQIgASgCCCEDAkADQCACIgRFDQEgBEF/aiECIAMtAAAhBSADQQFqIQMgBUUNAAsLIAAgBEEARxAYIAFBEGokAAtaAQF/IwBBEGsiAyQAIANBADYCCCADQQA2AgwgASACIANBDGogA0EIahABGiAAQQAgAygCCCICIAJBgIAISyICGzYCBCAAQQFBoIXAACACGzYCACADQRBqJAALSQEDf0EAIQMCQCACRQ0AAkADQCAALQAAIgQgAS0AACIFRw0BIAFBAWohASAAQQFqIQAgAkF/aiICDQAMAgsLIAQgBWshAwsgAws8AQN/QQAhAgJAA0AgAiIDQSBGDQEgA0EEaiECIANBoIXIAGoiBCgCACAARw0ACyAEIAE2AgALIANBIEcLLwEBfyMAQRBrIgEkACABQQhqIAAQByAAIAEoAgggASgCDBAKIQAgAUEQaiQAIAALJwEBfyMAQRBrIgIkACACIAE6AA8gACACQQ9qQQEQChogAkEQaiQACy0BAX8gAEEAQQAoAsyOSyIBIAFBgIADSyIBGzYCBCAAQQFBwIXIACABGzYCAAsfAQF/QQAhBAJAIAEgA0cNACAAIAIgARAVRSEECyAECx8BAX9BACEEAkAgASADSQ0AIAIgACADEBVFIQQLIAQLEAACQCAAQQAQFkUNABALCwsRAEGghcAAQQAgAEGBgAhJGwsKACAAIAEQBhAjCwgAIAAQHBAjCwgAIAAQJRAjCwgAIAAQHRAjCwgAIAAQEhAjCwYAECcQJwsGABAmECMLBAAQBQsCAAsCAAsLqgUBAEGAgMAAC6AFcmVzcG9uc2UAY29kZV9kZXRhaWxzeGRzAHJvdXRlX25hbWV4ZHMAcm91dGVfbWV0YWRhdGEAZmlsdGVyX21ldGFkYXRhAGlzdGlvAGNvbmZpZ3hkcwBjbHVzdGVyX25hbWV4ZHMAY2x1c3Rlcl9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlnZGVzdGluYXRpb24AYWRkcmVzc3hkcwBsaXN0ZW5lcl9kaXJlY3Rpb25jb25uZWN0aW9uAHRlcm1pbmF0aW9uX2RldGFpbHNyZXNwb25zZQBmbGFnc3Jlc3BvbnNlAGNvZGVyZXNwb25zZQBoZWFkZXJzAGdycGMtc3RhdHVzdXBzdHJlYW0AdHJhbnNwb3J0X2ZhaWx1cmVfcmVhc29ucmVxdWVzdABob3N0Y29ubmVjdGlvbgByZXF1ZXN0ZWRfc2VydmVyX25hbWVyZXF1ZXN0AG1ldGhvZHJlcXVlc3QAdXJsX3BhdGhzb3VyY2UAYWRkcmVzc2Nvbm5lY3Rpb24AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRldXBzdHJlYW0AYWRkcmVzc3Vwc3RyZWFtAHVyaV9zYW5fcGVlcl9jZXJ0aWZpY2F0ZXJlcXVlc3QAaGVhZGVycwBncnBjLXRpbWVvdXR1cHN0cmVhbQByZXF1ZXN0X2F0dGVtcHRfY291bnR1cHN0cmVhbQBsb2NhbF9hZGRyZXNzcmVzcG9uc2UAc2l6ZXJlcXVlc3QAZHVyYXRpb24WFxh2aWFfdXBzdHJlYW1kaXJlY3RfcmVzcG9uc2VibG9ja19hbGwPERITFHBsdWdpbl9yb290X2lkdGNwZmFpbHVyZXNhYS54ZHNjb3BlLnJvd3Mu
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
                proxy_on_tick: {}
                proxy_on_vm_start: {}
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
                  inline_bytes: AGFzbQEAAAABOgpgAABgAAF/YAF/AGABfwF/YAJ/fwBgAn9/AX9gA39/fwBgA39/fwF/YAR/f39/AX9gBX9/f39/AX8CmAEFA2VudhVwcm94eV9zZXRfc2hhcmVkX2RhdGEACQNlbnYScHJveHlfZ2V0X3Byb3BlcnR5AAgDZW52FXByb3h5X2dldF9zaGFyZWRfZGF0YQAJA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAkDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMkIwAFBAQEBwAFBAQBBgQCAgYHBQMEAggIAgMFAgIDAgAAAgAABQMBABMGCQF/AUGAgMAACweEAQcGbWVtb3J5AgAXcHJveHlfYWJpX3ZlcnNpb25fMF8yXzEAJA9wcm94eV9vbl9kZWxldGUAHwxwcm94eV9vbl9sb2cAIBhwcm94eV9vbl9tZW1vcnlfYWxsb2NhdGUAIQ1wcm94eV9vbl90aWNrACIRcHJveHlfb25fdm1fc3RhcnQAHgqwIyP8CAIHfwF+IwBB8ABrIgAkACAAQdgAakGAgMAAQRUQFAJAAkAgACgCWCIBIAAoAlwiAkHOhMAAQQwQGiIDRQ0AQQAtAPCRS0EBcQ0BCyABIAJB2oTAAEEPEBohBEEAQQAoAsyOS0EMajYC0I5LQQEgASACEAoaAkACQAJAAkACQAJAAkACQAJAIAMNACAEDQEgAEHQAGpB94TAAEEOEBQCQCAAKAJQIAAoAlRBhYXAAEEDEBsNACAAQcgAakGVgMAAQQ4QFCAAKAJMIQEgACgCSCECDAQLQQEhA0EaQQEQGEEIEBchARAPIQICQCABDQAgAkUNCAtBG0EALQDwkUsQGEEBIQNBDiEFDAULIABBOGpBlYDAAEEOEBQgACgCPCEBIAAoAjghAiAERQ0CDAELIABBwABqQZWAwABBDhAUIAAoAkQhASAAKAJAIQILIAIgAUHphMAAQQkQGiEDQQIgAiABEAoaQQMQFxogAw0BDAMLQQIgAiABEAoaQQMQFxogAyAEcg0CC0EAIQNBG0EALQDwkUsQGEENIQUgAEEwakHogcAAQQ0QFEEBIQEgACgCMCECQQEhBAJAIAAoAjQiBkEIRw0AIAIpAABC8Hx8QtR9VCEEC0EKIAIgBhAKGkEVEBMQDyECQQsQFyEGIAQNACACDQAgBkUNAwsgBRAXGkEBIQEMAgtBACEDC0EAIQFBAC0A8JFLDQELQQYQFxoCQEEEEBciBA0AQQcQFxogAEEoakHsgsAAQRAQFCAAKQMoIQcgAEEAOgBsIAAgBzcCZCAAQSBqIABB5ABqEA4CQAJAIAAoAiANAEEAIQIMAQsgAEEYaiAAQeQAahAOIAAoAhwhBiAAKAIYIQILIAAgAkEBIAIbIAZBACACGxAMQf8BcUE9cDoAZEEeIABB5ABqQQEQChoLAkAgAQ0AIABB5ABqQQEQCCAAKAJkRQ0BIAAoAmghAgJAAkACQCADDQAgAEEQakHogcAAQQ0QFAJAIAAoAhRBCEcNACAAKAIQKQAAQo8DVg0DCyAAQQhqQfWBwABBHBAUIAAoAgwOAgMBAgsgAEGuhMAAQQ0QFCAAKAIEQQhHDQEgACgCACkAAFBFDQIMAQsgACgCCC0AAEEwRg0BC0EAQgEgAq2GQQApA8COS4Q3A8COS0EdQQEQGAsgAEHkAGpBABAIIAAoAmRFDQBBACgCzI5LIQICQAJAAkBBACgCyI5LQf8ASw0AIAJB//8ASw0AIAAoAmwhAiAAKAJoIQMgBA0BDAILQQAgAkEMajYC0I5LQRxBARAYQRogAxAYAkAgAQ0AQQFBzoTAAEEMEAoaC0EHEBcaIABB5ABqQQAQCCAAKAJkQQFHDQIgACgCaCAAKAJsEA0MAgtBBxAXGkEFEBcaC0ENEBcaQRAQFxoCQCABRQ0AQXshAQNAIAFFDQEgAUH3hMAAai0AABAXGiABQQFqIQEMAAsLIAMgAhANAkBBACgCyI5LQf8ASw0AQQAoAsyOS0H//wBNDQELEAsLIABB8ABqJAAL0QMBB38jAEHAA2siAiQAQQAgABAWGiACQQA2AgggAkEANgKgA0EGQQAgASACQaADaiACQQhqEAMaQQFBoIXAACACKAIIIgBBgIAISyIBGyEDQQAgACABGyIEIQACQANAAkAgACIBDQAgBCEAIAMhBQwCCyABQX9qIgAgA2otAABBIEcNAAsgAyABaiEFIAQgAWshAAsgAyAEQYiFwABBCBAbIQYgAkEMakEAQZQD/AsAIAIgADYCvAMgAiAFNgK4AyACQQM2ArQDIAJBkIXAADYCsAMgAkENNgKsAyACQZOFwAA2AqgDIAJBoANqQQhqIQdBACEEQQAhBQJAA0AgBUEDRg0BQQEgAkEMaiAEaiAEQZADSxshASAHIAVBA3RqIgAoAgAhAyAAKAIEIgBBAEGQAyAEayIIIAhBkANLGyIIIAAgCEkbIgghAAJAA0AgAEUNASABIAMtAAA6AAAgAEF/aiEAIANBAWohAyABQQFqIQEMAAsLIAIgCCAEaiIENgKcAyAFQQFqIQUMAAsLQdiOywAgAkEMakGUA/wKAABBACAGOgDwkUsgAkEAEAkgAigCACACKAIEQQFBAEF/EAAaQegHEAQaIAJBwANqJABBAQv6AwEDfyMAQRBrIgIkAEGAgMAAIQNBFSEEAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQCABQf8BcUF/ag4eGQABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgYGBgYGQtBlYDAACEDQQ4hBAwYC0GjgMAAIQNBLyEEDBcLQdKAwAAhA0EQIQQMFgtB4oDAACEDQTEhBAwVC0GTgcAAIQNBEyEEDBQLQaaBwAAhA0EWIQQMEwtBvIHAACEDQR4hBAwSC0HagcAAIQNBDiEEDBELQeiBwAAhA0ENIQQMEAtB9YHAACEDQRwhBAwPC0GRgsAAIQNBISEEDA4LQbKCwAAhA0EMIQQMDQtBvoLAACEDQSAhBAwMC0HegsAAIQNBDiEEDAsLQeyCwAAhA0EQIQQMCgtB/ILAACEDQQ4hBAwJC0GKg8AAIQNBIyEEDAgLQa2DwAAhA0EQIQQMBwtBvYPAACEDQSEhBAwGC0Heg8AAIQNBHCEEDAULQfqDwAAhA0EeIQQMBAtBmITAACEDQRYhBAwDC0GuhMAAIQNBDSEEDAILQbuEwAAhA0EQIQQMAQtBASEDQQAhBAsgAkEIaiADIAQQFCACKAIMIQMgACACKAIINgIAIAAgAzYCBCACQRBqJAALvwICCX8BfkEAIQICQEEAKALMjksiA0GAgANLDQBBACECQQAoAtCOSyADayIEQQxJDQAgBEGAgAMgA2tLDQBBACECIANBzIXIAGoiBSAEQXRqIgYQDCEHQQAoAsiOSyIEQZABSw0AIARBA3QhCEEAIQICQANAIAggAkYNAQJAAkAgAkHAhcsAaigCACAHRw0AAkAgAyACQcSFywBqKAIAIgRPDQBBACECDAULIAMgBGsiCUEMSA0AIARBwIXIAGoiCi8ACCIEIAlBdGpLDQAgBCAGRw0AIApBDGogBSAGEBVFDQELIAJBCGohAgwBCwsgCikAACELQQAhAgJAIAFFDQAgC0IQVEEAKQPAjksgB62Ip3JBAXENAQsgCiALQgF8NwAADAELIAAgBjYCCCAAIAc2AgRBASECCyAAIAI2AgALrAEBAX8jAEEQayICIAFBD3FBCHQgAUHwAXFBBHZyOwEMQQAhAQJAA0AgAUECRg0BIAJBDmogAWogAkEMaiABai0AAEHhAGo6AAAgAUEBaiEBDAALC0EAIQECQANAIAFBAkYNASABQeWOywBqIAJBDmogAWotAAA6AAAgAUEBaiEBDAALCyAAQQBBACgC6JFLIgEgAUGQA0siARs2AgQgAEEBQdiOywAgARs2AgALsAEBA38jAEEQayIDJABBACEEAkADQCACIAQiBUYNASAFQQFqIQQgASAFai0AAEUNAAsgAyAAOgAJIAMgAkGACCACQYAISRsiBDoACiADIARBCHY6AAsgA0EJakEDEBEgASAEEBEgAkGBCEkNACABIAIQDCEEQQBBACgC0I5LQXxqNgLQjksgAyAEQZ++/PgBcUHAgIGCBHI2AgwgA0EMakEEEBELIANBEGokACACIAVHC6QBAQh/IwBBIGsiACQAIABBCGoQGQJAIAAoAgwiAUUNACAAKAIIIQJBACEDA0AgA0H/AXFB/wFGDQEgACADEAkgAEEUaiAAKAIAIgQgACgCBCIFEBAgA0EBaiEDIAAoAhwhBgJAIAAoAhQiB0UNACAAKAIYDQELIAQgBSACIAEgBkF/IAcbEAANAAtBAEIANwPIjktBAEIANwPAjksLIABBIGokAAueAQIDfwF+IAFBB3EhAkIAIQUCQCABQQhJDQAgAUEDdiEDQgAhBSAAIQQDQCAEKQAAIAVCHYmFQpX4qfqXt96bnn9+IQUgBEEIaiEEIANBf2oiAw0ACwsCQCACRQ0AIAAgAUH4////B3FqIQQDQCAFQh2JIAQxAACFQpX4qfqXt96bnn9+IQUgBEEBaiEEIAJBf2oiAg0ACwsgBUIgiKcLowEBA38jAEEQayICJAACQEEAKALIjksiA0GPAUsNAEEAKALQjkshBCADQQN0IgMgADYCwIVLIANBACgCzI5LIgA2AsSFS0EAIAA2AtCOS0EAQQAoAsiOS0EBajYCyI5LIAJCATcDACACQQgQESACIAE7AQwgAkEMakECEBEgAiAEIABrQXRqOwEOIAJBDmpBAhARQQAgBDYCzI5LCyACQRBqJAALhAEBBH8CQAJAIAEtAAhFDQBBACECDAELIAEoAgQhAyABKAIAIQJBACEEAkADQCADIARGDQECQCACIARqLQAAQS9GDQAgBEEBaiEEDAELCyABIAMgBEEBaiIFazYCBCABIAIgBWo2AgAMAQsgAUEBOgAIIAMhBAsgACAENgIEIAAgAjYCAAuCAQEDfyMAQRBrIgAkAAJAQQkQFyIBRQ0AQQwQFxpBfSECAkADQCACRQ0BIAJBzoTAAGotAAAQEyACQQFqIQIMAAsLIABBCGpBu4TAAEEQEBRBACECAkAgACgCDEEIRw0AIAAoAggpAABC/8m17gFWIQILQRkgAhAYCyAAQRBqJAAgAQt8AQJ/IwBBEGsiAyQAQQAhBCADQQA2AgQgA0EANgIIIANBADYCDAJAIAEgAiADQQxqIANBBGogA0EIahACDQAgACADKAIINgIIIABBACADKAIEIgQgBEGAgAhLIgQbNgIEQQFBoIXAACAEGyEECyAAIAQ2AgAgA0EQaiQAC3gBA39BAUEAKALQjksiAkHAhcgAaiACQYCAA0sbIQMgAUEAQYCAAyACayIEIARBgIADSxsiBCABIARJGyIEIQECQANAIAFFDQEgAyAALQAAOgAAIAFBf2ohASAAQQFqIQAgA0EBaiEDDAALC0EAIAQgAmo2AtCOSwtmAQN/IwBBIGsiASQAIAFBCGoQGQJAIAEoAgxFDQAgAUH/ARAJIAFBFGogASgCACABKAIEEBBBACgC7JFLIQJBACABKAIcQQAgASgCFBsiAzYC7JFLIAIgA0YNABALCyABQSBqJAALWwEFfyMAQRBrIgEkACABQQhqIAAQByABKAIMIQIgASgCCCEDAkADQCACIgRFDQEgBEF/aiECIAMtAAAhBSADQQFqIQMgBUUNAAsLIAAgBEEARxAYIAFBEGokAAtaAQF/IwBBEGsiAyQAIANBADYCCCADQQA2AgwgASACIANBDGogA0EIahABGiAAQQAgAygCCCICIAJBgIAISyICGzYCBCAAQQFBoIXAACACGzYCACADQRBqJAALSQEDf0EAIQMCQCACRQ0AAkADQCAALQAAIgQgAS0AACIFRw0BIAFBAWohASAAQQFqIQAgAkF/aiICDQAMAgsLIAQgBWshAwsgAws8AQN/QQAhAgJAA0AgAiIDQSBGDQEgA0EEaiECIANBoIXIAGoiBCgCACAARw0ACyAEIAE2AgALIANBIEcLLwEBfyMAQRBrIgEkACABQQhqIAAQByAAIAEoAgggASgCDBAKIQAgAUEQaiQAIAALJwEBfyMAQRBrIgIkACACIAE6AA8gACACQQ9qQQEQChogAkEQaiQACy0BAX8gAEEAQQAoAsyOSyIBIAFBgIADSyIBGzYCBCAAQQFBwIXIACABGzYCAAsfAQF/QQAhBAJAIAEgA0cNACAAIAIgARAVRSEECyAECx8BAX9BACEEAkAgASADSQ0AIAIgACADEBVFIQQLIAQLEAACQCAAQQAQFkUNABALCwsRAEGghcAAQQAgAEGBgAhJGwsKACAAIAEQBhAjCwgAIAAQHBAjCwgAIAAQJRAjCwgAIAAQHRAjCwgAIAAQEhAjCwYAECcQJwsGABAmECMLBAAQBQsCAAsCAAsLqgUBAEGAgMAAC6AFcmVzcG9uc2UAY29kZV9kZXRhaWxzeGRzAHJvdXRlX25hbWV4ZHMAcm91dGVfbWV0YWRhdGEAZmlsdGVyX21ldGFkYXRhAGlzdGlvAGNvbmZpZ3hkcwBjbHVzdGVyX25hbWV4ZHMAY2x1c3Rlcl9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlnZGVzdGluYXRpb24AYWRkcmVzc3hkcwBsaXN0ZW5lcl9kaXJlY3Rpb25jb25uZWN0aW9uAHRlcm1pbmF0aW9uX2RldGFpbHNyZXNwb25zZQBmbGFnc3Jlc3BvbnNlAGNvZGVyZXNwb25zZQBoZWFkZXJzAGdycGMtc3RhdHVzdXBzdHJlYW0AdHJhbnNwb3J0X2ZhaWx1cmVfcmVhc29ucmVxdWVzdABob3N0Y29ubmVjdGlvbgByZXF1ZXN0ZWRfc2VydmVyX25hbWVyZXF1ZXN0AG1ldGhvZHJlcXVlc3QAdXJsX3BhdGhzb3VyY2UAYWRkcmVzc2Nvbm5lY3Rpb24AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRldXBzdHJlYW0AYWRkcmVzc3Vwc3RyZWFtAHVyaV9zYW5fcGVlcl9jZXJ0aWZpY2F0ZXJlcXVlc3QAaGVhZGVycwBncnBjLXRpbWVvdXR1cHN0cmVhbQByZXF1ZXN0X2F0dGVtcHRfY291bnR1cHN0cmVhbQBsb2NhbF9hZGRyZXNzcmVzcG9uc2UAc2l6ZXJlcXVlc3QAZHVyYXRpb24WFxh2aWFfdXBzdHJlYW1kaXJlY3RfcmVzcG9uc2VibG9ja19hbGwPERITFHBsdWdpbl9yb290X2lkdGNwZmFpbHVyZXNhYS54ZHNjb3BlLnJvd3Mu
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
                proxy_on_tick: {}
                proxy_on_vm_start: {}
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
