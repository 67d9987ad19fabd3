package meaning

import "testing"

// Lock files hold these digests.
func TestDigestsStay(t *testing.T) {
	var shared Digests
	const body = "<!-- c -->\n\n# T\n\n- a *b*\n\n|a|\n|-|\n|~~b~~|\n\n```\n x\n```\n"
	for front, want := range map[string]string{
		"": "e51fdac3bb2015e78eb3d7fee896bbb8",
		"---\nglobs:\n  - \"a/**\"\nalwaysApply: false\n---\n": "6a4e9cebb7fbccb6d7bd560fdb3f894f",
		"---\nd: { a: 1 }\n---\n":                              "781c47cb031a828a96d2ad26623c4f1c",
	} {
		if got := shared.Of("a.md", []byte(front+body)); got != want || Of("a.md", []byte(front+body)) != want {
			t.Errorf("%q: got %s", front, got)
		}
	}
}
