package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/table"
)

// uploadTables uploads each table that a spec gives as {file: PATH}, read by
// open, and returns the spec with datasets in their place. A spec with no such
// table comes back as it is, for the service to judge.
func uploadTables(ctx context.Context, c *client.Client, text []byte, open table.Opener) ([]byte, error) {
	spec, err := kinds.All.Parse(text)
	files := slices.DeleteFunc(kind.Tables(spec), func(s *table.Source) bool { return s.File == "" })
	if len(files) == 0 {
		return text, nil
	}
	var faults fault.List
	faults.Nest("", err)
	contents := make([][]byte, len(files))
	for i, source := range files {
		if contents[i], err = source.Bytes(ctx, open); err == nil && len(contents[i]) == 0 {
			err = errors.New(source.File + " is empty")
		}
		faults.Nest("", err)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	for i, source := range files {
		dataset, err := c.Upload(ctx, contents[i])
		if err != nil {
			return nil, err
		}
		*source = table.Source{Dataset: dataset.ID}
	}
	return json.Marshal(spec)
}
