package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// Access is how a client proves itself to a server, or what an embedded server asks of its clients.
type Access struct {
	Token          string
	User, Password string
	Credentials    string // a .creds file; clients only
	CA             string // a PEM file of the authorities that vouch for the other side
	Cert, Key      string // PEM files of this side's certificate
}

const (
	redialAfter = 200 * time.Millisecond
	pingEvery   = 3 * time.Second // a link that has gone silent is given up after three
)

// Dial connects to one of a comma-separated list of servers. It tries until ctx
// ends, and the connection then mends itself for ever. A wrong address or
// refused credentials give a problem. No error or log line holds a secret.
func Dial(ctx context.Context, urls string, access Access, log *slog.Logger) (*nats.Conn, error) {
	hosts, err := hostsOf(urls)
	if err != nil {
		return nil, err
	}
	log = log.With("broker", hosts)
	options := append(access.clientOptions(), mending(log)...)
	if err := check(options); err != nil {
		return nil, problem.New("cannot use the NATS credentials: "+err.Error(), "check the files that the nats settings name")
	}
	for attempt := 0; ; attempt++ {
		conn, err := nats.Connect(urls, options...)
		switch {
		case err == nil:
			return conn, nil
		case refusal(err):
			return nil, problem.New(fmt.Sprintf("cannot log in to NATS at %s: %v", hosts, err),
				"check the token, user, password, credentials and certificates")
		case attempt == 0:
			log.Info("waiting for the broker", "cause", err)
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("cannot reach NATS at %s: %w", hosts, errors.Join(err, context.Cause(ctx)))
		case <-time.After(redialAfter):
		}
	}
}

// hostsOf returns the part of the addresses that may be shown.
func hostsOf(urls string) (string, error) {
	var hosts []string
	addresses := strings.Split(strings.Trim(urls, ", "), ",")
	for n, address := range addresses {
		rest := strings.Join(addresses[n:], ",")
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		parsed, err := url.Parse(address)
		// A bare / # or comma cuts a password short, and its start then looks like a host.
		if err != nil || parsed.Host == "" || parsed.User == nil && strings.Contains(rest, "@") {
			return "", problem.New("the NATS address is not a URL",
				"write nats://host:4222, and give a password or token in its own setting")
		}
		hosts = append(hosts, parsed.Host)
	}
	return strings.Join(hosts, ","), nil
}

func (a Access) clientOptions() []nats.Option {
	var options []nats.Option
	if a.Token != "" {
		options = append(options, nats.Token(a.Token))
	}
	if a.User != "" {
		options = append(options, nats.UserInfo(a.User, a.Password))
	}
	if a.Credentials != "" {
		options = append(options, nats.UserCredentials(a.Credentials))
	}
	if a.CA != "" {
		options = append(options, nats.RootCAs(a.CA))
	}
	if a.Cert != "" || a.Key != "" {
		options = append(options, nats.ClientCert(a.Cert, a.Key))
	}
	return options
}

func mending(log *slog.Logger) []nats.Option {
	return []nats.Option{
		nats.Name("thetagrid"),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(redialAfter),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // what still matters is said again; the rest would arrive stale
		nats.PingInterval(pingEvery),
		nats.FlusherTimeout(3 * pingEvery),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Info("the broker is gone; waiting for it", "cause", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("the broker is back") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "cause", err) }),
	}
}

// check applies the options, which makes them read their files.
func check(options []nats.Option) error {
	settings := nats.GetDefaultOptions()
	for _, option := range options {
		if err := option(&settings); err != nil {
			return err
		}
	}
	return nil
}

// refusal reports whether trying again would meet the same answer.
func refusal(err error) bool {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return true
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" { // the server's TLS alert
		return true
	}
	for _, known := range []error{
		nats.ErrAuthorization, nats.ErrAuthExpired, nats.ErrAuthRevoked, nats.ErrAccountAuthExpired, nats.ErrSecureConnWanted,
	} {
		if errors.Is(err, known) {
			return true
		}
	}
	return false
}
