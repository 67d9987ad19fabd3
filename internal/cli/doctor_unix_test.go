//go:build unix

package cli_test

import (
	"testing"

	"heeler/internal/client/registry"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

func TestRealProofVerifiesANewVersion(t *testing.T) {
	pack, _ := registry.Find("claude-code")
	bin := testutil.Client(t, pack, "")
	r := testutil.NewRepo(t).Govern("", pack.Name())
	wrapper := "#!/bin/sh\n[ \"$1\" = --version ] && echo 9.9.9 && exit\nexec " + isolate.Quote(bin) + " \"$@\"\n"
	if err := isolate.WriteProgram(r.Path("../bin/claude"), wrapper); err != nil {
		t.Fatal(err)
	}
	r.Programs = []string{r.Path("../bin")}
	testutil.Holds(t, r.Must("doctor"), "unverified on claude-code 9.9.9", "!Protection is on")
	r.Must("prove")
	testutil.Holds(t, r.Must("doctor"), "9.9.9 passed `heeler prove`", "Protection is on", "!unverified")
}
