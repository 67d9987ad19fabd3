package git

import (
	"slices"
	"strings"
)

// Config holds every value of each setting, as git has read them from all of its
// files and their includes.
type Config map[string][]string

// Config returns the settings that hold in the checkout.
func (c *Checkout) Config() Config {
	if c.config == nil {
		c.config = parseConfig(c.Ask("config", "--list", "-z"))
	}
	return c.config
}

// Key spells a setting as git lists it: only the middle part keeps its case.
func Key(key string) string {
	first, last := max(0, strings.IndexByte(key, '.')), max(0, strings.LastIndexByte(key, '.'))
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}

// Add gives a setting one more value.
func (c Config) Add(key, value string) { c[Key(key)] = append(c[Key(key)], value) }

// Get returns the value that counts of a setting such as "alias.co", or "".
func (c Config) Get(key string) string {
	if values := c[Key(key)]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Bool reports whether a setting is on.
func (c Config) Bool(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(c.Get(key)))
}

// AliasWords parts the value of an alias as git does: at spaces outside quotes,
// and with nothing expanded.
func AliasWords(alias string) []string {
	var words []byte
	var quote byte
	for i := 0; i < len(alias); i++ {
		switch c := alias[i]; {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			words = append(words, 0)
		case c == '\\' && quote != '\'' && i+1 < len(alias):
			i++
			fallthrough
		default:
			words = append(words, alias[i])
		}
	}
	return Split(words)
}
