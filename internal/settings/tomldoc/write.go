package tomldoc

import (
	"slices"
	"strings"

	"heeler/internal/settings/value"
)

// Document returns table as a whole TOML file.
func Document(table value.Table) string {
	var b strings.Builder
	writeFields(&b, nil, table)
	return strings.TrimPrefix(b.String(), "\n")
}

// section returns table as a [header] with its sub-tables.
func section(key []string, table value.Table) string {
	var b strings.Builder
	b.WriteString("[" + Dotted(key) + "]\n")
	writeFields(&b, key, table)
	return b.String()
}

func writeFields(b *strings.Builder, key []string, table value.Table) {
	for _, f := range table {
		if len(sectionsOf(f.Value)) == 0 {
			b.WriteString(pair([]string{f.Name}, f.Value) + "\n")
		}
	}
	for _, f := range table {
		inner := slices.Concat(key, []string{f.Name})
		header := "[" + Dotted(inner) + "]"
		if _, isList := f.Value.(value.List); isList {
			header = "[" + header + "]"
		}
		for _, t := range sectionsOf(f.Value) {
			b.WriteString("\n" + header + "\n")
			writeFields(b, inner, t)
		}
	}
}

// sectionsOf returns the tables of a value that is written under headers: a
// table, or a list of nothing but tables.
func sectionsOf(v value.Value) []value.Table {
	if table, ok := v.(value.Table); ok {
		return []value.Table{table}
	}
	list, _ := v.(value.List)
	var tables []value.Table
	for _, item := range list {
		table, ok := item.(value.Table)
		if !ok {
			return nil
		}
		tables = append(tables, table)
	}
	return tables
}

func pair(key []string, v value.Value) string { return Dotted(key) + " = " + Inline(v) }

// Inline returns v as a TOML value on one line.
func Inline(v value.Value) string {
	var parts []string
	switch v := v.(type) {
	case value.Other:
		return string(v)
	case value.List:
		for _, item := range v {
			parts = append(parts, Inline(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case value.Table:
		if len(v) == 0 {
			return "{}"
		}
		for _, f := range v {
			parts = append(parts, pair([]string{f.Name}, f.Value))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return value.JSON(v)
}

// Dotted returns key as TOML spells it.
func Dotted(key []string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	parts := make([]string, len(key))
	for i, name := range key {
		if name == "" || strings.Trim(name, bare) != "" {
			name = value.Quote(name)
		}
		parts[i] = name
	}
	return strings.Join(parts, ".")
}

// commentLines returns text as comment lines. Control characters, which TOML
// forbids there, become spaces.
func commentLines(text, indent string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		line = strings.Map(func(r rune) rune {
			if r < ' ' || r == 0x7f {
				return ' '
			}
			return r
		}, line)
		b.WriteString(indent + strings.TrimSpace("# "+line) + "\n")
	}
	return b.String()
}
