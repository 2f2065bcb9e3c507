package broker

import (
	"fmt"
	"log/slog"
	"sync"
)

// complaints is the server's logger. Start tells of a failure in no other way.
type complaints struct {
	log   *slog.Logger
	mu    sync.Mutex
	first error
}

func (c *complaints) fatal() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.first
}

func (c *complaints) Fatalf(format string, values ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.first == nil {
		c.first = fmt.Errorf(format, values...)
	}
}

func (c *complaints) Errorf(format string, values ...any) {
	c.log.Info("the broker reports an error", "cause", fmt.Sprintf(format, values...))
}

func (*complaints) Warnf(string, ...any)   {}
func (*complaints) Noticef(string, ...any) {}
func (*complaints) Debugf(string, ...any)  {}
func (*complaints) Tracef(string, ...any)  {}
