package secret

import (
	"strings"
	"testing"

	"heeler/internal/secret/secrettest"
)

// Whatever else a secret file holds, a credential that stands as a value in it
// does not reach its decoy, and redacting by it does not crash.
func FuzzAValueStaysHidden(f *testing.F) {
	for _, test := range files {
		f.Add(uint8(len(test.name)), test.text, "")
	}
	f.Add(uint8(0), "\u00a0\n", "\f")
	value := secrettest.Fill("{32}", 1)
	forms := [][2]string{
		{".env", "\nAPI_KEY=%\n"}, {".env", "\nexport API_KEY=\"%\"\n"}, {".npmrc", "\n_authToken=%\n"}, {"credentials", "\naws_secret_access_key = %\n"},
		{"a.json", `"token": "%"`}, {"a.yaml", "\ntoken: %\n"}, {"a.toml", "\ntoken = \"%\"\n"}, {".netrc", "\nmachine h password %\n"},
		{"a.pem", "\n-----BEGIN PRIVATE KEY-----\n%\n-----END PRIVATE KEY-----\n"},
	}
	f.Fuzz(func(t *testing.T, form uint8, before, after string) {
		name, line := forms[int(form)%len(forms)][0], forms[int(form)%len(forms)][1]
		text := []byte(before + strings.Replace(line, "%", value, 1) + after)
		if decoy := string(Decoy(name, text)); strings.Contains(decoy, value) {
			t.Errorf("the decoy of %s is %q", name, decoy)
		}
		var r Redactor
		r.AddFile(name, text)
		r.Redact(string(text))
	})
}
