{{- if .Values.dashboard.enabled -}}
{{- $scope := include "xdscope.scope" . | fromJson -}}
{{- $object := include "xdscope.part" (list . "dashboard") | fromJson -}}
{{ include "xdscope.monitoringObject" (dict "object" $object "values" .Values.dashboard "scope" $scope) }}
{{- end }}
