package policy

import "heeler/internal/action"

// LockfileContent is the predicate of lockfiles in version 2. It lets deleting and restoring one pass.
const LockfileContent = "lockfile-content"

// gitRules are version 2's rules on the working tree and its history.
func gitRules() []Rule {
	return []Rule{
		{
			ID: "lockfiles", Effect: action.Deny, Core: true, Predicate: LockfileContent, Native: true,
			Summary: "editing lockfiles directly",
			Targets: asBefore("lockfiles")[0].Targets,
			Reason:  "A lockfile records what the package manager verified.",
			Instead: "Change the manifest and let the package manager update its lockfile. You may restore it from git, or delete it to make it anew.",
		},
		{
			ID: "git-push", Effect: action.Ask, Core: true, Predicate: "shared-refs",
			Summary: "pushing to the default branch, by force or to a URL, pushing tags, and deleting unmerged remote branches",
			Reason:  "Other people build on what is there.",
			Instead: "Push a branch of your own to a configured remote, and open a pull request.",
		},
		{
			ID: "git-destructive", Effect: action.Ask, Predicate: "lost-work",
			Summary: "git commands that would lose uncommitted or unpushed work, or skip hooks",
			Reason:  "Git could not bring that work back.",
			Instead: "Commit, stash or push the work first, or name the files that are yours.",
		},
		{
			ID: "wide-delete", Effect: action.Deny, Core: true, Predicate: "wide-change",
			Summary: "deleting the project or folders outside it, or changing all their permissions",
			Reason:  "Git cannot undo a recursive change that wide.",
			Instead: "Name folders inside the project or the temp directory, or ask the user to do it.",
		},
	}
}
