package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

type workbook struct {
	path    string
	archive *zip.Reader
	limit   int64
	shared  []string
	digits  []uint8 // by style
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
	part  string
}

// Open returns the sheet of that name, in any letter case. Without a name, it
// is the one sheet that is shown and has content. No part of the workbook may
// unpack to more than limit bytes.
func Open(content io.ReaderAt, path string, size int64, name string, limit int64) (io.Reader, error) {
	archive, err := zip.NewReader(content, size)
	if errors.Is(err, zip.ErrFormat) {
		return nil, io.ErrUnexpectedEOF // its directory is at the end
	} else if err != nil {
		return nil, err
	}
	w := &workbook{path: path, archive: archive, limit: limit}
	sheets, err := w.readIndex()
	if err != nil {
		return nil, err
	}
	var names []string
	var chosen []sheetEntry
	for _, sheet := range sheets {
		names = append(names, fmt.Sprintf("%q", sheet.Name))
		if strings.EqualFold(strings.TrimSpace(sheet.Name), strings.TrimSpace(name)) ||
			name == "" && !strings.Contains(strings.ToLower(sheet.State), "hidden") && w.hasContent(sheet) {
			chosen = append(chosen, sheet)
		}
	}
	switch list := strings.Join(names, ", "); {
	case len(chosen) == 1:
		return w.openSheet(chosen[0])
	case name != "":
		return nil, w.fault(fmt.Sprintf("the workbook has no sheet %q", name), "set data.sheet to one of "+list)
	case len(chosen) == 0:
		return nil, w.fault("the workbook is empty", "check that this is the right file")
	default:
		return nil, w.fault("the workbook has several sheets: "+list, "name the one with the data in data.sheet, or save it alone")
	}
}

func (w *workbook) fault(cause, remedy string) error {
	return &problem.Problem{File: w.path, Cause: cause, Remedy: remedy}
}

// readIndex returns the worksheets, and loads the strings and styles that they share.
func (w *workbook) readIndex() ([]sheetEntry, error) {
	var index struct {
		Sheets []sheetEntry `xml:"sheets>sheet"`
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := w.unmarshal("xl/workbook.xml", &index); err != nil {
		return nil, err
	}
	if err := w.unmarshal("xl/_rels/workbook.xml.rels", &links); err != nil {
		return nil, err
	}
	worksheets := map[string]string{}
	for _, link := range links.All {
		part, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			part = path.Join("xl", part)
		}
		var err error
		switch path.Base(link.Type) {
		case "worksheet":
			worksheets[link.ID] = part
		case "sharedStrings":
			err = w.readShared(part)
		case "styles":
			err = w.readStyles(part)
		}
		if err != nil {
			return nil, err
		}
	}
	var sheets []sheetEntry
	for _, sheet := range index.Sheets {
		if sheet.part = worksheets[sheet.Link]; sheet.part != "" {
			sheets = append(sheets, sheet)
		}
	}
	return sheets, nil
}

func (w *workbook) open(part string) (io.Reader, error) {
	for _, file := range w.archive.File {
		if !strings.EqualFold(file.Name, part) {
			continue
		}
		if file.UncompressedSize64 > uint64(w.limit) {
			return nil, w.fault(fmt.Sprintf("the workbook unpacks to %d bytes, which is too many for its size", file.UncompressedSize64),
				"if it is the right file, save it as CSV")
		}
		return file.Open() // it holds nothing that needs closing
	}
	return nil, w.fault("this is a zip archive, but no xlsx workbook: it lacks "+part, "unpack it, or save it as xlsx or CSV")
}

func (w *workbook) unmarshal(part string, into any) error {
	content, err := w.open(part)
	if err != nil {
		return err
	}
	return xml.NewDecoder(content).Decode(into)
}

func (w *workbook) readShared(part string) error {
	content, err := w.open(part)
	if err != nil {
		return err
	}
	tags := newTags(content)
	for tags.next() {
		if tags.opens("si") {
			w.shared = append(w.shared, string(tags.richText(nil, "si")))
		}
	}
	return tags.failure()
}

// hasContent takes a sheet that cannot be read for one that has some.
func (w *workbook) hasContent(sheet sheetEntry) bool {
	content, err := w.open(sheet.part)
	if err != nil {
		return true
	}
	tags := newTags(content)
	for tags.next() {
		if tags.opens("v") || tags.opens("is") || tags.opens("f") {
			return true
		}
	}
	return tags.failure() != nil
}
