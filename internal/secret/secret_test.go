package secret

import (
	"slices"
	"strings"
	"testing"

	"heeler/internal/secret/secrettest"
)

// The values are put together here, so that no scanner takes this file for a leak.
const (
	begin    = "-----BEGIN RSA " + "PRIVATE KEY-----"
	material = "MIIEowIBAAKCAQEA7bq98Zr1k3Qw5Yt2Lm0Np4Vs6Xc8Df"
)

func TestEveryFormatKnowsItsExamples(t *testing.T) {
	for i, f := range slices.Concat(basicFormats, moreFormats) {
		if f.is == "" || f.isNot == "" {
			t.Errorf("%s lacks examples", f.kind)
		}
		for template := range strings.FieldsSeq(f.is) {
			token := secrettest.Fill(template, 1)
			text := `{"value": "` + token + `"}`
			if found := Search(text); len(found) != 1 || found[0].Kind != f.kind || found[0].To != len(text)-2 {
				t.Errorf("%s: found %v", template, found)
			}
			if _, found := Find(text); found != (i < len(basicFormats)) {
				t.Errorf("%s: version 1 finds it: %v", template, found)
			}
		}
		for template := range strings.FieldsSeq(f.isNot) {
			if found := Search("it is " + secrettest.Fill(template, 1) + " in this line of text"); found != nil {
				t.Errorf("%s is taken for %s", template, found[0].Kind)
			}
		}
	}
}

func TestSurroundingsGiveAValueAway(t *testing.T) {
	for _, template := range []string{
		`API_KEY=«{32}»`, `export STRIPE_SECRET="«{x40}»"`, `const apiKey = '«{24}»';`, `token := "«{x32}»"`, `  client_secret: «{40}»`,
		`{"private_key": "«{20}+{20}/{8}»"}`, `{\"accessToken\": \"«{32}»\"}`, `'password' => '«{6}#{7}»',`, `aws_secret_access_key = «{40}»`,
		`const secret: string = "«{32}»"`, `os.environ["API_TOKEN"] = "«{32}»"`, `-H "Authorization: Bearer «{40}»"`, `-H 'X-Api-Key: «{32}»'`,
		`login --api-key «{32}» now`, `https://a.example/v1?access_token=«{32}»&x=1`, `AccountName=a;AccountKey=«{86}==»;x=y`, `APP_KEY=base64:«{43}=»`,
		`postgres://app:«{12}»@db.example.com:5432/app`, `"redis://:«{24}»@cache:6379"`, `https://ci:«Tr0ub4dor%26x»@git.example.org/a.git`,
		`//registry.example.com/:_authToken=«{36}»`,
	} {
		marked := secrettest.Fill(template, 2)
		before, rest, _ := strings.Cut(marked, "«")
		value, after, _ := strings.Cut(rest, "»")
		if found := Search(before + value + after); len(found) != 1 || found[0].From != len(before) || found[0].To != len(before+value) {
			t.Errorf("%s: found %v", marked, found)
		}
	}
}

