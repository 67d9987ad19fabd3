package state

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	proofsFile = "proofs.json"
	// maxProofs is how many proofs a checkout remembers; the oldest go first.
	maxProofs = 100
)

// Proof is what is remembered of heeler prove on one version of a client, under
// one policy.
type Proof struct {
	Client  string `json:"client"`
	Version string `json:"version"`
	// Policy is the policy's hash, and Heeler the release that made the proof.
	Policy string    `json:"policy"`
	Heeler string    `json:"heeler"`
	Time   time.Time `json:"time"`
	Passed bool      `json:"passed"`
}

type storedProofs struct {
	Version int     `json:"version"`
	Proofs  []Proof `json:"proofs"`
}

// Proofs returns the remembered proofs, the oldest first. A damaged file holds none.
func (s Store) Proofs() ([]Proof, error) {
	var stored storedProofs
	if _, err := s.read(proofsFile, &stored); err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w), so no proof is remembered", s.path(proofsFile), err)
	}
	return stored.Proofs, nil
}

// RememberProof stores a proof in place of any of the same client version and policy.
func (s Store) RememberProof(p Proof) error {
	return s.change(func() error {
		proofs, err := s.Proofs()
		if errors.Is(err, errNewer) {
			return fmt.Errorf("%w; upgrade Heeler", err)
		}
		proofs = append(slices.DeleteFunc(proofs, func(old Proof) bool {
			return old.Client == p.Client && old.Version == p.Version && old.Policy == p.Policy
		}), p)
		return s.write(proofsFile, storedProofs{Version: format, Proofs: proofs[max(0, len(proofs)-maxProofs):]})
	})
}
