# xdscope manifest -n shop --module-file /etc/xdscope/xdscope.wasm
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
                local:
                  filename: /etc/xdscope/xdscope.wasm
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
                  inline_bytes: AGFzbQEAAAABPwtgAABgAAF/YAF/AGABfwF/YAF/AX5gAn9/AGACf38Bf2ADf39/AGADf39/AX9gBH9/f38Bf2AFf39/f38BfwKdAQUDZW52FXByb3h5X3NldF9zaGFyZWRfZGF0YQAKA2VudhJwcm94eV9nZXRfcHJvcGVydHkACQNlbnYVcHJveHlfZ2V0X3NoYXJlZF9kYXRhAAoDZW52G3Byb3h5X3NldF9lZmZlY3RpdmVfY29udGV4dAADA2VudiJwcm94eV9zZXRfdGlja19wZXJpb2RfbWlsbGlzZWNvbmRzAAMDLSwFBgIFCAAFBgUFBwUCBwYIAQgJBAYFAQMFBwkJAgIDAwgGAwICAwMCAAAAAAUDAQAEBgcBfwFBgDgLB7cBCQZtZW1vcnkCABdwcm94eV9hYmlfdmVyc2lvbl8wXzJfMQAuD3Byb3h5X29uX2RlbGV0ZQAoDHByb3h5X29uX2xvZwApGHByb3h5X29uX21lbW9yeV9hbGxvY2F0ZQAqF3Byb3h5X29uX25ld19jb25uZWN0aW9uACsNcHJveHlfb25fdGljawAsFnByb3h5X29uX3Vwc3RyZWFtX2RhdGEAJRFwcm94eV9vbl92bV9zdGFydAAmCp0jLOMIAgZ/AX4jAEHwAGsiAiQAIAJB2ABqQQEQEAJAAkAgAigCWCIDIAIoAlwiBEGDOEEMEB8iBUUNAEEALQCwjAxBAXENAQsgAyAEQY84QQ8QHyEGQQBBACgCjIkMQQxqNgKQiQxBASADIAQQCRoCQAJAAkACQAJAAkACQAJAAkAgBQ0AAkAgBg0AEBsNAyACQdAAakECEBAgAigCVCEDIAIoAlAhBAwCCyACQcgAakECEBAgAigCTCEDIAIoAkghBAwDCyACQcAAakECEBAgAigCRCEDIAIoAkAhBCAGDQILQQIgBCADEAkaIAJBOGpBIBAQIAIgAigCOCACKAI8EAw2AmRBICACQeQAakEEEAkaIAUgBnINAgwDC0EBIQRBGkEBEB1BHyAAEB0CQCABQf8BcUUNACABQQEQHQtBCBAcIQMQFSEFAkAgAw0AIAVFDQQLQRtBAC0AsIwMEB1BASEEQQ4hAAwECyAEIANBnjhBCRAfIQBBAiAEIAMQCRogAkEwakEgEBAgAiACKAIwIAIoAjQQDDYCZEEgIAJB5ABqQQQQCRogAA0BIAUgBnJFDQELQQAhBAwBC0EAIQRBG0EALQCwjAwQHSACQShqQQoQEEEBIQMgAigCKCEFQQEhBgJAIAIoAiwiAEEIRw0AIAUpAABC8Hx8QtR9VCEGC0EKIAUgABAJGkEVEBFBDSEAEBUhBUELEBwhByAGDQEgBQ0BIAcNAQwCC0EAIQNBAC0AsIwMRQ0BDAILIAAQHBpBASEDC0EGEBwaAkBBBBAcDQBBBxAcGiACQSBqQRAQECACKQMgIQggAkEAOgBsIAIgCDcCZCACQRhqIAJB5ABqEA4CQAJAIAIoAhgNAEEAIQUMAQsgAkEQaiACQeQAahAOIAIoAhQhBiACKAIQIQULIAIgBUEBIAUbIAZBACAFGxAMQf8BcUE9cDoAZEEeIAJB5ABqQQEQCRoLAkAgAw0AIAJB5ABqQQEQCCACKAJkRQ0BIAIoAmghBQJAAkAgBA0AQQoQGEKPA1YNASACQQhqQQsQEAJAIAIoAgwOAgMAAgsgAigCCC0AAEEwRw0BDAILAkAgAUH/AXFBJEYNAEEYEBhQRQ0CDAELQSEQGFANAQtBAEIBIAWthkEAKQOAiQyENwOAiQxBHUEBEB0gBEUNAEEhEBELIAJB5ABqQQAQCCACKAJkRQ0AQQAoAoyJDCEFAkBBACgCiIkMQf8ASw0AIAVB//8ASw0AIAIoAmwhBSACKAJoIQZBCkEFIAMbIQRBACEDAkADQCAEIANGDQEgA0GnOGotAAAQHBogA0EBaiEDDAALCyAGIAUQDQJAQQAoAoiJDEH/AEsNAEEAKAKMiQxB//8ATQ0CCxAKDAELQQAgBUEMajYCkIkMQRxBARAdQRogBBAdAkAgAw0AQQFBgzhBDBAJGgtBBxAcGiACQeQAakEAEAggAigCZEEBRw0AIAIoAmggAigCbBANCyACQfAAaiQAC+QCAQV/IwBB0ANrIgIkAEEAIAAQGRogAkEQakHCOEELEBIgAigCECACKAIUQc04QQkQICEDIAJBCGpBsThBDhASIAIoAgghBCACKAIMIgUhAAJAA0AgACIGRQ0BIAZBf2oiACAEai0AAEE6Rw0ACyAEIAZqIQQgBSAGayEFCyACQRxqQQBBlAP8CwAgAiAFNgLMAyACIAQ2AsgDIAJBAzYCxAMgAkHQPzYCwAMgAkENNgK8AyACQdM/NgK4A0EAIQZBACEAAkADQCAGQRhGDQEgAiACQbADaiAGaiIEQQhqKAIAIARBDGooAgBBASACQRxqIABqIABBkANLG0EAQZADIABrIgQgBEGQA0sbEBcgAGoiADYCrAMgBkEIaiEGDAALC0GYiQwgAkEcakGUA/wKAABBACADOgCwjAwgAkEAEAsgAigCACACKAIEQQFBAEF/EAAaQegHEAQaIAJB0ANqJABBAQvWAgIIfwF+IwBBIGsiASQAAkBBACgCjIkMQf//fGpBgIB9SQ0AIAFBCGpB/wEQCyABQRRqIAEoAgggASgCDBAPQQAoAqyMDCECQQAgASgCHEEAIAEoAhQbIgM2AqyMDCACIANGDQAQCgsCQBAbRQ0AQYBAIQJBASEDA0AgAkUNASACQeT/CGoiBCAEKAIAQQFqIgU2AgAgBUEFcCEFAkAgAkHg/whqIgYoAgAiB0UNACAFDQACQCAHEAMNAEEALQCwjAwNAEEAKAKIiQxB/wBLDQBBACgCjIkMQf//AEsNACABQRcQECABKAIERQ0AQRgQGCEJIAJB6P8IaiIFKAIAIQcgBSAJpyIINgIAAkAgByAIRw0AIAQoAgBBBUcNAQtBASACQez/CGotAAAQBQsgA0EBcQ0AIAZBADYCAAsgA0EBcyEDIAJBEGohAgwACwsgAUEgaiQAC7sCAgl/AX5BACECAkBBACgCjIkMIgNBgIADSw0AQQAhAkEAKAKQiQwgA2siBEEMSQ0AIARBgIADIANrSw0AQQAhAiADQYyACWoiBSAEQXRqIgYQDCEHQQAoAoiJDCIEQZABSw0AIARBA3QhCEEAIQICQANAIAggAkYNAQJAAkAgAkGAgAxqKAIAIAdHDQACQCADIAJBhIAMaigCACIETw0AQQAhAgwFCyADIARrIglBDEgNACAEQYCACWoiCi8ACCIEIAlBdGpLDQAgBCAGRw0AIApBDGogBSAGEBRFDQELIAJBCGohAgwBCwsgCikAACELQQAhAgJAIAFFDQAgC0IQVEEAKQOAiQwgB62Ip3JBAXENAQsgCiALQgF8NwAADAELIAAgBjYCCCAAIAc2AgRBASECCyAAIAI2AgALsAEBA38jAEEQayIDJABBACEEAkADQCACIAQiBUYNASAFQQFqIQQgASAFai0AAEUNAAsgAyAAOgAJIAMgAkGACCACQYAISRsiBDoACiADIARBCHY6AAsgA0EJakEDEBogASAEEBogAkGBCEkNACABIAIQDCEEQQBBACgCkIkMQXxqNgKQiQwgAyAEQZ++/PgBcUHAgIGCBHI2AgwgA0EMakEEEBoLIANBEGokACACIAVHC7QBAQh/IwBBIGsiACQAQQAhAQJAQQAoAoyJDCICQf//fGpBgIB9SQ0AQQFBgIAJIAJBgIADSxshAwNAIAFB/wFxQf8BRg0BIABBCGogARALIABBFGogACgCCCIEIAAoAgwiBRAPIAFBAWohASAAKAIcIQYCQCAAKAIUIgdFDQAgACgCGA0BCyAEIAUgAyACIAZBfyAHGxAADQALQQBCADcDiIkMQQBCADcDgIkMCyAAQSBqJAALlwEBAX8jAEEQayICJAAgAiABQQ9xQQh0IAFB8AFxQQR2cjsBDEEAIQECQANAIAFBAkYNASACQQ5qIAFqIAJBDGogAWotAABB4QBqOgAAIAFBAWohAQwACwsgAkEOakECQaWJDEGDAxAXGiAAQQBBACgCqIwMIgEgAUGQA0siARs2AgQgAEEBQZiJDCABGzYCACACQRBqJAALngECA38BfiABQQdxIQJCACEFAkAgAUEISQ0AIAFBA3YhA0IAIQUgACEEA0AgBCkAACAFQh2JhUKV+Kn6l7fem55/fiEFIARBCGohBCADQX9qIgMNAAsLAkAgAkUNACAAIAFB+P///wdxaiEEA0AgBUIdiSAEMQAAhUKV+Kn6l7fem55/fiEFIARBAWohBCACQX9qIgINAAsLIAVCIIinC6MBAQN/IwBBEGsiAiQAAkBBACgCiIkMIgNBjwFLDQBBACgCkIkMIQQgA0EDdCIDIAA2AoCADCADQQAoAoyJDCIANgKEgAxBACAANgKQiQxBAEEAKAKIiQxBAWo2AoiJDCACQgE3AwAgAkEIEBogAiABOwEMIAJBDGpBAhAaIAIgBCAAa0F0ajsBDiACQQ5qQQIQGkEAIAQ2AoyJDAsgAkEQaiQAC4QBAQR/AkACQCABLQAIRQ0AQQAhAgwBCyABKAIEIQMgASgCACECQQAhBAJAA0AgAyAERg0BAkAgAiAEai0AAEEvRg0AIARBAWohBAwBCwsgASADIARBAWoiBWs2AgQgASACIAVqNgIADAELIAFBAToACCADIQQLIAAgBDYCBCAAIAI2AgALegECfyMAQRBrIgMkAEEAIQQgA0EANgIEIANBADYCCCADQQA2AgwCQCABIAIgA0EMaiADQQRqIANBCGoQAg0AIAAgAygCCDYCCCAAQQAgAygCBCIEIARBgIAISyIEGzYCBEEBQeA/IAQbIQQLIAAgBDYCACADQRBqJAALbAEDfyMAQRBrIgIkAEEAIQMCQCABQf8BcUEhSw0AIAFBA3RB+A9xIgMoAsQ9IQQgAygCwD0hAwsgAkEIaiADQQEgAxsgBEEAIAMbEBIgAigCDCEDIAAgAigCCDYCACAAIAM2AgQgAkEQaiQAC1sBBX8jAEEQayIBJAAgAUEIaiAAEBAgASgCDCECIAEoAgghAwJAA0AgAiIERQ0BIARBf2ohAiADLQAAIQUgA0EBaiEDIAVFDQALCyAAIARBAEcQHSABQRBqJAALWAEBfyMAQRBrIgMkACADQQA2AgggA0EANgIMIAEgAiADQQxqIANBCGoQARogAEEAIAMoAggiAiACQYCACEsiAhs2AgQgAEEBQeA/IAIbNgIAIANBEGokAAtPAQR/IABB/wFxQQV0QeC/CGohAkEAIQNBACEAAkADQCAAQSBGDQEgAiAAaiEEIABBEGoiBSEAIAQoAgAgAUcNAAsgAiAFakFwaiEDCyADC0kBA39BACEDAkAgAkUNAAJAA0AgAC0AACIEIAEtAAAiBUcNASABQQFqIQEgAEEBaiEAIAJBf2oiAg0ADAILCyAEIAVrIQMLIAMLSQECfwJAQQkQHCIARQ0AQQwQHBpBfSEBAkADQCABRQ0BIAFBgzhqLQAAEBEgAUEBaiEBDAALC0EZQRkQGEL/ybXuAVYQHQsgAAtGAQF/AkAgAUUNACAAECciAUUNAAJAAkAgAS0ADCIAQSRGDQBBIyEDIAANAgwBC0EiIQMLIAFBJCADQSEQGFAbOgAMC0EACz4AIAEgAyABIANJGyIBIQMCQANAIANFDQEgAiAALQAAOgAAIANBf2ohAyAAQQFqIQAgAkEBaiECDAALCyABCzwCAX8BfiMAQRBrIgEkACABQQhqIAAQEEIAIQICQCABKAIMQQhHDQAgASgCCCkAACECCyABQRBqJAAgAgs7AQN/QQAhAgJAA0AgAiIDQSBGDQEgA0EEaiECIANB4P8IaiIEKAIAIABHDQALIAQgATYCAAsgA0EgRwtBAQJ/QQAoApCJDCECQQAgAiAAIAFBASACQYCACWogAkGAgANLG0EAQYCAAyACayIDIANBgIADSxsQF2o2ApCJDAs1AQJ/IwBBEGsiACQAIABBCGpBsThBDhASIAAoAgggACgCDEG/OEEDECAhASAAQRBqJAAgAQsvAQF/IwBBEGsiASQAIAFBCGogABAQIAAgASgCCCABKAIMEAkhACABQRBqJAAgAAsnAQF/IwBBEGsiAiQAIAIgAToADyAAIAJBD2pBARAJGiACQRBqJAALJQACQCAAIAEQEyIBRQ0AIAFCADcCBCABIAI2AgAgAUEAOgAMCwsfAQF/QQAhBAJAIAEgA0cNACAAIAIgARAURSEECyAECx8BAX9BACEEAkAgASADSQ0AIAIgACADEBRFIQQLIAQLIQEBf0EAIQECQCAAECciAEUNACAALQAMIQELQQAgARAFCxgAIAAgAEEAEB4CQCAAQQAQGUUNABAKCwsPAEHgP0EAIABBgYAISRsLDAAgAEEAIAAQHkEACwwAIAAgASACEBYQLQsKACAAIAEQBhAtCwgAIAAgABATCwgAIAAQIhAtCwgAIAAQIRAtCwgAIAAQIxAtCwgAIAAQJBAtCwgAIAAQBxAtCwYAEDAQMAsGABAvEC0LAgALAgALC+gHAQBBgDgL4AcWFxh2aWFfdXBzdHJlYW1kaXJlY3RfcmVzcG9uc2VibG9ja19hbGwHAwUNEA8REhMUcGx1Z2luX3Jvb3RfaWR0Y3BwbHVnaW5fbmFtZWZhaWx1cmVzLnJlc3BvbnNlAGNvZGVfZGV0YWlsc3hkcwByb3V0ZV9uYW1leGRzAHJvdXRlX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWd4ZHMAY2x1c3Rlcl9uYW1leGRzAGNsdXN0ZXJfbWV0YWRhdGEAZmlsdGVyX21ldGFkYXRhAGlzdGlvAGNvbmZpZ2Rlc3RpbmF0aW9uAGFkZHJlc3N4ZHMAbGlzdGVuZXJfZGlyZWN0aW9uY29ubmVjdGlvbgB0ZXJtaW5hdGlvbl9kZXRhaWxzcmVzcG9uc2UAZmxhZ3NyZXNwb25zZQBjb2RlcmVzcG9uc2UAaGVhZGVycwBncnBjLXN0YXR1c3Vwc3RyZWFtAHRyYW5zcG9ydF9mYWlsdXJlX3JlYXNvbnJlcXVlc3QAaG9zdGNvbm5lY3Rpb24AcmVxdWVzdGVkX3NlcnZlcl9uYW1lcmVxdWVzdABtZXRob2RyZXF1ZXN0AHVybF9wYXRoc291cmNlAGFkZHJlc3Njb25uZWN0aW9uAHVyaV9zYW5fcGVlcl9jZXJ0aWZpY2F0ZXVwc3RyZWFtAGFkZHJlc3N1cHN0cmVhbQB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGVyZXF1ZXN0AGhlYWRlcnMAZ3JwYy10aW1lb3V0dXBzdHJlYW0AcmVxdWVzdF9hdHRlbXB0X2NvdW50dXBzdHJlYW0AbG9jYWxfYWRkcmVzc3Jlc3BvbnNlAHNpemVyZXF1ZXN0AGR1cmF0aW9ueGRzAHJvdXRlX21ldGFkYXRhcmVxdWVzdABzaXplAAEAAAAAAAAAVhwAABUAAABrHAAADgAAAHkcAAAvAAAAqBwAABAAAAC4HAAAMQAAAOkcAAATAAAA/BwAABYAAAASHQAAHgAAADAdAAAOAAAAPh0AAA0AAABLHQAAHAAAAGcdAAAhAAAAiB0AAAwAAACUHQAAIAAAALQdAAAOAAAAwh0AABAAAADSHQAADgAAAOAdAAAjAAAAAx4AABAAAAATHgAAIQAAADQeAAAcAAAAUB4AAB4AAABuHgAAFgAAAIQeAAANAAAAkR4AABAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAChHgAAEgAAALMeAAAMAAAAYWEueGRzY29wZS5yb3dzLg==
              configuration:
                "@type": type.googleapis.com/google.protobuf.StringValue
                value: all shop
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
                  inline_bytes: AGFzbQEAAAABPwtgAABgAAF/YAF/AGABfwF/YAF/AX5gAn9/AGACf38Bf2ADf39/AGADf39/AX9gBH9/f38Bf2AFf39/f38BfwKdAQUDZW52FXByb3h5X3NldF9zaGFyZWRfZGF0YQAKA2VudhJwcm94eV9nZXRfcHJvcGVydHkACQNlbnYVcHJveHlfZ2V0X3NoYXJlZF9kYXRhAAoDZW52G3Byb3h5X3NldF9lZmZlY3RpdmVfY29udGV4dAADA2VudiJwcm94eV9zZXRfdGlja19wZXJpb2RfbWlsbGlzZWNvbmRzAAMDLSwFBgIFCAAFBgUFBwUCBwYIAQgJBAYFAQMFBwkJAgIDAwgGAwICAwMCAAAAAAUDAQAEBgcBfwFBgDgLB7cBCQZtZW1vcnkCABdwcm94eV9hYmlfdmVyc2lvbl8wXzJfMQAuD3Byb3h5X29uX2RlbGV0ZQAoDHByb3h5X29uX2xvZwApGHByb3h5X29uX21lbW9yeV9hbGxvY2F0ZQAqF3Byb3h5X29uX25ld19jb25uZWN0aW9uACsNcHJveHlfb25fdGljawAsFnByb3h5X29uX3Vwc3RyZWFtX2RhdGEAJRFwcm94eV9vbl92bV9zdGFydAAmCp0jLOMIAgZ/AX4jAEHwAGsiAiQAIAJB2ABqQQEQEAJAAkAgAigCWCIDIAIoAlwiBEGDOEEMEB8iBUUNAEEALQCwjAxBAXENAQsgAyAEQY84QQ8QHyEGQQBBACgCjIkMQQxqNgKQiQxBASADIAQQCRoCQAJAAkACQAJAAkACQAJAAkAgBQ0AAkAgBg0AEBsNAyACQdAAakECEBAgAigCVCEDIAIoAlAhBAwCCyACQcgAakECEBAgAigCTCEDIAIoAkghBAwDCyACQcAAakECEBAgAigCRCEDIAIoAkAhBCAGDQILQQIgBCADEAkaIAJBOGpBIBAQIAIgAigCOCACKAI8EAw2AmRBICACQeQAakEEEAkaIAUgBnINAgwDC0EBIQRBGkEBEB1BHyAAEB0CQCABQf8BcUUNACABQQEQHQtBCBAcIQMQFSEFAkAgAw0AIAVFDQQLQRtBAC0AsIwMEB1BASEEQQ4hAAwECyAEIANBnjhBCRAfIQBBAiAEIAMQCRogAkEwakEgEBAgAiACKAIwIAIoAjQQDDYCZEEgIAJB5ABqQQQQCRogAA0BIAUgBnJFDQELQQAhBAwBC0EAIQRBG0EALQCwjAwQHSACQShqQQoQEEEBIQMgAigCKCEFQQEhBgJAIAIoAiwiAEEIRw0AIAUpAABC8Hx8QtR9VCEGC0EKIAUgABAJGkEVEBFBDSEAEBUhBUELEBwhByAGDQEgBQ0BIAcNAQwCC0EAIQNBAC0AsIwMRQ0BDAILIAAQHBpBASEDC0EGEBwaAkBBBBAcDQBBBxAcGiACQSBqQRAQECACKQMgIQggAkEAOgBsIAIgCDcCZCACQRhqIAJB5ABqEA4CQAJAIAIoAhgNAEEAIQUMAQsgAkEQaiACQeQAahAOIAIoAhQhBiACKAIQIQULIAIgBUEBIAUbIAZBACAFGxAMQf8BcUE9cDoAZEEeIAJB5ABqQQEQCRoLAkAgAw0AIAJB5ABqQQEQCCACKAJkRQ0BIAIoAmghBQJAAkAgBA0AQQoQGEKPA1YNASACQQhqQQsQEAJAIAIoAgwOAgMAAgsgAigCCC0AAEEwRw0BDAILAkAgAUH/AXFBJEYNAEEYEBhQRQ0CDAELQSEQGFANAQtBAEIBIAWthkEAKQOAiQyENwOAiQxBHUEBEB0gBEUNAEEhEBELIAJB5ABqQQAQCCACKAJkRQ0AQQAoAoyJDCEFAkBBACgCiIkMQf8ASw0AIAVB//8ASw0AIAIoAmwhBSACKAJoIQZBCkEFIAMbIQRBACEDAkADQCAEIANGDQEgA0GnOGotAAAQHBogA0EBaiEDDAALCyAGIAUQDQJAQQAoAoiJDEH/AEsNAEEAKAKMiQxB//8ATQ0CCxAKDAELQQAgBUEMajYCkIkMQRxBARAdQRogBBAdAkAgAw0AQQFBgzhBDBAJGgtBBxAcGiACQeQAakEAEAggAigCZEEBRw0AIAIoAmggAigCbBANCyACQfAAaiQAC+QCAQV/IwBB0ANrIgIkAEEAIAAQGRogAkEQakHCOEELEBIgAigCECACKAIUQc04QQkQICEDIAJBCGpBsThBDhASIAIoAgghBCACKAIMIgUhAAJAA0AgACIGRQ0BIAZBf2oiACAEai0AAEE6Rw0ACyAEIAZqIQQgBSAGayEFCyACQRxqQQBBlAP8CwAgAiAFNgLMAyACIAQ2AsgDIAJBAzYCxAMgAkHQPzYCwAMgAkENNgK8AyACQdM/NgK4A0EAIQZBACEAAkADQCAGQRhGDQEgAiACQbADaiAGaiIEQQhqKAIAIARBDGooAgBBASACQRxqIABqIABBkANLG0EAQZADIABrIgQgBEGQA0sbEBcgAGoiADYCrAMgBkEIaiEGDAALC0GYiQwgAkEcakGUA/wKAABBACADOgCwjAwgAkEAEAsgAigCACACKAIEQQFBAEF/EAAaQegHEAQaIAJB0ANqJABBAQvWAgIIfwF+IwBBIGsiASQAAkBBACgCjIkMQf//fGpBgIB9SQ0AIAFBCGpB/wEQCyABQRRqIAEoAgggASgCDBAPQQAoAqyMDCECQQAgASgCHEEAIAEoAhQbIgM2AqyMDCACIANGDQAQCgsCQBAbRQ0AQYBAIQJBASEDA0AgAkUNASACQeT/CGoiBCAEKAIAQQFqIgU2AgAgBUEFcCEFAkAgAkHg/whqIgYoAgAiB0UNACAFDQACQCAHEAMNAEEALQCwjAwNAEEAKAKIiQxB/wBLDQBBACgCjIkMQf//AEsNACABQRcQECABKAIERQ0AQRgQGCEJIAJB6P8IaiIFKAIAIQcgBSAJpyIINgIAAkAgByAIRw0AIAQoAgBBBUcNAQtBASACQez/CGotAAAQBQsgA0EBcQ0AIAZBADYCAAsgA0EBcyEDIAJBEGohAgwACwsgAUEgaiQAC7sCAgl/AX5BACECAkBBACgCjIkMIgNBgIADSw0AQQAhAkEAKAKQiQwgA2siBEEMSQ0AIARBgIADIANrSw0AQQAhAiADQYyACWoiBSAEQXRqIgYQDCEHQQAoAoiJDCIEQZABSw0AIARBA3QhCEEAIQICQANAIAggAkYNAQJAAkAgAkGAgAxqKAIAIAdHDQACQCADIAJBhIAMaigCACIETw0AQQAhAgwFCyADIARrIglBDEgNACAEQYCACWoiCi8ACCIEIAlBdGpLDQAgBCAGRw0AIApBDGogBSAGEBRFDQELIAJBCGohAgwBCwsgCikAACELQQAhAgJAIAFFDQAgC0IQVEEAKQOAiQwgB62Ip3JBAXENAQsgCiALQgF8NwAADAELIAAgBjYCCCAAIAc2AgRBASECCyAAIAI2AgALsAEBA38jAEEQayIDJABBACEEAkADQCACIAQiBUYNASAFQQFqIQQgASAFai0AAEUNAAsgAyAAOgAJIAMgAkGACCACQYAISRsiBDoACiADIARBCHY6AAsgA0EJakEDEBogASAEEBogAkGBCEkNACABIAIQDCEEQQBBACgCkIkMQXxqNgKQiQwgAyAEQZ++/PgBcUHAgIGCBHI2AgwgA0EMakEEEBoLIANBEGokACACIAVHC7QBAQh/IwBBIGsiACQAQQAhAQJAQQAoAoyJDCICQf//fGpBgIB9SQ0AQQFBgIAJIAJBgIADSxshAwNAIAFB/wFxQf8BRg0BIABBCGogARALIABBFGogACgCCCIEIAAoAgwiBRAPIAFBAWohASAAKAIcIQYCQCAAKAIUIgdFDQAgACgCGA0BCyAEIAUgAyACIAZBfyAHGxAADQALQQBCADcDiIkMQQBCADcDgIkMCyAAQSBqJAALlwEBAX8jAEEQayICJAAgAiABQQ9xQQh0IAFB8AFxQQR2cjsBDEEAIQECQANAIAFBAkYNASACQQ5qIAFqIAJBDGogAWotAABB4QBqOgAAIAFBAWohAQwACwsgAkEOakECQaWJDEGDAxAXGiAAQQBBACgCqIwMIgEgAUGQA0siARs2AgQgAEEBQZiJDCABGzYCACACQRBqJAALngECA38BfiABQQdxIQJCACEFAkAgAUEISQ0AIAFBA3YhA0IAIQUgACEEA0AgBCkAACAFQh2JhUKV+Kn6l7fem55/fiEFIARBCGohBCADQX9qIgMNAAsLAkAgAkUNACAAIAFB+P///wdxaiEEA0AgBUIdiSAEMQAAhUKV+Kn6l7fem55/fiEFIARBAWohBCACQX9qIgINAAsLIAVCIIinC6MBAQN/IwBBEGsiAiQAAkBBACgCiIkMIgNBjwFLDQBBACgCkIkMIQQgA0EDdCIDIAA2AoCADCADQQAoAoyJDCIANgKEgAxBACAANgKQiQxBAEEAKAKIiQxBAWo2AoiJDCACQgE3AwAgAkEIEBogAiABOwEMIAJBDGpBAhAaIAIgBCAAa0F0ajsBDiACQQ5qQQIQGkEAIAQ2AoyJDAsgAkEQaiQAC4QBAQR/AkACQCABLQAIRQ0AQQAhAgwBCyABKAIEIQMgASgCACECQQAhBAJAA0AgAyAERg0BAkAgAiAEai0AAEEvRg0AIARBAWohBAwBCwsgASADIARBAWoiBWs2AgQgASACIAVqNgIADAELIAFBAToACCADIQQLIAAgBDYCBCAAIAI2AgALegECfyMAQRBrIgMkAEEAIQQgA0EANgIEIANBADYCCCADQQA2AgwCQCABIAIgA0EMaiADQQRqIANBCGoQAg0AIAAgAygCCDYCCCAAQQAgAygCBCIEIARBgIAISyIEGzYCBEEBQeA/IAQbIQQLIAAgBDYCACADQRBqJAALbAEDfyMAQRBrIgIkAEEAIQMCQCABQf8BcUEhSw0AIAFBA3RB+A9xIgMoAsQ9IQQgAygCwD0hAwsgAkEIaiADQQEgAxsgBEEAIAMbEBIgAigCDCEDIAAgAigCCDYCACAAIAM2AgQgAkEQaiQAC1sBBX8jAEEQayIBJAAgAUEIaiAAEBAgASgCDCECIAEoAgghAwJAA0AgAiIERQ0BIARBf2ohAiADLQAAIQUgA0EBaiEDIAVFDQALCyAAIARBAEcQHSABQRBqJAALWAEBfyMAQRBrIgMkACADQQA2AgggA0EANgIMIAEgAiADQQxqIANBCGoQARogAEEAIAMoAggiAiACQYCACEsiAhs2AgQgAEEBQeA/IAIbNgIAIANBEGokAAtPAQR/IABB/wFxQQV0QeC/CGohAkEAIQNBACEAAkADQCAAQSBGDQEgAiAAaiEEIABBEGoiBSEAIAQoAgAgAUcNAAsgAiAFakFwaiEDCyADC0kBA39BACEDAkAgAkUNAAJAA0AgAC0AACIEIAEtAAAiBUcNASABQQFqIQEgAEEBaiEAIAJBf2oiAg0ADAILCyAEIAVrIQMLIAMLSQECfwJAQQkQHCIARQ0AQQwQHBpBfSEBAkADQCABRQ0BIAFBgzhqLQAAEBEgAUEBaiEBDAALC0EZQRkQGEL/ybXuAVYQHQsgAAtGAQF/AkAgAUUNACAAECciAUUNAAJAAkAgAS0ADCIAQSRGDQBBIyEDIAANAgwBC0EiIQMLIAFBJCADQSEQGFAbOgAMC0EACz4AIAEgAyABIANJGyIBIQMCQANAIANFDQEgAiAALQAAOgAAIANBf2ohAyAAQQFqIQAgAkEBaiECDAALCyABCzwCAX8BfiMAQRBrIgEkACABQQhqIAAQEEIAIQICQCABKAIMQQhHDQAgASgCCCkAACECCyABQRBqJAAgAgs7AQN/QQAhAgJAA0AgAiIDQSBGDQEgA0EEaiECIANB4P8IaiIEKAIAIABHDQALIAQgATYCAAsgA0EgRwtBAQJ/QQAoApCJDCECQQAgAiAAIAFBASACQYCACWogAkGAgANLG0EAQYCAAyACayIDIANBgIADSxsQF2o2ApCJDAs1AQJ/IwBBEGsiACQAIABBCGpBsThBDhASIAAoAgggACgCDEG/OEEDECAhASAAQRBqJAAgAQsvAQF/IwBBEGsiASQAIAFBCGogABAQIAAgASgCCCABKAIMEAkhACABQRBqJAAgAAsnAQF/IwBBEGsiAiQAIAIgAToADyAAIAJBD2pBARAJGiACQRBqJAALJQACQCAAIAEQEyIBRQ0AIAFCADcCBCABIAI2AgAgAUEAOgAMCwsfAQF/QQAhBAJAIAEgA0cNACAAIAIgARAURSEECyAECx8BAX9BACEEAkAgASADSQ0AIAIgACADEBRFIQQLIAQLIQEBf0EAIQECQCAAECciAEUNACAALQAMIQELQQAgARAFCxgAIAAgAEEAEB4CQCAAQQAQGUUNABAKCwsPAEHgP0EAIABBgYAISRsLDAAgAEEAIAAQHkEACwwAIAAgASACEBYQLQsKACAAIAEQBhAtCwgAIAAgABATCwgAIAAQIhAtCwgAIAAQIRAtCwgAIAAQIxAtCwgAIAAQJBAtCwgAIAAQBxAtCwYAEDAQMAsGABAvEC0LAgALAgALC+gHAQBBgDgL4AcWFxh2aWFfdXBzdHJlYW1kaXJlY3RfcmVzcG9uc2VibG9ja19hbGwHAwUNEA8REhMUcGx1Z2luX3Jvb3RfaWR0Y3BwbHVnaW5fbmFtZWZhaWx1cmVzLnJlc3BvbnNlAGNvZGVfZGV0YWlsc3hkcwByb3V0ZV9uYW1leGRzAHJvdXRlX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWd4ZHMAY2x1c3Rlcl9uYW1leGRzAGNsdXN0ZXJfbWV0YWRhdGEAZmlsdGVyX21ldGFkYXRhAGlzdGlvAGNvbmZpZ2Rlc3RpbmF0aW9uAGFkZHJlc3N4ZHMAbGlzdGVuZXJfZGlyZWN0aW9uY29ubmVjdGlvbgB0ZXJtaW5hdGlvbl9kZXRhaWxzcmVzcG9uc2UAZmxhZ3NyZXNwb25zZQBjb2RlcmVzcG9uc2UAaGVhZGVycwBncnBjLXN0YXR1c3Vwc3RyZWFtAHRyYW5zcG9ydF9mYWlsdXJlX3JlYXNvbnJlcXVlc3QAaG9zdGNvbm5lY3Rpb24AcmVxdWVzdGVkX3NlcnZlcl9uYW1lcmVxdWVzdABtZXRob2RyZXF1ZXN0AHVybF9wYXRoc291cmNlAGFkZHJlc3Njb25uZWN0aW9uAHVyaV9zYW5fcGVlcl9jZXJ0aWZpY2F0ZXVwc3RyZWFtAGFkZHJlc3N1cHN0cmVhbQB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGVyZXF1ZXN0AGhlYWRlcnMAZ3JwYy10aW1lb3V0dXBzdHJlYW0AcmVxdWVzdF9hdHRlbXB0X2NvdW50dXBzdHJlYW0AbG9jYWxfYWRkcmVzc3Jlc3BvbnNlAHNpemVyZXF1ZXN0AGR1cmF0aW9ueGRzAHJvdXRlX21ldGFkYXRhcmVxdWVzdABzaXplAAEAAAAAAAAAVhwAABUAAABrHAAADgAAAHkcAAAvAAAAqBwAABAAAAC4HAAAMQAAAOkcAAATAAAA/BwAABYAAAASHQAAHgAAADAdAAAOAAAAPh0AAA0AAABLHQAAHAAAAGcdAAAhAAAAiB0AAAwAAACUHQAAIAAAALQdAAAOAAAAwh0AABAAAADSHQAADgAAAOAdAAAjAAAAAx4AABAAAAATHgAAIQAAADQeAAAcAAAAUB4AAB4AAABuHgAAFgAAAIQeAAANAAAAkR4AABAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAQAAAAAAAAChHgAAEgAAALMeAAAMAAAAYWEueGRzY29wZS5yb3dzLg==
              configuration:
                "@type": type.googleapis.com/google.protobuf.StringValue
                value: all shop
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
