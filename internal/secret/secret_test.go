package secret

import (
	"strings"
	"testing"
)

// The values are put together here, so that no scanner takes this file for a leak.
const (
	begin    = "-----BEGIN RSA " + "PRIVATE KEY-----"
	material = "MIIEowIBAAKCAQEA7bq98Zr1k3Qw5Yt2Lm0Np4Vs6Xc8Df"
)

func TestEveryFormatIsFoundAndRedacted(t *testing.T) {
	for _, f := range formats {
		for prefix := range strings.SplitSeq(f.prefixes, " ") {
			body := strings.Repeat("Q7W3E9R5", 20)[:f.min]
			text := `{"value": "` + prefix + body + `"}`
			if kind, _ := Find(text); kind != f.kind {
				t.Errorf("%s: got %q", prefix, kind)
			}
			if got := Redact(text); got != `{"value": "[redacted]"}` {
				t.Errorf("%s: redacted to %s", prefix, got)
			}
			if kind, found := Find("the prefix " + prefix + body[:f.min-1]); found {
				t.Errorf("%s: a short one is taken for %s", prefix, kind)
			}
		}
	}
}

func TestPrivateKeys(t *testing.T) {
	for _, text := range []string{
		begin + "\n" + material,
		begin + "\r\nProc-Type: 4,ENCRYPTED\r\n\r\n" + material + "\r\n-----END RSA PRIVATE KEY-----",
		`{"private_key": "` + begin + `\n` + material + `\n"}`,
		`key := "` + begin + `\n" +` + "\n\t\"" + material,
		"echo '" + begin + "' > a\necho '" + material + "' >> a",
	} {
		if kind, _ := Find(text); kind != "a private key" || strings.Contains(Redact(text), material) {
			t.Errorf("%q: found %q, redacted to %q", text, kind, Redact(text))
		}
	}
}

func TestSamplesAndCodePass(t *testing.T) {
	for _, text := range []string{
		"aws_access_key_id = AKIA" + "IOSFODNN7EXAMPLE",
		"GITHUB_TOKEN=ghp_" + strings.Repeat("x", 36),
		"sk-ant-api03-your-key-goes-here-and-is-quite-long",
		"class='sk-proj-spinner-with-a-very-long-class-name'",
		"disk-" + strings.Repeat("a1", 24),
		`regexp.MustCompile("AKIA[0-9A-Z]{16}")`,
		`if strings.HasPrefix(text, "` + begin + `") { return parsePrivateKeyFromPEMBlock(text) }`,
		"const header = '" + begin + "'\nvalidatePrivateKeyHeaderAndFooter(header)",
		begin + "\n...\n-----END RSA PRIVATE KEY-----",
		"-----BEGIN PUBLIC KEY-----\n" + material,
		`password = os.environ["DATABASE_PASSWORD"]`,
		"sha512-" + material + "==",
	} {
		if kind, found := Find(text); found {
			t.Errorf("%q is taken for %s", text, kind)
		}
	}
}

func TestRedactHidesLikelyPasswords(t *testing.T) {
	for text, want := range map[string]string{
		"DB_PASSWORD='abc' run":             "DB_PASSWORD='[redacted]' run",
		"-H 'Authorization: Bearer abc.d'":  "-H 'Authorization: Bearer [redacted]'",
		"http://a/?x=1&api_key=abc&y=2":     "http://a/?x=1&api_key=[redacted]&y=2",
		"postgres://me:abc@db:5432/a":       "postgres://me:[redacted]@db:5432/a",
		"git push -u origin http://a:80/@b": "git push -u origin http://a:80/@b",
		"TOKEN=$TOKEN":                      "TOKEN=$TOKEN",
	} {
		if got := Redact(text); got != want || Redact(got) != got {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
