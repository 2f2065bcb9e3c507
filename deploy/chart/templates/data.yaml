{{- if and .Values.data.enabled (not .Values.data.existingClaim) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "thetagrid.name" . }}-data
  labels: {{- include "thetagrid.labels" (list . "data") | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: {{ toJson .Values.data.accessModes }}
  {{- with .Values.data.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .Values.data.size }}}
{{- end }}
