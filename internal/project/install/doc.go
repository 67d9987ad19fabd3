// Package install turns wanted entries into a plan of file changes. Heeler owns
// entries, not files: every edit is a splice that leaves the user's bytes as
// they were, and a lock file remembers what was put where. Sync, the dry run,
// check and uninstall are four uses of the same plan.
package install
