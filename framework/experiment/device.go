package experiment

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
)

// placement says where a config's models run.
type placement struct {
	// gpus names the GPU of each model that uses one.
	gpus map[string]string
	// reason is empty if there was no choice to make.
	reason string
}

func (p placement) device() string {
	if len(p.gpus) > 0 {
		return "cuda"
	}
	return "cpu"
}

// place puts a model on the GPU only if each of its designs passes its check there.
func place(ctx context.Context, c *config.Config, env Env) (placement, error) {
	probes, owners := listProbes(c)
	required := c.Device == "cuda"
	onCPU := func(why string) (placement, error) {
		return placement{reason: "Nets ran on the CPU, " + why + "."}, nil
	}
	switch {
	case len(probes) == 0 && required && c.Trains():
		return placement{reason: "All models ran on the CPU, since none of them can use a GPU."}, nil
	case len(probes) == 0:
		return placement{}, nil
	case c.Device == "cpu":
		return onCPU("as device: cpu asks")
	case env.GPU == nil && required:
		return placement{}, framework.Inputf("device: cuda needs a runner that can use a GPU; set device: cpu")
	case env.GPU == nil:
		return onCPU("since their runner has no GPU")
	case !required && !env.AutoGPU:
		return onCPU("since the GPU back end is unproven; device: cuda tries it")
	}

	env.Observer.Stage("Checking the GPU")
	results := env.GPU.Probe(ctx, probes)
	if err := ctx.Err(); err != nil {
		return placement{}, err
	}
	var refused, reasons []string
	for i, result := range results {
		if result.Err != nil && required {
			return placement{}, fmt.Errorf("device: cuda cannot run models.%s: %w. To use the CPU, set device: cpu",
				owners[i], result.Err)
		}
		if result.Err != nil && !slices.Contains(refused, owners[i]) {
			refused = append(refused, owners[i])
			reasons = append(reasons, fmt.Sprintf("%s ran on the CPU: %v.", owners[i], result.Err))
		}
	}
	p, gpu := placement{gpus: map[string]string{}}, ""
	for i, result := range results {
		if !slices.Contains(refused, owners[i]) {
			gpu, p.gpus[owners[i]] = result.GPU, result.GPU
		}
	}
	if gpu == "" {
		return onCPU(fmt.Sprint("since the GPU cannot be used: ", results[slices.Index(owners, refused[0])].Err))
	}
	p.reason = strings.Join(append([]string{"Nets ran on the " + gpu + ", which passed its check against the CPU."},
		reasons...), " ")
	return p, nil
}

// listProbes has one for each design that could use a GPU, and the name of its model.
func listProbes(c *config.Config) (probes []framework.Probe, owners []string) {
	for _, entry := range c.Models {
		m := entry.Value
		if !m.Info.GPU {
			continue
		}
		for _, design := range m.Designs() {
			probe := framework.Probe{
				Model:  framework.ModelRef{Use: m.Use, Params: design.Params},
				Layout: design.Features.Layout(),
			}
			probes = append(probes, probe)
			owners = append(owners, entry.Name)
		}
	}
	return probes, owners
}
