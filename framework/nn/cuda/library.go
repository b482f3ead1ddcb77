// Package cuda calls NVIDIA's driver and its compiler, NVRTC. Both are loaded at run time, so a program needs
// neither until it asks for them.
package cuda

import (
	"fmt"
	"os"
	"path/filepath"
)

// LibrariesVariable names the environment variable that gives a folder to look in before the system's.
const LibrariesVariable = "BT_CUDA_LIBS"

// functions maps a library's symbols to the variables that are to call them.
type functions map[string]any

// load binds the functions of a library.
func load(name string, wanted functions) error {
	if dir := os.Getenv(LibrariesVariable); dir != "" {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			// The loader would search for a name with no folder in it.
			name = dir + string(filepath.Separator) + name
		}
	}
	if err := bind(name, wanted); err != nil {
		return fmt.Errorf("%s cannot be loaded (%w)", name, err)
	}
	return nil
}
