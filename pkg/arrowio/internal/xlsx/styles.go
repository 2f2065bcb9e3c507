package xlsx

import (
	"slices"
	"strconv"
	"strings"
)

// readStyles notes the styles whose number format is all zeros, such as 00000.
// That is how people keep the leading zeros of an id, so they belong to it.
func (w *workbook) readStyles(part string) error {
	var styles struct {
		Formats []struct {
			ID   string `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			Format string `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := w.unmarshal(part, &styles); err != nil {
		return err
	}
	digits := map[string]uint8{}
	for _, format := range styles.Formats {
		if strings.Trim(format.Code, "0") == "" {
			digits[format.ID] = uint8(min(len(format.Code), 255))
		}
	}
	for _, style := range styles.Cells {
		w.digits = append(w.digits, digits[style.Format])
	}
	return nil
}

// digitsOf returns how many digits a style pads whole numbers to.
func (w *workbook) digitsOf(style []byte) int {
	if len(style) == 0 {
		return 0
	}
	if n, err := strconv.Atoi(string(style)); err == nil && 0 <= n && n < len(w.digits) {
		return int(w.digits[n])
	}
	return 0
}

// padWhole puts zeros before a whole number, up to so many digits.
func padWhole(number []byte, digits int) []byte {
	if len(number) == 0 || len(number) >= digits || strings.Trim(string(number), "0123456789") != "" {
		return number
	}
	return slices.Insert(number, 0, slices.Repeat([]byte{'0'}, digits-len(number))...)
}
