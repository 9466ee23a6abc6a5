package migrate

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

// A locked-down agent reads files with Letta Code's Memory tool, which shows 30,000 characters, 2,000 lines and
// 2,000 characters of a line, and cannot be asked for the rest. These limits keep below that.
const (
	maxFileBytes = 20_000
	maxFileLines = 1_900
	maxLineBytes = 1_900
	// continues ends a line that was broken.
	continues = "\\\n"
)

// textFile is one file of a series.
type textFile struct {
	path, text string
	// about is what the index says of the file.
	about string
	// entries counts those that start in this file.
	entries int
}

// series packs entries into numbered files. An entry that is added later changes only the last file.
//
// The files are not Markdown: at each commit, the server starts several programs for every Markdown file
// of the memory, so a long history would slow down all that the agent learns afterwards.
type series struct {
	folder string
	save   func(textFile) error

	number, lines, entries int
	name, first, last      string
	text                   strings.Builder
}

// add appends an entry. If the entry starts a file, that file is named after name. The index has the title
// of each file's first entry and of its last.
func (s *series) add(name, title, text string) error {
	// An entry that fits in one file is not spread over two.
	if len(text) < maxFileBytes && s.text.Len()+len(text) >= maxFileBytes {
		if err := s.flush(); err != nil {
			return err
		}
	}
	starts := 1
	for line := range shortLines(text + "\n") {
		if s.text.Len()+len(line) > maxFileBytes || s.lines == maxFileLines {
			if err := s.flush(); err != nil {
				return err
			}
		}
		if s.text.Len() == 0 {
			s.name, s.first = name, title
		}
		s.text.WriteString(line)
		s.lines, s.entries, s.last, starts = s.lines+1, s.entries+starts, title, 0
	}
	return nil
}

// flush saves the file that has been begun.
func (s *series) flush() error {
	if s.text.Len() == 0 {
		return nil
	}
	s.number++
	file := textFile{fmt.Sprintf("%s/%04d-%s.txt", s.folder, s.number, s.name), s.text.String(), s.first, s.entries}
	if s.last != s.first {
		file.about += " to " + s.last
	}
	s.text.Reset()
	s.lines, s.entries = 0, 0
	return s.save(file)
}

// shortLines gives the lines of a text with their ends, and breaks those that are too long.
func shortLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			for len(line) > maxLineBytes {
				at := breakBefore(line, maxLineBytes)
				if !yield(line[:at] + continues) {
					return
				}
				line = line[at:]
			}
			if !yield(line) {
				return
			}
		}
	}
}

// breakBefore gives a place to break a text that is longer than limit bytes. It prefers the end of a line, and
// then of a word, in the second half.
func breakBefore(text string, limit int) int {
	for _, separator := range []byte("\n ") {
		if at := strings.LastIndexByte(text[:limit], separator); at >= limit/2 {
			return at + 1
		}
	}
	at := limit
	for at > limit-utf8.UTFMax && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
