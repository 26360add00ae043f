// What the parts of the stand-in share. It forwards each call to the simulator's
// SOAP service, and is as silent about a value that it cuts as SAP's library is.
#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "sapnwrfc.h"

// Text is ABAP's text: lengths count UTF-16 units.
using Text = std::u16string;

// Failure is thrown inside, and reaches the caller as RFC_ERROR_INFO.
struct Failure {
	RFC_RC code;
	std::string message;
	std::string key = "";
};

Text widen(std::string_view utf8);
std::string narrow(std::u16string_view text);
std::string toBase64(std::string_view bytes);
std::string fromBase64(std::string_view text);
RFC_RC report(RFC_ERROR_INFO *info, const Failure &failure);

template <size_t size> void copyTo(SAP_UC (&buffer)[size], const Text &text) {
	buffer[text.copy(buffer, size - 1)] = 0;
}

// guarded runs the body of an exported function.
template <typename Body> RFC_RC guarded(RFC_ERROR_INFO *info, Body body) {
	try {
		body();
	} catch (const Failure &failure) {
		return report(info, failure);
	}
	if (info) {
		info->code = RFC_OK;
	}
	return RFC_OK;
}

struct Element {
	std::string name, text;
	std::vector<Element> children;

	// Returns the first child of that name, or an empty element.
	const Element &operator[](std::string_view child) const;
};

Element parseXML(std::string_view document);
std::string escapeXML(std::string_view text);
std::string element(std::string name, const std::string &content);

struct Response {
	int status;
	std::map<std::string, std::string> cookies;
	std::string body;
};

// post sends one request to a port on loopback.
Response post(int port, const std::string &target, const std::string &headers, const std::string &body);

// Member is a field of a structure or a parameter of a function.
struct Member {
	Text name;
	RFCTYPE type = RFCTYPE_CHAR;
	// length counts characters for text, and bytes otherwise.
	unsigned length = 0, decimals = 0;
	StandInLayout *layout = nullptr;
	RFC_DIRECTION direction = RFC_IMPORT;
	bool optional = false;
};

struct StandInLayout {
	Text name;
	std::vector<Member> members;

	size_t indexOf(std::u16string_view member) const;
};

struct Value {
	// text is padded where the type has a fixed length. Numbers are decimal text.
	Text text;
	std::string bytes;
	std::unique_ptr<StandInContainer> nested;
	// An optional import travels only once it has been touched.
	bool touched = false;
};

// StandInContainer is a function or a structure, with values, or a table, with rows.
struct StandInContainer {
	StandInContainer(const StandInLayout *layout, bool isTable);
	StandInContainer &appendRow();

	const StandInLayout *layout;
	std::vector<Value> values;
	std::vector<std::unique_ptr<StandInContainer>> rows;
	size_t cursor = 0;
};

// store pads or cuts a value to its member's length.
void store(const Member &member, Value &value, Text text);
void storeBytes(const Member &member, Value &value, std::string bytes);

// Repository keeps what has been read from a system's dictionary, and never reads it again.
struct Repository {
	std::mutex mutex;
	std::map<Text, std::unique_ptr<StandInLayout>> functions, types;
};

// StandInConnection is one session of the simulator.
struct StandInConnection {
	// call returns a function's response. Any failure but an exception closes the connection.
	Element call(const std::string &function, const std::string &parameters);
	void close();

	int port = 0;
	std::string logon, user, client, systemID;
	std::map<std::string, std::string> cookies;
	std::shared_ptr<Repository> repository;
	bool open = true;
	std::atomic<bool> busy = false;
};

// InUse holds an open connection for one exported function.
class InUse {
public:
	explicit InUse(RFC_CONNECTION_HANDLE handle);
	~InUse() { connection.busy = false; }

	StandInConnection &connection;
};
