package worker

import (
	"strings"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

// summary returns the opening of a result's report, for lists of jobs.
func (a *attempt) summary(result job.Result) string {
	// A fault in the wording must not cost the job its result.
	defer func() {
		if value := recover(); value != nil {
			a.log.Error("summary panicked", "job", a.lease.Job, "panic", value)
		}
	}()
	// The first paragraph may only say what was done, and the second what came of it.
	const paragraphs, longest = 2, 500
	opening := report.First(kinds.All.Of(result).Outline(result).Summary, paragraphs)
	text := strings.Join(opening, " ")
	if letters := []rune(text); len(letters) > longest {
		return string(letters[:longest]) + "…"
	}
	return text
}
