// Package isolate runs a real client against the scripted model, with a scratch
// home and an empty environment. On Linux both are shut into namespaces that
// have loopback alone and take every process with them when they end; elsewhere
// dead-end proxy variables have to do, and the result says so.
package isolate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"heeler/internal/client"
	"heeler/internal/prove/mockmodel"
)

// DefaultTimeout is how long a client may run unless a Spec says otherwise.
const DefaultTimeout = 3 * time.Minute

// Tries is how often a run is made before one with a TransientFault counts.
const Tries = 5

// Spec describes one run. Paths are absolute. The client is let loose on
// Project and Home, so both must be scratch folders.
type Spec struct {
	Driver *client.Driver
	// Bin is the client's program, and Heeler this program.
	Bin, Heeler   string
	Project, Home string
	// Start is the folder where the client starts, as a path from Project.
	Start  string
	Bypass bool
	// Ordinary runs the client as an ordinary user, even where this is root.
	Ordinary bool
	// Off lists the layers to switch off, by editing Project and Home.
	Off []client.Layer
	// Prompt is what the user says.
	Prompt string
	// Steps are sent one by one, and then Turns. Their paths may start at Start.
	Steps []client.Step
	Turns []mockmodel.Turn
	// Servers names the stub MCP servers to offer, and Tools their tools other
	// than ReadTool and WriteTool.
	Servers, Tools []string
	// Trust runs when the driver has set up Home, and gets the client's
	// environment.
	Trust func(getenv func(string) string) error

	// Args come before the last of the driver's, and Env overrides its variables.
	Args []string
	Env  map[string]string
	// Path lists folders that come first on PATH.
	Path []string
	// System, if set, stands in for SystemPath, which comes last on PATH.
	System []string
	// NoHeeler leaves Heeler off PATH.
	NoHeeler bool
	// Cache is a folder to share between runs; by default the run has its own.
	Cache string
	// Etc is a folder whose files the client sees in /etc, on top of the real
	// ones. It needs the namespaces.
	Etc     string
	Timeout time.Duration
}

// Result is what came of a run.
type Result struct {
	mockmodel.Transcript
	Exit
	// Isolated says that the client had no network but loopback.
	Isolated bool
	// TransientFault describes a chance fault of the client that struck this run.
	TransientFault string
}

// Failure says why the client did not stay until the script's end, or is "".
func (r *Result) Failure() string {
	switch {
	case r.Finished:
		return ""
	case r.TimedOut:
		return "the client hung and was stopped"
	}
	said := strings.Fields(cmp.Or(r.Stderr, r.Stdout, "it printed nothing"))
	return fmt.Sprintf("the client ended early with exit code %d: %s", r.Code, strings.Join(said[max(0, len(said)-40):], " "))
}

// Run starts the client, plays the script to it, and waits for its end. A client
// that fails or hangs is a result; an error means that the set-up itself failed.
func Run(ctx context.Context, spec Spec) (*Result, error) {
	w, err := openWorkspace(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer w.close()

	dir := filepath.Join(spec.Project, filepath.FromSlash(spec.Start))
	m := mockmodel.New(spec.Driver, dir, append(mockmodel.OneByOne(spec.Steps...), spec.Turns...))
	defer m.Serve(w.runner.listener)()
	job, err := w.prepare(dir, strings.TrimSpace(spec.Prompt+" Follow "+m.Mark()+"."))
	if err != nil {
		return nil, err
	}
	result := &Result{Isolated: w.runner.isolated}
	result.Exit, err = w.runner.run(ctx, job)
	if result.Transcript = m.Settle(); err != nil {
		return nil, err
	}
	result.TransientFault = transientFault(spec.Driver, result)
	return result, nil
}

func transientFault(driver *client.Driver, r *Result) string {
	if driver.TransientFault == nil {
		return ""
	}
	found := driver.TransientFault(r.Stderr)
	for _, request := range r.Requests {
		found = cmp.Or(found, driver.TransientFault(request.Text))
	}
	return found
}

// Command is a program to run isolated, without a model.
type Command struct {
	Args  []string
	Dir   string
	Env   map[string]string
	Stdin []byte
}

// Exec runs commands one after the other, shut in as a client would be. Of the
// spec it needs only Heeler and Home.
func Exec(ctx context.Context, spec Spec, commands ...Command) ([]Exit, error) {
	w, err := openWorkspace(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer w.close()
	// With nobody listening, the proxy variables lead nowhere.
	w.runner.listener.Close()
	exits := make([]Exit, len(commands))
	for i, c := range commands {
		env := maps.Clone(w.env)
		maps.Copy(env, c.Env)
		job := job{Args: c.Args, Dir: cmp.Or(c.Dir, spec.Home), Env: environ(env), Stdin: c.Stdin, Timeout: cmp.Or(spec.Timeout, DefaultTimeout)}
		if exits[i], err = w.runner.run(ctx, job); err != nil {
			return nil, err
		}
	}
	return exits, nil
}

const scratchPrefix = "heeler-prove-"

// Scratch makes a folder for projects and homes. It avoids /tmp, which clients
// treat specially: their sandboxes leave it open, and Codex refuses a home there.
func Scratch() (string, error) {
	var errs []error
	for _, base := range scratchBases() {
		dir, err := os.MkdirTemp(base, scratchPrefix)
		if err == nil {
			return filepath.EvalSymlinks(dir)
		}
		errs = append(errs, err)
	}
	return "", fmt.Errorf("cannot make a scratch folder: %w; set TMPDIR to a writable one", errors.Join(errs...))
}

// Discard removes a scratch folder, also where a client left parts read-only.
func Discard(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, d os.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// CanIsolate reports whether runs will be shut into a network namespace.
func CanIsolate(heeler string) bool {
	c, err := openRunner(context.Background(), heeler, mountPlan{})
	if err != nil {
		return false
	}
	defer c.close()
	return c.isolated
}
