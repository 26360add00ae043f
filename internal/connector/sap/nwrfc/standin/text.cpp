// Encodings, error reports and the names of constants.
#include "standin.hpp"

namespace {

const std::string_view base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const Failure notUnicode{RFC_CODEPAGE_CONVERSION_FAILURE, "The text is not valid Unicode"};

bool isSurrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

template <typename String, typename Unit> void deliver(const String &text, Unit *buffer, unsigned *capacity, unsigned *written) {
	if (text.size() >= *capacity) {
		*capacity = text.size() + 1;
		throw Failure{RFC_BUFFER_TOO_SMALL, "The buffer is too small"};
	}
	*std::copy(text.begin(), text.end(), buffer) = 0;
	*written = text.size();
}

} // namespace

Text widen(std::string_view utf8) {
	Text text;
	text.reserve(utf8.size());
	for (size_t i = 0; i < utf8.size();) {
		char32_t code = static_cast<unsigned char>(utf8[i++]);
		if (code >= 0x80) {
			int following = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
			if (code < 0xC2 || code > 0xF4) {
				throw notUnicode;
			}
			for (code &= 0x3F >> following; following > 0; following--) {
				if (i == utf8.size() || (utf8[i] & 0xC0) != 0x80) {
					throw notUnicode;
				}
				code = code << 6 | (utf8[i++] & 0x3F);
			}
		}
		if (isSurrogate(code)) {
			throw notUnicode;
		}
		if (code > 0xFFFF) {
			text += static_cast<char16_t>(0xD800 + ((code - 0x10000) >> 10));
			code = 0xDC00 + (code & 0x3FF);
		}
		text += static_cast<char16_t>(code);
	}
	return text;
}

std::string narrow(std::u16string_view text) {
	std::string utf8;
	utf8.reserve(text.size());
	for (size_t i = 0; i < text.size();) {
		char32_t code = text[i++];
		if (isSurrogate(code)) {
			if (code >= 0xDC00 || i == text.size() || (text[i] & 0xFC00) != 0xDC00) {
				throw notUnicode;
			}
			code = 0x10000 + ((code & 0x3FF) << 10 | (text[i++] & 0x3FF));
		}
		int following = code > 0xFFFF ? 3 : code > 0x7FF ? 2 : code > 0x7F ? 1 : 0;
		utf8 += static_cast<char>(following == 0 ? code : 0xFF80 >> following | code >> 6 * following);
		while (following-- > 0) {
			utf8 += static_cast<char>(0x80 | (code >> 6 * following & 0x3F));
		}
	}
	return utf8;
}

std::string toBase64(std::string_view bytes) {
	std::string text;
	unsigned bits = 0, count = 0;
	for (unsigned char byte : bytes) {
		bits = bits << 8 | byte;
		for (count += 8; count >= 6;) {
			count -= 6;
			text += base64Digits[bits >> count & 63];
		}
	}
	if (count > 0) {
		text += base64Digits[bits << (6 - count) & 63];
	}
	return text.append((4 - text.size() % 4) % 4, '=');
}

std::string fromBase64(std::string_view text) {
	std::string bytes;
	unsigned bits = 0, count = 0;
	for (char digit : text.substr(0, text.find('='))) {
		bits = bits << 6 | base64Digits.find(digit);
		if ((count += 6) >= 8) {
			count -= 8;
			bytes += static_cast<char>(bits >> count);
		}
	}
	return bytes;
}

RFC_RC report(RFC_ERROR_INFO *info, const Failure &failure) {
	if (info) {
		*info = {};
		info->code = failure.code;
		copyTo(info->message, widen(failure.message));
		copyTo(info->key, failure.key.empty() ? RfcGetRcAsString(failure.code) : widen(failure.key));
	}
	return failure.code;
}

void *StandInAllocate(unsigned units) { return malloc(units * sizeof(SAP_UC)); }

unsigned StandInLength(const SAP_UC *text) { return std::char_traits<SAP_UC>::length(text); }

RFC_RC RfcUTF8ToSAPUC(const RFC_BYTE *utf8, unsigned length, SAP_UC *buffer, unsigned *capacity, unsigned *written, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { deliver(widen({reinterpret_cast<const char *>(utf8), length}), buffer, capacity, written); });
}

RFC_RC RfcSAPUCToUTF8(const SAP_UC *text, unsigned length, RFC_BYTE *buffer, unsigned *capacity, unsigned *written, RFC_ERROR_INFO *info) {
	return guarded(info, [&] { deliver(narrow({text, length}), buffer, capacity, written); });
}

#define NAMED(constant) case constant: return u"" #constant

const SAP_UC *RfcGetRcAsString(RFC_RC code) {
	switch (code) {
		NAMED(RFC_OK); NAMED(RFC_ABAP_EXCEPTION); NAMED(RFC_ABAP_RUNTIME_FAILURE); NAMED(RFC_CODEPAGE_CONVERSION_FAILURE);
		NAMED(RFC_COMMUNICATION_FAILURE); NAMED(RFC_CONVERSION_FAILURE); NAMED(RFC_INVALID_HANDLE);
		NAMED(RFC_INVALID_PARAMETER); NAMED(RFC_LOGON_FAILURE); NAMED(RFC_TABLE_MOVE_EOF); NAMED(RFC_BUFFER_TOO_SMALL);
	}
	return u"";
}

const SAP_UC *RfcGetTypeAsString(RFCTYPE type) {
	switch (type) {
		NAMED(RFCTYPE_BCD); NAMED(RFCTYPE_BYTE); NAMED(RFCTYPE_CHAR); NAMED(RFCTYPE_DATE); NAMED(RFCTYPE_DECF16);
		NAMED(RFCTYPE_DECF34); NAMED(RFCTYPE_FLOAT); NAMED(RFCTYPE_INT); NAMED(RFCTYPE_INT1); NAMED(RFCTYPE_INT2);
		NAMED(RFCTYPE_INT8); NAMED(RFCTYPE_NUM); NAMED(RFCTYPE_STRING); NAMED(RFCTYPE_STRUCTURE); NAMED(RFCTYPE_TABLE);
		NAMED(RFCTYPE_TIME); NAMED(RFCTYPE_UTCLONG); NAMED(RFCTYPE_XSTRING);
	}
	return u"";
}

const SAP_UC *RfcGetDirectionAsString(RFC_DIRECTION direction) {
	switch (direction) {
		NAMED(RFC_IMPORT); NAMED(RFC_EXPORT); NAMED(RFC_CHANGING); NAMED(RFC_TABLES);
	}
	return u"";
}

const SAP_UC *RfcGetVersion(unsigned *major, unsigned *minor, unsigned *patch) {
	*major = *minor = *patch = 0;
	return u"stand-in";
}
