{{- $scope := include "xdscope.scope" . | fromJson -}}
{{- $settings := include "xdscope.settings" . -}}
{{- $facts := include "xdscope.part" (list . "facts") | fromJson -}}
{{- $parts := include "xdscope.part" (list . "envoyfilter")
    | replace ":0:@INSTALL@" (printf ":%s:@INSTALL@" $scope.breadth)
    | replace "@INSTALL@" $scope.install
    | replace "@ID@" (default $scope.install .Values.installId)
    | fromJson -}}
{{- $chosen := get $parts.traffic (fromJson $settings).traffic -}}

{{- $url := default "" .Values.module.url -}}
{{- $sha256 := ternary $facts.imageDigest $facts.moduleSha256 (hasPrefix "oci://" $url) -}}
{{- if and (hasPrefix "oci://" $url) (contains "@" $url) (not (hasSuffix (printf "@sha256:%s" $sha256) $url)) -}}
  {{- fail (printf "module.url names another image than this chart's, whose digest is sha256:%s; use that, or a tag" $sha256) -}}
{{- end -}}

{{- /* The watcher comes first. The traffic filters carry the recorder, and are complete already. */ -}}
{{- $patches := $chosen.extensions -}}
{{- $watcher := (first $patches).patch.value.typed_config.config -}}
{{- $_ := set $watcher.configuration "value" $settings -}}
{{- if $url -}}
  {{- $_ := set $watcher.vm_config.code.remote.http_uri "uri" $url -}}
  {{- $_ := set $watcher.vm_config.code.remote "sha256" $sha256 -}}
{{- else -}}
  {{- $_ := set $watcher.vm_config "code" (dict "local" (dict "inline_bytes" (.Subcharts.parts.Files.Get "xdscope.wasm" | b64enc))) -}}
{{- end -}}
{{- $way := ternary "selector" "gateway" (empty $scope.gateway) -}}
{{- range $gate := index $parts.gates .Values.olderProxies $way -}}
  {{- range deepCopy (get $chosen.proxy $way) -}}
    {{- if $gate -}}
      {{- $_ := set .match "proxy" $gate -}}
    {{- end -}}
    {{- $patches = append $patches . -}}
  {{- end -}}
{{- end -}}
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata:
  name: {{ $scope.installName }}
  namespace: {{ quote $scope.namespace }}
  labels:
    app.kubernetes.io/name: xdscope
    {{- with .Values.revision }}
    istio.io/rev: {{ quote . }}
    {{- end }}
  {{- if not $url }}
  annotations: {{- toYaml $parts.inlineAnnotations | nindent 4 }}
  {{- end }}
spec:
  {{- with $scope.gateway }}
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: Gateway, name: {{ quote . }}}
  {{- end }}
  {{- with $scope.labels }}
  workloadSelector:
    labels: {{- toYaml . | nindent 6 }}
  {{- end }}
  priority: {{ $parts.priority }}
  configPatches: {{- toYaml $patches | nindent 4 }}
