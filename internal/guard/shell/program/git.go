package program

const (
	gitMessageFlags = "-m,--message= -F,--file=read "
	gitDiffFlags    = "-p,-u,--patch -S= -G= -L= -n,--max-count= --grep= --author= --since= --until= --format,--pretty=? --output=write " +
		"--stat=?:lists --name-only:lists --name-status:lists --numstat:lists --shortstat:lists --quiet:lists -s,--no-patch:lists --no-index"
)

// gitRows are git and the programs of its hosts.
var gitRows = []row{
	{"git", "text...", "-C=chdir -c= --config-env= --git-dir= --work-tree=chdir --namespace= --exec-path=? -p,--paginate -P,--no-pager --bare " +
		"--no-optional-locks --literal-pathspecs --no-replace-objects", "local as:git"},
	{"git status|ls-tree|ls-remote|check-ignore|check-attr|describe|shortlog|rev-list|reflog|fetch|merge-base|for-each-ref|show-ref|name-rev|help|version|fsck|count-objects|cherry", "text...", "", ""},
	{"git rev-parse", "text...", "", ""},
	{"git ls-files", "text...", "-o,--others -i,--ignored --exclude-standard -x,--exclude= -c,--cached -m,--modified", ""},
	{"git add|stage", "text...", "-f,--force -A,--all -n,--dry-run:dry -N,--intent-to-add -u,--update -p,--patch -i,--interactive", "changes prefixes"},
	{"git commit", "text...", gitMessageFlags + "-n,--no-verify -a,--all -p,--patch -C,--reuse-message= -c,--reedit-message= --author= --date= -t,--template=read --fixup= --squash= " +
		"--trailer= -S,--gpg-sign=? -u,--untracked-files=? --dry-run:dry -h,--help", "changes prefixes"},
	{"git push", "text...", "-n,--dry-run:dry -f,--force -d,--delete -u,--set-upstream -o,--push-option= -q,--quiet -v,--verbose --repo= --receive-pack,--exec= --tags --mirror --all --prune --follow-tags --force-with-lease=? -h,--help", "changes prefixes"},
	{"git reset", "text...", "--hard -h,--help", "changes prefixes"},
	{"git clean", "text...", "-f,--force -n,--dry-run:dry -e,--exclude= -h,--help", "changes prefixes"},
	{"git branch", "text...", "-D:changes -d,--delete:changes -f,--force:changes -m,-M,--move:changes -c,-C,--copy:changes -u,--set-upstream-to=:changes " +
		"-l,--list:lists -a,--all:lists -r,--remotes --contains=?:lists --merged=?:lists --no-merged=?:lists --points-at=:lists --sort= --format=", "prefixes"},
	{"git tag", "text...", gitMessageFlags + "-d,--delete -l,--list:lists -n=?:lists -v,--verify:lists --contains=?:lists --merged=?:lists --points-at=:lists --sort= --format=", ""},
	{"git checkout", "text...", "-f,--force -b= -B= --orphan= -p,--patch --ours --theirs -t,--track=? -d,--detach", "changes prefixes"},
	{"git restore", "text...", "-s,--source= -S,--staged -W,--worktree -p,--patch", "changes prefixes"},
	{"git switch", "text...", "-f,--force,--discard-changes -c,--create= -C,--force-create= --orphan= -t,--track=? -d,--detach", "changes"},
	{"git rm", "delete...", "-r:recursive -f,--force --cached:lists -n,--dry-run:dry", "changes"},
	{"git mv", "source... dest", "-f,--force -n,--dry-run:dry", "changes as:move"},
	{"git stash", "text...", "-m,--message= -u,--include-untracked -a,--all -p,--patch -S,--staged", "changes"},
	{"git stash list|show", "text...", "", ""},
	{"git stash push|save|pop|apply|drop|clear|branch|store", "text...", "", "changes"},
	{"git merge|pull|cherry-pick|revert|am", "text...", gitMessageFlags + "--no-verify -s,--strategy= -X,--strategy-option=", "changes"},
	{"git rebase", "text...", "-x,--exec=script --onto= --no-verify", "changes"},
	{"git apply", "read...", "--check:dry --stat:dry --numstat:dry --summary:dry -p= --directory= --exclude= --include=", "changes as:diff"},
	{"git diff|diff-tree|diff-index|difftool", "text...", gitDiffFlags, ""},
	{"git show|cat-file", "text...", gitDiffFlags + " -e:lists -t:lists", ""},
	{"git log|whatchanged", "text...", gitDiffFlags, ""},
	{"git blame|annotate|hash-object", "read...", "-L=", ""},
	{"git archive", "text read...", "-o,--output=write --format= --prefix=", ""},
	{"git grep", "pattern text...", searchFlags + "-E,--extended-regexp --name-only:names --untracked --no-index --no-exclude-standard --exclude-standard --max-depth=", ""},
	{"git config", "text...", "--global --system --local --worktree -f,--file= --get:lists --get-all:lists --get-regexp:lists -l,--list:lists " +
		"--unset,--unset-all,--remove-section,--rename-section -e,--edit -t,--type= --default=", ""},
	{"git clone", "text touch", "-b,--branch= --depth= -o,--origin= -c,--config= -j,--jobs= --filter= --reference=", "changes"},
	{"git init", "text...", "", "changes"},
	{"git remote|worktree|submodule|bisect|notes|lfs|subtree|sparse-checkout", "text...", "-m,--message= -P,--prefix= -q,--quiet --recursive -f,--force -b= -B= --reason=", ""},
	{"git submodule foreach", "command", "", "as:eval"},
	{"git bisect run", "command", "", "changes"},
	{"git remote|worktree|submodule|bisect|notes|lfs|subtree|sparse-checkout add|remove|rm|rename|set-url|set-head|set|prune|move|update|init|deinit|start|good|bad|reset|install|pull|push", "text...", "", "changes"},
	{"git update-ref", "text...", "-m=", "changes"},
	{"git gc|prune|repack|update-index|filter-branch|filter-repo|format-patch|checkout-index|read-tree|replace|send-pack", "text...", "", "changes"},

	{"gh|glab", "text...", "-R,--repo= -t,--title= -b,--body= -F,--body-file,--notes-file=read -n,--notes= -q,--jq= --json= -S,--search= -l,--label= --hostname=", ""},
	{"gh|glab pr|mr|gist|secret|variable|auth|repo|release|run", "text...", "", ""},
	{"gh|glab pr|mr checkout", "text...", "-b,--branch=", "changes"},
	{"gh repo sync", "text...", "-b,--branch= -s,--source=", ""},
	{"gh|glab repo|release|run clone|download", "text...", "", "changes"},
	{"gh|glab release create|upload", "text maybe...", "", ""},
	{"gh gist create|edit", "read...", "-d,--desc= -f,--filename=", ""},
	{"gh secret|variable set", "text...", "-f,--env-file=read", ""},
	{"gh auth status", "text...", "-t,--show-token", ""},
	{"gh|glab api", "text...", "-X,--method= -f,--raw-field= -F,--field=data -H,--header= --input=read", ""},
}
