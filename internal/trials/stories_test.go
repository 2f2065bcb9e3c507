//go:build unix

package trials

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/thetagrid/thetagrid/internal/proctest"
	"github.com/thetagrid/thetagrid/internal/s3test"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

func wantExit(t *testing.T, p *proctest.Process, code int, says ...string) {
	t.Helper()
	if got := p.Wait(); got != code {
		t.Errorf("exit code %d, want %d:\n%s", got, code, p.Output())
	}
	for _, text := range says {
		if !strings.Contains(p.Output(), text) {
			t.Errorf("%q is not in:\n%s", text, p.Output())
		}
	}
}

// long settings make an iteration slow enough for a test to step in.
var long = []string{"grid.ability.rule=even", "grid.ability.nodes=121", "grid.guessing.nodes=31", "estimation.standard_errors=false",
	"diagnostics.enabled=false", "nats.timeout=600ms"}

func resumedAt(t *testing.T, output string) int {
	var record struct {
		ResumedAt int `json:"resumed_at"`
	}
	if err := json.Unmarshal([]byte(read(t, filepath.Join(output, "run.json"))), &record); err != nil {
		t.Fatal(err)
	}
	return record.ResumedAt
}

func TestAKilledJobResumesInEverySetUp(t *testing.T) {
	t.Parallel()
	exam := newExam(t, "wide")
	clean := cleanResults(t, exam, long...)
	for _, setUp := range []string{"in-process", "nats.listen=", "nats.url=nats://"} {
		t.Run(setUp, func(t *testing.T) {
			t.Parallel()
			address, monitor, output, store := proctest.FreeAddress(t), proctest.FreeAddress(t), t.TempDir(), t.TempDir()
			settings := append([]string{"monitor.listen=" + monitor}, long...)
			if setUp != "in-process" {
				settings = append(settings, setUp+address)
				proctest.Start(t, exam, "worker", "--nats-url", address, "--allow", exam, "--allow", output)
			}
			if strings.HasPrefix(setUp, "nats.url") {
				startNATS(t, address, store)
			} else {
				store = output
			}
			first := calibrate(t, exam, output, settings...)
			proctest.Eventually(t, "a checkpoint is on disk", func() bool { return ended(first) || holdsCheckpoint(t, store) })
			first.Kill()
			calibrate(t, exam, output, settings...).Succeed()
			wantResults(t, output, clean)
			if resumedAt(t, output) == 0 {
				t.Errorf("the job started afresh after:\n%s", first.Output())
			}
		})
	}
}

func TestAFileThatChangesOnceItIsReadIsNamed(t *testing.T) {
	t.Parallel()
	exam, output := newExam(t, "wide"), t.TempDir()
	coordinator := calibrate(t, exam, output, long...)
	coordinator.Await("iteration")
	coordinator.Signal(syscall.SIGSTOP)
	answers := filepath.Join(exam, "answers.csv")
	write(t, answers, read(t, answers)+"\n")
	coordinator.Signal(syscall.SIGCONT)
	wantExit(t, coordinator, 4, "answers.csv", "changed during the run")
}

// holdsCheckpoint looks in a broker's files for the record that follows an object's last piece.
func holdsCheckpoint(t *testing.T, store string) bool {
	files, _ := storage.New().List(t.Context(), store)
	for _, file := range files {
		if text, _ := os.ReadFile(file.Path); strings.HasSuffix(file.Path, ".blk") && strings.Contains(string(text), `"digest"`) {
			return true
		}
	}
	return false
}

func TestWithNoWorkerTheCoordinatorSaysSoAndKeepsOthersOff(t *testing.T) {
	t.Parallel()
	exam := newExam(t, "wide")
	listen := func() string { return "nats.listen=" + proctest.FreeAddress(t) }
	wantExit(t, calibrate(t, exam, "results", listen(), "nats.timeout=200ms", "nats.wait=200ms"), 1, "no worker is connected", "nats.wait")

	first := calibrate(t, exam, "results", listen(), "nats.timeout=200ms")
	first.Await("no worker is connected")
	wantExit(t, calibrate(t, exam, "results"), 1, "another coordinator")
	first.Signal(syscall.SIGTERM)
	wantExit(t, first, 1, "stopped by a signal")
	if _, err := os.Stat(filepath.Join(exam, "results")); err == nil {
		t.Error("runs that did nothing leave a folder")
	}
}

