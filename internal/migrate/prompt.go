package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-letta/internal/appserver"
)

const (
	// promptBudget leaves room for the guide, and for the agent to learn.
	promptBudget = appserver.MaxPromptCharacters - 8_000
	// guideLabel is the section that tells the agent of its history.
	guideLabel = "v1-history"
	// maxLabelsInGuide keeps the guide short.
	maxLabelsInGuide = 15
)

const guideText = `You have moved here from another server, and your tools for memory have changed. To save something, use memory.
All your earlier messages, archival passages and documents are in files under ` + historyFolder + `/.
To look something up, call Memory with the path ` + historyFolder + `, which gives the index, and then with the path of a file.
`

// promptPlan decides what a run does to an agent's prompt. It does no I/O.
type promptPlan struct {
	record *record
	live   map[string]appserver.PromptFile
	// size is what the prompt's files will hold, in characters.
	size   int
	writes []appserver.FileWrite
}

// planPrompt gives the writes that bring the sections to the prompt, and enters them in the record.
// It changes no file that the agent, or the configuration, has written to.
func planPrompt(sections []section, live map[string]appserver.PromptFile, r *record) []appserver.FileWrite {
	p := &promptPlan{record: r, live: live}
	for _, file := range live {
		p.size += utf8.RuneCountInString(file.Stored)
	}
	gone := maps.Clone(r.Sections)
	for _, s := range sections {
		delete(gone, s.label)
	}
	for _, label := range slices.Sorted(maps.Keys(gone)) {
		if delete(r.Sections, label); p.isUntouched(label) {
			p.replace(label, nil, false)
		}
	}
	for _, s := range sections {
		if source := s.digest(); r.Sections[s.label].Source != source {
			r.Sections[s.label] = sectionRecord{source, p.place(s)}
		}
	}
	if p.isUntouched(guideLabel) {
		p.replace(guideLabel, guide(sections, r).parts(), true)
	}
	return p.writes
}

func (p *promptPlan) place(s section) placement {
	first, exists := p.live[s.label+".md"]
	untouched := p.isUntouched(s.label)
	switch {
	case !untouched && (strings.TrimSpace(s.text) == "" || (exists && strings.TrimSpace(first.Text()) == strings.TrimSpace(s.text))):
		return inPrompt
	case !untouched:
		return inConflict
	case len(s.text) <= utf8.UTFMax*promptBudget && p.fits(s.label, s.parts()):
		p.replace(s.label, s.parts(), s.readOnly)
		return inPrompt
	}
	s.text = fmt.Sprintf("This text is too large for the prompt. Its files are in %s/%s/.\n", historyFolder, blocksFolder)
	// The guide points to the text as well.
	if pointer := s.parts(); exists || p.fits(s.label, pointer) {
		p.replace(s.label, pointer, s.readOnly)
	}
	return tooLarge
}

// pathsOf gives the first file of a label, and the further parts that there are or have been.
func (p *promptPlan) pathsOf(label string) []string {
	paths := []string{label + ".md"}
	for {
		next := fmt.Sprintf("%s-part-%d.md", label, len(paths)+1)
		if _, exists := p.live[next]; !exists && p.record.Files[next] == "" {
			return paths
		}
		paths = append(paths, next)
	}
}

// isUntouched reports whether replacing a label's files would undo nobody's work.
func (p *promptPlan) isUntouched(label string) bool {
	return !slices.ContainsFunc(p.pathsOf(label), func(path string) bool {
		file, exists := p.live[path]
		if p.record.Files[path] != "" {
			return !exists || !p.record.wrote(path, file.Stored)
		}
		return file.ReadOnly || strings.TrimSpace(file.Text()) != ""
	})
}

func (p *promptPlan) fits(label string, files map[string]string) bool {
	growth := p.growth(label, files)
	return growth <= 0 || p.size+growth <= promptBudget
}

func (p *promptPlan) growth(label string, files map[string]string) (characters int) {
	for _, stored := range files {
		characters += utf8.RuneCountInString(stored)
	}
	for _, path := range p.pathsOf(label) {
		characters -= utf8.RuneCountInString(p.live[path].Stored)
	}
	return characters
}

func (p *promptPlan) replace(label string, files map[string]string, readOnly bool) {
	p.size += p.growth(label, files)
	paths := slices.Sorted(slices.Values(slices.AppendSeq(p.pathsOf(label), maps.Keys(files))))
	for _, path := range slices.Compact(paths) {
		write := appserver.FileWrite{Path: path}
		old, exists := p.live[path]
		if exists {
			write.From = &old.Stored
		}
		stored, wanted := files[path]
		if delete(p.record.Files, path); wanted {
			write.To, write.ReadOnly, p.record.Files[path] = &stored, readOnly, digest(stored)
		}
		if old.Stored != stored || old.ReadOnly != write.ReadOnly {
			p.writes = append(p.writes, write)
		}
	}
}

func guide(sections []section, r *record) section {
	text := guideText
	for _, aside := range []struct {
		place    placement
		sentence string
	}{
		{tooLarge, "These sections of your memory are too large for the prompt"},
		{inConflict, "These sections had another text on the old server, which may hold what you are missing here"},
	} {
		var labels []string
		for _, s := range sections {
			if r.Sections[s.label].Place == aside.place {
				labels = append(labels, s.label)
			}
		}
		if slices.Sort(labels); len(labels) > maxLabelsInGuide {
			labels = append(labels[:maxLabelsInGuide], "and more")
		}
		if len(labels) > 0 {
			text += fmt.Sprintf("%s: %s. Their files are in %s/%s/.\n", aside.sentence, strings.Join(labels, ", "), historyFolder, blocksFolder)
		}
	}
	return section{label: guideLabel, description: "Where your earlier memory is", text: text}
}
