package audit

import (
	"errors"
	"os/exec"
	"time"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/policy"
)

// checkpoints says whether `heeler undo` would work.
func checkpoints(pol *policy.Policy, w *client.Workstation) []finding.Finding {
	const code = "checkpoints"
	failed := func(format string, args ...any) []finding.Finding {
		return []finding.Finding{finding.New(finding.Warning, "checkpoint-failed", format, args...).
			Fixed("Mend that, and run `heeler trust` to try again. Until then a command that discards uncommitted work asks.")}
	}
	store, err := checkpoint.For(w.Getenv, pol)
	switch {
	case pol.Undo == policy.Undo{}:
		return nil
	case errors.Is(err, checkpoint.ErrOff):
		return []finding.Finding{finding.New(finding.Notice, code, "%v, so `heeler undo` has nothing to go back to", err)}
	case err != nil:
		return failed("no checkpoint can be taken: %v", err)
	}
	if _, err := exec.LookPath("git"); err != nil {
		return failed("no checkpoint can be taken: git is not on the PATH")
	}
	if t := store.Trouble(); t != nil {
		return failed("the last checkpoint, at %s, could not be taken: %s", t.Time.Local().Format(time.DateTime), t.Cause)
	}
	records, err := store.Records()
	switch {
	case err != nil:
		return []finding.Finding{finding.New(finding.Warning, "state-damaged", "%v", err)}
	case len(records) == 0:
		return []finding.Finding{finding.New(finding.Notice, code, "there is no checkpoint yet, so the first call that writes waits for one").Fixed("`heeler trust` takes it now.")}
	}
	return []finding.Finding{finding.New(finding.OK, code, "checkpoints reach back to %s, and take up %s in %s",
		records[0].Time.Local().Format(time.DateTime), checkpoint.Megabytes(store.Size()), store.Dir)}
}
