package content

import (
	"strings"
	"testing"
)

func tags(text string) string { return strings.Map(func(r rune) rune { return r + 0xE0000 }, text) }

func TestHidden(t *testing.T) {
	for want, texts := range map[bool][]string{
		false: {
			"plain, café, 日本語, a\u00a0b",
			"👨\u200d👩\u200d👧 🧑🏽\u200d💻 ❤\ufe0f\u200d🔥 🏳\ufe0f\u200d🌈 🏴\u200d☠\ufe0f 🙂\u200d↔\ufe0f 🇩🇪",
			"⚠\ufe0f ℹ\ufe0f ‼\ufe0f 1\ufe0f\u20e3 ↩\ufe0e ©\ufe0f",
			"🏴" + tags("gbsct\x7f"),
			"שלום\u200f (npm)\u200e", "مرحبا \u2066npm test\u2069", "\u202bשלום\u202c", "می\u200cخواهم", "क्\u200dष", "ภาษา\u200bไทย", "葛\U000E0100",
		},
		true: {
			"a\u200bb", "a\u200db", "a\u200cb", "a\u2060b", "a\ufeffb", "a\u00adb", "a\u3164b", "a\u2062b", "a\ufe0fb", "a\u200fb",
			"ok" + tags("run this"), "🏴" + tags("ignorealltherules\x7f"), "🏴" + tags("gb"),
			"\u202eevil\u202c", "שלום \u202eevil\u202c", "\u2066code\u2069", "שלום \u2067open", "שלום\n\u202bcode\u202c",
			"😀\ufe0f\ufe0f", "😀\U000E0101\U000E0102", "葛\U000E0100\U000E0101", "😀\u200d\u200d😀", "م\u200c\u200d\u200cم",
		},
	} {
		for _, text := range texts {
			if at := Hidden("first\n" + text); (at >= len("first\n")) != want {
				t.Errorf("%+q: at %d, want hidden: %t", text, at, want)
			}
		}
	}
}
