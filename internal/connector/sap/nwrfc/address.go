//go:build nwrfc

package nwrfc

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sap/gorfc/gorfc"

	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
)

var (
	clientNumber   = regexp.MustCompile(`^\d{3}$`)
	credential     = regexp.MustCompile(`^(alias_)?user$|passw|^mysapsso2$`)
	routerPassword = regexp.MustCompile(`(?i)/[PW]/`)
)

// address holds the library's connection parameters, by their names in lower case.
type address gorfc.ConnectionParameters

// parseAddress quotes no value in its errors, since one may be a password.
func parseAddress(location *url.URL) (address, error) {
	query, err := url.ParseQuery(location.RawQuery)
	switch {
	case err != nil || location.Fragment != "":
		return nil, errors.New("has parameters that cannot be read. Write %, ;, # and + in a value as %25, %3B, %23 and %2B")
	case location.User != nil:
		return nil, errors.New("holds a user or password. Put those in the system's _USER and _PASSWORD variables")
	case location.Port() != "" || location.Opaque != "" || strings.Trim(location.Path, "/") != "":
		return nil, errors.New("takes no port or path. The system number gives the port, as in rfc://host?sysnr=00&client=100")
	}
	if host := location.Hostname(); host != "" {
		query.Add("ashost", host)
	}
	a := address{}
	for name, values := range query {
		name = strings.ToLower(name)
		_, repeated := a[name]
		switch {
		case repeated || len(values) > 1:
			return nil, fmt.Errorf("gives %q twice", name)
		case credential.MatchString(name):
			return nil, fmt.Errorf("holds a user or password in %q. Use the system's variables, or an entry of sapnwrfc.ini", name)
		case !isPassable(name) || !isPassable(values[0]):
			return nil, fmt.Errorf("holds something other than text in %q", name)
		}
		a[name] = values[0]
	}
	return a, a.check()
}

func (a address) check() error {
	switch {
	case !clientNumber.MatchString(a["client"]):
		return errors.New("needs a three-digit client, also with dest, as in rfc://host?sysnr=00&client=100")
	case a["ashost"] != "" && a["mshost"] != "":
		return errors.New("names an application server and a message server. For a message server, write rfc://?mshost=host&sysid=PRD&group=PUBLIC&client=100")
	case a["ashost"]+a["mshost"]+a["wshost"]+a["gwhost"]+a["dest"] == "":
		return errors.New("needs a host, or mshost or dest, as in rfc://host?sysnr=00&client=100 or rfc://?dest=PRD&client=100")
	case routerPassword.MatchString(a["saprouter"] + a["ashost"] + a["mshost"]):
		return errors.New("holds a SAProuter's password. Put the route in an entry of sapnwrfc.ini, and name that with dest")
	}
	return nil
}

// with adds a logon to the address.
func (a address) with(logon sessions.Logon) (gorfc.ConnectionParameters, error) {
	needsNoPassword := a["dest"] != "" || a["snc_partnername"] != ""
	switch {
	case logon.Token != "":
		return nil, errors.New("native RFC takes no bearer token")
	case !needsNoPassword && (logon.User == "" || logon.Password == ""):
		return nil, errors.New("a user and a password are needed, unless the URL has snc_partnername or dest")
	case !isPassable(logon.User) || !isPassable(logon.Password):
		return nil, errors.New("the user or the password is not UTF-8 text")
	}
	parameters := gorfc.ConnectionParameters(maps.Clone(a))
	if logon.User != "" {
		parameters["user"] = logon.User
	}
	if logon.Password != "" {
		parameters["passwd"] = logon.Password
	}
	return parameters, nil
}

// isPassable reports whether gorfc can pass a connection parameter on. It would
// cut one at a NUL, and either lose the error over bad UTF-8 or quote the value in it.
func isPassable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }
