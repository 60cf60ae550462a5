package kind

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// refuseUnread refuses each parameter that the model does not read, unless the
// spec names it elsewhere, as in a constraint. It is most likely misspelt.
func (p *Planner) refuseUnread() {
	for _, unread := range p.Traits.Unread {
		name := regexp.MustCompile(`[^\pL\pN_]` + regexp.QuoteMeta(unread.Parameter) + `[^\pL\pN_]`)
		uses := func(part any) int {
			text, _ := json.Marshal(part)
			return len(name.FindAllIndex(text, -1))
		}
		if uses(p.Spec) == uses(p.Model)+uses(p.Parameters) {
			p.Faults.Add(fault.Index("parameters", slices.Index(p.Space.Names(), unread.Parameter))+".name", "%q %s", unread.Parameter, unread.Reason)
		}
	}
}
