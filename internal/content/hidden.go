package content

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hidden returns the offset of the first character that a model reads and a reviewer
// does not, or that shows a reviewer the text in another order. It returns -1 where
// there is none. What emoji and the world's scripts need is ordinary text.
func Hidden(text string) int {
	start := 0
	for line := range strings.Lines(text) {
		if strings.ContainsFunc(line, invisible) {
			if at := hiddenIn(line); at >= 0 {
				return start + at
			}
		}
		start += len(line)
	}
	return -1
}

func invisible(r rune) bool {
	return r >= 0xA0 && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

const (
	nonJoiner, joiner     = 0x200C, 0x200D
	textStyle, emojiStyle = 0xFE0E, 0xFE0F
	blackFlag, cancelTag  = 0x1F3F4, 0xE007F
)

func hiddenIn(line string) int {
	directed := rightToLeft(line)
	var before rune
	for at := 0; at < len(line); {
		r, size := utf8.DecodeRuneInString(line[at:])
		after, _ := utf8.DecodeRuneInString(line[at+size:])
		switch {
		case r == blackFlag:
			size += subdivision(line[at+size:])
		case unicode.Is(unicode.Bidi_Control, r):
			// An override reverses letters, which no prose needs.
			if !directed || r == 0x202D || r == 0x202E {
				return at
			}
		case invisible(r) && !shapes(before, r, after):
			return at
		}
		before, at = r, at+size
	}
	return -1
}

// rightToLeft reports whether a line has such prose, and closes each embedding and
// isolate that it opens.
func rightToLeft(line string) bool {
	count := func(controls string) (n int) {
		for _, control := range controls {
			n += strings.Count(line, string(control))
		}
		return n
	}
	return count("\u202a\u202b") == count("\u202c") && count("\u2066\u2067\u2068") == count("\u2069") && strings.ContainsFunc(line, func(r rune) bool {
		return unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
	})
}

// subdivision returns the length of the tags that make a black flag one such as
// Scotland's, or 0. They spell a code of a few small letters and digits.
func subdivision(text string) int {
	const tagSize, longest = 4, 6
	for at, r := range text {
		switch c := r - 0xE0000; {
		case r == cancelTag && at >= 3*tagSize:
			return at + tagSize
		case at >= longest*tagSize || (c < 'a' || c > 'z') && (c < '0' || c > '9'):
			return 0
		}
	}
	return 0
}

// shapes reports whether an invisible character changes how its neighbours look.
func shapes(before, r, after rune) bool {
	switch {
	case r == textStyle || r == emojiStyle:
		return pictograph(before) || before > unicode.MaxASCII && unicode.IsPunct(before) || after == 0x20E3
	case r == joiner && pictograph(after):
		return pictograph(before) || before == emojiStyle
	case r == joiner || r == nonJoiner:
		return joins(before) || joins(after) && !invisible(before)
	case r == 0x200B || r == 0x2060:
		// These scripts have no spaces between words.
		return unicode.In(before, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
	case unicode.Is(unicode.Variation_Selector, r) || r == 0x180E:
		return !invisible(before) && (unicode.In(before, unicode.Han, unicode.Mongolian, unicode.Myanmar) || r == 0xFE00 && pictograph(before))
	}
	return false
}

func pictograph(r rune) bool {
	// The range covers emoji that are newer than the tables here.
	return r > unicode.MaxASCII && unicode.IsSymbol(r) || r >= 0x1F000 && r <= 0x1FAFF || r == 0x2139
}

// joins reports whether a character is of a script whose letters join.
func joins(r rune) bool {
	return !invisible(r) && (r >= 0x0590 && r <= 0x109F || unicode.In(r, unicode.Arabic, unicode.Khmer, unicode.Mongolian))
}
