package proctest

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience bounds a wait, so that a hang fails its test with the process's output.
const patience = 3 * time.Minute

// A Process is a running program. It is killed when its test ends.
type Process struct {
	t       testing.TB
	command *exec.Cmd
	ended   chan struct{}
	output  transcript
}

// Start runs coordinator or worker in a folder. As in a shell, words of the
// form NAME=value before the program's name set variables.
func Start(t testing.TB, folder string, words ...string) *Process {
	t.Helper()
	variables := os.Environ()
	for strings.Contains(words[0], "=") {
		variables, words = append(variables, words[0]), words[1:]
	}
	p := &Process{t: t, command: exec.Command(program(t, words[0]), words[1:]...), ended: make(chan struct{})}
	p.command.Dir, p.command.Env = folder, variables
	p.command.Stdout, p.command.Stderr = &p.output, &p.output
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.ended)
		_ = p.command.Wait() // Wait reports the exit code
	}()
	t.Cleanup(p.Kill)
	return p
}

// Output returns what the process has written so far, to either stream.
func (p *Process) Output() string { return p.output.String() }

// Ended returns a channel that is closed once the process has ended.
func (p *Process) Ended() <-chan struct{} { return p.ended }

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// Kill ends the process without warning, and waits until it is gone.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.ended
}

// Wait returns the exit code, which is -1 after a fatal signal.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatalf("%s does not end:\n%s", p.command, p.Output())
	}
	return p.command.ProcessState.ExitCode()
}

// State returns how the process ended, and what it used. It waits however long that takes.
func (p *Process) State() *os.ProcessState {
	<-p.ended
	return p.command.ProcessState
}

// Succeed waits for the process, and stops the test unless it exits with 0.
func (p *Process) Succeed() {
	p.t.Helper()
	if code := p.Wait(); code != 0 {
		p.t.Fatalf("%s exited with %d:\n%s", p.command, code, p.Output())
	}
}

// Await waits until the process has written the text. It returns false if the process ends first.
func (p *Process) Await(text string) bool {
	p.t.Helper()
	deadline := time.After(patience)
	for !strings.Contains(p.Output(), text) {
		select {
		case <-p.ended:
			return strings.Contains(p.Output(), text)
		case <-deadline:
			p.t.Fatalf("%s does not say %q:\n%s", p.command, text, p.Output())
		case <-time.After(time.Millisecond):
		}
	}
	return true
}

// promised holds the addresses that tests have been given. One may lie idle while its process restarts.
var promised sync.Map

// FreeAddress returns a host and port on loopback where nothing listens, and never the same twice.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if _, taken := promised.LoadOrStore(listener.Addr().String(), true); taken {
		return FreeAddress(t)
	}
	return listener.Addr().String()
}

// A transcript is a buffer that may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
