{{/*
Gives the rules of the group rdma-settings the site's values. Takes root and group, and changes the
group in place. The names of the thresholds are those of its records.
*/}}
{{- define "rdma.applySettings" -}}
{{- $values := .root.Values.prometheusRule }}
{{- $group := .group }}
{{- $byName := dict }}
{{- $byType := dict }}
{{- range $rule := $group.rules }}
{{- if hasPrefix "rdma:threshold:" $rule.record }}
{{- $_ := set $byName (trimPrefix "rdma:threshold:" $rule.record) $rule }}
{{- else if regexMatch "^rdma:.*_threshold:rate$" $rule.record }}
{{- $_ := set $byType (printf "%s.%s" $rule.record $rule.labels.type) $rule }}
{{- else if and (eq $rule.record "rdma:runbook_base:info") $values.runbookBase }}
{{- $_ := set $rule.labels "url" (printf "%s/" (trimSuffix "/" $values.runbookBase)) }}
{{- end }}
{{- end }}

{{- range $name, $value := $values.thresholds }}
{{- if kindIs "map" $value }}
{{- /* The schema has checked this name and its types. A type without a default gets a new rule. */}}
{{- $record := printf "rdma:%s:rate" $name }}
{{- range $type, $limit := $value }}
{{- $rule := get $byType (printf "%s.%s" $record $type) }}
{{- if not $rule }}
{{- $rule = dict "record" $record "labels" (dict "type" $type) }}
{{- $_ := set $group "rules" (append $group.rules $rule) }}
{{- end }}
{{- $_ := set $rule "expr" (printf "vector(%v)" $limit) }}
{{- end }}
{{- else if hasKey $byName $name }}
{{- $_ := set (get $byName $name) "expr" (printf "vector(%v)" $value) }}
{{- else }}
{{- $known := concat (keys $byName) (list "error_threshold" "loss_threshold") | sortAlpha | join ", " }}
{{- fail (printf "prometheusRule.thresholds: no threshold is named %s. There are: %s" $name $known) }}
{{- end }}
{{- end }}
{{- end }}

{{/* The groups of rules, as YAML, with the site's values applied. */}}
{{- define "rdma.ruleGroups" -}}
{{- $values := .Values.prometheusRule }}
{{- $disabled := $values.disabled | default list }}
{{- $unknown := $disabled }}
{{- $groups := list }}
{{- range $file := list "files/recording.yml" "files/alerts.yml" }}
{{- range $group := ($.Files.Get $file | required (printf "%s is missing" $file) | fromYaml).groups }}
{{- if eq $group.name "rdma-settings" }}
{{- include "rdma.applySettings" (dict "root" $ "group" $group) }}
{{- end }}
{{- $rules := list }}
{{- range $rule := $group.rules }}
{{- /* A record with an alert's name as a label makes other alerts yield to it, so it goes too. */}}
{{- if or (has $rule.alert $disabled) (has (dig "labels" "alertname" "" $rule) $disabled) }}
{{- $unknown = without $unknown $rule.alert }}
{{- else }}
{{- if and $rule.alert $values.alertLabels }}
{{- $_ := set $rule "labels" (merge (dict) $rule.labels $values.alertLabels) }}
{{- end }}
{{- if eq (toString $values.keepFiring) "false" }}
{{- $_ := unset $rule "keep_firing_for" }}
{{- end }}
{{- $rules = append $rules $rule }}
{{- end }}
{{- end }}
{{- $needsInfiniBand := or (hasPrefix "rdma-fabric" $group.name) (eq $group.name "rdma-subnet-managers") }}
{{- if or (include "rdma.hasInfiniBand" $) (not $needsInfiniBand) }}
{{- $groups = append $groups (set $group "rules" $rules) }}
{{- end }}
{{- end }}
{{- end }}
{{- with $unknown }}
{{- fail (printf "prometheusRule.disabled: no alert is named %s" (join ", " .)) }}
{{- end }}
{{- toYaml $groups }}
{{- end }}
