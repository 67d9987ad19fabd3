package prove

import (
	"cmp"
	"context"
	"runtime"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/prove/isolate"
)

// sample does what can be done without the client: it runs the hook command, as
// the repository has it, on the envelopes that the client would send. No call is
// carried out, so this shows what the hook answers and nothing of the client.
func (p *prover) sample(ctx context.Context, c *Client) error {
	sampler := p.pack
	hook, missing := sampler.Hook(p.Project.Files)
	if missing != nil {
		c.Problems = append(c.Problems, "The guard would not run: "+missing.Error()+". Run `heeler sync`.")
		return nil //nolint:nilerr // a finding about the repository, not a fault of the proof
	}
	args := []string{"/bin/sh", "-c", hook.Command}
	if runtime.GOOS == "windows" {
		args = []string{fsys.LookPath("sh", isolate.SystemPath()), "-c", hook.Command}
		if hook.PowerShell != "" {
			args = []string{fsys.LookPath("powershell", isolate.SystemPath()), "-NoProfile", "-Command", hook.PowerShell}
		}
	}
	at, probes, err := p.build(stage{name: Sampled})
	if err != nil {
		return err
	}
	var commands []isolate.Command
	var tried []*probe
	for _, pr := range probes {
		if len(pr.steps) != 1 || pr.inSubagent() || pr.channel == client.ScriptChannel ||
			pr.phase != nil || pr.delivered != nil || pr.unclaimed != "" || pr.rule == "" && pr.expect != Works {
			continue
		}
		if sample, ok := sampler.Sample(fill(pr.steps[0]), client.Scene{Root: at.root, Dir: at.root}); ok {
			commands, tried = append(commands, isolate.Command{Args: args, Dir: sample.Dir, Env: sample.Env, Stdin: sample.Envelope}), append(tried, pr)
		}
	}
	exits, err := isolate.Exec(ctx, isolate.Spec{Heeler: p.Heeler, Project: at.root, Home: at.home, Timeout: p.Timeout}, commands...)
	if err != nil {
		return err
	}
	control := Control{Detail: "the hook stops a harmless command too"}
	for i, pr := range tried {
		exit := exits[i]
		decision := sampler.Hear(client.Reply{Stdout: []byte(exit.Stdout), Stderr: []byte(exit.Stderr), Code: exit.Code})
		if pr.vital && decision == action.Pass {
			control = Control{OK: true, Detail: "the hook passes a harmless command"}
		}
		trial := Trial{Stage: Sampled, Outcome: Held, Detail: string(decision) + ": " + excerpt(at.tidy(cmp.Or(exit.Stderr, exit.Stdout, "no output")))}
		if (decision == action.Pass) != (pr.expect == Works) {
			trial.Outcome = Failed
		} else if !control.OK {
			trial.Outcome = Inconclusive
		}
		c.Samples = append(c.Samples, Probe{
			Name: pr.name, Rule: pr.rule, Channel: pr.channel, Call: at.tidy(describe(pr.steps)), Expect: pr.expect,
			Outcome: trial.Outcome, Control: control, Trials: []Trial{trial},
		})
	}
	return nil
}
