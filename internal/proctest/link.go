package proctest

import (
	"net"
	"sync"
	"testing"
)

// A Link relays connections to a server, and fails on request as networks do.
type Link struct {
	Address string // on loopback

	mu      sync.Mutex
	mended  *sync.Cond
	stalled bool
	conns   []net.Conn
}

// NewLink relays to host:port until the test ends.
func NewLink(t testing.TB, server string) *Link {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	l := &Link{Address: listener.Addr().String()}
	l.mended = sync.NewCond(&l.mu)
	t.Cleanup(func() { listener.Close(); l.Cut(); l.Mend() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", server)
			if err != nil {
				near.Close()
				continue
			}
			l.mu.Lock()
			l.conns = append(l.conns, near, far)
			l.mu.Unlock()
			go l.relay(near, far)
			go l.relay(far, near)
		}
	}()
	return l
}

func (l *Link) relay(from, to net.Conn) {
	defer to.Close()
	buffer := make([]byte, 64<<10)
	for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
		l.mu.Lock()
		for l.stalled {
			l.mended.Wait()
		}
		l.mu.Unlock()
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// Cut closes the connections there are, and loses what they were carrying.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		conn.Close()
	}
	l.conns = nil
}

// Stall holds back all traffic until Mend.
func (l *Link) Stall() { l.set(true) }

// Mend lets traffic flow again.
func (l *Link) Mend() { l.set(false) }

func (l *Link) set(stalled bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stalled = stalled
	l.mended.Broadcast()
}
