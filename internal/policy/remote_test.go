package policy

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
)

func TestRemoteAddresses(t *testing.T) {
	for written, want := range map[string]string{
		"git+https://git.example.com/org/policy.git@v3#policy.toml": "https://git.example.com/org/policy.git v3 policy.toml",
		"git+ssh://git@example.com/org/p.git@release/1#a/b.toml":    "ssh://git@example.com/org/p.git release/1 a/b.toml",
		"git+ssh://git@example.com/org/p.git":                       "ssh://git@example.com/org/p.git HEAD policy.toml",
		"git+file:///srv/p@main":                                    "file:///srv/p main policy.toml",
		"git+ext::sh -c x":                                          "needs an https, ssh or file URL",
		"git+http://example.com/p":                                  "needs an https, ssh or file URL",
		"git+ssh://-oProxyCommand=x/p":                              "needs an https, ssh or file URL",
		"git+https://me:hunter2@example.com/p":                      "holds a password",
		"git+https://example.com/p@--upload-pack=x":                 "is no tag",
		"git+https://example.com/p@a:b":                             "is no tag",
		"git+https://example.com/p@":                                "is no tag",
		"git+https://example.com/p@v1#../x.toml":                    "not a path inside",
		"git+https://example.com/p@v1#.git/config":                  "not a path inside",
	} {
		r, file, err := parseRemote(written)
		got := r.URL + " " + r.Ref + " " + file
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s, want %s", written, got, want)
		}
	}
}

func TestWhatARemotePolicyMayExtend(t *testing.T) {
	for extends, want := range map[string]string{
		"git+file:///home/me/private":      "cannot extend one on this machine",
		"git+https://example.com/p@v2":     "at both v1 and v2",
		"git+https://example.com/p@v1":     "extending itself",
		"../../../policy.toml":             "not a path inside",
		"git+https://example.com/other@v1": "<nil>",
	} {
		_, err := ParseFetching(t.TempDir(), []byte("version = 2\nextends = [\"git+https://example.com/p@v1\"]"), func(r Remote, _ string) ([]byte, error) {
			if strings.HasSuffix(r.URL, "/p") {
				return fmt.Appendf(nil, "version = 2\nextends = [%q]", extends), nil
			}
			return []byte("version = 2"), nil
		})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v, want %s", extends, err, want)
		}
	}
}

// The record is a stored format, so this text must keep opening.
func TestARecordOfFormat1Opens(t *testing.T) {
	folder := Remote{URL: "https://example.com/org/policy.git"}.Folder()
	files := map[string]string{
		folder + "/policy.toml": "version = 2\r\n",
		RemoteFile: `{"format": 1, "sources": [{"url": "https://example.com/org/policy.git", "ref": "v3", "commit": "0123",
			"files": {"policy.toml": "sha256:436f6de28726501973ddd9fb91fa92c6ec6225e5c28d8fbdb698dc1720e43714"}}]}`,
	}
	p, err := ParseWith("", []byte("version = 2\nextends = [\"git+https://example.com/org/policy.git@v3#policy.toml\"]"), func(file string) ([]byte, error) {
		if text, ok := files[file]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	})
	if err != nil || p.Extends[0] != ".heeler/remote/policy-e185e49c/policy.toml" {
		t.Fatal(p, err)
	}
}
