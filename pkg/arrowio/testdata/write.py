"""Writes the files in this folder, each with the program that it is named after.

It needs pandas, pyarrow, polars, duckdb, pyspark, openpyxl and xlsxwriter, and
Rscript with arrow. All files but types.* and sheets.xlsx hold the same table.
"""
import datetime, decimal, glob, shutil, subprocess, tempfile, uuid

import duckdb, openpyxl, pandas, polars, pyarrow as pa, pyarrow.feather, pyarrow.parquet as pq, xlsxwriter
from pyspark.sql import SparkSession

table = {
    "id": ["007", "Müller", "学生", "a&b <c>"],
    "whole": [1, 0, None, 1],
    "real": [1.0, None, 0.1, 0.0],
    "flag": [True, False, None, True],
    "option": ["A", None, "B", "A"],
    "nothing": [None] * 4,
}
rows = list(zip(*table.values()))

frame = pandas.DataFrame(table, index=[5, 3, 9, 4]).astype({"option": "category", "flag": "boolean"})
frame.to_parquet("pandas.parquet")
frame.to_parquet("pandas-checksums.parquet", compression=None, write_page_checksum=True)
frame.to_parquet("pandas-v2.parquet", compression="brotli", data_page_version="2.0", use_dictionary=False)
pyarrow.feather.write_feather(frame, "pandas.arrow")
frame.to_excel("openpyxl.xlsx", engine="openpyxl", startrow=2)

frame = polars.DataFrame(table).cast({"option": polars.Categorical, "whole": polars.Int8, "real": polars.Float32})
frame.write_parquet("polars.parquet")
frame.write_ipc("polars.arrow", compression="zstd")
frame.write_ipc_stream("polars.arrows")

source = pa.table(table)
duckdb.sql("copy source to 'duckdb.parquet'")
duckdb.sql("copy source to 'duckdb-v2.parquet' (parquet_version v2, compression lz4_raw, dictionary_size_limit 0)")

# Each batch of this stream brings a dictionary of its own.
batches = [pa.record_batch({k: pa.array(v[n:n + 2]).dictionary_encode() if k == "option" else source[k].chunk(0)[n:n + 2]
                            for k, v in table.items()}) for n in (0, 2)]
with pa.ipc.new_stream("pyarrow.arrows", batches[0].schema) as stream:
    for batch in batches:
        stream.write(batch)

spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").config("spark.driver.host", "127.0.0.1").getOrCreate()
frame = spark.createDataFrame(rows, "id string, whole int, real double, flag boolean, option string, nothing string")
for codec in "snappy", "lz4":
    with tempfile.TemporaryDirectory() as folder:
        frame.write.parquet(folder + "/t", compression=codec)
        shutil.copy(glob.glob(folder + "/t/*.parquet")[0], f"spark-{codec}.parquet")

subprocess.run(["Rscript", "-e", r"""
d <- data.frame(id = c("007", "M\u00fcller", "\u5b66\u751f", "a&b <c>"), whole = c(1L, 0L, NA, 1L), real = c(1, NaN, 0.1, 0),
                flag = c(TRUE, FALSE, NA, TRUE), option = factor(c("A", NA, "B", "A"), c("C", "B", "A")), nothing = NA)
arrow::write_parquet(d, "r.parquet"); arrow::write_feather(d, "r.arrow")
"""], check=True)

with xlsxwriter.Workbook("xlsxwriter.xlsx") as book:
    book.add_worksheet("Empty")
    sheet = book.add_worksheet("Data")
    sheet.write("B1", "Spring session")
    for n, row in enumerate([list(table)] + rows):
        sheet.write_row(2 + n, 1, row)
    sheet.write_rich_string("B5", "Mül", book.add_format({"bold": True}), "ler")
    sheet.write_number("B4", 7, book.add_format({"num_format": "000"}))
    sheet.write_formula("C4", "=2-1", None, 1)

book = openpyxl.Workbook()
book.active.title = "Spring"
for name, cells in {
    "Spring": [["id", "q1"], ["a", 1], [], ['two\n"lines"', 0]],
    "Formula": [["id", "q1"], ["a", "=1+1"]],
    "Stray": [["id", "q1"], ["a", 1], ["b", 0, None, "note"], ["c", 1]],
}.items():
    sheet = book[name] if name in book else book.create_sheet(name)
    for row in cells:
        sheet.append(row)
book.save("sheets.xlsx")

moment = datetime.datetime(2026, 3, 4, 5, 6, 7, 500000)
types = pa.table({name: pa.array([value, None], kind) for name, (value, kind) in {
    "int8": (-128, pa.int8()), "uint32": (2**32 - 1, pa.uint32()), "uint64": (2**64 - 1, pa.uint64()),
    "float16": (0.5, pa.float16()), "float64": (1e15, pa.float64()), "decimal": (decimal.Decimal("-10.50"), pa.decimal128(20, 2)),
    "date": (moment.date(), pa.date32()), "time": (moment.time(), pa.time64("us")), "timestamp": (moment, pa.timestamp("ms")),
    "large": ("x", pa.large_string()), "view": ("y", pa.string_view()), "binary": (b"z", pa.binary()), "fixed": (b"ab", pa.binary(2)),
    "uuid": (uuid.UUID(int=1).bytes, pa.uuid()),
    "list": ([1], pa.list_(pa.int8())), "record": ({"a": 1, "b": 2}, pa.struct({"a": pa.int8(), "b": pa.int8()})),
    "bytes": (b"\xff", pa.binary()),
}.items()})
pq.write_table(types, "types.parquet")
pyarrow.feather.write_feather(types, "types.arrow")
