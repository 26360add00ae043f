package rfc

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// Object is what a lock protects: a header table and a key in it, without the client.
type Object struct{ Table, Key string }

// owner is the work between two commits. Its locks pass to the update with it.
type owner struct {
	changes []db.Change
	numbers []drawn
	locking bool
}

// Unit is a session's unit of work. It serves one call at a time.
type Unit struct {
	system *System
	work   *owner
}

// NewUnit returns a unit that holds nothing.
func (s *System) NewUnit() *Unit { return &Unit{system: s, work: &owner{}} }

// Lock locks an object until the rollback or the end of the update. It fails if another unit holds it.
func (u *Unit) Lock(object Object) bool {
	u.system.mu.Lock()
	defer u.system.mu.Unlock()
	if holder, held := u.system.locks[object]; held && holder != u.work {
		return false
	}
	u.system.locks[object], u.work.locking = u.work, true
	return true
}

func (s *System) unlock(work *owner) {
	if !work.locking {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.locks, func(_ Object, holder *owner) bool { return holder == work })
}

// Queue registers changes for the update task.
func (u *Unit) Queue(operation db.Operation, rows ...ddic.Record) {
	u.work.changes = append(u.work.changes, db.Changes(operation, rows...)...)
}

// Queued returns the changes that the next commit would make.
func (u *Unit) Queued() []db.Change { return u.work.changes }

// Buffered returns a copy of the row with this row's key: as the unit has queued it, or else as it is stored.
func (u *Unit) Buffered(row ddic.Record) (ddic.Record, bool) {
	for _, change := range slices.Backward(u.work.changes) {
		if change.Row.Name == row.Name && slices.Equal(change.Row.Key(), row.Key()) {
			return change.Row.Clone(), change.Operation != db.Delete
		}
	}
	if stored, found := u.system.DB.Get(row.Name, row.Key()[1:]...); found {
		return stored.Clone(), true
	}
	return row, false
}

// Rollback drops the queued changes and the locks.
func (u *Unit) Rollback() {
	u.system.unlock(u.work)
	u.system.giveBack(u.work.numbers)
	u.work = &owner{}
}

// UpdatePlan makes an update late or lets it fail. The zero value runs it at once.
type UpdatePlan struct {
	Fail  bool
	Delay time.Duration
	// Start, if set, holds the update back until it is closed.
	Start <-chan struct{}
	// Saved, if set, is called once the update has succeeded.
	Saved func()
}

// Commit hands the queued changes and the locks to the update task. It waits
// for the update and reports its failure, unless the plan makes it late.
func (u *Unit) Commit(plan UpdatePlan) error {
	work, system := u.work, u.system
	u.work = &owner{}
	update := func() error {
		defer system.unlock(work)
		if plan.Fail {
			return errors.New("the update was terminated")
		}
		err := system.DB.Apply(work.changes)
		if err == nil && plan.Saved != nil {
			plan.Saved()
		}
		return err
	}
	if plan.Delay == 0 && plan.Start == nil {
		return update()
	}
	go func() {
		if plan.Start != nil {
			select {
			case <-plan.Start:
			case <-system.Stopped():
				return
			}
		}
		if system.Sleep(plan.Delay) {
			_ = update() // no caller waits for the result
		}
	}()
	return nil
}

// Sleep waits, and reports false if the system stops first.
func (s *System) Sleep(duration time.Duration) bool {
	if duration <= 0 {
		return s.running.Err() == nil
	}
	select {
	case <-time.After(duration):
		return true
	case <-s.Stopped():
		return false
	}
}
