// Package s3test starts an S3 server on loopback, for tests.
package s3test
