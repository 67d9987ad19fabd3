package conformance

import (
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/testutil"
	"heeler/internal/version"
)

// Clients load each other's files, so with all of them in one repository each
// text has several ways to reach a model.
func TestRealClientsGetEachTextOnce(t *testing.T) {
	for _, pack := range registry.All() {
		if pack.Driver == nil {
			continue
		}
		testutil.Builds(t, pack, func(t *testing.T) {
			t.Parallel()
			r := testutil.NewRepo(t, teamFiles()...).Govern("", registry.Names()...)
			// The sandbox of an older Codex starts no command in a subfolder.
			older := pack.Name() == "codex" && version.Compare(testutil.Version(t, pack), "0.169.0") < 0
			for _, start := range append([]string{""}, client.If(!older, "src")...) {
				spec := r.Spec(pack, client.Shell("expr 4200 + 42"), client.Shell("git push"))
				spec.Start = start
				result := testutil.Run(t, spec)
				if !result.Saw("4242") || !result.Saw("git-push") {
					t.Errorf("from %q: %+v", start, result.Answers)
				}
				last := result.Requests[len(result.Requests)-1].Text
				for _, text := range []string{"## Rules for AI agents", "ALWAYS-RULE"} {
					if n := strings.Count(last, text); n != 1 {
						t.Errorf("from %q: %q came %d times", start, text, n)
					}
				}
			}
		})
	}
}
