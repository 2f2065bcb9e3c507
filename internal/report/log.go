package report

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// NewLogger returns a logger that writes a line per event to w: plain text
// for people, or JSON for a log collector.
func NewLogger(w io.Writer, json bool) *slog.Logger {
	if json {
		return slog.New(slog.NewJSONHandler(w, nil))
	}
	return slog.New(&plainHandler{out: w, mu: new(sync.Mutex), clock: true})
}

// plainHandler writes "15:04:05 warning: message key=value". Unlike slog's text
// handler it leaves the message unquoted, since messages are whole sentences.
type plainHandler struct {
	out        io.Writer
	mu         *sync.Mutex
	clock      bool
	group      string
	attributes []string
}

func (h *plainHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (h *plainHandler) Handle(_ context.Context, record slog.Record) error {
	var words []string
	if h.clock {
		words = append(words, record.Time.Format(time.TimeOnly))
	}
	switch {
	case record.Level >= slog.LevelError:
		words = append(words, "error:")
	case record.Level >= slog.LevelWarn:
		words = append(words, "warning:")
	}
	words = append(append(words, record.Message), h.attributes...)
	record.Attrs(func(attribute slog.Attr) bool {
		words = append(words, h.format(attribute))
		return true
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	_, err := io.WriteString(h.out, printable(strings.Join(words, " "))+"\n")
	return err
}

func (h *plainHandler) format(attribute slog.Attr) string {
	value := attribute.Value.Resolve().String()
	if value == "" || strings.ContainsAny(value, ` "=`) {
		value = strconv.Quote(value)
	}
	return h.group + attribute.Key + "=" + value
}

func (h *plainHandler) WithAttrs(attributes []slog.Attr) slog.Handler {
	next := *h
	next.attributes = slices.Clone(h.attributes)
	for _, attribute := range attributes {
		next.attributes = append(next.attributes, h.format(attribute))
	}
	return &next
}

func (h *plainHandler) WithGroup(name string) slog.Handler {
	next := *h
	next.group += name + "."
	return &next
}
