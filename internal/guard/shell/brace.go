package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// braces returns the words that {a,b} and {1..3} make of a word.
func (in *interpreter) braces(word *syntax.Word) [][]syntax.WordPart {
	opened := 0
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			opened += strings.Count(literal.Value, "{")
		}
	}
	// Splitting takes time by the square of the braces.
	if !in.spend(opened * opened / 16) {
		return nil
	}
	split := *word
	if opened == 0 || !syntax.SplitBraces(&split) {
		return [][]syntax.WordPart{word.Parts}
	}
	return in.alternatives(split.Parts)
}

func (in *interpreter) alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok {
			choices = nil
			// Of a sequence, its ends are enough to tell what kind of name it makes.
			for _, element := range brace.Elems {
				choices = append(choices, in.alternatives(element.Parts)...)
			}
		} else if literal, ok := part.(*syntax.Lit); ok && literal.Value == "" {
			continue
		}
		if !in.spend(len(words) * len(choices) * (1 + len(parts)/16)) {
			return nil
		}
		var longer [][]syntax.WordPart
		for _, word := range words {
			for _, choice := range choices {
				longer = append(longer, slices.Concat(word, choice))
			}
		}
		words = longer
	}
	return words
}
