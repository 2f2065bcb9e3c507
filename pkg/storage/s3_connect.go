package storage

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

func connectS3() (Store, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" ||
		endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, problem.New("AWS_ENDPOINT_URL is not the address of a server", "write it like https://s3.example.org:9000")
	}
	secure := endpoint.Scheme == "https"
	transport, err := s3Transport(secure)
	if err != nil {
		return nil, err
	}
	provider, err := s3Credentials()
	if err != nil {
		return nil, err
	}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: credentials.New(provider), Secure: secure, Transport: transport,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")), // else asked of the bucket
	})
	if err != nil {
		return nil, problem.New("cannot use the S3 server: "+err.Error(), "check AWS_ENDPOINT_URL")
	}
	return s3{client}, nil
}

func s3Transport(secure bool) (*http.Transport, error) {
	transport, err := minio.DefaultTransport(secure)
	bundle := os.Getenv("AWS_CA_BUNDLE")
	if err != nil || !secure || bundle == "" {
		return transport, err
	}
	transport.TLSClientConfig.RootCAs = x509.NewCertPool()
	if pem, err := os.ReadFile(bundle); err != nil || !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
		return nil, &problem.Problem{File: bundle, Cause: "cannot read a certificate", Remedy: "check AWS_CA_BUNDLE"}
	}
	return transport, nil
}

// s3Credentials picks the first source that is set up, in the order of the AWS
// tools. Unlike them it asks the instance metadata service only when told to.
func s3Credentials() (credentials.Provider, error) {
	set := func(name string) bool { return os.Getenv(name) != "" }
	switch {
	case set("AWS_ACCESS_KEY_ID") != set("AWS_SECRET_ACCESS_KEY"):
		return nil, problem.New("only half of the S3 credentials is set", "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case set("AWS_ACCESS_KEY_ID"):
		return &credentials.EnvAWS{}, nil
	case set("AWS_WEB_IDENTITY_TOKEN_FILE"):
		return &credentials.IAM{Endpoint: os.Getenv("AWS_ENDPOINT_URL_STS")}, nil
	}
	file := &credentials.FileAWSCredentials{}
	found, err := file.RetrieveWithCredContext(nil)
	switch {
	case err == nil && found.AccessKeyID != "":
		return file, nil
	case set("AWS_PROFILE"):
		// The cause is left out: a parser may quote a line of the file.
		return nil, problem.New(fmt.Sprintf("found no S3 keys for the profile %q", os.Getenv("AWS_PROFILE")),
			"check AWS_PROFILE and AWS_SHARED_CREDENTIALS_FILE")
	case set("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), set("AWS_CONTAINER_CREDENTIALS_FULL_URI"),
		strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "false"):
		return &credentials.IAM{}, nil
	}
	return &credentials.Static{SignerType: credentials.SignatureAnonymous}, nil
}
