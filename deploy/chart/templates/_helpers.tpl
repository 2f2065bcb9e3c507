{{/* Short enough for the 52 characters of a CronJob's name, and a StatefulSet's. */}}
{{- define "thetagrid.name" -}}
{{- ternary .Release.Name (printf "%s-thetagrid" .Release.Name) (contains "thetagrid" .Release.Name) | trunc 44 | trimSuffix "-" -}}
{{- end }}

{{/* Takes (list $ component). */}}
{{- define "thetagrid.labels" -}}
app.kubernetes.io/name: thetagrid
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "thetagrid.natsSecret" -}}
{{- .Values.nats.existingSecret | default (printf "%s-nats" (include "thetagrid.name" .)) -}}
{{- end }}

{{- define "thetagrid.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* What the pods of coordinator and workers share. Takes (list $ their-values). */}}
{{- define "thetagrid.pod" -}}
{{- $ := first . -}}
serviceAccountName: {{ include "thetagrid.name" $ }}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext: {{- toYaml $.Values.podSecurityContext | nindent 2 }}
imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
{{ pick (last .) "nodeSelector" "tolerations" "affinity" | toYaml }}
volumes:
  - {name: tmp, emptyDir: {}}
  {{- if hasKey (last .) "command" }}
  - {name: job, configMap: {name: {{ include "thetagrid.name" $ }}-job}}
  {{- end }}
  {{- if $.Values.data.enabled }}
  - name: data
    persistentVolumeClaim:
      claimName: {{ $.Values.data.existingClaim | default (printf "%s-data" (include "thetagrid.name" $)) | quote }}
  {{- end }}
  {{- with $.Values.nats.files.secret }}
  - {name: nats, secret: {secretName: {{ quote . }}, defaultMode: 0440}}
  {{- end }}
{{- end }}

{{/* What their containers share. Takes the same. */}}
{{- define "thetagrid.container" -}}
{{- $ := first . -}}
{{- $nats := $.Values.nats -}}
image: "{{ $.Values.image.repository }}:{{ $.Values.image.tag }}"
imagePullPolicy: {{ $.Values.image.pullPolicy }}
{{ include "thetagrid.containerSecurity" $ }}
resources: {{- toYaml (last .).resources | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
ports:
  - {name: monitor, containerPort: 9090}
envFrom: {{ toJson $.Values.envFrom }}
env:
  - {name: THETAGRID_LOG_FORMAT, value: json}
  - {name: THETAGRID_MONITOR_LISTEN, value: ":9090"}
  - name: THETAGRID_NATS_URL
    value: {{ $nats.url | default (printf "nats://%s-nats:4222" (include "thetagrid.name" $)) | quote }}
  {{- if hasKey (last .) "command" }}
  - {name: THETAGRID_NATS_WORKERS, value: {{ max 1 $.Values.workers.replicas | quote }}}
  {{- end }}
  {{- if or $nats.existingSecret (not $nats.url) }}
  {{- range ternary (list "token") (list "token" "user" "password") (empty $nats.url) }}
  - name: THETAGRID_NATS_{{ upper . }}
    valueFrom:
      secretKeyRef: {name: {{ include "thetagrid.natsSecret" $ | quote }}, key: {{ . }}, optional: {{ not (empty $nats.url) }}}
  {{- end }}
  {{- end }}
  {{- range $setting, $key := omit $nats.files "secret" }}
  {{- if $key }}
  - {name: THETAGRID_NATS_{{ upper $setting }}, value: {{ printf "/etc/nats/%s" $key | quote }}}
  {{- end }}
  {{- end }}
  {{- with $.Values.env }}{{ toYaml . | nindent 2 }}{{ end }}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  {{- if hasKey (last .) "command" }}
  - {name: job, mountPath: /etc/thetagrid, readOnly: true}
  {{- end }}
  {{- if $.Values.data.enabled }}
  - {name: data, mountPath: /data}
  {{- end }}
  {{- if $nats.files.secret }}
  - {name: nats, mountPath: /etc/nats, readOnly: true}
  {{- end }}
{{- /* Other commands serve no monitor, and a probe would kill them. */}}
{{- if has ((last .).command | default "worker") (list "worker" "calibrate" "score") }}
livenessProbe:
  httpGet: {path: /healthz, port: monitor}
  periodSeconds: 15
  timeoutSeconds: 10
  failureThreshold: 8
readinessProbe:
  httpGet: {path: /readyz, port: monitor}
  timeoutSeconds: 5
{{- end }}
{{- end }}
