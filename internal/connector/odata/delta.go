package odata

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// The fields by which ODP says what a row means.
const changeMode, entityCounter = "ODQ_CHANGEMODE", "ODQ_ENTITYCNTR"

// deltaPosition is the link to the changes after the last read.
type deltaPosition struct {
	Resource string `json:"resource"`
	Query    string `json:"query"`
}

// Changes implements system.Feed with delta tokens. A token can be asked for again, so a read that is not committed loses nothing.
func (s *Source) Changes(ctx context.Context, query system.Query, since system.Since, visit func([]system.Change) error) (system.Delta, error) {
	if query.Schema.Index(changeMode) < 0 {
		return system.Delta{}, s.about(query.Schema.Table, fault.Permanentf("the entity set has no field %s, so it does not come from ODP. Use another incremental.mode", changeMode))
	}
	width := len(query.Fields)
	query.Fields = append(slices.Clone(query.Fields), changeMode)
	if query.Schema.Index(entityCounter) >= 0 {
		query.Fields = append(query.Fields, entityCounter)
	}
	selected, err := s.selection(ctx, query)
	if err != nil {
		return system.Delta{}, err
	}
	delta, first := system.Delta{Complete: since.Position == nil || since.Everything}, selected.link()
	if !delta.Complete {
		var last deltaPosition
		if err := json.Unmarshal(since.Position, &last); err != nil {
			return delta, fault.Permanent(err)
		}
		first = link{last.Resource, last.Query}
	}
	line, next := 0, ""
	err = s.client.pages(ctx, pagedRequest{first, selected.version, []string{"odata.track-changes", pageSize(query.PageSize)}}, func(p page) error {
		changes := make([]system.Change, len(p.entities))
		for i, e := range p.entities {
			var err error
			if changes[i], err = selected.change(e, width); err != nil {
				return s.about(query.Schema.Table, fault.Permanentf("row %d %s: %w", line+i+1, selected.describe(e), err))
			}
			changes[i].Line = line + i
		}
		line, next = line+len(changes), p.delta
		return visit(changes)
	})
	switch {
	case fault.IsPermanent(err) && !delta.Complete && line == 0:
		return delta, fmt.Errorf("%w. If the delta token has expired, run with reset", err)
	case err != nil:
		return delta, err
	case next == "":
		return delta, s.about(query.Schema.Table, fault.Permanentf("the service has sent no delta link, so it does not track changes. Use another incremental.mode"))
	}
	to, err := s.client.follow(link{resource: selected.resource}, next)
	if err != nil {
		return delta, s.about(query.Schema.Table, err)
	}
	_, token, _ := strings.Cut(to.resource+"?"+to.query, "deltatoken=")
	token, _, _ = strings.Cut(token, "&")
	delta.Label = "delta token " + token
	delta.Position, err = json.Marshal(deltaPosition{to.resource, to.query})
	return delta, err
}

// change reads an entity whose wanted fields after the first width are the change mode and perhaps the counter.
func (s *selection) change(e entity, width int) (system.Change, error) {
	read, err := s.row(e)
	if err != nil {
		return system.Change{}, err
	}
	row := read.Pick(s.wanted)
	change, mode := system.Change{Row: row[:width], Operation: system.Remove}, row[width]
	// A negative count marks the image before a change. The one after it follows, unless the row is gone.
	before := len(row) > width+1 && strings.HasPrefix(row[width+1], "-")
	if !slices.Contains([]string{"", "C", "U", "D"}, mode) {
		return change, fmt.Errorf("%s is %q, but the known values are C, U and D", changeMode, mode)
	} else if asShown, withZeros := s.passed(read); mode == "D" || before || (!asShown && !withZeros) {
		return change, nil
	}
	holds, err := s.holds(read)
	if holds {
		change.Operation = system.Upsert
	}
	return change, err
}
