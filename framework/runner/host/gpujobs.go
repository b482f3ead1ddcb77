package host

import (
	"context"
	"fmt"
	"slices"
	"time"
	"weak"

	"google.golang.org/protobuf/proto"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// A call to a GPU's plugin takes no more jobs once it has this many, this many bytes, or this many in its tables'
// layouts, which must fit in one frame.
const (
	callJobs        = 1024
	callBytes       = 4 << 30
	callLayoutBytes = 1 << 20
)

// gpuJob is a fit or a scoring that shares a call with others of its kind.
type gpuJob struct {
	ref framework.ModelRef
	// lists are all on the table of the first.
	lists []framework.Samples
	// add puts the job in a request, and read takes its result.
	add      func(r *request, m model, table uint32)
	read     func(*protocol.Result, *protocol.Payload, model) error
	end      func(seconds float64, err error)
	progress func(done float64)

	model model
	// asked says that a call owes it a result. A job that was crowded out is asked for once more.
	asked, crowded, ended bool
}

func (j *gpuJob) finish(seconds float64, err error) {
	j.asked = false
	if !j.crowded && framework.IsCrowded(err) {
		j.crowded = true
		return
	}
	j.ended = true
	j.end(seconds, err)
	j.progress(1)
}

// request is the messages of one call. It has either fits, or loads and scorings.
type request struct {
	outgoing, states protocol.PayloadBuilder
	tables           []*protocol.Table
	fits             []*protocol.FitJob
	loads            []*protocol.LoadJob
	scorings         []*protocol.Samples
}

func gpuFit(job framework.FitJob, result *framework.FitResult) gpuJob {
	return gpuJob{
		ref: job.Model, lists: []framework.Samples{job.Data.Train.Samples, job.Data.Validation.Samples},
		add: func(r *request, m model, table uint32) {
			fit := putFit(&r.outgoing, m, job.Data, job.Data.Train.Rows, job.Data.Validation.Rows)
			fit.Train.Table, fit.Validation.Table = table, table
			r.fits = append(r.fits, fit)
		},
		read: func(reply *protocol.Result, payload *protocol.Payload, _ model) error {
			result.Fitted = payload.Fitted(reply)
			return nil
		},
		end: func(seconds float64, err error) {
			result.Seconds, result.Err = seconds, err
			callDone(job.Done, result)
		},
	}
}

func gpuScoring(job framework.ScoreJob, result *framework.ScoreResult) gpuJob {
	if job.Samples.Len() == 0 {
		return gpuJob{} // It needs no plugin at all.
	}
	return gpuJob{
		ref: job.Model, lists: []framework.Samples{job.Samples},
		add: func(r *request, m model, table uint32) {
			samples := r.outgoing.PutSamples(job.Samples, job.Samples.Rows, new(protocol.Glossary))
			samples.Table = table
			r.loads = append(r.loads, &protocol.LoadJob{Model: m.request, State: protocol.Put(&r.states, job.State)})
			r.scorings = append(r.scorings, samples)
		},
		read: func(reply *protocol.Result, payload *protocol.Payload, m model) error {
			result.Scores = protocol.View[float64](payload, reply.Scores)
			return checkScores(result.Scores, job.Samples, m.output)
		},
		end: func(seconds float64, err error) {
			result.Seconds, result.Err = seconds, err
			if err != nil {
				result.Scores = nil
			}
			callDone(job.Done, result)
		},
	}
}

// runOnGPU gives each family its jobs in as few calls as memory allows. The largest must come first, so that
// the lists of the others can be sent as parts of theirs.
func (h *Host) runOnGPU(ctx context.Context, jobs []gpuJob) {
	for family, places := range byFamily(jobs, func(j gpuJob) framework.ModelRef { return j.ref }) {
		var waiting []*gpuJob
		for _, i := range places {
			job := &jobs[i]
			var err error
			job.model, err = h.findForGPU(ctx, job.ref)
			if err == nil {
				err = checkWindows(job.lists[0].Table, job.lists...)
			}
			if err != nil {
				job.finish(0, err)
			} else {
				waiting = append(waiting, job)
			}
		}
		for len(waiting) > 0 {
			taken := waiting
			for _, job := range waiting {
				job.asked = true
			}
			err := h.useGPU(ctx, family, func(p *process) ([]error, error) {
				r, count := p.compose(waiting)
				taken = waiting[:count]
				return p.runGPUJobs(r, taken, int32(h.workers))
			})
			for _, job := range taken {
				if job.asked {
					job.finish(0, err)
				}
			}
			waiting = slices.DeleteFunc(waiting, func(job *gpuJob) bool { return job.ended })
		}
	}
}

// compose puts the first few jobs in a request, with the whole of each table that the plugin does not hold yet.
func (p *process) compose(jobs []*gpuJob) (r *request, count int) {
	r = &request{outgoing: protocol.NewSharingBuilder(), states: protocol.NewSharingBuilder()}
	kept := map[weak.Pointer[framework.Table]]uint64{}
	limit := uint64(max(1, min(callBytes, large.FreeMemory()/4)))
	layoutBytes := 0
	hasRoom := func() bool { return r.outgoing.Size()+r.states.Size() < limit && layoutBytes < callLayoutBytes }
	for ; count < min(len(jobs), callJobs) && hasRoom(); count++ {
		table := jobs[count].lists[0].Table
		key := weak.Make(table)
		if kept[key] == 0 {
			var values [][]float32
			kept[key] = p.kept[key]
			if kept[key] == 0 {
				p.lastID++
				kept[key] = p.lastID
				values = [][]float32{table.Values}
			}
			sent := r.outgoing.PutTable(table, values)
			sent.Id = kept[key]
			layoutBytes += proto.Size(sent)
			r.tables = append(r.tables, sent)
		}
		place := slices.IndexFunc(r.tables, func(t *protocol.Table) bool { return t.Id == kept[key] })
		jobs[count].add(r, jobs[count].model, uint32(place))
	}
	p.kept = kept
	return r, count
}

// send gives the plugin the request's fits, or else its loads and then its scorings.
func (r *request) send(c call, threads int32) error {
	if r.fits != nil {
		fit := &protocol.FitRequest{Threads: threads, Tables: r.tables, Jobs: r.fits}
		return c.send(&protocol.Frame{Header: &protocol.Frame_Fit{Fit: fit}}, r.outgoing)
	}
	load := &protocol.LoadRequest{Threads: threads, Jobs: r.loads}
	if err := c.send(&protocol.Frame{Header: &protocol.Frame_Load{Load: load}}, r.states); err != nil {
		return err
	}
	score := &protocol.ScoreRequest{Tables: r.tables, Jobs: r.scorings}
	return c.send(&protocol.Frame{Header: &protocol.Frame_Score{Score: score}}, r.outgoing)
}

// runGPUJobs makes one call for many jobs, and ends each job as its result comes.
func (p *process) runGPUJobs(r *request, jobs []*gpuJob, threads int32) (failures []error, err error) {
	open := func(job int) bool { return job >= 0 && job < len(jobs) && jobs[job].asked }
	progress := func(job int, done float64) {
		if open(job) && done >= 0 && done < 1 {
			jobs[job].progress(done)
		}
	}
	err = p.withCall(len(jobs), progress, func(c call) error {
		if err := r.send(c, threads); err != nil {
			return err
		}
		// Fits run at once, so each is charged an equal share of the time that it was under way.
		share, since := 0.0, time.Now()
		for left := len(jobs); left > 0; left-- {
			var failure error
			result, err := c.await(func(result *protocol.Result, payload *protocol.Payload) {
				failure = result.Failure.Err()
				if failure == nil && open(int(result.Job)) {
					failure = jobs[result.Job].read(result, payload, jobs[result.Job].model)
				}
			})
			if err != nil {
				return err
			}
			if !open(int(result.Job)) {
				return p.explain(fmt.Errorf("it answered job %d, which was not waiting", result.Job))
			}
			share += time.Since(since).Seconds() / float64(left)
			since = time.Now()
			if r.fits != nil {
				result.Seconds = share
			}
			jobs[result.Job].finish(result.Seconds, failure)
			failures = append(failures, failure)
		}
		return nil
	})
	return failures, err
}
