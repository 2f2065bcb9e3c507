package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/thetagrid/thetagrid/internal/cluster"
	"github.com/thetagrid/thetagrid/internal/limits"
	"github.com/thetagrid/thetagrid/internal/monitor"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/internal/work"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

const exitCodes = `Exit codes:
  0  stopped by a signal, after handing its shards back
  1  a failure worth a retry
  4  a flag is wrong, or NATS refuses the credentials`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	var s settings
	err := s.command(serve).ExecuteContext(ctx)
	if err == nil {
		return
	}
	if !s.understood {
		err = problem.New(err.Error(), "see worker --help")
	}
	report.NewLogger(os.Stderr, s.json()).Error(err.Error())
	if problem.Is(err) {
		os.Exit(4)
	}
	os.Exit(1)
}

func serve(ctx context.Context, s *settings) error {
	store, err := storage.Confined(s.allow)
	if err != nil {
		return err
	}
	memory := limits.Fit()
	if s.memory > 0 {
		memory = int64(s.memory)
	}
	s.Log = report.NewLogger(os.Stderr, s.json())
	worker := cluster.NewWorker(s.WorkerConfig, work.NewService(store, memory))
	stop, err := monitor.Worker(s.monitor, worker.Status)
	if err != nil {
		return err
	}
	defer stop()
	return worker.Serve(ctx)
}
