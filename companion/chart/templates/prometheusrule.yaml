{{- if .Values.rules.enabled -}}
{{- $scope := include "xdscope.scrapedScope" . | fromJson -}}
{{- $facts := include "xdscope.part" (list . "facts") | fromJson -}}

{{- /* The series that show a proxy in the scope, with xdscope or without. */ -}}
{{- $inNamespace := ternary "" (printf ", %s=%q" $facts.namespaceLabel $scope.namespace) $scope.meshWide -}}
{{- $job := ternary `job=~"xdscope/.*"` (printf `job="xdscope/%s"` $scope.id) (empty $scope.labels) -}}
{{- $witnesses := printf "up{%s%s} > 0" $job $inNamespace -}}
{{- $matchers := $inNamespace -}}
{{- $seriesCarryLabels := true -}}
{{- range $key, $value := $scope.labels -}}
  {{- $label := regexReplaceAll "[^A-Za-z0-9]" $key "_" -}}
  {{- $matchers = printf "%s, %s=%q" $matchers $label $value -}}
  {{- if or (empty $value) (regexMatch "(?i)^([0-9].*|inf|nan|without)$" $label) -}}
    {{- $seriesCarryLabels = false -}}
  {{- end -}}
{{- end -}}
{{- if $seriesCarryLabels -}}
  {{- $alone := trimPrefix ", " $matchers -}}
  {{- $witnesses = printf `%s or envoy_server_live{%s} > 0 or envoy_server_uptime{%s} > 0 or istio_build{component="proxy"%s} > 0` $witnesses $alone $alone $matchers -}}
{{- end -}}

{{- $scoped := not (empty .Values.rules.scoped) -}}
{{- $object := include "xdscope.part" (list . (ternary "rules" "rules-unscoped" $scoped))
    | replace "@WITNESSES@" (include "xdscope.escaped" $witnesses)
    | replace "@RUNBOOK@" (include "xdscope.escaped" .Values.rules.runbookUrl)
    | fromJson -}}
{{- if not .Values.rules.runbookUrl -}}
  {{- range $object.spec.groups -}}
    {{- range .rules -}}
      {{- with .annotations -}}{{- $_ := unset . "runbook_url" -}}{{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{ include "xdscope.monitoringObject" (dict "object" $object "values" .Values.rules "scope" $scope "scoped" $scoped) }}
{{- end }}
