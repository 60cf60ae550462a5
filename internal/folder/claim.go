package folder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

// Job is all that decides a result, and so tells one job from another.
type Job struct {
	// Origin names a job that runs elsewhere, and whose files are copied here.
	Origin string `json:"origin,omitempty"`
	// Spec holds the spec's fields, defaults included, but for the budget.
	Spec   map[string]json.RawMessage `json:"spec,omitempty"`
	Kind   job.Kind                   `json:"kind,omitempty"`
	Budget driver.Budget              `json:"budget,omitzero"`
	// Derived lists the fields whose defaults followed from the budget.
	Derived []string `json:"derived,omitempty"`
	// Inputs has the SHA-256 of each file that the spec refers to.
	Inputs map[string]string `json:"inputs,omitempty"`
	// Command is what answers the runs of an external model.
	Command []string `json:"command,omitempty"`
}

// kind returns the job's registration, which is empty for one that runs elsewhere.
func (j *Job) kind() *kind.Kind { return cmp.Or(kinds.All.Named(j.Kind), new(kind.Kind)) }

// Standing is what a folder holds of the job that claims it.
type Standing int

// What a claim can find.
const (
	// Fresh means that the job starts from nothing.
	Fresh Standing = iota
	// Resumed means that it goes on from its checkpoint.
	Resumed
	// Extended means that it finished with a smaller budget. That result stays
	// until a new one is whole.
	Extended
	// Finished means that the folder holds its result.
	Finished
)

// Claim makes the folder j's. It refuses one that holds another job, unless
// only the budget has grown.
func (f *Folder) Claim(j *Job) (Standing, error) {
	r := f.record
	if f.hasResultOf(j) {
		f.claimed = j
		return Finished, nil
	}
	if err := f.Admits(j); err != nil {
		return 0, err
	}
	if r.Unfinished == nil {
		if err := os.RemoveAll(f.WorkDir()); err != nil {
			return 0, err
		}
	}
	if err := os.MkdirAll(f.WorkDir(), 0o777); err != nil {
		return 0, err
	}
	standing := Fresh
	if r.Finished != nil {
		standing = Extended
	} else if f.HasWork() {
		standing = Resumed
	}
	f.claimed, f.record.Unfinished = j, j
	return standing, f.writeRecord(f.private(recordFile), f.record)
}

func (f *Folder) hasResultOf(j *Job) bool {
	held := f.record.Finished
	return held != nil && j.differs(held) == "" && j.Budget == held.Budget
}

// MustFinishFirst returns the folder's unfinished job if j cannot take over its
// checkpoint, but only build on its result. That is so of a larger budget, for a
// kind that divides it at the start.
func (f *Folder) MustFinishFirst(j *Job) *Job {
	held := f.record.Unfinished
	if held == nil || !held.kind().DividesBudget || held.Budget == j.Budget || !f.HasWork() || f.Admits(j) != nil {
		return nil
	}
	return held
}

// Admits returns the reason for which [Folder.Claim] would refuse j, if any.
func (f *Folder) Admits(j *Job) error {
	for _, held := range []struct {
		what string
		job  *Job
	}{{"an unfinished job", f.record.Unfinished}, {"a finished job", f.record.Finished}} {
		if held.job == nil {
			continue
		}
		if why := j.differs(held.job); why != "" {
			return fault.New("", "%s holds %s %s; choose another --out, or delete that folder to start afresh", f.dir, held.what, why)
		}
	}
	// A file in the way is worth finding before the work. Finish looks for the others.
	return f.checkOwn(slices.Compact([]string{job.ResultFile, job.SpecFile, cmp.Or(j.kind().MainFile, job.SpecFile)}))
}

// Vacant returns a refusal unless dir could take a job that it has never seen.
func Vacant(dir string) error {
	f := &Folder{dir: dir}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fault.New("", "%s cannot hold a result: it is a file", dir)
	}
	if err := f.read(); err != nil {
		return err
	}
	return f.Admits(&Job{Origin: "a new job"})
}

// differs says why j cannot take the place of held, or "" if it can.
func (j *Job) differs(held *Job) string {
	fields := changed(j.Spec, held.Spec, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
	fields = slices.DeleteFunc(fields, func(field string) bool {
		return slices.Contains(j.Derived, field) && slices.Contains(held.Derived, field)
	})
	inputs := changed(j.Inputs, held.Inputs, func(a, b string) bool { return a == b })
	switch {
	case j.Origin != held.Origin && held.Origin == "":
		return "from gamut run"
	case j.Origin != held.Origin:
		return "from " + held.Origin
	case len(fields) > 0:
		return "whose spec differs in " + strings.Join(fields, ", ")
	case len(inputs) > 0:
		return "that read other contents in " + strings.Join(inputs, ", ")
	case !slices.Equal(j.Command, held.Command):
		return fmt.Sprintf("that ran another command, %q", strings.Join(held.Command, " "))
	case !atLeast(j.Budget.Runs, held.Budget.Runs):
		return describeCap("runs", held.Budget.Runs)
	case !atLeast(j.Budget.Seconds, held.Budget.Seconds),
		j.kind().FillsTime && j.Budget.Seconds < held.Budget.Seconds:
		return describeCap("seconds", held.Budget.Seconds)
	}
	return ""
}

// changed lists the keys at which two maps disagree.
func changed[V any](a, b map[string]V, equal func(V, V) bool) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return equal(a[key], b[key]) })
}

// atLeast compares two caps, of which zero is none.
func atLeast[N int | float64](limit, old N) bool { return limit == 0 || old != 0 && limit >= old }

func describeCap[N int | float64](field string, limit N) string {
	if limit == 0 {
		return "that had no budget." + field
	}
	return fmt.Sprintf("whose budget.%s was %v, and a budget may only grow", field, limit)
}
