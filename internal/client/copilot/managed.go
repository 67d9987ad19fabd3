package copilot

import "heeler/internal/client"

var managed = client.Managed{
	Linux: "/etc/github-copilot/policy.d/", Darwin: "/etc/github-copilot/policy.d/", Windows: `%ProgramData%\GitHub\Copilot\policy.d\`, File: "heeler.json", Binds: true,
	Render: func(p *client.Project) (string, []string) {
		return hooks.Whole(hooks.Handlers(p, true)), []string{
			"Its hooks apply the policies in force in each project. They need no trust, and disableAllHooks does not switch them off.",
			"Copilot skips the file unless it belongs to the administrator and nobody else can write to it.", client.InstallFirst,
		}
	},
	Beside: func(p *client.Project) []client.ManagedFile {
		settings := client.Managed{Linux: "/etc/github-copilot/", Darwin: "/Library/Application Support/GitHubCopilot/", Windows: `%ProgramFiles%\GitHubCopilot\`}
		return client.If(!p.Policy.Observe, settings.At("managed-settings.json", client.IndentedJSON(client.Table("permissions", client.Table("disableBypassPermissionsMode", "disable")))))
	},
}
