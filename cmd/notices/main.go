// Command notices writes THIRD-PARTY-NOTICES.txt beside a build of bt, with the licences of all that is linked into it.
// Run it in the checkout that the program was built from:
//
//	go run ./cmd/notices PROGRAM
//
// It does not classify licences, as go-licenses does. That tool refuses several of bt's modules, and takes one licence
// from each, which leaves out the fonts' and FreeType's.
package main

import (
	"bytes"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const fileName = "THIRD-PARTY-NOTICES.txt"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: notices PROGRAM")
	}
	if err := writeNotices(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func writeNotices(program string) error {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return err
	}
	packages, err := listPackages(info)
	if err != nil {
		return err
	}
	text, err := notices(packages, info.GoVersion)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(filepath.Dir(program), fileName), text, 0o644)
}

// linkedPackage is what `go list` says of one.
type linkedPackage struct {
	Dir, Root  string
	EmbedFiles []string
	// Module is nil for the standard library, which lies in Root.
	Module *module
}

type module struct {
	Path, Version, Dir string
	Main               bool
}

// listPackages asks with the program's own platform and tags, which decide what is linked.
func listPackages(info *buildinfo.BuildInfo) (packages []linkedPackage, _ error) {
	list := exec.Command("go", "list", "-deps", "-json=Dir,Root,EmbedFiles,Module")
	list.Env = os.Environ()
	list.Stderr = os.Stderr
	for _, setting := range info.Settings {
		if slices.Contains([]string{"GOOS", "GOARCH", "CGO_ENABLED"}, setting.Key) {
			list.Env = append(list.Env, setting.Key+"="+setting.Value)
		}
		if setting.Key == "-tags" {
			list.Args = append(list.Args, "-tags="+setting.Value)
		}
	}
	list.Args = append(list.Args, info.Path)
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list the packages of %s: %w", info.Path, err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p linkedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}
