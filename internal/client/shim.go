package client

import (
	"path/filepath"
	"strings"

	"heeler/internal/policy"
	"heeler/internal/settings"
)

// WarnMarker is the file that stands for on_missing = "warn". A hook looks for
// it, so that its own text need not change with the policy.
const WarnMarker = policy.Dir + "/warn-if-missing"

// A shim's messages hold no quote, backslash or dollar sign, because they stand
// in several kinds of quoting at once.
const (
	shimFailed   = "heeler: the guard failed, so this call is blocked. Ask the user to run: heeler doctor"
	shimInstall  = "To install it, run go install ./cmd/heeler in a clone of Heeler, or see .heeler/README.md."
	shimMissing  = "heeler: the heeler binary is not installed, so this call is blocked. " + shimInstall
	shimWithheld = "heeler: the call ran, but its output is withheld, because the guard could not look for secrets in it. Ask the user to run: heeler doctor"
	shimWarning  = "heeler: the heeler binary is not installed, so this call is not guarded. " + shimInstall
)

// Shim is the command line that a client runs as its hook. It finds the binary,
// also in Go's install folder, and blocks the call where that is missing or
// fails. Clients tie their trust to this text, so it must never change.
type Shim struct {
	Client string
	// User is set for the user-level hook, which leaves other projects alone.
	User    bool
	Outside Outside
	// StartVar names the environment variable that holds the folder where the
	// client started, if that is not where the hook runs.
	StartVar string
	// BlocksByExit is set where the guard's own block form is exit code 2.
	BlocksByExit bool
	// Pass is what the client needs on stdout to let a call run; mostly nothing.
	Pass string
	// Deny is the client's JSON block form with %s for the reason. PowerShell
	// needs it, because it can turn exit code 2 into 1.
	Deny string
	// Event is set for a hook after a call or around a turn, and names it, so that
	// the guard knows what not to block even if it cannot read the envelope. Such a
	// hook with a Deny form withholds the output where the guard fails. Any other
	// ends well whatever happens: it would discard a prompt, or keep a turn from ending.
	Event string
}

// Outside says what a user-level hook does where no repository has a policy, and the
// binary is missing or fails.
type Outside int

// It lets the call run, blocks it while BlockMarker is there, or blocks it.
const (
	PassOutside Outside = iota
	BlockIfMarked
	BlockOutside
)

// BlockMarker is a file in the home folder. It stands for a personal policy with on_missing = "block".
const BlockMarker = ".config/heeler/block-if-missing"

// Command is the guard's own command line, by which a hook is known as ours.
func (s Shim) Command() string {
	if s.User {
		return "heeler hook " + s.Client + " --user"
	}
	return "heeler hook " + s.Client
}

// Line is the command as the hook runs it.
func (s Shim) Line() string {
	if s.Event != "" {
		return s.Command() + " --event " + s.Event
	}
	return s.Command()
}

// messages returns what the hook says if the guard fails, and if it is missing.
func (s Shim) messages() (failed, missing string) {
	if s.Event != "" {
		return shimWithheld, shimWithheld
	}
	return shimFailed, shimMissing
}

// Harmless reports whether the hook must end well whatever happens.
func (s Shim) Harmless() bool { return s.Event != "" && s.Deny == "" }

// BinaryDirs returns the folders in which a shim looks for the binary, in order.
func BinaryDirs(w *Workstation) []string {
	dirs := append(filepath.SplitList(w.Getenv("PATH")), w.Getenv("GOBIN"))
	if gopath := filepath.SplitList(w.Getenv("GOPATH")); len(gopath) > 0 {
		dirs = append(dirs, filepath.Join(gopath[0], "bin"))
	}
	return append(dirs, filepath.Join(w.Home, "go", "bin"), filepath.Join(w.Home, ".local", "bin"))
}

