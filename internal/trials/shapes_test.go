//go:build unix

package trials

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/internal/proctest"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// A shape is one kind of job. What it leaves out is as in the usual one: a fit
// alone of 50,000 examinees' complete answers to 60 2PL items, in wide Parquet.
type shape struct {
	name             string
	command          string // with its flags
	model            item.Model
	examinees, items int
	design           design
	groups           int
	weights, anchors bool
	layout, format   string
	workers          int
	with             extras
}

// A design says who answers what.
type design int

const (
	complete  design = iota
	holes            // 10% missing at random
	booklets         // two blocks of 20 items
	scattered        // any 30 items
	adaptive         // the log of 30-item adaptive tests
)

// extras are what a calibration does besides the fit.
type extras struct{ errors, scores, diagnostics bool }

var defaults = extras{true, true, true}

func shapes() []shape {
	all := []shape{
		{name: "usual"},
		{name: "examinees/500", examinees: 500},
		{name: "examinees/500k", examinees: 500_000},
		{name: "examinees/5M", examinees: 5_000_000},
		{name: "examinees/5M-workers", examinees: 5_000_000, workers: 2},
		{name: "items/5", items: 5},
		{name: "items/50", items: 50},
		{name: "items/500", items: 500},
		{name: "items/5000-scattered", items: 5000, design: scattered, layout: "long"},
		{name: "design/holes", design: holes},
		{name: "design/booklets", items: 500, design: booklets},
		{name: "design/scattered", items: 500, design: scattered, layout: "long"},
		{name: "design/adaptive", items: 500, design: adaptive, layout: "long", anchors: true},
		{name: "design/groups", groups: 200},
		{name: "design/weights", weights: true},
		{name: "design/anchors", anchors: true},
		{name: "design/workers", workers: 2},
		{name: "file/arrow", format: "arrow"},
		{name: "file/csv", format: "csv"},
		{name: "file/gzip", format: "csv.gz"},
		{name: "file/xlsx", format: "xlsx"},
		{name: "file/strings", format: "csv", layout: "strings"},
		{name: "file/long", layout: "long"},
		{name: "file/long-csv", format: "csv", layout: "long"},
		{name: "with/errors", with: extras{errors: true}},
		{name: "with/scores", with: extras{scores: true}},
		{name: "with/diagnostics", with: extras{diagnostics: true}},
		{name: "defaults/usual", with: defaults},
		{name: "defaults/500", examinees: 500, with: defaults},
		{name: "defaults/graded", model: item.Graded, with: defaults},
		{name: "defaults/personal-guessing", model: item.PersonalGuessing, with: defaults},
		{name: "defaults/500-items", items: 500, with: defaults},
		{name: "defaults/5000-scattered", items: 5000, design: scattered, layout: "long", with: defaults},
		{name: "defaults/booklets-groups-weights", items: 500, design: booklets, groups: 200, weights: true, with: defaults},
		{name: "defaults/adaptive", items: 500, design: adaptive, layout: "long", anchors: true, with: defaults},
		{name: "command/check", command: "check"},
		{name: "command/simulate", command: "simulate --examinees 50000", anchors: true},
		{name: "command/information", command: "information", items: 500, examinees: 1, anchors: true},
		{name: "command/link", command: "link --to items.csv", items: 500, examinees: 1, anchors: true},
		{name: "command/compare", command: "compare"},
		{name: "command/adaptive", command: "adaptive", items: 500, examinees: 10_000, design: adaptive, layout: "long", anchors: true},
	}
	for _, long := range []shape{
		{name: "2pl", items: 250}, {name: "3pl", model: item.ThreePL, items: 250}, {name: "graded", model: item.Graded, items: 100},
		{name: "holes", design: holes, items: 250}, {name: "personal-guessing", model: item.PersonalGuessing, items: 50},
		{name: "personal-guessing-defaults", model: item.PersonalGuessing, items: 50, with: defaults},
	} {
		for _, items := range []int{long.items, 10 * long.items} {
			all = append(all, shape{name: fmt.Sprint("tenfold/", long.name, "-", items), model: long.model, design: long.design, with: long.with, items: items, examinees: 20_000})
		}
	}
	for _, model := range item.Models() {
		all = append(all, shape{name: "model/" + model.Traits().Name, model: model})
	}
	for estimator := range strings.FieldsSeq("eap map mle wle mle-lord mle-samejima sum") {
		score := "score --set scores.estimators=[" + estimator + "]"
		all = append(all,
			shape{name: "score/2pl-" + estimator, command: score, anchors: true},
			shape{name: "score/3pl-" + estimator, command: score, anchors: true, model: item.ThreePL},
			shape{name: "score/scattered-" + estimator, command: score, anchors: true, items: 500, design: scattered, layout: "long"})
	}
	return all
}

