package proctest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var programs string // the folder that they are built into

// Main runs a package's tests, and then removes the programs built for them.
func Main(m *testing.M) int {
	var err error
	if programs, err = os.MkdirTemp("", "thetagrid-programs"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(programs)
	return m.Run()
}

// Root returns the top folder of the module.
func Root(t testing.TB) string {
	t.Helper()
	root, err := findRoot()
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// Programs returns the folder that holds coordinator and worker. The first call builds them.
func Programs(t testing.TB) string {
	t.Helper()
	if programs == "" {
		t.Fatal("TestMain must call proctest.Main")
	}
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return programs
}

// NATS is the name under which Start runs a NATS server, of the version that the module uses.
const NATS = "nats-server"

// program returns the path of one of ours, of the NATS server, or of one that is given by its path.
func program(t testing.TB, name string) string {
	t.Helper()
	if filepath.IsAbs(name) {
		return name
	}
	folder := Programs(t)
	if name == NATS {
		if err := buildNATS(); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, name)
}

var findRoot = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(module))), err
})

var (
	build     = sync.OnceValue(func() error { return compile("./cmd/...") })
	buildNATS = sync.OnceValue(func() error { return compile("github.com/nats-io/nats-server/v2") })
)

func compile(packages string) error {
	root, err := findRoot()
	if err != nil {
		return err
	}
	command := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", programs, packages)
	command.Dir = root
	if said, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("building the programs: %w\n%s", err, said)
	}
	return touchSources(root)
}

// touchSources opens every folder of sources. go test keys its cache on what a
// test opens, and would otherwise report a stale pass after a program changed.
func touchSources(root string) error {
	for _, top := range []string{"cmd", "internal", "pkg"} {
		err := fs.WalkDir(os.DirFS(root), top, func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			return err
		}
	}
	return nil
}
