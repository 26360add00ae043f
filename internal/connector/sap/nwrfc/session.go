//go:build nwrfc

package nwrfc

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sap/gorfc/gorfc"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

const closeTimeout = 5 * time.Second

// session uses only gorfc's Call and Close. Ping and GetFunctionDescription would
// reopen a closed connection, on which a commit succeeds and saves nothing.
type session struct {
	connector *connector
	// connection is nil once the session has ended.
	connection *gorfc.Connection
}

func (s *session) Call(ctx context.Context, function *sap.Function, in sap.Params) (sap.Params, error) {
	out, err := s.call(ctx, function, in)
	if err != nil && !errors.As(err, new(*sap.Exception)) {
		// The unit of work lacks this call, so no commit may follow.
		s.Close()
	}
	return out, err
}

func (s *session) call(ctx context.Context, function *sap.Function, in sap.Params) (sap.Params, error) {
	if err := function.Check(in); err != nil {
		return sap.Params{}, fault.Permanentf("%s: %w", function.Name, err)
	}
	described, err := s.connector.dictionary.complete(ctx, s, function)
	if err != nil {
		return sap.Params{}, err
	}
	return s.invoke(ctx, described, in)
}

// invoke trusts the function's description.
func (s *session) invoke(ctx context.Context, function *sap.Function, in sap.Params) (sap.Params, error) {
	connection := s.connection
	if connection == nil {
		return sap.Params{}, fmt.Errorf("the session had ended before %s", function.Name)
	}
	arguments, err := encodeCall(function, in)
	if err != nil {
		return sap.Params{}, fault.Permanentf("%s: %w", function.Name, err)
	}
	var results map[string]any
	err = s.connector.runCall(ctx, func() (err error) {
		results, err = connection.Call(function.Name, arguments)
		return err
	}, func() { closeConnection(connection) })
	if err != nil {
		if !isException(err) {
			s.connection = nil
		}
		return sap.Params{}, callError(function, err)
	}
	out, err := decodeAnswer(function, in, results)
	if err != nil {
		return sap.Params{}, unreadable(function, err)
	}
	return out, nil
}

func (s *session) Close() {
	connection := s.connection
	s.connection = nil
	if connection == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	// If this fails, SAP ends the session when it notices that the socket is gone.
	_ = s.connector.runCall(ctx, connection.Close, func() { closeConnection(connection) })
}
