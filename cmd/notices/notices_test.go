package main

import (
	"debug/buildinfo"
	"runtime/debug"
	"strings"
	"testing"
)

func noticesOfBT(t *testing.T, system, cgo string) string {
	t.Helper()
	packages, err := listPackages(&buildinfo.BuildInfo{
		Path:     "../bt",
		Settings: []debug.BuildSetting{{Key: "GOOS", Value: system}, {Key: "CGO_ENABLED", Value: cgo}},
	})
	if err != nil {
		t.Fatal(err)
	}
	text, err := notices(packages, "go1.26")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestNoticesCoverWhatIsLinkedAndNoMore(t *testing.T) {
	linux := noticesOfBT(t, "linux", "1")
	for _, want := range []string{
		"Go go1.26", "The Go Authors", "uplot/LICENSE", "SIL OPEN FONT LICENSE", "The FreeType Project LICENSE",
		"Mozilla Public License", "--- NOTICE.txt", "Cephes-LICENSE", "--- zstd/internal/xxhash/LICENSE", "LIBLINEAR",
	} {
		if !strings.Contains(linux, want) {
			t.Errorf("%q is missing", want)
		}
	}
	const onlyInTests, onlyOnWindows = "chromedp", "mousetrap"
	if strings.Contains(linux, onlyInTests) || strings.Contains(linux, onlyOnWindows) {
		t.Error("a module that is not linked is listed")
	}
	if !strings.Contains(noticesOfBT(t, "windows", "0"), onlyOnWindows) {
		t.Error("a module of Windows is missing")
	}
}

func TestAModuleWithNoLicenceIsRefused(t *testing.T) {
	dir := t.TempDir()
	_, err := notices([]linkedPackage{{Dir: dir, Module: &module{Path: "example.com/bare", Dir: dir}}}, "")
	if err == nil || !strings.Contains(err.Error(), "example.com/bare has no licence file") {
		t.Errorf("got %v", err)
	}
}
