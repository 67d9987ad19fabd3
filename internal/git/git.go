// Package git asks git about a checkout, so that Heeler reads its configuration,
// index and refs exactly as git does. Git is started only when a question is
// put. It runs nothing that the configuration names, reaches no server, and
// writes nothing in the repository. Only [Fetch] reaches one, for `heeler update`.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// NoFile is an empty file to git on every system. Not every git for Windows can read NUL.
const NoFile = "/dev/null"

// Command returns git with the arguments, to be run in dir without a pager, hook,
// file monitor, signature check, fetch or optional lock. A command that looks at
// the content of the working tree needs [Checkout.Command], which also turns off
// the filters.
func Command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", slices.Concat([]string{
		"--no-pager", "--no-optional-locks",
		// Older versions would take "false" for the name of the monitor.
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "log.showSignature=false",
	}, args)...)
	cmd.Dir = dir
	// The empty list of protocols outranks any that the configuration allows.
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), redirects), "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

// redirects reports whether a variable would turn a question to another
// repository or index, as those do that git sets for its hooks. The ones that
// say where the user's configuration is count for the agent's git too.
func redirects(variable string) bool {
	return strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_CONFIG_")
}

// Output runs a command and returns what it prints. A failure gives git's own
// words, and wraps the [exec.ExitError].
func Output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		complaint, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		return out, fmt.Errorf("git: %s (%w)", complaint, err)
	}
	return out, err
}

// Split parts what git prints under -z.
func Split[T string | []byte](out T) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}
