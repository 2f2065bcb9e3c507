package broker

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// Settings describe an embedded server.
type Settings struct {
	Listen string // host:port; empty opens no port
	Access Access
	Folder string // for its store; see [Embed]
}

// Embedded is a server with JetStream in this process.
type Embedded struct {
	Conn   *nats.Conn // through memory, not through a port
	server *server.Server
	home   *home
}

// Check refuses settings that are wrong, or that would open the server to anyone on the network.
func (s Settings) Check() error {
	_, err := s.options()
	return err
}

func (s Settings) options() (*server.Options, error) {
	options := &server.Options{
		DontListen: s.Listen == "", NoSigs: true, NoSystemAccount: true, DisableJetStreamBanner: true,
		JetStream: true, JetStreamMaxMemory: 1 << 40, JetStreamMaxStore: 1 << 40,
	}
	if s.Listen == "" {
		return options, nil
	}
	host, port, err := net.SplitHostPort(s.Listen)
	number, portErr := strconv.ParseUint(port, 10, 16)
	if err != nil || portErr != nil || number == 0 {
		return nil, problem.New("nats.listen is not a host and a port", "write it like 127.0.0.1:4222")
	}
	options.Host, options.Port = host, int(number)
	a := s.Access
	switch {
	case a.Credentials != "":
		return nil, problem.New("nats.credentials does not work with nats.listen", "use nats.token, or nats.user and nats.password")
	case (a.User == "") != (a.Password == ""), a.Token != "" && a.User != "":
		return nil, problem.New("nats.listen takes a token, or else a user with a password", "set nats.token, or both nats.user and nats.password")
	case !loopback(host) && a.Token == "" && a.User == "" && a.CA == "":
		return nil, problem.New(fmt.Sprintf("nats.listen %s would let anyone on the network in", s.Listen),
			"set THETAGRID_NATS_TOKEN here and for the workers, or listen on 127.0.0.1")
	}
	options.Authorization, options.Username, options.Password = a.Token, a.User, a.Password
	if a.Cert != "" || a.Key != "" || a.CA != "" {
		options.TLSVerify = a.CA != ""
		if options.TLSConfig, err = a.serverTLS(); err != nil {
			return nil, problem.New("cannot serve TLS: "+err.Error(), "check nats.cert, nats.key and nats.ca")
		}
	}
	return options, nil
}

func (a Access) serverTLS() (*tls.Config, error) {
	if a.Cert == "" {
		return nil, errors.New("the server has no certificate")
	}
	return server.GenTLSConfig(&server.TLSConfigOpts{CertFile: a.Cert, KeyFile: a.Key, CaFile: a.CA, Verify: a.CA != ""})
}

func loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// Embed starts a server. Its store is in the folder, which it locks: a second
// process gets [ErrBusy]. An S3 folder stands for one in the user's cache, and
// no folder for a temporary one.
func Embed(settings Settings, log *slog.Logger) (*Embedded, error) {
	options, err := settings.options()
	if err != nil {
		return nil, err
	}
	e := &Embedded{}
	if e.home, err = occupy(settings.Folder); err != nil {
		return nil, err
	}
	options.StoreDir = e.home.store()
	if err := e.start(options, log); err != nil {
		e.Close(e.Inherited())
		return nil, fmt.Errorf("cannot start the broker: %w", err)
	}
	return e, nil
}

func (e *Embedded) start(options *server.Options, log *slog.Logger) (err error) {
	if e.server, err = server.NewServer(options); err != nil {
		return err
	}
	complaints := &complaints{log: log}
	e.server.SetLogger(complaints, false, false)
	e.server.Start() // returns once the server listens, or has failed
	if err := complaints.fatal(); err != nil {
		return err
	}
	access := Access{Token: options.Authorization, User: options.Username, Password: options.Password}
	e.Conn, err = nats.Connect("", append(append(access.clientOptions(), mending(log)...), nats.InProcessServer(e.server))...)
	return err
}

// Inherited reports whether an earlier process left its store in the folder.
func (e *Embedded) Inherited() bool { return e.home.inherited }

// Close stops the server. Unless its store is to be kept, it leaves nothing on disk.
func (e *Embedded) Close(keep bool) {
	if e.Conn != nil {
		e.Conn.Close()
	}
	if e.server != nil {
		e.server.Shutdown()
	}
	e.home.leave(keep)
}
