package secret

import (
	"fmt"
	"strings"
	"testing"

	"heeler/internal/fsys"
	"heeler/internal/secret/secrettest"
)

// files pairs a file with its entries: "key=value" for a secret, "key~value" for
// a harmless one, and "#" before a comment.
var files = []struct {
	name, text string
	format     Format
	want       string
}{
	{".env", "# old one\n# OLD_KEY=k1\nexport A_TOKEN='a b' # note\nPORT=3000\nEMPTY=\nMULTI=\"x\ny\"\n  B = c#d #e\nstray words\n", Dotenv,
		"#=old one|#OLD_KEY=k1|A_TOKEN=a b|#=note|PORT~3000|EMPTY~|MULTI=x\ny|B=c#d|#=e|=stray words"},
	{"prod.env", "NODE_ENV=production\nDEBUG=true\nPIN=1234\nTOKEN_TTL=30s\nPASSWORD=test\nA=http://localhost:3000/x\nB=https://example.com\nC=\"open\n", Dotenv,
		"NODE_ENV~production|DEBUG~true|PIN=1234|TOKEN_TTL~30s|PASSWORD=test|A~http://localhost:3000/x|B=https://example.com|C=\"open"},
	{".env.local", "DB_HOST=127.0.0.1\nDB_PASSWORD=p1\nPGHOST=localhost\nPGPASSWORD=p2\nMAIL_HOST=a.example\nMAIL_PASSWORD=p3\nHOST=localhost\nPASSWORD=p4\nDB_KEY=p5\n" +
		"U=postgres://a:p6@localhost/a\nV=postgres://localhost:p7@a.example/a\n", Dotenv,
		"DB_HOST~127.0.0.1|DB_PASSWORD~p1|PGHOST~localhost|PGPASSWORD~p2|MAIL_HOST=a.example|MAIL_PASSWORD=p3|HOST~localhost|PASSWORD=p4|DB_KEY=p5|" +
			"U~postgres://a:p6@localhost/a|V=postgres://localhost:p7@a.example/a"},
	{".npmrc", "save-exact=true\n//npm.example.com/:_authToken=t1\n", INI, "save-exact~true|//npm.example.com/:_authToken=t1"},
	{"credentials", "[default]\naws_secret_access_key = s1\n; gone\n", INI, "aws_secret_access_key=s1|#=gone"},
	{"a.tfvars", "db = {\n  password = \"p1\"\n}\nsize = 3\n", INI, "db~{|password=p1|size~3"},
	{"key.json", `{"type": "service_account", /* c1 */ "a": {"private_key": "k\n1", "n": [1, null]}}`, JSON, "type~service_account|#=/* c1 */|private_key=k\n1|n~1|n~null"},
	{"broken.json", "{\"a\": \"s1\",\n oops", Lines, "={\"a\": \"s1\",|=oops"},
	{"kubeconfig", "kind: Config # é\nusers:\n- user:\n    token: \"t1\"\n    data: |\n      l1\n      l2\n    list: [a1, b1]\n", YAML,
		"kind~Config|#=é|token=t1|data=l1\nl2|list=a1|list=b1"},
	{"credentials.toml", "# c1\n[registry]\ntoken = \"t1\" # c2\nport = 1\nok = true\nx = { a.b = 'w1', c = [\"v2\"] }\n", TOML, "#=c1|token=t1|#=c2|port~1|ok~true|b=w1|c=v2"},
	{".netrc", "machine a.example login me password \"p 1\"\n", Netrc, "login=me|password=p 1"},
	{"a.pem", "-----BEGIN CERTIFICATE-----\nc1\n-----END CERTIFICATE-----\nnote\n" + begin + "\nk1\n-----END RSA PRIVATE KEY-----\n", PEM, "CERTIFICATE~c1|=note|RSA PRIVATE KEY=k1"},
	{"db.txt", "pw=1\nabc==\n", Lines, "=pw=1|=abc=="},
	{"a.p12", "0\x00\x82", Binary, "=0\x00\x82"},
}

func describe(f File) string {
	var parts []string
	for _, e := range f.Entries {
		sign, kind := "=", ""
		if e.Harmless {
			sign = "~"
		}
		if e.Comment {
			kind = "#"
		}
		parts = append(parts, fmt.Sprint(kind, e.Key, sign, strings.ReplaceAll(e.Value, "\r", "")))
	}
	return strings.Join(parts, "|")
}

func TestFilesAreReadHoweverTheyAreSaved(t *testing.T) {
	for _, test := range files {
		for _, text := range []string{test.text, fsys.BOM + strings.ReplaceAll(test.text, "\n", "\r\n")} {
			if test.format == Binary && text != test.text {
				continue
			}
			f := Parse(test.name, text)
			if got := describe(f); got != test.want || f.Format != test.format {
				t.Errorf("%s as %s:\n got %q\nwant %q", test.name, f.Format, got, test.want)
			}
			for _, e := range f.Entries {
				if line, _, _ := strings.Cut(e.Value, "\n"); !strings.Contains(text[e.From:e.To], line) {
					t.Errorf("%s: %q is not at %q", test.name, e.Value, text[e.From:e.To])
				}
			}
		}
	}
}

func TestWhichFilesLookSecret(t *testing.T) {
	for text, want := range map[string]bool{
		"PORT=3000\nAPI_URL=https://api.example.com\nAPP_NAME=Shop": false, "API_KEY=\nDB_PASSWORD=changeme\nJWT_SECRET=test-secret": false,
		"TOKEN=${CI_TOKEN}\nNEXT_PUBLIC_KEY={32}": false, "DATABASE_URL=postgres://app:{20}@localhost/app": false, "API_KEY=encrypted:{120}": false,
		"DB_PASSWORD=Winter2031": true, "X=ghp_{36}": true, "# OLD_TOKEN={32}": true, "DATABASE_URL=postgres://app:{20}@db.example.com/app": true,
	} {
		if got := Parse(".env", secrettest.Fill(text, 1)).LooksSecret(); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
	if !Parse("a.pem", secrettest.PrivateKey(1)).LooksSecret() || Parse("a.pem", "plain\n").LooksSecret() {
		t.Error("a key is secret by its content")
	}
}

func FuzzParseGivesOrderedPositions(f *testing.F) {
	for _, test := range files {
		f.Add(test.name, test.text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		done := 0
		for _, e := range Parse(name, text).Entries {
			if e.From < done || e.To < e.From || e.To > len(text) {
				t.Fatalf("%+v follows %d in %d bytes", e, done, len(text))
			}
			done = e.To
		}
	})
}
