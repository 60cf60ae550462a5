package store

import (
	"bytes"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestALargeDatasetUploadedTwiceAtOnceIsStoredOnceAndWhole(t *testing.T) {
	f, ctx := open(t), t.Context()
	data := bytes.Repeat([]byte("1,2.5,3\n0\n"), partSize/4)
	var (
		uploads errgroup.Group
		ids     [2]string
	)
	for i := range ids {
		uploads.Go(func() error {
			dataset, err := f.AddDataset(ctx, LocalOwner, data, int64(len(data)))
			ids[i] = dataset.ID
			return err
		})
	}
	f.check(uploads.Wait())
	read, err := f.ReadDataset(ctx, LocalOwner, ids[1], nil)
	f.check(err)
	if parts := f.count("dataset_parts"); ids[0] != ids[1] || parts != 3 || !bytes.Equal(read, data) {
		t.Errorf("ids %v, %d parts, and %d bytes read of %d", ids, parts, len(read), len(data))
	}
	f.check(f.DeleteDataset(ctx, LocalOwner, ids[0]))
	if parts := f.count("dataset_parts"); parts != 0 {
		t.Errorf("%d parts outlived their dataset", parts)
	}
}
