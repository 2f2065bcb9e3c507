package job

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// load reads a job file of that name and content.
func load(t testing.TB, name, content string, set ...string) (*Job, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), storage.New(), Sources{File: file, Set: set})
}

func mustLoad(t testing.TB, name, content string, set ...string) *Job {
	t.Helper()
	j, err := load(t, name, content, set...)
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func TestDefaults(t *testing.T) {
	j := mustLoad(t, "job.yaml", "")
	if j.Data.Layout != "wide" || j.Estimation.Tolerance != 1e-5 || !j.Estimation.StandardErrors || j.Seed != 1 ||
		!slices.Equal(j.Scores.Estimators, []string{"eap"}) || j.Model.Scale != 0 || !math.IsInf(j.Scores.Scale.Min, -1) {
		t.Errorf("defaults are %+v", j)
	}
	if want := filepath.Join(filepath.Dir(j.File), "results"); j.Output != want {
		t.Errorf("output is %s, want %s", j.Output, want)
	}
}

func TestFormatsAgree(t *testing.T) {
	files := map[string]string{
		"job.yaml": "\ufeffDATA:\r\n  id: [a, b]\r\n  omitted: 8\r\nmodel.scale: 1.702\r\ndiagnostics: {dif: {by: sex}}\r\nsimulate: {examinees: 1e6}\r\n---\r\n",
		"job.toml": "\ufeff[data]\nid = ['a', 'b']\nomitted = [8]\n[model]\nscale = 1.702\n[[diagnostics.dif]]\nby = 'sex'\n[simulate]\nexaminees = 1_000_000\n",
		"job.JSON": "\ufeff{\t\"data\": {\"id\": [\"a\", \"b\"], \"omitted\": [8]}, \"model\": {\"scale\": 1.702}, \"items\": null," +
			`"$schema": "job.schema.json", "diagnostics": {"dif": [{"by": "sex"}]}, "simulate": {"examinees": 1000000}}`,
	}
	want := mustLoad(t, "job.yaml", "")
	want.Data.ID, want.Data.Omitted = []string{"a", "b"}, []string{"8"}
	want.Model.Scale, want.Diagnostics.DIF, want.Simulate.Examinees = 1.702, []DIF{{By: "sex"}}, 1e6
	for name, content := range files {
		got := mustLoad(t, name, content)
		got.File, got.Output = want.File, want.Output
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives\n%+v, want\n%+v", name, got, want)
		}
	}
}

func TestCodesAndNamesStayText(t *testing.T) {
	want := []string{"010", "1.10", "1e3", "NO", "NULL", "2024-01-01", "", "Müller"}
	j := mustLoad(t, "job.yaml", `data: {omitted: [010, 1.10, 1e3, NO, NULL, 2024-01-01, "", Müller]}`,
		"model.reference_group=007", "estimation.max_iterations=010")
	if !slices.Equal(j.Data.Omitted, want) || j.Model.ReferenceGroup != "007" || j.Estimation.MaxIterations != 10 {
		t.Errorf("got %q, %q and %d", j.Data.Omitted, j.Model.ReferenceGroup, j.Estimation.MaxIterations)
	}
	if j := mustLoad(t, "job.json", `{"data": {"omitted": [1.10]}}`); j.Data.Omitted[0] != "1.10" {
		t.Errorf("JSON gives %q", j.Data.Omitted)
	}
}

func TestPrecedence(t *testing.T) {
	t.Setenv("THETAGRID_SEED", "2")
	t.Setenv("THETAGRID_NATS_LISTEN", "[::1]:4222")
	t.Setenv("THETAGRID_ESTIMATION_MIN_ANSWERS", "2")
	t.Setenv("THETAGRID_SCORES_ESTIMATORS", "[wle, MLE_Lord, wle]")
	t.Setenv("THETAGRID_NATS_SERVICE_HOST", "10.0.0.1")
	j := mustLoad(t, "job.yaml", "{seed: 9, estimation: {min_answers: 9, max_iterations: 9, tolerance: 0.1}, grid: {guessing: {nodes: 9}}}",
		"estimation={min_answers: 4}", "estimation.min_answers=3", "estimation.tolerance=", "grid=null")
	want := Estimation{Tolerance: 1e-5, MaxIterations: 9, MinAnswers: 3, StandardErrors: true}
	if j.Seed != 2 || j.Estimation != want || j.Grid.Guessing.Nodes != 0 || j.NATS.Listen != "[::1]:4222" ||
		!slices.Equal(j.Scores.Estimators, []string{"wle", "mle-lord"}) {
		t.Errorf("got %+v", j)
	}
}

