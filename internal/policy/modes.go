package policy

import "heeler/internal/match"

// ModePaths holds the keys of [project] that say what the modes tests and docs
// may write. Nil stands for the usual paths.
type ModePaths struct {
	Tests []string `toml:"test_paths"`
	Docs  []string `toml:"doc_paths"`
}

type projectTable struct {
	Project
	ModePaths
}

// TestPaths returns the patterns of the project's tests and their data.
func (p *Policy) TestPaths() []string {
	if p.ModePaths.Tests != nil {
		return p.ModePaths.Tests
	}
	return []string{
		"test/", "tests/", "spec/", "e2e/", "cypress/", "testdata/", "fixtures/", "__tests__/", "__mocks__/", "__snapshots__/", "__fixtures__/",
		"*.tests/", "androidTest/", "*_test.*", "*_tests.*", "*_spec.*", "*.test.*", "*.spec.*", "*.cy.*", "test_*.py", "tests.py", "conftest.py", "tests.rs",
		"*.feature", "*.bats",
	}
}

// DocPaths returns the patterns of the project's documentation.
func (p *Policy) DocPaths() []string {
	if p.ModePaths.Docs != nil {
		return p.ModePaths.Docs
	}
	return []string{"/docs/", "/doc/", "/documentation/", "/man/", "*.md", "*.mdx", "*.markdown", "*.rst", "*.adoc", "README", "README.txt", "CHANGELOG"}
}

func (r *report) modePaths(d *document) {
	check := func(key string, patterns []string) {
		at := Spot{Table: "project", Key: key}
		if r.patterns(at, patterns, match.CheckPath); patterns != nil && d.Version == 1 {
			r.addf(at, "%q needs policy version 2; run `heeler upgrade` first", key)
		}
	}
	check("test_paths", d.Project.Tests)
	check("doc_paths", d.Project.Docs)
}

// modePaths lets a later layer say where its own tests and documents lie.
func (f *folder) modePaths(doc *document) {
	if doc.Project.Tests != nil {
		f.ModePaths.Tests = doc.Project.Tests
	}
	if doc.Project.Docs != nil {
		f.ModePaths.Docs = doc.Project.Docs
	}
}
