package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by `make release`. If it is empty, the module version that Go has recorded is used.
var version string

// build says which program this is.
type build struct {
	Version   string `json:"version"`
	Go        string `json:"go"`
	Platform  string `json:"platform"`
	NativeRFC bool   `json:"native_rfc"`
}

func thisBuild() build {
	b := build{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, known := debug.ReadBuildInfo(); known {
		b.Version = cmp.Or(b.Version, info.Main.Version)
		b.NativeRFC = slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
			return s.Key == "-tags" && slices.Contains(strings.Split(s.Value, ","), "nwrfc")
		})
	}
	b.Version = cmp.Or(b.Version, "(devel)")
	return b
}

func (b build) String() string {
	rfc := "without"
	if b.NativeRFC {
		rfc = "with"
	}
	return fmt.Sprintf("%s, %s, %s, %s native RFC", b.Version, b.Go, b.Platform, rfc)
}

func addVersion(root *cobra.Command, asJSON bool) {
	root.Version = "sapmigrate " + thisBuild().String()
	if asJSON {
		document, _ := json.Marshal(thisBuild()) // strings and a boolean always encode
		root.Version = string(document)
	}
	root.SetVersionTemplate("{{.Version}}\n")
}
