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
            name: failures.xdscope-http.shop.f95e1400
            root_id: http:0:shop.f95e1400
            fail_open: true
            vm_config:
              vm_id: xdscope
              runtime: envoy.wasm.runtime.v8
              code:
                local:
                  inline_bytes: AGFzbQEAAAABPwtgAABgAAF/YAF/AGABfwF/YAF/AX5gAn9/AGACf38Bf2ADf39/AGADf39/AX9gBH9/f38Bf2AFf39/f38BfwKdAQUDZW52FXByb3h5X3NldF9zaGFyZWRfZGF0YQAKA2VudhJwcm94eV9nZXRfcHJvcGVydHkACQNlbnYVcHJveHlfZ2V0X3NoYXJlZF9kYXRhAAoDZW52G3Byb3h5X3NldF9lZmZlY3RpdmVfY29udGV4dAADA2VudiJwcm94eV9zZXRfdGlja19wZXJpb2RfbWlsbGlzZWNvbmRzAAMDLSwFBgIFCAAFBgUFBwIHBggBCAUJBAYFAQMFBwkJAgIDAwgGAwICAwMCAAAAAAUDAQAEBgcBfwFBgDgLB7cBCQZtZW1vcnkCABdwcm94eV9hYmlfdmVyc2lvbl8wXzJfMQAuD3Byb3h5X29uX2RlbGV0ZQAoDHByb3h5X29uX2xvZwApGHByb3h5X29uX21lbW9yeV9hbGxvY2F0ZQAqF3Byb3h5X29uX25ld19jb25uZWN0aW9uACsNcHJveHlfb25fdGljawAsFnByb3h5X29uX3Vwc3RyZWFtX2RhdGEAJRFwcm94eV9vbl92bV9zdGFydAAmCsEiLKYIAgd/AX4jAEHgAGsiAiQAIAJByABqQQEQFgJAAkAgAigCSCIDIAIoAkwiBEGDOEEMEB8iBUUNAEEALQDojAxBAXENAQsgAyAEQY84QQ8QHyEGQQBBACgCxIkMQQxqNgLIiQxBASADIAQQCRoCQAJAAkACQAJAAkAgBSAGcg0AEBsNAQsgAkHAAGpBAhAWIAIoAkQhAyACKAJAIQQCQAJAIAZFDQAgBCADQZ44QQkQHyEFQQIgBCADEAkaIAJBMGpBIBAWIAIgAigCMCACKAI0EAw2AlRBICACQdQAakEEEAkaIAUNAQwEC0ECIAQgAxAJGiACQThqQSAQFiACIAIoAjggAigCPBAMNgJUQSAgAkHUAGpBBBAJGiAFDQMLQQAhBEEbQQAtAOiMDBAdIAJBKGpBChAWQQEhAyACKAIoIQVBASEAAkAgAigCLCIHQQhHDQAgBSkAAELwfHxC1H1UIQALQQogBSAHEAkaQRUQEEENIQUQFCEHQQsQHCEIIAANASAHDQEgCA0BDAQLQQEhBEEaQQEQHUEfIAAQHQJAIAFB/wFxRQ0AIAFBARAdC0EIEBwhAxAUIQUCQCADDQAgBUUNAwtBG0EALQDojAwQHUEBIQRBDiEFCyAFEBwaQQEhAwwCC0EAIQQLQQAhA0EALQDojAwNAQtBBhAcGgJAQQQQHA0AQQcQHBogAkEgakEQEBYgAikDICEJIAJBADoAXCACIAk3AlQgAkEYaiACQdQAahAOAkACQCACKAIYDQBBACEFDAELIAJBEGogAkHUAGoQDiACKAIUIQAgAigCECEFCyACIAVBASAFGyAAQQAgBRsQDEH/AXFBPXA6AFRBHiACQdQAakEBEAkaCwJAIAMNACACQdQAakEBEAggAigCVEUNASACKAJYIQUCQAJAIAQNAEEKEBhCjwNWDQEgAkEIakELEBYCQCACKAIMDgIDAAILIAIoAggtAABBMEcNAQwCCwJAIAFB/wFxQSRGDQBBGBAYUEUNAgwBC0EhEBhQDQELQQBCASAFrYZBACkDuIkMhDcDuIkMQR1BARAdIARFDQBBIRAQCyACQdQAakEAEAggAigCVEUNAEEAKALEiQwhBQJAAkBBACgCwIkMQf8ASw0AIAVB//8ASw0AIAIoAlwhBSACKAJYIQFBCkEFIAMbIQRBACEDA0AgBCADRg0CIANBpzhqLQAAEBwaIANBAWohAwwACwtBACAFQQxqNgLIiQxBHEEBEB1BGiAEEB0CQCADDQBBAUGDOEEMEAkaC0EHEBwaIAJB1ABqQQAQCCACKAJUQQFHDQEgAigCWCACKAJcEA0MAQsCQCAGRQ0AQSUQHBoLIAEgBRANAkBBACgCwIkMQf8ASw0AQQAoAsSJDEH//wBNDQELEAoLIAJB4ABqJAAL5gIBBX8jAEHQA2siAiQAQQAgABAZGiACQRBqQcI4QQsQESACKAIQIAIoAhRBzThBCRAgIQMgAkEIakGxOEEOEBEgAigCCCEEIAIoAgwiBSEAAkADQCAAIgZFDQEgBkF/aiIAIARqLQAAQTpHDQALIAQgBmohBCAFIAZrIQULIAJBHGpBAEGUA/wLACACIAU2AswDIAIgBDYCyAMgAkEDNgLEAyACQYjAADYCwAMgAkENNgK8AyACQYvAADYCuANBACEGQQAhAAJAA0AgBkEYRg0BIAIgAkGwA2ogBmoiBEEIaigCACAEQQxqKAIAQQEgAkEcaiAAaiAAQZADSxtBAEGQAyAAayIEIARBkANLGxAXIABqIgA2AqwDIAZBCGohBgwACwtB0IkMIAJBHGpBlAP8CgAAQQAgAzoA6IwMIAJBABALIAIoAgAgAigCBEEBQQBBfxAAGkHoBxAEGiACQdADaiQAQQEL1gICCH8BfiMAQSBrIgEkAAJAQQAoAsSJDEH//3xqQYCAfUkNACABQQhqQf8BEAsgAUEUaiABKAIIIAEoAgwQD0EAKALkjAwhAkEAIAEoAhxBACABKAIUGyIDNgLkjAwgAiADRg0AEAoLAkAQG0UNAEGAQCECQQEhAwNAIAJFDQEgAkGcgAlqIgQgBCgCAEEBaiIFNgIAIAVBBXAhBQJAIAJBmIAJaiIGKAIAIgdFDQAgBQ0AAkAgBxADDQBBAC0A6IwMDQBBACgCwIkMQf8ASw0AQQAoAsSJDEH//wBLDQAgAUEXEBYgASgCBEUNAEEYEBghCSACQaCACWoiBSgCACEHIAUgCaciCDYCAAJAIAcgCEcNACAEKAIAQQVHDQELQQEgAkGkgAlqLQAAEAULIANBAXENACAGQQA2AgALIANBAXMhAyACQRBqIQIMAAsLIAFBIGokAAu7AgIJfwF+QQAhAgJAQQAoAsSJDCIDQYCAA0sNAEEAIQJBACgCyIkMIANrIgRBDEkNACAEQYCAAyADa0sNAEEAIQIgA0HEgAlqIgUgBEF0aiIGEAwhB0EAKALAiQwiBEGQAUsNACAEQQN0IQhBACECAkADQCAIIAJGDQECQAJAIAJBuIAMaigCACAHRw0AAkAgAyACQbyADGooAgAiBE8NAEEAIQIMBQsgAyAEayIJQQxIDQAgBEG4gAlqIgovAAgiBCAJQXRqSw0AIAQgBkcNACAKQQxqIAUgBhATRQ0BCyACQQhqIQIMAQsLIAopAAAhC0EAIQICQCABRQ0AIAtCEFRBACkDuIkMIAetiKdyQQFxDQELIAogC0IBfDcAAAwBCyAAIAY2AgggACAHNgIEQQEhAgsgACACNgIAC7ABAQN/IwBBEGsiAyQAQQAhBAJAA0AgAiAEIgVGDQEgBUEBaiEEIAEgBWotAABFDQALIAMgADoACSADIAJBgAggAkGACEkbIgQ6AAogAyAEQQh2OgALIANBCWpBAxAaIAEgBBAaIAJBgQhJDQAgASACEAwhBEEAQQAoAsiJDEF8ajYCyIkMIAMgBEGfvvz4AXFBwICBggRyNgIMIANBDGpBBBAaCyADQRBqJAAgAiAFRwu0AQEIfyMAQSBrIgAkAEEAIQECQEEAKALEiQwiAkH//3xqQYCAfUkNAEEBQbiACSACQYCAA0sbIQMDQCABQf8BcUH/AUYNASAAQQhqIAEQCyAAQRRqIAAoAggiBCAAKAIMIgUQDyABQQFqIQEgACgCHCEGAkAgACgCFCIHRQ0AIAAoAhgNAQsgBCAFIAMgAiAGQX8gBxsQAA0AC0EAQgA3A8CJDEEAQgA3A7iJDAsgAEEgaiQAC5cBAQF/IwBBEGsiAiQAIAIgAUEPcUEIdCABQfABcUEEdnI7AQxBACEBAkADQCABQQJGDQEgAkEOaiABaiACQQxqIAFqLQAAQeEAajoAACABQQFqIQEMAAsLIAJBDmpBAkHdiQxBgwMQFxogAEEAQQAoAuCMDCIBIAFBkANLIgEbNgIEIABBAUHQiQwgARs2AgAgAkEQaiQAC54BAgN/AX4gAUEHcSECQgAhBQJAIAFBCEkNACABQQN2IQNCACEFIAAhBANAIAQpAAAgBUIdiYVClfip+pe33puef34hBSAEQQhqIQQgA0F/aiIDDQALCwJAIAJFDQAgACABQfj///8HcWohBANAIAVCHYkgBDEAAIVClfip+pe33puef34hBSAEQQFqIQQgAkF/aiICDQALCyAFQiCIpwujAQEDfyMAQRBrIgIkAAJAQQAoAsCJDCIDQY8BSw0AQQAoAsiJDCEEIANBA3QiAyAANgK4gAwgA0EAKALEiQwiADYCvIAMQQAgADYCyIkMQQBBACgCwIkMQQFqNgLAiQwgAkIBNwMAIAJBCBAaIAIgATsBDCACQQxqQQIQGiACIAQgAGtBdGo7AQ4gAkEOakECEBpBACAENgLEiQwLIAJBEGokAAuEAQEEfwJAAkAgAS0ACEUNAEEAIQIMAQsgASgCBCEDIAEoAgAhAkEAIQQCQANAIAMgBEYNAQJAIAIgBGotAABBL0YNACAEQQFqIQQMAQsLIAEgAyAEQQFqIgVrNgIEIAEgAiAFajYCAAwBCyABQQE6AAggAyEECyAAIAQ2AgQgACACNgIAC3sBAn8jAEEQayIDJABBACEEIANBADYCBCADQQA2AgggA0EANgIMAkAgASACIANBDGogA0EEaiADQQhqEAINACAAIAMoAgg2AgggAEEAIAMoAgQiBCAEQYCACEsiBBs2AgRBAUGYwAAgBBshBAsgACAENgIAIANBEGokAAtbAQV/IwBBEGsiASQAIAFBCGogABAWIAEoAgwhAiABKAIIIQMCQANAIAIiBEUNASAEQX9qIQIgAy0AACEFIANBAWohAyAFRQ0ACwsgACAEQQBHEB0gAUEQaiQAC1kBAX8jAEEQayIDJAAgA0EANgIIIANBADYCDCABIAIgA0EMaiADQQhqEAEaIABBACADKAIIIgIgAkGAgAhLIgIbNgIEIABBAUGYwAAgAhs2AgAgA0EQaiQAC08BBH8gAEH/AXFBBXRBmMAIaiECQQAhA0EAIQACQANAIABBIEYNASACIABqIQQgAEEQaiIFIQAgBCgCACABRw0ACyACIAVqQXBqIQMLIAMLSQEDf0EAIQMCQCACRQ0AAkADQCAALQAAIgQgAS0AACIFRw0BIAFBAWohASAAQQFqIQAgAkF/aiICDQAMAgsLIAQgBWshAwsgAwtJAQJ/AkBBCRAcIgBFDQBBDBAcGkF9IQECQANAIAFFDQEgAUGDOGotAAAQECABQQFqIQEMAAsLQRlBGRAYQv/Jte4BVhAdCyAAC0YBAX8CQCABRQ0AIAAQJyIBRQ0AAkACQCABLQAMIgBBJEYNAEEjIQMgAA0CDAELQSIhAwsgAUEkIANBIRAYUBs6AAwLQQALSAEBfyMAQRBrIgIkACACQQhqIAFB/wFxQQN0IgEoAtg9IAEoAtw9EBEgAigCDCEBIAAgAigCCDYCACAAIAE2AgQgAkEQaiQACz4AIAEgAyABIANJGyIBIQMCQANAIANFDQEgAiAALQAAOgAAIANBf2ohAyAAQQFqIQAgAkEBaiECDAALCyABCzwCAX8BfiMAQRBrIgEkACABQQhqIAAQFkIAIQICQCABKAIMQQhHDQAgASgCCCkAACECCyABQRBqJAAgAgs7AQN/QQAhAgJAA0AgAiIDQSBGDQEgA0EEaiECIANBmIAJaiIEKAIAIABHDQALIAQgATYCAAsgA0EgRwtBAQJ/QQAoAsiJDCECQQAgAiAAIAFBASACQbiACWogAkGAgANLG0EAQYCAAyACayIDIANBgIADSxsQF2o2AsiJDAs1AQJ/IwBBEGsiACQAIABBCGpBsThBDhARIAAoAgggACgCDEG/OEEDECAhASAAQRBqJAAgAQsvAQF/IwBBEGsiASQAIAFBCGogABAWIAAgASgCCCABKAIMEAkhACABQRBqJAAgAAsnAQF/IwBBEGsiAiQAIAIgAToADyAAIAJBD2pBARAJGiACQRBqJAALJQACQCAAIAEQEiIBRQ0AIAFCADcCBCABIAI2AgAgAUEAOgAMCwsfAQF/QQAhBAJAIAEgA0cNACAAIAIgARATRSEECyAECx8BAX9BACEEAkAgASADSQ0AIAIgACADEBNFIQQLIAQLIQEBf0EAIQECQCAAECciAEUNACAALQAMIQELQQAgARAFCxgAIAAgAEEAEB4CQCAAQQAQGUUNABAKCwsQAEGYwABBACAAQYGACEkbCwwAIABBACAAEB5BAAsMACAAIAEgAhAVEC0LCgAgACABEAYQLQsIACAAIAAQEgsIACAAECIQLQsIACAAECEQLQsIACAAECMQLQsIACAAECQQLQsIACAAEAcQLQsGABAwEDALBgAQLxAtCwIACwIACwugCAEAQYA4C5gIFhcYdmlhX3Vwc3RyZWFtZGlyZWN0X3Jlc3BvbnNlYmxvY2tfYWxsBwMFDRAPERITFHBsdWdpbl9yb290X2lkdGNwcGx1Z2luX25hbWVmYWlsdXJlcy5yZXNwb25zZQBjb2RlX2RldGFpbHN4ZHMAcm91dGVfbmFtZXhkcwByb3V0ZV9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlneGRzAGNsdXN0ZXJfbmFtZXhkcwBjbHVzdGVyX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWdkZXN0aW5hdGlvbgBhZGRyZXNzeGRzAGxpc3RlbmVyX2RpcmVjdGlvbmNvbm5lY3Rpb24AdGVybWluYXRpb25fZGV0YWlsc3Jlc3BvbnNlAGZsYWdzcmVzcG9uc2UAY29kZXJlc3BvbnNlAGhlYWRlcnMAZ3JwYy1zdGF0dXN1cHN0cmVhbQB0cmFuc3BvcnRfZmFpbHVyZV9yZWFzb25yZXF1ZXN0AGhvc3Rjb25uZWN0aW9uAHJlcXVlc3RlZF9zZXJ2ZXJfbmFtZXJlcXVlc3QAbWV0aG9kcmVxdWVzdAB1cmxfcGF0aHNvdXJjZQBhZGRyZXNzY29ubmVjdGlvbgB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGV1cHN0cmVhbQBhZGRyZXNzdXBzdHJlYW0AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRlcmVxdWVzdABoZWFkZXJzAGdycGMtdGltZW91dHVwc3RyZWFtAHJlcXVlc3RfYXR0ZW1wdF9jb3VudHVwc3RyZWFtAGxvY2FsX2FkZHJlc3NyZXNwb25zZQBzaXplcmVxdWVzdABkdXJhdGlvbnhkcwByb3V0ZV9tZXRhZGF0YXJlcXVlc3QAc2l6ZXJlc3BvbnNlAGhlYWRlcnMAbG9jYXRpb24BAAAAAAAAAFYcAAAVAAAAaxwAAA4AAAB5HAAALwAAAKgcAAAQAAAAuBwAADEAAADpHAAAEwAAAPwcAAAWAAAAEh0AAB4AAAAwHQAADgAAAD4dAAANAAAASx0AABwAAABnHQAAIQAAAIgdAAAMAAAAlB0AACAAAAC0HQAADgAAAMIdAAAQAAAA0h0AAA4AAADgHQAAIwAAAAMeAAAQAAAAEx4AACEAAAA0HgAAHAAAAFAeAAAeAAAAbh4AABYAAACEHgAADQAAAJEeAAAQAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAoR4AABIAAACzHgAADAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAL8eAAAZAAAAYWEueGRzY29wZS5yb3dzLg==
              configuration:
                "@type": type.googleapis.com/google.protobuf.StringValue
                value: failures shop.f95e1400
            capability_restriction_config:
              allowed_capabilities:
                proxy_get_property: {}
                proxy_get_shared_data: {}
                proxy_on_delete: {}
                proxy_on_log: {}
                proxy_on_new_connection: {}
                proxy_on_tick: {}
                proxy_on_upstream_data: {}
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
            name: failures.xdscope-tcp.shop.f95e1400
            root_id: tcp:0:shop.f95e1400
            fail_open: true
            vm_config:
              vm_id: xdscope
              runtime: envoy.wasm.runtime.v8
              code:
                local:
                  inline_bytes: AGFzbQEAAAABPwtgAABgAAF/YAF/AGABfwF/YAF/AX5gAn9/AGACf38Bf2ADf39/AGADf39/AX9gBH9/f38Bf2AFf39/f38BfwKdAQUDZW52FXByb3h5X3NldF9zaGFyZWRfZGF0YQAKA2VudhJwcm94eV9nZXRfcHJvcGVydHkACQNlbnYVcHJveHlfZ2V0X3NoYXJlZF9kYXRhAAoDZW52G3Byb3h5X3NldF9lZmZlY3RpdmVfY29udGV4dAADA2VudiJwcm94eV9zZXRfdGlja19wZXJpb2RfbWlsbGlzZWNvbmRzAAMDLSwFBgIFCAAFBgUFBwIHBggBCAUJBAYFAQMFBwkJAgIDAwgGAwICAwMCAAAAAAUDAQAEBgcBfwFBgDgLB7cBCQZtZW1vcnkCABdwcm94eV9hYmlfdmVyc2lvbl8wXzJfMQAuD3Byb3h5X29uX2RlbGV0ZQAoDHByb3h5X29uX2xvZwApGHByb3h5X29uX21lbW9yeV9hbGxvY2F0ZQAqF3Byb3h5X29uX25ld19jb25uZWN0aW9uACsNcHJveHlfb25fdGljawAsFnByb3h5X29uX3Vwc3RyZWFtX2RhdGEAJRFwcm94eV9vbl92bV9zdGFydAAmCsEiLKYIAgd/AX4jAEHgAGsiAiQAIAJByABqQQEQFgJAAkAgAigCSCIDIAIoAkwiBEGDOEEMEB8iBUUNAEEALQDojAxBAXENAQsgAyAEQY84QQ8QHyEGQQBBACgCxIkMQQxqNgLIiQxBASADIAQQCRoCQAJAAkACQAJAAkAgBSAGcg0AEBsNAQsgAkHAAGpBAhAWIAIoAkQhAyACKAJAIQQCQAJAIAZFDQAgBCADQZ44QQkQHyEFQQIgBCADEAkaIAJBMGpBIBAWIAIgAigCMCACKAI0EAw2AlRBICACQdQAakEEEAkaIAUNAQwEC0ECIAQgAxAJGiACQThqQSAQFiACIAIoAjggAigCPBAMNgJUQSAgAkHUAGpBBBAJGiAFDQMLQQAhBEEbQQAtAOiMDBAdIAJBKGpBChAWQQEhAyACKAIoIQVBASEAAkAgAigCLCIHQQhHDQAgBSkAAELwfHxC1H1UIQALQQogBSAHEAkaQRUQEEENIQUQFCEHQQsQHCEIIAANASAHDQEgCA0BDAQLQQEhBEEaQQEQHUEfIAAQHQJAIAFB/wFxRQ0AIAFBARAdC0EIEBwhAxAUIQUCQCADDQAgBUUNAwtBG0EALQDojAwQHUEBIQRBDiEFCyAFEBwaQQEhAwwCC0EAIQQLQQAhA0EALQDojAwNAQtBBhAcGgJAQQQQHA0AQQcQHBogAkEgakEQEBYgAikDICEJIAJBADoAXCACIAk3AlQgAkEYaiACQdQAahAOAkACQCACKAIYDQBBACEFDAELIAJBEGogAkHUAGoQDiACKAIUIQAgAigCECEFCyACIAVBASAFGyAAQQAgBRsQDEH/AXFBPXA6AFRBHiACQdQAakEBEAkaCwJAIAMNACACQdQAakEBEAggAigCVEUNASACKAJYIQUCQAJAIAQNAEEKEBhCjwNWDQEgAkEIakELEBYCQCACKAIMDgIDAAILIAIoAggtAABBMEcNAQwCCwJAIAFB/wFxQSRGDQBBGBAYUEUNAgwBC0EhEBhQDQELQQBCASAFrYZBACkDuIkMhDcDuIkMQR1BARAdIARFDQBBIRAQCyACQdQAakEAEAggAigCVEUNAEEAKALEiQwhBQJAAkBBACgCwIkMQf8ASw0AIAVB//8ASw0AIAIoAlwhBSACKAJYIQFBCkEFIAMbIQRBACEDA0AgBCADRg0CIANBpzhqLQAAEBwaIANBAWohAwwACwtBACAFQQxqNgLIiQxBHEEBEB1BGiAEEB0CQCADDQBBAUGDOEEMEAkaC0EHEBwaIAJB1ABqQQAQCCACKAJUQQFHDQEgAigCWCACKAJcEA0MAQsCQCAGRQ0AQSUQHBoLIAEgBRANAkBBACgCwIkMQf8ASw0AQQAoAsSJDEH//wBNDQELEAoLIAJB4ABqJAAL5gIBBX8jAEHQA2siAiQAQQAgABAZGiACQRBqQcI4QQsQESACKAIQIAIoAhRBzThBCRAgIQMgAkEIakGxOEEOEBEgAigCCCEEIAIoAgwiBSEAAkADQCAAIgZFDQEgBkF/aiIAIARqLQAAQTpHDQALIAQgBmohBCAFIAZrIQULIAJBHGpBAEGUA/wLACACIAU2AswDIAIgBDYCyAMgAkEDNgLEAyACQYjAADYCwAMgAkENNgK8AyACQYvAADYCuANBACEGQQAhAAJAA0AgBkEYRg0BIAIgAkGwA2ogBmoiBEEIaigCACAEQQxqKAIAQQEgAkEcaiAAaiAAQZADSxtBAEGQAyAAayIEIARBkANLGxAXIABqIgA2AqwDIAZBCGohBgwACwtB0IkMIAJBHGpBlAP8CgAAQQAgAzoA6IwMIAJBABALIAIoAgAgAigCBEEBQQBBfxAAGkHoBxAEGiACQdADaiQAQQEL1gICCH8BfiMAQSBrIgEkAAJAQQAoAsSJDEH//3xqQYCAfUkNACABQQhqQf8BEAsgAUEUaiABKAIIIAEoAgwQD0EAKALkjAwhAkEAIAEoAhxBACABKAIUGyIDNgLkjAwgAiADRg0AEAoLAkAQG0UNAEGAQCECQQEhAwNAIAJFDQEgAkGcgAlqIgQgBCgCAEEBaiIFNgIAIAVBBXAhBQJAIAJBmIAJaiIGKAIAIgdFDQAgBQ0AAkAgBxADDQBBAC0A6IwMDQBBACgCwIkMQf8ASw0AQQAoAsSJDEH//wBLDQAgAUEXEBYgASgCBEUNAEEYEBghCSACQaCACWoiBSgCACEHIAUgCaciCDYCAAJAIAcgCEcNACAEKAIAQQVHDQELQQEgAkGkgAlqLQAAEAULIANBAXENACAGQQA2AgALIANBAXMhAyACQRBqIQIMAAsLIAFBIGokAAu7AgIJfwF+QQAhAgJAQQAoAsSJDCIDQYCAA0sNAEEAIQJBACgCyIkMIANrIgRBDEkNACAEQYCAAyADa0sNAEEAIQIgA0HEgAlqIgUgBEF0aiIGEAwhB0EAKALAiQwiBEGQAUsNACAEQQN0IQhBACECAkADQCAIIAJGDQECQAJAIAJBuIAMaigCACAHRw0AAkAgAyACQbyADGooAgAiBE8NAEEAIQIMBQsgAyAEayIJQQxIDQAgBEG4gAlqIgovAAgiBCAJQXRqSw0AIAQgBkcNACAKQQxqIAUgBhATRQ0BCyACQQhqIQIMAQsLIAopAAAhC0EAIQICQCABRQ0AIAtCEFRBACkDuIkMIAetiKdyQQFxDQELIAogC0IBfDcAAAwBCyAAIAY2AgggACAHNgIEQQEhAgsgACACNgIAC7ABAQN/IwBBEGsiAyQAQQAhBAJAA0AgAiAEIgVGDQEgBUEBaiEEIAEgBWotAABFDQALIAMgADoACSADIAJBgAggAkGACEkbIgQ6AAogAyAEQQh2OgALIANBCWpBAxAaIAEgBBAaIAJBgQhJDQAgASACEAwhBEEAQQAoAsiJDEF8ajYCyIkMIAMgBEGfvvz4AXFBwICBggRyNgIMIANBDGpBBBAaCyADQRBqJAAgAiAFRwu0AQEIfyMAQSBrIgAkAEEAIQECQEEAKALEiQwiAkH//3xqQYCAfUkNAEEBQbiACSACQYCAA0sbIQMDQCABQf8BcUH/AUYNASAAQQhqIAEQCyAAQRRqIAAoAggiBCAAKAIMIgUQDyABQQFqIQEgACgCHCEGAkAgACgCFCIHRQ0AIAAoAhgNAQsgBCAFIAMgAiAGQX8gBxsQAA0AC0EAQgA3A8CJDEEAQgA3A7iJDAsgAEEgaiQAC5cBAQF/IwBBEGsiAiQAIAIgAUEPcUEIdCABQfABcUEEdnI7AQxBACEBAkADQCABQQJGDQEgAkEOaiABaiACQQxqIAFqLQAAQeEAajoAACABQQFqIQEMAAsLIAJBDmpBAkHdiQxBgwMQFxogAEEAQQAoAuCMDCIBIAFBkANLIgEbNgIEIABBAUHQiQwgARs2AgAgAkEQaiQAC54BAgN/AX4gAUEHcSECQgAhBQJAIAFBCEkNACABQQN2IQNCACEFIAAhBANAIAQpAAAgBUIdiYVClfip+pe33puef34hBSAEQQhqIQQgA0F/aiIDDQALCwJAIAJFDQAgACABQfj///8HcWohBANAIAVCHYkgBDEAAIVClfip+pe33puef34hBSAEQQFqIQQgAkF/aiICDQALCyAFQiCIpwujAQEDfyMAQRBrIgIkAAJAQQAoAsCJDCIDQY8BSw0AQQAoAsiJDCEEIANBA3QiAyAANgK4gAwgA0EAKALEiQwiADYCvIAMQQAgADYCyIkMQQBBACgCwIkMQQFqNgLAiQwgAkIBNwMAIAJBCBAaIAIgATsBDCACQQxqQQIQGiACIAQgAGtBdGo7AQ4gAkEOakECEBpBACAENgLEiQwLIAJBEGokAAuEAQEEfwJAAkAgAS0ACEUNAEEAIQIMAQsgASgCBCEDIAEoAgAhAkEAIQQCQANAIAMgBEYNAQJAIAIgBGotAABBL0YNACAEQQFqIQQMAQsLIAEgAyAEQQFqIgVrNgIEIAEgAiAFajYCAAwBCyABQQE6AAggAyEECyAAIAQ2AgQgACACNgIAC3sBAn8jAEEQayIDJABBACEEIANBADYCBCADQQA2AgggA0EANgIMAkAgASACIANBDGogA0EEaiADQQhqEAINACAAIAMoAgg2AgggAEEAIAMoAgQiBCAEQYCACEsiBBs2AgRBAUGYwAAgBBshBAsgACAENgIAIANBEGokAAtbAQV/IwBBEGsiASQAIAFBCGogABAWIAEoAgwhAiABKAIIIQMCQANAIAIiBEUNASAEQX9qIQIgAy0AACEFIANBAWohAyAFRQ0ACwsgACAEQQBHEB0gAUEQaiQAC1kBAX8jAEEQayIDJAAgA0EANgIIIANBADYCDCABIAIgA0EMaiADQQhqEAEaIABBACADKAIIIgIgAkGAgAhLIgIbNgIEIABBAUGYwAAgAhs2AgAgA0EQaiQAC08BBH8gAEH/AXFBBXRBmMAIaiECQQAhA0EAIQACQANAIABBIEYNASACIABqIQQgAEEQaiIFIQAgBCgCACABRw0ACyACIAVqQXBqIQMLIAMLSQEDf0EAIQMCQCACRQ0AAkADQCAALQAAIgQgAS0AACIFRw0BIAFBAWohASAAQQFqIQAgAkF/aiICDQAMAgsLIAQgBWshAwsgAwtJAQJ/AkBBCRAcIgBFDQBBDBAcGkF9IQECQANAIAFFDQEgAUGDOGotAAAQECABQQFqIQEMAAsLQRlBGRAYQv/Jte4BVhAdCyAAC0YBAX8CQCABRQ0AIAAQJyIBRQ0AAkACQCABLQAMIgBBJEYNAEEjIQMgAA0CDAELQSIhAwsgAUEkIANBIRAYUBs6AAwLQQALSAEBfyMAQRBrIgIkACACQQhqIAFB/wFxQQN0IgEoAtg9IAEoAtw9EBEgAigCDCEBIAAgAigCCDYCACAAIAE2AgQgAkEQaiQACz4AIAEgAyABIANJGyIBIQMCQANAIANFDQEgAiAALQAAOgAAIANBf2ohAyAAQQFqIQAgAkEBaiECDAALCyABCzwCAX8BfiMAQRBrIgEkACABQQhqIAAQFkIAIQICQCABKAIMQQhHDQAgASgCCCkAACECCyABQRBqJAAgAgs7AQN/QQAhAgJAA0AgAiIDQSBGDQEgA0EEaiECIANBmIAJaiIEKAIAIABHDQALIAQgATYCAAsgA0EgRwtBAQJ/QQAoAsiJDCECQQAgAiAAIAFBASACQbiACWogAkGAgANLG0EAQYCAAyACayIDIANBgIADSxsQF2o2AsiJDAs1AQJ/IwBBEGsiACQAIABBCGpBsThBDhARIAAoAgggACgCDEG/OEEDECAhASAAQRBqJAAgAQsvAQF/IwBBEGsiASQAIAFBCGogABAWIAAgASgCCCABKAIMEAkhACABQRBqJAAgAAsnAQF/IwBBEGsiAiQAIAIgAToADyAAIAJBD2pBARAJGiACQRBqJAALJQACQCAAIAEQEiIBRQ0AIAFCADcCBCABIAI2AgAgAUEAOgAMCwsfAQF/QQAhBAJAIAEgA0cNACAAIAIgARATRSEECyAECx8BAX9BACEEAkAgASADSQ0AIAIgACADEBNFIQQLIAQLIQEBf0EAIQECQCAAECciAEUNACAALQAMIQELQQAgARAFCxgAIAAgAEEAEB4CQCAAQQAQGUUNABAKCwsQAEGYwABBACAAQYGACEkbCwwAIABBACAAEB5BAAsMACAAIAEgAhAVEC0LCgAgACABEAYQLQsIACAAIAAQEgsIACAAECIQLQsIACAAECEQLQsIACAAECMQLQsIACAAECQQLQsIACAAEAcQLQsGABAwEDALBgAQLxAtCwIACwIACwugCAEAQYA4C5gIFhcYdmlhX3Vwc3RyZWFtZGlyZWN0X3Jlc3BvbnNlYmxvY2tfYWxsBwMFDRAPERITFHBsdWdpbl9yb290X2lkdGNwcGx1Z2luX25hbWVmYWlsdXJlcy5yZXNwb25zZQBjb2RlX2RldGFpbHN4ZHMAcm91dGVfbmFtZXhkcwByb3V0ZV9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlneGRzAGNsdXN0ZXJfbmFtZXhkcwBjbHVzdGVyX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWdkZXN0aW5hdGlvbgBhZGRyZXNzeGRzAGxpc3RlbmVyX2RpcmVjdGlvbmNvbm5lY3Rpb24AdGVybWluYXRpb25fZGV0YWlsc3Jlc3BvbnNlAGZsYWdzcmVzcG9uc2UAY29kZXJlc3BvbnNlAGhlYWRlcnMAZ3JwYy1zdGF0dXN1cHN0cmVhbQB0cmFuc3BvcnRfZmFpbHVyZV9yZWFzb25yZXF1ZXN0AGhvc3Rjb25uZWN0aW9uAHJlcXVlc3RlZF9zZXJ2ZXJfbmFtZXJlcXVlc3QAbWV0aG9kcmVxdWVzdAB1cmxfcGF0aHNvdXJjZQBhZGRyZXNzY29ubmVjdGlvbgB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGV1cHN0cmVhbQBhZGRyZXNzdXBzdHJlYW0AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRlcmVxdWVzdABoZWFkZXJzAGdycGMtdGltZW91dHVwc3RyZWFtAHJlcXVlc3RfYXR0ZW1wdF9jb3VudHVwc3RyZWFtAGxvY2FsX2FkZHJlc3NyZXNwb25zZQBzaXplcmVxdWVzdABkdXJhdGlvbnhkcwByb3V0ZV9tZXRhZGF0YXJlcXVlc3QAc2l6ZXJlc3BvbnNlAGhlYWRlcnMAbG9jYXRpb24BAAAAAAAAAFYcAAAVAAAAaxwAAA4AAAB5HAAALwAAAKgcAAAQAAAAuBwAADEAAADpHAAAEwAAAPwcAAAWAAAAEh0AAB4AAAAwHQAADgAAAD4dAAANAAAASx0AABwAAABnHQAAIQAAAIgdAAAMAAAAlB0AACAAAAC0HQAADgAAAMIdAAAQAAAA0h0AAA4AAADgHQAAIwAAAAMeAAAQAAAAEx4AACEAAAA0HgAAHAAAAFAeAAAeAAAAbh4AABYAAACEHgAADQAAAJEeAAAQAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAoR4AABIAAACzHgAADAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAL8eAAAZAAAAYWEueGRzY29wZS5yb3dzLg==
              configuration:
                "@type": type.googleapis.com/google.protobuf.StringValue
                value: failures shop.f95e1400
            capability_restriction_config:
              allowed_capabilities:
                proxy_get_property: {}
                proxy_get_shared_data: {}
                proxy_on_delete: {}
                proxy_on_log: {}
                proxy_on_new_connection: {}
                proxy_on_tick: {}
                proxy_on_upstream_data: {}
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
