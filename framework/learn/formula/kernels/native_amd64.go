package kernels

import "golang.org/x/sys/cpu"

func native() Set {
	if cpu.X86.HasAVX2 {
		return avx2
	}
	return portable
}
