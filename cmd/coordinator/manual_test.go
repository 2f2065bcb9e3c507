package main

import (
	"io/fs"
	"os"
	"path/filepath"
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

// Every page is in the README's table, and every link, file and test that a page names exists.
func TestTheManualNamesOnlyWhatExists(t *testing.T) {
	root := proctest.Root(t)
	var tests strings.Builder
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "_test.go") {
			tests.WriteString(readFile(t, path))
		}
		return err
	})
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatal("no pages", err)
	}
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, name := readFile(t, page), filepath.Base(page)
		if name != "README.md" && !strings.Contains(readFile(t, root, "README.md"), "(docs/"+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for pattern, folder := range map[string]string{`\]\(([\w./-]+)[#)]`: filepath.Dir(page), "`((?:pkg|internal|cmd)/[\\w./-]+)`": root} {
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
				if _, err := os.Stat(filepath.Join(folder, match[1])); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
		for _, match := range regexp.MustCompile("`(Test[A-Z]\\w+)`").FindAllStringSubmatch(text, -1) {
			if !strings.Contains(tests.String(), "func "+match[1]+"(") {
				t.Errorf("%s names %s, which is no test", name, match[1])
			}
		}
	}
}
