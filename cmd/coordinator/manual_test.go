package main

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/internal/proctest"
)

func TestTheTutorialRuns(t *testing.T) {
	t.Parallel()
	root, folder := proctest.Root(t), t.TempDir()
	for _, name := range []string{"job.yaml", "key.csv", "responses.parquet"} {
		writeFile(t, folder, name, readFile(t, root, "examples", "exam", name))
	}
	for _, line := range regexp.MustCompile(`(?m)^coordinator .*$`).FindAllString(readFile(t, root, "docs", "tutorial.md"), -1) {
		proctest.Start(t, folder, strings.Fields(line)...).Succeed()
	}
	if readFile(t, folder, "scored", "scores.csv") != readFile(t, folder, "results", "scores.csv") {
		t.Error("score and calibrate give different scores")
	}
	estimates := readTable(t, folder, "results", "items.csv")
	for name, truth := range readTable(t, root, "examples", "exam", "true-items.csv").rows {
		row := estimates.rows[name]
		if z := (number(row["a"]) - number(truth["a"])) / number(row["se_a"]); !(z*z < 16) {
			t.Errorf("the slope of %s is %.1f errors from the truth", name, z)
		}
	}
}

func TestTheManualIsComplete(t *testing.T) {
	root := proctest.Root(t)
	readme, results := readFile(t, root, "README.md"), readFile(t, root, "docs", "results.md")
	for _, command := range commands {
		if !strings.Contains(readme, "| `"+command.Name+"` |") || !strings.Contains(command.Example, "coordinator "+command.Name) {
			t.Errorf("%s needs a row in the README and an example in its help", command.Name)
		}
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[output.Record]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && !strings.Contains(results, "`"+name+"`") {
			t.Errorf("docs/results.md lacks the field %s of run.json", name)
		}
	}
}
