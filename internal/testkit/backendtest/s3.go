package backendtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob" // the driver
)

const bucketName = "sapmigrate"

// AWSVariables gives a process the server's fixed credentials, and keeps its SDK from looking for others.
var AWSVariables = []string{
	"AWS_ACCESS_KEY_ID=test-user", "AWS_SECRET_ACCESS_KEY=test-secret", "AWS_SESSION_TOKEN=", "AWS_PROFILE=", "AWS_REGION=us-east-1",
	"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
}

// S3 is a MinIO server with one bucket.
type S3 struct{ server }

// StartS3 starts a server, and sets AWSVariables in this process. Remove it even after an error.
func StartS3() (*S3, error) {
	s := &S3{}
	if err := s.prepare(); err != nil {
		return s, err
	}
	for _, variable := range AWSVariables {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return s, err
		}
	}
	data := filepath.Join(s.folder, "data")
	if err := os.MkdirAll(filepath.Join(data, bucketName), 0o700); err != nil {
		return s, err
	}
	s.stopSignal = os.Kill
	s.command = func() *exec.Cmd {
		c := exec.Command("minio", "server", "--quiet", "--address", s.port.Address(), data)
		// It calls no other host, and serves no console.
		c.Env = []string{"HOME=" + s.folder, "MINIO_ROOT_USER=test-user", "MINIO_ROOT_PASSWORD=test-secret", "MINIO_UPDATE=off", "MINIO_BROWSER=off"}
		return c
	}
	s.ready = func(ctx context.Context) error {
		bucket, err := blob.OpenBucket(ctx, s.url(""))
		if err != nil {
			return err
		}
		return errors.Join(bucket.WriteAll(ctx, "ready", nil, nil), bucket.Close())
	}
	return s, s.Start()
}

func (s *S3) url(path string) string {
	return fmt.Sprintf("s3://%s%s?endpoint=http://%s&use_path_style=true&region=us-east-1", bucketName, path, s.port.Address())
}

// NewStore returns the URL of an empty store.
func (s *S3) NewStore() string { return s.url("/" + rand.Text()) }
