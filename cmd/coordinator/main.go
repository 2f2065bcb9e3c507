package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	_ "github.com/thetagrid/thetagrid/internal/limits/heap" // for its effect
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/internal/run"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// commands are listed in --help in this order.
var commands = []run.Command{run.Calibrate, run.Score, run.Check, run.Compare, run.Link, run.Information, run.Simulate, run.Adaptive}

const exitCodes = `Exit codes:
  0  done
  1  a failure worth a retry, such as the network or the disk
  3  not converged; the results are written, and say so
  4  the job or the data is wrong; an earlier result stays as it was`

func exitCode(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, run.ErrNotConverged):
		return 3
	case problem.Is(err):
		return 4
	default:
		return 1
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func execute(ctx context.Context, arguments []string, stdout, stderr io.Writer) int {
	var line commandLine
	root := line.root(stdout, stderr)
	root.SetArgs(arguments)
	chosen, err := root.ExecuteContextC(ctx)
	if err != nil && !line.understood {
		err = problem.New(strings.Join(strings.Fields(err.Error()), " "), "see "+chosen.CommandPath()+" --help")
		report.NewProgress(stderr, false).Fail(err)
	}
	return exitCode(err)
}
