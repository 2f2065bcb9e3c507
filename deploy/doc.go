// Package deploy holds the image, the Compose file and the Helm chart. Its tests
// need helm, kubectl, kube-apiserver, etcd and docker-compose, and skip without them.
package deploy
