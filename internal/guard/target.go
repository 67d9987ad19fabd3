package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/state"
	"heeler/internal/match"
)

// maxTargets bounds the files of one stop, and maxPatternWords the words of a command.
const maxTargets, maxPatternWords = 10, 24

// Targets returns the least that an exception must cover for a stop to fall, among a
// call's effects. Nothing that redact would change is in them.
func Targets(stop action.Stop, effects []action.Effect, redact func(string) string) (targets []state.Target) {
	objected := []action.Effect{stop.Effect}
	if stop.Effect.Kind == "" {
		// The stop is about the call's text, which may be let into certain files.
		objected = slices.DeleteFunc(slices.Clone(effects), func(e action.Effect) bool { return e.Kind != action.Write || e.Folder })
	}
	add := func(kind action.Kind, text string) {
		if t := (state.Target{Kind: kind, Text: text}); text != "" && redact(text) == text && !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	for _, e := range objected[:min(len(objected), maxTargets)] {
		switch {
		case e.Kind == action.MCP:
			add(e.Kind, cmp.Or(e.Server, "*")+"/"+e.Tool)
		case e.Kind == action.Fetch && !e.Unresolved():
			add(e.Kind, e.Host)
		case (e.Kind == action.Run || e.Kind == action.Fetch) && e.Command != nil:
			add(action.Run, runPattern(e.Command, redact))
		case e.Path != "" && !e.Unresolved():
			// Each name of a file counts by itself.
			dir, name := filepath.Split(filepath.FromSlash(e.Path))
			if add(e.Kind, filepath.ToSlash(filepath.Join(fsys.Resolve(dir), name))); !e.NoFollow {
				add(e.Kind, filepath.ToSlash(fsys.Resolve(e.Path)))
			}
			add(e.Kind, e.Path)
		}
	}
	return targets
}

// runPattern returns the program with each of its words that a pattern can hold.
func runPattern(c *action.Command, redact func(string) string) string {
	plain := func(word string) bool {
		return word != "" && len(word) <= maxShown && !strings.Contains(word, action.Unknown) &&
			!strings.ContainsFunc(word, func(r rune) bool {
				return !unicode.IsGraphic(r) || unicode.IsSpace(r) || strings.ContainsRune(`*?[]{}\`, r)
			})
	}
	words := c.Words
	if words == nil {
		words = operands(c)
	}
	words = words[:min(len(words), maxPatternWords)]
	// Some secrets are known only by the word before them.
	shown := strings.Fields(redact(c.Program + " " + strings.Join(words, " ")))
	if !plain(c.Program) {
		return ""
	}
	pattern := c.Program
	for _, word := range words {
		if longer := pattern + " " + word; plain(word) && slices.Contains(shown, word) && redact(longer) == longer && match.CheckCommand(longer) == nil && match.Command(longer, c) {
			pattern = longer
		}
	}
	if pattern == c.Program && len(words) > 0 {
		return "" // it would cover all that the program does
	}
	return pattern
}
