package sim

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

const (
	bearerLifetime = time.Hour
	tokenFunction  = "POST token"
)

// security holds what logons have given out. ExpireTokens replaces it.
type security struct {
	// epoch starts the id of each security session, so that the sessions need no list.
	epoch string
	// secret makes a session's CSRF token.
	secret string
	// bearers holds the end of each bearer token.
	bearers map[string]time.Time
}

func newSecurity() security {
	return security{epoch: rand.Text(), secret: rand.Text(), bearers: map[string]time.Time{}}
}

// ExpireTokens ends all bearer tokens, CSRF tokens and security sessions.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.security = newSecurity()
}

// logOn checks a request's user, and returns the CSRF token of its security session. It answers a request that it refuses.
func (s *Server) logOn(w http.ResponseWriter, r *http.Request, takesBearer bool) (csrfToken string, isLoggedOn bool) {
	challenge, isKnown := "Basic", false
	if bearer, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); isBearer && takesBearer {
		challenge, isKnown = `Bearer error="invalid_token",`, s.isBearer(bearer) && inClient(r)
	} else {
		isKnown = s.isUser(r)
	}
	if !isKnown {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`%s realm="SAP NetWeaver Application Server [%s/%s]"`, challenge, s.system.ID, Client))
		writePage(w, http.StatusUnauthorized, "Logon failed")
		return "", false
	}
	s.mu.Lock()
	current := s.security
	s.mu.Unlock()
	// This cookie names a security session, which keeps no work.
	name := "SAP_SESSIONID_" + s.system.ID + "_" + Client
	cookie, err := r.Cookie(name)
	if err != nil || !strings.HasPrefix(cookie.Value, current.epoch) {
		cookie = &http.Cookie{Name: name, Value: current.epoch + rand.Text(), Path: "/", HttpOnly: true}
		http.SetCookie(w, cookie)
	}
	sum := sha256.Sum256([]byte(current.secret + cookie.Value))
	return base64.URLEncoding.EncodeToString(sum[:16]), true
}

// logonLanguage returns SAP's key for the request's sap-language. The default is English.
func (s *Server) logonLanguage(r *http.Request) string {
	if asked := strings.ToUpper(r.URL.Query().Get("sap-language")); asked != "" {
		for _, language := range s.system.DB.Rows("T002") {
			if asked == language.Get("LAISO") || asked == language.Get("SPRAS") {
				return language.Get("SPRAS")
			}
		}
	}
	return ddic.English
}

func inClient(r *http.Request) bool {
	return cmp.Or(r.URL.Query().Get("sap-client"), Client) == Client
}

// isUser checks a user and password, and counts wrong ones.
func (s *Server) isUser(r *http.Request) bool {
	user, password, given := r.BasicAuth()
	isRight := strings.EqualFold(user, User) && password == Password && inClient(r)
	if given && !isRight {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.failedLogons++
	}
	return isRight
}

func (s *Server) isBearer(token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Before(s.security.bearers[token])
}

// serveToken gives a bearer token for OAuth's client credentials.
func (s *Server) serveToken(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method != http.MethodPost:
		write(w, http.StatusMethodNotAllowed, "application/json", []byte(`{"error":"invalid_request"}`))
	case !s.isUser(r):
		write(w, http.StatusUnauthorized, "application/json", []byte(`{"error":"invalid_client"}`))
	case r.PostFormValue("grant_type") != "client_credentials":
		write(w, http.StatusBadRequest, "application/json", []byte(`{"error":"unsupported_grant_type"}`))
	default:
		token := rand.Text()
		s.mu.Lock()
		s.calls[tokenFunction]++
		s.security.bearers[token] = time.Now().Add(bearerLifetime)
		s.mu.Unlock()
		write(w, http.StatusOK, "application/json",
			fmt.Appendf(nil, `{"access_token":%q,"token_type":"Bearer","expires_in":%.0f}`, token, bearerLifetime.Seconds()))
	}
}
