package s3test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// The server has one bucket, and the environment holds these keys.
const (
	Bucket    = "s3://exams"
	AccessKey = "test-access-key"
	SecretKey = "test-secret-key"
)

// Start serves an empty bucket until the test ends, and points this process and
// its children at it. Intercept, if given, may answer a request in place of the server.
func Start(t testing.TB, intercept func(w http.ResponseWriter, r *http.Request, server http.Handler)) {
	t.Helper()
	backend := s3mem.New()
	if err := backend.CreateBucket(Bucket[len("s3://"):]); err != nil {
		t.Fatal(err)
	}
	fake := gofakes3.New(backend).Server()
	handler := fake
	if intercept != nil {
		handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, fake) })
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	nowhere := filepath.Join(t.TempDir(), "absent")
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey,
		// Nothing of the user's own set-up may lead elsewhere.
		"AWS_ENDPOINT_URL_S3": "", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "", "AWS_WEB_IDENTITY_TOKEN_FILE": "",
		"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI": "", "AWS_CONTAINER_CREDENTIALS_FULL_URI": "", "AWS_EC2_METADATA_DISABLED": "",
		"AWS_SHARED_CREDENTIALS_FILE": nowhere, "AWS_CONFIG_FILE": nowhere,
	} {
		t.Setenv(name, value)
	}
}
