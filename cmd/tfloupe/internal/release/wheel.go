package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// wheelTags says which Pythons may install a platform's wheel. The command needs no C library.
var wheelTags = map[string]string{
	"linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64", "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
	"darwin/amd64": "macosx_12_0_x86_64", "darwin/arm64": "macosx_12_0_arm64", "windows/amd64": "win_amd64",
}

var (
	releaseNumber = regexp.MustCompile(`^v?(\d+(?:\.\d+)+(?:(?:a|b|rc)\d+)?)`)
	word          = regexp.MustCompile(`[a-z0-9]+`)
)

// pythonVersion spells a version as pip needs it: "v1.2.0-3-gabc" as "1.2.0+3.gabc", and "abc" as "0+abc".
func pythonVersion(version string) string {
	number := "0"
	if match := releaseNumber.FindStringSubmatch(version); match != nil {
		number, version = match[1], version[len(match[0]):]
	}
	return strings.TrimSuffix(number+"+"+strings.Join(word.FindAllString(strings.ToLower(version), -1), "."), "+")
}

// wheel packs the command in a folder with the Python module, and names the result.
func wheel(version, platform, folder string) (name string, content []byte, err error) {
	version = pythonVersion(version)
	stem, program := "tfloupe-"+version, "tfloupe"
	if strings.HasPrefix(platform, "windows") {
		program += ".exe"
	}
	info, script := stem+".dist-info/", stem+".data/scripts/"+program
	files := map[string][]byte{
		info + "METADATA": []byte("Metadata-Version: 2.1\nName: tfloupe\nVersion: " + version + "\nLicense: Apache-2.0\nRequires-Python: >=3.9\n" +
			"Summary: Inspect TensorFlow, Keras, TFLite and TensorFlow.js models without TensorFlow\n"),
		info + "WHEEL": []byte("Wheel-Version: 1.0\nGenerator: tfloupe\nRoot-Is-Purelib: false\n"),
	}
	for tag := range strings.SplitSeq(wheelTags[platform], ".") {
		files[info+"WHEEL"] = append(files[info+"WHEEL"], "Tag: py3-none-"+tag+"\n"...)
	}
	for inner, source := range map[string]string{
		script: filepath.Join(folder, program), "tfloupe/__init__.py": "python/tfloupe/__init__.py", "tfloupe/py.typed": "python/tfloupe/py.typed",
		info + "LICENSE": filepath.Join(folder, "LICENSE"), info + noticesName: filepath.Join(folder, noticesName),
	} {
		if files[inner], err = os.ReadFile(source); err != nil {
			return "", nil, err
		}
	}
	names, record := slices.Sorted(maps.Keys(files)), info+"RECORD"
	for _, inner := range names {
		hash := sha256.Sum256(files[inner])
		files[record] = fmt.Appendf(files[record], "%s,sha256=%s,%d\n", inner, base64.RawURLEncoding.EncodeToString(hash[:]), len(files[inner]))
	}
	files[record] = append(files[record], record+",,\n"...)

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, inner := range append(names, record) {
		header := &zip.FileHeader{Name: inner, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		if header.SetMode(0o644); inner == script {
			header.SetMode(0o755)
		}
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(files[inner])
		}
		if err != nil {
			return "", nil, err
		}
	}
	err = archive.Close()
	return stem + "-py3-none-" + wheelTags[platform] + ".whl", packed.Bytes(), err
}
