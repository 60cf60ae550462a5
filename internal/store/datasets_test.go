package store

import (
	"bytes"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/gamut-sim/gamut/pkg/job"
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
			dataset, err := f.upload(data)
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

func (f fixture) upload(data []byte) (job.Dataset, error) {
	upload := f.NewUpload(f.t.Context(), LocalOwner)
	defer upload.Close()
	_, _ = upload.Write(data) // Finish repeats any error
	return upload.Finish(int64(len(data)))
}

func TestAnUnfinishedUploadShowsNowhereAndLeavesNothing(t *testing.T) {
	f := open(t)
	upload := f.NewUpload(t.Context(), LocalOwner)
	_, err := upload.Write(noise(1, partSize+1))
	f.check(err)
	if page, err := f.Datasets(t.Context(), LocalOwner, "", 10); err != nil || len(page.Datasets) > 0 || f.count("dataset_parts") != 1 {
		t.Errorf("midway the list is %+v, %v", page, err)
	}
	if upload.Close(); f.count("datasets")+f.count("dataset_parts") > 0 {
		t.Error("its parts remain")
	}
}
