package testutil

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
)

// buildsVar chooses the builds that tests run: "oldest", "newest", or "published"
// for those of `scripts/install-clients --newest`. Unset, it means the first two.
const buildsVar = "HEELER_TEST_BUILDS"

// Builds runs a test on the oldest supported and the newest measured build of a
// client, in subtests named like "codex-0.177.3". Inside one, Client and Repo.Spec
// give that build.
func Builds(t *testing.T, pack client.Pack, test func(t *testing.T)) {
	t.Helper()
	for _, version := range versions(t, pack) {
		t.Run(pack.Name()+"-"+version, func(t *testing.T) {
			Client(t, pack, version)
			test(t)
		})
	}
}

func versions(t testing.TB, pack client.Pack) []string {
	t.Helper()
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("real clients are run only on Linux, and not with -short")
	}
	switch m, choice := pack.Manifest(), os.Getenv(buildsVar); choice {
	case "":
		return slices.Compact([]string{m.Oldest, m.Newest})
	case "oldest":
		return []string{m.Oldest}
	case "newest":
		return []string{m.Newest}
	case "published":
		target, err := os.Readlink(installed(m.Name + "-published"))
		if err != nil {
			t.Fatalf("%v; run scripts/install-clients --newest", err)
		}
		return []string{strings.TrimPrefix(target, m.Name+"-")}
	default:
		t.Fatalf("%s is %q; choose oldest, newest or published", buildsVar, choice)
		return nil
	}
}

func installed(name string) string { return filepath.Join(Root(), ".cache", "clients", name) }

// Version returns the version of the client that a test runs: that of its subtest
// of Builds, or else the newest of those that Builds would run.
func Version(t testing.TB, pack client.Pack) string {
	t.Helper()
	all := versions(t, pack)
	for _, version := range all {
		if slices.Contains(strings.Split(t.Name(), "/"), pack.Name()+"-"+version) {
			return version
		}
	}
	return all[len(all)-1]
}

// Client returns the program of an installed build; with no version, the test's
// Version. Without it or without namespaces the test is skipped, or on Linux fails
// if CI is set.
func Client(t testing.TB, pack client.Pack, version string) string {
	t.Helper()
	if own := Version(t, pack); version == "" {
		version = own
	}
	name := pack.Name() + "-" + version
	found, _ := filepath.Glob(filepath.Join(installed(name), "bin", "*"))
	if len(found) == 0 {
		Missing(t, name+" is not installed; run scripts/install-clients")
	}
	Heeler(t)
	if err := isolation(); err != nil {
		Missing(t, err.Error())
	}
	return found[0]
}