func TestPathsFollowTheirSource(t *testing.T) {
	t.Chdir(t.TempDir())
	here, _ := os.Getwd()
	j := mustLoad(t, "job.yaml", "data: {files: [../a.csv, s3://bucket/parts]}", "items=key.csv")
	want := []string{filepath.Join(j.File, "../../a.csv"), "s3://bucket/parts"}
	if !slices.Equal(j.Data.Files, want) || j.Items != filepath.Join(here, "key.csv") {
		t.Errorf("got %q and %q", j.Data.Files, j.Items)
	}
}

func TestQuickForm(t *testing.T) {
	j, err := Load(t.Context(), storage.New(), Sources{Set: []string{"data.id=other", "scores.estimators=[]"}, Flags: []Flag{
		{Name: "FILE", Key: "data.files", Values: []string{"*.csv", "b: c.csv"}},
		{Name: "--model", Key: "model.default", Values: []string{"2pl"}},
		{Name: "--id", Key: "data.id", Values: []string{"007"}},
		{Name: "--items", Key: "items"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	if filepath.Base(j.Data.Files[1]) != "b: c.csv" || j.Model.Default != "2pl" || j.Data.ID[0] != "007" ||
		j.Items != "" || len(j.Scores.Estimators) != 0 {
		t.Errorf("got %+v", j)
	}
}

func TestDefaultsThatDependOnOtherKeys(t *testing.T) {
	const content = "{data: {group: land}, model: {reference_group: AUT}, grid: {ability: {nodes: 41}}}"
	j := mustLoad(t, "job.yaml", content)
	if !slices.Equal(j.Diagnostics.DIF, []DIF{{By: "land", Reference: "AUT"}}) || j.Grid.Ability.Rule != "even" {
		t.Errorf("got %+v and %+v", j.Diagnostics, j.Grid)
	}
	if j := mustLoad(t, "job.yaml", content, "diagnostics.dif=[]"); len(j.Diagnostics.DIF) != 0 {
		t.Errorf("an empty list gives %+v", j.Diagnostics.DIF)
	}
}

const designs = `
adaptive:
  designs:
    - &usual {name: usual, estimator: mle, stop: {se: 0.3, max_items: 40}}
    - {<<: *usual, name: graded, start: {graded: 3}}
`

func TestDesignsTakeDefaultsAndMergeKeys(t *testing.T) {
	got := mustLoad(t, "job.yaml", designs).Adaptive.Designs[1]
	if got.Name != "graded" || got.Estimator != "mle" || got.Start.Graded != 3 || got.Stop.Rule != "information" || got.Stop.SE != 0.3 {
		t.Errorf("got %+v", got)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ name, content, says string }{
		{"job.yaml", "data:\n  id: id\n  frequncy: n", `row 3: unknown key "data.frequncy"; the nearest known key is data.frequency`},
		{"job.yaml", "tolerance: 0.1", "the nearest known key is estimation.tolerance"},
		{"job.yaml", "model: 2pl", "set one such as model.default"},
		{"job.yaml", "id,q1\n1,0", "a job takes keys with values"},
		{"job.yaml", "seed: 1\nseed: 2", `"seed" already defined`},
		{"job.yaml", "seed: 1\nSeed: 2", "seed is set twice"},
		{"job.json", `{"seed": 1, "seed": 2}`, `"seed" already defined`},
		{"job.json", "{\n\"seed\": 1,\n}", "line 3"},
		{"job.toml", "\nseed = ", "line 2"},
		{"job.toml", "data.omitted = [1.10]", "in quotes"},
		{"job.yaml", "seed: 1\n---\nseed: 2", "second document"},
		{"job.yaml", "seed: -1", "a whole number from 0"},
		{"job.yaml", "data: {group: [a, b]}", "single value"},
		{"job.yaml", "data:\n  not_presented: 8, 9", "one value or several"},
		{"job.yaml", "data:\n  omitted:\n    - 8\n    -\n", "an empty entry"},
		{"job.yaml", "data: {layout: tall}", "one of wide, long, strings"},
		{"job.yaml", "data: {layout: long, id: id, item: item}", "needs data.response"},
		{"job.yaml", "data: {id: id, item: item}", "set data.layout to long"},
		{"job.yaml", "data: {omitted: [x], not_presented: [X]}", "in both"},
		{"job.yaml", "estimation: {tolerance: 0}", "a number above 0 below 1"},
		{"job.yaml", "estimation: {tolerance: NaN}", "a number above 0"},
		{"job.yaml", "estimation: {max_iterations: 1.5}", "a whole number from 1"},
		{"job.yaml", "estimation: {standard_errors: maybe}", "true or false"},
		{"job.yaml", "model: {priors: {a: {lognormal: [0, 0]}}}", "two numbers"},
		{"job.yaml", "grid: {ability: {rule: auto, nodes: 21}}", "picks its own"},
		{"job.yaml", "scores: {scale: {intercept: 500}}", "no slope"},
		{"job.yaml", "nats: {url: a, listen: b}", "both set"},
		{"job.yaml", "diagnostics: {dif: [{reference: m}]}", "diagnostics.dif.by is missing"},
		{"job.yaml", "adaptive: {designs: [{name: a, stop: {max_item: 3}}]}", "adaptive.designs.stop.max_items"},
		{"job.yaml", "adaptive: {designs: [{name: a, stop: {rule: length}}]}", "set stop.max_items"},
	} {
		if _, err := load(t, c.name, c.content); !problem.Is(err) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q gives %v, want a problem that says %q", c.content, err, c.says)
		}
	}
}

func TestProblemsComeTogether(t *testing.T) {
	_, err := load(t, "job.yaml", "sed: 1\nscores: {format: xml}", "link.methd=x", "nothing", "data.files=*.csv")
	if list, _ := problem.As(err); len(list.First) != 5 {
		t.Errorf("got %v, want five problems", err)
	}
	if _, err := Load(t.Context(), storage.New(), Sources{File: "absent.yaml"}); !problem.Is(err) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestSettingsAreAJobFile(t *testing.T) {
	j := mustLoad(t, "job.yaml", designs, "scores={estimators: [], scale: {slope: 10, min: 0}}", "model.priors.b.normal=[0, 2]")
	again := mustLoad(t, "job.json", string(j.Settings()))
	if again.File = j.File; !reflect.DeepEqual(again, j) {
		t.Errorf("read back as\n%+v, want\n%+v", again, j)
	}
}

func TestSettingsHoldNoSecret(t *testing.T) {
	for _, url := range []string{"nats://me:hunter2@host:4222", "hunter2@host:4222", "nats://me:a/hunter2,@x@a,tls://hunter2@host:4222"} {
		j := mustLoad(t, "job.yaml", "nats:\n  url: "+url)
		for _, k := range keysOf(reflect.TypeFor[Job]()) {
			if k.is("secret") {
				reflect.ValueOf(j).Elem().FieldByIndex(k.Index).SetString("hunter2")
			}
		}
		if text := string(j.Settings()); strings.Contains(text, "hunter2") || !strings.Contains(text, "host:4222") {
			t.Errorf("%s is shown as %s", url, text)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(designs, "seed=2", uint8(0))
	f.Add("a: &a [*a]\ndata: &d {<<: *d, id: *a}", "diagnostics.dif={by: x}", uint8(0))
	f.Add("[data]\nid = ['a']\n[[diagnostics.dif]]\nby = 1979-05-27", "model.priors.c.beta=[4, 16]", uint8(1))
	f.Add(`{"scores": {"scale": {"slope": 1e2, "min": null}}}`, "grid=", uint8(2))
	f.Fuzz(func(t *testing.T, content, set string, format uint8) {
		store, file := storage.Memory(), "/job"+[]string{".yaml", ".toml", ".json"}[format%3]
		if err := storage.WriteFile(t.Context(), store, file, []byte(content)); err != nil {
			t.Fatal(err)
		}
		j, err := Load(t.Context(), store, Sources{File: file, Set: []string{set}})
		if err != nil && !problem.Is(err) || err == nil && !json.Valid(j.Settings()) {
			t.Errorf("got %v, want a job or a problem", err)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	file := mustLoad(b, "job.yaml", "data:\n  files: [responses.parquet]\n  id: id\nmodel:\n  default: 2pl\n").File
	for b.Loop() {
		if _, err := Load(b.Context(), storage.New(), Sources{File: file, Set: []string{"scores.estimators=[]"}}); err != nil {
			b.Fatal(err)
		}
	}
}
