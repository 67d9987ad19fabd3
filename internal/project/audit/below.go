package audit

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client/registry"
	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/project"
)

// nestedPolicy reports whether a file is the policy of a subfolder, and no copy that is extended.
func nestedPolicy(p *policy.Policy, file string) bool {
	return strings.HasSuffix(file, "/"+policy.File) && !strings.HasPrefix(file, policy.Dir+"/") && !slices.Contains(p.Extends, file)
}

// governedBelow returns the subfolders that have a policy, without those inside another.
func governedBelow(p *project.Project) (dirs []string) {
	for _, file := range p.Repo.Paths() {
		if nestedPolicy(p.Policy, file) && p.Repo.Exists(file) {
			dirs = append(dirs, strings.TrimSuffix(file, "/"+policy.File))
		}
	}
	all := slices.Clone(dirs)
	return slices.DeleteFunc(dirs, func(dir string) bool { return below(all, dir) })
}

// moved returns a subfolder's findings with their paths from the root above it.
func moved(dir string, findings []finding.Finding) []finding.Finding {
	for i := range findings {
		findings[i].File = path.Join(dir, findings[i].File)
	}
	return findings
}

// checkBelow names each subfolder that has a policy of its own, and says whether it
// passes. It is the subfolder's own check that fails.
func checkBelow(p *project.Project, o Options) (findings []finding.Finding) {
	for _, dir := range governedBelow(p) {
		own, nested := Check(filepath.Join(p.Root, dir), Options{Now: o.Now, Whole: true})
		var faults []string
		for _, f := range own {
			if f.Severity == finding.Error {
				faults = append(faults, f.Code+" in "+f.File)
			}
		}
		f := finding.New(finding.Notice, "policy-nested", "%s has a policy of its own, and passes its check", dir)
		if nested == nil {
			f = finding.New(finding.Warning, "policy-invalid", "this subfolder's policy does not load")
		} else if faults != nil {
			f = finding.New(finding.Warning, "policy-nested", "%s has a policy of its own, and fails its check: %s", dir, few(faults))
		}
		findings = append(findings, f.At(dir+"/"+policy.File, 0).Fixed("Run `heeler -C %s check` and `heeler -C %[1]s doctor` for it.", dir))
		findings = append(findings, moved(dir, slices.DeleteFunc(own, func(f finding.Finding) bool {
			return f.Code != "policy-nested" && (f.Code != "policy-invalid" || f.Severity != finding.Warning)
		}))...)
	}
	return findings
}

// againstBelow compares the subfolders too. Before holds the policies that they had.
func againstBelow(p *project.Project, revision string, before []string) (findings []finding.Finding, err error) {
	dirs := governedBelow(p)
	for _, file := range before {
		if dir := strings.TrimSuffix(file, "/"+policy.File); !below(dirs, file) && p.Repo.Exists(dir) {
			findings = append(findings, finding.New(finding.Error, "policy-loosened", "%s no longer has a policy of its own", dir).At(file, 0).Fixed(approveIt))
		}
	}
	for _, dir := range dirs {
		nested, err := project.Open(filepath.Join(p.Root, dir))
		if err != nil {
			continue // the check has said so
		}
		own, err := Against(nested, revision)
		if err != nil {
			return nil, err
		}
		findings = append(findings, moved(dir, own)...)
	}
	return findings, nil
}

// Ungoverned names the clients that the repository has files of, and the policy leaves out.
func Ungoverned(p *project.Project) (findings []finding.Finding) {
	paths := p.Repo.Paths()
	for _, pack := range registry.All() {
		for _, sign := range pack.Facts.Detect {
			i, found := slices.BinarySearch(paths, sign)
			if !found {
				i, _ = slices.BinarySearch(paths, sign+"/")
			}
			if slices.Contains(p.Policy.Clients, pack.Name()) || i == len(paths) || !found && !strings.HasPrefix(paths[i], sign+"/") || !p.Repo.Exists(paths[i]) {
				continue
			}
			findings = append(findings, finding.New(finding.Warning, "client-ungoverned", "%s is in use here, but the policy does not govern it", pack.Facts.Title).
				At(paths[i], 0).Fixed("Run `heeler init --client %s`, or remove its files.", pack.Name()))
			break
		}
	}
	return findings
}
