package report

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	barWidth    = 20
	redrawEvery = 50 * time.Millisecond
	logEvery    = 10 * time.Second // within one long pass
	eraseLine   = "\r\x1b[K"
)

// Progress shows how far a run is. On a terminal that is one line, redrawn in
// place, with warnings above it; elsewhere it is a log line per step. It is
// safe for concurrent use.
type Progress struct {
	log      *slog.Logger
	json     bool
	terminal io.Writer // nil: log lines
	width    int

	mu     sync.Mutex
	stage  string
	detail string
	share  float64 // of the current pass; negative while there is none
	shown  time.Time
}

// NewProgress returns a Progress that writes to w, in JSON lines if asked.
func NewProgress(w io.Writer, json bool) *Progress {
	if file, ok := w.(*os.File); ok && !json && os.Getenv("TERM") != "dumb" {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return newTerminalProgress(w, width)
		}
	}
	return &Progress{log: NewLogger(w, json), json: json}
}

func newTerminalProgress(w io.Writer, width int) *Progress {
	p := &Progress{terminal: w, width: width}
	p.log = slog.New(&plainHandler{out: aboveLine{p}, mu: &p.mu})
	return p
}

// Logger returns a logger whose lines do not disturb the display.
func (p *Progress) Logger() *slog.Logger { return p.log }

// Stage announces the next stage of the run, such as "reading".
func (p *Progress) Stage(name string) {
	p.mu.Lock()
	p.stage, p.detail, p.share = name, "", -1
	p.draw()
	p.mu.Unlock()
	if p.terminal == nil {
		p.log.Info(name)
	}
}

// Iteration announces the end of an iteration of the fit, and how far the
// maximum is thought to be.
func (p *Progress) Iteration(number int, logLikelihood, distance float64) {
	if p.terminal == nil {
		p.log.Info("iteration", "number", number, "log_likelihood", significant(logLikelihood, 10), "distance", significant(distance, 2))
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.detail = fmt.Sprintf("iteration %d, log-likelihood %s, %.0e to go", number, Number(logLikelihood, 2), distance)
	if time.Since(p.shown) >= redrawEvery {
		p.draw()
	}
}

// Shards announces how much of the current pass is done.
func (p *Progress) Shards(done, total int) {
	pause := logEvery
	if p.terminal != nil {
		pause = redrawEvery
	}
	p.mu.Lock()
	p.share = float64(done) / float64(max(total, done, 1))
	due, stage := time.Since(p.shown) >= pause, p.stage
	if due {
		p.draw()
	}
	p.mu.Unlock()
	if due && p.terminal == nil {
		p.log.Info(stage, "shards_done", done, "shards", total)
	}
}

// Close clears the display.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stage = ""
	p.draw()
}

// Fail says why the run ended, a line per fault.
func (p *Progress) Fail(err error) {
	p.Close()
	if p.json {
		p.log.Error(err.Error())
		return
	}
	for line := range strings.Lines(err.Error()) {
		p.log.Error(strings.TrimSuffix(line, "\n"))
	}
}

// draw needs the lock. A display that cannot be written is no reason to stop.
func (p *Progress) draw() {
	p.shown = time.Now()
	if p.terminal == nil {
		return
	}
	line := p.stage
	if p.stage != "" && p.share >= 0 {
		filled := int(p.share * barWidth)
		line += " [" + strings.Repeat("=", filled) + strings.Repeat(" ", barWidth-filled) + "] " + p.detail
	}
	_, _ = fmt.Fprintf(p.terminal, "%s%.*s", eraseLine, p.width-1, line)
}

// aboveLine writes log lines above the display. The handler holds the lock.
type aboveLine struct{ progress *Progress }

func (a aboveLine) Write(line []byte) (int, error) {
	defer a.progress.draw()
	_, err := fmt.Fprintf(a.progress.terminal, "%s%s", eraseLine, line)
	return len(line), err
}
