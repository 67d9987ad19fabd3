package client

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"heeler/internal/settings"
)

// Leaf is a single value in a settings file, or one item of a list.
type Leaf struct {
	Key   []string
	Value settings.Value
	Item  bool
}

func (l Leaf) id() string {
	return strings.Join(l.Key, "\x00") + "\x00" + string(settings.Canonical(l.Value))
}

// Leaves returns all that lies at or below a key.
func (c Config) Leaves(key ...string) []Leaf { return leaves(key, c.Get(key...)) }

func leaves(key []string, v settings.Value) (all []Leaf) {
	switch v := v.(type) {
	case nil:
	case settings.Table:
		for _, f := range v {
			all = append(all, leaves(append(slices.Clip(key), f.Name), f.Value)...)
		}
	case settings.List:
		for _, item := range v {
			all = append(all, Leaf{key, item, true})
		}
	default:
		all = []Leaf{{Key: key, Value: v}}
	}
	return all
}

// Beyond returns the leaves below a key that the other file lacks.
func (c Config) Beyond(other Config, key ...string) []Leaf {
	known := map[string]bool{}
	for _, leaf := range other.Leaves(key...) {
		known[leaf.id()] = true
	}
	return slices.DeleteFunc(c.Leaves(key...), func(leaf Leaf) bool { return known[leaf.id()] })
}

// Loosening is one way in which a settings file permits more than it did.
type Loosening struct {
	Leaf
	// Lost says that the leaf is the old file's.
	Lost bool
}

func (l Loosening) String() string {
	key, text := strings.Join(l.Key, "."), settings.JSON(l.Value)
	switch {
	case l.Item && l.Lost:
		return fmt.Sprintf("%s no longer has %s", key, text)
	case l.Item:
		return fmt.Sprintf("%s gains %s", key, text)
	case l.Lost:
		return fmt.Sprintf("%s is no longer %s", key, text)
	}
	return fmt.Sprintf("%s is now %s", key, text)
}

// strictness orders the values whose meaning is the same in every client.
func strictness(v settings.Value) int {
	return map[string]int{`"deny"`: 2, `"none"`: 2, `"ask"`: 1}[settings.JSON(v)]
}

// Looser compares a file with what it was.
func (w Watched) Looser(old, now Config) (all []Loosening) {
	empty := func(leaf Leaf) bool {
		return slices.Contains([]string{"false", `""`, "null"}, settings.JSON(leaf.Value))
	}
	opens, closes := strings.Fields(w.Opens), strings.Fields(w.Closes)
	for _, dotted := range opens {
		for _, leaf := range now.Beyond(old, strings.Split(dotted, ".")...) {
			all = append(all, If(!empty(leaf) && strictness(leaf.Value) == 0, Loosening{Leaf: leaf})...)
		}
	}
	for _, dotted := range closes {
		for _, leaf := range old.Beyond(now, strings.Split(dotted, ".")...) {
			// In a table that both permits and forbids, the value tells which it did.
			forbade := !slices.Contains(opens, dotted) || leaf.Item || strictness(leaf.Value) > strictness(now.Get(leaf.Key...))
			all = append(all, If(!empty(leaf) && forbade && !stillHeld(leaf, now), Loosening{leaf, true})...)
		}
	}
	for _, rank := range w.Ranks {
		all = append(all, ranked(strings.Fields(rank), old, now)...)
	}
	return all
}

// stillHeld reports whether a rule that asked has moved to the list that denies.
func stillHeld(leaf Leaf, now Config) bool {
	last := len(leaf.Key) - 1
	return leaf.Item && leaf.Key[last] == "ask" &&
		slices.ContainsFunc(now.List(append(slices.Clone(leaf.Key[:last]), "deny")...), func(v settings.Value) bool { return Equal(v, leaf.Value) })
}

func ranked(row []string, old, now Config) []Loosening {
	key := strings.Split(row[0], ".")
	rank := func(c Config) int {
		text := "-"
		if v := c.Get(key...); v != nil {
			text = settings.JSON(v)
		}
		return cmp.Or(1+slices.IndexFunc(row[1:], func(equals string) bool { return slices.Contains(strings.Split(equals, "|"), text) }), len(row))
	}
	switch v := now.Get(key...); {
	case rank(now) <= rank(old):
		return nil
	case v == nil:
		return []Loosening{{Leaf{Key: key, Value: old.Get(key...)}, true}}
	default:
		return []Loosening{{Leaf: Leaf{Key: key, Value: v}}}
	}
}
