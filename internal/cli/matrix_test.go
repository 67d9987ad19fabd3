package cli_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"heeler/internal/prove/promise"
	"heeler/internal/testutil"
)

func TestMatrix(t *testing.T) {
	r := testutil.NewRepo(t).Govern("[[rule]]\nid = \"no-deploy\"\neffect = \"deny\"\nrun = [\"make deploy\"]\nreason = \"r\"", "codex", "devin")
	for _, c := range []struct{ client, want string }{
		{"codex", `(?s)B3\* +advisory +measured .*script advisory.*To close it: run .heeler upgrade`},
		{"codex", `no-deploy \(deny\)\s+native +yes: plain commands only\s+guard +yes\s+sandbox +no: holds only paths`},
		{"", `(?s)codex +devin\n.*B6\* +Commands can be forbidden by pattern +enforced +\w+ \(d\).*no-deploy +deny +native\+guard`},
		{"gemini", `^Gemini CLI: \d+ enforced`},
	} {
		args := []string{"matrix", c.client}
		if c.client == "" {
			args = args[:1]
		}
		if out := r.Must(args...); !regexp.MustCompile(c.want).MatchString(out) {
			t.Errorf("heeler matrix %s does not match %s:\n%s", c.client, c.want, out)
		}
	}
	var got struct{ Clients []promise.Matrix }
	if err := json.Unmarshal([]byte(r.Must("matrix", "--format", "json")), &got); err != nil || len(got.Clients) != 2 {
		t.Fatalf("%d clients, %v", len(got.Clients), err)
	}
	if m := got.Clients[0]; len(m.Promises) != 35 || m.Totals != promise.Count(m.Promises) || m.Totals.CoreEnforced != 3 {
		t.Errorf("%d promises: %s", len(m.Promises), m.Totals)
	}
}
