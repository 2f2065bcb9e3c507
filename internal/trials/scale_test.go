//go:build unix

package trials

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

// simulated returns a folder with job.yaml and the answers of so many examinees to 60 items.
func simulated(b *testing.B, model string, examinees int) string {
	folder, table := b.TempDir(), "item,model,D,a,b\n"
	for i := range 60 {
		table += fmt.Sprintf("q%02d,%s,1,%g,%g\n", i, model, 0.8+float64(i%7)/5, float64(i)/15-2)
	}
	write(b, filepath.Join(folder, "bank.csv"), table)
	write(b, filepath.Join(folder, "job.yaml"), "data: {files: [drawn/responses], id: id}\nmodel: {default: "+model+", alternatives: 5}\n")
	usage(b, proctest.Start(b, folder, "coordinator", "simulate", "--items", "bank.csv", "--examinees", fmt.Sprint(examinees),
		"--set", "model.alternatives=5", "--output", "drawn"))
	if err := os.RemoveAll(filepath.Join(folder, "drawn", "truth")); err != nil {
		b.Fatal(err)
	}
	return folder
}

// usage waits for a process to succeed, and returns its peak memory in MiB and its processor time in seconds.
func usage(b *testing.B, p *proctest.Process) (peak, processor float64) {
	state := p.State()
	p.Succeed()
	peak = float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes
		peak /= 1024
	}
	return peak, (state.UserTime() + state.SystemTime()).Seconds()
}

// startWorkers returns the settings by which a coordinator finds them.
func startWorkers(b *testing.B, exam string, count int, flags ...string) (workers []*proctest.Process, settings []string) {
	address := proctest.FreeAddress(b)
	startNATS(b, address, b.TempDir()).Await("Server is ready")
	for range count {
		w := proctest.Start(b, exam, append([]string{"GOMAXPROCS=1", "worker", "--nats-url", address}, flags...)...)
		w.Await("ready")
		workers = append(workers, w)
	}
	return workers, []string{"nats.url=nats://" + address, fmt.Sprint("nats.workers=", count)}
}

// BenchmarkOneProcess calibrates, scores and diagnoses with all defaults.
func BenchmarkOneProcess(b *testing.B) {
	for _, model := range []string{"2pl", "personal-guessing"} {
		for _, millions := range []int{1, 10, 100} {
			b.Run(fmt.Sprintf("%s/%dM", model, millions), func(b *testing.B) {
				exam := simulated(b, model, millions*1e6)
				for b.Loop() {
					peak, processor := usage(b, calibrate(b, exam, "results"))
					b.ReportMetric(peak, "peak-MiB")
					b.ReportMetric(processor, "cpu-s")
				}
			})
		}
	}
}

// BenchmarkSpeedUp sets one one-thread worker against two.
func BenchmarkSpeedUp(b *testing.B) {
	exam := simulated(b, "personal-guessing", 3e6)
	for _, count := range []int{1, 2} {
		b.Run(fmt.Sprint("workers=", count), func(b *testing.B) {
			_, settings := startWorkers(b, exam, count)
			for b.Loop() {
				usage(b, calibrate(b, exam, "results", settings...))
			}
		})
	}
}

// BenchmarkMemory gives the peaks of a coordinator and of its one worker, with and without spilling.
func BenchmarkMemory(b *testing.B) {
	for _, millions := range []int{1, 10} {
		for _, memory := range []string{"16GiB", "32MiB"} {
			b.Run(fmt.Sprintf("%dM/memory=%s", millions, memory), func(b *testing.B) {
				exam := simulated(b, "2pl", millions*1e6)
				for b.Loop() {
					workers, settings := startWorkers(b, exam, 1, "--memory", memory)
					peak, _ := usage(b, calibrate(b, exam, "results", settings...))
					b.ReportMetric(peak, "coordinator-MiB")
					workers[0].Signal(syscall.SIGTERM)
					peak, _ = usage(b, workers[0])
					b.ReportMetric(peak, "worker-MiB")
				}
			})
		}
	}
}

// endless settings keep a calibration in its iterations, for as long as a measurement needs.
var endless = []string{"estimation.tolerance=1e-300", "estimation.max_iterations=100000"}

// afterPasses returns a coordinator's metrics once it has begun so many passes.
func afterPasses(b *testing.B, coordinator *proctest.Process, monitor string, passes float64) map[string]float64 {
	for ; !ended(coordinator); time.Sleep(100 * time.Millisecond) {
		if metrics := proctest.Metrics(monitor); metrics["thetagrid_passes_total"] >= passes {
			return metrics
		}
	}
	b.Fatalf("the job ended early:\n%s", coordinator.Output())
	return nil
}

