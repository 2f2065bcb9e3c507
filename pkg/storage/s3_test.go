package storage_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/thetagrid/thetagrid/internal/s3test"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

const file = s3test.Bucket + "/file"

func TestS3ReadsOnlyTheRangeAndSmallPiecesInFewRequests(t *testing.T) {
	var requests atomic.Int32
	var asked atomic.Value
	s3test.Start(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		requests.Add(1)
		asked.Store(r.Header.Get("Range"))
		server.ServeHTTP(w, r)
	})
	store, data := storage.New(), noise(4<<20)
	must(t, storage.WriteFile(t.Context(), store, file, data))
	object, err := store.Open(t.Context(), file)
	must(t, err)
	if _, err := object.ReadAt(make([]byte, 100), 5000); err != nil || asked.Load() != "bytes=5000-5099" {
		t.Errorf("asked for %v: %v", asked.Load(), err)
	}
	requests.Store(0)
	if got, err := io.ReadAll(storage.Reader(object)); err != nil || !bytes.Equal(got, data) || requests.Load() > 20 {
		t.Errorf("read %d bytes in %d requests: %v", len(got), requests.Load(), err)
	}
	must(t, storage.WriteFile(t.Context(), store, file, data[1:]))
	if _, err := object.ReadAt(make([]byte, 100), 0); err == nil || !strings.Contains(err.Error(), file+": the file has changed") {
		t.Errorf("after a change: %v", err)
	}
}

func TestS3ListsPageAfterPage(t *testing.T) {
	s3test.Start(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("list-type") {
			r.URL.RawQuery += "&max-keys=4"
		}
		server.ServeHTTP(w, r)
	})
	store := storage.New()
	for part := range 11 {
		must(t, storage.WriteFile(t.Context(), store, fmt.Sprintf("%s/part-%02d", file, part), []byte("x")))
	}
	if files, err := store.List(t.Context(), s3test.Bucket); err != nil || len(files) != 11 {
		t.Errorf("listed %d files: %v", len(files), err)
	}
}

func TestS3RetriesRefusalsAndBrokenAnswers(t *testing.T) {
	var requests, reads atomic.Int32
	s3test.Start(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case requests.Add(1)%3 == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Method == http.MethodGet && reads.Add(1) <= 2:
			whole := httptest.NewRecorder()
			server.ServeHTTP(whole, r)
			maps.Copy(w.Header(), whole.Header())
			w.WriteHeader(whole.Code)
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		default:
			server.ServeHTTP(w, r)
		}
	})
	store, data := storage.New(), noise(100_000)
	must(t, storage.WriteFile(t.Context(), store, file, data))
	if got, err := storage.ReadFile(t.Context(), store, file); err != nil || !bytes.Equal(got, data) || reads.Load() != 3 {
		t.Errorf("read %d bytes in %d answers: %v", len(got), reads.Load(), err)
	}
}

func TestS3Credentials(t *testing.T) {
	profiles, token := filepath.Join(t.TempDir(), "credentials"), filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(token, []byte("identity"), 0o600))
	must(t, os.WriteFile(profiles, []byte("[default]\naws_access_key_id=usual\naws_secret_access_key=s\n"+
		"[nightly]\naws_access_key_id=nightly\naws_secret_access_key=s\n"), 0o600))
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("WebIdentityToken") != "identity" {
			fmt.Fprint(w, `{"AccessKeyId": "container", "SecretAccessKey": "s", "Expiration": "2099-01-01T00:00:00Z"}`)
			return
		}
		fmt.Fprint(w, `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult>
			<Credentials><AccessKeyId>role</AccessKeyId><SecretAccessKey>s</SecretAccessKey><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials>
			</AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`)
	}))
	defer issuer.Close()
	for key, variables := range map[string][]string{
		"given":     {"AWS_ACCESS_KEY_ID=given", "AWS_SECRET_ACCESS_KEY=s", "AWS_SHARED_CREDENTIALS_FILE=" + profiles},
		"usual":     {"AWS_SHARED_CREDENTIALS_FILE=" + profiles},
		"nightly":   {"AWS_SHARED_CREDENTIALS_FILE=" + profiles, "AWS_PROFILE=nightly"},
		"role":      {"AWS_WEB_IDENTITY_TOKEN_FILE=" + token, "AWS_ROLE_ARN=arn", "AWS_ENDPOINT_URL_STS=" + issuer.URL},
		"container": {"AWS_CONTAINER_CREDENTIALS_FULL_URI=" + issuer.URL},
		"anonymous": nil,
		"refused":   {"AWS_SHARED_CREDENTIALS_FILE=" + profiles, "AWS_PROFILE=absent"},
	} {
		t.Run(key, func(t *testing.T) {
			var signature atomic.Value
			s3test.Start(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
				signature.Store(r.Header.Get("Authorization"))
				w.WriteHeader(http.StatusForbidden)
			})
			for _, variable := range append([]string{"AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY="}, variables...) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			_, err := storage.New().Open(t.Context(), file)
			signed, _ := signature.Load().(string)
			switch {
			case key == "refused":
				if !problem.Is(err) {
					t.Errorf("got %v, want a problem", err)
				}
			case !errors.Is(err, fs.ErrPermission):
				t.Errorf("got %v, want the server's refusal", err)
			case (key == "anonymous") != (signed == ""), signed != "" && !strings.Contains(signed, "Credential="+key+"/"):
				t.Errorf("signed with %q", signed)
			}
		})
	}
}

// Taken for a folder that is yet to be made, it would fail a run only at its end.
func TestAMissingBucketIsAProblem(t *testing.T) {
	s3test.Start(t, nil)
	for _, path := range []string{"s3://absent/results", "s3://absent", "s3://", "s3://no such/name"} {
		if _, err := storage.New().Stat(t.Context(), path); !problem.Is(err) {
			t.Errorf("%s: %v", path, err)
		}
	}
}
