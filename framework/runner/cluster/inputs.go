package cluster

import (
	"context"
	"fmt"
	"sync"

	"github.com/candlebench/candlebench/framework"
)

// inputs reads a bundle's data. What its jobs have in common gets one address, so that it goes to a GPU once.
type inputs struct {
	files         store
	cache         *tableCache
	tables, lists sync.Map
	releases      []func()
}

// read gives a scoring's samples as Train.
func (in *inputs) read(ctx context.Context, j job) (data framework.Training, err error) {
	data = framework.Training{Boundary: j.Boundary, Seed: j.Seed}
	table, err := in.table(ctx, j)
	if err == nil {
		data.Train, err = in.list(ctx, j.Samples)
	}
	if err == nil && j.Kind == fitting {
		data.Validation, err = in.list(ctx, j.Validation)
	}
	data.Train.Table = table
	data.Validation.Table = table
	return data, err
}

func (in *inputs) table(ctx context.Context, j job) (*framework.Table, error) {
	key := fmt.Sprintf("%s %#v %#v", j.Values.key(), j.Layout, j.Scaling)
	return once(&in.tables, key, func() (*framework.Table, error) {
		values, release, err := in.cache.borrow(ctx, in.files, j.Values)
		if err != nil {
			return nil, err
		}
		in.releases = append(in.releases, release)
		return &framework.Table{Layout: j.Layout, Values: values, Scaling: j.Scaling}, nil
	})
}

func (in *inputs) list(ctx context.Context, name string) (framework.Examples, error) {
	return once(&in.lists, name, func() (list framework.Examples, err error) {
		err = in.files.decode(ctx, name, &list)
		return list, err
	})
}

func (in *inputs) release() {
	for _, release := range in.releases {
		release()
	}
}