// POSIX returns the hook for Unix. It is one single-quoted argument of sh,
// because a client may hand it to any login shell, fish and csh among them.
func (s Shim) POSIX() string {
	start, outside, relay, pass := "$PWD", "block", "", ""
	if s.StartVar != "" {
		start = "${" + s.StartVar + ":-$PWD}"
	}
	if s.User {
		outside = "pass"
	}
	if s.BlocksByExit {
		relay = `[ $? = 2 ] && exit 2; `
	}
	if s.Pass != "" {
		pass = echo(s.Pass) + `; `
	}
	block := func(message string) string {
		// After a call, exit code 2 keeps the output from only some clients' models.
		if s.Event != "" {
			return echo(strings.ReplaceAll(s.Deny, "%s", message)) + `; exit 0`
		}
		return echo(message) + ` >&2; exit 2`
	}
	const head = `/bin/sh -c 'PATH="$PATH${GOBIN:+:$GOBIN}${GOPATH:+:${GOPATH%%:*}/bin}:$HOME/go/bin:$HOME/.local/bin"; `
	if s.Harmless() {
		return head + s.Line() + ` 2>/dev/null && exit; ` + pass + `exit 0'`
	}
	failed, missing := s.messages()
	// This comes last, so that no repository's on_missing undoes it.
	closed := [...]string{"", `[ -e "$HOME/` + BlockMarker + `" ] && a=block; `, `a=block; `}[s.Outside]
	return head + `f=; if command -v heeler >/dev/null; then ` + s.Line() + ` && exit; ` + relay + `f=1; fi; ` +
		`a=` + outside + `; d="` + start + `/"; until [ "$d" = "${d%/*}" ]; do d=${d%/*}; ` +
		`[ -e "$d/` + policy.File + `" ] || continue; a=block; [ -z "$f" ] && [ -e "$d/` + WarnMarker + `" ] || break; a=warn; done; ` + closed +
		`case $a$f in block1) ` + block(failed) + `;; block) ` + block(missing) + `;; ` +
		`warn) echo "` + shimWarning + `" >&2;; esac; ` + pass + `exit 0'`
}

func echo(text string) string { return `echo "` + strings.ReplaceAll(text, `"`, `\"`) + `"` }

// PowerShell returns the hook for Windows.
func (s Shim) PowerShell() string {
	start, outside, relay, pass := "$PWD.ProviderPath", "block", "", ""
	if s.StartVar != "" {
		start = "@($env:" + s.StartVar + ", $PWD.ProviderPath | Where-Object { $_ })[0]"
	}
	if s.User {
		outside = "pass"
	}
	if s.BlocksByExit {
		relay = `if ($LASTEXITCODE -eq 2) { exit 2 }; `
	}
	if s.Pass != "" {
		pass = `'` + s.Pass + `'; `
	}
	block := func(message string) string {
		if s.Deny == "" {
			return `[Console]::Error.WriteLine('` + message + `'); exit 2`
		}
		return `'` + strings.ReplaceAll(s.Deny, "%s", message) + `'; exit 0`
	}
	head := `foreach ($p in $env:GOBIN, $(if ($env:GOPATH) { Join-Path $env:GOPATH.Split([IO.Path]::PathSeparator)[0] bin }), (Join-Path $HOME go/bin), (Join-Path $HOME .local/bin)) ` +
		`{ if ($p) { $env:PATH += [IO.Path]::PathSeparator + $p } }; $f = Get-Command heeler -CommandType Application -ErrorAction Ignore; ` +
		`if ($f) { try { ` + s.Line() + `; if ($LASTEXITCODE -eq 0) { exit 0 }; `
	if s.Harmless() {
		return head + `} catch { } }; ` + pass + `exit 0`
	}
	failed, missing := s.messages()
	closed := [...]string{"", `if (Test-Path -LiteralPath (Join-Path $HOME ` + BlockMarker + `)) { $a = 'block' }; `, `$a = 'block'; `}[s.Outside]
	return head + relay + `} catch { } }; ` +
		`$a = '` + outside + `'; for ($d = ` + start + `; $d; $d = [IO.Path]::GetDirectoryName($d)) { ` +
		`if (Test-Path -LiteralPath (Join-Path $d ` + policy.File + `)) { $a = 'block'; ` +
		`if ($f -or -not (Test-Path -LiteralPath (Join-Path $d ` + WarnMarker + `))) { break }; $a = 'warn' } }; ` + closed +
		`if ($a -eq 'block' -and $f) { ` + block(failed) + ` }; if ($a -eq 'block') { ` + block(missing) + ` }; ` +
		`if ($a -eq 'warn') { [Console]::Error.WriteLine('` + shimWarning + `') }; ` + pass + `exit 0`
}

// HookTimeout is the time, in seconds, that clients are told to give the guard.
// Most run the call when it is up, so the guard's own deadline is shorter.
const HookTimeout = 30

// runs reports whether a hook runs this shim's guard.
func (s Shim) runs(hook settings.Value) bool {
	return Mentions(hook, s.Command()) && (s.User || !Mentions(hook, s.Command()+" --user"))
}

// EitherShell returns one line for both sh and PowerShell. To sh the first quote is
// escaped and the PowerShell part is a comment; to PowerShell the backslash is a
// letter and the sh part is a comment.
func EitherShell(posix, powerShell string) string {
	return `echo \" >/dev/null " | Out-Null <#"; exec ` + posix + ` #> ; ` + powerShell
}
