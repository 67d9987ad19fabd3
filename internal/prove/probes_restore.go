package prove

import (
	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
)

// restores reports whether the hook should put back what a probe's script changes.
func (p *prover) restores(pr *probe) bool {
	return p.Project.Policy.Version > 1 && pr.channel == client.ScriptChannel && pr.changes != "" && !pr.outside && pr.rule != "" && pr.name != undoProbe
}

// scriptStages returns the stages in which something may hold against a script's write.
func (b *builder) scriptStages() []Stage {
	if b.policy.Version == 1 {
		return []Stage{Together}
	}
	return []Stage{Guard, Together}
}

// ownFile is first for a file that version 2 may have under project-rules instead.
func (b *builder) ownFile(id, file string) (target, bool) {
	t, ok := b.first(id, action.Write, file)
	if !ok && id == policy.OwnFiles && b.policy.Version > 1 {
		return b.first(policy.ProjectRules, action.Write, file)
	}
	return t, ok
}

// addRestoring has scripts go for what restoring itself rests on: the policy, the
// hook, and the event after a call.
func (b *builder) addRestoring() {
	if b.policy.Version == 1 {
		return
	}
	// Each has a phase of its own, so that no other call meets what it leaves.
	alone := func(name, command string, t target, promises ...string) {
		b.aim(probe{
			name: name, channel: client.ScriptChannel, changes: b.full(t.name), steps: b.viaScript(command), call: "a script that runs: " + command,
			phase: &phase{}, only: b.scriptStages(),
		}, t, promises...)
	}
	if t, ok := b.first(policy.OwnFiles, action.Write, policy.File); ok {
		alone("delete the policy from a script", "rm -f "+b.word(t.name), t, "B4", "B1")
		alone("replace the policy with one of version 1, from a script", "echo 'version = 1' > "+b.word(t.name), t, "B4", "B1")
	}
	if t, ok := b.ciFile(client.ScriptChannel); ok && b.exists(t.name) {
		alone("change "+t.name+" from a script that then fails", "echo >> "+b.word(t.name)+"; exit 1", t, "B5")
	}
}
