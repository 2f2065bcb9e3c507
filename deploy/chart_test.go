//go:build unix

package deploy

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

func TestMain(m *testing.M) { os.Exit(proctest.Main(m)) }

func tool(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not installed", name)
	}
	return path
}

// try runs a tool, and returns what it wrote to standard output. The error holds the rest.
func try(t *testing.T, input string, words ...string) (string, error) {
	command := exec.CommandContext(t.Context(), tool(t, words[0]), words[1:]...)
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		err = errors.Join(err, errors.New(complaints.String()))
	}
	return string(output), err
}

func run(t *testing.T, input string, words ...string) string {
	t.Helper()
	output, err := try(t, input, words...)
	if err != nil {
		t.Fatalf("%s: %v", words, err)
	}
	return output
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// A manifest is the part of a Kubernetes object that these tests read.
type manifest struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     workload
}

type workload struct {
	Replicas         int
	Template         struct{ Spec yaml.Node }
	JobTemplate      *struct{ Spec workload } `yaml:"jobTemplate"`
	PodFailurePolicy struct {
		Rules []struct {
			Action      string
			OnExitCodes struct{ Values []int } `yaml:"onExitCodes"`
		}
	} `yaml:"podFailurePolicy"`
}

func render(t *testing.T, flags ...string) (text string, manifests []manifest) {
	if _, err := os.ReadDir("chart/templates"); err != nil { // so that go test sees changes there
		t.Fatal(err)
	}
	text = run(t, "", append([]string{"helm", "template", "nightly", "chart"}, flags...)...)
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var m manifest
		if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
			return text, manifests
		} else if err != nil {
			t.Fatal(err)
		}
		if m.Spec.JobTemplate != nil {
			m.Spec = m.Spec.JobTemplate.Spec
		}
		manifests = append(manifests, m)
	}
}

func TestExitCodesThreeAndFourAreNotRetried(t *testing.T) {
	for kind, schedule := range map[string]string{"Job": "", "CronJob": "0 2 * * *"} {
		_, manifests := render(t, "--set", "coordinator.schedule="+schedule)
		at := slices.IndexFunc(manifests, func(m manifest) bool { return m.Kind == kind })
		if at < 0 {
			t.Fatalf("there is no %s", kind)
		}
		if rule := manifests[at].Spec.PodFailurePolicy.Rules[0]; rule.Action != "FailJob" || !slices.Equal(rule.OnExitCodes.Values, []int{3, 4}) {
			t.Errorf("the %s's first rule is %+v", kind, rule)
		}
	}
}

func TestOnlyACommandWithAMonitorIsProbed(t *testing.T) {
	for command, probed := range map[string]bool{"calibrate": true, "score": true, "simulate": false} {
		text, _ := render(t, "--set", "coordinator.command="+command, "--show-only", "templates/coordinator.yaml")
		if strings.Contains(text, "livenessProbe") != probed {
			t.Errorf("%s:\n%s", command, text)
		}
	}
}

func TestComposeAcceptsItsFile(t *testing.T) {
	variables := write(t, filepath.Join(t.TempDir(), "env"), "DATA=/exam\nRUN_AS=1:1\nTHETAGRID_NATS_TOKEN=t\nWORKERS=5\n")
	config := run(t, "", "docker-compose", "--env-file", variables, "--file", "compose.yaml", "config")
	for _, part := range []string{"replicas: 5", "nats.workers=5", "source: /exam"} {
		if !strings.Contains(config, part) {
			t.Errorf("%q is not in:\n%s", part, config)
		}
	}
}
