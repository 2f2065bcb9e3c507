# Built from deploy/Dockerfile, and pushed where the cluster can pull it.
image:
  repository: thetagrid
  tag: latest
  pullPolicy: IfNotPresent
  pullSecrets: []

# The job file, as text: --set-file job=job.yaml. Its paths start with /data or s3://.
job: |
  data:
    files: [/data/responses]
    id: id
  model:
    default: 2pl
  output: /data/results

# The volume that the coordinator and all workers see as /data.
data:
  enabled: true # false if all paths are on S3
  existingClaim: ""
  # Without an existing claim, one is made. It outlives the release.
  size: 20Gi
  storageClass: ""
  accessModes: [ReadWriteMany]

coordinator:
  command: calibrate
  # A cron schedule, such as "0 2 * * *". Without one, the job runs once at each install or upgrade.
  schedule: ""
  timeZone: ""
  # Retries after exit code 1 or a crash. Each resumes from the last checkpoint.
  backoffLimit: 6
  # The longest that a run may take, with its retries; 0 for no limit. A schedule skips its runs while one is going on.
  activeDeadlineSeconds: 0
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {cpu: "2", memory: 2Gi}
  nodeSelector: {}
  tolerations: []
  affinity: {}

workers:
  replicas: 2
  # What workers may read and write: folders and s3://bucket/prefix.
  allow: [/data]
  # Threads and the memory for shards follow the limits.
  resources:
    requests: {cpu: "2", memory: 2Gi}
    limits: {cpu: "2", memory: 2Gi}
  nodeSelector: {}
  tolerations: []
  affinity: {}

nats:
  # An existing NATS with JetStream. Without one, the chart brings its own.
  url: ""
  # A Secret with the key `token`, or for an existing NATS `user` and `password`.
  # Without one, the chart's own NATS gets a random token.
  existingSecret: ""
  # For an existing NATS: a Secret of files, and which of its keys holds what.
  files:
    secret: ""
    credentials: ""
    ca: ""
    cert: ""
    key: ""
  # For the chart's own NATS.
  image: nats:2.15-alpine
  storage: {size: 2Gi, storageClass: ""}
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {cpu: "2", memory: 1Gi}

# For the coordinator and the workers. S3 keys go in a Secret of AWS_ variables:
# envFrom: [{secretRef: {name: s3}}]
env: []
envFrom: []

serviceAccount:
  annotations: {} # such as the role that gives access to S3

podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "9090"

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
