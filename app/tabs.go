// Package app is tfloupe's page, and the worker that answers its questions.
package app

import (
	// Each tab adds itself.
	_ "github.com/tfloupe/tfloupe/app/internal/view/checkpoint"
	_ "github.com/tfloupe/tfloupe/app/internal/view/compare"
	_ "github.com/tfloupe/tfloupe/app/internal/view/extras"
	_ "github.com/tfloupe/tfloupe/app/internal/view/graph"
	_ "github.com/tfloupe/tfloupe/app/internal/view/health"
	_ "github.com/tfloupe/tfloupe/app/internal/view/layers"
	_ "github.com/tfloupe/tfloupe/app/internal/view/nodes"
	_ "github.com/tfloupe/tfloupe/app/internal/view/objecttree"
	_ "github.com/tfloupe/tfloupe/app/internal/view/overview"
	_ "github.com/tfloupe/tfloupe/app/internal/view/signatures"
)
