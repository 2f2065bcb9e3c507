//go:build unix

package deploy

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

// startKubernetes runs etcd and an API server on loopback, and points kubectl and helm at them.
func startKubernetes(t *testing.T) {
	folder, token := t.TempDir(), rand.Text()
	etcd, peer, api := "http://"+proctest.FreeAddress(t), "http://"+proctest.FreeAddress(t), proctest.FreeAddress(t)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(folder, "key"), string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	write(t, filepath.Join(folder, "tokens"), token+",tester,1,system:masters\n")
	t.Setenv("KUBECACHEDIR", folder)
	t.Setenv("KUBECONFIG", write(t, filepath.Join(folder, "config"), fmt.Sprintf(`{
		"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": "https://%s", "certificate-authority": "apiserver.crt"}}],
		"users": [{"name": "test", "user": {"token": %q}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "exams"}}]}`, api, token)))

	host, port, _ := strings.Cut(api, ":")
	proctest.Start(t, folder, tool(t, "etcd"), "--unsafe-no-fsync", "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	server := proctest.Start(t, folder, tool(t, "kube-apiserver"), "--etcd-servers", etcd, "--cert-dir", folder,
		"--bind-address", host, "--advertise-address", host, "--secure-port", port, "--endpoint-reconciler-type", "none",
		"--service-cluster-ip-range", "10.0.0.0/24", "--token-auth-file", "tokens", "--authorization-mode", "RBAC",
		"--service-account-issuer", "test", "--service-account-key-file", "key", "--service-account-signing-key-file", "key")
	if !server.Await("Serving securely") {
		t.Fatal(server.Output())
	}
	proctest.Eventually(t, "the API server is ready", func() bool {
		_, err := try(t, "", "kubectl", "get", "--raw", "/readyz")
		return err == nil
	})
}

func TestARestrictedClusterAcceptsTheChart(t *testing.T) {
	tool(t, "helm")
	startKubernetes(t)
	create := []string{"kubectl", "create", "--warnings-as-errors", "--validate=strict", "--filename", "-"}
	run(t, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "exams", "labels": {
		"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "restricted"}}}`, create...)
	// No controller runs, so this test does their part: the default account, and the pods.
	for _, account := range []string{"default", "nightly-thetagrid"} {
		run(t, "", "kubectl", "create", "serviceaccount", account)
	}
	admit := func(flags ...string) error {
		text, manifests := render(t, flags...)
		for _, m := range manifests {
			if spec := m.Spec.Template.Spec; !spec.IsZero() {
				pod, _ := yaml.Marshal(map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": m.Metadata, "spec": withClaims(t, spec, m.Kind)})
				text += "\n---\n" + string(pod)
			}
		}
		_, err := try(t, text, "kubectl", "apply", "--server-side", "--dry-run=server", "--warnings-as-errors", "--validate=strict", "--filename", "-")
		return err
	}
	for name, values := range map[string]string{
		"the defaults": "",
		"a schedule":   "coordinator.schedule=0 2 * * *,coordinator.timeZone=Europe/Vienna,coordinator.activeDeadlineSeconds=80000,data.existingClaim=exams,nats.existingSecret=token",
		"S3 and an outside NATS": "data.enabled=false,workers.allow={s3://exams},envFrom[0].secretRef.name=s3,env[0].name=AWS_REGION,env[0].value=x," +
			"nats.url=tls://nats:4222,nats.existingSecret=login,nats.files.secret=files,nats.files.credentials=user.creds,nats.files.ca=ca.crt",
	} {
		if err := admit("--set", values); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := admit("--set", "podSecurityContext.runAsUser=0"); err == nil || !strings.Contains(err.Error(), "violates PodSecurity") {
		t.Errorf("the server does not hold pods to the restricted level: %v", err)
	}

	token := func(verb string) string {
		run(t, "", "helm", verb, "real", "chart")
		return run(t, "", "kubectl", "get", "secret", "real-thetagrid-nats", "--output", "jsonpath={.data.token}")
	}
	if installed, upgraded := token("install"), token("upgrade"); installed == "" || installed != upgraded {
		t.Error("an upgrade changes the token")
	}
}

// withClaims adds the volume that a StatefulSet's controller would.
func withClaims(t *testing.T, spec yaml.Node, kind string) (pod map[string]any) {
	if err := spec.Decode(&pod); err != nil {
		t.Fatal(err)
	}
	if kind == "StatefulSet" {
		pod["volumes"] = append(pod["volumes"].([]any), map[string]any{"name": "store", "persistentVolumeClaim": map[string]string{"claimName": "store"}})
	}
	return pod
}
