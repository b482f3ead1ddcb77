//go:build !linux || nocuda

package cuda

import "errors"

// Supported says that this build can load the libraries.
const Supported = false

func bind(string, functions) error { return errors.ErrUnsupported }
