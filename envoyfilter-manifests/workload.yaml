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
                  inline_bytes: AGFzbQEAAAABPwtgAABgAAF/YAF/AGABfwF/YAF/AX5gAn9/AGACf38Bf2ADf39/AGADf39/AX9gBH9/f38Bf2AFf39/f38BfwK6AQYDZW52FXByb3h5X3NldF9zaGFyZWRfZGF0YQAKA2VudhJwcm94eV9nZXRfcHJvcGVydHkACQNlbnYVcHJveHlfZ2V0X3NoYXJlZF9kYXRhAAoDZW52G3Byb3h5X3NldF9lZmZlY3RpdmVfY29udGV4dAADA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAoDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMpKAIGAgUIAAUGBQUHAgcHCAEFCQQGBQEDBQkJAgMDBgICAwMCAgAAAAAFAwEAAwYHAX8BQYA4CweeAQgGbWVtb3J5AgAXcHJveHlfYWJpX3ZlcnNpb25fMF8yXzEAKw9wcm94eV9vbl9kZWxldGUAJAxwcm94eV9vbl9sb2cAJRhwcm94eV9vbl9tZW1vcnlfYWxsb2NhdGUAJhdwcm94eV9vbl9uZXdfY29ubmVjdGlvbgAnDXByb3h5X29uX3RpY2sAKBFwcm94eV9vbl92bV9zdGFydAAjCtIhKLkIAgZ/AX4jAEHwAGsiASQAIAFB2ABqQQEQFgJAAkAgASgCWCICIAEoAlwiA0GDOEEMEB4iBEUNAEEALQCo/AtBAXENAQsgAiADQY84QQ8QHiEFQQBBACgChPkLQQxqNgKI+QtBASACIAMQChoCQAJAAkACQAJAAkACQAJAIAQNAAJAIAUNAAJAEBsNACABQdAAakECEBYgASgCVCECIAEoAlAhAwwDC0EBIQRBGkEBEB1BHyAAEB1BCBAcIQIQFSEDAkAgAg0AIANFDQcLQRtBAC0AqPwLEB1BASEEQQ4hAAwHCyABQcgAakECEBYgASgCTCECIAEoAkghAwwCCyABQcAAakECEBYgASgCRCECIAEoAkAhAyAFDQELQQIgAyACEAoaIAFBOGpBIBAWIAEgASgCOCABKAI8EA02AmRBICABQeQAakEEEAoaIAQgBXJBAUcNAQwCCyADIAJBnjhBCRAeIQBBAiADIAIQChogAUEwakEgEBYgASABKAIwIAEoAjQQDTYCZEEgIAFB5ABqQQQQChogAA0AIAQgBXINAQtBACEEQRtBAC0AqPwLEB0gAUEoakEKEBZBASECIAEoAighA0EBIQUCQCABKAIsIgBBCEcNACADKQAAQvB8fELUfVQhBQtBCiADIAAQChpBFRARQQ0hABAVIQNBCxAcIQYgBQ0CIAMNAiAGDQIMAwtBACEEC0EAIQJBAC0AqPwLDQIMAQsgABAcGkEBIQILQQYQHBoCQEEEEBwNAEEHEBwaIAFBIGpBEBAWIAEpAyAhByABQQA6AGwgASAHNwJkIAFBGGogAUHkAGoQDwJAAkAgASgCGA0AQQAhAwwBCyABQRBqIAFB5ABqEA8gASgCFCEFIAEoAhAhAwsgASADQQEgAxsgBUEAIAMbEA1B/wFxQT1wOgBkQR4gAUHkAGpBARAKGgsCQCACDQAgAUHkAGpBARAJIAEoAmRFDQEgASgCaCEDAkACQCAEDQBBChAYQo8DVg0BIAFBCGpBCxAWAkAgASgCDA4CAwACCyABKAIILQAAQTBHDQEMAgtBGBAYUEUNAQtBAEIBIAOthkEAKQP4+AuENwP4+AtBHUEBEB0gBEUNAEEhEBELIAFB5ABqQQAQCSABKAJkRQ0AQQAoAoT5CyEDAkBBACgCgPkLQf8ASw0AIANB//8ASw0AIAEoAmwhBCABKAJoIQVBCkEFIAIbIQNBACECAkADQCADIAJGDQEgAkGnOGotAAAQHBogAkEBaiECDAALCyAFIAQQDgJAQQAoAoD5C0H/AEsNAEEAKAKE+QtB//8ATQ0CCxALDAELQQAgA0EMajYCiPkLQRxBARAdQRogBBAdAkAgAg0AQQFBgzhBDBAKGgtBBxAcGiABQeQAakEAEAkgASgCZEEBRw0AIAEoAmggASgCbBAOCyABQfAAaiQAC4YDAQR/IwBBwANrIgIkAEEAIAAQGRogAkEANgIIIAJBADYCoANBBkEAIAEgAkGgA2ogAkEIahAEGkEBQdg/IAIoAggiAEGAgAhLIgEbIQNBACAAIAEbIgQhAAJAA0ACQCAAIgENACAEIQAgAyEFDAILIAFBf2oiACADai0AAEEgRw0ACyADIAFqIQUgBCABayEACyADIARBwjhBCBAfIQQgAkEMakEAQZQD/AsAIAIgADYCvAMgAiAFNgK4AyACQQM2ArQDIAJBxD82ArADIAJBDTYCrAMgAkHHPzYCqANBACEBQQAhAAJAA0AgAUEYRg0BIAIgAkGgA2ogAWoiA0EIaigCACADQQxqKAIAQQEgAkEMaiAAaiAAQZADSxtBAEGQAyAAayIDIANBkANLGxAXIABqIgA2ApwDIAFBCGohAQwACwtBkPkLIAJBDGpBlAP8CgAAQQAgBDoAqPwLIAJBABAMIAIoAgAgAigCBEEBQQBBfxAAGkHoBxAFGiACQcADaiQAQQELzwICCH8BfiMAQSBrIgEkAAJAQQAoAoT5C0H//3xqQYCAfUkNACABQQhqQf8BEAwgAUEUaiABKAIIIAEoAgwQEEEAKAKk/AshAkEAIAEoAhxBACABKAIUGyIDNgKk/AsgAiADRg0AEAsLAkAQG0UNAEGAUCECQQEhAwNAIAJFDQEgAkHc7whqIgQgBCgCAEEBaiIFNgIAIAVBBXAhBQJAIAJB2O8IaiIGKAIAIgdFDQAgBQ0AAkAgBxADDQBBAC0AqPwLQQFxDQBBACgCgPkLQf8ASw0AQQAoAoT5C0H//wBLDQAgAUEXEBYgASgCBEUNAEEYEBghCSACQeDvCGoiBSgCACEHIAUgCaciCDYCAAJAIAcgCEcNACAEKAIAQQVHDQELQQEQBgsgA0EBcQ0AIAZBADYCAAsgA0EBcyEDIAJBDGohAgwACwsgAUEgaiQAC7sCAgl/AX5BACECAkBBACgChPkLIgNBgIADSw0AQQAhAkEAKAKI+QsgA2siBEEMSQ0AIARBgIADIANrSw0AQQAhAiADQYTwCGoiBSAEQXRqIgYQDSEHQQAoAoD5CyIEQZABSw0AIARBA3QhCEEAIQICQANAIAggAkYNAQJAAkAgAkH47wtqKAIAIAdHDQACQCADIAJB/O8LaigCACIETw0AQQAhAgwFCyADIARrIglBDEgNACAEQfjvCGoiCi8ACCIEIAlBdGpLDQAgBCAGRw0AIApBDGogBSAGEBRFDQELIAJBCGohAgwBCwsgCikAACELQQAhAgJAIAFFDQAgC0IQVEEAKQP4+AsgB62Ip3JBAXENAQsgCiALQgF8NwAADAELIAAgBjYCCCAAIAc2AgRBASECCyAAIAI2AgALsAEBA38jAEEQayIDJABBACEEAkADQCACIAQiBUYNASAFQQFqIQQgASAFai0AAEUNAAsgAyAAOgAJIAMgAkGACCACQYAISRsiBDoACiADIARBCHY6AAsgA0EJakEDEBogASAEEBogAkGBCEkNACABIAIQDSEEQQBBACgCiPkLQXxqNgKI+QsgAyAEQZ++/PgBcUHAgIGCBHI2AgwgA0EMakEEEBoLIANBEGokACACIAVHC7QBAQh/IwBBIGsiACQAQQAhAQJAQQAoAoT5CyICQf//fGpBgIB9SQ0AQQFB+O8IIAJBgIADSxshAwNAIAFB/wFxQf8BRg0BIABBCGogARAMIABBFGogACgCCCIEIAAoAgwiBRAQIAFBAWohASAAKAIcIQYCQCAAKAIUIgdFDQAgACgCGA0BCyAEIAUgAyACIAZBfyAHGxAADQALQQBCADcDgPkLQQBCADcD+PgLCyAAQSBqJAALlwEBAX8jAEEQayICJAAgAiABQQ9xQQh0IAFB8AFxQQR2cjsBDEEAIQECQANAIAFBAkYNASACQQ5qIAFqIAJBDGogAWotAABB4QBqOgAAIAFBAWohAQwACwsgAkEOakECQZ35C0GDAxAXGiAAQQBBACgCoPwLIgEgAUGQA0siARs2AgQgAEEBQZD5CyABGzYCACACQRBqJAALngECA38BfiABQQdxIQJCACEFAkAgAUEISQ0AIAFBA3YhA0IAIQUgACEEA0AgBCkAACAFQh2JhUKV+Kn6l7fem55/fiEFIARBCGohBCADQX9qIgMNAAsLAkAgAkUNACAAIAFB+P///wdxaiEEA0AgBUIdiSAEMQAAhUKV+Kn6l7fem55/fiEFIARBAWohBCACQX9qIgINAAsLIAVCIIinC6MBAQN/IwBBEGsiAiQAAkBBACgCgPkLIgNBjwFLDQBBACgCiPkLIQQgA0EDdCIDIAA2AvjvCyADQQAoAoT5CyIANgL87wtBACAANgKI+QtBAEEAKAKA+QtBAWo2AoD5CyACQgE3AwAgAkEIEBogAiABOwEMIAJBDGpBAhAaIAIgBCAAa0F0ajsBDiACQQ5qQQIQGkEAIAQ2AoT5CwsgAkEQaiQAC4QBAQR/AkACQCABLQAIRQ0AQQAhAgwBCyABKAIEIQMgASgCACECQQAhBAJAA0AgAyAERg0BAkAgAiAEai0AAEEvRg0AIARBAWohBAwBCwsgASADIARBAWoiBWs2AgQgASACIAVqNgIADAELIAFBAToACCADIQQLIAAgBDYCBCAAIAI2AgALegECfyMAQRBrIgMkAEEAIQQgA0EANgIEIANBADYCCCADQQA2AgwCQCABIAIgA0EMaiADQQRqIANBCGoQAg0AIAAgAygCCDYCCCAAQQAgAygCBCIEIARBgIAISyIEGzYCBEEBQdg/IAQbIQQLIAAgBDYCACADQRBqJAALWwEFfyMAQRBrIgEkACABQQhqIAAQFiABKAIMIQIgASgCCCEDAkADQCACIgRFDQEgBEF/aiECIAMtAAAhBSADQQFqIQMgBUUNAAsLIAAgBEEARxAdIAFBEGokAAtYAQF/IwBBEGsiAyQAIANBADYCCCADQQA2AgwgASACIANBDGogA0EIahABGiAAQQAgAygCCCICIAJBgIAISyICGzYCBCAAQQFB2D8gAhs2AgAgA0EQaiQAC1UBA38gAEH/AXFBGGxB2L8IaiEDQQAhAAJAA0AgAEEYRg0BIAMgAGohBCAAQQxqIgUhACAEKAIAIAFHDQALIAMgBWpBdGoiAEIANwIEIAAgAjYCAAsLSQEDf0EAIQMCQCACRQ0AAkADQCAALQAAIgQgAS0AACIFRw0BIAFBAWohASAAQQFqIQAgAkF/aiICDQAMAgsLIAQgBWshAwsgAwtJAQJ/AkBBCRAcIgBFDQBBDBAcGkF9IQECQANAIAFFDQEgAUGDOGotAAAQESABQQFqIQEMAAsLQRlBGRAYQv/Jte4BVhAdCyAAC0gBAX8jAEEQayICJAAgAkEIaiABQf8BcUEDdCIBKAK0PSABKAK4PRASIAIoAgwhASAAIAIoAgg2AgAgACABNgIEIAJBEGokAAs+ACABIAMgASADSRsiASEDAkADQCADRQ0BIAIgAC0AADoAACADQX9qIQMgAEEBaiEAIAJBAWohAgwACwsgAQs8AgF/AX4jAEEQayIBJAAgAUEIaiAAEBZCACECAkAgASgCDEEIRw0AIAEoAggpAAAhAgsgAUEQaiQAIAILOwEDf0EAIQICQANAIAIiA0EgRg0BIANBBGohAiADQdjvCGoiBCgCACAARw0ACyAEIAE2AgALIANBIEcLQQECf0EAKAKI+QshAkEAIAIgACABQQEgAkH47whqIAJBgIADSxtBAEGAgAMgAmsiAyADQYCAA0sbEBdqNgKI+QsLNQECfyMAQRBrIgAkACAAQQhqQbE4QQ4QEiAAKAIIIAAoAgxBvzhBAxAfIQEgAEEQaiQAIAELLwEBfyMAQRBrIgEkACABQQhqIAAQFiAAIAEoAgggASgCDBAKIQAgAUEQaiQAIAALJwEBfyMAQRBrIgIkACACIAE6AA8gACACQQ9qQQEQChogAkEQaiQACx8BAX9BACEEAkAgASADRw0AIAAgAiABEBRFIQQLIAQLHwEBf0EAIQQCQCABIANJDQAgAiAAIAMQFEUhBAsgBAsYACAAIABBABATAkAgAEEAEBlFDQAQCwsLDwBB2D9BACAAQYGACEkbCwwAIABBACAAEBNBAAsKACAAIAEQBxAqCwgAIAAQIBAqCwgAIAAQKRAqCwgAIAAQIRAqCwgAIAAQIhAqCwgAIAAQCBAqCwYAQQAQBgsGABAtEC0LBgAQLBAqCwIACwIACwvcBwEAQYA4C9QHFhcYdmlhX3Vwc3RyZWFtZGlyZWN0X3Jlc3BvbnNlYmxvY2tfYWxsBwMFDRAPERITFHBsdWdpbl9yb290X2lkdGNwZmFpbHVyZXNyZXNwb25zZQBjb2RlX2RldGFpbHN4ZHMAcm91dGVfbmFtZXhkcwByb3V0ZV9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlneGRzAGNsdXN0ZXJfbmFtZXhkcwBjbHVzdGVyX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWdkZXN0aW5hdGlvbgBhZGRyZXNzeGRzAGxpc3RlbmVyX2RpcmVjdGlvbmNvbm5lY3Rpb24AdGVybWluYXRpb25fZGV0YWlsc3Jlc3BvbnNlAGZsYWdzcmVzcG9uc2UAY29kZXJlc3BvbnNlAGhlYWRlcnMAZ3JwYy1zdGF0dXN1cHN0cmVhbQB0cmFuc3BvcnRfZmFpbHVyZV9yZWFzb25yZXF1ZXN0AGhvc3Rjb25uZWN0aW9uAHJlcXVlc3RlZF9zZXJ2ZXJfbmFtZXJlcXVlc3QAbWV0aG9kcmVxdWVzdAB1cmxfcGF0aHNvdXJjZQBhZGRyZXNzY29ubmVjdGlvbgB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGV1cHN0cmVhbQBhZGRyZXNzdXBzdHJlYW0AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRlcmVxdWVzdABoZWFkZXJzAGdycGMtdGltZW91dHVwc3RyZWFtAHJlcXVlc3RfYXR0ZW1wdF9jb3VudHVwc3RyZWFtAGxvY2FsX2FkZHJlc3NyZXNwb25zZQBzaXplcmVxdWVzdABkdXJhdGlvbnhkcwByb3V0ZV9tZXRhZGF0YXJlcXVlc3QAc2l6ZQABAAAAAAAAAEocAAAVAAAAXxwAAA4AAABtHAAALwAAAJwcAAAQAAAArBwAADEAAADdHAAAEwAAAPAcAAAWAAAABh0AAB4AAAAkHQAADgAAADIdAAANAAAAPx0AABwAAABbHQAAIQAAAHwdAAAMAAAAiB0AACAAAACoHQAADgAAALYdAAAQAAAAxh0AAA4AAADUHQAAIwAAAPcdAAAQAAAABx4AACEAAAAoHgAAHAAAAEQeAAAeAAAAYh4AABYAAAB4HgAADQAAAIUeAAAQAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAlR4AABIAAACnHgAADAAAAGFhLnhkc2NvcGUucm93cy4=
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
                  inline_bytes: AGFzbQEAAAABPwtgAABgAAF/YAF/AGABfwF/YAF/AX5gAn9/AGACf38Bf2ADf39/AGADf39/AX9gBH9/f38Bf2AFf39/f38BfwK6AQYDZW52FXByb3h5X3NldF9zaGFyZWRfZGF0YQAKA2VudhJwcm94eV9nZXRfcHJvcGVydHkACQNlbnYVcHJveHlfZ2V0X3NoYXJlZF9kYXRhAAoDZW52G3Byb3h5X3NldF9lZmZlY3RpdmVfY29udGV4dAADA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAoDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMpKAIGAgUIAAUGBQUHAgcHCAEFCQQGBQEDBQkJAgMDBgICAwMCAgAAAAAFAwEAAwYHAX8BQYA4CweeAQgGbWVtb3J5AgAXcHJveHlfYWJpX3ZlcnNpb25fMF8yXzEAKw9wcm94eV9vbl9kZWxldGUAJAxwcm94eV9vbl9sb2cAJRhwcm94eV9vbl9tZW1vcnlfYWxsb2NhdGUAJhdwcm94eV9vbl9uZXdfY29ubmVjdGlvbgAnDXByb3h5X29uX3RpY2sAKBFwcm94eV9vbl92bV9zdGFydAAjCtIhKLkIAgZ/AX4jAEHwAGsiASQAIAFB2ABqQQEQFgJAAkAgASgCWCICIAEoAlwiA0GDOEEMEB4iBEUNAEEALQCo/AtBAXENAQsgAiADQY84QQ8QHiEFQQBBACgChPkLQQxqNgKI+QtBASACIAMQChoCQAJAAkACQAJAAkACQAJAIAQNAAJAIAUNAAJAEBsNACABQdAAakECEBYgASgCVCECIAEoAlAhAwwDC0EBIQRBGkEBEB1BHyAAEB1BCBAcIQIQFSEDAkAgAg0AIANFDQcLQRtBAC0AqPwLEB1BASEEQQ4hAAwHCyABQcgAakECEBYgASgCTCECIAEoAkghAwwCCyABQcAAakECEBYgASgCRCECIAEoAkAhAyAFDQELQQIgAyACEAoaIAFBOGpBIBAWIAEgASgCOCABKAI8EA02AmRBICABQeQAakEEEAoaIAQgBXJBAUcNAQwCCyADIAJBnjhBCRAeIQBBAiADIAIQChogAUEwakEgEBYgASABKAIwIAEoAjQQDTYCZEEgIAFB5ABqQQQQChogAA0AIAQgBXINAQtBACEEQRtBAC0AqPwLEB0gAUEoakEKEBZBASECIAEoAighA0EBIQUCQCABKAIsIgBBCEcNACADKQAAQvB8fELUfVQhBQtBCiADIAAQChpBFRARQQ0hABAVIQNBCxAcIQYgBQ0CIAMNAiAGDQIMAwtBACEEC0EAIQJBAC0AqPwLDQIMAQsgABAcGkEBIQILQQYQHBoCQEEEEBwNAEEHEBwaIAFBIGpBEBAWIAEpAyAhByABQQA6AGwgASAHNwJkIAFBGGogAUHkAGoQDwJAAkAgASgCGA0AQQAhAwwBCyABQRBqIAFB5ABqEA8gASgCFCEFIAEoAhAhAwsgASADQQEgAxsgBUEAIAMbEA1B/wFxQT1wOgBkQR4gAUHkAGpBARAKGgsCQCACDQAgAUHkAGpBARAJIAEoAmRFDQEgASgCaCEDAkACQCAEDQBBChAYQo8DVg0BIAFBCGpBCxAWAkAgASgCDA4CAwACCyABKAIILQAAQTBHDQEMAgtBGBAYUEUNAQtBAEIBIAOthkEAKQP4+AuENwP4+AtBHUEBEB0gBEUNAEEhEBELIAFB5ABqQQAQCSABKAJkRQ0AQQAoAoT5CyEDAkBBACgCgPkLQf8ASw0AIANB//8ASw0AIAEoAmwhBCABKAJoIQVBCkEFIAIbIQNBACECAkADQCADIAJGDQEgAkGnOGotAAAQHBogAkEBaiECDAALCyAFIAQQDgJAQQAoAoD5C0H/AEsNAEEAKAKE+QtB//8ATQ0CCxALDAELQQAgA0EMajYCiPkLQRxBARAdQRogBBAdAkAgAg0AQQFBgzhBDBAKGgtBBxAcGiABQeQAakEAEAkgASgCZEEBRw0AIAEoAmggASgCbBAOCyABQfAAaiQAC4YDAQR/IwBBwANrIgIkAEEAIAAQGRogAkEANgIIIAJBADYCoANBBkEAIAEgAkGgA2ogAkEIahAEGkEBQdg/IAIoAggiAEGAgAhLIgEbIQNBACAAIAEbIgQhAAJAA0ACQCAAIgENACAEIQAgAyEFDAILIAFBf2oiACADai0AAEEgRw0ACyADIAFqIQUgBCABayEACyADIARBwjhBCBAfIQQgAkEMakEAQZQD/AsAIAIgADYCvAMgAiAFNgK4AyACQQM2ArQDIAJBxD82ArADIAJBDTYCrAMgAkHHPzYCqANBACEBQQAhAAJAA0AgAUEYRg0BIAIgAkGgA2ogAWoiA0EIaigCACADQQxqKAIAQQEgAkEMaiAAaiAAQZADSxtBAEGQAyAAayIDIANBkANLGxAXIABqIgA2ApwDIAFBCGohAQwACwtBkPkLIAJBDGpBlAP8CgAAQQAgBDoAqPwLIAJBABAMIAIoAgAgAigCBEEBQQBBfxAAGkHoBxAFGiACQcADaiQAQQELzwICCH8BfiMAQSBrIgEkAAJAQQAoAoT5C0H//3xqQYCAfUkNACABQQhqQf8BEAwgAUEUaiABKAIIIAEoAgwQEEEAKAKk/AshAkEAIAEoAhxBACABKAIUGyIDNgKk/AsgAiADRg0AEAsLAkAQG0UNAEGAUCECQQEhAwNAIAJFDQEgAkHc7whqIgQgBCgCAEEBaiIFNgIAIAVBBXAhBQJAIAJB2O8IaiIGKAIAIgdFDQAgBQ0AAkAgBxADDQBBAC0AqPwLQQFxDQBBACgCgPkLQf8ASw0AQQAoAoT5C0H//wBLDQAgAUEXEBYgASgCBEUNAEEYEBghCSACQeDvCGoiBSgCACEHIAUgCaciCDYCAAJAIAcgCEcNACAEKAIAQQVHDQELQQEQBgsgA0EBcQ0AIAZBADYCAAsgA0EBcyEDIAJBDGohAgwACwsgAUEgaiQAC7sCAgl/AX5BACECAkBBACgChPkLIgNBgIADSw0AQQAhAkEAKAKI+QsgA2siBEEMSQ0AIARBgIADIANrSw0AQQAhAiADQYTwCGoiBSAEQXRqIgYQDSEHQQAoAoD5CyIEQZABSw0AIARBA3QhCEEAIQICQANAIAggAkYNAQJAAkAgAkH47wtqKAIAIAdHDQACQCADIAJB/O8LaigCACIETw0AQQAhAgwFCyADIARrIglBDEgNACAEQfjvCGoiCi8ACCIEIAlBdGpLDQAgBCAGRw0AIApBDGogBSAGEBRFDQELIAJBCGohAgwBCwsgCikAACELQQAhAgJAIAFFDQAgC0IQVEEAKQP4+AsgB62Ip3JBAXENAQsgCiALQgF8NwAADAELIAAgBjYCCCAAIAc2AgRBASECCyAAIAI2AgALsAEBA38jAEEQayIDJABBACEEAkADQCACIAQiBUYNASAFQQFqIQQgASAFai0AAEUNAAsgAyAAOgAJIAMgAkGACCACQYAISRsiBDoACiADIARBCHY6AAsgA0EJakEDEBogASAEEBogAkGBCEkNACABIAIQDSEEQQBBACgCiPkLQXxqNgKI+QsgAyAEQZ++/PgBcUHAgIGCBHI2AgwgA0EMakEEEBoLIANBEGokACACIAVHC7QBAQh/IwBBIGsiACQAQQAhAQJAQQAoAoT5CyICQf//fGpBgIB9SQ0AQQFB+O8IIAJBgIADSxshAwNAIAFB/wFxQf8BRg0BIABBCGogARAMIABBFGogACgCCCIEIAAoAgwiBRAQIAFBAWohASAAKAIcIQYCQCAAKAIUIgdFDQAgACgCGA0BCyAEIAUgAyACIAZBfyAHGxAADQALQQBCADcDgPkLQQBCADcD+PgLCyAAQSBqJAALlwEBAX8jAEEQayICJAAgAiABQQ9xQQh0IAFB8AFxQQR2cjsBDEEAIQECQANAIAFBAkYNASACQQ5qIAFqIAJBDGogAWotAABB4QBqOgAAIAFBAWohAQwACwsgAkEOakECQZ35C0GDAxAXGiAAQQBBACgCoPwLIgEgAUGQA0siARs2AgQgAEEBQZD5CyABGzYCACACQRBqJAALngECA38BfiABQQdxIQJCACEFAkAgAUEISQ0AIAFBA3YhA0IAIQUgACEEA0AgBCkAACAFQh2JhUKV+Kn6l7fem55/fiEFIARBCGohBCADQX9qIgMNAAsLAkAgAkUNACAAIAFB+P///wdxaiEEA0AgBUIdiSAEMQAAhUKV+Kn6l7fem55/fiEFIARBAWohBCACQX9qIgINAAsLIAVCIIinC6MBAQN/IwBBEGsiAiQAAkBBACgCgPkLIgNBjwFLDQBBACgCiPkLIQQgA0EDdCIDIAA2AvjvCyADQQAoAoT5CyIANgL87wtBACAANgKI+QtBAEEAKAKA+QtBAWo2AoD5CyACQgE3AwAgAkEIEBogAiABOwEMIAJBDGpBAhAaIAIgBCAAa0F0ajsBDiACQQ5qQQIQGkEAIAQ2AoT5CwsgAkEQaiQAC4QBAQR/AkACQCABLQAIRQ0AQQAhAgwBCyABKAIEIQMgASgCACECQQAhBAJAA0AgAyAERg0BAkAgAiAEai0AAEEvRg0AIARBAWohBAwBCwsgASADIARBAWoiBWs2AgQgASACIAVqNgIADAELIAFBAToACCADIQQLIAAgBDYCBCAAIAI2AgALegECfyMAQRBrIgMkAEEAIQQgA0EANgIEIANBADYCCCADQQA2AgwCQCABIAIgA0EMaiADQQRqIANBCGoQAg0AIAAgAygCCDYCCCAAQQAgAygCBCIEIARBgIAISyIEGzYCBEEBQdg/IAQbIQQLIAAgBDYCACADQRBqJAALWwEFfyMAQRBrIgEkACABQQhqIAAQFiABKAIMIQIgASgCCCEDAkADQCACIgRFDQEgBEF/aiECIAMtAAAhBSADQQFqIQMgBUUNAAsLIAAgBEEARxAdIAFBEGokAAtYAQF/IwBBEGsiAyQAIANBADYCCCADQQA2AgwgASACIANBDGogA0EIahABGiAAQQAgAygCCCICIAJBgIAISyICGzYCBCAAQQFB2D8gAhs2AgAgA0EQaiQAC1UBA38gAEH/AXFBGGxB2L8IaiEDQQAhAAJAA0AgAEEYRg0BIAMgAGohBCAAQQxqIgUhACAEKAIAIAFHDQALIAMgBWpBdGoiAEIANwIEIAAgAjYCAAsLSQEDf0EAIQMCQCACRQ0AAkADQCAALQAAIgQgAS0AACIFRw0BIAFBAWohASAAQQFqIQAgAkF/aiICDQAMAgsLIAQgBWshAwsgAwtJAQJ/AkBBCRAcIgBFDQBBDBAcGkF9IQECQANAIAFFDQEgAUGDOGotAAAQESABQQFqIQEMAAsLQRlBGRAYQv/Jte4BVhAdCyAAC0gBAX8jAEEQayICJAAgAkEIaiABQf8BcUEDdCIBKAK0PSABKAK4PRASIAIoAgwhASAAIAIoAgg2AgAgACABNgIEIAJBEGokAAs+ACABIAMgASADSRsiASEDAkADQCADRQ0BIAIgAC0AADoAACADQX9qIQMgAEEBaiEAIAJBAWohAgwACwsgAQs8AgF/AX4jAEEQayIBJAAgAUEIaiAAEBZCACECAkAgASgCDEEIRw0AIAEoAggpAAAhAgsgAUEQaiQAIAILOwEDf0EAIQICQANAIAIiA0EgRg0BIANBBGohAiADQdjvCGoiBCgCACAARw0ACyAEIAE2AgALIANBIEcLQQECf0EAKAKI+QshAkEAIAIgACABQQEgAkH47whqIAJBgIADSxtBAEGAgAMgAmsiAyADQYCAA0sbEBdqNgKI+QsLNQECfyMAQRBrIgAkACAAQQhqQbE4QQ4QEiAAKAIIIAAoAgxBvzhBAxAfIQEgAEEQaiQAIAELLwEBfyMAQRBrIgEkACABQQhqIAAQFiAAIAEoAgggASgCDBAKIQAgAUEQaiQAIAALJwEBfyMAQRBrIgIkACACIAE6AA8gACACQQ9qQQEQChogAkEQaiQACx8BAX9BACEEAkAgASADRw0AIAAgAiABEBRFIQQLIAQLHwEBf0EAIQQCQCABIANJDQAgAiAAIAMQFEUhBAsgBAsYACAAIABBABATAkAgAEEAEBlFDQAQCwsLDwBB2D9BACAAQYGACEkbCwwAIABBACAAEBNBAAsKACAAIAEQBxAqCwgAIAAQIBAqCwgAIAAQKRAqCwgAIAAQIRAqCwgAIAAQIhAqCwgAIAAQCBAqCwYAQQAQBgsGABAtEC0LBgAQLBAqCwIACwIACwvcBwEAQYA4C9QHFhcYdmlhX3Vwc3RyZWFtZGlyZWN0X3Jlc3BvbnNlYmxvY2tfYWxsBwMFDRAPERITFHBsdWdpbl9yb290X2lkdGNwZmFpbHVyZXNyZXNwb25zZQBjb2RlX2RldGFpbHN4ZHMAcm91dGVfbmFtZXhkcwByb3V0ZV9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlneGRzAGNsdXN0ZXJfbmFtZXhkcwBjbHVzdGVyX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWdkZXN0aW5hdGlvbgBhZGRyZXNzeGRzAGxpc3RlbmVyX2RpcmVjdGlvbmNvbm5lY3Rpb24AdGVybWluYXRpb25fZGV0YWlsc3Jlc3BvbnNlAGZsYWdzcmVzcG9uc2UAY29kZXJlc3BvbnNlAGhlYWRlcnMAZ3JwYy1zdGF0dXN1cHN0cmVhbQB0cmFuc3BvcnRfZmFpbHVyZV9yZWFzb25yZXF1ZXN0AGhvc3Rjb25uZWN0aW9uAHJlcXVlc3RlZF9zZXJ2ZXJfbmFtZXJlcXVlc3QAbWV0aG9kcmVxdWVzdAB1cmxfcGF0aHNvdXJjZQBhZGRyZXNzY29ubmVjdGlvbgB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGV1cHN0cmVhbQBhZGRyZXNzdXBzdHJlYW0AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRlcmVxdWVzdABoZWFkZXJzAGdycGMtdGltZW91dHVwc3RyZWFtAHJlcXVlc3RfYXR0ZW1wdF9jb3VudHVwc3RyZWFtAGxvY2FsX2FkZHJlc3NyZXNwb25zZQBzaXplcmVxdWVzdABkdXJhdGlvbnhkcwByb3V0ZV9tZXRhZGF0YXJlcXVlc3QAc2l6ZQABAAAAAAAAAEocAAAVAAAAXxwAAA4AAABtHAAALwAAAJwcAAAQAAAArBwAADEAAADdHAAAEwAAAPAcAAAWAAAABh0AAB4AAAAkHQAADgAAADIdAAANAAAAPx0AABwAAABbHQAAIQAAAHwdAAAMAAAAiB0AACAAAACoHQAADgAAALYdAAAQAAAAxh0AAA4AAADUHQAAIwAAAPcdAAAQAAAABx4AACEAAAAoHgAAHAAAAEQeAAAeAAAAYh4AABYAAAB4HgAADQAAAIUeAAAQAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAlR4AABIAAACnHgAADAAAAGFhLnhkc2NvcGUucm93cy4=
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
