import csv
import io
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factored import FactoredError, InputError, LimitError
from factored.data import read_table
from factored.data.reading.loading import read_distribution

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
    "row names from R": '"X"\t"age band"\t"Freq"\n'
    + "".join(f'"{n}"\t{row}\n' for n, row in enumerate(CLEAN.replace(",", "\t").splitlines()[1:], 1)),
    "row names that are words": "X,age band,Freq\na,0,young,56\nb,0,old,14\nc,1,young,6\nd,1,old,24\n",
    "commas after the data only": CLEAN.replace("\n", ",\n").replace("Freq,", "Freq"),
    "a stated separator": "sep= \n" + CLEAN.replace("age band", '"age band"').replace(",", " "),
    "hundreds of empty lines first": "\n" * 500 + CLEAN,
    "a title wider than the table": "Made in 2020, by age, in two towns, twice\n" + CLEAN,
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
        (CLEAN + "Total,,100\n", "line 6 looks like the total"),
        (CLEAN.replace("0,old", "0,Old"), "'Old' and 'old' may be one value or two"),
        (CLEAN.replace("0,old", "0,old."), "may be one value or two"),
        (CLEAN.replace("0,old", "0,\u200bold"), "may be one value or two"),
        (CLEAN.replace("0,old", "０,old"), "may be one value or two"),
        (CLEAN.replace("14", '"1,400"'), "line 3: '1,400' is not a count"),
        (CLEAN.replace("14", "14.000"), "line 3: '14.000' is not a count"),
        (CLEAN.replace("14", "-14"), "line 3: '-14' is not a count"),
        (CLEAN.replace("14", "0.5"), "line 3: '0.5' is not a count"),
        (CLEAN.replace("14", "1e99"), "more than the limit"),
        (CLEAN.replace("14", "14,7"), "line 3 has 4 cells, and line 1 has 3"),
        ("Survey\n\n" + CLEAN.replace("14", "14,7"), "line 5 has 4 cells, and line 3 has 3"),
        ("Survey\n\n" + CLEAN.replace("0,old", '0,"old'), "line 5: a quotation mark is never closed"),
        (CLEAN.replace("0,young", '0,"young').replace("1,old", '1,old"'), "line 2: a quotation .* line 5"),
        (CLEAN.replace("0,old", '"0,old').replace("1,young,6", '1" wide,young,6'), "line 3: a quotation"),
        (CLEAN.replace("0,young", '0,"very\nyoung"').replace("1,old", "1,"), "line 6: the value is missing"),
        ("dose, mg;Freq, all\n0,5;1,0\n1,5;2,0\n0,5;2,0\n", "the separator could be ';' or ','"),
        ("Survey, 2020\nage;Freq\n" + "(0, 18];5\n(18, 65];7\n" * 9, "the separator could be"),
        ("a,0,5\nb,0,5\nc,1,7\n", "line 1 looks like data"),
        ("X,Freq\n0,young,56\n0,old,14\n1,young,6\n", "line 2 looks like data"),
        ("X,Freq\nr1,a,b\nr2,c,d\n", "both look like headers"),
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


def test_decimal_commas_sort_as_numbers(read):
    assert read("X;Y\n10,5;0\n2,5;0\n3;1\n").columns["X"].values == ("2,5", "3", "10,5")


def test_both_encodings_of_an_accent_are_one_value(read):
    assert read("X,Y\ncaf\u00e9,0\ncafe\u0301,1\n").columns["X"].values == ("café",)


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


@pytest.mark.parametrize("name", ["Freq", "weight", "Anzahl"])
def test_forgotten_counts_are_noticed(read, name):
    with pytest.raises(InputError, match=f"looks like counts; say so .counts='{name}'"):
        read(CLEAN.replace("Freq", name))
    assert read(CLEAN.replace("Freq", name), columns=["X", name]).rows == 4


