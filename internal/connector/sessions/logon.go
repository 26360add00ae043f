// Package sessions is what all connectors to an SAP system share: the logon, the route
// over HTTP, and the pool that limits how many sessions and requests are open at once.
package sessions

import (
	"errors"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

// Logon is a user's credentials, or a bearer token. It is empty where the connection itself proves who calls.
type Logon struct{ User, Password, Token string }

func (l Logon) String() string {
	switch {
	case l.Token != "":
		return "the bearer token"
	case l.User != "":
		return "user " + l.User
	}
	return "the connection's certificate"
}

// ErrLogon is SAP's refusal of a user or password.
var ErrLogon = fault.Permanent(errors.New("the logon was refused"))
