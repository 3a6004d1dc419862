{{/*
The scope and the names that follow from it, as the command derives them. `name` and `id` leave out the
revision, which Prometheus cannot see. `installName` and `install` have it.
*/}}
{{- define "xdscope.scope" -}}
{{- $given := .Values.scope -}}
{{- $labels := default dict $given.labels -}}
{{- if and $given.gateway (or $labels $given.meshWide) -}}
  {{- fail "scope.gateway selects its pods by itself; leave out scope.labels and scope.meshWide" -}}
{{- end -}}
{{- if and $given.meshWide $given.namespace -}}
  {{- fail "scope.meshWide and scope.namespace contradict each other; keep one" -}}
{{- end -}}
{{- $namespace := ternary $given.rootNamespace (default .Release.Namespace $given.namespace) (not (empty $given.meshWide)) -}}
{{- $meshWide := and (eq $namespace $given.rootNamespace) (empty $given.gateway) -}}
{{- if and $meshWide (not $given.meshWide) (not $labels) -}}
  {{- fail (printf "%s is the root namespace, where config reaches every proxy in the mesh; set scope.meshWide=true if that is meant, or add scope.labels" $namespace) -}}
{{- end -}}

{{- $narrowing := list -}}
{{- range $key, $value := $labels -}}
  {{- $narrowing = append $narrowing (printf "%s=%s" $key $value) -}}
{{- end -}}
{{- with $given.gateway -}}
  {{- $narrowing = list (printf "Gateway/%s" .) -}}
{{- end -}}
{{- $base := ternary "mesh.wide" $namespace $meshWide -}}
{{- $hash := join "," $narrowing | sha256sum | trunc 8 -}}
{{- $name := ternary "xdscope" (printf "xdscope-%s" $hash) (empty $narrowing) -}}
{{- $id := ternary $base (printf "%s.%s" $base $hash) (empty $narrowing) -}}

{{- $installName := $name -}}
{{- $install := $id -}}
{{- with .Values.revision -}}
  {{- $installName = printf "%s-rev-%s" $name . -}}
  {{- $install = ternary (printf "%s.rev-%s" $base .) (printf "%s-rev-%s.%s" $base . $hash) (empty $narrowing) -}}
{{- end -}}
{{- $breadth := add (ternary 2 0 $meshWide) (ternary 1 0 (eq $install $base)) -}}

{{- dict "namespace" $namespace "meshWide" $meshWide "labels" $labels "gateway" $given.gateway
    "name" $name "id" $id "installName" $installName "install" $install "breadth" (toString $breadth) | toJson -}}
{{- end -}}

{{/* The same for Prometheus, which finds a gateway's pods by the label that Istio gives them. */}}
{{- define "xdscope.scrapedScope" -}}
{{- $scope := deepCopy .Values.scope -}}
{{- with $scope.gateway -}}
  {{- $_ := set $scope "labels" (dict "gateway.networking.k8s.io/gateway-name" .) -}}
  {{- $_ := set $scope "gateway" "" -}}
{{- end -}}
{{- include "xdscope.scope" (dict "Release" .Release "Values" (dict "scope" $scope)) -}}
{{- end -}}
