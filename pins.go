//go:build pins

// Package candlebench holds no code. These imports keep `go mod tidy` from dropping two versions that
// Gorgonia needs: its own choices do not build with this Go or with this gRPC.
package candlebench

import (
	_ "go4.org/unsafe/assume-no-moving-gc"
	_ "google.golang.org/genproto/protobuf/field_mask"
)
