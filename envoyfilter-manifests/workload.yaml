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
                  inline_bytes: AGFzbQEAAAABOgpgAABgAAF/YAF/AGABfwF/YAJ/fwBgAn9/AX9gA39/fwBgA39/fwF/YAR/f39/AX9gBX9/f39/AX8CmAEFA2VudhVwcm94eV9zZXRfc2hhcmVkX2RhdGEACQNlbnYScHJveHlfZ2V0X3Byb3BlcnR5AAgDZW52FXByb3h5X2dldF9zaGFyZWRfZGF0YQAJA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAkDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMjIgAFBAQEBwAFBAEGBAICBgcFAwQCCAgCAwUCAgMCAAACAAAFAwEAEwYJAX8BQYCAwAALB4QBBwZtZW1vcnkCABdwcm94eV9hYmlfdmVyc2lvbl8wXzJfMQAjD3Byb3h5X29uX2RlbGV0ZQAeDHByb3h5X29uX2xvZwAfGHByb3h5X29uX21lbW9yeV9hbGxvY2F0ZQAgDXByb3h5X29uX3RpY2sAIRFwcm94eV9vbl92bV9zdGFydAAdCqEhIvQHAQd/IwBB4ABrIgAkACAAQcgAakGAgMAAQRUQEwJAAkAgACgCSCIBIAAoAkwiAkHOhMAAQQwQGSIDRQ0AQQAtAPCRS0EBcQ0BCyABIAJB2oTAAEEPEBkhBEEAQQAoAsyOS0EMajYC0I5LQQEgASACEAoaAkACQAJAAkACQAJAAkACQAJAIAMNACAEDQEgAEHAAGpB94TAAEEOEBMCQCAAKAJAIAAoAkRBhYXAAEEDEBoNACAAQThqQZWAwABBDhATIAAoAjwhASAAKAI4IQIMBAtBASECQRpBARAXQQgQFiEBEA4hAwJAIAENACADRQ0IC0EbQQAtAPCRSxAXQQEhAkEOIQUMBQsgAEEoakGVgMAAQQ4QEyAAKAIsIQEgACgCKCECIARFDQIMAQsgAEEwakGVgMAAQQ4QEyAAKAI0IQEgACgCMCECCyACIAFB6YTAAEEJEBkhA0ECIAIgARAKGkEDEBYaIAMNAQwDC0ECIAIgARAKGkEDEBYaIAMgBHINAgtBACECQRtBAC0A8JFLEBdBDSEFIABBIGpB6IHAAEENEBNBASEBIAAoAiAhA0EBIQQCQCAAKAIkIgZBCEcNACADKQAAQvB8fELUfVQhBAtBCiADIAYQChpBFRASEA4hA0ELEBYhBiAEDQAgAw0AIAZFDQMLIAUQFhpBASEBDAILQQAhAgtBACEBQQAtAPCRSw0BC0EGEBYaAkBBBBAWIgMNAEEHEBYaCwJAIAENACAAQdQAakEBEAggACgCVEUNASAAKAJYIQQCQAJAAkAgAg0AIABBGGpB6IHAAEENEBMCQCAAKAIcQQhHDQAgACgCGCkAAEKPA1YNAwsgAEEQakH1gcAAQRwQEyAAKAIUDgIDAQILIABBCGpBroTAAEENEBMgACgCDEEIRw0BIAAoAggpAABQRQ0CDAELIAAoAhAtAABBMEYNAQtBAEIBIASthkEAKQPAjkuENwPAjktBHUEBEBcLIABB1ABqQQAQCCAAKAJURQ0AQQAoAsyOSyEEAkACQAJAQQAoAsiOS0H/AEsNACAEQf//AEsNACAAKAJcIQIgACgCWCEEIAMNAQwCC0EAIARBDGo2AtCOS0EcQQEQF0EaIAIQFwJAIAENAEEBQc6EwABBDBAKGgtBBxAWGiAAQdQAakEAEAggACgCVEEBRw0CIAAoAlggACgCXBANDAILQQcQFhpBBRAWGgtBDRAWGkEQEBYaAkAgAUUNAEF7IQEDQCABRQ0BIAFB94TAAGotAAAQFhogAUEBaiEBDAALCyAEIAIQDQJAQQAoAsiOS0H/AEsNAEEAKALMjktB//8ATQ0BCxALCyAAQeAAaiQAC9EDAQd/IwBBwANrIgIkAEEAIAAQFRogAkEANgIIIAJBADYCoANBBkEAIAEgAkGgA2ogAkEIahADGkEBQaCFwAAgAigCCCIAQYCACEsiARshA0EAIAAgARsiBCEAAkADQAJAIAAiAQ0AIAQhACADIQUMAgsgAUF/aiIAIANqLQAAQSBHDQALIAMgAWohBSAEIAFrIQALIAMgBEGIhcAAQQgQGiEGIAJBDGpBAEGUA/wLACACIAA2ArwDIAIgBTYCuAMgAkEDNgK0AyACQZCFwAA2ArADIAJBDTYCrAMgAkGThcAANgKoAyACQaADakEIaiEHQQAhBEEAIQUCQANAIAVBA0YNAUEBIAJBDGogBGogBEGQA0sbIQEgByAFQQN0aiIAKAIAIQMgACgCBCIAQQBBkAMgBGsiCCAIQZADSxsiCCAAIAhJGyIIIQACQANAIABFDQEgASADLQAAOgAAIABBf2ohACADQQFqIQMgAUEBaiEBDAALCyACIAggBGoiBDYCnAMgBUEBaiEFDAALC0HYjssAIAJBDGpBlAP8CgAAQQAgBjoA8JFLIAJBABAJIAIoAgAgAigCBEEBQQBBfxAAGkHoBxAEGiACQcADaiQAQQEL+QMBA38jAEEQayICJABBgIDAACEDQRUhBAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkAgAUH/AXFBf2oOHRkAAQIDBAUGBwgJCgsMDQ4PEBESExQVFhcYGBgYGQtBlYDAACEDQQ4hBAwYC0GjgMAAIQNBLyEEDBcLQdKAwAAhA0EQIQQMFgtB4oDAACEDQTEhBAwVC0GTgcAAIQNBEyEEDBQLQaaBwAAhA0EWIQQMEwtBvIHAACEDQR4hBAwSC0HagcAAIQNBDiEEDBELQeiBwAAhA0ENIQQMEAtB9YHAACEDQRwhBAwPC0GRgsAAIQNBISEEDA4LQbKCwAAhA0EMIQQMDQtBvoLAACEDQSAhBAwMC0HegsAAIQNBDiEEDAsLQeyCwAAhA0EQIQQMCgtB/ILAACEDQQ4hBAwJC0GKg8AAIQNBIyEEDAgLQa2DwAAhA0EQIQQMBwtBvYPAACEDQSEhBAwGC0Heg8AAIQNBHCEEDAULQfqDwAAhA0EeIQQMBAtBmITAACEDQRYhBAwDC0GuhMAAIQNBDSEEDAILQbuEwAAhA0EQIQQMAQtBASEDQQAhBAsgAkEIaiADIAQQEyACKAIMIQMgACACKAIINgIAIAAgAzYCBCACQRBqJAALvwICCX8BfkEAIQICQEEAKALMjksiA0GAgANLDQBBACECQQAoAtCOSyADayIEQQxJDQAgBEGAgAMgA2tLDQBBACECIANBzIXIAGoiBSAEQXRqIgYQDCEHQQAoAsiOSyIEQZABSw0AIARBA3QhCEEAIQICQANAIAggAkYNAQJAAkAgAkHAhcsAaigCACAHRw0AAkAgAyACQcSFywBqKAIAIgRPDQBBACECDAULIAMgBGsiCUEMSA0AIARBwIXIAGoiCi8ACCIEIAlBdGpLDQAgBCAGRw0AIApBDGogBSAGEBRFDQELIAJBCGohAgwBCwsgCikAACELQQAhAgJAIAFFDQAgC0IQVEEAKQPAjksgB62Ip3JBAXENAQsgCiALQgF8NwAADAELIAAgBjYCCCAAIAc2AgRBASECCyAAIAI2AgALrAEBAX8jAEEQayICIAFBD3FBCHQgAUHwAXFBBHZyOwEMQQAhAQJAA0AgAUECRg0BIAJBDmogAWogAkEMaiABai0AAEHhAGo6AAAgAUEBaiEBDAALC0EAIQECQANAIAFBAkYNASABQeWOywBqIAJBDmogAWotAAA6AAAgAUEBaiEBDAALCyAAQQBBACgC6JFLIgEgAUGQA0siARs2AgQgAEEBQdiOywAgARs2AgALsAEBA38jAEEQayIDJABBACEEAkADQCACIAQiBUYNASAFQQFqIQQgASAFai0AAEUNAAsgAyAAOgAJIAMgAkGACCACQYAISRsiBDoACiADIARBCHY6AAsgA0EJakEDEBAgASAEEBAgAkGBCEkNACABIAIQDCEEQQBBACgC0I5LQXxqNgLQjksgAyAEQZ++/PgBcUHAgIGCBHI2AgwgA0EMakEEEBALIANBEGokACACIAVHC6QBAQh/IwBBIGsiACQAIABBCGoQGAJAIAAoAgwiAUUNACAAKAIIIQJBACEDA0AgA0H/AXFB/wFGDQEgACADEAkgAEEUaiAAKAIAIgQgACgCBCIFEA8gA0EBaiEDIAAoAhwhBgJAIAAoAhQiB0UNACAAKAIYDQELIAQgBSACIAEgBkF/IAcbEAANAAtBAEIANwPIjktBAEIANwPAjksLIABBIGokAAueAQIDfwF+IAFBB3EhAkIAIQUCQCABQQhJDQAgAUEDdiEDQgAhBSAAIQQDQCAEKQAAIAVCHYmFQpX4qfqXt96bnn9+IQUgBEEIaiEEIANBf2oiAw0ACwsCQCACRQ0AIAAgAUH4////B3FqIQQDQCAFQh2JIAQxAACFQpX4qfqXt96bnn9+IQUgBEEBaiEEIAJBf2oiAg0ACwsgBUIgiKcLowEBA38jAEEQayICJAACQEEAKALIjksiA0GPAUsNAEEAKALQjkshBCADQQN0IgMgADYCwIVLIANBACgCzI5LIgA2AsSFS0EAIAA2AtCOS0EAQQAoAsiOS0EBajYCyI5LIAJCATcDACACQQgQECACIAE7AQwgAkEMakECEBAgAiAEIABrQXRqOwEOIAJBDmpBAhAQQQAgBDYCzI5LCyACQRBqJAALggEBA38jAEEQayIAJAACQEEJEBYiAUUNAEEMEBYaQX0hAgJAA0AgAkUNASACQc6EwABqLQAAEBIgAkEBaiECDAALCyAAQQhqQbuEwABBEBATQQAhAgJAIAAoAgxBCEcNACAAKAIIKQAAQv/Jte4BViECC0EZIAIQFwsgAEEQaiQAIAELfAECfyMAQRBrIgMkAEEAIQQgA0EANgIEIANBADYCCCADQQA2AgwCQCABIAIgA0EMaiADQQRqIANBCGoQAg0AIAAgAygCCDYCCCAAQQAgAygCBCIEIARBgIAISyIEGzYCBEEBQaCFwAAgBBshBAsgACAENgIAIANBEGokAAt4AQN/QQFBACgC0I5LIgJBwIXIAGogAkGAgANLGyEDIAFBAEGAgAMgAmsiBCAEQYCAA0sbIgQgASAESRsiBCEBAkADQCABRQ0BIAMgAC0AADoAACABQX9qIQEgAEEBaiEAIANBAWohAwwACwtBACAEIAJqNgLQjksLZgEDfyMAQSBrIgEkACABQQhqEBgCQCABKAIMRQ0AIAFB/wEQCSABQRRqIAEoAgAgASgCBBAPQQAoAuyRSyECQQAgASgCHEEAIAEoAhQbIgM2AuyRSyACIANGDQAQCwsgAUEgaiQAC1sBBX8jAEEQayIBJAAgAUEIaiAAEAcgASgCDCECIAEoAgghAwJAA0AgAiIERQ0BIARBf2ohAiADLQAAIQUgA0EBaiEDIAVFDQALCyAAIARBAEcQFyABQRBqJAALWgEBfyMAQRBrIgMkACADQQA2AgggA0EANgIMIAEgAiADQQxqIANBCGoQARogAEEAIAMoAggiAiACQYCACEsiAhs2AgQgAEEBQaCFwAAgAhs2AgAgA0EQaiQAC0kBA39BACEDAkAgAkUNAAJAA0AgAC0AACIEIAEtAAAiBUcNASABQQFqIQEgAEEBaiEAIAJBf2oiAg0ADAILCyAEIAVrIQMLIAMLPAEDf0EAIQICQANAIAIiA0EgRg0BIANBBGohAiADQaCFyABqIgQoAgAgAEcNAAsgBCABNgIACyADQSBHCy8BAX8jAEEQayIBJAAgAUEIaiAAEAcgACABKAIIIAEoAgwQCiEAIAFBEGokACAACycBAX8jAEEQayICJAAgAiABOgAPIAAgAkEPakEBEAoaIAJBEGokAAstAQF/IABBAEEAKALMjksiASABQYCAA0siARs2AgQgAEEBQcCFyAAgARs2AgALHwEBf0EAIQQCQCABIANHDQAgACACIAEQFEUhBAsgBAsfAQF/QQAhBAJAIAEgA0kNACACIAAgAxAURSEECyAECxAAAkAgAEEAEBVFDQAQCwsLEQBBoIXAAEEAIABBgYAISRsLCgAgACABEAYQIgsIACAAEBsQIgsIACAAECQQIgsIACAAEBwQIgsIACAAEBEQIgsGABAmECYLBgAQJRAiCwQAEAULAgALAgALC6oFAQBBgIDAAAugBXJlc3BvbnNlAGNvZGVfZGV0YWlsc3hkcwByb3V0ZV9uYW1leGRzAHJvdXRlX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWd4ZHMAY2x1c3Rlcl9uYW1leGRzAGNsdXN0ZXJfbWV0YWRhdGEAZmlsdGVyX21ldGFkYXRhAGlzdGlvAGNvbmZpZ2Rlc3RpbmF0aW9uAGFkZHJlc3N4ZHMAbGlzdGVuZXJfZGlyZWN0aW9uY29ubmVjdGlvbgB0ZXJtaW5hdGlvbl9kZXRhaWxzcmVzcG9uc2UAZmxhZ3NyZXNwb25zZQBjb2RlcmVzcG9uc2UAaGVhZGVycwBncnBjLXN0YXR1c3Vwc3RyZWFtAHRyYW5zcG9ydF9mYWlsdXJlX3JlYXNvbnJlcXVlc3QAaG9zdGNvbm5lY3Rpb24AcmVxdWVzdGVkX3NlcnZlcl9uYW1lcmVxdWVzdABtZXRob2RyZXF1ZXN0AHVybF9wYXRoc291cmNlAGFkZHJlc3Njb25uZWN0aW9uAHVyaV9zYW5fcGVlcl9jZXJ0aWZpY2F0ZXVwc3RyZWFtAGFkZHJlc3N1cHN0cmVhbQB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGVyZXF1ZXN0AGhlYWRlcnMAZ3JwYy10aW1lb3V0dXBzdHJlYW0AcmVxdWVzdF9hdHRlbXB0X2NvdW50dXBzdHJlYW0AbG9jYWxfYWRkcmVzc3Jlc3BvbnNlAHNpemVyZXF1ZXN0AGR1cmF0aW9uFhcYdmlhX3Vwc3RyZWFtZGlyZWN0X3Jlc3BvbnNlYmxvY2tfYWxsDxESExRwbHVnaW5fcm9vdF9pZHRjcGZhaWx1cmVzYWEueGRzY29wZS5yb3dzLg==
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
                proxy_on_tick: {}
                proxy_on_vm_start: {}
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
                  inline_bytes: AGFzbQEAAAABOgpgAABgAAF/YAF/AGABfwF/YAJ/fwBgAn9/AX9gA39/fwBgA39/fwF/YAR/f39/AX9gBX9/f39/AX8CmAEFA2VudhVwcm94eV9zZXRfc2hhcmVkX2RhdGEACQNlbnYScHJveHlfZ2V0X3Byb3BlcnR5AAgDZW52FXByb3h5X2dldF9zaGFyZWRfZGF0YQAJA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAkDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMjIgAFBAQEBwAFBAEGBAICBgcFAwQCCAgCAwUCAgMCAAACAAAFAwEAEwYJAX8BQYCAwAALB4QBBwZtZW1vcnkCABdwcm94eV9hYmlfdmVyc2lvbl8wXzJfMQAjD3Byb3h5X29uX2RlbGV0ZQAeDHByb3h5X29uX2xvZwAfGHByb3h5X29uX21lbW9yeV9hbGxvY2F0ZQAgDXByb3h5X29uX3RpY2sAIRFwcm94eV9vbl92bV9zdGFydAAdCqEhIvQHAQd/IwBB4ABrIgAkACAAQcgAakGAgMAAQRUQEwJAAkAgACgCSCIBIAAoAkwiAkHOhMAAQQwQGSIDRQ0AQQAtAPCRS0EBcQ0BCyABIAJB2oTAAEEPEBkhBEEAQQAoAsyOS0EMajYC0I5LQQEgASACEAoaAkACQAJAAkACQAJAAkACQAJAIAMNACAEDQEgAEHAAGpB94TAAEEOEBMCQCAAKAJAIAAoAkRBhYXAAEEDEBoNACAAQThqQZWAwABBDhATIAAoAjwhASAAKAI4IQIMBAtBASECQRpBARAXQQgQFiEBEA4hAwJAIAENACADRQ0IC0EbQQAtAPCRSxAXQQEhAkEOIQUMBQsgAEEoakGVgMAAQQ4QEyAAKAIsIQEgACgCKCECIARFDQIMAQsgAEEwakGVgMAAQQ4QEyAAKAI0IQEgACgCMCECCyACIAFB6YTAAEEJEBkhA0ECIAIgARAKGkEDEBYaIAMNAQwDC0ECIAIgARAKGkEDEBYaIAMgBHINAgtBACECQRtBAC0A8JFLEBdBDSEFIABBIGpB6IHAAEENEBNBASEBIAAoAiAhA0EBIQQCQCAAKAIkIgZBCEcNACADKQAAQvB8fELUfVQhBAtBCiADIAYQChpBFRASEA4hA0ELEBYhBiAEDQAgAw0AIAZFDQMLIAUQFhpBASEBDAILQQAhAgtBACEBQQAtAPCRSw0BC0EGEBYaAkBBBBAWIgMNAEEHEBYaCwJAIAENACAAQdQAakEBEAggACgCVEUNASAAKAJYIQQCQAJAAkAgAg0AIABBGGpB6IHAAEENEBMCQCAAKAIcQQhHDQAgACgCGCkAAEKPA1YNAwsgAEEQakH1gcAAQRwQEyAAKAIUDgIDAQILIABBCGpBroTAAEENEBMgACgCDEEIRw0BIAAoAggpAABQRQ0CDAELIAAoAhAtAABBMEYNAQtBAEIBIASthkEAKQPAjkuENwPAjktBHUEBEBcLIABB1ABqQQAQCCAAKAJURQ0AQQAoAsyOSyEEAkACQAJAQQAoAsiOS0H/AEsNACAEQf//AEsNACAAKAJcIQIgACgCWCEEIAMNAQwCC0EAIARBDGo2AtCOS0EcQQEQF0EaIAIQFwJAIAENAEEBQc6EwABBDBAKGgtBBxAWGiAAQdQAakEAEAggACgCVEEBRw0CIAAoAlggACgCXBANDAILQQcQFhpBBRAWGgtBDRAWGkEQEBYaAkAgAUUNAEF7IQEDQCABRQ0BIAFB94TAAGotAAAQFhogAUEBaiEBDAALCyAEIAIQDQJAQQAoAsiOS0H/AEsNAEEAKALMjktB//8ATQ0BCxALCyAAQeAAaiQAC9EDAQd/IwBBwANrIgIkAEEAIAAQFRogAkEANgIIIAJBADYCoANBBkEAIAEgAkGgA2ogAkEIahADGkEBQaCFwAAgAigCCCIAQYCACEsiARshA0EAIAAgARsiBCEAAkADQAJAIAAiAQ0AIAQhACADIQUMAgsgAUF/aiIAIANqLQAAQSBHDQALIAMgAWohBSAEIAFrIQALIAMgBEGIhcAAQQgQGiEGIAJBDGpBAEGUA/wLACACIAA2ArwDIAIgBTYCuAMgAkEDNgK0AyACQZCFwAA2ArADIAJBDTYCrAMgAkGThcAANgKoAyACQaADakEIaiEHQQAhBEEAIQUCQANAIAVBA0YNAUEBIAJBDGogBGogBEGQA0sbIQEgByAFQQN0aiIAKAIAIQMgACgCBCIAQQBBkAMgBGsiCCAIQZADSxsiCCAAIAhJGyIIIQACQANAIABFDQEgASADLQAAOgAAIABBf2ohACADQQFqIQMgAUEBaiEBDAALCyACIAggBGoiBDYCnAMgBUEBaiEFDAALC0HYjssAIAJBDGpBlAP8CgAAQQAgBjoA8JFLIAJBABAJIAIoAgAgAigCBEEBQQBBfxAAGkHoBxAEGiACQcADaiQAQQEL+QMBA38jAEEQayICJABBgIDAACEDQRUhBAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkAgAUH/AXFBf2oOHRkAAQIDBAUGBwgJCgsMDQ4PEBESExQVFhcYGBgYGQtBlYDAACEDQQ4hBAwYC0GjgMAAIQNBLyEEDBcLQdKAwAAhA0EQIQQMFgtB4oDAACEDQTEhBAwVC0GTgcAAIQNBEyEEDBQLQaaBwAAhA0EWIQQMEwtBvIHAACEDQR4hBAwSC0HagcAAIQNBDiEEDBELQeiBwAAhA0ENIQQMEAtB9YHAACEDQRwhBAwPC0GRgsAAIQNBISEEDA4LQbKCwAAhA0EMIQQMDQtBvoLAACEDQSAhBAwMC0HegsAAIQNBDiEEDAsLQeyCwAAhA0EQIQQMCgtB/ILAACEDQQ4hBAwJC0GKg8AAIQNBIyEEDAgLQa2DwAAhA0EQIQQMBwtBvYPAACEDQSEhBAwGC0Heg8AAIQNBHCEEDAULQfqDwAAhA0EeIQQMBAtBmITAACEDQRYhBAwDC0GuhMAAIQNBDSEEDAILQbuEwAAhA0EQIQQMAQtBASEDQQAhBAsgAkEIaiADIAQQEyACKAIMIQMgACACKAIINgIAIAAgAzYCBCACQRBqJAALvwICCX8BfkEAIQICQEEAKALMjksiA0GAgANLDQBBACECQQAoAtCOSyADayIEQQxJDQAgBEGAgAMgA2tLDQBBACECIANBzIXIAGoiBSAEQXRqIgYQDCEHQQAoAsiOSyIEQZABSw0AIARBA3QhCEEAIQICQANAIAggAkYNAQJAAkAgAkHAhcsAaigCACAHRw0AAkAgAyACQcSFywBqKAIAIgRPDQBBACECDAULIAMgBGsiCUEMSA0AIARBwIXIAGoiCi8ACCIEIAlBdGpLDQAgBCAGRw0AIApBDGogBSAGEBRFDQELIAJBCGohAgwBCwsgCikAACELQQAhAgJAIAFFDQAgC0IQVEEAKQPAjksgB62Ip3JBAXENAQsgCiALQgF8NwAADAELIAAgBjYCCCAAIAc2AgRBASECCyAAIAI2AgALrAEBAX8jAEEQayICIAFBD3FBCHQgAUHwAXFBBHZyOwEMQQAhAQJAA0AgAUECRg0BIAJBDmogAWogAkEMaiABai0AAEHhAGo6AAAgAUEBaiEBDAALC0EAIQECQANAIAFBAkYNASABQeWOywBqIAJBDmogAWotAAA6AAAgAUEBaiEBDAALCyAAQQBBACgC6JFLIgEgAUGQA0siARs2AgQgAEEBQdiOywAgARs2AgALsAEBA38jAEEQayIDJABBACEEAkADQCACIAQiBUYNASAFQQFqIQQgASAFai0AAEUNAAsgAyAAOgAJIAMgAkGACCACQYAISRsiBDoACiADIARBCHY6AAsgA0EJakEDEBAgASAEEBAgAkGBCEkNACABIAIQDCEEQQBBACgC0I5LQXxqNgLQjksgAyAEQZ++/PgBcUHAgIGCBHI2AgwgA0EMakEEEBALIANBEGokACACIAVHC6QBAQh/IwBBIGsiACQAIABBCGoQGAJAIAAoAgwiAUUNACAAKAIIIQJBACEDA0AgA0H/AXFB/wFGDQEgACADEAkgAEEUaiAAKAIAIgQgACgCBCIFEA8gA0EBaiEDIAAoAhwhBgJAIAAoAhQiB0UNACAAKAIYDQELIAQgBSACIAEgBkF/IAcbEAANAAtBAEIANwPIjktBAEIANwPAjksLIABBIGokAAueAQIDfwF+IAFBB3EhAkIAIQUCQCABQQhJDQAgAUEDdiEDQgAhBSAAIQQDQCAEKQAAIAVCHYmFQpX4qfqXt96bnn9+IQUgBEEIaiEEIANBf2oiAw0ACwsCQCACRQ0AIAAgAUH4////B3FqIQQDQCAFQh2JIAQxAACFQpX4qfqXt96bnn9+IQUgBEEBaiEEIAJBf2oiAg0ACwsgBUIgiKcLowEBA38jAEEQayICJAACQEEAKALIjksiA0GPAUsNAEEAKALQjkshBCADQQN0IgMgADYCwIVLIANBACgCzI5LIgA2AsSFS0EAIAA2AtCOS0EAQQAoAsiOS0EBajYCyI5LIAJCATcDACACQQgQECACIAE7AQwgAkEMakECEBAgAiAEIABrQXRqOwEOIAJBDmpBAhAQQQAgBDYCzI5LCyACQRBqJAALggEBA38jAEEQayIAJAACQEEJEBYiAUUNAEEMEBYaQX0hAgJAA0AgAkUNASACQc6EwABqLQAAEBIgAkEBaiECDAALCyAAQQhqQbuEwABBEBATQQAhAgJAIAAoAgxBCEcNACAAKAIIKQAAQv/Jte4BViECC0EZIAIQFwsgAEEQaiQAIAELfAECfyMAQRBrIgMkAEEAIQQgA0EANgIEIANBADYCCCADQQA2AgwCQCABIAIgA0EMaiADQQRqIANBCGoQAg0AIAAgAygCCDYCCCAAQQAgAygCBCIEIARBgIAISyIEGzYCBEEBQaCFwAAgBBshBAsgACAENgIAIANBEGokAAt4AQN/QQFBACgC0I5LIgJBwIXIAGogAkGAgANLGyEDIAFBAEGAgAMgAmsiBCAEQYCAA0sbIgQgASAESRsiBCEBAkADQCABRQ0BIAMgAC0AADoAACABQX9qIQEgAEEBaiEAIANBAWohAwwACwtBACAEIAJqNgLQjksLZgEDfyMAQSBrIgEkACABQQhqEBgCQCABKAIMRQ0AIAFB/wEQCSABQRRqIAEoAgAgASgCBBAPQQAoAuyRSyECQQAgASgCHEEAIAEoAhQbIgM2AuyRSyACIANGDQAQCwsgAUEgaiQAC1sBBX8jAEEQayIBJAAgAUEIaiAAEAcgASgCDCECIAEoAgghAwJAA0AgAiIERQ0BIARBf2ohAiADLQAAIQUgA0EBaiEDIAVFDQALCyAAIARBAEcQFyABQRBqJAALWgEBfyMAQRBrIgMkACADQQA2AgggA0EANgIMIAEgAiADQQxqIANBCGoQARogAEEAIAMoAggiAiACQYCACEsiAhs2AgQgAEEBQaCFwAAgAhs2AgAgA0EQaiQAC0kBA39BACEDAkAgAkUNAAJAA0AgAC0AACIEIAEtAAAiBUcNASABQQFqIQEgAEEBaiEAIAJBf2oiAg0ADAILCyAEIAVrIQMLIAMLPAEDf0EAIQICQANAIAIiA0EgRg0BIANBBGohAiADQaCFyABqIgQoAgAgAEcNAAsgBCABNgIACyADQSBHCy8BAX8jAEEQayIBJAAgAUEIaiAAEAcgACABKAIIIAEoAgwQCiEAIAFBEGokACAACycBAX8jAEEQayICJAAgAiABOgAPIAAgAkEPakEBEAoaIAJBEGokAAstAQF/IABBAEEAKALMjksiASABQYCAA0siARs2AgQgAEEBQcCFyAAgARs2AgALHwEBf0EAIQQCQCABIANHDQAgACACIAEQFEUhBAsgBAsfAQF/QQAhBAJAIAEgA0kNACACIAAgAxAURSEECyAECxAAAkAgAEEAEBVFDQAQCwsLEQBBoIXAAEEAIABBgYAISRsLCgAgACABEAYQIgsIACAAEBsQIgsIACAAECQQIgsIACAAEBwQIgsIACAAEBEQIgsGABAmECYLBgAQJRAiCwQAEAULAgALAgALC6oFAQBBgIDAAAugBXJlc3BvbnNlAGNvZGVfZGV0YWlsc3hkcwByb3V0ZV9uYW1leGRzAHJvdXRlX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWd4ZHMAY2x1c3Rlcl9uYW1leGRzAGNsdXN0ZXJfbWV0YWRhdGEAZmlsdGVyX21ldGFkYXRhAGlzdGlvAGNvbmZpZ2Rlc3RpbmF0aW9uAGFkZHJlc3N4ZHMAbGlzdGVuZXJfZGlyZWN0aW9uY29ubmVjdGlvbgB0ZXJtaW5hdGlvbl9kZXRhaWxzcmVzcG9uc2UAZmxhZ3NyZXNwb25zZQBjb2RlcmVzcG9uc2UAaGVhZGVycwBncnBjLXN0YXR1c3Vwc3RyZWFtAHRyYW5zcG9ydF9mYWlsdXJlX3JlYXNvbnJlcXVlc3QAaG9zdGNvbm5lY3Rpb24AcmVxdWVzdGVkX3NlcnZlcl9uYW1lcmVxdWVzdABtZXRob2RyZXF1ZXN0AHVybF9wYXRoc291cmNlAGFkZHJlc3Njb25uZWN0aW9uAHVyaV9zYW5fcGVlcl9jZXJ0aWZpY2F0ZXVwc3RyZWFtAGFkZHJlc3N1cHN0cmVhbQB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGVyZXF1ZXN0AGhlYWRlcnMAZ3JwYy10aW1lb3V0dXBzdHJlYW0AcmVxdWVzdF9hdHRlbXB0X2NvdW50dXBzdHJlYW0AbG9jYWxfYWRkcmVzc3Jlc3BvbnNlAHNpemVyZXF1ZXN0AGR1cmF0aW9uFhcYdmlhX3Vwc3RyZWFtZGlyZWN0X3Jlc3BvbnNlYmxvY2tfYWxsDxESExRwbHVnaW5fcm9vdF9pZHRjcGZhaWx1cmVzYWEueGRzY29wZS5yb3dzLg==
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
