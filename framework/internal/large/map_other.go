//go:build !unix

package large

import (
	"errors"
	"os"
)

const canMap = false

func mapNew(string, int64) (*os.File, []byte, error) { return nil, nil, errors.ErrUnsupported }

// Map gives the contents of a file.
func Map(path string) ([]byte, error) { return os.ReadFile(path) }
