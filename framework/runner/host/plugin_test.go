package host_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk"
)

// TestMain makes the test binary a plugin, or a host, when its argument says so.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "serve":
		sdk.Serve(append(definitions(), sdk.DefineStrategy("trader", "", trader{}))...)
	case "serve-noisily":
		fmt.Print("importing\nalmost there... ")
		sdk.Serve(definitions()...)
	case "serve-late":
		fmt.Println("waiting", os.Getpid())
		time.Sleep(300 * time.Millisecond)
		sdk.Serve(definitions()...)
	case "die":
		fmt.Fprint(os.Stderr, "No module named torch")
		os.Exit(3)
	case "future":
		fmt.Println("1|2|unix|" + os.Getenv("PLUGIN_UNIX_SOCKET_DIR") + "/none|grpc|")
		time.Sleep(time.Minute)
	case "mute":
		fmt.Println("waiting", os.Getpid())
		time.Sleep(time.Minute)
	case "deaf":
		serveDeaf()
	case "stuck-with-child":
		child := exec.Command(os.Args[0], "sleep")
		_ = child.Start()
		fmt.Println("waiting", child.Process.Pid)
		time.Sleep(time.Minute)
	case "sleep":
		time.Sleep(time.Minute)
	case "host":
		spinAsHost(os.Args[1])
	default:
		os.Exit(m.Run())
	}
}

// serveDeaf shakes hands and accepts calls, but answers none.
func serveDeaf() {
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error { select {} }))
	listener := must(net.Listen("unix", filepath.Join(os.Getenv("PLUGIN_UNIX_SOCKET_DIR"), "socket")))
	fmt.Printf("1|1|unix|%s|grpc|\n", listener.Addr())
	_ = server.Serve(listener)
}

func definitions() []sdk.Definition {
	defaults := probe{Output: "return"}
	return []sdk.Definition{
		sdk.Define("bulk", "is independent", defaults, sdk.Independent, sdk.Unthresholded, sdk.TrainSamples(7)),
		sdk.Define("dated", "is not", defaults),
		sdk.Define("gpu", "shares its calls", defaults, sdk.GPU),
	}
}

// probe is a model that does what its parameters say.
type probe struct {
	Do     string `json:"do"`
	Output string `json:"output" choices:"probability,return"`
	Sizes  []struct {
		Rate float64 `json:"rate" above:"0" max:"1" required:"true" help:"a nested field"`
	} `json:"sizes"`

	state []byte
	calls int
}

// seen is what a probe was shown in a fit.
type seen struct {
	Pid, Threads int
	Table        int
	Latest       float32
	Digests      []float64
	Classes      []uint8
	Returns      []float32
	Weights      []float32
	Boundary     float64
	Seed         uint64
	Dir          string
	Env          []string
}

func (p *probe) Validate() error {
	if p.Do == "invalid" {
		return errors.New("that is invalid")
	}
	return nil
}

func (p *probe) Check(layout sdk.Layout) error {
	if p.Do == "hang" {
		return p.misbehave()
	}
	if layout.Window < 2 {
		return fmt.Errorf("a window of %d on %v is too short", layout.Window, layout.Channels)
	}
	return nil
}

func (p *probe) misbehave() error {
	switch p.Do {
	case "fail":
		return errors.New("no luck \xff")
	case "panic":
		panic("oh dear")
	case "crash":
		go func() { descend(50) }()
		select {}
	case "goexit":
		runtime.Goexit()
	case "exit":
		fmt.Fprintln(os.Stderr, "last words")
		os.Exit(7)
	case "kill":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	case "hang":
		fmt.Fprintln(os.Stderr, "last words")
		time.Sleep(time.Minute)
	case "flood":
		for i := range 50_000 {
			fmt.Fprintln(os.Stderr, "line", i)
		}
		os.Exit(1)
	case "print":
		fmt.Println("1|1|unix|to stdout")
		fmt.Println(strings.Repeat("x", 1<<16))
		fmt.Fprintln(os.Stderr, "to stderr")
	}
	return nil
}

