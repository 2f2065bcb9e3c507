apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "thetagrid.name" . }}
  labels: {{- include "thetagrid.labels" (list . "account") | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
