# One job on three workers. DATA is a folder that holds job.yaml and its data:
#
#   export DATA=$PWD/exam RUN_AS=$(id -u):$(id -g) THETAGRID_NATS_TOKEN=$(openssl rand -hex 16)
#   docker compose -f deploy/compose.yaml up --build --exit-code-from coordinator
name: thetagrid

x-thetagrid: &thetagrid
  build: {context: .., dockerfile: deploy/Dockerfile}
  user: ${RUN_AS:?the uid:gid that may write in DATA}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["${DATA:?the folder that holds job.yaml}:/data"]
  tmpfs: [/tmp]
  environment:
    THETAGRID_NATS_TOKEN: ${THETAGRID_NATS_TOKEN:?any secret}

services:
  coordinator:
    <<: *thetagrid
    command: [coordinator, calibrate, --config, /data/job.yaml, --set, "nats.listen=0.0.0.0:4222", --set, "nats.workers=${WORKERS:-3}"]

  worker:
    <<: *thetagrid
    command: [worker, --nats-url, "nats://coordinator:4222", --allow, /data]
    restart: on-failure
    deploy: {replicas: "${WORKERS:-3}"}
