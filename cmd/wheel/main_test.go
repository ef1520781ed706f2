package main

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestVersionsAreWordedForPython(t *testing.T) {
	for version, want := range map[string]string{
		"v1.2.3":                 "1.2.3",
		"(devel)":                "0.0.0.dev0+devel",
		"0.1.0-SNAPSHOT-ab12":    "0.1.0.dev0+snapshot.ab12",
		"v0.0.0-2027-ab12+dirty": "0.0.0.dev0+2027.ab12.dirty",
	} {
		assert.Equal(t, want, pythonVersion(version))
	}
}

func TestOnlyAStaticBinaryIsForEveryLinux(t *testing.T) {
	platforms := func(system, cgo string) []string {
		tags, _ := platformsOf(&debug.BuildInfo{Settings: []debug.BuildSetting{
			{Key: "GOOS", Value: system}, {Key: "GOARCH", Value: "arm64"}, {Key: "CGO_ENABLED", Value: cgo},
		}})
		return tags
	}
	assert.Equal(t, []string{"manylinux_2_17_aarch64", "musllinux_1_1_aarch64"}, platforms("linux", "0"))
	assert.Equal(t, []string{"linux_aarch64"}, platforms("linux", "1"))
	assert.Equal(t, []string{"macosx_12_0_arm64"}, platforms("darwin", "0"))
	assert.Empty(t, platforms("plan9", "0"))
}
