{{- define "thetagrid.job" -}}
{{- $own := list . .Values.coordinator -}}
backoffLimit: {{ .Values.coordinator.backoffLimit }}
{{- with .Values.coordinator.activeDeadlineSeconds }}
activeDeadlineSeconds: {{ int . }}
{{- end }}
podFailurePolicy:
  rules:
    # Not converged, and a wrong job or data: another try would end the same way.
    - action: FailJob
      onExitCodes: {containerName: coordinator, operator: In, values: [3, 4]}
    # An eviction does not use up a try.
    - action: Ignore
      onPodConditions: [{type: DisruptionTarget, status: "True"}]
template:
  metadata:
    labels: {{- include "thetagrid.labels" (list . "coordinator") | nindent 6 }}
    annotations: {{ toJson .Values.podAnnotations }}
  spec:
    restartPolicy: Never
    {{- include "thetagrid.pod" $own | nindent 4 }}
    containers:
      - name: coordinator
        command: [coordinator, {{ quote .Values.coordinator.command }}, --config, /etc/thetagrid/job.yaml]
        {{- include "thetagrid.container" $own | nindent 8 }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "thetagrid.name" . }}-job
  labels: {{- include "thetagrid.labels" (list . "coordinator") | nindent 4 }}
data:
  job.yaml: {{ kindIs "string" .Values.job | ternary .Values.job (toYaml .Values.job) | toJson }}
---
apiVersion: batch/v1
{{- if .Values.coordinator.schedule }}
kind: CronJob
metadata:
  name: {{ include "thetagrid.name" . }}
  labels: {{- include "thetagrid.labels" (list . "coordinator") | nindent 4 }}
spec:
  schedule: {{ quote .Values.coordinator.schedule }}
  {{- with .Values.coordinator.timeZone }}
  timeZone: {{ quote . }}
  {{- end }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec: {{- include "thetagrid.job" . | nindent 6 }}
{{- else }}
kind: Job
metadata:
  # A Job cannot be changed, so each revision has its own.
  name: {{ include "thetagrid.name" . }}-{{ .Release.Revision }}
  labels: {{- include "thetagrid.labels" (list . "coordinator") | nindent 4 }}
spec: {{- include "thetagrid.job" . | nindent 2 }}
{{- end }}
