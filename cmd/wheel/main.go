// Wheel packs built binaries of workbench, each with the Python package beside this file, as wheels.
//
//	go run ./cmd/wheel [-version 1.2.3] [-out dist] BINARY...
package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"embed"
	"encoding/base64"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

//go:embed workbench/*.py workbench/py.typed
var sources embed.FS

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the wheels' version, in place of the one in each binary")
	out := flag.String("out", "dist", "the folder for the wheels")
	license := flag.String("license", "LICENSE", "the licence's file")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: go run ./cmd/wheel [flags] BINARY...")
	}
	for _, binary := range flag.Args() {
		path, err := build(binary, *version, *license, *out)
		if err != nil {
			log.Fatalf("%s: %v", binary, err)
		}
		fmt.Println(path)
	}
}

func build(binary, version, licensePath, out string) (path string, err error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", err
	}
	platforms, err := platformsOf(info)
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(binary)
	if err != nil {
		return "", err
	}
	license, err := os.ReadFile(licensePath)
	if err != nil {
		return "", err
	}
	version = pythonVersion(cmp.Or(version, info.Main.Version))
	name := "workbench-" + version

	var files []file
	names, _ := fs.Glob(sources, "workbench/*") // embedded, so neither this nor the read can fail
	for _, source := range names {
		data, _ := sources.ReadFile(source)
		files = append(files, file{source, data, 0o644})
	}
	description := "Wheel-Version: 1.0\nGenerator: workbench\nRoot-Is-Purelib: false\n"
	for _, platform := range platforms {
		description += "Tag: py3-none-" + platform + "\n"
	}
	files = append(files,
		file{name + ".data/scripts/workbench", program, 0o755},
		file{name + ".dist-info/licenses/LICENSE", license, 0o644},
		file{name + ".dist-info/METADATA", fmt.Appendf(nil, metadata, version), 0o644},
		file{name + ".dist-info/WHEEL", []byte(description), 0o644},
	)
	wheel, err := pack(append(files, record(name+".dist-info/RECORD", files)))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return "", err
	}
	path = filepath.Join(out, name+"-py3-none-"+strings.Join(platforms, ".")+".whl")
	return path, os.WriteFile(path, wheel, 0o644)
}

const metadata = `Metadata-Version: 2.4
Name: workbench
Version: %s
Summary: A terminal workspace where Python, a shell and an AI agent share one transcript
License-Expression: MIT
License-File: LICENSE
Requires-Python: >=3.9
Classifier: Typing :: Typed
`

// platformsOf gives the wheel's platform tags.
func platformsOf(info *buildinfo.BuildInfo) ([]string, error) {
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	target := settings["GOOS"] + "/" + settings["GOARCH"]
	machine, isLinux := map[string]string{"linux/amd64": "x86_64", "linux/arm64": "aarch64"}[target]
	switch {
	case isLinux && settings["CGO_ENABLED"] == "1": // it needs the C library of the machine that built it
		return []string{"linux_" + machine}, nil
	case isLinux:
		return []string{"manylinux_2_17_" + machine, "musllinux_1_1_" + machine}, nil
	case target == "darwin/amd64":
		return []string{"macosx_12_0_x86_64"}, nil
	case target == "darwin/arm64":
		return []string{"macosx_12_0_arm64"}, nil
	}
	return nil, fmt.Errorf("there is no wheel for %s", target)
}

// pythonVersion words a version as PEP 440 does. One that is no release's becomes a development version.
func pythonVersion(version string) string {
	parts := regexp.MustCompile(`^v?(\d+(?:\.\d+)*)?(.*)`).FindStringSubmatch(version)
	release := cmp.Or(parts[1], "0.0.0")
	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(parts[2]), -1)
	if len(words) == 0 {
		return release
	}
	return release + ".dev0+" + strings.Join(words, ".")
}

type file struct {
	name string
	data []byte
	mode fs.FileMode
}

// record is the list of hashes that installers check.
func record(name string, files []file) file {
	var list []byte
	for _, f := range files {
		sum := sha256.Sum256(f.data)
		list = fmt.Appendf(list, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.data))
	}
	return file{name, fmt.Appendf(list, "%s,,\n", name), 0o644}
}

// pack gives the same bytes for the same files.
func pack(files []file) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}
