//go:build unix

package main

import (
	"context"
	"slices"
	"testing"
)

func TestTheWholeMachineIsNeverAllowedByDefault(t *testing.T) {
	for _, c := range []struct {
		folder      string
		flags, want []string
	}{
		{"/", nil, nil},
		{"/", []string{"--allow", "/"}, []string{"/"}},
		{t.TempDir(), nil, []string{"."}},
	} {
		t.Chdir(c.folder)
		var allowed []string
		command := new(settings).command(func(_ context.Context, s *settings) error { allowed = s.allow; return nil })
		command.SetArgs(append(c.flags, "--nats-url", "127.0.0.1:4222"))
		if err := command.Execute(); !slices.Equal(allowed, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("in %s with %v: allowed %v, error %v", c.folder, c.flags, allowed, err)
		}
	}
}
