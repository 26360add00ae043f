// Package nwrfc connects to SAP by native RFC, through gorfc and SAP's NW RFC
// library. The library cannot be redistributed, so only a build with the tag
// nwrfc has the connector.
//
// gorfc drops, cuts or panics on what it cannot convert, so nothing reaches it
// that has not been checked against the dictionary. docs/reference/native-rfc.md lists
// its faults and the guard against each.
package nwrfc
