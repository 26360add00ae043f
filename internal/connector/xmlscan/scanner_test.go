package xmlscan

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestControlCharactersPassOnlyAsReferencesAndOnRequest(t *testing.T) {
	text := func(document string, controls bool) (string, error) {
		s := New(strings.NewReader(document), 16)
		s.Controls = controls
		require.NoError(t, s.Next())
		err := s.Next()
		return string(s.Text), err
	}
	got, err := text("<a>&#0;&#x1F;&#13;</a>", true)
	require.NoError(t, err)
	require.Equal(t, "\x00\x1f\r", got)
	_, err = text("<a>&#1;</a>", false)
	require.ErrorContains(t, err, "U+0001")
	_, err = text("<a>\x01</a>", true)
	require.ErrorContains(t, err, "U+0001")
}

// FuzzScanner holds the scanner against encoding/xml: what it accepts, that reads alike.
func FuzzScanner(f *testing.F) {
	f.Add([]byte(`<a xmlns:b="c"><b:d>1 &amp; 2</b:d><e>]</e></a>`))
	f.Add([]byte("<?xml version='1.0'?><a:b c='d'>&#x41;\r\n<![CDATA[&]]><!-- x --><e/><?p q?>&apos;</a:b >\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		var ours, theirs []string
		for s := New(bytes.NewReader(content), 16); ; {
			if err := s.Next(); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return
			}
			ours = append(ours, fmt.Sprintf("%q %s", s.Text, s.Name))
		}
		var text []byte
		for decoder := xml.NewDecoder(bytes.NewReader(content)); ; {
			decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			require.NoError(t, err)
			switch token := token.(type) {
			case xml.CharData:
				text = append(text, token...)
			case xml.StartElement:
				theirs, text = append(theirs, fmt.Sprintf("%q %s", text, token.Name.Local)), nil
			case xml.EndElement:
				theirs, text = append(theirs, fmt.Sprintf("%q ", text)), nil
			}
		}
		require.Equal(t, theirs, ours)
	})
}
