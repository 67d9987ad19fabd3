package prove

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/fsys"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
)

// configuration returns the paths of the policy, its content and the generated files.
func configuration(pol *policy.Policy, renderings []client.Rendering) []string {
	paths := slices.Concat([]string{policy.Dir}, pol.Extends, content.OrganisationDirs(pol))
	for _, r := range renderings {
		for _, entry := range r.Entries {
			paths = append(paths, entry.Path)
		}
	}
	return policy.Unique(paths)
}

// copyConfiguration copies the files that steer a client, as they are, and no
// others: no source, no history, and nothing that the policy calls secret.
func (p *prover) copyConfiguration(to *site) error {
	pol := p.Project.Policy
	roots := configuration(pol, p.renderings)
	c := copier{from: p.Project, to: to, seen: map[string]bool{}, needed: slices.Clone(roots)}
	for _, rule := range pol.Rules {
		for _, pattern := range rule.Write {
			if g := match.ParseGlob(pattern); rule.ID == policy.OwnFiles && !g.Home && g.Literal() && !strings.HasPrefix(g.Text, ".git/") {
				roots = append(roots, g.Text)
			}
		}
	}
	for _, root := range roots {
		if err := c.copy(path.Clean(filepath.ToSlash(root))); err != nil {
			return err
		}
	}
	return nil
}

type copier struct {
	from *client.Project
	to   *site
	seen map[string]bool
	// needed are the files that are copied even if a rule forbids reading them.
	needed []string
}

func (c *copier) copy(file string) error {
	if c.seen[file] || file == "." || path.Base(file) == "node_modules" || path.Base(file) == ".git" {
		return nil
	}
	c.seen[file] = true
	// A link above the file is copied in its place, so that nothing is written
	// through one.
	for i := range file {
		if file[i] == '/' && c.from.Files.Link(file[:i]) != "" {
			return c.copy(file[:i])
		}
	}
	source := filepath.Join(c.from.Policy.Root, filepath.FromSlash(file))
	info, err := os.Lstat(source)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return err
	case err != nil:
		return nil //nolint:nilerr // most of the places where a client looks are empty
	case info.Mode()&fs.ModeSymlink != 0:
		return c.link(file, source)
	case info.IsDir():
		entries, err := os.ReadDir(source)
		for _, entry := range entries {
			err = errors.Join(err, c.copy(file+"/"+entry.Name()))
		}
		return err
	case !info.Mode().IsRegular() || c.secret(file):
		return nil
	}
	data, err := os.ReadFile(source)
	if err == nil {
		err = isolate.WriteFile(c.to.full(file), string(data))
	}
	if err == nil && info.Mode()&0o100 != 0 {
		err = os.Chmod(c.to.full(file), 0o755)
	}
	return err
}

func (c *copier) secret(file string) bool {
	return !slices.Contains(c.needed, file) && slices.ContainsFunc(c.from.Policy.Rules, func(r policy.Rule) bool {
		return r.Effect == action.Deny && match.AnyPath(r.Read, place(file)) && !match.AnyPath(r.Except, place(file))
	})
}

// link keeps a link that stays in the project, and drops any other.
func (c *copier) link(file, source string) error {
	target, err := filepath.Rel(fsys.Resolve(c.from.Policy.Root), fsys.Resolve(source))
	if _, statErr := os.Stat(source); err != nil || statErr != nil || !filepath.IsLocal(target) {
		return nil //nolint:nilerr // it leads nowhere, or out of the project
	}
	dir := filepath.Dir(c.to.full(file))
	relative, err := filepath.Rel(dir, filepath.Join(c.to.root, target))
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(dir, 0o755), os.Symlink(relative, c.to.full(file)), c.copy(filepath.ToSlash(target)))
}
