//go:build nwrfc

package nwrfc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/spec"
)

// dictionary knows the interfaces as SAP's library knows them: read whole at a
// function's first call, and never again. It cannot ask the library, because
// gorfc's GetFunctionDescription gives a type's name, of up to 62 bytes, a buffer of 41.
type dictionary struct {
	// functions maps a name to its *sap.Function.
	functions sync.Map

	// turn is held by the session that reads, and guards the fields below.
	turn            chan struct{}
	system          *sap.System
	borrowedSession borrowedSession
}

func newDictionary(client string) *dictionary {
	d := &dictionary{turn: make(chan struct{}, 1), borrowedSession: borrowedSession{client: client}}
	d.system = sap.NewSystem(sap.NewPool("behind the URL", &d.borrowedSession, func() (sessions.Logon, error) { return sessions.Logon{}, nil }, 1))
	return d
}

// complete returns the function with the fields of every parameter that the dictionary describes.
func (d *dictionary) complete(ctx context.Context, s *session, function *sap.Function) (*sap.Function, error) {
	if len(function.Params) == 0 {
		return function, nil
	}
	known, err := d.lookUp(ctx, s, function.Name)
	if err != nil {
		return nil, err
	}
	completed := *known
	completed.Params = slices.Clone(function.Params)
	for i, param := range function.Params {
		first := known.Param(param.Name)
		if first == nil || first.Shape != param.Shape || (param.IsInput() && contradict(first.Fields, param.Fields)) {
			return nil, fault.Permanentf("parameter %s of %s is not as it was at this process's first call, "+
				"and SAP's library keeps the old description. Restart the worker", param.Name, function.Name)
		}
		completed.Params[i] = *first
		if param.Fields != nil {
			completed.Params[i].Fields = param.Fields
		}
	}
	return &completed, nil
}

// contradict reports whether a field is now missing from the first description, or is stored in another way.
func contradict(first, now []spec.Field) bool {
	alike := func(a, b spec.Field) bool {
		return a.Name == b.Name && a.Type == b.Type && a.Length == b.Length && a.Decimals == b.Decimals
	}
	return first != nil && now != nil && !slices.EqualFunc(first, now, alike)
}

func (d *dictionary) lookUp(ctx context.Context, s *session, name string) (*sap.Function, error) {
	if function, known := d.functions.Load(name); known {
		return function.(*sap.Function), nil
	}
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	d.borrowedSession.session, d.borrowedSession.failure = s, nil
	function, err := d.read(ctx, name)
	if err != nil {
		return nil, undescribed(name, err)
	}
	first, _ := d.functions.LoadOrStore(name, function)
	return first.(*sap.Function), nil
}

func (d *dictionary) read(ctx context.Context, name string) (*sap.Function, error) {
	function, err := d.system.Function(ctx, name, func(sap.Param) bool { return false })
	if err != nil {
		return nil, d.borrowedSession.cause(err)
	}
	for i, param := range function.Params {
		described, err := d.system.Function(ctx, name, func(p sap.Param) bool { return p.Name == param.Name })
		if err == nil {
			function.Params[i] = described.Params[i]
		} else if d.borrowedSession.failure != nil || !fault.IsPermanent(err) {
			// Otherwise its type is not in the dictionary, which matters only if it is sent.
			return nil, d.borrowedSession.cause(err)
		}
	}
	return function, nil
}

// borrowedSession offers a caller's session as a connector, so that a sap.System can read the dictionary over it.
type borrowedSession struct {
	client  string
	session *session
	// failure is kept from the pool, which would act on it for all sessions that are borrowed later.
	failure error
}

var errSessionFailed = errors.New("the session has failed")

func (l *borrowedSession) Connect(context.Context, sessions.Logon) (sap.Session, error) {
	return l, nil
}
func (l *borrowedSession) Client() string { return l.client }
func (l *borrowedSession) Close()         {}

// Call serves the dictionary's two functions, whose inputs are all text.
func (l *borrowedSession) Call(ctx context.Context, function *sap.Function, in sap.Params) (sap.Params, error) {
	if l.failure != nil {
		return sap.Params{}, errSessionFailed
	}
	out, err := l.session.invoke(ctx, function, in)
	if err != nil && !errors.As(err, new(*sap.Exception)) {
		l.failure, err = err, errSessionFailed
	}
	return out, err
}

func (l *borrowedSession) cause(err error) error {
	if l.failure != nil {
		return l.failure
	}
	if errors.As(err, new(*sap.NotFoundError)) {
		return fault.Permanent(errors.New("the system has no such function"))
	}
	return err
}

// undescribed keeps a failure of the dictionary from being mistaken for the function's rejection of an object.
func undescribed(function string, err error) error {
	switch {
	case errors.As(err, new(*sap.Exception)):
		err = fault.Permanent(errors.New(err.Error()))
	case errors.As(err, new(*sap.Dump)):
		err = errors.New(err.Error())
	}
	return fmt.Errorf("the interface of %s cannot be read: %w", function, err)
}
