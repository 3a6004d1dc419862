{{/* Helpers return JSON, as a template can return only text. */}}

{{/* One of the JSON files that `xdscope chart` wrote. It takes the root context and the file's name. */}}
{{- define "xdscope.part" -}}
{{- (first .).Subcharts.parts.Files.Get (printf "%s.json" (last .)) -}}
{{- end -}}

{{/* Text as it must be written between the quotes of a JSON string. */}}
{{- define "xdscope.escaped" -}}
{{- toJson . | trimPrefix "\"" | trimSuffix "\"" -}}
{{- end -}}

{{/*
Prints a monitoring object with the namespace and labels of its values. It takes `object`, `values` and
`scope`, and `scoped` if the object is named after the scope.
*/}}
{{- define "xdscope.monitoringObject" -}}
{{- $metadata := .object.metadata -}}
{{- if .scoped -}}
  {{- $_ := set $metadata "name" (ternary .scope.name (printf "xdscope-%s" .scope.id) (empty .values.namespace)) -}}
{{- end -}}
{{- $_ := set $metadata "namespace" (default .scope.namespace .values.namespace) -}}
{{- range $key, $value := .values.labels -}}
  {{- $_ := set $metadata.labels $key $value -}}
{{- end -}}
{{- toYaml .object -}}
{{- end -}}
