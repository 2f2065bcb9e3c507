apiVersion: v2
name: thetagrid
description: A batch calibrator for item response theory, with its workers and NATS
type: application
version: 0.1.0
appVersion: "0.1.0"
# The Job needs podFailurePolicy.
kubeVersion: ">=1.26.0-0"
