package audit

import (
	"maps"
	"slices"
	"strings"

	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/project"
)

// copies holds the files from remote policies against their record. The policies
// themselves were held against it as they loaded.
func copies(p *project.Project) (findings []finding.Finding) {
	if p.Policy.Version < 2 {
		return nil
	}
	fault := func(severity finding.Severity, file, message string) {
		findings = append(findings, finding.New(severity, "remote-changed", "%s", message).At(file, 0).
			Fixed("Run `heeler update`. A change belongs in the repository that it comes from."))
	}
	record, _ := policy.ReadRecord(p.Repo.Read) // if it were needed, the policy would not have loaded
	digests := map[string]string{}
	for _, source := range record.Sources {
		if !slices.ContainsFunc(p.Policy.Extends, func(file string) bool { return strings.HasPrefix(file, source.Folder()+"/") }) {
			fault(finding.Warning, source.Folder(), "the policy no longer extends this copy")
		}
		for file, digest := range source.Files {
			digests[source.Folder()+"/"+file] = digest
		}
	}
	for _, file := range slices.Sorted(maps.Keys(digests)) {
		if data, err := p.Repo.Read(file); err != nil || policy.Digest(data) != digests[file] {
			fault(finding.Error, file, "this copy is missing, or not as it was fetched")
		}
	}
	for _, file := range project.Copies(p.Root) {
		// What a file manager leaves behind is hidden, and no content.
		if digests[file] == "" && file != policy.RemoteFile && !strings.HasPrefix(file[strings.LastIndexByte(file, '/')+1:], ".") {
			fault(finding.Error, file, "this file was not fetched")
		}
	}
	return findings
}

// Updated names what an update loosens, against the policy as it loads now or, once
// extends names another revision, as it was committed.
func Updated(u *project.Update) []finding.Finding {
	old, err := policy.Load(u.Policy.Root)
	if err != nil {
		if old, err = policyAt(u.Policy.Root, "HEAD"); err != nil {
			return nil
		}
	}
	return loosened(finding.Warning, u.Policy, old)
}
