package project

import (
	"fmt"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// Owner owns the entries that belong to no client.
const Owner = "heeler"

const readmeFile = policy.Dir + "/README.md"

// Area returns the folder, with a final slash, by which people know a generated
// file, or the file if it stands by itself.
func Area(path string) string {
	switch folders := strings.Split(path, "/"); {
	case folders[0] == policy.Dir:
		return policy.Dir + "/"
	case len(folders) > 2:
		return folders[0] + "/" + folders[1] + "/"
	}
	return path
}

// ownEntries returns what Heeler keeps in its own folder.
func (p *Project) ownEntries(rendered []settings.Entry, prettier bool) []settings.Entry {
	owners := []string{Owner}
	entries := []settings.Entry{{Path: readmeFile, Kind: settings.File, Text: readme(p.Policy.Install, rendered), Owners: owners}}
	if prettier {
		entries = append(entries, p.prettierIgnore(slices.Concat(entries, rendered)))
	}
	if p.Policy.OnMissing == policy.Warn {
		entries = append(entries, settings.Entry{
			Path: client.WarnMarker, Kind: settings.File, Owners: owners,
			Text: client.Generated + "\nWhile this file exists, a hook that finds no heeler binary warns and lets the call run.\n",
		})
	}
	return entries
}

// readmeText has "´" for the backtick, which a raw string cannot hold.
const readmeText = `<!-- %s -->

# Heeler in this repository

Heeler governs the AI coding agents that work here. It writes the policy into each client's own
configuration and checks every tool call against it.

## On each workstation

1. Install Heeler%s´lock.json´ names the oldest version that may run ´heeler sync´.
2. Run ´heeler trust´ once in each checkout. Clients skip what is not trusted, often without a word.
3. Run ´heeler doctor´ to see that protection is on.

´heeler explain "COMMAND"´ says why a call was stopped. If its rule asks, ´heeler grant RULE --for 30m´ says yes.

## Which file is whose

Yours are ´policy.toml´ and, in this folder, ´rules/´, ´skills/´ and ´agents/´. After changing one, run
´heeler sync´ and commit the result. Heeler's are this file, ´lock.json´ and these:

| Path | Heeler's part | For |
|---|---|---|
`

// installStep words how to get the binary. A hook that finds none points here, because
// a policy's value in the hook itself would cost each teammate their client's trust in it.
func installStep(command string) string {
	const line = "\n   "
	if command == "" {
		return ": unpack a release archive into a folder on PATH, or run `go install ./cmd/heeler` in a" + line + "clone of Heeler. "
	}
	longest := 0
	for ticks := range strings.FieldsFuncSeq(command, func(c rune) bool { return c != '`' }) {
		longest = max(longest, len(ticks))
	}
	fence := strings.Repeat("`", max(3, longest+1))
	return " as this team does:\n" + line + fence + "sh" + line + strings.ReplaceAll(command, "\n", line) + line + fence + "\n" + line
}

// readme lists folders rather than the files in them, so that it does not
// change with every new rule or skill.
func readme(install string, entries []settings.Entry) string {
	parts := map[string]string{}
	owners := map[string][]string{}
	for _, entry := range entries {
		path, part := entry.Path, "some entries; the rest is yours"
		switch entry.Kind {
		case settings.Block:
			part = "the marked block; the rest is yours"
		case settings.File:
			part = "all of it"
			if Area(path) != path {
				path, part = Area(path), "the files that say so; yours may stand beside them"
			}
		}
		if parts[path] = part; !slices.Contains(owners[path], entry.Owners[0]) {
			owners[path] = append(owners[path], entry.Owners[0])
		}
	}
	var rows []string
	for path, part := range parts {
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |\n", path, part, strings.Join(owners[path], ", ")))
	}
	slices.Sort(rows)
	return fmt.Sprintf(strings.ReplaceAll(readmeText, "´", "`"), client.Generated, installStep(install)) + strings.Join(rows, "")
}
