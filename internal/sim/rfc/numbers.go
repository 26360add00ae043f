package rfc

import "slices"

// drawn is a number with the name of its range.
type drawn struct{ name, number string }

// ReuseNumbers makes the number ranges unbuffered: a draw is then part of the
// unit of work, and a rollback gives the number to the next caller.
func (s *System) ReuseNumbers() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unbuffered = true
}

// Draw is NextNumber within a unit of work.
func (u *Unit) Draw(name string, first int64, taken func(number string) bool) string {
	number, found := u.system.takeReturned(name)
	if !found || taken(number) {
		number = u.system.NextNumber(name, first, taken)
	}
	u.work.numbers = append(u.work.numbers, drawn{name, number})
	return number
}

func (s *System) takeReturned(name string) (number string, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.returned, func(d drawn) bool { return d.name == name })
	if at < 0 {
		return "", false
	}
	number = s.returned[at].number
	s.returned = slices.Delete(s.returned, at, at+1)
	return number, true
}

// giveBack is only for a rollback. A commit uses its numbers up even if its update fails.
func (s *System) giveBack(numbers []drawn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unbuffered {
		s.returned = append(s.returned, numbers...)
	}
}

// ResetNumbers sets every number range back to its start.
func (s *System) ResetNumbers() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.numbers)
	s.returned = nil
}
