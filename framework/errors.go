package framework

import (
	"errors"
	"fmt"
)

// InputError is a fault in the user's command, config or data, as opposed to a failure of the program.
// Its message names the file, line or key, and the cure.
type InputError struct{ Err error }

func (e InputError) Error() string { return e.Err.Error() }
func (e InputError) Unwrap() error { return e.Err }

// Inputf formats an InputError as fmt.Errorf does.
func Inputf(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }

// IsInput reports whether err holds an InputError.
func IsInput(err error) bool { return errors.As(err, new(InputError)) }

// CrowdedError is a failure that other processes' use of the GPU may have caused.
type CrowdedError struct{ Err error }

func (e CrowdedError) Error() string { return e.Err.Error() }
func (e CrowdedError) Unwrap() error { return e.Err }

// IsCrowded reports whether err holds a CrowdedError.
func IsCrowded(err error) bool { return errors.As(err, new(CrowdedError)) }
