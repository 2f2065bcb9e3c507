{{- if not .Values.nats.url -}}
{{- $name := printf "%s-nats" (include "thetagrid.name" .) -}}
{{- $labels := include "thetagrid.labels" (list . "nats") -}}
{{- if not .Values.nats.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
data:
  # An upgrade keeps the token.
  token: {{ dig "data" "token" (randAlphaNum 40 | b64enc) (lookup "v1" "Secret" .Release.Namespace $name) | quote }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
data:
  nats.conf: |
    listen: "0.0.0.0:4222"
    http: "0.0.0.0:8222"
    jetstream { store_dir: "/var/lib/nats" }
    authorization { token: $QUOTED_TOKEN }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: nats, port: 4222}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      volumes:
        - {name: config, configMap: {name: {{ $name }}}}
      containers:
        - name: nats-server
          image: {{ quote .Values.nats.image }}
          args: [--config, /etc/nats-config/nats.conf]
          {{- include "thetagrid.containerSecurity" . | nindent 10 }}
          resources: {{- toYaml .Values.nats.resources | nindent 12 }}
          env:
            - name: TOKEN
              valueFrom:
                secretKeyRef: {name: {{ include "thetagrid.natsSecret" . | quote }}, key: token}
            # NATS parses a variable's value, and would take 12ab for a number.
            - {name: QUOTED_TOKEN, value: "'$(TOKEN)'"}
          ports:
            - {name: nats, containerPort: 4222}
            - {name: monitor, containerPort: 8222}
          volumeMounts:
            - {name: config, mountPath: /etc/nats-config, readOnly: true}
            - {name: store, mountPath: /var/lib/nats}
          livenessProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 8
          readinessProbe:
            httpGet: {path: "/healthz?js-server-only=true", port: monitor}
            periodSeconds: 2
            timeoutSeconds: 5
  volumeClaimTemplates:
    - metadata: {name: store}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.nats.storage.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.nats.storage.size }}}
{{- end }}
