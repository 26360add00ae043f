package system

import (
	"regexp"

	"github.com/sapmigrate/sapmigrate/spec"
)

var sapSystemID = regexp.MustCompile(`^\w{1,8}$`)

// IsSAPClient tells the identity that an SAP system has reported from one that is made of a folder or an address.
// It goes by the form, because the records of format 1 say no more.
func IsSAPClient(identity spec.Identity) bool { return sapSystemID.MatchString(identity.SystemID) }
