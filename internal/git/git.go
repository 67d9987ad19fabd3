// Package git asks git about a checkout, so that Heeler reads its configuration,
// index and refs exactly as git does. Git is started only when a question is
// put, and runs nothing that the repository's configuration names.
package git

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// harmless turns off the ways in which a repository's configuration makes a
// question start a program, reach a server or write a file.
var harmless = []string{
	"--no-pager", "--no-optional-locks",
	"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "protocol.allow=never",
}

// Command returns git with the arguments, to be run in dir.
func Command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", slices.Concat(harmless, args)...)
	cmd.Dir = dir
	return cmd
}

func ask(dir string, stdin []byte, args ...string) ([]byte, error) {
	cmd := Command(dir, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	return cmd.Output()
}

// split parts what git prints under -z.
func split(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}
