package examples

import (
	"bytes"
	"regexp"
	"strings"
)

// Company is the wave that moves a whole company, and that sets the variables of all definitions.
const Company = "company"

// ValueMaps is the file that declares the value maps of all definitions.
const ValueMaps = "value-maps"

const mapsFrom = "value_maps_from: " + ValueMaps + ".yaml\n"

var (
	variablesFrom = regexp.MustCompile(`(?m)^variables_from: ` + Company + `\.yaml.*\n`)
	// ownVariables stands in the definitions that earlier releases have shipped, since programs parse these without any folder.
	ownVariables = regexp.MustCompile(`(?m)^variables: \{.*\n`)
	// ownMaps stands in those definitions for the same reason.
	ownMaps = regexp.MustCompile(`(?m)^value_maps: \{.*\n`)
	// mapLine matches the declarations of the value maps, each of which has a line of its own.
	mapLine = regexp.MustCompile(`(?m)^  ([a-z-]+): \{.*\n`)
	// variableLine matches the settings of the company's variables, each of which has a line of its own.
	variableLine = regexp.MustCompile(`(?m)^  ([a-z_]+): ["\[].*\n`)
)

// Alone returns a definition that needs no other file: it has the variables and value maps that it uses in place of variables_from and value_maps_from.
func Alone(name string) ([]byte, error) {
	text, err := Files.ReadFile(name + ".yaml")
	if err != nil {
		return nil, err
	}
	wave, err := Files.ReadFile(Company + ".yaml")
	if err != nil {
		return nil, err
	}
	settings, _, _ := strings.Cut(string(wave), "\nmigrations:")
	used := "variables:\n"
	for _, line := range variableLine.FindAllStringSubmatch(settings, -1) {
		if strings.Contains(string(text), "$"+line[1]) {
			used += line[0]
		}
	}
	return withOwnMaps(variablesFrom.ReplaceAllLiteral(text, []byte(used)))
}

func withOwnMaps(text []byte) ([]byte, error) {
	declared, err := Files.ReadFile(ValueMaps + ".yaml")
	used := "value_maps:\n"
	for _, line := range mapLine.FindAllStringSubmatch(string(declared), -1) {
		if strings.Contains(string(text), "{map: "+line[1]+"}") {
			used += line[0]
		}
	}
	return bytes.Replace(text, []byte("\n"+mapsFrom), []byte("\n"+used), 1), err
}

// InWaveNamed returns a definition that takes its variables from the given wave, and its value maps from the file ValueMaps.
func InWaveNamed(name, wave string) ([]byte, error) {
	text, err := Files.ReadFile(name + ".yaml")
	text = ownMaps.ReplaceAllLiteral(text, []byte(mapsFrom))
	line := []byte("variables_from: " + wave + ".yaml\n")
	return ownVariables.ReplaceAllLiteral(variablesFrom.ReplaceAllLiteral(text, line), line), err
}

var migrationFile = regexp.MustCompile(`(?m)^  - \{?file: ([a-z-]+)\.yaml`)

// MigrationsOf lists the definitions that a wave names. It is nil for any other definition.
func MigrationsOf(wave string) (names []string) {
	text, _ := Files.ReadFile(wave + ".yaml") // what is not there names nothing
	for _, match := range migrationFile.FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return names
}
