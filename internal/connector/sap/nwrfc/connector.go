//go:build nwrfc

package nwrfc

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"sync/atomic"

	"github.com/sap/gorfc/gorfc"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

// maxAbandoned bounds the threads, and the sessions in SAP, that a silent system can tie up.
const maxAbandoned = 64

type connector struct {
	address    address
	dictionary *dictionary
	// abandoned counts the calls that were given up and are still inside the library.
	abandoned atomic.Int32
}

// NewConnector takes a URL such as rfc://host?sysnr=00&client=100. Each of its
// parameters goes to SAP's library. An error's text continues "the URL …".
func NewConnector(location *url.URL) (sap.Connector, error) {
	// Elsewhere, the guard against strings that gorfc cuts short cannot be linked.
	if runtime.GOOS != "linux" {
		return nil, errors.New("is rfc://, which sapmigrate supports on Linux only")
	}
	address, err := parseAddress(location)
	if err != nil {
		return nil, err
	}
	return &connector{address: address, dictionary: newDictionary(address["client"])}, nil
}

func (c *connector) Client() string { return c.address["client"] }

func (c *connector) Connect(ctx context.Context, logon sessions.Logon) (sap.Session, error) {
	parameters, err := c.address.with(logon)
	if err != nil {
		return nil, fault.Permanent(err)
	}
	if count := c.abandoned.Load(); count >= maxAbandoned {
		return nil, fmt.Errorf("%d calls that were given up are still waiting for SAP, so no further session is opened", count)
	}
	var (
		connection *gorfc.Connection
		attributes gorfc.ConnectionAttributes
	)
	err = c.runCall(ctx, func() (err error) {
		if connection, err = gorfc.ConnectionFromParams(parameters); err == nil {
			attributes, err = connection.GetConnectionAttributes()
		}
		return err
	}, func() { closeConnection(connection) })
	if err != nil {
		return nil, logonError(err)
	}
	// gorfc would strip trailing NULs as well as blanks.
	s := &session{connector: c, connection: connection.RStrip(false)}
	if err := c.checkClient(attributes); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// checkClient guards the ledger, which is keyed by Client.
func (c *connector) checkClient(attributes gorfc.ConnectionAttributes) error {
	if actual := attributes["client"]; actual != c.Client() {
		return fault.Permanentf("the URL names client %s, but the logon went to client %q. Check sapnwrfc.ini", c.Client(), actual)
	}
	return nil
}

// runCall runs a call into gorfc, which cannot be cancelled, and waits for it while
// ctx lasts. Unless it ends in that time with success or a declared exception, discard
// runs, but never before the call has returned: the library allows a connection one thread.
func (c *connector) runCall(ctx context.Context, call func() error, discard func()) error {
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err = ctx.Err(); err == nil {
			err = recovered(call)
		}
		if err != nil && !isException(err) {
			discard()
		}
	}()
	select {
	case <-done:
		return err
	case <-ctx.Done():
		c.abandoned.Add(1)
		go func() {
			defer c.abandoned.Add(-1)
			<-done
			discard()
		}()
		return ctx.Err()
	}
}

func recovered(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("gorfc panicked: %v", cause)
		}
	}()
	return call()
}

// closeConnection may be repeated. gorfc's finalizer would leave the session, and its locks, in SAP.
func closeConnection(connection *gorfc.Connection) {
	if connection != nil {
		_ = connection.Close() // it fails if the library has closed the connection already
	}
}
