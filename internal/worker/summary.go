package worker

import (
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
	const longest = 500
	paragraphs := kinds.All.Of(result).Outline(result).Summary
	if len(paragraphs) == 0 {
		return ""
	}
	if letters := []rune(paragraphs[0]); len(letters) > longest {
		return string(letters[:longest]) + "…"
	}
	return paragraphs[0]
}
