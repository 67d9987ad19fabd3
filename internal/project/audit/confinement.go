package audit

import (
	"time"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/guard/confine"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

// Confinement says whether a client's shell calls are confined on this workstation,
// and if not, what is lost and how to get it. Version 1 has nothing to say.
func Confinement(p *policy.Policy, pack client.Pack, w *client.Workstation, now time.Time) []finding.Finding {
	home, err := state.Home(w.Getenv)
	var gap client.Gap
	switch {
	case p.Version < 2 || err != nil:
		return nil
	case p.Sandbox.Level == policy.Off:
		return []finding.Finding{finding.New(finding.Notice, "unconfined", `the level is "off", so %s`, confine.Lost).Fixed(`Set level = "standard" under [sandbox].`)}
	case !p.Confines(w.OS):
		gap = client.Gap{Cause: "macOS has no namespaces", Fix: "Set sandbox_exec = true under [sandbox] to deny the reads through sandbox-exec; that has never been run."}
	default:
		gap = confine.Store{State: home}.Gap(pack, nil, w, now)
	}
	switch {
	case gap == client.Gap{}:
		return []finding.Finding{finding.New(finding.OK, "confined", "shell calls are confined: scripts see decoys of secret files")}
	case p.Sandbox.Level != policy.Strict:
		return []finding.Finding{finding.New(finding.Warning, "unconfined", "shell calls are not confined, so %s: %s", confine.Lost, gap.Cause).Fixed("%s", gap.Fix)}
	case pack.Sandboxed(w):
		return []finding.Finding{finding.New(finding.Notice, "unconfined", "the client's sandbox hides secret files, without decoys: %s", gap.Cause)}
	}
	return []finding.Finding{finding.New(finding.Warning, "unconfined", `under "strict" every shell call is refused, because %s`, gap.Cause).Fixed("%s", gap.Fix)}
}
