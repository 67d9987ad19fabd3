package client

// Rating says how far a promise is kept.
type Rating string

// The ratings, from the strongest to the weakest.
const (
	// Enforced holds whatever the model does.
	Enforced Rating = "enforced"
	// Advisory is only an instruction or information, on at least one channel.
	Advisory Rating = "advisory"
	// Unavailable has no mechanism.
	Unavailable Rating = "unavailable"
)

// Evidence says what a rating rests on.
type Evidence string

// The kinds of evidence.
const (
	// Measured was seen on the real client by heeler prove, with a control.
	Measured   Evidence = "measured"
	Documented Evidence = "documented"
	Unknown    Evidence = "unknown"
)

// Channel is a route by which an agent reaches something.
type Channel string

// The channels.
const (
	FileChannel   Channel = "file"
	ShellChannel  Channel = "shell"
	ScriptChannel Channel = "script"
	MCPChannel    Channel = "mcp"
)

// Need is a setting without which a grade is not reached.
type Need string

// The needs.
const (
	// NeedSandbox is sandbox.level "standard" or "strict".
	NeedSandbox Need = "sandbox"
	// NeedStrict is sandbox.level "strict".
	NeedStrict Need = "strict"
	// NeedOffline is sandbox.network = false.
	NeedOffline Need = "offline"
	// NeedHostList and NeedMCPList are the [network] and [mcp] tables.
	NeedHostList Need = "network-list"
	NeedMCPList  Need = "mcp-list"
	// NeedPins is an [[mcp.server]].
	NeedPins Need = "pins"
	// NeedEveryWrite is a rule that asks before every write in the project.
	NeedEveryWrite Need = "every-write"
	// NeedBlocking is on_missing = "block".
	NeedBlocking Need = "blocking"
	// NeedVersion2 is a policy of version 2 or later, and NeedCheckpoints one that
	// has not switched [undo] off.
	NeedVersion2    Need = "version-2"
	NeedCheckpoints Need = "checkpoints"
	// NeedManaged is the client's organisation-level file, deployed.
	NeedManaged Need = "managed"
)

// Lapse is a way to start a client in which a grade is known not to hold. It is
// shown as a condition of the rating.
type Lapse string

// The lapses.
const (
	InBypass       Lapse = "bypass"
	InSubdirectory Lapse = "subdirectory"
)

// Ratings is the [ratings] table of a manifest: what holds for all its claims.
type Ratings struct {
	// Versions and OS say where the measured claims were measured.
	Versions []string `toml:"versions"`
	OS       string   `toml:"os"`
	// Source names the documentation behind the documented claims.
	Source string `toml:"source"`
	// Conditions and Lapses apply to every enforced claim.
	Conditions []string `toml:"conditions"`
	Lapses     []Lapse  `toml:"lapses"`
	// Shared names the promises for which the client takes the claim that rests
	// on Heeler alone. Its own table for one adds conditions and lapses, and
	// replaces how and single channels.
	Shared []string `toml:"shared"`
}

// Grade is the rating of a promise, or of one of its channels.
type Grade struct {
	// Rating is reached where all Needs are met; otherwise it is Advisory.
	Rating Rating  `toml:"rating"`
	Needs  []Need  `toml:"needs"`
	Lapses []Lapse `toml:"lapses"`
	// Why says what is open where the rating is, or falls, below Enforced.
	Why string `toml:"why"`
	// Conditions are what must also be true for the grade to hold.
	Conditions []string `toml:"conditions"`
	// Or holds other ways to Enforced, each with its own needs, lapses and
	// conditions. The first whose needs are met takes this grade's place.
	Or []Grade `toml:"or"`
}

// Claim is a [promise.ID] table of a manifest. A promise about access has
// Channels in place of a Rating, and counts at the weakest of them.
type Claim struct {
	Grade
	Channels map[Channel]Grade `toml:"channel"`
	Evidence Evidence          `toml:"evidence"`
	// ManagedEvidence takes its place where the organisation-level file is deployed.
	ManagedEvidence Evidence `toml:"managed_evidence"`
	// How names the mechanism, or for an Unavailable promise the substitute.
	How string `toml:"how"`
}
