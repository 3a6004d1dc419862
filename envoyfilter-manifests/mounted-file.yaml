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
                  inline_bytes: AGFzbQEAAAABOgpgAABgAAF/YAF/AGABfwF/YAJ/fwBgAn9/AX9gA39/fwBgA39/fwF/YAR/f39/AX9gBX9/f39/AX8CmAEFA2VudhVwcm94eV9zZXRfc2hhcmVkX2RhdGEACQNlbnYScHJveHlfZ2V0X3Byb3BlcnR5AAgDZW52FXByb3h5X2dldF9zaGFyZWRfZGF0YQAJA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAkDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMjIgAFBAIEBwAFBAEGBAICBgcFAwQCCAgCAwUCAgMCAAACAAAFAwEAEwYJAX8BQYCAwAALB4QBBwZtZW1vcnkCABdwcm94eV9hYmlfdmVyc2lvbl8wXzJfMQAjD3Byb3h5X29uX2RlbGV0ZQAeDHByb3h5X29uX2xvZwAfGHByb3h5X29uX21lbW9yeV9hbGxvY2F0ZQAgDXByb3h5X29uX3RpY2sAIRFwcm94eV9vbl92bV9zdGFydAAdCs0fItgGAQd/IwBBwABrIgAkACAAQShqQYCAwABBFRATAkACQCAAKAIoIgEgACgCLCICQc6EwABBDBAZIgNFDQBBAC0A6JFLQQFxDQELIAEgAkHahMAAQQ8QGSEEQQBBACgCyI5LQQxqNgLMjktBASABIAIQChoCQAJAAkACQAJAAkACQAJAAkAgAw0AIAQNASAAQSBqQfiEwABBDhATAkAgACgCICAAKAIkQYaFwABBAxAaDQAgAEEYakGVgMAAQQ4QEyAAKAIcIQEgACgCGCECDAQLQQEhAkEaQQEQF0EIEBYhARAOIQMCQCABDQAgA0UNCAtBG0EALQDokUsQF0EBIQJBDiEFDAULIABBCGpBlYDAAEEOEBMgACgCDCEBIAAoAgghAiAERQ0CDAELIABBEGpBlYDAAEEOEBMgACgCFCEBIAAoAhAhAgsgAiABQemEwABBCRAZIQNBAiACIAEQChpBAxAWGiADDQEMAwtBAiACIAEQChpBAxAWGiADIARyDQILQQAhAkEbQQAtAOiRSxAXQQ0hBSAAQeiBwABBDRATQQEhASAAKAIAIQNBASEEAkAgACgCBCIGQQhHDQAgAykAAELwfHxC1H1UIQQLQQogAyAGEAoaQRUQEhAOIQNBCxAWIQYgBA0AIAMNACAGRQ0DCyAFEBYaQQEhAQwCC0EAIQILQQAhAUEALQDokUsNAQtBBhAWGgJAAkACQEEEEBYNAEEHEBYaIABBNGoQCCAAKAI0RQ0DQQAoAsiOSyEDQQAoAsSOS0H/AEsNASADQf//AEsNASAAKAI8IQIgACgCOCEDDAILIABBNGoQCCAAKAI0RQ0CQQAoAsiOSyEDQQAoAsSOS0H/AEsNACADQf//AEsNACAAKAI8IQIgACgCOCEDQQcQFhpBBRAWGgwBC0EAIANBDGo2AsyOS0EcQQEQF0EaIAIQFwJAIAENAEEBQc6EwABBDBAKGgtBBxAWGiAAQTRqEAggACgCNEEBRw0BIAAoAjggACgCPBANDAELAkAgAUUNAEF6IQEDQCABRQ0BIAFB+ITAAGotAAAQFhogAUEBaiEBDAALCyADIAIQDQJAQQAoAsSOS0H/AEsNAEEAKALIjktB//8ATQ0BCxALCyAAQcAAaiQAC9EDAQd/IwBBwANrIgIkAEEAIAAQFRogAkEANgIIIAJBADYCoANBBkEAIAEgAkGgA2ogAkEIahADGkEBQaSFwAAgAigCCCIAQYCACEsiARshA0EAIAAgARsiBCEAAkADQAJAIAAiAQ0AIAQhACADIQUMAgsgAUF/aiIAIANqLQAAQSBHDQALIAMgAWohBSAEIAFrIQALIAMgBEGJhcAAQQgQGiEGIAJBDGpBAEGUA/wLACACIAA2ArwDIAIgBTYCuAMgAkEDNgK0AyACQZGFwAA2ArADIAJBDTYCrAMgAkGUhcAANgKoAyACQaADakEIaiEHQQAhBEEAIQUCQANAIAVBA0YNAUEBIAJBDGogBGogBEGQA0sbIQEgByAFQQN0aiIAKAIAIQMgACgCBCIAQQBBkAMgBGsiCCAIQZADSxsiCCAAIAhJGyIIIQACQANAIABFDQEgASADLQAAOgAAIABBf2ohACADQQFqIQMgAUEBaiEBDAALCyACIAggBGoiBDYCnAMgBUEBaiEFDAALC0HQjssAIAJBDGpBlAP8CgAAQQAgBjoA6JFLIAJBABAJIAIoAgAgAigCBEEBQQBBfxAAGkHoBxAEGiACQcADaiQAQQEL+AMBA38jAEEQayICJABBgIDAACEDQRUhBAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkAgAUH/AXFBf2oOHBkAAQIDBAUGBwgJCgsMDQ4PEBESExQVFhcYGBgZC0GVgMAAIQNBDiEEDBgLQaOAwAAhA0EvIQQMFwtB0oDAACEDQRAhBAwWC0HigMAAIQNBMSEEDBULQZOBwAAhA0ETIQQMFAtBpoHAACEDQRYhBAwTC0G8gcAAIQNBHiEEDBILQdqBwAAhA0EOIQQMEQtB6IHAACEDQQ0hBAwQC0H1gcAAIQNBHCEEDA8LQZGCwAAhA0EhIQQMDgtBsoLAACEDQQwhBAwNC0G+gsAAIQNBICEEDAwLQd6CwAAhA0EOIQQMCwtB7ILAACEDQRAhBAwKC0H8gsAAIQNBDiEEDAkLQYqDwAAhA0EjIQQMCAtBrYPAACEDQRAhBAwHC0G9g8AAIQNBISEEDAYLQd6DwAAhA0EcIQQMBQtB+oPAACEDQR4hBAwEC0GYhMAAIQNBFiEEDAMLQa6EwAAhA0ENIQQMAgtBu4TAACEDQRAhBAwBC0EBIQNBACEECyACQQhqIAMgBBATIAIoAgwhAyAAIAIoAgg2AgAgACADNgIEIAJBEGokAAuRAgEKf0EAIQECQEEAKALIjksiAkGAgANLDQBBACEBQQAoAsyOSyACayIDQQxJDQAgA0GAgAMgAmtLDQBBACEBIAJB0IXIAGoiBCADQXRqIgUQDCEGQQAoAsSOSyIDQZABSw0AIANBA3QhB0EAIQMCQAJAA0AgByADRg0BAkAgA0HEhcsAaigCACAGRw0AQQAhASACIANByIXLAGooAgAiCEkNBCACIAhrIglBDEgNACAIQcSFyABqIgovAAgiCCAJQXRqSw0AIAggBUcNACAKQQxqIAQgBRAURQ0DCyADQQhqIQMMAAsLIAAgBTYCCCAAIAY2AgRBASEBDAELIAogCikAAEIBfDcAAAsgACABNgIAC6wBAQF/IwBBEGsiAiABQQ9xQQh0IAFB8AFxQQR2cjsBDEEAIQECQANAIAFBAkYNASACQQ5qIAFqIAJBDGogAWotAABB4QBqOgAAIAFBAWohAQwACwtBACEBAkADQCABQQJGDQEgAUHdjssAaiACQQ5qIAFqLQAAOgAAIAFBAWohAQwACwsgAEEAQQAoAuCRSyIBIAFBkANLIgEbNgIEIABBAUHQjssAIAEbNgIAC7ABAQN/IwBBEGsiAyQAQQAhBAJAA0AgAiAEIgVGDQEgBUEBaiEEIAEgBWotAABFDQALIAMgADoACSADIAJBgAggAkGACEkbIgQ6AAogAyAEQQh2OgALIANBCWpBAxAQIAEgBBAQIAJBgQhJDQAgASACEAwhBEEAQQAoAsyOS0F8ajYCzI5LIAMgBEGfvvz4AXFBwICBggRyNgIMIANBDGpBBBAQCyADQRBqJAAgAiAFRwubAQEIfyMAQSBrIgAkACAAQQhqEBgCQCAAKAIMIgFFDQAgACgCCCECQQAhAwNAIANB/wFxQf8BRg0BIAAgAxAJIABBFGogACgCACIEIAAoAgQiBRAPIANBAWohAyAAKAIcIQYCQCAAKAIUIgdFDQAgACgCGA0BCyAEIAUgAiABIAZBfyAHGxAADQALQQBCADcCxI5LCyAAQSBqJAALngECA38BfiABQQdxIQJCACEFAkAgAUEISQ0AIAFBA3YhA0IAIQUgACEEA0AgBCkAACAFQh2JhUKV+Kn6l7fem55/fiEFIARBCGohBCADQX9qIgMNAAsLAkAgAkUNACAAIAFB+P///wdxaiEEA0AgBUIdiSAEMQAAhUKV+Kn6l7fem55/fiEFIARBAWohBCACQX9qIgINAAsLIAVCIIinC6MBAQN/IwBBEGsiAiQAAkBBACgCxI5LIgNBjwFLDQBBACgCzI5LIQQgA0EDdCIDIAA2AsSFSyADQQAoAsiOSyIANgLIhUtBACAANgLMjktBAEEAKALEjktBAWo2AsSOSyACQgE3AwAgAkEIEBAgAiABOwEMIAJBDGpBAhAQIAIgBCAAa0F0ajsBDiACQQ5qQQIQEEEAIAQ2AsiOSwsgAkEQaiQAC4IBAQN/IwBBEGsiACQAAkBBCRAWIgFFDQBBDBAWGkF9IQICQANAIAJFDQEgAkHOhMAAai0AABASIAJBAWohAgwACwsgAEEIakG7hMAAQRAQE0EAIQICQCAAKAIMQQhHDQAgACgCCCkAAEL/ybXuAVYhAgtBGSACEBcLIABBEGokACABC3wBAn8jAEEQayIDJABBACEEIANBADYCBCADQQA2AgggA0EANgIMAkAgASACIANBDGogA0EEaiADQQhqEAINACAAIAMoAgg2AgggAEEAIAMoAgQiBCAEQYCACEsiBBs2AgRBAUGkhcAAIAQbIQQLIAAgBDYCACADQRBqJAALeAEDf0EBQQAoAsyOSyICQcSFyABqIAJBgIADSxshAyABQQBBgIADIAJrIgQgBEGAgANLGyIEIAEgBEkbIgQhAQJAA0AgAUUNASADIAAtAAA6AAAgAUF/aiEBIABBAWohACADQQFqIQMMAAsLQQAgBCACajYCzI5LC2YBA38jAEEgayIBJAAgAUEIahAYAkAgASgCDEUNACABQf8BEAkgAUEUaiABKAIAIAEoAgQQD0EAKALkkUshAkEAIAEoAhxBACABKAIUGyIDNgLkkUsgAiADRg0AEAsLIAFBIGokAAtbAQV/IwBBEGsiASQAIAFBCGogABAHIAEoAgwhAiABKAIIIQMCQANAIAIiBEUNASAEQX9qIQIgAy0AACEFIANBAWohAyAFRQ0ACwsgACAEQQBHEBcgAUEQaiQAC1oBAX8jAEEQayIDJAAgA0EANgIIIANBADYCDCABIAIgA0EMaiADQQhqEAEaIABBACADKAIIIgIgAkGAgAhLIgIbNgIEIABBAUGkhcAAIAIbNgIAIANBEGokAAtJAQN/QQAhAwJAIAJFDQACQANAIAAtAAAiBCABLQAAIgVHDQEgAUEBaiEBIABBAWohACACQX9qIgINAAwCCwsgBCAFayEDCyADCzwBA39BACECAkADQCACIgNBIEYNASADQQRqIQIgA0GkhcgAaiIEKAIAIABHDQALIAQgATYCAAsgA0EgRwsvAQF/IwBBEGsiASQAIAFBCGogABAHIAAgASgCCCABKAIMEAohACABQRBqJAAgAAsnAQF/IwBBEGsiAiQAIAIgAToADyAAIAJBD2pBARAKGiACQRBqJAALLQEBfyAAQQBBACgCyI5LIgEgAUGAgANLIgEbNgIEIABBAUHEhcgAIAEbNgIACx8BAX9BACEEAkAgASADRw0AIAAgAiABEBRFIQQLIAQLHwEBf0EAIQQCQCABIANJDQAgAiAAIAMQFEUhBAsgBAsQAAJAIABBABAVRQ0AEAsLCxEAQaSFwABBACAAQYGACEkbCwoAIAAgARAGECILCAAgABAbECILCAAgABAkECILCAAgABAcECILCAAgABARECILBgAQJhAmCwYAECUQIgsEABAFCwIACwIACwurBQEAQYCAwAALoQVyZXNwb25zZQBjb2RlX2RldGFpbHN4ZHMAcm91dGVfbmFtZXhkcwByb3V0ZV9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlneGRzAGNsdXN0ZXJfbmFtZXhkcwBjbHVzdGVyX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWdkZXN0aW5hdGlvbgBhZGRyZXNzeGRzAGxpc3RlbmVyX2RpcmVjdGlvbmNvbm5lY3Rpb24AdGVybWluYXRpb25fZGV0YWlsc3Jlc3BvbnNlAGZsYWdzcmVzcG9uc2UAY29kZXJlc3BvbnNlAGhlYWRlcnMAZ3JwYy1zdGF0dXN1cHN0cmVhbQB0cmFuc3BvcnRfZmFpbHVyZV9yZWFzb25yZXF1ZXN0AGhvc3Rjb25uZWN0aW9uAHJlcXVlc3RlZF9zZXJ2ZXJfbmFtZXJlcXVlc3QAbWV0aG9kcmVxdWVzdAB1cmxfcGF0aHNvdXJjZQBhZGRyZXNzY29ubmVjdGlvbgB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGV1cHN0cmVhbQBhZGRyZXNzdXBzdHJlYW0AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRlcmVxdWVzdABoZWFkZXJzAGdycGMtdGltZW91dHVwc3RyZWFtAHJlcXVlc3RfYXR0ZW1wdF9jb3VudHVwc3RyZWFtAGxvY2FsX2FkZHJlc3NyZXNwb25zZQBzaXplcmVxdWVzdABkdXJhdGlvbhYXGHZpYV91cHN0cmVhbWRpcmVjdF9yZXNwb25zZWJsb2NrX2FsbA8QERITFHBsdWdpbl9yb290X2lkdGNwZmFpbHVyZXNhYS54ZHNjb3BlLnJvd3Mu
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
                  inline_bytes: AGFzbQEAAAABOgpgAABgAAF/YAF/AGABfwF/YAJ/fwBgAn9/AX9gA39/fwBgA39/fwF/YAR/f39/AX9gBX9/f39/AX8CmAEFA2VudhVwcm94eV9zZXRfc2hhcmVkX2RhdGEACQNlbnYScHJveHlfZ2V0X3Byb3BlcnR5AAgDZW52FXByb3h5X2dldF9zaGFyZWRfZGF0YQAJA2VudhZwcm94eV9nZXRfYnVmZmVyX2J5dGVzAAkDZW52InByb3h5X3NldF90aWNrX3BlcmlvZF9taWxsaXNlY29uZHMAAwMjIgAFBAIEBwAFBAEGBAICBgcFAwQCCAgCAwUCAgMCAAACAAAFAwEAEwYJAX8BQYCAwAALB4QBBwZtZW1vcnkCABdwcm94eV9hYmlfdmVyc2lvbl8wXzJfMQAjD3Byb3h5X29uX2RlbGV0ZQAeDHByb3h5X29uX2xvZwAfGHByb3h5X29uX21lbW9yeV9hbGxvY2F0ZQAgDXByb3h5X29uX3RpY2sAIRFwcm94eV9vbl92bV9zdGFydAAdCs0fItgGAQd/IwBBwABrIgAkACAAQShqQYCAwABBFRATAkACQCAAKAIoIgEgACgCLCICQc6EwABBDBAZIgNFDQBBAC0A6JFLQQFxDQELIAEgAkHahMAAQQ8QGSEEQQBBACgCyI5LQQxqNgLMjktBASABIAIQChoCQAJAAkACQAJAAkACQAJAAkAgAw0AIAQNASAAQSBqQfiEwABBDhATAkAgACgCICAAKAIkQYaFwABBAxAaDQAgAEEYakGVgMAAQQ4QEyAAKAIcIQEgACgCGCECDAQLQQEhAkEaQQEQF0EIEBYhARAOIQMCQCABDQAgA0UNCAtBG0EALQDokUsQF0EBIQJBDiEFDAULIABBCGpBlYDAAEEOEBMgACgCDCEBIAAoAgghAiAERQ0CDAELIABBEGpBlYDAAEEOEBMgACgCFCEBIAAoAhAhAgsgAiABQemEwABBCRAZIQNBAiACIAEQChpBAxAWGiADDQEMAwtBAiACIAEQChpBAxAWGiADIARyDQILQQAhAkEbQQAtAOiRSxAXQQ0hBSAAQeiBwABBDRATQQEhASAAKAIAIQNBASEEAkAgACgCBCIGQQhHDQAgAykAAELwfHxC1H1UIQQLQQogAyAGEAoaQRUQEhAOIQNBCxAWIQYgBA0AIAMNACAGRQ0DCyAFEBYaQQEhAQwCC0EAIQILQQAhAUEALQDokUsNAQtBBhAWGgJAAkACQEEEEBYNAEEHEBYaIABBNGoQCCAAKAI0RQ0DQQAoAsiOSyEDQQAoAsSOS0H/AEsNASADQf//AEsNASAAKAI8IQIgACgCOCEDDAILIABBNGoQCCAAKAI0RQ0CQQAoAsiOSyEDQQAoAsSOS0H/AEsNACADQf//AEsNACAAKAI8IQIgACgCOCEDQQcQFhpBBRAWGgwBC0EAIANBDGo2AsyOS0EcQQEQF0EaIAIQFwJAIAENAEEBQc6EwABBDBAKGgtBBxAWGiAAQTRqEAggACgCNEEBRw0BIAAoAjggACgCPBANDAELAkAgAUUNAEF6IQEDQCABRQ0BIAFB+ITAAGotAAAQFhogAUEBaiEBDAALCyADIAIQDQJAQQAoAsSOS0H/AEsNAEEAKALIjktB//8ATQ0BCxALCyAAQcAAaiQAC9EDAQd/IwBBwANrIgIkAEEAIAAQFRogAkEANgIIIAJBADYCoANBBkEAIAEgAkGgA2ogAkEIahADGkEBQaSFwAAgAigCCCIAQYCACEsiARshA0EAIAAgARsiBCEAAkADQAJAIAAiAQ0AIAQhACADIQUMAgsgAUF/aiIAIANqLQAAQSBHDQALIAMgAWohBSAEIAFrIQALIAMgBEGJhcAAQQgQGiEGIAJBDGpBAEGUA/wLACACIAA2ArwDIAIgBTYCuAMgAkEDNgK0AyACQZGFwAA2ArADIAJBDTYCrAMgAkGUhcAANgKoAyACQaADakEIaiEHQQAhBEEAIQUCQANAIAVBA0YNAUEBIAJBDGogBGogBEGQA0sbIQEgByAFQQN0aiIAKAIAIQMgACgCBCIAQQBBkAMgBGsiCCAIQZADSxsiCCAAIAhJGyIIIQACQANAIABFDQEgASADLQAAOgAAIABBf2ohACADQQFqIQMgAUEBaiEBDAALCyACIAggBGoiBDYCnAMgBUEBaiEFDAALC0HQjssAIAJBDGpBlAP8CgAAQQAgBjoA6JFLIAJBABAJIAIoAgAgAigCBEEBQQBBfxAAGkHoBxAEGiACQcADaiQAQQEL+AMBA38jAEEQayICJABBgIDAACEDQRUhBAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkAgAUH/AXFBf2oOHBkAAQIDBAUGBwgJCgsMDQ4PEBESExQVFhcYGBgZC0GVgMAAIQNBDiEEDBgLQaOAwAAhA0EvIQQMFwtB0oDAACEDQRAhBAwWC0HigMAAIQNBMSEEDBULQZOBwAAhA0ETIQQMFAtBpoHAACEDQRYhBAwTC0G8gcAAIQNBHiEEDBILQdqBwAAhA0EOIQQMEQtB6IHAACEDQQ0hBAwQC0H1gcAAIQNBHCEEDA8LQZGCwAAhA0EhIQQMDgtBsoLAACEDQQwhBAwNC0G+gsAAIQNBICEEDAwLQd6CwAAhA0EOIQQMCwtB7ILAACEDQRAhBAwKC0H8gsAAIQNBDiEEDAkLQYqDwAAhA0EjIQQMCAtBrYPAACEDQRAhBAwHC0G9g8AAIQNBISEEDAYLQd6DwAAhA0EcIQQMBQtB+oPAACEDQR4hBAwEC0GYhMAAIQNBFiEEDAMLQa6EwAAhA0ENIQQMAgtBu4TAACEDQRAhBAwBC0EBIQNBACEECyACQQhqIAMgBBATIAIoAgwhAyAAIAIoAgg2AgAgACADNgIEIAJBEGokAAuRAgEKf0EAIQECQEEAKALIjksiAkGAgANLDQBBACEBQQAoAsyOSyACayIDQQxJDQAgA0GAgAMgAmtLDQBBACEBIAJB0IXIAGoiBCADQXRqIgUQDCEGQQAoAsSOSyIDQZABSw0AIANBA3QhB0EAIQMCQAJAA0AgByADRg0BAkAgA0HEhcsAaigCACAGRw0AQQAhASACIANByIXLAGooAgAiCEkNBCACIAhrIglBDEgNACAIQcSFyABqIgovAAgiCCAJQXRqSw0AIAggBUcNACAKQQxqIAQgBRAURQ0DCyADQQhqIQMMAAsLIAAgBTYCCCAAIAY2AgRBASEBDAELIAogCikAAEIBfDcAAAsgACABNgIAC6wBAQF/IwBBEGsiAiABQQ9xQQh0IAFB8AFxQQR2cjsBDEEAIQECQANAIAFBAkYNASACQQ5qIAFqIAJBDGogAWotAABB4QBqOgAAIAFBAWohAQwACwtBACEBAkADQCABQQJGDQEgAUHdjssAaiACQQ5qIAFqLQAAOgAAIAFBAWohAQwACwsgAEEAQQAoAuCRSyIBIAFBkANLIgEbNgIEIABBAUHQjssAIAEbNgIAC7ABAQN/IwBBEGsiAyQAQQAhBAJAA0AgAiAEIgVGDQEgBUEBaiEEIAEgBWotAABFDQALIAMgADoACSADIAJBgAggAkGACEkbIgQ6AAogAyAEQQh2OgALIANBCWpBAxAQIAEgBBAQIAJBgQhJDQAgASACEAwhBEEAQQAoAsyOS0F8ajYCzI5LIAMgBEGfvvz4AXFBwICBggRyNgIMIANBDGpBBBAQCyADQRBqJAAgAiAFRwubAQEIfyMAQSBrIgAkACAAQQhqEBgCQCAAKAIMIgFFDQAgACgCCCECQQAhAwNAIANB/wFxQf8BRg0BIAAgAxAJIABBFGogACgCACIEIAAoAgQiBRAPIANBAWohAyAAKAIcIQYCQCAAKAIUIgdFDQAgACgCGA0BCyAEIAUgAiABIAZBfyAHGxAADQALQQBCADcCxI5LCyAAQSBqJAALngECA38BfiABQQdxIQJCACEFAkAgAUEISQ0AIAFBA3YhA0IAIQUgACEEA0AgBCkAACAFQh2JhUKV+Kn6l7fem55/fiEFIARBCGohBCADQX9qIgMNAAsLAkAgAkUNACAAIAFB+P///wdxaiEEA0AgBUIdiSAEMQAAhUKV+Kn6l7fem55/fiEFIARBAWohBCACQX9qIgINAAsLIAVCIIinC6MBAQN/IwBBEGsiAiQAAkBBACgCxI5LIgNBjwFLDQBBACgCzI5LIQQgA0EDdCIDIAA2AsSFSyADQQAoAsiOSyIANgLIhUtBACAANgLMjktBAEEAKALEjktBAWo2AsSOSyACQgE3AwAgAkEIEBAgAiABOwEMIAJBDGpBAhAQIAIgBCAAa0F0ajsBDiACQQ5qQQIQEEEAIAQ2AsiOSwsgAkEQaiQAC4IBAQN/IwBBEGsiACQAAkBBCRAWIgFFDQBBDBAWGkF9IQICQANAIAJFDQEgAkHOhMAAai0AABASIAJBAWohAgwACwsgAEEIakG7hMAAQRAQE0EAIQICQCAAKAIMQQhHDQAgACgCCCkAAEL/ybXuAVYhAgtBGSACEBcLIABBEGokACABC3wBAn8jAEEQayIDJABBACEEIANBADYCBCADQQA2AgggA0EANgIMAkAgASACIANBDGogA0EEaiADQQhqEAINACAAIAMoAgg2AgggAEEAIAMoAgQiBCAEQYCACEsiBBs2AgRBAUGkhcAAIAQbIQQLIAAgBDYCACADQRBqJAALeAEDf0EBQQAoAsyOSyICQcSFyABqIAJBgIADSxshAyABQQBBgIADIAJrIgQgBEGAgANLGyIEIAEgBEkbIgQhAQJAA0AgAUUNASADIAAtAAA6AAAgAUF/aiEBIABBAWohACADQQFqIQMMAAsLQQAgBCACajYCzI5LC2YBA38jAEEgayIBJAAgAUEIahAYAkAgASgCDEUNACABQf8BEAkgAUEUaiABKAIAIAEoAgQQD0EAKALkkUshAkEAIAEoAhxBACABKAIUGyIDNgLkkUsgAiADRg0AEAsLIAFBIGokAAtbAQV/IwBBEGsiASQAIAFBCGogABAHIAEoAgwhAiABKAIIIQMCQANAIAIiBEUNASAEQX9qIQIgAy0AACEFIANBAWohAyAFRQ0ACwsgACAEQQBHEBcgAUEQaiQAC1oBAX8jAEEQayIDJAAgA0EANgIIIANBADYCDCABIAIgA0EMaiADQQhqEAEaIABBACADKAIIIgIgAkGAgAhLIgIbNgIEIABBAUGkhcAAIAIbNgIAIANBEGokAAtJAQN/QQAhAwJAIAJFDQACQANAIAAtAAAiBCABLQAAIgVHDQEgAUEBaiEBIABBAWohACACQX9qIgINAAwCCwsgBCAFayEDCyADCzwBA39BACECAkADQCACIgNBIEYNASADQQRqIQIgA0GkhcgAaiIEKAIAIABHDQALIAQgATYCAAsgA0EgRwsvAQF/IwBBEGsiASQAIAFBCGogABAHIAAgASgCCCABKAIMEAohACABQRBqJAAgAAsnAQF/IwBBEGsiAiQAIAIgAToADyAAIAJBD2pBARAKGiACQRBqJAALLQEBfyAAQQBBACgCyI5LIgEgAUGAgANLIgEbNgIEIABBAUHEhcgAIAEbNgIACx8BAX9BACEEAkAgASADRw0AIAAgAiABEBRFIQQLIAQLHwEBf0EAIQQCQCABIANJDQAgAiAAIAMQFEUhBAsgBAsQAAJAIABBABAVRQ0AEAsLCxEAQaSFwABBACAAQYGACEkbCwoAIAAgARAGECILCAAgABAbECILCAAgABAkECILCAAgABAcECILCAAgABARECILBgAQJhAmCwYAECUQIgsEABAFCwIACwIACwurBQEAQYCAwAALoQVyZXNwb25zZQBjb2RlX2RldGFpbHN4ZHMAcm91dGVfbmFtZXhkcwByb3V0ZV9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlneGRzAGNsdXN0ZXJfbmFtZXhkcwBjbHVzdGVyX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWdkZXN0aW5hdGlvbgBhZGRyZXNzeGRzAGxpc3RlbmVyX2RpcmVjdGlvbmNvbm5lY3Rpb24AdGVybWluYXRpb25fZGV0YWlsc3Jlc3BvbnNlAGZsYWdzcmVzcG9uc2UAY29kZXJlc3BvbnNlAGhlYWRlcnMAZ3JwYy1zdGF0dXN1cHN0cmVhbQB0cmFuc3BvcnRfZmFpbHVyZV9yZWFzb25yZXF1ZXN0AGhvc3Rjb25uZWN0aW9uAHJlcXVlc3RlZF9zZXJ2ZXJfbmFtZXJlcXVlc3QAbWV0aG9kcmVxdWVzdAB1cmxfcGF0aHNvdXJjZQBhZGRyZXNzY29ubmVjdGlvbgB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGV1cHN0cmVhbQBhZGRyZXNzdXBzdHJlYW0AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRlcmVxdWVzdABoZWFkZXJzAGdycGMtdGltZW91dHVwc3RyZWFtAHJlcXVlc3RfYXR0ZW1wdF9jb3VudHVwc3RyZWFtAGxvY2FsX2FkZHJlc3NyZXNwb25zZQBzaXplcmVxdWVzdABkdXJhdGlvbhYXGHZpYV91cHN0cmVhbWRpcmVjdF9yZXNwb25zZWJsb2NrX2FsbA8QERITFHBsdWdpbl9yb290X2lkdGNwZmFpbHVyZXNhYS54ZHNjb3BlLnJvd3Mu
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
