package table

import (
	"context"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Source says where a table in a spec comes from. Exactly one field is set.
type Source struct {
	CSV     string `json:"csv,omitempty" doc:"The table's text."`
	Dataset string `json:"dataset,omitempty" doc:"The id of an uploaded table."`
	File    string `json:"file,omitempty" doc:"A path relative to the spec. Only the command line reads one; gamut submit uploads it."`
}

// Opener returns the bytes of a table. A source that the user got wrong is a
// fault.List.
type Opener func(ctx context.Context, source Source) ([]byte, error)

// Check returns a fault unless exactly one field of s is set.
func (s Source) Check() error {
	set := 0
	for _, field := range []string{s.CSV, s.Dataset, s.File} {
		if field != "" {
			set++
		}
	}
	if set != 1 {
		return fault.New("", "a table needs exactly one of csv, dataset and file")
	}
	return nil
}

// Bytes checks s and returns the bytes that it names. Inline text needs no
// opener.
func (s Source) Bytes(ctx context.Context, open Opener) ([]byte, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	if s.CSV != "" {
		return []byte(s.CSV), nil
	}
	if open == nil {
		return nil, fault.New("", "only a table given as csv can be read here")
	}
	return open(ctx, s)
}

// Open checks s and reads the table that it names.
func Open(ctx context.Context, open Opener, s Source, o Options) (*Table, error) {
	data, err := s.Bytes(ctx, open)
	if err != nil {
		return nil, err
	}
	return Read(data, o)
}
