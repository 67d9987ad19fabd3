package secret

import (
	"slices"
	"strings"
)

// nameWords returns the lower-case parts of a name such as "apiKey2" or "DB_PASS".
func nameWords(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		letter := i < len(name) && isLetter(name[i])
		hump := letter && i > start && isUpper(name[i]) && (isLower(name[i-1]) || i+1 < len(name) && isLower(name[i+1]))
		if letter && !hump {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		if start = i; !letter {
			start++
		}
	}
	return words
}

// Named reports whether the name of a variable or a key says that its value is
// a credential: STRIPE_SECRET_KEY and dbPassword do, TOKEN_URL and cacheKey don't.
func Named(name string) bool {
	words := nameWords(name)
	if len(words) == 0 || oneOf(words[len(words)-1], aboutWords) || slices.ContainsFunc(words, func(w string) bool { return oneOf(w, publicWords) }) {
		return false
	}
	for i, word := range words {
		before := ""
		if i > 0 {
			before = words[i-1]
		}
		switch {
		case word == "key" || word == "keys":
			if !oneOf(before, lookupKeys) && (oneOf(before, secretKeys) || name == strings.ToUpper(name)) {
				return true
			}
		case word == "token":
			if !oneOf(before, plainTokens) {
				return true
			}
		case oneOf(word, "pwd pat pin otp salt pepper cookie pw"):
			if i == len(words)-1 && (i > 0 || oneOf(word, "pin otp")) {
				return true
			}
		case oneOf(word, "auth pass"):
			if i == len(words)-1 {
				return true
			}
		case oneOf(word, secretWords), endsWithAny(word, "password passwd secret token apikey accesskey secretkey privatekey"):
			return true
		}
	}
	return false
}

const (
	secretWords = "secrets passphrase credential credentials creds authorization bearer jwt mnemonic cvv"
	// secretKeys make "key" a credential in any spelling. In capitals, as in
	// STRIPE_KEY, it is one unless lookupKeys says otherwise.
	secretKeys  = "api secret private access account auth signing encryption master license licence deploy admin service client shared subscription app role hmac ssh write"
	lookupKeys  = "cache primary foreign sort partition idempotency storage object routing lookup row map query meta hash index unique prefix config state env site gpg project issue"
	plainTokens = "page next continuation cancellation cancel sync max design color csrf xsrf eos bos pad"
	publicWords = "public publishable pub fake dummy mock example sample"
	// aboutWords end a name that tells about a credential and does not hold it.
	aboutWords = "id ids name names file path dir url uri endpoint host port type kind length len size count limit ttl timeout expiry expires expiration lifetime " +
		"age at in seconds minutes hours days ms rounds header prefix field param var env arn ref region enabled disabled required provider method mode " +
		"algorithm alg issuer audience scope scopes sock helper store hash digest checksum sha fingerprint pattern regex label version format user username address"
)

func endsWithAny(word, list string) bool {
	for end := range strings.SplitSeq(list, " ") {
		if strings.HasSuffix(word, end) {
			return true
		}
	}
	return false
}

// Sensitive reports whether a variable is likely to hold a credential: it is
// Named as one, or is an address that carries one, such as DATABASE_URL.
func Sensitive(name string) bool {
	words := nameWords(name)
	if Named(name) || len(words) == 0 {
		return len(words) > 0
	}
	end := words[len(words)-1]
	carrier := slices.ContainsFunc(words, func(word string) bool {
		return oneOf(word, "database db postgres postgresql pg mysql mongo mongodb redis amqp rabbitmq broker smtp webhook connection conn direct cloudinary clickhouse")
	})
	return oneOf(end, "dsn webhook connectionstring") || carrier && oneOf(end, "url uri string str")
}

// HarmlessName reports whether a variable is plainly no credential, as PATH,
// NODE_ENV and LC_ALL are. Most names are neither this nor Sensitive.
func HarmlessName(name string) bool {
	words := nameWords(name)
	if len(words) == 0 || Sensitive(name) {
		return false
	}
	return oneOf(words[0], "lc xdg cgo tmux wsl nvm pyenv rbenv conda rustup term wayland") || oneOf(words[len(words)-1], harmlessWords)
}

const harmlessWords = "path home dir root pwd oldpwd shell shlvl user username logname userprofile hostname computername host port lang language locale tz " +
	"editor visual pager browser display colorterm color tmp temp tmpdir appdata localappdata os ostype arch platform ci debug verbose env environment " +
	"domain model mode level stage region zone profile version options opts flags proxy sock tty prefix file enabled disabled timeout workspace branch namespace " +
	"gopath goroot gobin goos goarch goflags goproxy gocache gomodcache gotoolchain pythonpath classpath manpath psmodulepath pathext comspec " +
	"cc cxx cflags ldflags rustflags kubeconfig"
