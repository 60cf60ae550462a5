package folder

import (
	"context"
	"encoding/json"

	"github.com/gamut-sim/gamut/pkg/kinds"
)

// AsBegun returns the spec with the defaults under which the folder's job began,
// if they have changed since and the job is otherwise the same. In a job.json of
// version 1, a design's default criterion was entropy.
func (f *Folder) AsBegun(ctx context.Context, s Source, j *Job) (begun Source, changed bool) {
	if f.record.Version != 1 || f.Admits(j) == nil {
		return s, false
	}
	fields := map[string]json.RawMessage{"criterion": []byte(`"entropy"`)}
	spec, err := kinds.All.Parse(s.Text)
	if err != nil {
		return s, false
	}
	written, err := json.Marshal(spec)
	if err != nil || json.Unmarshal(written, &fields) != nil {
		return s, false
	}
	begun = s
	if begun.Text, err = json.Marshal(fields); err != nil {
		return s, false
	}
	_, earlier, err := begun.Plan(ctx)
	if err != nil {
		return s, false
	}
	if earlier.Command = j.Command; f.Admits(earlier) != nil {
		return s, false
	}
	return begun, true
}

// HoldsUnfinished reports whether a job has begun in dir. No other can claim it.
func HoldsUnfinished(dir string) bool {
	f := &Folder{dir: dir}
	return f.read() == nil && f.record.Unfinished != nil
}
