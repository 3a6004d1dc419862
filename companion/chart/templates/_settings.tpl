{{/* The module's settings, spelled as the command spells them. */}}
{{- define "xdscope.settings" -}}
{{- $settings := deepCopy .Values.settings -}}
{{- range list "traffic" "inventory" -}}
  {{- if kindIs "bool" (get $settings .) -}}
    {{- $_ := set $settings . "off" -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $settings "failure_samples" (ternary "off" "on" (has (toString $settings.failure_samples) (list "off" "false"))) -}}
{{- if and .Values.scope.meshWide (empty $settings.traffic) -}}
  {{- fail "scope.meshWide has no default for settings.traffic, as counting costs every request in the mesh; set it to all, failures or off" -}}
{{- end -}}
{{- $_ := set $settings "traffic" (default "all" $settings.traffic) -}}
{{- $_ := set $settings "rotation_overdue_ratio" (float64 $settings.rotation_overdue_ratio) -}}

{{- $unit := regexFind "[a-z]+" $settings.poll_interval -}}
{{- $millis := mul (atoi (trimSuffix $unit $settings.poll_interval)) (get (dict "ms" 1 "s" 1000 "m" 60000) $unit) -}}
{{- if or (lt $millis 1000) (gt $millis 300000) -}}
  {{- fail (printf "settings.poll_interval cannot be %s; use a duration from 1s to 5m" $settings.poll_interval) -}}
{{- end -}}
{{- $staleAfter := int64 (include "xdscope.part" (list . "facts") | fromJson).staleAfterSeconds -}}
{{- if and .Values.rules.enabled (gt (mul $millis 3) (mul $staleAfter 1000)) -}}
  {{- fail (printf "settings.poll_interval is %s, so a healthy proxy would look stale to rules that allow %ds for three polls; lower it, or write the chart again with a longer --stale-after" $settings.poll_interval $staleAfter) -}}
{{- end -}}
{{- $_ := set $settings "poll_interval" (ternary (printf "%ds" (div $millis 1000)) (printf "%dms" $millis) (eq (mod $millis 1000) 0)) -}}
{{- toRawJson $settings -}}
{{- end -}}
