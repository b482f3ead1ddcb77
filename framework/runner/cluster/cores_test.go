package cluster

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

func TestJobsShareTheCoresThatAreFree(t *testing.T) {
	p := corePool{cores: 16, slots: 4}
	lone, releaseLone := p.acquire()
	late, releaseLate := p.acquire()
	releaseLone()
	releaseLate()
	p.waiting = 3 // They have just arrived.
	oneOfFour, _ := p.acquire()
	if lone != 16 || late != 1 || oneOfFour != 4 {
		t.Errorf("a lone job got %d cores, a late one %d, and one of four %d", lone, late, oneOfFour)
	}
}

func TestALoneJobGetsAllOfAWorkersCores(t *testing.T) {
	t.Parallel()
	options := ownQueue(t)
	serve(t, Worker{Options: options})
	got := dial(t, options).Fit(t.Context(), []framework.FitJob{fitJob(`{"do": "count"}`)}, nil)[0]
	if want := fmt.Sprint(max(2, runtime.GOMAXPROCS(0))); string(got.State) != want {
		t.Errorf("it had %q threads, want %s; the error is %v", got.State, want, got.Err)
	}
}
