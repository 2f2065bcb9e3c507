package main

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

func TestMain(m *testing.M) { os.Exit(proctest.Main(m)) }

// TestStories runs each file in testdata against the real programs. Besides
// testscript's own commands a story has exits and cell, $EXAMPLES, and a free $ADDRESS.
func TestStories(t *testing.T) {
	t.Parallel()
	programs, examples := proctest.Programs(t), filepath.Join(proctest.Root(t), "examples")
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("EXAMPLES", examples)
			env.Setenv("ADDRESS", proctest.FreeAddress(t))
			return nil
		},
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "cell": cell},
		RequireExplicitExec: true,
	})
}

// exits CODE PROGRAM ARGUMENT... is exec, for a program that must fail with that code.
func exits(ts *testscript.TestScript, negated bool, arguments []string) {
	if negated || len(arguments) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGUMENT...")
	}
	err := ts.Exec(arguments[1], arguments[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(failure.ExitCode()) != arguments[0] {
		ts.Fatalf("got %v, want exit status %s", err, arguments[0])
	}
}

// cell FILE ROW COLUMN VALUE [TOLERANCE] checks a cell of a CSV file, in the row
// that starts with ROW: as text, or with a tolerance as a number.
func cell(ts *testscript.TestScript, negated bool, arguments []string) {
	if len(arguments) != 4 && len(arguments) != 5 {
		ts.Fatalf("usage: cell FILE ROW COLUMN VALUE [TOLERANCE]")
	}
	table, err := parseTable(ts.ReadFile(arguments[0]))
	ts.Check(err)
	row, column := table.rows[arguments[1]], arguments[2]
	if row == nil || !slices.Contains(table.columns, column) {
		ts.Fatalf("%s has no row %q or no column %q", arguments[0], arguments[1], column)
	}
	agrees := row[column] == arguments[3]
	if len(arguments) == 5 {
		agrees = math.Abs(number(row[column])-number(arguments[3])) <= number(arguments[4])
	}
	if agrees == negated {
		ts.Fatalf("the cell holds %q", row[column])
	}
}
