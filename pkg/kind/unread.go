package kind

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// refuseUnread refuses each parameter that the model does not read, unless the
// spec names it elsewhere, as in a constraint. It is most likely misspelt.
func (p *Planner) refuseUnread() {
	if len(p.Traits.Unread) == 0 {
		return
	}
	anywhere, inModel := sim.Mentions(p.Spec), sim.Mentions(p.Model, p.Parameters)
	for _, unread := range p.Traits.Unread {
		if name := unread.Parameter; anywhere[name] == inModel[name] {
			p.Faults.Add(fault.Index("parameters", slices.Index(p.Space.Names(), name))+".name", "%q %s", name, unread.Reason)
		}
	}
}
