package arrowio

import (
	"bytes"
	"path"
	"strings"
)

// A Format is a kind of file. Its value is the usual extension.
type Format string

// The formats that are read. CSV and Parquet are also written.
const (
	CSV     Format = "csv" // any delimited text
	Parquet Format = "parquet"
	Arrow   Format = "arrow"
	XLSX    Format = "xlsx"
)

func (f Format) isText() bool { return f == CSV || f == XLSX }

const (
	parquetMagic = "PAR1"
	arrowMagic   = "ARROW1"
	gzipMagic    = "\x1f\x8b"
)

// signatures are the first bytes of the formats that are not plain text.
var signatures = []struct {
	start  string
	format Format
}{
	{parquetMagic + "\x15", Parquet}, // a page header or a footer follows
	{arrowMagic + "\x00", Arrow},
	{"\xff\xff\xff\xff", Arrow}, // a stream
	{"PK\x03\x04", XLSX},
}

// foreign lists files that people bring and that are not read.
var foreign = []struct {
	start, extension, name, remedy string
}{
	{"$FL2", ".sav", "an SPSS file", viaHaven("sav")},
	{"$FL3", ".zsav", "an SPSS file", viaHaven("sav")},
	{"\xc1\xe2\xc3\xc9\xc9\x40\xe2\xd7\xe2\xe2", ".por", "an SPSS file", viaHaven("por")},
	{"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xc2\xea\x81\x60", ".sas7bdat", "a SAS file", viaHaven("sas")},
	{"HEADER RECORD*******", ".xpt", "a SAS transport file", viaHaven("xpt")},
	{"<stata_dta>", ".dta", "a Stata file", viaHaven("dta")},
	{"", ".rdata", "an R workspace", viaR("the_data_frame")},
	{"", ".rda", "an R workspace", viaR("the_data_frame")},
	{"", ".rds", "an R object", viaR("readRDS(FILE)")},
	{"\xd0\xcf\x11\xe0", ".xls", "an old or password-protected Excel workbook", "save it as xlsx without a password, or as CSV"},
	{"", ".ods", "an OpenDocument spreadsheet", "save it as xlsx or CSV"},
	{"", ".zip", "a zip archive", unpackRemedy},
	{"\x28\xb5\x2f\xfd", ".zst", "compressed with zstd", unpackRemedy},
	{"\xfd7zXZ", ".xz", "compressed with xz", unpackRemedy},
	{"BZh91AY", ".bz2", "compressed with bzip2", unpackRemedy},
	{"PARE\x00", "", "an encrypted Parquet file", "write it without encryption"},
	{"FEA1\x00", "", "a Feather file of version 1", "write it as Parquet, or as Feather version 2"},
}

const unpackRemedy = "unpack it first; of compressed text, only gzip is read"

func viaR(frame string) string {
	return "convert it in R with arrow::write_parquet(" + frame + `, "responses.parquet")`
}

func viaHaven(kind string) string {
	return viaR("haven::zap_labels(haven::read_" + kind + "(FILE))")
}

// recognise tells a file's format by its content, since names mislead.
func recognise(s *source) (Format, error) {
	file := s.file
	if file.Size == 0 {
		return "", fault(file.Path, "the file is empty", damagedRemedy)
	}
	start, err := s.read(0, min(file.Size, 32))
	if err != nil {
		return "", err
	}
	extension := strings.ToLower(path.Ext(file.Path))
	for _, f := range foreign {
		starts := f.start != "" && bytes.HasPrefix(start, []byte(f.start))
		if starts || f.extension != "" && extension == f.extension {
			return "", fault(file.Path, "this is "+f.name+", which thetagrid does not read", f.remedy)
		}
	}
	for _, signature := range signatures {
		if bytes.HasPrefix(start, []byte(signature.start)) {
			return signature.format, nil
		}
	}
	if extension == ".parquet" && bytes.HasPrefix([]byte(parquetMagic), start[:min(len(start), 4)]) {
		return Parquet, nil
	}
	return CSV, nil
}
