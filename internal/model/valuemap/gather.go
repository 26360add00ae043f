package valuemap

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Gather adds a migration's value maps to those of its wave, which so has each version of a map once.
// A map that is masked for one migration is masked for all.
func Gather(all []spec.MapContents, migration string, used []spec.MapContents) []spec.MapContents {
	for _, contents := range used {
		at := slices.IndexFunc(all, func(other spec.MapContents) bool {
			return other.Name == contents.Name && other.Checksum == contents.Checksum
		})
		if at < 0 {
			at, all = len(all), append(all, contents)
			all[at].UsedFor = nil
		}
		for _, place := range contents.UsedFor {
			all[at].UsedFor = append(all[at].UsedFor, migration+": "+place)
		}
		all[at].Masked = all[at].Masked || contents.Masked
	}
	for i, contents := range all {
		if slices.ContainsFunc(all, func(other spec.MapContents) bool {
			return other.Masked && other.Name == contents.Name && (other.Name != "" || other.Checksum == contents.Checksum)
		}) {
			all[i].Masked, all[i].Entries = true, nil
		}
	}
	return all
}
