package odata

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

// tokens gets bearer tokens by client credentials, and tells a token that has expired from a logon that is wrong.
type tokens struct {
	// url is empty where the logon goes to the service as it is.
	url string

	mu      sync.Mutex
	current *oauth2.Token
	// worked is the last token that the service has accepted.
	worked string
}

// authorize returns what to log on with.
func (t *tokens) authorize(ctx context.Context, client *http.Client, logon sessions.Logon) (sessions.Logon, error) {
	if t.url == "" {
		return logon, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.current.Valid() {
		// With a fixed style, a wrong secret is tried once and not twice.
		config := clientcredentials.Config{ClientID: logon.User, ClientSecret: logon.Password, TokenURL: t.url, AuthStyle: oauth2.AuthStyleInHeader}
		issued, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: client.Transport, CheckRedirect: client.CheckRedirect}))
		if err != nil {
			return logon, tokenError(err)
		}
		t.current = issued
	}
	return sessions.Logon{Token: t.current.AccessToken}, nil
}

// tokenError leaves out the answer's body and the URL, either of which may hold a secret.
func tokenError(err error) error {
	if unreached, found := errors.AsType[*url.Error](err); found {
		return sessions.NoAnswer("the host of _OAUTH_TOKEN_URL", "the request for a token", unreached.Err)
	}
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return errors.New("the answer of _OAUTH_TOKEN_URL holds no token. Check that variable")
	}
	status := refusal.Response.StatusCode
	err = fmt.Errorf("the request for a token at _OAUTH_TOKEN_URL got HTTP %d %s %.100s", status, http.StatusText(status), refusal.ErrorCode)
	switch {
	case status == http.StatusUnauthorized || refusal.ErrorCode == "invalid_client":
		return sessions.ErrLogon
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return busyError{err, refusal.Response.Header.Get("Retry-After")}
	}
	return fault.Permanent(err)
}

func (t *tokens) accepted(logon sessions.Logon) {
	if logon.Token != "" {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.worked = logon.Token
	}
}

// refused explains a 401. A token locks no user, so it is safe to wait for a new one.
func (t *tokens) refused(logon sessions.Logon) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.url != "":
		if t.current != nil && t.current.AccessToken == logon.Token {
			t.current = nil
		}
		return busyError{errors.New("the service has refused the token from _OAUTH_TOKEN_URL. If it also refuses new ones, check the client's scopes"), "0"}
	case logon.Token != "" && logon.Token == t.worked:
		return busyError{error: errors.New("the bearer token has expired. Put a new one into the system's _TOKEN_FILE")}
	}
	return sessions.ErrLogon
}
