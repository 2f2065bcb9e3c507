package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

func TestMain(m *testing.M) { os.Exit(proctest.Main(m)) }

func TestTheUnpackedProgramsRunAnExample(t *testing.T) {
	t.Chdir(proctest.Root(t))
	here, folder := platform{runtime.GOOS, runtime.GOARCH}, t.TempDir()
	_, archive, err := here.archive(proctest.Programs(t))
	if err != nil {
		t.Fatal(err)
	}
	unpack := exec.Command("tar", "-xzf", "-")
	unpack.Dir, unpack.Stdin = folder, bytes.NewReader(archive)
	if said, err := unpack.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	top := filepath.Join(folder, here.name())
	proctest.Start(t, top, filepath.Join(top, "coordinator"), "calibrate", "--config", "examples/lsat7.yaml").Succeed()
	proctest.Start(t, top, filepath.Join(top, "worker"), "--version").Succeed()
}

func TestWindowsGetsAZipWithTheLicences(t *testing.T) {
	t.Chdir(proctest.Root(t))
	name, archive, err := platform{"windows", "arm64"}.archive(t.TempDir())
	if err != nil || name != "thetagrid-windows-arm64.zip" {
		t.Fatal(name, err)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"LICENSE", "examples/exam/key.csv", "licences/github.com/apache/arrow-go/v18/NOTICE.txt"} {
		if _, err := fs.Stat(files, "thetagrid-windows-arm64/"+name); err != nil {
			t.Error(err)
		}
	}
}
