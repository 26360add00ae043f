package modeltest

import (
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

// step is something that happens between two runs. do reports false if it cannot happen to this migration now.
type step struct {
	name string
	do   func(*sequence, *migration) bool
}

// The names of the faults, which count when they strike.
const (
	lostCommit     = "fault: a commit is lost"
	lostAnswer     = "fault: the answer to a commit is lost"
	returnedNumber = "fault: a commit is lost, and its number is given out again"
)

// The names of the steps that need controls.
const (
	dropsObject    = "definition: SQL that drops an object"
	dropsChildRows = "definition: SQL that drops child rows"
)

var steps = []step{
	{"source: change a value", editSource(changeValue)},
	{"target: change a value", editTarget(changeValue)},
	{"definition: swap two fields, or swap them back", toggle(func(v *variant) *bool { return &v.Swapped }, materials, partners)},
	{"refresh the target", (*sequence).refresh},
	{"lose the next commit", arm(lostCommit, sim.Fault{DropRequest: true})},

	{"source: change a child row", editSource(changeChild)},
	{"target: delete an object", (*sequence).deleteFromTarget},
	{"definition: send the legacy reference to a wrong field", slipInCall(func(v *variant) *bool { return &v.MisplacesReference })},
	{"lose the ledger", (*sequence).loseLedger},
	{"source: add an object", (*sequence).addToSource},

	{"source: delete an object", (*sequence).deleteFromSource},
	{"target: copy an object", (*sequence).copyInTarget},
	{"definition: map two child rows to one key", slip(func(v *variant) *bool { return &v.MergesChildren }, materials)},
	{"restore the target", (*sequence).restore},
	{"lose the next answer", arm(lostAnswer, sim.Fault{DropAnswer: true})},

	{"source: add a child row", editSource(addChild)},
	{"target: change a child row", editTarget(changeChild)},
	{"definition: other filters", toggle(func(v *variant) *bool { return &v.Filtered }, migrations...)},
	{"refresh the target, and load it in another cycle", (*sequence).refreshForOtherCycle},
	{"definition: change the key's SQL", (*sequence).changeKey},

	{"source: delete a child row", editSource(deleteChild)},
	{"target: copy a child row", editTarget(addChild)},
	{"definition: do not send the legacy reference", slipInCall(func(v *variant) *bool { return &v.OmitsReference })},
	{"back the target up", (*sequence).backUp},
	{"roll the next commit back", arm(returnedNumber, sim.Fault{Dump: "SYSTEM_CANCELED", DropAnswer: true})},

	{"target: delete a child row", editTarget(deleteChild)},
	{"target: change a legacy reference", (*sequence).changeReference},
	{"definition: correct it", (*sequence).correct},
	{"definition: another source system", (*sequence).changeSource},
	{dropsObject, slip(func(v *variant) *bool { return &v.DropsRoots }, migrations...)},
	{dropsChildRows, slip(func(v *variant) *bool { return &v.DropsChildren }, materials, orders)},
}

// edit changes a document, and reports whether it could.
type edit func(*sequence, tables, *document) bool

func editSource(change edit) func(*sequence, *migration) bool {
	return func(s *sequence, m *migration) bool { return s.editOne(s.inSource(m), change) }
}

func editTarget(change edit) func(*sequence, *migration) bool {
	return func(s *sequence, m *migration) bool { return s.editOne(s.inTarget(m), change) }
}

func (s *sequence) editOne(p place, change edit) bool {
	return s.withOne(p, func(d document) bool {
		changed := change(s, p.tables, &d)
		if changed {
			p.store(d)
		}
		return changed
	})
}

// withOne offers documents in random order, until one is taken.
func (s *sequence) withOne(p place, take func(document) bool) bool {
	all := p.documents()
	for _, at := range s.random.Perm(len(all)) {
		if take(all[at]) {
			s.notef("  %s %s", p.root, all[at].number)
			return true
		}
	}
	return false
}

func (s *sequence) changeField(row sim.Row, fields []field) {
	f := pick(s, fields)
	row[f.name] = pick(s, slices.DeleteFunc(slices.Clone(f.values), func(value string) bool { return value == row[f.name] }))
	s.notef("  %s becomes %s", f.name, row[f.name])
}

func changeValue(s *sequence, t tables, d *document) bool {
	s.changeField(d.root, t.fields)
	return true
}

func changeChild(s *sequence, t tables, d *document) bool {
	if len(d.children) > 0 {
		s.changeField(pick(s, d.children), t.childFields)
	}
	return len(d.children) > 0
}

// addChild copies a child row under a free key.
func addChild(s *sequence, t tables, d *document) bool {
	for _, id := range t.childID.values {
		if len(d.children) > 0 && !slices.ContainsFunc(d.children, func(row sim.Row) bool { return row[t.childID.name] == id }) {
			added, original := sim.Row{t.childID.name: id}, pick(s, d.children)
			for _, f := range t.childFields {
				added[f.name] = original[f.name]
			}
			d.children = append(d.children, added)
			return true
		}
	}
	return false
}

func deleteChild(s *sequence, _ tables, d *document) bool {
	if len(d.children) == 0 {
		return false
	}
	at := s.random.IntN(len(d.children))
	d.children = slices.Delete(d.children, at, at+1)
	return true
}

func (s *sequence) newDocument(t tables, key string) document {
	randomRow := func(fields []field) sim.Row {
		row := sim.Row{}
		for _, f := range fields {
			row[f.name] = pick(s, f.values)
		}
		return row
	}
	d := document{number: key, root: randomRow(t.fields)}
	if t.child != "" {
		for _, id := range t.childID.values[:1+s.random.IntN(2)] {
			row := randomRow(t.childFields)
			row[t.childID.name] = id
			d.children = append(d.children, row)
		}
	}
	return d
}

func (s *sequence) addToSource(m *migration) bool {
	for _, key := range m.keys {
		if isNew(document{number: key}, s.inSource(m).documents()) {
			s.inSource(m).store(s.newDocument(m.source, key))
			s.notef("  %s", key)
			return true
		}
	}
	return false
}

func (s *sequence) deleteFromSource(m *migration) bool {
	return s.withOne(s.inSource(m), func(d document) bool {
		if slices.Contains(m.kept, d.number) {
			return false
		}
		s.inSource(m).remove(d.number)
		return true
	})
}

func (s *sequence) deleteFromTarget(m *migration) bool {
	return s.withOne(s.inTarget(m), func(d document) bool {
		s.inTarget(m).remove(d.number)
		return true
	})
}

// copyInTarget posts a document again by hand, with its legacy reference.
func (s *sequence) copyInTarget(m *migration) bool {
	return m.reference != "" && s.withOne(s.inTarget(m), func(d document) bool {
		if !s.hasItsReference(m, d) {
			return false
		}
		d.number = fmt.Sprintf("%010d", 8_000_000+len(s.log))
		if s.isService(m) {
			s.giveOwnCustomer(d)
		}
		s.inTarget(m).store(d)
		return true
	})
}

// changeReference leaves only the ledger to say which object a document is.
func (s *sequence) changeReference(m *migration) bool {
	return m.reference != "" && s.editOne(s.inTarget(m), func(_ *sequence, _ tables, d *document) bool {
		d.root[m.reference] = "EDITED"
		return s.isKnown(m, *d)
	})
}

func toggle(flag func(*variant) *bool, suited ...*migration) func(*sequence, *migration) bool {
	return func(s *sequence, m *migration) bool {
		if !slices.Contains(suited, m) {
			return false
		}
		set := flag(s.variants[m])
		*set = !*set
		return true
	}
}

func slip(flag func(*variant) *bool, suited ...*migration) func(*sequence, *migration) bool {
	return func(s *sequence, m *migration) bool {
		return !*flag(s.variants[m]) && toggle(flag, suited...)(s, m)
	}
}

// slipInCall cannot happen with a service, where one name says what is sent and what is read back.
func slipInCall(flag func(*variant) *bool) func(*sequence, *migration) bool {
	return func(s *sequence, m *migration) bool { return !s.isService(m) && slip(flag, partners, orders)(s, m) }
}

func (s *sequence) correct(m *migration) bool {
	wrong := *s.variants[m] != variant{}
	*s.variants[m] = variant{}
	return wrong
}

// changeKey runs the partners with the other form of their key. The user keeps that form only if the run has loaded with it.
func (s *sequence) changeKey(m *migration) bool {
	before := s.inTarget(partners).documents()
	// Under another legacy reference, only the ledger can know that a partner is loaded.
	if m != partners || slices.ContainsFunc(before, func(d document) bool { return !s.isKnown(m, d) }) {
		return false
	}
	earlier := s.keyPrefix
	s.keyPrefix = customerPrefix
	if earlier != "" {
		s.keyPrefix = ""
	}
	if status := s.run(m); status.Load == nil {
		s.keyPrefix = earlier
	} else {
		s.backup = nil
	}
	return true
}

// changeSource points the definitions at a system with the same keys, and another value in each kind of object.
func (s *sequence) changeSource(*migration) bool {
	if s.source != s.ECC {
		return false
	}
	other := s.StartSystem("other", sim.Options{Kind: "ecc", SystemID: "EC2"})
	for _, m := range migrations {
		p := s.inSource(m)
		all := p.documents()
		p.system = other
		for _, d := range all {
			p.store(d)
		}
		s.editOne(p, changeValue)
	}
	s.source, s.sourceName = other, "other"
	return true
}

func (s *sequence) refresh(m *migration) bool {
	if s.S4.Count(m.target.root) == 0 {
		return false
	}
	s.restoreTarget(nil)
	return true
}

// refreshForOtherCycle gives the partners' numbers to other partners, because the other cycle leaves the first one out.
func (s *sequence) refreshForOtherCycle(m *migration) bool {
	if m == materials || !s.refresh(partners) {
		return false
	}
	s.forgetRemoved()
	own, ownVariant, first := s.cycle, s.variants[partners], s.inSource(partners).documents()[0]
	s.cycle, s.variants[partners] = newCycle(fmt.Sprint("other", len(s.log))), &variant{}
	s.inSource(partners).remove(first.number)
	s.run(partners)
	s.inSource(partners).store(first)
	s.cycle, s.variants[partners] = own, ownVariant
	return true
}

func (s *sequence) backUp(*migration) bool {
	if !s.allHaveTheirReference() {
		return false
	}
	s.backup = s.backUpTarget()
	return true
}

func (s *sequence) restore(*migration) bool {
	if s.backup != nil {
		s.restoreTarget(s.backup)
	}
	return s.backup != nil
}

func (s *sequence) loseLedger(m *migration) bool {
	if s.S4.Count(m.target.root) == 0 || !s.allHaveTheirReference() {
		return false
	}
	s.NewLedgerAndStore()
	s.cycle = newCycle(s.cycle.name)
	return true
}

// arm makes one of the next two commits go wrong. It first adds an object, so that there is something to commit.
func arm(name string, fault sim.Fault) func(*sequence, *migration) bool {
	return func(s *sequence, m *migration) bool {
		if s.fault.Load() != nil || !s.addToSource(m) {
			return false
		}
		if s.isService(m) && s.random.IntN(2) == 0 {
			// The fault may then strike a change, which is another request than a create.
			s.editOne(s.inSource(m), changeValue)
		}
		armed := &commitFault{Fault: fault, name: name}
		armed.skip.Store(s.random.Int64N(3) / 2)
		s.fault.Store(armed)
		return true
	}
}
