{{- if .Values.alertmanagerConfig.enabled -}}
{{- $scope := include "xdscope.scope" . | fromJson -}}
{{- $object := include "xdscope.part" (list . "alertmanagerconfig") | fromJson -}}
{{- with .Values.alertmanagerConfig.receiver -}}
  {{- $route := include "xdscope.part" (list $ "alertmanager-route") | fromJson -}}
  {{- $_ := set $route "receiver" (required "alertmanagerConfig.receiver has no name; add one" .name) -}}
  {{- $_ := set $object.spec "route" $route -}}
  {{- $_ := set $object.spec "receivers" (list .) -}}
{{- end -}}
{{ include "xdscope.monitoringObject" (dict "object" $object "values" .Values.alertmanagerConfig "scope" $scope) }}
{{- end }}
