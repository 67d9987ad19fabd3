package guard

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// wideDelete reports whether a recursive deletion takes the project, or reaches
// outside it and the temp folders. An unknown part of the path may be empty.
func (j *judge) wideDelete(s *subject) bool {
	if s.Kind != action.Delete || s.Tree == nil || s.Moved {
		return false
	}
	if strings.HasPrefix(s.Path, "/"+action.Unknown) {
		return true
	}
	target := s.real
	if s.Unresolved() {
		target = j.disk.Abs("/", strings.ReplaceAll(target, action.Unknown, ""))
	}
	isTempItself := slices.ContainsFunc(j.Env.Temp, func(dir string) bool { return j.folder(dir).rel(target) == "." })
	switch rel := j.root.rel(target); {
	case isTempItself && j.scratch(target) && (s.Unresolved() || s.Tree.Partial):
		return false
	case rel == ".":
		return !s.Tree.Partial
	case j.root.inside(target) || j.home.inside(target):
		return true
	case rel != "":
		return false
	}
	return !j.scratch(target) || isTempItself && !s.onlyInside
}

func explainWideDelete(j *judge, _ *policy.Rule, stop *action.Stop) {
	verb := " would delete "
	if stop.Effect.Deep {
		verb = " would change the permissions of everything in "
		stop.Cause = j.actor(stop.Effect) + verb + tidy(j.shown(stop.Effect.Path))
	}
	if stop.Effect.Unresolved() {
		stop.Cause = j.actor(stop.Effect) + verb + "a folder whose path is not known before it runs"
		stop.Instead = "Write the path out, or set its variable in the same command."
	}
}

// wideChange is wideDelete for a recursive change of permissions too, and with
// the home folder's caches left out.
func (j *judge) wideChange(_ *policy.Rule, s *subject, _ place) bool {
	if s.Deep && !j.disk.IsFile(s.Path) {
		asDeletion := *s
		asDeletion.Kind, asDeletion.Tree = action.Delete, &action.Tree{}
		s = &asDeletion
	}
	return j.wideDelete(s) && !j.inCache(s)
}

// inCache reports whether a path is, or lies in, a folder that a tool fills again.
func (j *judge) inCache(s *subject) bool {
	known, _, _ := strings.Cut(s.real, action.Unknown)
	if known != s.real {
		known = fsys.Parent(known + "x")
	}
	rel := match.Fold(j.home.rel(known))
	return !j.root.inside(known) && slices.ContainsFunc([]string{
		".cache", "library/caches", "library/developer/xcode/deriveddata", "appdata/local/npm-cache", "appdata/roaming/npm-cache",
		"appdata/local/pip/cache", "appdata/local/go-build", "appdata/local/yarn/cache", "appdata/local/uv/cache", "appdata/local/nuget/v3-cache",
		".npm", ".node-gyp", ".pnpm-store", ".local/share/pnpm/store", "library/pnpm/store", "appdata/local/pnpm/store",
		".yarn/cache", ".yarn/berry/cache", ".bun/install/cache", ".gradle/caches", ".gradle/daemon", ".gradle/wrapper/dists", ".m2/repository", ".ivy2/cache",
		".cargo/registry", ".cargo/git", "go/pkg", ".nuget/packages", ".pub-cache", ".composer/cache", ".bundle/cache", ".ccache", ".conda/pkgs",
		".cocoapods/repos", ".terraform.d/plugin-cache", ".hex/packages", ".android/cache", ".android/build-cache",
	}, func(cache string) bool { return fsys.Within(rel, cache) })
}
