package odata

import (
	"maps"
	"net/http"
	"strconv"
)

// read answers a GET.
func (g Gateway) read(op operation) (Answer, error) {
	in := g.system.DB
	r, err := g.resolve(in, op.path)
	if err != nil {
		return Answer{}, err
	}
	s, err := g.shapeOf(r.set, op.options)
	if err == nil && !r.isCount {
		err = g.acceptsJSON(op)
	}
	if err != nil {
		return Answer{}, err
	}
	if r.isSingle() && (s.filter.holds != nil || s.order != nil || s.hasTop || s.isCounted || s.skip > 0) {
		return Answer{}, optionsNotAllowed()
	}
	switch found := s.entities(in, r.pins()); {
	case r.isCount:
		return answerWith(http.StatusOK, "text/plain", []byte(strconv.Itoa(len(found)))), nil
	case !r.isSingle():
		return g.page(op, found, s)
	case len(found) > 0:
		return g.entityAnswer(http.StatusOK, in, op, found[0], s)
	case r.key == nil:
		return Answer{Status: http.StatusNoContent, Header: http.Header{}}, nil
	}
	return Answer{}, notFound(r.set.name + "Type")
}

func (g Gateway) page(op operation, found []entity, s *shape) (Answer, error) {
	header, end := http.Header{}, len(found)
	if s.hasTop {
		end = min(end, s.skip+s.top)
	}
	from, size := min(end, s.skip+s.skipToken), g.pageSize(header, op.header, s.hasTop)
	countName, listName, nextName, base := "__count", "results", "__next", g.base()
	if g.isV4 {
		countName, listName, nextName, base = "@odata.count", "value", "@odata.nextLink", g.root+"/"
	}
	w := &encoder{Gateway: g, in: g.system.DB, asStrings: g.wantsStrings(op.header)}
	answer, err := w.envelope(http.StatusOK, s.set.name, func() {
		if s.isCounted && w.asStrings {
			w.member(countName, strconv.Itoa(len(found)))
		} else if s.isCounted {
			w.name(countName)
			w.raw(strconv.Itoa(len(found)))
		}
		w.name(listName)
		w.list(found[from:min(end, from+size)], s)
		if from+size < end {
			w.member(nextName, base+nextLink(op.path, op.options, s.skipToken+size))
		}
	})
	maps.Copy(answer.Header, header)
	return answer, err
}