func TestAWorkerRefusesWhatItMayNotOrCannotRead(t *testing.T) {
	t.Parallel()
	exam, address := newExam(t, "wide"), proctest.FreeAddress(t)
	elsewhere := proctest.Start(t, t.TempDir(), "worker", "--nats-url", address)
	wantExit(t, calibrate(t, exam, "results", "nats.listen="+address), 4, "answers.csv", "--allow")
	elsewhere.Signal(syscall.SIGTERM)
	wantExit(t, elsewhere, 0)

	coordinator, answers := calibrate(t, exam, "results", "nats.listen="+address), filepath.Join(exam, "answers.csv")
	coordinator.Await("no worker is connected")
	write(t, answers, read(t, answers)+"late,g1"+strings.Repeat(",1", 16)+"\n")
	proctest.Start(t, exam, "worker", "--nats-url", address)
	wantExit(t, coordinator, 4, "answers.csv", "changed during the run")
}

func TestAFullDiskLeavesTheEarlierResultWhole(t *testing.T) {
	t.Parallel()
	exam, output := newExam(t, "wide"), t.TempDir()
	calibrate(t, exam, output).Succeed()
	earlier, record := results(t, output), read(t, filepath.Join(output, "run.json"))
	// A limit on the size of files fails a write as a full disk does.
	wantExit(t, proctest.Start(t, exam, "/bin/sh", "-c", `ulimit -f 400 && exec "$@"`, "sh", filepath.Join(proctest.Programs(t), "coordinator"),
		"calibrate", "--config", "job.yaml", "--output", output, "--model", "2pl"), 1, "scores.csv")
	now := results(t, output)
	delete(now, ".thetagrid-work") // which may hold a checkpoint
	if !maps.Equal(now, earlier) || read(t, filepath.Join(output, "run.json")) != record {
		t.Error("the earlier result has changed")
	}
}

func TestAJobOnS3WithSecrets(t *testing.T) {
	const password = "pa55w0rd"
	s3test.Start(t, nil)
	exam, address, store := newExam(t, "long"), proctest.FreeAddress(t), storage.New()
	clean := cleanResults(t, exam)
	for _, name := range []string{"job.yaml", "answers.csv"} {
		if err := storage.WriteFile(t.Context(), store, s3test.Bucket+"/in/"+name, []byte(read(t, filepath.Join(exam, name)))); err != nil {
			t.Fatal(err)
		}
	}
	startNATS(t, address, t.TempDir(), "--user", "night", "--pass", password)
	worker := proctest.Start(t, t.TempDir(), "THETAGRID_NATS_PASSWORD="+password, "worker", "--nats-url", address, "--nats-user", "night",
		"--memory", "1KiB", "--allow", s3test.Bucket+"/in", "--allow", s3test.Bucket+"/out")
	for _, url := range []string{"", "nats://night:" + password + "@" + address} { // the second result replaces the first
		coordinator := proctest.Start(t, t.TempDir(), "THETAGRID_NATS_URL="+url, "XDG_CACHE_HOME="+t.TempDir(), "coordinator", "calibrate",
			"--config", s3test.Bucket+"/in/job.yaml", "--output", s3test.Bucket+"/out")
		coordinator.Succeed()
		files, err := store.List(t.Context(), s3test.Bucket+"/out")
		if err != nil {
			t.Fatal(err)
		}
		fetched := t.TempDir()
		for _, file := range files {
			text, _ := storage.ReadFile(t.Context(), store, file.Path)
			write(t, filepath.Join(fetched, storage.Base(file.Path)), string(text))
		}
		wantResults(t, fetched, clean)
		said := coordinator.Output() + worker.Output() + read(t, filepath.Join(fetched, "run.json"))
		if strings.Contains(said, password) || strings.Contains(said, s3test.SecretKey) {
			t.Errorf("a secret is in:\n%s", said)
		}
	}
}

func TestAWorkersFlagsAreChecked(t *testing.T) {
	t.Parallel()
	url := "THETAGRID_NATS_URL=" + proctest.FreeAddress(t)
	for says, words := range map[string][]string{
		"--nats-url is missing": {"worker"},
		"a size like":           {url, "worker", "--memory", "lots"},
		"THETAGRID_THREADS":     {url, "THETAGRID_THREADS=two", "worker"},
		"a folder that exists":  {url, "worker", "--allow", "absent"},
		"not a host and a port": {url, "worker", "--monitor-listen", "9090"},
	} {
		wantExit(t, proctest.Start(t, t.TempDir(), words...), 4, says)
	}
}
