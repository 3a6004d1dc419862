{{- if .Values.podMonitor.enabled -}}
{{- $scope := include "xdscope.scrapedScope" . | fromJson -}}
{{- $object := include "xdscope.part" (list . "podmonitor") | replace "xdscope/all" (printf "xdscope/%s" $scope.id) | fromJson -}}
{{- if not $scope.meshWide -}}
  {{- $_ := set $object.spec "namespaceSelector" (dict "matchNames" (list $scope.namespace)) -}}
{{- end -}}
{{- with $scope.labels -}}
  {{- $_ := set $object.spec "selector" (dict "matchLabels" .) -}}
{{- end -}}
{{ include "xdscope.monitoringObject" (dict "object" $object "values" .Values.podMonitor "scope" $scope "scoped" true) }}
{{- end }}
