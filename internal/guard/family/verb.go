package family

import (
	"slices"
	"strings"

	"heeler/internal/match"
)

// switches are flags that take no value in any cloud's command line, so the word
// after one is still a subcommand.
const switches = "--debug|--no-*|--quiet|-q|--verbose|-y|--yes|--json|--force|--only-show-errors|--non-interactive|--experimental"

// subcommands returns the first operands that are no flag's value, in lower
// case. Heroku's "config:set" counts as two.
func (c *Call) subcommands() (words []string) {
	isValue := false
	for _, word := range c.Command.Words {
		switch {
		case word == "--" || len(words) >= maxOperands:
			return words
		case strings.HasPrefix(word, "-"):
			isValue = !strings.Contains(word, "=") && !oneOf(switches, word)
		case isValue:
			isValue = false
		case len(words) == 0:
			words = strings.Split(strings.ToLower(word), ":")
		default:
			words = append(words, strings.ToLower(word))
		}
	}
	return words
}

const (
	readingVerbs  = "list|ls|describe|show|get|view|read|tail|help|inspect|what-if|validate|wait|list-*|get-*|show-*|describe-*"
	deletingVerbs = "delete|destroy|remove|rm|rb|purge|terminate|drop|del|delete-*|remove-*|*-delete"
	changingVerbs = "create|update|set|unset|add|put|patch|edit|deploy|redeploy|apply|up|down|start|stop|restart|reboot|reset|resize|scale|rename|move|mv|swap|" +
		"enable|disable|attach|detach|grant|revoke|assign|rotate|regenerate|renew|promote|rollback|restore|failover|import|upload|publish|submit|cancel|kill|" +
		"suspend|resume|pause|deallocate|upgrade|replace|transfer|rebuild|reimage|shutdown|poweroff|power-*|release|launch|clear|invoke|bulk|provision|seek|invalidate|undelete|undeploy|abandon|recreate|rollout|reinstall|unassign|approve|" +
		"create-*|update-*|set-*|add-*|enable-*|disable-*|attach-*|detach-*|reset-*|restore-*|promote-*|upload-*|regenerate-*|rotate-*|config-zip"
)

// changesByVerb judges a command line whose subcommands are nouns and then a
// verb. A group may be named like a verb, as in "gcloud deploy releases list",
// so a reading verb counts wherever it stands, unless a deleting one is before it.
func changesByVerb(c *Call) bool {
	words := c.subcommands()
	if c.Is("aliyun|tccli") {
		words = match.NameWords(strings.Join(c.Operands()[:min(2, len(c.Operands()))], " ")) // as in "ecs DeleteInstance"
	}
	if len(words) == 0 || oneOf("logs|log|status|info|open|docs", words[0]) {
		return false
	}
	if i := slices.IndexFunc(words, func(word string) bool { return oneOf(readingVerbs, word) || oneOf(deletingVerbs, word) }); i >= 0 {
		return oneOf(deletingVerbs, words[i])
	}
	return anyOf(changingVerbs, words)
}

// deletesByVerb is changesByVerb for deletions and secrets alone.
func deletesByVerb(c *Call) bool {
	words := c.subcommands()
	words = words[:min(len(words), 3)]
	return changesByVerb(c) && anyOf(deletingVerbs+"|secret|secrets|env|set-env|unset-env", words)
}

// changesAWS takes every operation for a change that is not named like a question.
func changesAWS(c *Call) bool {
	words := c.subcommands()
	if len(words) < 2 || words[len(words)-1] == "help" || emulated(c) {
		return false
	}
	verb, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(words[1], "batch-"), "admin-"), "-")
	return !oneOf("describe|list|get|ls|head|scan|query|search|lookup|filter|tail|wait|validate|estimate|simulate|test|select|check|preview|presign|download|"+
		"view|detect|receive|assume|decode|decrypt|encrypt|verify|sign|generate|invoke|converse|login|logout|package|discover|retrieve|count", verb)
}

// emulated reports whether the AWS CLI is pointed at this machine, as at LocalStack.
func emulated(c *Call) bool {
	return oneOf("*//localhost*|*//127.0.0.1*|*//localstack:*", c.Value("--endpoint-url|--endpoint")+c.Var("AWS_ENDPOINT_URL"))
}

// writesBucket reports whether a copy ends in a bucket, or a move starts in one.
func writesBucket(c *Call) bool {
	places := slices.DeleteFunc(c.Operands(), func(word string) bool {
		return slices.Contains(c.Values("--exclude|--include|--profile|--region|--acl|--endpoint-url|--content-*|--cache-control|--storage-class|--sse*|--metadata*|--output|--project|-x"), word)
	})
	inBucket := func(place string) bool {
		return strings.Contains(place, "://") || c.Is("rclone") && strings.Index(place, ":") > 1
	}
	return !emulated(c) && (inBucket(places[len(places)-1]) || anyOf("mv|move|moveto", places) && slices.ContainsFunc(places, inBucket))
}
