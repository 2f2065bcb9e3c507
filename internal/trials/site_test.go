//go:build unix

package trials

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

func TestMain(m *testing.M) { os.Exit(proctest.Main(m)) }

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// newExam returns a folder with job.yaml and its answers, in the wide or the long layout.
func newExam(t testing.TB, layout string) string {
	const examinees, items = 20_000, 16
	random := rand.New(rand.NewPCG(3, 4))
	var table strings.Builder
	job := "model: {default: personal-guessing, alternatives: 4}\nscores: {estimators: [eap, wle]}\n" +
		"data: {files: [answers.csv], id: id, group: group, layout: " + layout
	if layout == "long" {
		job += ", item: item, response: score"
		table.WriteString("id,group,item,score")
	} else {
		table.WriteString("id,group")
		for i := range items {
			fmt.Fprint(&table, ",q", i)
		}
	}
	for j := range examinees {
		who, theta := fmt.Sprintf("\ne%d,g%d", j, j%2), random.NormFloat64()+float64(j%2)/2
		for i := range items {
			right := 0
			if random.Float64() < 0.2+0.8/(1+math.Exp(1.5*(float64(i)/8-1-theta))) {
				right = 1
			}
			switch {
			case layout == "long":
				fmt.Fprint(&table, who, ",q", i)
			case i == 0:
				table.WriteString(who)
			}
			fmt.Fprint(&table, ",", right)
		}
	}
	folder := t.TempDir()
	write(t, filepath.Join(folder, "answers.csv"), table.String()+"\n")
	write(t, filepath.Join(folder, "job.yaml"), job+"}\n")
	return folder
}

// calibrate starts a coordinator on a folder's job. Each setting is key=value.
func calibrate(t testing.TB, exam, output string, settings ...string) *proctest.Process {
	words := []string{"coordinator", "calibrate", "--config", "job.yaml", "--output", output}
	for _, setting := range settings {
		words = append(words, "--set", setting)
	}
	return proctest.Start(t, exam, words...)
}

func startNATS(t testing.TB, address, store string, flags ...string) *proctest.Process {
	host, port, _ := strings.Cut(address, ":")
	return proctest.Start(t, "", append([]string{proctest.NATS, "--addr", host, "--port", port, "--jetstream", "--store_dir", store}, flags...)...)
}

// results returns what a folder holds: the text of each table, and only the name of anything else.
func results(t testing.TB, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		var text []byte
		if filepath.Ext(entry.Name()) == ".csv" {
			text = []byte(read(t, filepath.Join(folder, entry.Name())))
		}
		files[entry.Name()] = string(text)
	}
	return files
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// cleanResults are those of a run in one process that nothing disturbs.
func cleanResults(t testing.TB, exam string, settings ...string) map[string]string {
	t.Helper()
	output := t.TempDir()
	calibrate(t, exam, output, settings...).Succeed()
	clean := results(t, output)
	if clean["items.csv"] == "" || clean["scores.csv"] == "" {
		t.Fatal("the clean run has no items or no scores")
	}
	return clean
}

func wantResults(t testing.TB, folder string, want map[string]string) {
	t.Helper()
	got := results(t, folder)
	for name, text := range want {
		if other, ok := got[name]; !ok || other != text {
			t.Errorf("%s is not that of the clean run", name)
		}
		delete(got, name)
	}
	for name := range got {
		t.Errorf("%s is left in the results", name)
	}
}
