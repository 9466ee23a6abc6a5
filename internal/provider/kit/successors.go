package kit

import "sync"

// Successors records what this apply creates, for the types whose create accepts an object that exists.
// Under create_before_destroy, and when a resource is renamed, Terraform creates the successor before or beside
// the destroy. Both resources then stand for one object, which the destroy must leave alone.
type Successors struct {
	// mu is shared by the removals that are under way.
	mu     sync.RWMutex
	claims map[any]any
}

// Claim comes before the write that creates an object, and before any read that decides on that write. It waits
// for the removals that are under way, so the write comes after each removal that did not see the claim.
// The value is for a removal that must know what the successor keeps.
func (s *Successors) Claim(key, value any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.claims == nil {
		s.claims = map[any]any{}
	}
	s.claims[key] = value
}

// Remove runs a removal, during which the claims do not change. The removal must not call Claim.
func (s *Successors) Remove(remove func(claims map[any]any) error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return remove(s.claims)
}

// RemoveUnclaimed runs the removal of one object, unless a successor has claimed the object.
func (s *Successors) RemoveUnclaimed(key any, remove func() error) error {
	return s.Remove(func(claims map[any]any) error {
		if _, claimed := claims[key]; claimed {
			return nil
		}
		return remove()
	})
}
