// A call's way to the simulator and back.
#include "standin.hpp"

namespace {

bool isBinary(const Member &member) { return member.type == RFCTYPE_BYTE || member.type == RFCTYPE_XSTRING; }

std::string encodeRecord(const StandInContainer &record);

std::string encode(const Member &member, const Value &value) {
	std::string content;
	if (member.type == RFCTYPE_TABLE) {
		for (const auto &row : value.nested->rows) {
			content += element("item", encodeRecord(*row));
		}
	} else if (member.type == RFCTYPE_STRUCTURE) {
		content = encodeRecord(*value.nested);
	} else {
		content = isBinary(member) ? toBase64(value.bytes) : escapeXML(narrow(value.text));
	}
	return element(narrow(member.name), content);
}

std::string encodeRecord(const StandInContainer &record) {
	std::string content;
	for (size_t i = 0; i < record.values.size(); i++) {
		content += encode(record.layout->members[i], record.values[i]);
	}
	return content;
}

// Every table travels, whether the caller has filled it or not.
bool travels(const Member &parameter, const Value &value) {
	return parameter.direction == RFC_TABLES || (parameter.direction != RFC_EXPORT && (value.touched || !parameter.optional));
}

// A date or time that is longer than its field has separators. Nonsense comes without.
Text withoutSeparators(const Member &member, Text text) {
	if ((member.type == RFCTYPE_DATE || member.type == RFCTYPE_TIME) && text.size() > member.length) {
		text.erase(std::remove(text.begin(), text.end(), member.type == RFCTYPE_DATE ? u'-' : u':'), text.end());
	}
	return text;
}

void decodeRecord(const Element &source, StandInContainer &record) {
	for (size_t i = 0; i < record.values.size(); i++) {
		const Member &member = record.layout->members[i];
		const Element &child = source[narrow(member.name)];
		Value &value = record.values[i];
		if (child.name.empty()) {
			continue;
		}
		if (member.type == RFCTYPE_TABLE) {
			value.nested->rows.clear();
			for (const Element &row : child.children) {
				decodeRecord(row, value.nested->appendRow());
			}
		} else if (member.type == RFCTYPE_STRUCTURE) {
			decodeRecord(child, *value.nested);
		} else if (isBinary(member)) {
			storeBytes(member, value, fromBase64(child.text));
		} else {
			store(member, value, withoutSeparators(member, widen(child.text)));
		}
	}
}

} // namespace

RFC_RC RfcInvoke(RFC_CONNECTION_HANDLE handle, RFC_FUNCTION_HANDLE function, RFC_ERROR_INFO *info) {
	return guarded(info, [&] {
		InUse use(handle);
		std::string parameters;
		for (size_t i = 0; i < function->values.size(); i++) {
			if (const Member &parameter = function->layout->members[i]; travels(parameter, function->values[i])) {
				parameters += encode(parameter, function->values[i]);
			}
		}
		decodeRecord(use.connection.call(narrow(function->layout->name), parameters), *function);
	});
}
