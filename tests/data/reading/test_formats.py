"""Every format and every library's frame gives the table that a plain mapping gives."""

import gzip
import io
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner

from factored import InputError, LimitError
from factored.cli.main import main
from factored.data import read_table

WHOLE = {"X": [0, 0, 1, 1], "age": ["young", "old", "young", "old"], "n": [56, 14, 6, 24]}
WITH_GAPS = {"X": [*WHOLE["X"], None, 1], "age": [*WHOLE["age"], "old", None], "n": [*WHOLE["n"], 3, 4]}

WRITERS = {
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "tsv.bz2": lambda frame, path: frame.to_csv(path, sep="\t"),
    "csv.xz": lambda frame, path: frame.to_csv(path),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "shuffled.parquet": lambda frame, path: frame.sample(frac=1, random_state=0).to_parquet(path),
    "indexed.parquet": lambda frame, path: frame.set_index(["X", "age"]).to_parquet(path),
    "feather": lambda frame, path: frame.to_feather(path),
    "xlsx": lambda frame, path: frame.to_excel(path),
    "offset.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=3, startcol=2),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json": lambda frame, path: frame.to_json(path, orient="records", indent=1),
}
FRAMES = {
    "Arrow table": pa.table,
    "Arrow batch": pa.record_batch,
    "Arrow stream": lambda data: pa.table(data).to_reader(),
    "Arrow arrays": lambda data: {name: pa.array(values) for name, values in data.items()},
    "Arrow chunks": lambda data: {name: pa.chunked_array([v[:2], v[2:]]) for name, v in data.items()},
    "Arrow dictionaries": lambda data: {name: pa.array(v).dictionary_encode() for name, v in data.items()},
    "polars": pl.DataFrame,
    "lazy polars": pl.LazyFrame,
    "polars series": lambda data: {name: pl.Series(values) for name, values in data.items()},
    "polars categories": lambda data: pl.DataFrame(data).cast({"age": pl.Categorical}),
    "nullable pandas": lambda data: pd.DataFrame(data).convert_dtypes(),
    "pandas on Arrow": lambda data: pd.DataFrame(data).convert_dtypes(dtype_backend="pyarrow"),
}


def content(table):
    columns = {name: (column.values, column.codes.tolist()) for name, column in table.columns.items()}
    return columns, table.weights.tolist()


def check(make):
    expected = content(read_table(WHOLE, counts="n"))
    assert content(read_table(make(WHOLE), counts="n")) == expected
    with pytest.raises(InputError, match=r"'X', (row|line) \d: the value is missing"):
        read_table(make(WITH_GAPS), counts="n")
    dropped = read_table(make(WITH_GAPS), counts="n", missing="drop")
    assert (content(dropped), dropped.dropped) == (expected, 7)


def saved(folder, suffix, data=WHOLE):
    WRITERS[suffix](pd.DataFrame(data), path := folder / f"table.{suffix}")
    return path


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_frames(make):
    check(make)


@pytest.mark.parametrize("suffix", WRITERS)
def test_files(tmp_path, suffix):
    check(lambda data: saved(tmp_path, suffix, data))


@pytest.mark.parametrize("suffix", ["csv.gz", "parquet", "xlsx", "jsonl"])
def test_standard_input(tmp_path, monkeypatch, suffix):
    def piped(data):
        monkeypatch.setattr(
            sys, "stdin", io.TextIOWrapper(io.BytesIO(saved(tmp_path, suffix, data).read_bytes()))
        )
        return "-"

    check(piped)


def test_the_command_names_standard_input_and_its_own_flags():
    result = CliRunner().invoke(main, ["discover", "-"], input=pd.DataFrame(WHOLE).to_csv())
    assert result.stderr.startswith(
        "error: standard input: column 'n' looks like counts; say so (--counts n)"
    )


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_that_is_cut_off_gets_a_message(tmp_path, suffix):
    path = saved(tmp_path, suffix)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=f"table.{suffix}: "):
        read_table(path, counts="n")


@pytest.mark.parametrize(("suffix", "module"), [("parquet", "pyarrow"), ("xlsx", "python_calamine")])
def test_a_missing_library_is_named(tmp_path, monkeypatch, suffix, module):
    path = saved(tmp_path, suffix)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"pip install {module.replace('_', '-')}, .*\[tables\]"):
        read_table(path)


def test_one_of_several_sheets_is_chosen_by_name(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="Notes", index=False)
        pd.DataFrame(WITH_GAPS).to_excel(book, sheet_name="Raw")
        pd.DataFrame(WHOLE).to_excel(book, sheet_name="Clean")
    with pytest.raises(InputError, match="the sheets 'Raw', 'Clean' each hold a table"):
        read_table(path, counts="n")
    with pytest.raises(InputError, match="did you mean 'Clean'"):
        read_table(f"{path}#clean", counts="n")
    assert read_table(f"{path}#Clean", counts="n").rows == 100


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"X": 0}\n\n{"X": 1,}\n', "line 3: not JSON"),
        ('// rows\n{"X": 0}\n', "line 1: not JSON"),
        ('{"X": "old"}\n{"X": " Old"}\n', "may be one value or two"),
        ('{"X": 0}\n[1]\n', "line 2: expected an object"),
        ('{"X": 0}\n\n{"Y": 0}\n', "'X', line 3: the value is missing"),
        ('{"X": ' + "[" * 100_000, "nests too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_json_is_located(tmp_path, text, message):
    (tmp_path / "rows.jsonl").write_text(text)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "rows.jsonl")


def test_the_limit_of_size_holds_for_what_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr("factored.data.reading.formats.MAX_FILE_BYTES", 1000)
    (tmp_path / "table.gz").write_bytes(gzip.compress(b"X,Y\n" + b"0,0\n" * 1000))
    with pytest.raises(LimitError, match="unpacked"):
        read_table(tmp_path / "table.gz")
