//go:build unix

package deploy

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

type pod struct {
	Containers []container
	Volumes    []struct {
		Name      string
		ConfigMap struct{ Name string } `yaml:"configMap"`
	}
}

type container struct {
	Name          string
	Command, Args []string
	Env           []struct {
		Name, Value string
		ValueFrom   struct {
			Secret struct{ Name, Key string } `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
}

type probe struct {
	Get struct{ Path string } `yaml:"httpGet"`
}

// A node runs rendered pods as local processes. It changes only places: mount
// paths become folders, and the pods' addresses become ports on loopback.
type node struct {
	t          *testing.T
	manifests  []manifest
	data, nats string
}

func (n node) find(kind, name string) manifest {
	at := slices.IndexFunc(n.manifests, func(m manifest) bool { return m.Kind == kind && (name == "" || m.Metadata.Name == name) })
	if at < 0 {
		n.t.Fatalf("the chart has no %s %s", kind, name)
	}
	return n.manifests[at]
}

// start returns a pod's process, and the URLs of its probes.
func (n node) start(m manifest) (*proctest.Process, []string) {
	var p pod
	if err := m.Spec.Template.Spec.Decode(&p); err != nil {
		n.t.Fatal(err)
	}
	c, monitor := p.Containers[0], proctest.FreeAddress(n.t)
	places := []string{n.find("Service", "").Metadata.Name + ":4222", n.nats, "0.0.0.0:4222", n.nats, "0.0.0.0:8222", monitor, ":9090", monitor}
	folders := map[string]string{"data": n.data}
	for _, mount := range c.Mounts {
		if folders[mount.Name] == "" {
			folders[mount.Name] = n.t.TempDir()
		}
		places = append(places, mount.Path, folders[mount.Name])
	}
	local := strings.NewReplacer(places...).Replace
	for _, volume := range p.Volumes {
		if volume.ConfigMap.Name != "" {
			for name, text := range n.find("ConfigMap", volume.ConfigMap.Name).Data {
				write(n.t, filepath.Join(folders[volume.Name], name), local(text))
			}
		}
	}
	if c.Command == nil { // the image's entry point
		c.Command = []string{c.Name}
	}
	words := n.variables(c, local)
	for _, word := range append(c.Command, c.Args...) {
		words = append(words, local(word))
	}
	return proctest.Start(n.t, n.data, words...), []string{"http://" + monitor + c.Liveness.Get.Path, "http://" + monitor + c.Readiness.Get.Path}
}

func (n node) variables(c container, local func(string) string) (words []string) {
	var earlier []string
	for _, variable := range c.Env {
		value := strings.NewReplacer(earlier...).Replace(local(variable.Value))
		if secret := variable.ValueFrom.Secret; secret.Name != "" {
			value = n.secret(secret.Name, secret.Key)
		}
		words, earlier = append(words, variable.Name+"="+value), append(earlier, "$("+variable.Name+")", value)
	}
	return words
}

func (n node) secret(name, key string) string {
	value, err := base64.StdEncoding.DecodeString(n.find("Secret", name).Data[key])
	if err != nil || len(value) == 0 {
		n.t.Fatalf("the secret %s has no %s: %v", name, key, err)
	}
	return string(value)
}

func TestWhatTheChartRendersCompletesACalibration(t *testing.T) {
	_, manifests := render(t)
	n := node{t: t, manifests: manifests, data: t.TempDir(), nats: proctest.FreeAddress(t)}
	bank := "item,model,D,a,b\n"
	for i := range 10 {
		bank += fmt.Sprintf("q%d,2pl,1,1.2,%g\n", i, float64(i)/3-1.5)
	}
	proctest.Start(t, "", "coordinator", "simulate", "--items", write(t, filepath.Join(t.TempDir(), "bank.csv"), bank),
		"--examinees", "20000", "--output", n.data).Succeed()

	answers := func(probes []string) {
		for _, url := range probes {
			proctest.Eventually(t, url, func() bool { status, _ := proctest.Get(url); return status == http.StatusOK })
		}
	}
	_, probes := n.start(n.find("StatefulSet", ""))
	answers(probes)
	coordinator, probes := n.start(n.find("Job", ""))
	answers(probes) // while it waits for its workers
	speakers := []*proctest.Process{coordinator}
	for range n.find("Deployment", "").Spec.Replicas {
		worker, probes := n.start(n.find("Deployment", ""))
		answers(probes)
		speakers = append(speakers, worker)
	}
	coordinator.Succeed()

	record, err := os.ReadFile(filepath.Join(n.data, "results", "run.json"))
	var outcome struct {
		Converged bool
		Examinees float64
	}
	if err != nil || json.Unmarshal(record, &outcome) != nil || !outcome.Converged || outcome.Examinees != 20000 {
		t.Errorf("run.json is %s: %v", record, err)
	}
	said := string(record)
	for _, speaker := range speakers {
		if first, _, _ := strings.Cut(speaker.Output(), "\n"); !json.Valid([]byte(first)) {
			t.Errorf("the log is not JSON: %s", first)
		}
		said += speaker.Output()
	}
	if strings.Contains(said, n.secret(n.find("Secret", "").Metadata.Name, "token")) {
		t.Error("the token is in a log or in run.json")
	}
	if code := proctest.Start(t, "", "worker", "--nats-url", n.nats).Wait(); code != 4 {
		t.Errorf("a worker without the token exits with %d", code)
	}
}
