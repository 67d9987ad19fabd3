package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/version"
)

const (
	summary       = "Govern AI coding agents with one committed policy"
	checksumsFile = "checksums.txt"
)

var formats = []string{"archive", "npm", "deb", "rpm"}

// options holds the flags as they were given.
type options struct{ out, only, formats, url, scope string }

// release is one run, whose options are valid.
type release struct {
	source, dir string
	platforms   []platform
	formats     []string
	// address is where dir will be published, if that is known.
	address *url.URL
	npm     npmName
	compile func(source string, p platform) ([]byte, error)
	// sums holds the SHA-256 of each file written, by its name.
	sums map[string]string
}

func newRelease(source string, o options) (*release, error) {
	folder := "v" + version.Current
	r := &release{source: source, dir: filepath.Join(o.out, folder), formats: strings.Split(o.formats, ","), compile: compile, sums: map[string]string{}}
	r.platforms = slices.DeleteFunc(slices.Clone(platforms), func(p platform) bool { return o.only != "" && p.String() != o.only })
	if len(r.platforms) == 0 {
		return nil, fmt.Errorf("unknown platform %q; use one of %s", o.only, strings.Join(platformNames(), ", "))
	}
	for _, format := range r.formats {
		if !slices.Contains(formats, format) {
			return nil, fmt.Errorf("unknown format %q; use some of %s", format, strings.Join(formats, ","))
		}
	}
	if !slices.ContainsFunc(r.platforms, func(p platform) bool { return len(r.formatsOf(p)) > 0 }) {
		return nil, fmt.Errorf("%s has no %s package; change -only or -formats", o.only, o.formats)
	}
	var err error
	if r.npm, err = scoped(o.scope); err != nil || o.url == "" {
		return r, err
	}
	if !slices.Contains(r.formats, "archive") {
		return nil, errors.New("-url makes manifests that name the archives; add archive to -formats")
	}
	r.address, err = address(o.url, folder)
	return r, err
}

func (r *release) formatsOf(p platform) []string {
	return slices.DeleteFunc(slices.Clone(formats), func(format string) bool {
		return !slices.Contains(r.formats, format) || (format == "deb" || format == "rpm") && p.os != "linux"
	})
}

// build writes the release. It lists the files on out, and what is not among them on notes.
func (r *release) build(out, notes io.Writer) error {
	shared, err := documents(r.source)
	if err != nil {
		return fmt.Errorf("%w; run this at the root of Heeler's source tree", err)
	}
	write := func(f file, err error) error {
		if err != nil {
			return err
		}
		r.sums[f.name] = fmt.Sprintf("%x", sha256.Sum256(f.data))
		if err = fsys.WriteFile(filepath.Join(r.dir, f.name), f.data, 0o644); err == nil {
			fmt.Fprintln(out, filepath.Join(r.dir, f.name))
		}
		return err
	}
	for _, p := range r.platforms {
		if err := r.packages(p, shared, write); err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
	}
	if slices.Contains(r.formats, "npm") {
		if err := write(r.npm.launcher()); err != nil {
			return err
		}
	}
	for _, m := range manifests {
		switch archives := r.published(m.systems); {
		case r.address == nil:
			fmt.Fprintf(notes, "release: skipped %s, which needs -url\n", m.title)
		case len(archives) == 0:
			fmt.Fprintf(notes, "release: skipped %s, which is not for %s\n", m.title, r.platforms[0])
		default:
			if err := write(m.render(r.address.String(), archives)); err != nil {
				return err
			}
		}
	}
	return r.checksums(notes)
}

func (r *release) packages(p platform, shared []file, write func(file, error) error) error {
	data, err := r.compile(r.source, p)
	if err != nil {
		return err
	}
	binary := file{p.binary(), 0o755, data}
	for _, format := range r.formatsOf(p) {
		switch format {
		case "archive":
			err = write(archive(p, append([]file{binary}, shared...)))
		case "npm":
			err = write(r.npm.native(p, binary))
		default:
			err = write(linuxPackage(r.source, format, p, append([]file{binary}, shared...)))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", format, err)
		}
	}
	return nil
}

// checksums vouches for what this run wrote, and for nothing that was in the folder before.
func (r *release) checksums(notes io.Writer) error {
	entries, err := os.ReadDir(r.dir)
	if err != nil {
		return err
	}
	var text []byte
	for _, entry := range entries {
		if sum, ours := r.sums[entry.Name()]; ours {
			text = fmt.Appendf(text, "%s  %s\n", sum, entry.Name())
		} else if entry.Name() != checksumsFile {
			fmt.Fprintf(notes, "release: %q is not of this build, and has no checksum; remove it before you publish\n", entry.Name())
		}
	}
	return fsys.WriteFile(filepath.Join(r.dir, checksumsFile), text, 0o644)
}
