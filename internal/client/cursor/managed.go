package cursor

import "heeler/internal/client"

var managed = client.Managed{
	Linux: "/etc/cursor/", Darwin: "/Library/Application Support/Cursor/", Windows: `%ProgramData%\Cursor\`, File: "hooks.json",
	Render: func(p *client.Project) (string, []string) {
		return client.IndentedJSON(client.Table("version", 1, "hooks", client.ByEvent(hooks.Handlers(p, true), hooks.Define))), []string{
			"Its hooks apply the policies in force in each project. It locks out no mode; only a team's settings can.",
			"It follows Cursor's documentation, and has not been tried on the real client.", client.InstallFirst,
		}
	},
}
