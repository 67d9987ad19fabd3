package policy

// secretRules are version 2's rules on secrets.
func secretRules() []Rule { return asBefore(SecretFiles, "secret-overwrite", "secret-content") }