def test_forgotten_probabilities_are_noticed(read):
    with pytest.raises(InputError, match="probabilities='p'"):
        read("X,Y,p\n0,0,.56\n0,1,.14\n1,0,.06\n1,1,.24\n")


def test_variables_are_not_taken_for_counts():
    bits = np.random.default_rng(0).integers(0, 2, (40, 30))
    wide = {f"B{i}": column for i, column in enumerate(bits.T)} | {"N": bits[:, 0], "year": 2020 + bits[:, 1]}
    assert read_table(wide).rows == 40
    assert read_table({"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "sum": [0, 1, 1, 2]}).rows == 4


@pytest.mark.parametrize(
    "totals",
    [
        "Total,Total,100\n",
        "Grand total,,100\n",
        "Yhteensä,,100\n",
        "0,All,70\n1,All,30\nAll,young,62\nAll,old,38\nAll,All,100\n",
        "0,Subtotal,70\n1,Subtotal,30\n",
    ],
)
def test_totals_are_not_data(read, totals):
    with pytest.raises(InputError, match="line 6 looks like the total"):
        read(CLEAN + totals, counts="Freq", missing="category")


def test_a_total_under_samples_is_not_data(read):
    with pytest.raises(InputError, match="line 5 looks like the total"):
        read("X,Y\na,0\nb,1\nb,1\nTotal,2\n")


@pytest.mark.parametrize(
    "text",
    [
        "X,Y,n\n0,0,50\n1,1,50\n",
        "loss,Y,n\ntotal,a,20\npartial,a,20\ntotal,b,30\npartial,b,30\n",
        "share,Y,n\nnone,a,10\nsome,a,10\nall,a,20\nnone,b,15\nsome,b,15\nall,b,30\n",
    ],
)
def test_data_is_not_taken_for_totals(read, text):
    assert read(text, counts="n").rows == 100


@pytest.mark.parametrize("separator", "\t;")
@pytest.mark.parametrize("values", [("(0, 18]", "(18, 65]"), ("0,5", "1,5"), ("a, b, c", "d, e, f")])
@pytest.mark.parametrize("copies", [1, 100])
def test_commas_in_values_do_not_separate(read, separator, values, copies):
    a, b = values
    rows = [(a, "u"), (b, "v"), (a, ""), (b, ""), (a, "u")] * copies
    text = "".join(separator.join(row) + "\n" for row in [("X", "Y"), *rows])
    with pytest.raises(InputError, match="'Y', line 4: the value is missing"):
        read(text)
    assert counts(read(text, missing="drop")) == {(a, "u"): 2 * copies, (b, "v"): copies}


AWKWARD = ["0", "(0, 18]", "0,5", "x;y;z", "p|q", "it's", '5" wide', "C:\\a", "a b", ""]


@given(
    st.data(), st.sampled_from(",;\t|"), st.sampled_from(["", "Title\n", "Survey, 2020\n\n", "By a, b, c\n"])
)
def test_a_written_table_comes_back_or_is_refused(read, data, separator, title):
    names = [
        f"H{n}{end}"
        for n, end in enumerate(data.draw(st.lists(st.sampled_from(["", ", mg"]), min_size=2, max_size=4)))
    ]
    row = st.tuples(*[st.sampled_from(AWKWARD)] * len(names)).filter(any)
    rows = data.draw(st.lists(row, min_size=3, max_size=8)) * 2
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([names, *rows])
    try:
        table = read(title + text.getvalue(), missing="category")
    except InputError as error:
        assert title or "the separator could be" in str(error)
    else:
        assert list(table.columns) == names
        found = {tuple(map(str, values)): count for values, count in counts(table).items()}
        assert found == Counter(tuple(cell or "(missing)" for cell in values) for values in rows)


def test_another_separator_inside_a_cell_is_text(read):
    table = read("X,Y\n" + "a,b\n" * 50 + 'a,"late, retry;"\n' + "a,b\n" * 40_000)
    assert counts(table) == {("a", "b"): 40_050, ("a", "late, retry;"): 1}


def test_a_value_that_comes_late_is_kept():
    assert counts(read_table({"X": np.array([0] * 5000 + [2], dtype=np.int8)})) == {(0,): 5000, (2,): 1}


def test_a_long_row_is_noticed_anywhere(read):
    with pytest.raises(InputError, match="line 32,769 has 17 cells"):
        read(",".join("abcdefghijklmnop") + "\n" + ("0," * 15 + "0\n") * 32_767 + "0," * 16 + "0\n")


def test_a_few_of_very_many_columns(read):
    text = "".join(
        ",".join(f"{start}{n}" for n in range(8000)) + "\n" for start in ("a long name of column ", 1, 2)
    )
    assert read(text, columns=["a long name of column 7"]).rows == 2
    with pytest.raises(LimitError, match="8,000 columns"):
        read(text)


@pytest.mark.parametrize(
    ("others", "mark", "is_missing"),
    [
        ("0 1", "*", True),
        ("0 1", "—", True),
        ("0,5 1,5", "NA", True),
        ("TRUE FALSE", "NA", True),
        ("yes no", "n/a", True),
        ("low high", "?", True),
        ("low high", "#N/A", True),
        ("low high", "\\N", True),
        ("EU NO", "NA", False),
        ("+ /", "*", False),
        ("+ 0", "-", False),
    ],
)
def test_marks_for_a_missing_cell(read, others, mark, is_missing):
    text = "X\tY\n" + "".join(f"{cell}\t0\n" for cell in [*others.split(), mark])
    assert read(text, missing="drop").dropped == is_missing


@pytest.mark.parametrize(
    "style", [{}, {"float_format": "%.15g"}, {"float_format": "%.18e"}, {"sep": ";", "decimal": ","}]
)
def test_saved_floats_are_floats(tmp_path, style):
    a, b = 0.4210385899291588, 0.0584061866135781
    weights = [(1 - a) * (1 - b), (1 - a) * b, a * b, a * (1 - b)]
    frame = pd.DataFrame({"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "p": weights})
    frame.to_csv(tmp_path / "floats.csv", index=False, **style)
    saved, direct = (
        read_distribution(source, probabilities="p") for source in (tmp_path / "floats.csv", frame)
    )
    assert saved.tolerance == direct.tolerance > 0
    assert saved.weights == pytest.approx(direct.weights, rel=1e-13)


def test_typed_decimals_are_exact(tmp_path):
    (tmp_path / "exact.csv").write_text("X;p\n0;0,14\n1;0.86\n")
    table = read_distribution(tmp_path / "exact.csv", probabilities="p")
    assert (table.tolerance, table.weights.tolist()) == (0, [7, 43])


def test_series_are_paired_by_label():
    x = pd.Series([0, 1] * 10)
    assert counts(read_table({"X": x, "Y": x.sample(frac=1, random_state=0)})) == {(0, 0): 10, (1, 1): 10}
    assert read_table({"X": x, "Y": x[1:]}, missing="drop").dropped == 1
    with pytest.raises(InputError, match="'Z', which has none"):
        read_table({"X": x, "Y": x[::-1], "Z": list(x)})
    with pytest.raises(InputError, match="'Y' repeats one"):
        read_table({"X": x, "Y": pd.concat([x[:10], x[:10]])})


@given(st.data(), st.sampled_from([np.int8, np.uint8, np.bool_, np.int64, ">i4", np.float32, object]))
def test_rows_are_counted_as_by_a_counter(data, dtype):
    cell = st.sampled_from([-128, -1, 0, 1, 127])
    array = np.array(data.draw(st.lists(st.tuples(cell, cell, cell), min_size=1))).astype(dtype)
    expected = Counter(map(tuple, array.tolist()))
    found = counts(read_table(array, columns=["X1", "X2", "X3"]))
    assert list(found.items()) == sorted(expected.items())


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
