{{- $own := list . .Values.workers -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "thetagrid.name" . }}-worker
  labels: {{- include "thetagrid.labels" (list . "worker") | nindent 4 }}
spec:
  replicas: {{ .Values.workers.replicas }}
  selector:
    matchLabels: {{- include "thetagrid.labels" (list . "worker") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "thetagrid.labels" (list . "worker") | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "thetagrid.pod" $own | nindent 6 }}
      containers:
        - name: worker
          command:
            - worker
            {{- range .Values.workers.allow }}
            - --allow
            - {{ quote . }}
            {{- end }}
          {{- include "thetagrid.container" $own | nindent 10 }}
