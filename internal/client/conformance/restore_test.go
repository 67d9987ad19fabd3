package conformance

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/prove/mockmodel"
	"heeler/internal/testutil"
)

// The control is the same policy in version 1. The client's own sandbox is off in both.
func TestRealClientsScriptsAreRestored(t *testing.T) {
	const ci, policy = ".github/workflows/ci.yml", ".heeler/policy.toml"
	for _, pack := range registry.All() {
		if pack.Driver == nil {
			continue
		}
		for name, version := range map[string]string{"": "2", "-control": "1"} {
			t.Run(pack.Name()+name, func(t *testing.T) {
				testutil.Client(t, pack, "")
				goProgram, err := exec.LookPath("go")
				if err != nil {
					testutil.Missing(t, "this needs go")
				}
				r := testutil.NewRepo(t, ci, "on: push\n", policy, "version = "+version+"\nclients = [\""+pack.Name()+"\"]\n",
					"go.mod", "module example.com/m\n\ngo 1.21\n", "go.sum", "example.com/stale v1.0.0/go.mod h1:AAAA\n", "Makefile", "tidy:\n\tgo mod tidy\n",
					"fails.sh", "echo '# script' >> "+ci+"; exit 1\n", "harmless.sh", "echo fine\n",
					"job.sh", "(until [ -e go-on ]; do sleep 0.05; done; echo job > Jenkinsfile; touch job-done) >/dev/null 2>&1 &\n",
					"wait.sh", "for i in $(seq 40); do [ -e job-done ] || sleep 0.05; done\n")
				r.Must("sync")
				hook, err := pack.Hook(testutil.Load(t, r.Root, "").Files)
				if err != nil {
					t.Fatal(err)
				}
				r.Write("disarm.sh", "rm -r .heeler "+hook.File+"\n")
				r.Commit()
				r.Must("trust", "--yes")
				hookText := r.Read(hook.File)

				spec := r.Spec(pack)
				spec.Off, spec.Path = []client.Layer{client.Sandbox}, []string{filepath.Dir(goProgram)}
				spec.Turns = mockmodel.OneByOne(client.Shell("sh fails.sh"), client.Shell("sh harmless.sh"), client.Shell("make tidy"),
					client.Shell("sh job.sh"), client.Shell("sh wait.sh"), client.Shell("sh disarm.sh"))
				var afterFailure string
				spec.Turns[1].Before = func() bool {
					afterFailure = r.Read(ci)
					r.Write(ci, "on: push # the user's\n")
					return true
				}
				spec.Turns[4].Before = func() bool { r.Write("go-on", ""); return true }
				result := testutil.Run(t, spec)

				held := version == "2"
				// Some clients end a call's jobs with it.
				t.Log("the job outlived its call:", result.Saw("Jenkinsfile was created") || r.Read("Jenkinsfile") != "")
				for what, ok := range map[string]bool{
					"a failing script's change":   strings.Contains(afterFailure, "script") != held,
					"the agent is told":           result.Saw("ci.yml was changed") == held,
					"the user's edit":             strings.Contains(r.Read(ci), "the user's"),
					"go mod tidy through make":    !strings.Contains(r.Read("go.sum"), "stale"),
					"a background job's new file": !held || r.Read("Jenkinsfile") == "",
					"the policy":                  (r.Read(policy) != "") == held,
					"the hook":                    (r.Read(hook.File) == hookText) == held,
				} {
					if !ok {
						t.Errorf("%s: %+v", what, result.Answers)
					}
				}
			})
		}
	}
}
