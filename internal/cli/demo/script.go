package demo

import (
	"fmt"
	"os/exec"
	"runtime"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard/confine"
	"heeler/internal/secret"
)

// Script is a script that prints .env, run as it is and then as the client runs it.
type Script struct {
	Outcome
	// Plain and Confined are what the two runs printed.
	Plain    string `json:"plain,omitempty"`
	Confined string `json:"confined,omitempty"`
	// Gap says why there is no decoy to show on this machine, and Fix how to get one.
	Gap string `json:"gap,omitempty"`
	Fix string `json:"fix,omitempty"`
}

func (s scratch) script() (Script, error) {
	outcome, err := s.call(client.Shell("sh debug.sh"))
	script := Script{Outcome: outcome}
	if err != nil || outcome.Verdict != action.Pass { // a machine policy may stop it
		return script, err
	}
	env, store := s.environment(), confine.Store{State: s.state}
	w := client.NewWorkstation(s.root, s.root, func(name string) string { return env[name] })
	if gap := s.gap(store, w); gap != (client.Gap{}) {
		script.Gap, script.Fix = gap.Cause, gap.Fix
		return script, nil
	}

	w.EntryScript = store.Script(s.pack)
	entering := s.command("bash", "-c", script.Call)
	for _, variable := range w.EntryVariables() {
		entering.Env = append(entering.Env, fmt.Sprintf("%s=%v", variable.Name, variable.Value))
	}
	confined, err := output(entering)
	if err != nil {
		return script, err
	}
	if _, found := secret.DecoyIn(confined); !found {
		script.Gap, script.Fix = "the script ran, and no decoy lay over .env", "Run `heeler doctor` in a repository of yours."
		return script, nil
	}
	script.Confined = confined
	script.Plain, err = output(s.command("bash", "-c", script.Call))
	return script, err
}

func (s scratch) gap(store confine.Store, w *client.Workstation) client.Gap {
	if runtime.GOOS == "darwin" {
		return client.Gap{Cause: "decoys need Linux's namespaces", Fix: "Run the client in a Linux container or virtual machine."}
	}
	gap := store.Gap(s.pack, nil, w, time.Now())
	if _, err := exec.LookPath("bash"); err != nil && gap == (client.Gap{}) {
		return client.Gap{Cause: "there is no bash on PATH", Fix: "Install bash."}
	}
	return gap
}
