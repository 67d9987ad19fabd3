// Package testutil gives tests the heeler binary as it is in the tree, the pinned
// clients, scratch repositories, and short strings that say what was rendered,
// decoded or found.
package testutil

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"heeler/internal/prove/isolate"
)

// Root returns the root of the source tree.
var Root = sync.OnceValue(func() string {
	// A test starts in its package's folder.
	dir := start
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
})

var start, _ = os.Getwd()

// BinaryVariable names a heeler that is built already, for tests that run where Go is not installed.
const BinaryVariable = "HEELER_TEST_BINARY"

// built goes to one place for all test packages, so that it is linked once and
// no package has to clean up.
var built = sync.OnceValues(func() (string, error) {
	if binary := os.Getenv(BinaryVariable); binary != "" {
		return binary, nil
	}
	dir := filepath.Join(Root(), ".cache", "test")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-buildvcs=false", "-o", dir+string(filepath.Separator), "./cmd/heeler")
	build.Dir, build.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	// The test cache knows only the files that a test process looks at itself.
	for _, sources := range []string{"cmd", "internal"} {
		_ = filepath.Walk(filepath.Join(Root(), sources), func(string, os.FileInfo, error) error { return nil })
	}
	return exec.LookPath(filepath.Join(dir, "heeler"))
})

// Heeler returns the path of a freshly built heeler.
func Heeler(t testing.TB) string {
	t.Helper()
	path, err := built()
	if err != nil {
		t.Fatalf("cannot build heeler: %v", err)
	}
	return path
}

var isolation = sync.OnceValue(func() error {
	heeler, err := built()
	if err == nil && !isolate.CanIsolate(heeler) {
		err = errors.New("real clients are run only in a network namespace, and none can be made here")
	}
	return err
})

// Missing skips a test for want of a program, or fails it if CI is set.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Scratch returns a folder for projects and homes, which goes when the test
// ends. Unlike t.TempDir it is not in /tmp, which sandboxes leave writable.
func Scratch(t testing.TB) string {
	t.Helper()
	dir, err := isolate.Scratch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := isolate.Discard(dir); err != nil {
			t.Error(err)
		}
	})
	return dir
}

// Run runs a client against the scripted model, and fails the test unless it was isolated and
// stayed until the script's end. A client that meets a transient fault before it has asked the
// model has changed nothing, and is started again.
func Run(t testing.TB, spec isolate.Spec) *isolate.Result {
	t.Helper()
	if spec.Heeler == "" {
		spec.Heeler = Heeler(t)
	}
	result, err := isolate.Run(t.Context(), spec)
	for try := 1; try < isolate.Tries && err == nil && result.TransientFault != "" && len(result.Requests) == 0; try++ {
		t.Log("starting the client again, because", result.TransientFault)
		result, err = isolate.Run(t.Context(), spec)
	}
	switch {
	case err != nil:
		t.Fatal(err)
	case !result.Isolated:
		t.Fatal("the client was not in a network namespace")
	case !result.Finished:
		t.Fatal(result.Failure())
	}
	return result
}

// Answered checks that the result of each step, in turn, holds its text.
func Answered(t testing.TB, result *isolate.Result, texts ...string) {
	t.Helper()
	for i, text := range texts {
		if !strings.Contains(result.Answers[i].Text, text) {
			t.Errorf("step %d: want %q in:\n%s", i, text, result.Answers[i].Text)
		}
	}
}
