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
                  inline_bytes: AGFzbQEAAAABOgpgAABgAAF/YAF/AGABfwF/YAJ/fwBgAn9/AX9gA39/fwBgA39/fwF/YAR/f39/AX9gBX9/f39/AX8CugEGA2VudhVwcm94eV9zZXRfc2hhcmVkX2RhdGEACQNlbnYScHJveHlfZ2V0X3Byb3BlcnR5AAgDZW52FXByb3h5X2dldF9zaGFyZWRfZGF0YQAJA2Vudhtwcm94eV9zZXRfZWZmZWN0aXZlX2NvbnRleHQAAwNlbnYWcHJveHlfZ2V0X2J1ZmZlcl9ieXRlcwAJA2VudiJwcm94eV9zZXRfdGlja19wZXJpb2RfbWlsbGlzZWNvbmRzAAMDKCcCBAUEAgcABAUDBAQBBgIGBwgFBAECAwQDCAgDBQICAwMCAgAAAAAFAwEAEwYJAX8BQYCAwAALB54BCAZtZW1vcnkCABdwcm94eV9hYmlfdmVyc2lvbl8wXzJfMQAqD3Byb3h5X29uX2RlbGV0ZQAjDHByb3h5X29uX2xvZwAkGHByb3h5X29uX21lbW9yeV9hbGxvY2F0ZQAlF3Byb3h5X29uX25ld19jb25uZWN0aW9uACYNcHJveHlfb25fdGljawAnEXByb3h5X29uX3ZtX3N0YXJ0ACIK4iQnyQcCBn8BfiMAQeAAayIBJAAgAUHIAGpBARAHAkACQCABKAJIIgIgASgCTCIDQeCEwABBDBAfIgRFDQBBAC0AiKJLQQFxDQELIAIgA0HshMAAQQ8QHyEFQQBBACgC5J5LQQxqNgLonktBASACIAMQCxoCQAJAAkACQAJAAkACQAJAIAQNACAFDQECQBAaDQAgAUHAAGpBAhAHQQAhACABKAJEIQIgASgCQCEDDAQLQQEhA0EaQQEQHUEfIAAQHUEIEBwhAhASIQQCQCACDQAgBEUNBQtBG0EALQCIoksQHUEBIQNBDiEADAYLIAFBMGpBAhAHQQAhACABKAI0IQIgASgCMCEDIAVFDQIMAQsgAUE4akECEAcgASgCPCECIAEoAjghAwsgAyACQfuEwABBCRAfIQALQQIgAyACEAsaIAFBKGpBIBAHIAEgASgCKCABKAIsEA42AlRBICABQdQAakEEEAsaIAANAUEAIQMgBCAFckUNAQtBACECQQAtAIiiS0UNAgwDC0EAIQNBG0EALQCIoksQHSABQSBqQQoQB0EBIQIgASgCICEEQQEhBQJAIAEoAiQiAEEIRw0AIAQpAABC8Hx8QtR9VCEFC0EKIAQgABALGkEVEBRBDSEAEBIhBEELEBwhBiAFDQAgBA0AIAZFDQELIAAQHBpBASECC0EGEBwaAkBBBBAcDQBBBxAcGiABQRhqQRAQByABKQMYIQcgAUEAOgBcIAEgBzcCVCABQRBqIAFB1ABqEBECQAJAIAEoAhANAEEAIQQMAQsgAUEIaiABQdQAahARIAEoAgwhBSABKAIIIQQLIAEgBEEBIAQbIAVBACAEGxAOQf8BcUE9cDoAVEEeIAFB1ABqQQEQCxoLAkAgAg0AIAFB1ABqQQEQCSABKAJURQ0BIAEoAlghBCADEA9FDQBBAEIBIASthkEAKQPYnkuENwPYnktBHUEBEB0LIAFB1ABqQQAQCSABKAJURQ0AQQAoAuSeSyEEAkBBACgC4J5LQf8ASw0AIARB//8ASw0AIAEoAlwhBCABKAJYIQVBCkEFIAIbIQNBACECAkADQCADIAJGDQEgAkGEhcAAai0AABAcGiACQQFqIQIMAAsLIAUgBBAQAkBBACgC4J5LQf8ASw0AQQAoAuSeS0H//wBNDQILEAwMAQtBACAEQQxqNgLonktBHEEBEB1BGiADEB0CQCACDQBBAUHghMAAQQwQCxoLQQcQHBogAUHUAGpBABAJIAEoAlRBAUcNACABKAJYIAEoAlwQEAsgAUHgAGokAAuMBAEDfyMAQRBrIgIkAEGAgMAAIQNBFSEEAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAIAFB/wFxQX9qDiAaAAECAwQFBwgJCgsMDQ4PEBESExQVFhcYGRkZGRkZBhoLQZWAwAAhA0EOIQQMGQtBo4DAACEDQS8hBAwYC0HSgMAAIQNBECEEDBcLQeKAwAAhA0ExIQQMFgtBk4HAACEDQRMhBAwVC0GmgcAAIQNBFiEEDBQLQbyBwAAhA0ESIQQMEwtBzoHAACEDQR4hBAwSC0HsgcAAIQNBDiEEDBELQfqBwAAhA0ENIQQMEAtBh4LAACEDQRwhBAwPC0GjgsAAIQNBISEEDA4LQcSCwAAhA0EMIQQMDQtB0ILAACEDQSAhBAwMC0HwgsAAIQNBDiEEDAsLQf6CwAAhA0EQIQQMCgtBjoPAACEDQQ4hBAwJC0Gcg8AAIQNBIyEEDAgLQb+DwAAhA0EQIQQMBwtBz4PAACEDQSEhBAwGC0Hwg8AAIQNBHCEEDAULQYyEwAAhA0EeIQQMBAtBqoTAACEDQRYhBAwDC0HAhMAAIQNBDSEEDAILQc2EwAAhA0EQIQQMAQtBASEDQQAhBAsgAkEIaiADIAQQFSACKAIMIQMgACACKAIINgIAIAAgAzYCBCACQRBqJAALjwMBBH8jAEHAA2siAiQAQQAgABAYGiACQQA2AgggAkEANgKgA0EGQQAgASACQaADaiACQQhqEAQaQQFBuIXAACACKAIIIgBBgIAISyIBGyEDQQAgACABGyIEIQACQANAAkAgACIBDQAgBCEAIAMhBQwCCyABQX9qIgAgA2otAABBIEcNAAsgAyABaiEFIAQgAWshAAsgAyAEQZ+FwABBCBAgIQQgAkEMakEAQZQD/AsAIAIgADYCvAMgAiAFNgK4AyACQQM2ArQDIAJBp4XAADYCsAMgAkENNgKsAyACQaqFwAA2AqgDQQAhAUEAIQACQANAIAFBGEYNASACIAJBoANqIAFqIgNBCGooAgAgA0EMaigCAEEBIAJBDGogAGogAEGQA0sbQQBBkAMgAGsiAyADQZADSxsQFyAAaiIANgKcAyABQQhqIQEMAAsLQfCeywAgAkEMakGUA/wKAABBACAEOgCIoksgAkEAEA0gAigCACACKAIEQQFBAEF/EAAaQegHEAUaIAJBwANqJABBAQu/AgIJfwF+QQAhAgJAQQAoAuSeSyIDQYCAA0sNAEEAIQJBACgC6J5LIANrIgRBDEkNACAEQYCAAyADa0sNAEEAIQIgA0HklcgAaiIFIARBdGoiBhAOIQdBACgC4J5LIgRBkAFLDQAgBEEDdCEIQQAhAgJAA0AgCCACRg0BAkACQCACQdiVywBqKAIAIAdHDQACQCADIAJB3JXLAGooAgAiBE8NAEEAIQIMBQsgAyAEayIJQQxIDQAgBEHYlcgAaiIKLwAIIgQgCUF0aksNACAEIAZHDQAgCkEMaiAFIAYQFkUNAQsgAkEIaiECDAELCyAKKQAAIQtBACECAkAgAUUNACALQhBUQQApA9ieSyAHrYinckEBcQ0BCyAKIAtCAXw3AAAMAQsgACAGNgIIIAAgBzYCBEEBIQILIAAgAjYCAAvzAQEEfyMAQSBrIgEkAAJAQQAoAuSeS0H//3xqQYCAfUkNACABQQhqQf8BEA0gAUEUaiABKAIIIAEoAgwQE0EAKAKEokshAkEAIAEoAhxBACABKAIUGyIDNgKEoksgAiADRg0AEAwLAkAQGkUNAEGAcCECA0AgAkUNAQJAIAJBvJXIAGoiAygCACIERQ0AIAMgBEF/aiIENgIAIAQNACACQbiVyABqKAIAEAMNAEEAKALgnktB/wBLDQBBACgC5J5LQf//AEsNACABQRcQByABKAIERQ0AQQEQD0UNAEEBEAYLIAJBCGohAgwACwsgAUEgaiQAC7ABAQN/IwBBEGsiAyQAQQAhBAJAA0AgAiAEIgVGDQEgBUEBaiEEIAEgBWotAABFDQALIAMgADoACSADIAJBgAggAkGACEkbIgQ6AAogAyAEQQh2OgALIANBCWpBAxAZIAEgBBAZIAJBgQhJDQAgASACEA4hBEEAQQAoAuieS0F8ajYC6J5LIAMgBEGfvvz4AXFBwICBggRyNgIMIANBDGpBBBAZCyADQRBqJAAgAiAFRwu1AQEIfyMAQSBrIgAkAEEAIQECQEEAKALknksiAkH//3xqQYCAfUkNAEEBQdiVyAAgAkGAgANLGyEDA0AgAUH/AXFB/wFGDQEgAEEIaiABEA0gAEEUaiAAKAIIIgQgACgCDCIFEBMgAUEBaiEBIAAoAhwhBgJAIAAoAhQiB0UNACAAKAIYDQELIAQgBSADIAIgBkF/IAcbEAANAAtBAEIANwPgnktBAEIANwPYnksLIABBIGokAAuZAQEBfyMAQRBrIgIkACACIAFBD3FBCHQgAUHwAXFBBHZyOwEMQQAhAQJAA0AgAUECRg0BIAJBDmogAWogAkEMaiABai0AAEHhAGo6AAAgAUEBaiEBDAALCyACQQ5qQQJB/Z7LAEGDAxAXGiAAQQBBACgCgKJLIgEgAUGQA0siARs2AgQgAEEBQfCeywAgARs2AgAgAkEQaiQAC54BAgN/AX4gAUEHcSECQgAhBQJAIAFBCEkNACABQQN2IQNCACEFIAAhBANAIAQpAAAgBUIdiYVClfip+pe33puef34hBSAEQQhqIQQgA0F/aiIDDQALCwJAIAJFDQAgACABQfj///8HcWohBANAIAVCHYkgBDEAAIVClfip+pe33puef34hBSAEQQFqIQQgAkF/aiICDQALCyAFQiCIpwuUAQEBfyMAQSBrIgEkAAJAAkACQAJAIAANACABQRhqQQoQBwJAIAEoAhxBCEcNACABKAIYKQAAQo8DVg0DCyABQRBqQQsQB0EAIQAgASgCFA4CAwECCyABQQhqQRgQByABKAIMQQhHDQEgASgCCCkAAFAhAAwCCyABKAIQLQAAQTBHIQAMAQtBASEACyABQSBqJAAgAAujAQEDfyMAQRBrIgIkAAJAQQAoAuCeSyIDQY8BSw0AQQAoAuieSyEEIANBA3QiAyAANgLYlUsgA0EAKALknksiADYC3JVLQQAgADYC6J5LQQBBACgC4J5LQQFqNgLgnksgAkIBNwMAIAJBCBAZIAIgATsBDCACQQxqQQIQGSACIAQgAGtBdGo7AQ4gAkEOakECEBlBACAENgLknksLIAJBEGokAAuEAQEEfwJAAkAgAS0ACEUNAEEAIQIMAQsgASgCBCEDIAEoAgAhAkEAIQQCQANAIAMgBEYNAQJAIAIgBGotAABBL0YNACAEQQFqIQQMAQsLIAEgAyAEQQFqIgVrNgIEIAEgAiAFajYCAAwBCyABQQE6AAggAyEECyAAIAQ2AgQgACACNgIAC30BA38jAEEQayIAJAACQEEJEBwiAUUNAEEMEBwaQX0hAgJAA0AgAkUNASACQeCEwABqLQAAEBQgAkEBaiECDAALCyAAQQhqQRkQB0EAIQICQCAAKAIMQQhHDQAgACgCCCkAAEL/ybXuAVYhAgtBGSACEB0LIABBEGokACABC3wBAn8jAEEQayIDJABBACEEIANBADYCBCADQQA2AgggA0EANgIMAkAgASACIANBDGogA0EEaiADQQhqEAINACAAIAMoAgg2AgggAEEAIAMoAgQiBCAEQYCACEsiBBs2AgRBAUG4hcAAIAQbIQQLIAAgBDYCACADQRBqJAALWwEFfyMAQRBrIgEkACABQQhqIAAQByABKAIMIQIgASgCCCEDAkADQCACIgRFDQEgBEF/aiECIAMtAAAhBSADQQFqIQMgBUUNAAsLIAAgBEEARxAdIAFBEGokAAtaAQF/IwBBEGsiAyQAIANBADYCCCADQQA2AgwgASACIANBDGogA0EIahABGiAAQQAgAygCCCICIAJBgIAISyICGzYCBCAAQQFBuIXAACACGzYCACADQRBqJAALSQEDf0EAIQMCQCACRQ0AAkADQCAALQAAIgQgAS0AACIFRw0BIAFBAWohASAAQQFqIQAgAkF/aiICDQAMAgsLIAQgBWshAwsgAws+ACABIAMgASADSRsiASEDAkADQCADRQ0BIAIgAC0AADoAACADQX9qIQMgAEEBaiEAIAJBAWohAgwACwsgAQs8AQN/QQAhAgJAA0AgAiIDQSBGDQEgA0EEaiECIANBuJXIAGoiBCgCACAARw0ACyAEIAE2AgALIANBIEcLQgECf0EAKALonkshAkEAIAIgACABQQEgAkHYlcgAaiACQYCAA0sbQQBBgIADIAJrIgMgA0GAgANLGxAXajYC6J5LCzkBAn8jAEEQayIAJAAgAEEIakGOhcAAQQ4QFSAAKAIIIAAoAgxBnIXAAEEDECAhASAAQRBqJAAgAQs3AQF/AkAgAEH/AXFBA3QiASgCuIVIIABHDQAgAUG4hcgAakEANgIECwJAIABBABAYRQ0AEAwLCy8BAX8jAEEQayIBJAAgAUEIaiAAEAcgACABKAIIIAEoAgwQCyEAIAFBEGokACAACycBAX8jAEEQayICJAAgAiABOgAPIAAgAkEPakEBEAsaIAJBEGokAAsxAQF/AkAgAEH/AXFBA3QiASgCvIVIDQAgAUG4hcgAaiIBQQU2AgQgASAANgIAC0EACx8BAX9BACEEAkAgASADRw0AIAAgAiABEBZFIQQLIAQLHwEBf0EAIQQCQCABIANJDQAgAiAAIAMQFkUhBAsgBAsRAEG4hcAAQQAgAEGBgAhJGwsKACAAIAEQCBApCwgAIAAQGxApCwgAIAAQKBApCwgAIAAQIRApCwgAIAAQHhApCwgAIAAQChApCwYAQQAQBgsGABAsECwLBgAQKxApCwIACwIACwvBBQEAQYCAwAALtwVyZXNwb25zZQBjb2RlX2RldGFpbHN4ZHMAcm91dGVfbmFtZXhkcwByb3V0ZV9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlneGRzAGNsdXN0ZXJfbmFtZXhkcwBjbHVzdGVyX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWdkZXN0aW5hdGlvbgBhZGRyZXNzeGRzAGxpc3RlbmVyX2RpcmVjdGlvbnhkcwByb3V0ZV9tZXRhZGF0YWNvbm5lY3Rpb24AdGVybWluYXRpb25fZGV0YWlsc3Jlc3BvbnNlAGZsYWdzcmVzcG9uc2UAY29kZXJlc3BvbnNlAGhlYWRlcnMAZ3JwYy1zdGF0dXN1cHN0cmVhbQB0cmFuc3BvcnRfZmFpbHVyZV9yZWFzb25yZXF1ZXN0AGhvc3Rjb25uZWN0aW9uAHJlcXVlc3RlZF9zZXJ2ZXJfbmFtZXJlcXVlc3QAbWV0aG9kcmVxdWVzdAB1cmxfcGF0aHNvdXJjZQBhZGRyZXNzY29ubmVjdGlvbgB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGV1cHN0cmVhbQBhZGRyZXNzdXBzdHJlYW0AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRlcmVxdWVzdABoZWFkZXJzAGdycGMtdGltZW91dHVwc3RyZWFtAHJlcXVlc3RfYXR0ZW1wdF9jb3VudHVwc3RyZWFtAGxvY2FsX2FkZHJlc3NyZXNwb25zZQBzaXplcmVxdWVzdABkdXJhdGlvbhYXGHZpYV91cHN0cmVhbWRpcmVjdF9yZXNwb25zZWJsb2NrX2FsbAcDBQ0QDxESExRwbHVnaW5fcm9vdF9pZHRjcGZhaWx1cmVzYWEueGRzY29wZS5yb3dzLg==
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
                  inline_bytes: AGFzbQEAAAABOgpgAABgAAF/YAF/AGABfwF/YAJ/fwBgAn9/AX9gA39/fwBgA39/fwF/YAR/f39/AX9gBX9/f39/AX8CugEGA2VudhVwcm94eV9zZXRfc2hhcmVkX2RhdGEACQNlbnYScHJveHlfZ2V0X3Byb3BlcnR5AAgDZW52FXByb3h5X2dldF9zaGFyZWRfZGF0YQAJA2Vudhtwcm94eV9zZXRfZWZmZWN0aXZlX2NvbnRleHQAAwNlbnYWcHJveHlfZ2V0X2J1ZmZlcl9ieXRlcwAJA2VudiJwcm94eV9zZXRfdGlja19wZXJpb2RfbWlsbGlzZWNvbmRzAAMDKCcCBAUEAgcABAUDBAQBBgIGBwgFBAECAwQDCAgDBQICAwMCAgAAAAAFAwEAEwYJAX8BQYCAwAALB54BCAZtZW1vcnkCABdwcm94eV9hYmlfdmVyc2lvbl8wXzJfMQAqD3Byb3h5X29uX2RlbGV0ZQAjDHByb3h5X29uX2xvZwAkGHByb3h5X29uX21lbW9yeV9hbGxvY2F0ZQAlF3Byb3h5X29uX25ld19jb25uZWN0aW9uACYNcHJveHlfb25fdGljawAnEXByb3h5X29uX3ZtX3N0YXJ0ACIK4iQnyQcCBn8BfiMAQeAAayIBJAAgAUHIAGpBARAHAkACQCABKAJIIgIgASgCTCIDQeCEwABBDBAfIgRFDQBBAC0AiKJLQQFxDQELIAIgA0HshMAAQQ8QHyEFQQBBACgC5J5LQQxqNgLonktBASACIAMQCxoCQAJAAkACQAJAAkACQAJAIAQNACAFDQECQBAaDQAgAUHAAGpBAhAHQQAhACABKAJEIQIgASgCQCEDDAQLQQEhA0EaQQEQHUEfIAAQHUEIEBwhAhASIQQCQCACDQAgBEUNBQtBG0EALQCIoksQHUEBIQNBDiEADAYLIAFBMGpBAhAHQQAhACABKAI0IQIgASgCMCEDIAVFDQIMAQsgAUE4akECEAcgASgCPCECIAEoAjghAwsgAyACQfuEwABBCRAfIQALQQIgAyACEAsaIAFBKGpBIBAHIAEgASgCKCABKAIsEA42AlRBICABQdQAakEEEAsaIAANAUEAIQMgBCAFckUNAQtBACECQQAtAIiiS0UNAgwDC0EAIQNBG0EALQCIoksQHSABQSBqQQoQB0EBIQIgASgCICEEQQEhBQJAIAEoAiQiAEEIRw0AIAQpAABC8Hx8QtR9VCEFC0EKIAQgABALGkEVEBRBDSEAEBIhBEELEBwhBiAFDQAgBA0AIAZFDQELIAAQHBpBASECC0EGEBwaAkBBBBAcDQBBBxAcGiABQRhqQRAQByABKQMYIQcgAUEAOgBcIAEgBzcCVCABQRBqIAFB1ABqEBECQAJAIAEoAhANAEEAIQQMAQsgAUEIaiABQdQAahARIAEoAgwhBSABKAIIIQQLIAEgBEEBIAQbIAVBACAEGxAOQf8BcUE9cDoAVEEeIAFB1ABqQQEQCxoLAkAgAg0AIAFB1ABqQQEQCSABKAJURQ0BIAEoAlghBCADEA9FDQBBAEIBIASthkEAKQPYnkuENwPYnktBHUEBEB0LIAFB1ABqQQAQCSABKAJURQ0AQQAoAuSeSyEEAkBBACgC4J5LQf8ASw0AIARB//8ASw0AIAEoAlwhBCABKAJYIQVBCkEFIAIbIQNBACECAkADQCADIAJGDQEgAkGEhcAAai0AABAcGiACQQFqIQIMAAsLIAUgBBAQAkBBACgC4J5LQf8ASw0AQQAoAuSeS0H//wBNDQILEAwMAQtBACAEQQxqNgLonktBHEEBEB1BGiADEB0CQCACDQBBAUHghMAAQQwQCxoLQQcQHBogAUHUAGpBABAJIAEoAlRBAUcNACABKAJYIAEoAlwQEAsgAUHgAGokAAuMBAEDfyMAQRBrIgIkAEGAgMAAIQNBFSEEAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAAkACQAJAIAFB/wFxQX9qDiAaAAECAwQFBwgJCgsMDQ4PEBESExQVFhcYGRkZGRkZBhoLQZWAwAAhA0EOIQQMGQtBo4DAACEDQS8hBAwYC0HSgMAAIQNBECEEDBcLQeKAwAAhA0ExIQQMFgtBk4HAACEDQRMhBAwVC0GmgcAAIQNBFiEEDBQLQbyBwAAhA0ESIQQMEwtBzoHAACEDQR4hBAwSC0HsgcAAIQNBDiEEDBELQfqBwAAhA0ENIQQMEAtBh4LAACEDQRwhBAwPC0GjgsAAIQNBISEEDA4LQcSCwAAhA0EMIQQMDQtB0ILAACEDQSAhBAwMC0HwgsAAIQNBDiEEDAsLQf6CwAAhA0EQIQQMCgtBjoPAACEDQQ4hBAwJC0Gcg8AAIQNBIyEEDAgLQb+DwAAhA0EQIQQMBwtBz4PAACEDQSEhBAwGC0Hwg8AAIQNBHCEEDAULQYyEwAAhA0EeIQQMBAtBqoTAACEDQRYhBAwDC0HAhMAAIQNBDSEEDAILQc2EwAAhA0EQIQQMAQtBASEDQQAhBAsgAkEIaiADIAQQFSACKAIMIQMgACACKAIINgIAIAAgAzYCBCACQRBqJAALjwMBBH8jAEHAA2siAiQAQQAgABAYGiACQQA2AgggAkEANgKgA0EGQQAgASACQaADaiACQQhqEAQaQQFBuIXAACACKAIIIgBBgIAISyIBGyEDQQAgACABGyIEIQACQANAAkAgACIBDQAgBCEAIAMhBQwCCyABQX9qIgAgA2otAABBIEcNAAsgAyABaiEFIAQgAWshAAsgAyAEQZ+FwABBCBAgIQQgAkEMakEAQZQD/AsAIAIgADYCvAMgAiAFNgK4AyACQQM2ArQDIAJBp4XAADYCsAMgAkENNgKsAyACQaqFwAA2AqgDQQAhAUEAIQACQANAIAFBGEYNASACIAJBoANqIAFqIgNBCGooAgAgA0EMaigCAEEBIAJBDGogAGogAEGQA0sbQQBBkAMgAGsiAyADQZADSxsQFyAAaiIANgKcAyABQQhqIQEMAAsLQfCeywAgAkEMakGUA/wKAABBACAEOgCIoksgAkEAEA0gAigCACACKAIEQQFBAEF/EAAaQegHEAUaIAJBwANqJABBAQu/AgIJfwF+QQAhAgJAQQAoAuSeSyIDQYCAA0sNAEEAIQJBACgC6J5LIANrIgRBDEkNACAEQYCAAyADa0sNAEEAIQIgA0HklcgAaiIFIARBdGoiBhAOIQdBACgC4J5LIgRBkAFLDQAgBEEDdCEIQQAhAgJAA0AgCCACRg0BAkACQCACQdiVywBqKAIAIAdHDQACQCADIAJB3JXLAGooAgAiBE8NAEEAIQIMBQsgAyAEayIJQQxIDQAgBEHYlcgAaiIKLwAIIgQgCUF0aksNACAEIAZHDQAgCkEMaiAFIAYQFkUNAQsgAkEIaiECDAELCyAKKQAAIQtBACECAkAgAUUNACALQhBUQQApA9ieSyAHrYinckEBcQ0BCyAKIAtCAXw3AAAMAQsgACAGNgIIIAAgBzYCBEEBIQILIAAgAjYCAAvzAQEEfyMAQSBrIgEkAAJAQQAoAuSeS0H//3xqQYCAfUkNACABQQhqQf8BEA0gAUEUaiABKAIIIAEoAgwQE0EAKAKEokshAkEAIAEoAhxBACABKAIUGyIDNgKEoksgAiADRg0AEAwLAkAQGkUNAEGAcCECA0AgAkUNAQJAIAJBvJXIAGoiAygCACIERQ0AIAMgBEF/aiIENgIAIAQNACACQbiVyABqKAIAEAMNAEEAKALgnktB/wBLDQBBACgC5J5LQf//AEsNACABQRcQByABKAIERQ0AQQEQD0UNAEEBEAYLIAJBCGohAgwACwsgAUEgaiQAC7ABAQN/IwBBEGsiAyQAQQAhBAJAA0AgAiAEIgVGDQEgBUEBaiEEIAEgBWotAABFDQALIAMgADoACSADIAJBgAggAkGACEkbIgQ6AAogAyAEQQh2OgALIANBCWpBAxAZIAEgBBAZIAJBgQhJDQAgASACEA4hBEEAQQAoAuieS0F8ajYC6J5LIAMgBEGfvvz4AXFBwICBggRyNgIMIANBDGpBBBAZCyADQRBqJAAgAiAFRwu1AQEIfyMAQSBrIgAkAEEAIQECQEEAKALknksiAkH//3xqQYCAfUkNAEEBQdiVyAAgAkGAgANLGyEDA0AgAUH/AXFB/wFGDQEgAEEIaiABEA0gAEEUaiAAKAIIIgQgACgCDCIFEBMgAUEBaiEBIAAoAhwhBgJAIAAoAhQiB0UNACAAKAIYDQELIAQgBSADIAIgBkF/IAcbEAANAAtBAEIANwPgnktBAEIANwPYnksLIABBIGokAAuZAQEBfyMAQRBrIgIkACACIAFBD3FBCHQgAUHwAXFBBHZyOwEMQQAhAQJAA0AgAUECRg0BIAJBDmogAWogAkEMaiABai0AAEHhAGo6AAAgAUEBaiEBDAALCyACQQ5qQQJB/Z7LAEGDAxAXGiAAQQBBACgCgKJLIgEgAUGQA0siARs2AgQgAEEBQfCeywAgARs2AgAgAkEQaiQAC54BAgN/AX4gAUEHcSECQgAhBQJAIAFBCEkNACABQQN2IQNCACEFIAAhBANAIAQpAAAgBUIdiYVClfip+pe33puef34hBSAEQQhqIQQgA0F/aiIDDQALCwJAIAJFDQAgACABQfj///8HcWohBANAIAVCHYkgBDEAAIVClfip+pe33puef34hBSAEQQFqIQQgAkF/aiICDQALCyAFQiCIpwuUAQEBfyMAQSBrIgEkAAJAAkACQAJAIAANACABQRhqQQoQBwJAIAEoAhxBCEcNACABKAIYKQAAQo8DVg0DCyABQRBqQQsQB0EAIQAgASgCFA4CAwECCyABQQhqQRgQByABKAIMQQhHDQEgASgCCCkAAFAhAAwCCyABKAIQLQAAQTBHIQAMAQtBASEACyABQSBqJAAgAAujAQEDfyMAQRBrIgIkAAJAQQAoAuCeSyIDQY8BSw0AQQAoAuieSyEEIANBA3QiAyAANgLYlUsgA0EAKALknksiADYC3JVLQQAgADYC6J5LQQBBACgC4J5LQQFqNgLgnksgAkIBNwMAIAJBCBAZIAIgATsBDCACQQxqQQIQGSACIAQgAGtBdGo7AQ4gAkEOakECEBlBACAENgLknksLIAJBEGokAAuEAQEEfwJAAkAgAS0ACEUNAEEAIQIMAQsgASgCBCEDIAEoAgAhAkEAIQQCQANAIAMgBEYNAQJAIAIgBGotAABBL0YNACAEQQFqIQQMAQsLIAEgAyAEQQFqIgVrNgIEIAEgAiAFajYCAAwBCyABQQE6AAggAyEECyAAIAQ2AgQgACACNgIAC30BA38jAEEQayIAJAACQEEJEBwiAUUNAEEMEBwaQX0hAgJAA0AgAkUNASACQeCEwABqLQAAEBQgAkEBaiECDAALCyAAQQhqQRkQB0EAIQICQCAAKAIMQQhHDQAgACgCCCkAAEL/ybXuAVYhAgtBGSACEB0LIABBEGokACABC3wBAn8jAEEQayIDJABBACEEIANBADYCBCADQQA2AgggA0EANgIMAkAgASACIANBDGogA0EEaiADQQhqEAINACAAIAMoAgg2AgggAEEAIAMoAgQiBCAEQYCACEsiBBs2AgRBAUG4hcAAIAQbIQQLIAAgBDYCACADQRBqJAALWwEFfyMAQRBrIgEkACABQQhqIAAQByABKAIMIQIgASgCCCEDAkADQCACIgRFDQEgBEF/aiECIAMtAAAhBSADQQFqIQMgBUUNAAsLIAAgBEEARxAdIAFBEGokAAtaAQF/IwBBEGsiAyQAIANBADYCCCADQQA2AgwgASACIANBDGogA0EIahABGiAAQQAgAygCCCICIAJBgIAISyICGzYCBCAAQQFBuIXAACACGzYCACADQRBqJAALSQEDf0EAIQMCQCACRQ0AAkADQCAALQAAIgQgAS0AACIFRw0BIAFBAWohASAAQQFqIQAgAkF/aiICDQAMAgsLIAQgBWshAwsgAws+ACABIAMgASADSRsiASEDAkADQCADRQ0BIAIgAC0AADoAACADQX9qIQMgAEEBaiEAIAJBAWohAgwACwsgAQs8AQN/QQAhAgJAA0AgAiIDQSBGDQEgA0EEaiECIANBuJXIAGoiBCgCACAARw0ACyAEIAE2AgALIANBIEcLQgECf0EAKALonkshAkEAIAIgACABQQEgAkHYlcgAaiACQYCAA0sbQQBBgIADIAJrIgMgA0GAgANLGxAXajYC6J5LCzkBAn8jAEEQayIAJAAgAEEIakGOhcAAQQ4QFSAAKAIIIAAoAgxBnIXAAEEDECAhASAAQRBqJAAgAQs3AQF/AkAgAEH/AXFBA3QiASgCuIVIIABHDQAgAUG4hcgAakEANgIECwJAIABBABAYRQ0AEAwLCy8BAX8jAEEQayIBJAAgAUEIaiAAEAcgACABKAIIIAEoAgwQCyEAIAFBEGokACAACycBAX8jAEEQayICJAAgAiABOgAPIAAgAkEPakEBEAsaIAJBEGokAAsxAQF/AkAgAEH/AXFBA3QiASgCvIVIDQAgAUG4hcgAaiIBQQU2AgQgASAANgIAC0EACx8BAX9BACEEAkAgASADRw0AIAAgAiABEBZFIQQLIAQLHwEBf0EAIQQCQCABIANJDQAgAiAAIAMQFkUhBAsgBAsRAEG4hcAAQQAgAEGBgAhJGwsKACAAIAEQCBApCwgAIAAQGxApCwgAIAAQKBApCwgAIAAQIRApCwgAIAAQHhApCwgAIAAQChApCwYAQQAQBgsGABAsECwLBgAQKxApCwIACwIACwvBBQEAQYCAwAALtwVyZXNwb25zZQBjb2RlX2RldGFpbHN4ZHMAcm91dGVfbmFtZXhkcwByb3V0ZV9tZXRhZGF0YQBmaWx0ZXJfbWV0YWRhdGEAaXN0aW8AY29uZmlneGRzAGNsdXN0ZXJfbmFtZXhkcwBjbHVzdGVyX21ldGFkYXRhAGZpbHRlcl9tZXRhZGF0YQBpc3RpbwBjb25maWdkZXN0aW5hdGlvbgBhZGRyZXNzeGRzAGxpc3RlbmVyX2RpcmVjdGlvbnhkcwByb3V0ZV9tZXRhZGF0YWNvbm5lY3Rpb24AdGVybWluYXRpb25fZGV0YWlsc3Jlc3BvbnNlAGZsYWdzcmVzcG9uc2UAY29kZXJlc3BvbnNlAGhlYWRlcnMAZ3JwYy1zdGF0dXN1cHN0cmVhbQB0cmFuc3BvcnRfZmFpbHVyZV9yZWFzb25yZXF1ZXN0AGhvc3Rjb25uZWN0aW9uAHJlcXVlc3RlZF9zZXJ2ZXJfbmFtZXJlcXVlc3QAbWV0aG9kcmVxdWVzdAB1cmxfcGF0aHNvdXJjZQBhZGRyZXNzY29ubmVjdGlvbgB1cmlfc2FuX3BlZXJfY2VydGlmaWNhdGV1cHN0cmVhbQBhZGRyZXNzdXBzdHJlYW0AdXJpX3Nhbl9wZWVyX2NlcnRpZmljYXRlcmVxdWVzdABoZWFkZXJzAGdycGMtdGltZW91dHVwc3RyZWFtAHJlcXVlc3RfYXR0ZW1wdF9jb3VudHVwc3RyZWFtAGxvY2FsX2FkZHJlc3NyZXNwb25zZQBzaXplcmVxdWVzdABkdXJhdGlvbhYXGHZpYV91cHN0cmVhbWRpcmVjdF9yZXNwb25zZWJsb2NrX2FsbAcDBQ0QDxESExRwbHVnaW5fcm9vdF9pZHRjcGZhaWx1cmVzYWEueGRzY29wZS5yb3dzLg==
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
