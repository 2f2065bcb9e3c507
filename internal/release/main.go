package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const dist = "dist"

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 {
		platforms = os.Args[1:]
	}
	for _, name := range platforms {
		system, processor, _ := strings.Cut(name, "/")
		if err := release(platform{system, processor}); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

type platform struct{ system, processor string }

func (p platform) name() string { return "thetagrid-" + p.system + "-" + p.processor }

// goCommand runs the go command for the platform, and returns what it prints.
func (p platform) goCommand(arguments ...string) (string, error) {
	command := exec.Command("go", arguments...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.system, "GOARCH="+p.processor)
	command.Stderr = os.Stderr
	printed, err := command.Output()
	return string(printed), err
}

// release writes a platform's archive, and prints its checksum as sha256sum would.
func release(p platform) error {
	programs, err := os.MkdirTemp("", "thetagrid-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(programs)
	if _, err := p.goCommand("build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", programs, "./cmd/..."); err != nil {
		return err
	}
	name, archive, err := p.archive(programs)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dist, 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dist, name), archive, 0o666); err != nil {
		return err
	}
	fmt.Printf("%x  %s\n", sha256.Sum256(archive), name)
	return nil
}
