package cluster

import (
	"crypto/sha256"
	"fmt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/cache"
	"github.com/candlebench/candlebench/framework/runner/host/watch"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// job is a fit, a scoring or a probe of a GPU, as the store holds it.
type job struct {
	Kind    jobKind
	Model   framework.ModelRef
	Layout  framework.Layout
	Scaling *framework.Scaling
	Values  storedTable
	// Samples and Validation name files, which many jobs share. Only a fit has Validation.
	Samples, Validation string
	Boundary            float64
	Seed                uint64
	State               []byte
	// Needs is nil if any worker will do.
	Needs *needs
}

type jobKind int

const (
	fitting jobKind = iota
	scoring
	probing
)

func (j job) usesGPU() bool { return j.Kind == probing || j.Model.GPU != "" }

// needs are what a worker must have in common with the client in order to give the client's numbers.
type needs struct {
	BackEnd
	// Code is the plugin's fingerprint, and Files a hash of those that the parameters name.
	Code, Files string
}

// result is how a job ended. A model's failure is a result like any other, so that it is not retried.
type result struct {
	Fitted framework.Fitted
	Scores []float64
	// GPU is the answer to a probe.
	GPU     string
	Seconds float64
	Failure *protocol.Failure
	// Loaded is what the worker's plugin depended on, unless Unwatched says why that is not known.
	Loaded    []watch.Fact
	Unwatched string
}

func failed(err error) result { return result{Failure: protocol.NewFailure(err)} }

func hashFiles(paths []string) (string, error) {
	hash := sha256.New()
	err := cache.HashFiles(hash, paths)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
