package check

import "context"

// ReadConstants looks for NaNs in the weights of a model that has no checkpoint, and says how
// many constants those are and how many have one. Report then has its findings.
//
// Deprecated: Give Report a sweep over all of core.Model.Weights.
func (c *Checker) ReadConstants(ctx context.Context) (count, withNaN int, err error) {
	if c.weights.Store != nil {
		return 0, 0, nil
	}
	if err := c.ownSweep().Run(ctx); err != nil {
		return 0, 0, err
	}
	found := readSweep(c.model, c.ownSweep(), c.weights)
	return found.constants, len(found.findings), nil
}
