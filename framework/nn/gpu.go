package nn

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/gpu"
)

type accelerator struct {
	card     *gpu.Card
	cacheDir string
}

var (
	openCard = sync.OnceValues(gpu.Open)
	// verdicts maps each *gpu.Kernel to a function that returns the result of its test.
	verdicts sync.Map
	// underWay limits the weights of the fits on the GPU, each of which takes about 25 bytes here too.
	underWay = semaphore.NewWeighted(4 * maxWeights)
)

// UseGPU implements framework.Accelerated for any model that embeds Params and hands them to a Net.
func (p *Params) UseGPU(cacheDir string) (string, error) {
	card, err := openCard()
	if err != nil {
		return "", err
	}
	p.gpu = &accelerator{card, cacheDir}
	return card.String(), nil
}

// compiled is a graph with its kernel.
type compiled struct {
	weightMap
	net    Net
	graph  *Graph
	nodes  gorgonia.Nodes // of the kernel's layers
	kernel *gpu.Kernel
}

// trialGraph is the graph that is lowered, and that the CPU runs to check the kernel.
func (n Net) trialGraph(layout framework.Layout) (*Graph, error) {
	return n.Graph(layout, Mode{Rows: trialSamples, Training: true})
}

func (n Net) compile(layout framework.Layout) (*compiled, error) {
	g, err := n.trialGraph(layout)
	if err != nil {
		return nil, err
	}
	return n.compileGraph(g)
}

// compileGraph returns a kernel only if it agrees with the CPU.
func (n Net) compileGraph(g *Graph) (*compiled, error) {
	c, err := n.compileUntested(g)
	if err != nil {
		return nil, err
	}
	verdict, _ := verdicts.LoadOrStore(c.kernel, sync.OnceValue(c.verify))
	return c, verdict.(func() error)()
}

func (n Net) compileUntested(g *Graph) (*compiled, error) {
	if err := n.checkForGPU(); err != nil {
		return nil, err
	}
	nodes, layers, err := g.chain()
	if err != nil {
		return nil, err
	}
	kernel, err := n.gpu.card.Kernel(gpu.Net{Layout: g.Layout, Layers: layers, Batch: n.Batch}, n.gpu.cacheDir)
	if err != nil {
		return nil, err
	}
	return &compiled{g.mapWeights(nodes, kernel.Plan), n, g, nodes, kernel}, nil
}

func (c *compiled) job(weights []float32, data framework.Training, s Schedule) gpu.Job {
	return gpu.Job{
		Weights:      c.toGPU(weights),
		Learned:      c.learned,
		Data:         data,
		Batch:        s.Batch,
		LearningRate: s.LearningRate,
		Epochs:       s.Epochs,
	}
}

func (n Net) fitOnGPU(ctx context.Context, data framework.Training) (framework.Fitted, error) {
	g, err := n.trialGraph(data.Train.Layout)
	if err == nil {
		err = underWay.Acquire(ctx, int64(g.size))
	}
	if err != nil {
		return framework.Fitted{}, err
	}
	defer underWay.Release(int64(g.size))
	c, err := n.compileGraph(g)
	if err != nil {
		return framework.Fitted{}, err
	}
	stopping := newEarlyStopping(n.Schedule, data, ceil(data.Train.Len(), n.Batch))
	job := c.job(c.graph.initialWeights(newRandom(data.Seed)), data, n.Schedule)
	job.Ended = func(losses framework.Epoch, state gpu.State) (bool, error) {
		weights := func() ([]float32, error) { return c.fromGPU(state.Weights()) }
		return stopping.record(losses, losses.ValidationLoss, weights)
	}
	if err := c.kernel.Train(ctx, job); err != nil {
		return framework.Fitted{}, err
	}
	return stopping.fitted(c.graph, units{}), nil
}

// gpuScorer finds its kernel from the samples, since a state does not say which channels are scaled.
type gpuScorer struct {
	net     Net
	fitted  state
	kernel  *gpu.Kernel
	weights []float32
}

// Score returns P(up) for each sample.
func (s *gpuScorer) Score(ctx context.Context, samples framework.Samples) ([]float64, error) {
	if samples.Len() == 0 {
		return nil, nil
	}
	if err := checkLayout(s.fitted.layout(), samples.Layout); err != nil {
		return nil, err
	}
	if s.kernel == nil || s.kernel.Layout.Unscaled != samples.Unscaled {
		c, err := s.net.compile(samples.Layout)
		if err != nil {
			return nil, err
		}
		s.kernel = c.kernel
		s.weights = c.toGPU(s.fitted.weights)
	}
	margins, err := s.kernel.Margins(ctx, s.weights, samples)
	scores := make([]float64, len(margins))
	for i, margin := range margins {
		scores[i] = float64(margin)
	}
	logistic(scores)
	return scores, err
}
