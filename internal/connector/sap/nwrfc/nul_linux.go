//go:build nwrfc

package nwrfc

// gorfc ends a STRING at its first NUL and does not say so. The linker therefore
// puts this function between gorfc and the library, and unmask undoes its work.

/*
#cgo LDFLAGS: -Wl,--wrap=RfcGetString

#include <stdint.h>

int __real_RfcGetString(void *, const uint16_t *, uint16_t *, unsigned, unsigned *, void *);

int __wrap_RfcGetString(void *container, const uint16_t *name, uint16_t *text, unsigned capacity, unsigned *length, void *error) {
	int code = __real_RfcGetString(container, name, text, capacity, length, error);
	for (unsigned i = 0; code == 0 && i < *length && i + 1 < capacity; i++) {
		if (text[i] == 0) {
			text[i] = 0xFDD0; // maskedNUL
		} else if (text[i] == 0xFDD0) {
			text[i] = 0xFDD1; // maskedMask
		}
	}
	return code;
}
*/
import "C"
