package client

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/finding"
	"heeler/internal/settings"
)

// SettingsFile is a row that says what can be wrong in some of a repository's files.
type SettingsFile struct {
	// Paths are parted by spaces. One that starts with "**/" stands for the files in
	// subfolders that have no policy of their own.
	Paths string
	// Void says why the client cannot use the file, or returns "". Voided is then
	// the only finding, with %s for that cause.
	Void   func(file Config) string
	Voided Check
	Checks []Check
}

// Check is a row that describes a setting which weakens a layer.
type Check struct {
	// Key is dotted.
	Key string
	// Is holds the harmful values as JSON, parted by spaces; a list is harmful with
	// one in it. Without Is, every value is but those in Unless.
	Is, Unless string
	// Severity is an error, and Fix a removal, unless they say otherwise. In Says,
	// %s stands for the key and its value.
	Severity        finding.Severity
	Code, Says, Fix string
}

func (k Check) finding(subject string) finding.Finding {
	return finding.New(cmp.Or(k.Severity, finding.Error), k.Code, "%s", strings.Replace(k.Says, "%s", subject, 1)).Fixed("%s", cmp.Or(k.Fix, "Remove it."))
}

// Check returns a finding for each row that applies to the file.
func (c Config) Check(checks ...Check) []finding.Finding {
	var found []finding.Finding
	for _, check := range checks {
		key := strings.Split(check.Key, ".")
		value := c.Get(key...)
		among := func(values string) func(settings.Value) bool {
			return func(v settings.Value) bool { return slices.Contains(strings.Fields(values), settings.JSON(v)) }
		}
		if value != nil && (slices.ContainsFunc(append(c.List(key...), value), among(check.Is)) || check.Is == "" && !among(check.Unless)(value)) {
			found = append(found, c.At(check.finding(check.Key+" = "+settings.JSON(value)), key...))
		}
	}
	return found
}

// At places a finding where a key stands.
func (c Config) At(f finding.Finding, key ...string) finding.Finding {
	return f.At(c.Path, c.Line(key...))
}

// KeepTheRest is the fix for a file that a client cannot use.
const KeepTheRest = "Mend that, and keep the rest of the file."

// Inspect finds what in the repository switches off or loosens a layer. Drift of
// rendered entries is found elsewhere.
func (s *Spec) Inspect(p *Project) []finding.Finding {
	var found []finding.Finding
	for _, row := range s.Checked {
		for path := range strings.FieldsSeq(row.Paths) {
			paths := []string{path}
			if name, nested := strings.CutPrefix(path, "**/"); nested {
				paths = p.Nested(name)
			}
			for _, path := range paths {
				found = append(found, row.inspect(ReadConfig(p.Files, path))...)
			}
		}
	}
	if s.Inspects != nil {
		found = append(found, s.Inspects(p)...)
	}
	return found
}

func (row SettingsFile) inspect(file Config) []finding.Finding {
	if row.Void != nil && file.Data != nil {
		if cause := row.Void(file); cause != "" {
			return []finding.Finding{row.Voided.finding(cause).At(file.Path, 1)}
		}
	}
	return file.Check(row.Checks...)
}
