package monitor

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/thetagrid/thetagrid/internal/cluster"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// Coordinator serves a coordinator's state at host:port until stop is called. Without an address it serves nothing.
func Coordinator(address string, status func() cluster.Status) (stop func(), err error) {
	return serve(address, func(w io.Writer) cluster.Traffic {
		s := status()
		metrics.WriteGaugeUint64(w, "thetagrid_workers", uint64(s.Workers))
		metrics.WriteCounterUint64(w, "thetagrid_workers_lost_total", uint64(s.WorkersLost))
		metrics.WriteCounterUint64(w, "thetagrid_passes_total", uint64(s.Passes))
		metrics.WriteGaugeUint64(w, "thetagrid_shards", uint64(s.Shards))
		metrics.WriteGaugeUint64(w, "thetagrid_shards_done", uint64(s.Done))
		return s.Traffic
	})
}

// Worker is like [Coordinator].
func Worker(address string, status func() cluster.WorkerStatus) (stop func(), err error) {
	return serve(address, func(w io.Writer) cluster.Traffic {
		s := status()
		metrics.WriteGaugeUint64(w, "thetagrid_jobs", uint64(s.Jobs))
		metrics.WriteGaugeUint64(w, "thetagrid_shards_held", uint64(s.Shards))
		metrics.WriteCounterUint64(w, "thetagrid_shards_mapped_total", s.Mapped)
		metrics.WriteCounterUint64(w, "thetagrid_shard_failures_total", s.Failures)
		return s.Traffic
	})
}

// A gauge writes a program's own metrics, and returns its traffic.
type gauge func(io.Writer) cluster.Traffic

func serve(address string, read gauge) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, problem.New(fmt.Sprintf("the monitor's address %q is not a host and a port", address), "write it like 127.0.0.1:9090")
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	metrics.ExposeMetadata(true)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", read.health)
	routes.HandleFunc("GET /readyz", read.readiness)
	routes.HandleFunc("GET /metrics", read.metrics)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends when stopped
	return func() { _ = server.Close() }, nil
}

// health takes the locks that all work needs, so a process that is stuck does not answer.
func (read gauge) health(w http.ResponseWriter, _ *http.Request) {
	read(io.Discard)
	fmt.Fprintln(w, "ok")
}

func (read gauge) readiness(w http.ResponseWriter, _ *http.Request) {
	if !read(io.Discard).Connected {
		http.Error(w, "not connected to the broker", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (read gauge) metrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	traffic := read(w)
	var connected uint64
	if traffic.Connected {
		connected = 1
	}
	metrics.WriteGaugeUint64(w, "thetagrid_broker_connected", connected)
	metrics.WriteCounterUint64(w, "thetagrid_sent_bytes_total", traffic.Sent)
	metrics.WriteCounterUint64(w, "thetagrid_received_bytes_total", traffic.Received)
	metrics.WriteProcessMetrics(w)
}