// BenchmarkShapes times the real programs, as whole processes, on a spread of jobs.
func BenchmarkShapes(b *testing.B) {
	proctest.Programs(b) // built outside the first measurement
	for _, s := range shapes() {
		s.command, s.model = cmp.Or(s.command, "calibrate"), cmp.Or(s.model, item.TwoPL)
		s.examinees, s.items, s.groups = cmp.Or(s.examinees, 50_000), cmp.Or(s.items, 60), cmp.Or(s.groups, 1)
		s.layout, s.format = cmp.Or(s.layout, "wide"), cmp.Or(s.format, "parquet")
		b.Run(s.name, s.measure)
	}
}

func (s shape) measure(b *testing.B) {
	exam := b.TempDir()
	answers := s.writeJob(b, exam)
	words := append(strings.Fields("coordinator "+s.command), "--config", "job.yaml", "--output", "results")
	if s.workers > 0 {
		_, settings := startWorkers(b, exam, s.workers)
		for _, setting := range settings {
			words = append(words, "--set", setting)
		}
	}
	if s.command == "compare" {
		usage(b, calibrate(b, exam, "first"))
		usage(b, calibrate(b, exam, "second", "model.default=rasch"))
		words = append(words, "first", "second")
	}
	// On Linux a child's peak memory starts from its parent's, which this resets.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	var peak, processor float64
	for b.Loop() {
		peak, processor = usage(b, proctest.Start(b, exam, words...))
	}
	var record struct{ Iterations float64 }
	if data, err := os.ReadFile(filepath.Join(exam, "results", "run.json")); err == nil {
		if err := json.Unmarshal(data, &record); err != nil {
			b.Fatal(err)
		}
	}
	each := float64(b.Elapsed()) / float64(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(each/1e6, "ms")
	b.ReportMetric(1e3*processor, "cpu-ms")
	b.ReportMetric(each/float64(answers), "ns/answer")
	b.ReportMetric(record.Iterations, "passes")
	b.ReportMetric(peak, "peak-MiB")
}

func (s shape) job() string {
	job := fmt.Sprintf("items: items.csv\nmodel: {default: %s, alternatives: 5, scale: 1}\n", s.model.Traits().Name) +
		fmt.Sprintf("estimation: {standard_errors: %t}\ndiagnostics: {enabled: %t}\n", s.with.errors, s.with.diagnostics)
	if !s.with.scores {
		job += "scores: {estimators: []}\n"
	}
	job += "data:\n  id: id\n  layout: " + s.layout + "\n"
	job += map[string]string{"long": "  item: item\n  response: response\n", "strings": "  response: response\n"}[s.layout]
	if s.groups > 1 {
		job += "  group: group\n"
	}
	if s.weights {
		job += "  weight: weight\n"
	}
	if s.design != adaptive {
		return job + "  files: [answers]\n"
	}
	return job + "  files: [\"log/responses*\"]\nadaptive:\n  abilities: [-1.8, -1.1, -0.7, -0.4, -0.1, 0.1, 0.4, 0.7, 1.1, 1.8]\n" +
		fmt.Sprintf("  replications: %d\n  designs: [{name: log, select: {randomesque: 20}, stop: {rule: length, max_items: 30}}]\n", s.examinees/10)
}
