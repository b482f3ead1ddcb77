package experiment

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

// card is a GPU that takes windows up to some length.
type card struct{ longest int }

func (c card) Probe(_ context.Context, probes []framework.Probe) (results []framework.ProbeResult) {
	for _, p := range probes {
		if p.Layout.Window > c.longest {
			results = append(results, framework.ProbeResult{Err: errors.New("too long")})
		} else {
			results = append(results, framework.ProbeResult{GPU: "card"})
		}
	}
	return results
}

func TestTheChoiceOfDevice(t *testing.T) {
	nets := []string{
		"models.short={use: spy/net, features: {window: 2}}",
		"models.long={use: spy/net, search: {features: {window: [3, 9]}}}",
	}
	for _, c := range []struct {
		device string
		env    Env
		// want is an error, or the device and whether a, long and short ran on the GPU, and the reason.
		want string
	}{
		{"cuda", Env{GPU: card{9}},
			"cuda false true true Nets ran on the card, which passed its check against the CPU."},
		{"cuda", Env{GPU: card{5}}, "device: cuda cannot run models.long: too long. To use the CPU, set device: cpu"},
		{"GPU", Env{GPU: card{9}}, "cuda false true true"},
		{"cuda", Env{}, "needs a runner that can use a GPU"},
		{"cpu", Env{GPU: card{9}, AutoGPU: true}, "cpu false false false Nets ran on the CPU, as device: cpu asks."},
		{"auto", Env{GPU: card{9}}, "cpu false false false Nets ran on the CPU, since the GPU back end is unproven"},
		{"auto", Env{AutoGPU: true}, "cpu false false false Nets ran on the CPU, since their runner has no GPU."},
		{"auto", Env{GPU: card{9}, AutoGPU: true}, "cuda false true true Nets ran on the card"},
		{"auto", Env{GPU: card{5}, AutoGPU: true},
			"cuda false false true Nets ran on the card, which passed its check against the CPU. " +
				"long ran on the CPU: too long."},
		{"auto", Env{GPU: card{1}, AutoGPU: true},
			"cpu false false false Nets ran on the CPU, since the GPU cannot be used: too long."},
	} {
		run, runner, err := tryWithSpy(t, c.env, append(nets, "device="+c.device)...)
		got := fmt.Sprint(err)
		if err == nil {
			// Each model has windows of its own lengths.
			onGPU := map[int]bool{}
			for _, job := range runner.fits {
				onGPU[job.Data.Train.Window] = job.Model.GPU == "card"
			}
			for _, job := range runner.scores {
				if onGPU[job.Samples.Window] != (job.Model.GPU == "card") || onGPU[3] != onGPU[9] {
					t.Errorf("%+v: a model is split between devices", c)
				}
			}
			got = fmt.Sprintln(run.Summary.Device, onGPU[20], onGPU[9], onGPU[2], run.Summary.DeviceReason)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.device, got, c.want)
		}
	}
}

func TestModelsThatCannotUseAGPUNeedNone(t *testing.T) {
	for device, want := range map[string]string{
		"auto": "",
		"cuda": "All models ran on the CPU, since none of them can use a GPU.",
	} {
		if run, _ := runWithSpy(t, "device="+device); run.Summary.Device != "cpu" || run.Summary.DeviceReason != want {
			t.Errorf("%s: got %+v", device, run.Summary.Header)
		}
	}
}
