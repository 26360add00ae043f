package spec

// Person is someone whom a login has verified. Issuer and Subject tell people apart, since names and addresses can change.
type Person struct {
	Name    string `json:"name"`
	Email   string `json:"email,omitempty"`
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
}

// Same reports whether both are one person.
func (p Person) Same(other Person) bool {
	return p.Issuer == other.Issuer && p.Subject == other.Subject
}

// String gives the name with the address, since two people can have one name.
func (p Person) String() string {
	if p.Email == "" || p.Email == p.Name {
		return p.Name
	}
	return p.Name + " <" + p.Email + ">"
}

// Policy says who must approve a plan for one target.
type Policy struct {
	// Approvals is how many different people must approve, each after a login. Zero means that there is no policy.
	Approvals int `json:"approvals"`
	// Approvers limits them to these groups and e-mail addresses. If it is empty, anyone who can log in may approve.
	Approvers []string `json:"approvers,omitempty"`
}
