import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factored import FactoredError, InputError, LimitError
from factored.data import read_table

CLEAN = "X,age band,Freq\n0,young,56\n0,old,14\n1,young,6\n1,old,24\n"
COUNTS = {(0, "old"): 14, (0, "young"): 56, (1, "old"): 24, (1, "young"): 6}


def counts(table):
    rows = (tuple(column.at(row) for column in table.columns.values()) for row in range(len(table.weights)))
    return dict(zip(rows, table.weights.tolist(), strict=True))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(text, **options):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, **options)

    return read


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": CLEAN.replace("young", '"young"').replace(",", ", "),
    "title": "Survey of 2020, by age\n\n" + CLEAN.replace(",", ";"),
    "title with a comma": "Survey of 2020, by age\n" + CLEAN,
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n") + ",,\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "empty first column": "".join("," + line for line in CLEAN.splitlines(keepends=True)),
    "row numbers": ",X,age band,Freq\n1,0,young,56\n2,0,old,14\n3,1,young,6\n4,1,old,24",
    "floats": CLEAN.replace("0,old,14", "0.0,old,1.4e1"),
    "two files joined": CLEAN.replace("1,young", "X,age band,Freq\n1,young"),
    "a row split in two": CLEAN.replace("56", "50\n0,young,6"),
    "capitals": CLEAN.replace("Freq", "FREQ"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(read, text):
    table = read(text, counts="Freq")
    assert list(table.columns) == ["X", "age band"]
    assert counts(table) == COUNTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("X,Freq\n", "no rows"),
        (CLEAN.replace(",", " "), "only one column"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.encode("utf-16-le"), "UTF-8"),
        (CLEAN.replace("0,old", "0,"), "'age band', line 3: the value is missing"),
        (CLEAN.replace("0,old", "0,NaN"), "'age band', line 3: the value is missing"),
        (CLEAN.replace("0,old", "NA,old"), "'X', line 3: the value is missing"),
        (CLEAN.replace("0,old", "#DIV/0!,old"), "'X', line 3: the value is missing"),
        (CLEAN + "Total,,100\n", "line 6: the value is missing"),
        (CLEAN.replace("0,old", "0,Old"), "'Old' and 'old' may be one value or two"),
        (CLEAN.replace("0,old", "0,old."), "may be one value or two"),
        (CLEAN.replace("0,old", "０,old"), "may be one value or two"),
        (CLEAN.replace("14", '"1,400"'), "line 3: '1,400' is not a count"),
        (CLEAN.replace("14", "14.000"), "line 3: '14.000' is not a count"),
        (CLEAN.replace("14", "-14"), "line 3: '-14' is not a count"),
        (CLEAN.replace("14", "0.5"), "line 3: '0.5' is not a count"),
        (CLEAN.replace("14", "1e99"), "more than the limit"),
        (CLEAN.replace("14", "14,7"), "Expected 3 fields in line 3"),
        (CLEAN.replace("age band", "X"), "2 columns are called 'X'"),
        (CLEAN.replace("age band", ""), "column 2 has no name"),
        (CLEAN.replace("Freq\n", "Freq\nbit,years,people\n"), "both look like headers"),
        (CLEAN.partition("\n")[2], "line 1 looks like data"),
        ("Survey,2020,\n" + CLEAN, "both look like headers"),
        ("X,Y,Freq\n0,0,0\n", "every count is 0"),
    ],
)
def test_a_bad_file_gets_its_cause(read, text, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(text, counts="Freq")


@given(st.text(alphabet='ab01,,,;\t"\n\n\n\r .-', max_size=40))
def test_only_our_errors_come_out(read, text):
    try:
        table = read("a,b\n" * (len(text) % 2) + text)
    except FactoredError as error:
        assert "table.csv" in str(error)
    else:
        assert table.rows > 0


def test_na_and_none_as_real_categories(read):
    table = read("region,pets\nNA,None\nEU,2\nNA,2\n")
    assert counts(table) == {("2", "EU"): 1, ("2", "NA"): 1, ("None", "NA"): 1}


def test_numbered_columns_as_pandas_writes_them(read):
    assert list(read(pd.DataFrame(np.eye(3, dtype=int)).to_csv()).columns) == ["0", "1", "2"]


def test_leading_zeros_stay(read):
    assert read("bits,Y\n00,0\n01,1\n10,1\n").columns["bits"].values == ("00", "01", "10")


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, ""])
def test_missing_cells_are_never_silently_a_category(gap):
    frame = pd.DataFrame({"X": ["a", gap, "b"], "Y": [0, 1, 1]})
    with pytest.raises(InputError, match="'X', row 2: the value is missing"):
        read_table(frame)
    dropped = read_table(frame, missing="drop")
    assert (counts(dropped), dropped.dropped) == ({("a", 0): 1, ("b", 1): 1}, 1)
    assert counts(read_table(frame, missing="category"))["(missing)", 1] == 1


def test_all_sources_agree():
    rows = [(0, 5), (1, 5), (1, 7), (1, 5)]
    frame = pd.DataFrame(rows, columns=["X", "Y"])
    named = (
        frame,
        frame.astype("category"),
        frame.astype(float),
        frame.to_dict("list"),
        frame.to_dict("records"),
    )
    tables = [*map(read_table, named), read_table(rows, names="XY"), read_table(np.array(rows), names="XY")]
    assert [counts(table) for table in tables] == [{(0, 5): 1, (1, 5): 2, (1, 7): 1}] * 7


def test_unsortable_labels_stay_distinct():
    labels = [1, "1", frozenset({1}), frozenset({1, "a"}), (1, 2), 1.5]
    assert len(read_table({"X": labels}).columns["X"].values) == 6
    with pytest.raises(InputError, match="may be one value or two"):
        read_table({"X": [1.5, "1.5"]})


@pytest.mark.parametrize(
    "column",
    [
        np.arange(2000),
        np.arange(30),
        np.linspace(0, 1, 2000),
        np.arange(2000) % 40 / 7,
        [f"p{n}" for n in range(99)],
    ],
)
def test_continuous_and_id_columns_are_named_and_refused(column):
    table = {"patient": column, "Y": np.arange(len(column)) % 2}
    with pytest.raises(LimitError, match=r"'patient' has .* continuous or like an ID"):
        read_table(table)
    assert list(read_table(table, columns=["y"]).columns) == ["Y"]


def test_forgotten_counts_are_noticed(read):
    with pytest.raises(InputError, match="--counts Freq"):
        read(CLEAN)


def test_many_columns_do_not_overflow():
    rows = np.vstack([np.eye(70, dtype=int)] * 2)
    assert read_table(rows).weights.tolist() == [2] * 70


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (5, "is no row"),
        ([], "no columns"),
        ([(0, 1), (0,)], "row 2 has 1 values"),
        ({"X": [0], "Y": [0, 1]}, "differ in length"),
        ({"X": [[0], [1]]}, "hashable"),
        ({"X": "01"}, "one value for each row"),
        (np.zeros((1, 201)), "past the limit of 200"),
        ("no such file.csv", "cannot read the file"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(InputError, match=message):
        read_table(source)
