package sap

// LockMessages returns the messages, as "CLASS NUMBER", which say that another user has locked an object.
func LockMessages() []string {
	return []string{"MC 601", "MC 602", "M3 020", "M3 021", "M3 022", "V1 042", "R1 086", "ME 006"}
}
