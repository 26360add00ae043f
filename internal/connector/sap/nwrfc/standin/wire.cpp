// As much HTTP and XML as the simulator speaks.
#include "standin.hpp"

#include <arpa/inet.h>
#include <cerrno>
#include <cstring>
#include <sys/socket.h>
#include <unistd.h>

namespace {

const size_t none = std::string::npos;

const Failure cutOff{RFC_COMMUNICATION_FAILURE, "connection closed without message"};

class Socket {
public:
	Socket() : descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {}
	~Socket() { close(descriptor); }

	std::string exchange(int port, std::string_view request) const {
		sockaddr_in address{};
		address.sin_family = AF_INET;
		address.sin_port = htons(port);
		address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		patiently([&] { return connect(descriptor, reinterpret_cast<sockaddr *>(&address), sizeof address); });
		while (!request.empty()) {
			request.remove_prefix(patiently([&] { return send(descriptor, request.data(), request.size(), MSG_NOSIGNAL); }));
		}
		std::string answer;
		char buffer[1 << 14];
		while (size_t count = patiently([&] { return recv(descriptor, buffer, sizeof buffer, 0); })) {
			answer.append(buffer, count);
		}
		return answer;
	}

private:
	// The Go runtime sends its threads signals.
	template <typename Call> static size_t patiently(Call call) {
		for (;;) {
			if (ssize_t result = call(); result >= 0) {
				return result;
			} else if (errno != EINTR) {
				throw Failure{RFC_COMMUNICATION_FAILURE, std::string("partner not reached\nERRNO TEXT  ") + strerror(errno)};
			}
		}
	}

	int descriptor;
};

// takeUntil removes and returns what comes before a mark, and removes the mark.
std::string_view takeUntil(std::string_view &rest, std::string_view mark) {
	size_t end = rest.find(mark);
	if (end == none) {
		throw cutOff;
	}
	std::string_view taken = rest.substr(0, end);
	rest.remove_prefix(end + mark.size());
	return taken;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
	for (size_t at = 0; (at = text.find(from, at)) != none; at += to.size()) {
		text.replace(at, from.size(), to);
	}
	return text;
}

// The simulator writes numeric references only, and those only for ASCII.
std::string unescaped(std::string_view text) {
	std::string plain;
	while (text.find("&#") != none) {
		plain += takeUntil(text, "&#");
		plain += static_cast<char>(std::stoi(std::string(takeUntil(text, ";"))));
	}
	return plain += text;
}

Element parseElement(std::string_view tag, std::string_view &rest) {
	tag = tag.substr(0, tag.find(' '));
	Element parsed{replaced(std::string(tag.substr(tag.find(':') + 1)), "_-", "/"), "", {}};
	for (;;) {
		parsed.text += unescaped(takeUntil(rest, "<"));
		if (tag = takeUntil(rest, ">"); tag.front() == '/') {
			return parsed;
		}
		parsed.children.push_back(parseElement(tag, rest));
	}
}

} // namespace

Response post(int port, const std::string &target, const std::string &headers, const std::string &body) {
	// HTTP/1.0 keeps the answer from coming in chunks.
	std::string answer = Socket().exchange(port,
		"POST " + target + " HTTP/1.0\r\nContent-Type: text/xml; charset=utf-8\r\nContent-Length: " +
		std::to_string(body.size()) + "\r\n" + headers + "\r\n" + body);
	std::string_view rest = answer;
	takeUntil(rest, " ");
	Response response{std::stoi(std::string(takeUntil(rest, "\r\n"))), {}, ""};
	for (std::string_view line; !(line = takeUntil(rest, "\r\n")).empty();) {
		if (takeUntil(line, ": ") == "Set-Cookie") {
			std::string name(takeUntil(line, "="));
			response.cookies[name] = line.substr(0, line.find(';'));
		}
	}
	response.body = rest;
	return response;
}

const Element &Element::operator[](std::string_view child) const {
	static const Element absent{};
	auto found = std::find_if(children.begin(), children.end(), [&](const Element &e) { return e.name == child; });
	return found == children.end() ? absent : *found;
}

Element parseXML(std::string_view document) {
	takeUntil(document, "?><");
	std::string_view root = takeUntil(document, ">");
	return parseElement(root, document);
}

std::string escapeXML(std::string_view text) {
	std::string escaped;
	for (unsigned char c : text) {
		if (c < ' ' || c == '&' || c == '<' || c == '>') {
			escaped += "&#" + std::to_string(c) + ";";
		} else {
			escaped += c;
		}
	}
	return escaped;
}

std::string element(std::string name, const std::string &content) {
	name = replaced(name, "/", "_-");
	return "<" + name + ">" + content + "</" + name + ">";
}
