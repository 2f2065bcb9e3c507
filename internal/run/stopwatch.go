package run

import (
	"time"

	"github.com/thetagrid/thetagrid/internal/output"
)

// A stopwatch times the stages of a run, one after another.
type stopwatch struct {
	timings []output.Timing
	since   time.Time
}

func (s *stopwatch) start(stage string) {
	s.timings = append(s.stop(), output.Timing{Stage: stage})
	s.since = time.Now()
}

func (s *stopwatch) stage() string { return s.timings[len(s.timings)-1].Stage }

func (s *stopwatch) stop() []output.Timing {
	if len(s.timings) > 0 {
		s.timings[len(s.timings)-1].Seconds = float64(time.Since(s.since).Microseconds()) / 1e6
	}
	return s.timings
}
