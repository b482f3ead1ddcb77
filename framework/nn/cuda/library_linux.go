//go:build !nocuda

package cuda

import "github.com/ebitengine/purego"

// Supported says that this build can load the libraries.
const Supported = true

func bind(name string, wanted functions) error {
	library, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return err
	}
	for symbol, variable := range wanted {
		address, err := purego.Dlsym(library, symbol)
		if err != nil {
			return err
		}
		purego.RegisterFunc(variable, address)
	}
	return nil
}