func descend(depth int) {
	if depth == 0 {
		panic("in the deep")
	}
	descend(depth - 1)
}

func (p *probe) Fit(_ context.Context, data sdk.Training) (sdk.Fitted, error) {
	data.Progress(0.5)
	switch p.Do {
	case "spin":
		fmt.Println("spinning", os.Getpid())
		for {
			p.calls++
		}
	case "meet":
		meeting().Done()
		meeting().Wait()
	case "nothing":
		return sdk.Fitted{}, nil
	case "random":
		return sdk.Fitted{
			State: fmt.Append(nil, rand.New(rand.NewPCG(data.Seed, 0)).Uint64(), digests(data.Train.Samples)),
		}, nil
	}
	if err := p.misbehave(); err != nil {
		return sdk.Fitted{}, err
	}
	dir, _ := os.Getwd()
	state, err := json.Marshal(seen{
		os.Getpid(), runtime.GOMAXPROCS(0), len(data.Train.Values), latest(data.Train.Samples),
		slices.Concat(digests(data.Train.Samples), digests(data.Validation.Samples)),
		slices.Concat(data.Train.Classes, data.Validation.Classes),
		slices.Concat(data.Train.Returns, data.Validation.Returns),
		slices.Concat(data.Train.Weights, data.Validation.Weights),
		data.Boundary, data.Seed, dir, os.Environ(),
	})
	return sdk.Fitted{
		State:      state,
		Parameters: 3,
		Epochs:     []sdk.Epoch{{TrainLoss: 0.7, ValidationLoss: math.NaN()}},
		Notes:      []string{"a note"},
	}, err
}

func (p *probe) Load(state []byte) (sdk.Scorer, error) {
	p.state = state
	return p, p.misbehave()
}

func (p *probe) Score(_ context.Context, samples sdk.Samples) ([]float64, error) {
	p.calls++
	scores := make([]float64, samples.Len())
	all := func(score float64) ([]float64, error) { return slices.Repeat([]float64{score}, len(scores)), nil }
	switch p.Do {
	case "nothing":
		return scores, nil
	case "short":
		return scores[1:], nil
	case "peek":
		return all(float64(latest(samples)))
	case "texts":
		texts := slices.Concat(samples.Names, samples.Extras[0].Categories)
		return all(float64(len(slices.DeleteFunc(texts, func(text string) bool { return text == "" }))))
	case "table":
		return all(tableNumber(samples.Table))
	case "threads":
		return all(float64(runtime.GOMAXPROCS(0)))
	case "calls":
		return all(float64(p.calls))
	case "random":
		return all(float64(crc32.ChecksumIEEE(p.state)))
	case "shape":
		for i, row := range samples.Rows {
			scores[i] = float64(cap(samples.Values))*1e6 + float64(row)
		}
		return scores, nil
	case "nan", "inf", "large", "negative":
		if i := slices.Index(samples.Times, day(5)); i >= 0 {
			scores[i] = map[string]float64{"nan": math.NaN(), "inf": math.Inf(1), "large": 1.5, "negative": -0.1}[p.Do]
		}
		return scores, nil
	}
	return digests(samples), nil
}

// latest cheats: it is the largest value anywhere in the table's memory.
func latest(samples sdk.Samples) float32 {
	return slices.Max(append([]float32{0}, samples.Values[:cap(samples.Values)]...))
}

// digests hashes all that can be read of each sample.
func digests(samples framework.Samples) []float64 {
	var sums []float64
	for i := range samples.Len() {
		values := make([]float32, samples.Width())
		samples.Read(i, values)
		text, _ := binary.Append(nil, binary.LittleEndian, values)
		text, _ = binary.Append(text, binary.LittleEndian, []int64{int64(samples.Times[i]), int64(samples.Symbols[i])})
		text = append(text, samples.Name(i)...)
		for _, extra := range samples.Extras {
			text = fmt.Append(text, extra.Name, extra.Values[i], extra.Text(i), extra.Categories == nil)
		}
		sums = append(sums, float64(crc32.ChecksumIEEE(append(text, samples.Encoding...))))
	}
	return sums
}
