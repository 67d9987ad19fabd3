package family

import (
	"cmp"
	"strings"

	"heeler/internal/action"
)

// Served returns the folder whose every file a command offers over HTTP.
func Served(effect action.Effect) (folder string, serves bool) {
	if effect.Kind != action.Run || effect.Command.Help || !effect.Command.Local() {
		return "", false
	}
	switch c := (&Call{Effect: effect}); {
	case c.Is("http.server|simplehttpserver|rangehttpserver"):
		return cmp.Or(c.Value("-d|--directory"), "."), true
	case c.Is("serve|http-server|live-server|miniserve|dufs|sirv|sirv-cli|simple-http-server|darkhttpd|file-server"):
		return c.firstFolder(0), true
	case c.Is("ruby -run httpd"):
		return c.firstFolder(1), true
	case c.Is("php") && c.Value("-S") != "" && !strings.HasSuffix(c.Operands()[len(c.Operands())-1], ".php"):
		return cmp.Or(c.Value("-t"), "."), true
	case c.Is("httpd -f -p"):
		return cmp.Or(c.Value("-h"), "."), true
	case c.Is("caddy file-server", "jwebserver"):
		return cmp.Or(c.Value("-r|--root|-d|--directory"), "."), true
	case c.Is("ngrok http file://*"):
		return strings.TrimPrefix(c.Operands()[len(c.Operands())-1], "file://"), true
	}
	return "", false
}

// firstFolder returns the first operand after skip that is no port or address.
func (c *Call) firstFolder(skip int) string {
	for _, operand := range c.Operands()[skip:] {
		if strings.Trim(operand, "0123456789.:") != "" && operand != "localhost" && !strings.Contains(operand, "://") || strings.Trim(operand, "./") == "" {
			return operand
		}
	}
	return "."
}
