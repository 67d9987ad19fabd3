package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"heeler/internal/fsys"
)

// RemoteDir holds the copies of remote policies, and RemoteFile their record. The
// folder is not called vendor, which many repositories ignore at any depth.
const (
	RemoteDir  = Dir + "/remote"
	RemoteFile = RemoteDir + "/sources.json"
)

// RecordFormat is the format of RemoteFile.
const RecordFormat = 1

const remotePrefix = "git+"

// Remote is a revision of another repository, which an entry of extends names.
type Remote struct {
	URL string `json:"url"`
	Ref string `json:"ref"`
}

func (r Remote) String() string { return r.URL + "@" + r.Ref }

// Folder returns where the copy lies, from the project root. It does not depend on
// the revision, so that a new one shows as a change of the same files.
func (r Remote) Folder() string {
	name := strings.Map(func(c rune) rune {
		if c < unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
			return unicode.ToLower(c)
		}
		return '-'
	}, path.Base(strings.TrimSuffix(strings.TrimSuffix(r.URL, "/"), ".git")))
	return fmt.Sprintf("%s/%.40s-%.4x", RemoteDir, cmp.Or(strings.Trim(name, "-"), "policy"), sha256.Sum256([]byte(r.URL)))
}

// parseRemote reads "git+URL@REF#FILE". Its errors never repeat the URL, which may
// hold a password.
func parseRemote(written string) (r Remote, file string, err error) {
	address, file, _ := strings.Cut(strings.TrimPrefix(written, remotePrefix), "#")
	scheme, rest, _ := strings.Cut(address, "://")
	r, file = Remote{address, "HEAD"}, path.Clean(cmp.Or(file, path.Base(File)))
	// An "@" before the path parts a user from the host.
	if at, slash := strings.LastIndexByte(rest, '@'), strings.IndexByte(rest, '/'); slash >= 0 && at > slash {
		r = Remote{scheme + "://" + rest[:at], rest[at+1:]}
	}
	u, err := url.Parse(r.URL)
	if err != nil || !slices.Contains([]string{"https", "ssh", "file"}, scheme) || u.Path == "" || strings.HasPrefix(rest, "-") {
		return r, "", errors.New(`a remote policy needs an https, ssh or file URL; write "git+https://HOST/PATH@REF#FILE"`)
	}
	switch _, hasPassword := u.User.Password(); {
	case hasPassword:
		return r, "", errors.New("the URL of a remote policy holds a password; revoke it, and leave logging in to git's credential helper")
	case r.Ref == "" || strings.ContainsAny(r.Ref[:1], "-+") || strings.ContainsAny(r.Ref, ` :*?[\^~`) || strings.ContainsFunc(r.Ref, unicode.IsControl):
		return r, "", fmt.Errorf(`%q is no tag, branch or commit; name one after the "@"`, r.Ref)
	case !Portable(file):
		return r, "", fmt.Errorf(`%q is not a path inside that repository; name the file from its root after the "#"`, file)
	}
	return r, file, nil
}

// Portable reports whether a clean path stays below its folder on every system.
func Portable(file string) bool {
	return file != "." && filepath.IsLocal(file) && !strings.ContainsAny(file, `\:`) && file[0] != '~' &&
		!slices.Contains(strings.Split(strings.ToLower(file), "/"), ".git")
}

// Record is the content of RemoteFile.
type Record struct {
	Format  int    `json:"format"`
	Sources []Copy `json:"sources"`
}

// Copy is what was taken from one Remote.
type Copy struct {
	Remote
	Commit string `json:"commit"`
	// Files holds the Digest of each, by its path in that repository.
	Files map[string]string `json:"files"`
}

// Digest identifies a file's content, whatever line endings a checkout gives it.
func Digest(data []byte) string {
	if !slices.Contains(data, 0) {
		data = fsys.Normalize(data)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}

// ReadRecord reads RemoteFile. A project that has none has an empty Record.
func ReadRecord(read func(file string) ([]byte, error)) (Record, error) {
	var record Record
	text, err := read(RemoteFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return record, nil
	case err != nil:
		return record, fmt.Errorf("%s cannot be read: %s; run `heeler update`", RemoteFile, fsys.Cause(err))
	case json.Unmarshal(fsys.Normalize(text), &record) != nil:
		return Record{}, fmt.Errorf("%s is damaged; restore it from git, or run `heeler update`", RemoteFile)
	case record.Format > RecordFormat:
		return Record{}, fmt.Errorf("%s was written by a later release; upgrade Heeler", RemoteFile)
	}
	return record, nil
}

// copied returns a remote's file from its copy, if that is as it was fetched.
func (l *loader) copied(r Remote, file string) ([]byte, error) {
	record, err := ReadRecord(l.read)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(record.Sources, func(c Copy) bool { return c.Remote == r && c.Files[file] != "" })
	if i < 0 {
		return nil, fmt.Errorf("%s of %s has not been fetched; run `heeler update`, and commit %s", file, r, RemoteDir)
	}
	text, err := l.read(r.Folder() + "/" + file)
	if err != nil || Digest(text) != record.Sources[i].Files[file] {
		return nil, fmt.Errorf("%s/%s is missing, or not as it was fetched; restore it from git, or run `heeler update`", r.Folder(), file)
	}
	return text, nil
}

// ParseFetching is Parse with fetch as the source of remote files.
func ParseFetching(root string, text []byte, fetch func(r Remote, file string) ([]byte, error)) (*Policy, error) {
	l := loader{read: within(root), fetch: fetch}
	return l.policy(root, File, text)
}

// remote resolves an entry of extends that names another repository, or stands in
// a file from one. It returns the path of the copy, and how to read it.
func (l *loader) remote(doc *document, written, top string) (base string, read func() ([]byte, error), err error) {
	from, borrowed := l.origins[doc.file]
	r, file := from, path.Clean(written)
	switch {
	case !strings.HasPrefix(written, remotePrefix):
	case doc.Version == 1:
		return "", nil, errors.New("a remote policy needs policy version 2; run `heeler upgrade` first")
	case top != File:
		return "", nil, errors.New("only a repository's policy can extend a remote one; put a copy beside this file, and name that")
	default:
		if r, file, err = parseRemote(written); err != nil {
			return "", nil, err
		}
	}
	if borrowed && strings.HasPrefix(r.URL, "file:") && !strings.HasPrefix(from.URL, "file:") {
		return "", nil, errors.New("a policy from a server cannot extend one on this machine; have its owner remove that")
	}
	for _, other := range l.origins {
		if other.URL == r.URL && other.Ref != r.Ref {
			return "", nil, fmt.Errorf("%s is extended at both %s and %s; name one revision", r.URL, other.Ref, r.Ref)
		}
	}
	if len(l.origins) >= maxRemoteFiles {
		return "", nil, fmt.Errorf("more than %d remote policies are extended; merge some", maxRemoteFiles)
	}
	if l.origins == nil {
		l.origins = map[string]Remote{}
	}
	fetch := l.fetch
	if fetch == nil {
		fetch = l.copied
	}
	base = r.Folder() + "/" + file
	l.origins[base] = r
	return base, func() ([]byte, error) { return fetch(r, file) }, nil
}

const maxRemoteFiles = 64
