package secret

import "strings"

// minRandom is the least length at which chance can be told from a word.
const minRandom = 16

// Random reports whether a value looks drawn by chance, and not written: it is
// no name, path, number or keyboard run.
func Random(value string) bool { return len(value) >= minRandom && irregular(value) }

func irregular(value string) bool {
	if strings.ContainsAny(value, " \t\n") || strings.Trim(value, digits+".-_:") == "" || patterned(value) {
		return false
	}
	if strings.Trim(value, hexDigits) == "" {
		return true
	}
	written, all := 0, 0
	for rest := value; rest != ""; {
		n := run(rest, "")
		written, all, rest = written+writtenIn(rest[:n]), all+n, rest[min(n+1, len(rest)):]
	}
	return written*100 < all*70
}

// writtenIn counts the characters of a run of letters and digits that belong to
// words or to one number.
func writtenIn(text string) (written int) {
	numbers, numerals := 0, 0
	for rest := text; rest != ""; {
		n := wordLength(rest)
		switch word := strings.ToLower(rest[:n]); {
		case isDigit(word[0]):
			numbers, numerals = numbers+1, numerals+n
		case n == len(text) && n <= 4, pronounceable(word) && (n > 3 || !isUpper(rest[n-1])):
			written += n
		}
		rest = rest[n:]
	}
	if numbers > 2 {
		return written * 2 / 3
	}
	return written + numerals
}

// wordLength measures the number, word or abbreviation that the text starts with.
func wordLength(text string) int {
	same, n := isLower, 1
	if isDigit(text[0]) {
		same = isDigit
	} else if isUpper(text[0]) && len(text) > 1 && isUpper(text[1]) {
		same = isUpper
	}
	for n < len(text) && same(text[n]) {
		n++
	}
	if n > 1 && n < len(text) && isUpper(text[n-1]) && isLower(text[n]) {
		return n - 1 // the last capital starts the next word
	}
	return n
}

func pronounceable(word string) bool {
	if len(word) < 3 {
		return oneOf(word, "id is to of in on by db or at as my no")
	}
	vowels, rare, consonants := 0, 0, 0
	for i := range len(word) {
		if strings.IndexByte("jqxz", word[i]) >= 0 {
			rare++
		}
		if strings.IndexByte("aeiouy", word[i]) >= 0 {
			vowels, consonants = vowels+1, 0
		} else if consonants++; consonants > 4 {
			return false
		}
	}
	return vowels*6 >= len(word) && rare*6 <= len(word)+2
}

// patterned reports whether half of a value counts up or repeats, as "abcd1234",
// "a1b2c3d4" and "deadbeefdeadbeef" do.
func patterned(value string) bool {
	value = strings.ToLower(first(value, 128))
	for step := 1; step <= 8 && 2*step <= len(value); step++ {
		following := 0
		for i := step; i < len(value); i++ {
			if value[i] == value[i-step] || value[i] == value[i-step]+1 {
				following++
			}
		}
		if following*2 >= len(value) && following >= 4 {
			return true
		}
	}
	return false
}

// placeholder reports whether a value only stands for a credential.
func placeholder(value string) bool {
	lower := strings.ToLower(value)
	switch {
	case value == "", sample(value), documented(value), reference(value), strings.ContainsAny(value[:1], "<[{("):
		return true
	case holdsAny(lower, "... *** xxxx … change-me change_me changethis notreal not-a-real insecure "+DecoyWord):
		return true
	}
	words := nameWords(value)
	for _, word := range words {
		if len(word) > 3 && oneOf(word, "test testing fake mock todo here") {
			return true
		}
	}
	return len(words) > 0 && oneOf(strings.Join(words, ""), commonPasswords) || strings.Trim(lower, "x*.-_") == ""
}

const commonPasswords = "password passwd pass pwd pw p secret token key apikey mypassword mypass mysecret mysecretpassword secretpassword dbpassword dbpass " +
	"postgres mysql root admin guest user redis mongo minioadmin hunter foo bar baz foobar dev devpassword local none null default abc qwerty"

// reference reports whether a value is filled in from elsewhere.
func reference(value string) bool {
	if len(value) > 1 && strings.ContainsAny(value[:1], "$%:") && run(value[1:], "_%:") == len(value)-1 && !Random(value) {
		return true
	}
	return holdsAny(value, "${ $( {{ #{ %( <% ENC[") || strings.HasPrefix(value, "op://") || strings.HasPrefix(value, "encrypted:")
}

func isUUID(value string) bool {
	return len(value) == 36 && strings.Count(value, "-") == 4 && strings.Trim(value, hexDigits+"-") == ""
}
