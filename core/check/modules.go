package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/internal/vhlo"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
)

// What TensorFlow 2.19.1 was seen to run. No older release has an op that it lacks.
const (
	probedRelease    = "2.19"
	oldestXLAVersion = 4
	newestXLAVersion = 9
	opsAfterProbed   = " async_done_v1 async_start_v1 cbrt_v2 composite_v2 cosine_v2 exponential_minus_one_v2 log_plus_one_v2 log_v2" +
		" logistic_v2 recv_v2 rsqrt_v2 send_v2 sine_v2 sqrt_v2 tan_v2 tanh_v2 "
)

// The subjects of the findings that keep a release from running a module.
const (
	xlaVersion = xla.Op + ".version"
	xlaModule  = xla.Op + ".module"
)

// compiled is what the survey learns of the XlaCallModule nodes.
type compiled struct {
	count, unread, damaged int
	whyUnread              string // of the first
	hasUnprobedDialect     bool
	tooNew, tooOld         tally    // by their version
	withLaterOps           tally    // than the probed release has
	laterOps               []string // each once
}

func (s *survey) visitModule(at graph.NodeAt, site Site) {
	c, node, module := &s.compiled, at.Node(), xla.Of(at.Body, at.Node())
	if module == nil {
		return
	}
	if version := node.Attr("version").Int(); version > newestXLAVersion {
		c.tooNew.add(site)
	} else if version < oldestXLAVersion {
		c.tooOld.add(site)
	}
	for _, platform := range node.Attr("platforms").Texts() {
		entry(s.platforms, platform).add(site)
	}
	c.count++
	program := module.Program()
	if obstacle, isDamage := program.Obstacle(); isDamage {
		c.damaged++
		s.add(newFinding(Damaged, module.Place, "Its StableHLO module "+obstacle+". TensorFlow loads the model, and fails when this node runs.",
			tfrules.ExportAgain).at(&tally{1, []Site{site}}))
	} else if obstacle != "" {
		if c.unread++; c.unread == 1 {
			c.whyUnread = obstacle
		}
	}
	c.noteLaterOps(program, site)
}

func (c *compiled) noteLaterOps(program *xla.Program, site Site) {
	var later []string
	for _, op := range program.Ops {
		if !vhlo.HasOp(op) || strings.Contains(opsAfterProbed, " "+op+" ") {
			later = append(later, op)
		}
	}
	for _, dialect := range program.Dialects {
		if dialect == "sdy" {
			later = append(later, "the dialect sdy")
		} else {
			c.hasUnprobedDialect = true
		}
	}
	if len(later) > 0 {
		c.withLaterOps.add(site)
	}
	for _, name := range later {
		if len(c.laterOps) < maxListed && !slices.Contains(c.laterOps, name) {
			c.laterOps = append(c.laterOps, name)
		}
	}
}

func (t *trial) tryModules(c *compiled) {
	probed, _ := ops.ParseRelease(probedRelease)
	if t.target > probed || t.target.Lookup(xla.Op) == nil {
		return
	}
	if c.tooNew.count > 0 {
		t.add(AttrRefusedInTarget, xlaVersion, fmt.Sprintf("The module has a version above %d, which %s does not run.", newestXLAVersion, t.name),
			"Load it with a newer release, or export again with JAX_SERIALIZATION_VERSION=9 (in newer JAX, JAX_EXPORT_CALLING_CONVENTION_VERSION=9).", &c.tooNew)
	} else if c.tooOld.count > 0 && t.target == probed {
		t.add(AttrRefusedInTarget, xlaVersion, fmt.Sprintf("The module has a version below %d, which %s no longer runs.", oldestXLAVersion, t.name),
			"Export it again with a newer JAX.", &c.tooOld)
	}
	if c.withLaterOps.count > 0 {
		t.add(AttrRefusedInTarget, xlaModule, "The StableHLO module uses "+series(c.laterOps)+", which "+t.name+" lacks, so the first call fails.",
			"Load it with a newer release, or export again with an older JAX.", &c.withLaterOps)
	}
}

// isOfModule reports whether an obstacle shows only at the first call.
func isOfModule(obstacle Finding) bool {
	return obstacle.Subject == xlaVersion || obstacle.Subject == xlaModule
}

// isKnownTo reports whether all that the modules hold was compared with a release.
func (c *compiled) isKnownTo(target ops.Release) bool {
	return c.count == 0 || target.String() == probedRelease && c.unread == 0 && !c.hasUnprobedDialect
}

func (c *compiled) check() Check {
	check := Check{"Damage in StableHLO modules", Passed, []Code{Damaged}, plain.Count(c.count, "module")}
	if c.unread > 0 {
		check.State, check.Extent = Partial, plain.Number(c.count-c.unread)+" of "+check.Extent
	}
	if c.damaged > 0 {
		check.State = Found
	}
	return check
}
