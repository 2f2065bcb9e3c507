package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func ExampleSummary() {
	summary := Summary{Verdict: "Converged."}
	summary.Fact("Data", "%s, %s", Count(110236, "examinee"), Count(1, "item"))
	summary.Fact("Flagged", "%s", Names(strings.Fields("a b c d e f g h i j")))
	summary.Table([]string{"group", "mean"}, [][]string{{"Österreich", "0.000"}, {"JPN", "-10.250"}})
	if err := summary.Print(os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// Converged.
	//
	//   Data     110,236 examinees, 1 item
	//   Flagged  a, b, c, d, e, f, g, h and 2 more
	//
	//   group          mean
	//   Österreich    0.000
	//   JPN         -10.250
}

func TestNumber(t *testing.T) {
	for x, want := range map[float64]string{
		0: "0.00", -0.001: "0.00", 999.999: "1,000.00", -891090.907: "-891,090.91", 1e9: "1,000,000,000.00", -12: "-12.00",
	} {
		if got := Number(x, 2); got != want {
			t.Errorf("Number(%g, 2) = %q, want %q", x, got, want)
		}
	}
}

func TestALongTableIsCutShort(t *testing.T) {
	var rows [][]string
	for n := range 200 {
		rows = append(rows, []string{fmt.Sprint("g", n), "1"})
	}
	var summary Summary
	summary.Table([]string{"group", "sd"}, rows)
	var out strings.Builder
	if err := summary.Print(&out); err != nil {
		t.Fatal(err)
	}
	if !strings.HasSuffix(out.String(), "and 188 more\n") || strings.Count(out.String(), "\n") != 14 {
		t.Errorf("got\n%s", out.String())
	}
}

func TestNamesCannotSteerATerminal(t *testing.T) {
	const name = "q\x1b[2J\n1"
	var out strings.Builder
	summary := Summary{Verdict: name}
	summary.Fact("Flagged", "%s", name)
	if err := summary.Print(&out); err != nil {
		t.Fatal(err)
	}
	NewLogger(&out, false).Warn(name, "item", name)
	if got := strings.Count(out.String(), `q\x1b[2J\n1`); got != 4 {
		t.Errorf("the name is spelt out %d times, want 4, in %q", got, out.String())
	}
}

func TestPlainLog(t *testing.T) {
	var out strings.Builder
	progress := NewProgress(&out, false)
	progress.Stage("fitting")
	progress.Shards(1, 4)
	progress.Iteration(2, -10.5, 0.25)
	progress.Logger().With("job", "a b").WithGroup("worker").Warn("lost", "name", "w1")
	progress.Fail(errors.New("one\ntwo"))
	got := regexp.MustCompile(`(?m)^\d\d:\d\d:\d\d `).ReplaceAllString(out.String(), "")
	want := "fitting\niteration number=2 log_likelihood=-10.5 distance=0.25\n" +
		"warning: lost job=\"a b\" worker.name=w1\nerror: one\nerror: two\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryJSONLineParses(t *testing.T) {
	var out strings.Builder
	progress := NewProgress(&out, true)
	progress.Iteration(2, -10.5, 0.25)
	progress.Fail(errors.New("one\ntwo"))
	var messages []string
	for line := range strings.Lines(out.String()) {
		var event struct{ Msg string }
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		messages = append(messages, event.Msg)
	}
	if got := strings.Join(messages, "|"); got != "iteration|one\ntwo" {
		t.Errorf("got %q", got)
	}
}

func TestTerminalKeepsWarningsAndClearsItsLine(t *testing.T) {
	var out strings.Builder
	progress := newTerminalProgress(&out, 31)
	progress.Stage("fitting")
	progress.Shards(1, 2)
	progress.Iteration(1, -3, 0.5)
	progress.Logger().Warn("look")
	progress.Close()
	want := eraseLine + "warning: look\n" + eraseLine + "fitting [==========          ]" + eraseLine
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %q, want it to end with %q", out.String(), want)
	}
}
