package opencode

import (
	_ "embed" // for the plugin
	"fmt"
	"strconv"
	"strings"

	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/settings"
)

//go:embed plugin.js
var pluginSource []byte

func shim(user bool) client.Shim {
	return client.Shim{Client: Pack{}.Name(), User: user, BlocksByExit: true}
}

// plugin returns the plugin's text, which does not depend on the policy.
func plugin(user bool) string {
	return strings.NewReplacer(
		"POSIX_LINE", settings.JSON(settings.String(shim(user).POSIX())),
		"POWERSHELL_LINE", settings.JSON(settings.String(shim(user).PowerShell())),
		"TIMEOUT_MS", strconv.Itoa(client.HookTimeout*1000),
	).Replace(string(fsys.Normalize(pluginSource)))
}

func holdsPlugin(from client.Reader, path string, user bool) bool {
	text, _ := from.Read(path)
	return string(fsys.Normalize(text)) == plugin(user)
}

// Hook implements client.Sampler. It vouches for no other text than its own,
// because OpenCode skips a plugin that it cannot load.
func (Pack) Hook(files client.Files) (client.Hook, error) {
	if !holdsPlugin(files, pluginFile, false) {
		return client.Hook{}, fmt.Errorf("%s is missing, or not as Heeler generates it", pluginFile)
	}
	return client.Hook{File: pluginFile, Command: shim(false).POSIX(), PowerShell: shim(false).PowerShell()}, nil
}
