// Package xmlscan reads the XML that ABAP writes, several times as fast as encoding/xml, against which it is fuzzed.
package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

const (
	// maxToken bounds one value or tag, and with it the memory that a damaged file can take.
	maxToken = 64 << 20
	maxDepth = 32
)

var (
	declaration = regexp.MustCompile(`^xml[ \t\r\n]+version=(?:"1\.0"|'1\.0')(?:[ \t\r\n]+encoding=(?:"([\w.-]+)"|'([\w.-]+)'))?` +
		`(?:[ \t\r\n]+standalone=(?:"yes"|"no"|'yes'|'no'))?[ \t\r\n]*$`)
	attribute = regexp.MustCompile(`^[ \t\r\n]+([A-Za-z_][\w.-]*)(?::[A-Za-z_][\w.-]*)?[ \t\r\n]*=[ \t\r\n]*("[^<"]*"|'[^<']*')`)
	// ABAP declares UTF-16 for a string, whatever the file is then saved as. The bytes are checked as UTF-8 all the same.
	encodings = []string{"", "utf-8", "utf-16", "utf-16le", "utf-16be", "us-ascii"}
)

// Scanner reads UTF-8 XML a tag at a time without allocating. It takes only well-formed
// XML, and of that neither a DOCTYPE, nor names beyond ASCII, nor ">" in an attribute.
type Scanner struct {
	// Controls allows references to the control characters that XML forbids and SAP's text can hold.
	Controls bool

	// Text is what stood between the last two tags, and Name the last tag's without a prefix. Both hold until Next.
	Text, Name []byte
	// Closing is set for an end tag, and Attributed for a start tag with attributes that are no namespaces.
	Closing, Attributed bool

	source io.Reader
	// buffer[at:] is unread, and passed counts the bytes before the buffer.
	buffer []byte
	at     int
	passed int64
	// open holds the names of the open elements end to end, and starts where each begins.
	open   []byte
	starts []int
	// empty says that the last tag was <name/>, whose end comes next.
	empty, rooted bool
}

// New returns a scanner whose buffer begins with that size.
func New(source io.Reader, bufferSize int) *Scanner {
	return &Scanner{source: source, buffer: make([]byte, 0, bufferSize)}
}

// Errorf returns a permanent error that says where the scanner is.
func (s *Scanner) Errorf(format string, args ...any) error {
	return fault.Permanentf("%s (near byte %d)", fmt.Sprintf(format, args...), s.passed+int64(s.at))
}

// ErrCutOff means that the input ends before its document does.
var ErrCutOff = errors.New("the XML is cut off")

// Next moves to the next tag. It returns io.EOF only after a whole document.
func (s *Scanner) Next() error {
	s.Text, s.Attributed = s.Text[:0], false
	if s.empty {
		s.empty, s.Closing = false, true
		s.pop()
		return nil
	}
	for {
		raw, err := s.until("<")
		if errors.Is(err, ErrCutOff) && len(s.starts) == 0 {
			raw = s.buffer[s.at:]
			if s.rooted && IsSpace(raw) {
				return io.EOF
			}
		} else if err != nil {
			return err
		}
		if len(s.starts) == 0 && !IsSpace(raw) {
			return s.Errorf("the content is not XML: %.20q stands outside of any element", raw)
		}
		if err != nil {
			return err
		}
		if s.Text, err = s.appendText(s.Text, raw, true); err != nil {
			return s.Errorf("%v", err)
		}
		if err := s.need(1); err != nil {
			return err
		}
		switch s.buffer[s.at] {
		case '!':
			err = s.section()
		case '?':
			err = s.instruction()
		default:
			return s.tag()
		}
		if err == nil && len(s.Text) > maxToken {
			err = s.tooLong()
		}
		if err != nil {
			return err
		}
	}
}

func (s *Scanner) tag() error {
	tag, err := s.until(">")
	if err != nil {
		return err
	}
	s.Closing = len(tag) > 0 && tag[0] == '/'
	if s.Closing {
		name := tag[1:]
		if len(s.starts) == 0 {
			return s.Errorf("<%.40s> closes nothing", tag)
		}
		opened := s.open[s.starts[len(s.starts)-1]:]
		if !bytes.HasPrefix(name, opened) || !IsSpace(name[len(opened):]) {
			return s.Errorf("<%s> is closed by <%.40s>", opened, tag)
		}
		s.pop()
		return nil
	}
	s.empty = len(tag) > 0 && tag[len(tag)-1] == '/'
	if s.empty {
		tag = tag[:len(tag)-1]
	}
	local, end := qualifiedName(tag)
	switch {
	case end == 0 || (end < len(tag) && !s.attributes(tag[end:])):
		return s.Errorf("%.60q is not a tag that ABAP writes", tag)
	case s.rooted && len(s.starts) == 0:
		return s.Errorf("a second document follows the first")
	case len(s.starts) == maxDepth:
		return s.Errorf("elements are nested more than %d deep", maxDepth)
	}
	s.starts, s.open = append(s.starts, len(s.open)), append(s.open, tag[:end]...)
	s.Name, s.rooted = tag[local:end], true
	return nil
}