func TestSurroundingsThatGiveNothingAway(t *testing.T) {
	for _, template := range []string{
		`token = loadToken(ctx)`, `token = fetchOAuth2TokenV2WithPKCE(ctx)`, `password = request.form.password_confirmation`, `apiKey: process.env.OPENAI_API_KEY`,
		`secret = "my-application-secret-name"`, `API_KEY=your-api-key-here`, `TOKEN=${GITHUB_TOKEN_FOR_RELEASES}`, `token: "{{ secrets.DEPLOY_TOKEN }}"`,
		`apiKey = "abcdef1234567890abcdef"`, `secret = "a1b2c3d4e5f6a7b8c9d0"`, `token = "deadbeefdeadbeefdeadbeef"`, `token = "test-{24}"`,
		`commit = "{x40}"`, `cacheKey = "{x64}"`, `key: {32}`, `public_key = "{43}="`, `nextPageToken: "{40}"`, `secret_id = "{32}"`, `integrity sha512-{86}==`,
		`token = "{x8}-{x4}-{x4}-{x4}-{x12}"`, `password_hash = "{60}"`, `password: "$2b$10${53}"`, `STRIPE_KEY=pk_live_{24}`, `private_key = /etc/ssl/private/tls2024.key`,
		`aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY` + `EXAMPLEKEY`, `password = "correct horse battery staple"`, `tokenizer = "{24}"`,
		`postgres://postgres:postgres@db:5432/app`, `postgres://app:{20}@localhost/app`, `mysql://user:password@db.example.com/app`, `https://x:${TOKEN}@example.com`,
		`amqp://%s:%s@%s.example.com`, `https://user:<password>@example.com`, `http://example.com:8080/@scope/name`, `ssh://git@example.com:22/a.git`,
		`secret: kubernetes.io/service-account-token`, `token = SyntaxKind.GreaterThanEqualsToken`, `credentials: AWSCredentialsProviderChain`,
	} {
		if found := Search(secrettest.Fill(template, 3)); found != nil {
			t.Errorf("%s is taken for %s", template, found[0].Kind)
		}
	}
}

func TestChanceIsToldFromWords(t *testing.T) {
	for template, least := range map[string]int{"{16}": 960, "{24}": 985, "{32}": 995, "{x32}": 995, "{U20}": 900, "{20}-{20}": 995} {
		random := 0
		for seed := range uint64(1000) {
			if Random(secrettest.Fill(template, seed)) {
				random++
			}
		}
		if random < least {
			t.Errorf("%s: %d of 1000 look random, want %d", template, random, least)
		}
	}
}

func TestNames(t *testing.T) {
	for kind, test := range map[string]struct {
		is      func(string) bool
		yes, no string
	}{
		"Named": {Named, "STRIPE_SECRET_KEY dbPassword PGPASSWORD MYSQL_PWD GH_TOKEN GITHUB_PAT OPENAI_KEY apiKey _authToken _auth client-key-data SECRET_KEY_BASE DB_PASS APIKey",
			"PWD PATH key TOKEN_URL cacheKey CACHE_KEY MAX_TOKENS SSH_AUTH_SOCK AWS_ACCESS_KEY_ID PASSWORD_FILE NEXT_PUBLIC_API_KEY AUTHOR KEYBOARD PASS_COUNT"},
		"Sensitive":    {Sensitive, "DATABASE_URL SENTRY_DSN MONGODB_URI SLACK_WEBHOOK_URL AZURE_STORAGE_CONNECTION_STRING NPM_TOKEN", "API_URL DB_HOST HOME"},
		"HarmlessName": {HarmlessName, "PATH NODE_ENV LC_ALL JAVA_HOME AWS_REGION GOPATH SSH_AUTH_SOCK PORT", "AWS API_URL CONDA_TOKEN FOO"},
	} {
		for name := range strings.FieldsSeq(test.yes + " " + test.no) {
			if got := test.is(name); got != oneOf(name, test.yes) {
				t.Errorf("%s(%s) = %v", kind, name, got)
			}
		}
	}
}

// Each text repeats what starts a search, so quadratic work would not end in time.
func TestRepeatedOpeningsAreSearchedToTheEnd(t *testing.T) {
	token := secrettest.Fill(" ghp_{36}", 1)
	for _, unit := range []string{"eyJ-", "sk-ant-", "token=", "://a:b", "a=", begin + "\n", "--token ", "ya29."} {
		text := strings.Repeat(unit, 100_000/len(unit)) + token
		if found := Search(text); len(found) == 0 || found[len(found)-1].To != len(text) {
			t.Errorf("%q: the token after it is not found", unit)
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
		if found := Search(text); found != nil {
			t.Errorf("%q is taken for %s", text, found[0].Kind)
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
