package calibrate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/report"
)

func TestOnlyTrustedDrawsSayThatTheDataLeaveAParameterOpen(t *testing.T) {
	for _, converged := range []bool{false, true} {
		var p report.Prose
		(&Result{Converged: converged, Parameters: []Marginal{{Name: "k", PriorShare: 0.9}}}).summarise(&p)
		if strings.Contains(fmt.Sprint(p), "do not pin down k") != converged {
			t.Errorf("with converged %v, the summary is %v", converged, p)
		}
	}
}
