package broker

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/thetagrid/thetagrid/internal/proctest"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

const secret = "s3cr3t"

var quiet = slog.New(slog.DiscardHandler)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// selfSigned returns access by a certificate that is its own authority.
func selfSigned(t *testing.T) Access {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	cert := save(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(nil, template, template, public, private))}))
	key := save(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))}))
	return Access{CA: cert, Cert: cert, Key: key}
}

// dial also checks that the secret shows nowhere.
func dial(t *testing.T, url string, access Access, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var log bytes.Buffer
	conn, err := Dial(ctx, url, access, slog.New(slog.NewTextHandler(&log, nil)))
	conn.Close()
	if said := fmt.Sprint(err, log.String()); strings.Contains(said, secret) {
		t.Errorf("the secret shows in %q", said)
	}
	return err
}

func TestAnEmbeddedServerAdmitsOnlyItsOwn(t *testing.T) {
	ours, theirs := selfSigned(t), selfSigned(t)
	for name, c := range map[string]struct{ server, right, wrong Access }{
		"token":      {Access{Token: secret}, Access{Token: secret}, Access{Token: secret + "x"}},
		"password":   {Access{User: "u", Password: secret}, Access{User: "u", Password: secret}, Access{}},
		"TLS":        {Access{Cert: ours.Cert, Key: ours.Key}, Access{CA: ours.CA}, Access{CA: theirs.CA}},
		"mutual TLS": {ours, ours, Access{CA: ours.CA}},
		"no TLS":     {Access{}, Access{}, Access{CA: ours.CA}},
	} {
		t.Run(name, func(t *testing.T) {
			address := proctest.FreeAddress(t)
			e, err := Embed(Settings{Listen: address, Access: c.server}, quiet)
			if err != nil {
				t.Fatal(err)
			}
			defer e.Close(false)
			if err := dial(t, address, c.right, time.Minute); err != nil {
				t.Error(err)
			}
			if err := dial(t, address, c.wrong, 10*time.Second); !problem.Is(err) {
				t.Errorf("the wrong client gets %v", err)
			}
			if _, err := Embed(Settings{Listen: address}, quiet); err == nil || problem.Is(err) {
				t.Errorf("a second server on the port gets %v", err)
			}
		})
	}
}

func TestACredentialsFile(t *testing.T) {
	operator, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	accounts := &server.MemAccResolver{}
	_ = accounts.Store(must(account.PublicKey()), must(jwt.NewAccountClaims(must(account.PublicKey())).Encode(operator)))
	s := must(server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: -1, NoSigs: true, TrustedKeys: []string{must(operator.PublicKey())}, AccountResolver: accounts,
	}))
	s.Start()
	defer s.Shutdown()
	file := save(t, must(jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), must(user.Seed()))))
	if err := dial(t, s.ClientURL(), Access{Credentials: file}, time.Minute); err != nil {
		t.Error(err)
	}
	for _, wrong := range []Access{{}, {Credentials: file + ".absent"}} {
		if err := dial(t, s.ClientURL(), wrong, 10*time.Second); !problem.Is(err) {
			t.Errorf("%+v gets %v", wrong, err)
		}
	}
}

func TestASecretInTheAddressIsNeverShown(t *testing.T) {
	address := proctest.FreeAddress(t)
	for _, user := range []string{"nats://u:" + secret, secret, "nats://u:%" + secret, "nats://" + secret + "/x", "nats://u:" + secret + "#", "nats://" + secret + ",x"} {
		if dial(t, user+"@"+address, Access{}, time.Millisecond) == nil {
			t.Errorf("%s connects", user)
		}
	}
}

// Check only reads the settings: nothing listens on these addresses.
func TestListeningBeyondLoopbackNeedsAuthentication(t *testing.T) {
	certificate := selfSigned(t)
	for _, listen := range []string{":4222", "0.0.0.0:4222", "[::]:4222", "192.0.2.1:4222", "coordinator:4222"} {
		for _, open := range []Access{{}, {User: "u"}, {Password: secret}, {Cert: certificate.Cert, Key: certificate.Key}} {
			if err := (Settings{Listen: listen, Access: open}).Check(); !problem.Is(err) {
				t.Errorf("%s with %+v: %v", listen, open, err)
			}
		}
		for _, guarded := range []Access{{Token: secret}, {User: "u", Password: secret}, certificate} {
			if err := (Settings{Listen: listen, Access: guarded}).Check(); err != nil {
				t.Errorf("%s: %v", listen, err)
			}
		}
	}
	for listen, good := range map[string]bool{"127.0.0.1:4222": true, "localhost:4222": true, "[::1]:4222": true, "4222": false, "127.0.0.1:x": false} {
		if err := (Settings{Listen: listen}).Check(); (err == nil) != good {
			t.Errorf("%s: %v", listen, err)
		}
	}
}