func (s *Scanner) pop() {
	last := len(s.starts) - 1
	s.Name, s.open, s.starts = nil, s.open[:s.starts[last]], s.starts[:last]
}

func (s *Scanner) attributes(rest []byte) bool {
	for !IsSpace(rest) {
		match := attribute.FindSubmatch(rest)
		if match == nil {
			return false
		}
		if _, err := s.appendText(nil, match[2], true); err != nil {
			return false
		}
		s.Attributed = s.Attributed || string(match[1]) != "xmlns"
		rest = rest[len(match[0]):]
	}
	return true
}

// section reads a comment or CDATA.
func (s *Scanner) section() error {
	const comment, cdata = "!--", "![CDATA["
	if err := s.need(len(comment)); err != nil {
		return err
	}
	if bytes.HasPrefix(s.buffer[s.at:], []byte(comment)) {
		s.at += len(comment)
		if _, err := s.until("--"); err != nil {
			return err
		}
		rest, err := s.until(">")
		if len(rest) > 0 {
			return s.Errorf("a comment holds two hyphens")
		}
		return err
	}
	if err := s.need(len(cdata)); err != nil {
		return err
	}
	if !bytes.HasPrefix(s.buffer[s.at:], []byte(cdata)) || len(s.starts) == 0 {
		return s.Errorf("the XML has a DOCTYPE or a similar declaration, which ABAP does not write")
	}
	s.at += len(cdata)
	raw, err := s.until("]]>")
	if err != nil {
		return err
	}
	if s.Text, err = s.appendText(s.Text, raw, false); err != nil {
		return s.Errorf("%v", err)
	}
	return nil
}

// instruction checks the XML declaration, and skips any other processing instruction.
func (s *Scanner) instruction() error {
	s.at++
	raw, err := s.until("?>")
	if err != nil {
		return err
	}
	_, end := qualifiedName(raw)
	if end > 0 && !bytes.EqualFold(raw[:end], []byte("xml")) && IsSpace(raw[end:min(end+1, len(raw))]) {
		return nil
	}
	match := declaration.FindSubmatch(raw)
	if match == nil || s.rooted {
		return s.Errorf("%.60q is not a declaration of XML 1.0, or does not stand at the start", raw)
	}
	if encoding := string(match[1]) + string(match[2]); !slices.Contains(encodings, strings.ToLower(encoding)) {
		return s.Errorf("the encoding is %s, but only UTF-8 and UTF-16 can be read", encoding)
	}
	return nil
}

// until returns what comes before a delimiter, and moves past both. The result holds until more is read.
func (s *Scanner) until(delimiter string) ([]byte, error) {
	for searched := 0; ; {
		unread := s.buffer[s.at:]
		if i := bytes.Index(unread[searched:], []byte(delimiter)); i >= 0 {
			s.at += searched + i + len(delimiter)
			return unread[:searched+i], nil
		}
		searched = max(0, len(unread)-len(delimiter)+1)
		if err := s.need(len(unread) + 1); err != nil {
			return nil, err
		}
	}
}

// need reads until count bytes are unread.
func (s *Scanner) need(count int) error {
	unread := len(s.buffer) - s.at
	if unread >= count {
		return nil
	}
	if count > maxToken {
		return s.tooLong()
	}
	if s.at > 0 {
		s.passed += int64(s.at)
		s.buffer, s.at = append(s.buffer[:0], s.buffer[s.at:]...), 0
	}
	s.buffer = slices.Grow(s.buffer, count-unread)
	for len(s.buffer) < count {
		n, err := s.source.Read(s.buffer[len(s.buffer):cap(s.buffer)])
		s.buffer = s.buffer[:len(s.buffer)+n]
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if err != nil && len(s.buffer) < count {
			return ErrCutOff
		}
	}
	return nil
}

func (s *Scanner) tooLong() error {
	return s.Errorf("a value or tag is longer than %d MB", maxToken>>20)
}