// BenchmarkPass gives the traffic and processor time of one iteration, the M-step included.
func BenchmarkPass(b *testing.B) {
	b.Run("1M/workers=1", func(b *testing.B) { measurePass(b, simulated(b, "personal-guessing", 1e6), 1, 8) })

	// Small files, each a shard, give 64 workers something to do on one machine.
	exam := simulated(b, "personal-guessing", 1000)
	parts, err := filepath.Glob(filepath.Join(exam, "drawn", "responses", "*.parquet"))
	if err != nil || len(parts) != 1 {
		b.Fatal(parts, err)
	}
	for n := range 63 {
		write(b, fmt.Sprintf("%s-%d.parquet", parts[0], n), read(b, parts[0]))
	}
	write(b, filepath.Join(exam, "job.yaml"), "data: {files: [drawn/responses], ignore: [id]}\nmodel: {default: personal-guessing, alternatives: 5}\n")
	for count := 1; count <= 64; count *= 2 {
		b.Run(fmt.Sprint("64k/workers=", count), func(b *testing.B) { measurePass(b, exam, count, 30) })
	}
}

func measurePass(b *testing.B, exam string, count int, passes float64) {
	for b.Loop() {
		workers, settings := startWorkers(b, exam, count)
		monitor := proctest.FreeAddress(b)
		c := calibrate(b, exam, "results", slices.Concat(settings, endless, []string{"monitor.listen=" + monitor})...)
		first := afterPasses(b, c, monitor, 6)
		last := afterPasses(b, c, monitor, first["thetagrid_passes_total"]+passes)
		perPass := func(name string) float64 {
			return (last[name] - first[name]) / (last["thetagrid_passes_total"] - first["thetagrid_passes_total"])
		}
		b.ReportMetric(perPass("thetagrid_received_bytes_total")/1e3, "kB-in/pass")
		b.ReportMetric(perPass("thetagrid_sent_bytes_total")/1e3, "kB-out/pass")
		b.ReportMetric(perPass("process_cpu_seconds_total")*1e3, "coordinator-ms/pass")
		c.Kill()
		workers[0].Signal(syscall.SIGTERM)
		_, processor := usage(b, workers[0])
		b.ReportMetric(processor*1e3/last["thetagrid_passes_total"], "worker-ms/pass")
	}
}

// BenchmarkRecovery gives the time from a fault until passes go on without the stricken party, at default settings.
func BenchmarkRecovery(b *testing.B) {
	exam := simulated(b, "personal-guessing", 200_000)
	for _, fault := range []string{"killed", "frozen", "slow", "cut-off", "stopped", "coordinator-killed"} {
		b.Run(fault, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(recovery(b, exam, fault).Seconds(), "s-to-recover")
			}
		})
	}
}

func recovery(b *testing.B, exam, fault string) time.Duration {
	address, monitor, survivor := proctest.FreeAddress(b), proctest.FreeAddress(b), proctest.FreeAddress(b)
	link, output := proctest.NewLink(b, address), b.TempDir()
	startNATS(b, address, b.TempDir())
	proctest.Start(b, exam, "worker", "--nats-url", address, "--threads", "1", "--allow", exam, "--allow", output, "--monitor-listen", survivor)
	victim := proctest.Start(b, exam, "worker", "--nats-url", link.Address, "--threads", "1", "--allow", exam, "--allow", output)
	settings := append([]string{"nats.url=nats://" + address, "nats.workers=2", "monitor.listen=" + monitor}, endless...)
	c := calibrate(b, exam, output, settings...)
	defer func() { c.Kill(); victim.Kill() }()
	shards, start := afterPasses(b, c, monitor, 6)["thetagrid_shards"], time.Now()
	switch fault {
	case "killed":
		victim.Kill()
	case "frozen":
		victim.Signal(syscall.SIGSTOP)
	case "slow":
		go func() {
			for !ended(victim) {
				victim.Signal(syscall.SIGSTOP)
				time.Sleep(200 * time.Millisecond)
				victim.Signal(syscall.SIGCONT)
				time.Sleep(5 * time.Millisecond)
			}
		}()
	case "cut-off":
		link.Stall()
	case "stopped":
		victim.Signal(syscall.SIGTERM)
	case "coordinator-killed":
		c.Kill()
		c = calibrate(b, exam, output, settings...)
		afterPasses(b, c, monitor, 2)
		return time.Since(start)
	}
	proctest.Eventually(b, "the survivor holds all", func() bool { return proctest.Metrics(survivor)["thetagrid_shards_held"] == shards })
	afterPasses(b, c, monitor, proctest.Metrics(monitor)["thetagrid_passes_total"]+1)
	return time.Since(start)
}
