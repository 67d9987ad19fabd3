package secret

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"heeler/internal/secret/secrettest"
)

const awkward = `p@ss "w/0rd"+%é&\x`

func fill(template string) string { return secrettest.Fill(template, 7) }

func filled() *Redactor {
	var r Redactor
	r.AddFile(".env", []byte(fill("API_KEY={30}\nPORT=3000\nNODE_ENV=development\nAPP_NAME=Shop\nREGION=us-east-1\nDB_PASSWORD=sunshine\nPIN=4711\n")+
		"TENANT=0b9c1a52-7d3e-4f60-9a18-c2e5d7f40b36\nDATABASE_URL=postgres://app:Wint3r77@db.example.com/app\nAPI_URL=https://api.example.com\nMAIL_PASSWORD='"+awkward+"'\n"))
	r.AddFile("secrets/db.txt", []byte("c0rrect-horse\n"))
	r.AddEnvironment([]string{"NPM_TOKEN=from-the-shell-1", "HOME=/home/me", "SESSION_ID=5f2d9c0a7e41b368d0c2", "PASSWORD_STORE_DIR=/home/me/store"})
	r.AddTerms([]string{"Project Falcon"})
	return &r
}

func outputs() map[string]string {
	key, mark := fill("{30}"), Mark("API_KEY")
	quoted, _ := json.Marshal(awkward)
	cases := map[string]string{
		"key " + key + ", x" + key + "y":                      "key " + mark + ", x" + mark + "y",
		base64.StdEncoding.EncodeToString([]byte(key)):        mark,
		base64.StdEncoding.EncodeToString([]byte("Wint3r77")): Mark("DATABASE_URL"),
		"?p=" + url.QueryEscape(awkward) + "&q":               "?p=" + Mark("MAIL_PASSWORD") + "&q",
		"/" + url.PathEscape(awkward) + " " + awkward:         "/" + Mark("MAIL_PASSWORD") + " " + Mark("MAIL_PASSWORD"),
		string(quoted): `"` + Mark("MAIL_PASSWORD") + `"`,
		"at postgres://app:Wint3r77@db.example.com/app!":         "at " + Mark("DATABASE_URL") + "!",
		"DB_PASSWORD=sunshine PIN=4711":                          "DB_PASSWORD=" + Mark("DB_PASSWORD") + " PIN=" + Mark("PIN"),
		"id 0b9c1a52-7d3e-4f60-9a18-c2e5d7f40b36":                "id " + Mark("TENANT"),
		"c0rrect-horse from-the-shell-1":                         Mark("db.txt") + " " + Mark("NPM_TOKEN"),
		"PROJECT FALCON, project-falcon":                         Mark("term") + ", " + Mark("term"),
		fill("t ghp_{36}\n"):                                     "t " + Mark("GitHub token") + "\n",
		fill(`{"clientSecret": "{25}9"} mysql://a:{11}@b.org/c`): `{"clientSecret": "` + Mark("clientSecret") + `"} mysql://a:` + Mark("URL with a password") + "@b.org/c",
		secrettest.PrivateKey(1) + "next":                        begin + Mark("private key") + "-----END RSA PRIVATE KEY-----\nnext",
		begin + fill("\n 2\t{64}\n 3\t{64}\n\n$ ls\n"):           begin + Mark("private key") + "\n\n$ ls\n",
	}
	for _, text := range []string{
		"sunshine in development on 3000 for Shop in us-east-1 at https://api.example.com, 4711 times in /home/me/store", "Project Falconry",
		"5f2d9c0a7e41b368d0c2 " + fill("commit {x40} sha256:{x64} {x8}-{x4}-{x4}-{x4}-{x12}"), "token = loadToken(ctx)", "API_KEY=heeler-decoy-API_KEY", "API_KEY=" + mark,
	} {
		cases[text] = text
	}
	return cases
}

func TestRedactorReplacesSecretsAndNothingElse(t *testing.T) {
	r := filled()
	for text, want := range outputs() {
		if got := r.Redact(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAValueIsFoundAnywhereInBase64(t *testing.T) {
	r, key := filled(), fill("{30}")
	for shift := range 80 {
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
			text := encoding.EncodeToString([]byte(strings.Repeat("-", shift) + key + awkward + " and what follows it"))
			got := r.Redact(text[:76] + "\r\n" + text[76:])
			if !strings.Contains(got, Mark("API_KEY")) || !strings.Contains(got, Mark("MAIL_PASSWORD")) {
				t.Fatalf("after %d bytes: %s", shift, got)
			}
		}
	}
}

func TestAStreamGivesTheSameWhereverItIsCut(t *testing.T) {
	r, random := filled(), rand.New(rand.NewPCG(1, 1))
	for text, want := range outputs() {
		for _, most := range []int{1, 2, 7, 50} {
			var out strings.Builder
			stream := r.Stream(&out)
			for rest := text; rest != ""; {
				n, _ := stream.Write([]byte(first(rest, 1+random.IntN(most))))
				rest = rest[n:]
			}
			if err := stream.Close(); err != nil || out.String() != want {
				t.Errorf("in pieces of %d: %v\n got %s\nwant %s", most, err, &out, want)
			}
		}
	}
}

func TestAStreamHoldsBackOnlyWhatCouldBeginASecret(t *testing.T) {
	for text, want := range map[string]string{
		"listening on http://localhost:3000/\n": "listening on http://localhost:3000/\n", "Password: ": "Password: ", "42% [==>  ]": "42% [==>  ]",
		"ok " + fill("{9}"): "ok ", "ok ghp_12": "ok ", "token=a1": "token=", "https://me:a": "https://",
	} {
		var out strings.Builder
		if _, err := filled().Stream(&out).Write([]byte(text)); err != nil || out.String() != want {
			t.Errorf("%q: passed on %q, %v", text, &out, err)
		}
	}
}

func TestAStreamKeepsLittle(t *testing.T) {
	var out strings.Builder
	stream, text := filled().Stream(&out), begin+strings.Repeat(fill("\n{64}"), 5000)
	if _, err := stream.Write([]byte(text)); err != nil || len(stream.text) > maxHeld+maxContext {
		t.Errorf("it holds %d bytes: %v", len(stream.text), err)
	}
}

func TestMarksAreFoundAgain(t *testing.T) {
	marks := Marks("a" + Mark("API_KEY") + markOpen + "\n" + Mark("GitHub token"))
	if len(marks) != 2 || marks[0].Name != "API_KEY" || marks[0].From != 1 || marks[1].Name != "GitHub token" {
		t.Errorf("got %v", marks)
	}
}

func BenchmarkStream(b *testing.B) {
	stream := filled().Stream(io.Discard)
	text := []byte(strings.Repeat(fill(`2031-01-02T10:00:00Z level=info msg="request served" url=https://example.com/api/items?id=42 trace={x32} took 12ms`+"\n"), 300))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, _ = stream.Write(text)
	}
}
