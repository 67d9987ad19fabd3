package audit

import (
	"slices"
	"time"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/guard/state"
	"heeler/internal/version"
)

// lastProof returns the proof that speaks for a client as it is installed, or nil.
// Another release has another guard, so its proofs do not count.
func lastProof(proofs []state.Proof, c Installed, policyHash string) *state.Proof {
	i := slices.IndexFunc(proofs, func(p state.Proof) bool {
		return p.Client == c.Client && p.Version == c.Version && p.Policy == policyHash && p.Heeler == version.Current
	})
	if i < 0 {
		return nil
	}
	return &proofs[i]
}

// clientVersion says what is known of the installed version, and whether that
// leaves the protection unverified.
func clientVersion(m *client.Manifest, c Installed) (f finding.Finding, unverified bool) {
	say := func(severity finding.Severity, more string, args ...any) finding.Finding {
		return finding.New(severity, "client-version", "%s %s"+more, append([]any{m.Title, c.Version}, args...)...)
	}
	switch {
	case c.Binary == "":
		return finding.New(finding.Warning, "client-missing", "%s is not on PATH, so its version is unknown", m.Title).Fixed("Nothing, if you don't use it from a terminal here."), false
	case c.Version == "":
		return finding.New(finding.Warning, "client-version", "%s did not print a version, so its protection is unverified", c.Binary).
			Fixed("See that `%s --version` works, then run `heeler prove %s`.", c.Binary, m.Name), true
	case m.Oldest == "":
		return say(finding.Warning, " is unverified: no version of it has been measured").Fixed("`heeler prove %s` can try its hook, but not the client.", m.Name), true
	case c.Proof != nil && c.Proof.Passed:
		return say(finding.OK, " passed `heeler prove` under this policy on %s", c.Proof.Time.Format(time.DateOnly)), false
	case c.Proof != nil:
		return say(finding.Warning, " is unverified: `heeler prove` did not pass under this policy on %s", c.Proof.Time.Format(time.DateOnly)).
			Fixed("Run `heeler prove %s` to see what does not hold.", m.Name), true
	case version.Compare(c.Version, m.Oldest) < 0:
		return say(finding.Warning, " is unverified: it is older than %s, the oldest that was measured", m.Oldest).Fixed("Upgrade it, or run `heeler prove %s`.", m.Name), true
	case version.Compare(c.Version, m.Newest) > 0:
		return say(finding.Warning, " is unverified: it is newer than %s, the newest that was measured", m.Newest).Fixed("Run `heeler prove %s`.", m.Name), true
	}
	return say(finding.OK, ""), false
}
