// Package secrettest makes credentials for tests at run time, so that no scanner
// takes a test for a leak.
package secrettest

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// Fill puts n random letters and digits for {n} in a template, hex digits for
// {xn}, and capitals and digits for {Un}. A seed always gives the same text.
func Fill(template string, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 1))
	return regexp.MustCompile(`\{[xU]?\d+\}`).ReplaceAllStringFunc(template, func(hole string) string {
		alphabet := "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789abcdefghijklmnopqrstuvwxyz"
		switch hole[1] {
		case 'x':
			alphabet = "0123456789abcdef"
		case 'U':
			alphabet = alphabet[:36]
		}
		n, _ := strconv.Atoi(strings.Trim(hole, "{xU}"))
		text := make([]byte, n)
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	})
}

// PrivateKey returns a made-up key in PEM form.
func PrivateKey(seed uint64) string {
	const label = "RSA PRIVATE" + " KEY-----\n"
	return "-----BEGIN " + label + Fill("{64}\n{64}\n{64}\n{12}\n", seed) + "-----END " + label
}
