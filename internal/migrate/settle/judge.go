package settle

import (
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// openCommit is one open version of an entry, with what the target has for it.
type openCommit struct {
	entry   *ledger.Entry
	version int
	copies  []readback.Copy
}

// judge returns the key under which the version is in the target, or else what is unclear. If it is absent, both are empty.
func (c *openCommit) judge(layouts ledger.Layouts, owners ledger.Owners) (key system.Row, doubt string) {
	version := c.entry.Open[c.version]
	layout := layouts[version.Layout]
	if !version.Findable(layout) {
		return nil, "there is no way to look for it, because it has no key and no legacy reference"
	}
	if saved := c.entry.Saved; saved != nil && !showsChange(layouts, *saved, version) {
		return nil, "it changes no field that can be read back"
	}
	for _, found := range c.copies {
		// SAP may have given the number of a lost commit to another object.
		if _, taken := owners.Other(found.Key, c.entry.Key); taken || isOtherDocument(layout, found) {
			continue
		}
		if len(found.Differences) == 0 {
			return found.Key, ""
		}
		doubt = fmt.Sprintf("the target has %s, which differs from what was sent: %s", system.KeyOf(found.Key), found.Differences[0])
	}
	return nil, doubt
}

// isOtherDocument reports whether a copy is clearly another document. One that differs in its
// reference alone may be the object itself, with a reference that the target has spelt differently.
func isOtherDocument(layout *system.Layout, found readback.Copy) bool {
	if len(layout.Reference) == 0 || !layout.AssignsKey() || found.SameReference {
		return false
	}
	return slices.ContainsFunc(found.Differences, func(d spec.Difference) bool {
		return d.Table != layout.Parts[0].Table || !slices.Contains(layout.ReferenceNames(), d.Field)
	})
}

// cell is a value that the target must hold.
type cell struct {
	table        string
	row          system.Key
	field, value string
}

func cellsOf(layout *system.Layout, rows [][]system.Row) map[cell]bool {
	cells := map[cell]bool{}
	for p, part := range layout.Parts {
		for _, row := range rows[p] {
			id := system.KeyOf(row.Pick(part.MatchOn))
			for _, c := range part.StoredColumns() {
				cells[cell{part.Table, id, part.Columns[c].Stored, row[c]}] = true
			}
		}
	}
	return cells
}

// showsChange reports whether a look can tell a version from the one that it is to replace.
func showsChange(layouts ledger.Layouts, before, after ledger.Version) bool {
	known := cellsOf(layouts[before.Layout], before.Rows)
	for value := range cellsOf(layouts[after.Layout], after.Rows) {
		if !known[value] {
			return true
		}
	}
	return false
}

// versionUnder returns which of the equal open versions was given this key. The others stay open.
func (c *openCommit) versionUnder(key system.Row) int {
	for i, version := range c.entry.Open {
		if version.Hash == c.entry.Open[c.version].Hash && slices.Equal(version.TargetKey, key) {
			return i
		}
	}
	return c.version
}
