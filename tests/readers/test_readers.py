"""Files as their writers really produce them."""

import csv
import io
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pmlexact.core.profile import Profile
from pmlexact.readers import read_counts, read_fingerprint, read_sample
from pmlexact.readers.grid import MAX_FILE_BYTES, MAX_ROWS
from pmlexact.support.errors import InputError, LimitError


def read(reader, text, **options):
    return reader(io.BytesIO(text.encode()), **options).counts


def message(reader, text, **options):
    with pytest.raises(InputError) as error:
        read(reader, text, **options)
    return str(error.value)


FINGERPRINTS = {
    "tabs": "1\t3\n2\t1\n4\t2\n",
    "spaces": "1 3\n2 1\n4 2",
    "commas": "1,3\n2,1\n4,2\n",
    "semicolons": "1;3\n2;1\n4;2\n",
    "aligned": "  j   n_j\n  1     3\n  2     1\n  4     2\n",
    "header j n_j": "j n_j\n1 3\n2 1\n4 2\n",
    "header index,frequency": "index,frequency\n1,3\n2,1\n4,2\n",
    "header of several words": "times seen  number of species\n1 3\n2 1\n4 2\n",
    "header in the other order": "n_j,j\n3,1\n1,2\n2,4\n",
    "R write.csv": '"","j","n_j"\n"1",1,3\n"2",2,1\n"3",4,2\n',
    "R write.csv of a table": '"","Var1","Freq"\n"1","1",3\n"2","2",1\n"3","4",2\n',
    "R write.csv, own names": '"","seen","rabbits"\n"1",1,3\n"2",2,1\n"3",4,2\n',
    "R write.csv2": '"";"j";"n_j"\n"1";1;3,0\n"2";2;1,0\n"3";4;2,0\n',
    "R write.table": '"j" "n_j"\n"1" 1 3\n"2" 2 1\n"3" 4 2\n',
    "R write.table, tabs": "j\tn_j\n1\t1\t3\n2\t2\t1\n3\t4\t2\n",
    "pandas index as j": ",count\n1,3\n4,2\n2,1\n",
    "pandas value_counts twice": "count,count\n1,3.0\n4,2.0\n2,1.0\n",
    "pandas frame": ",j,n\n0,1,3\n1,2,1\n2,4,2\n",
    "numpy savetxt": "# j n_j\n1.000e+00 3.000e+00\n2.000e+00 1.000e+00\n4.000e+00 2.000e+00\n",
    "BOM, CRLF, blank lines": "\ufeffj,n_j\r\n\r\n1,3\r\n2,1\r\n\r\n4,2\r\n\r\n",
    "BOM without a header": "\ufeff1,3\n2,1\n4,2\n",
    "title": "Spiders, plot 8\n\nj,n_j\n1,3\n2,1\n4,2\n",
    "title with a number": "Table 1\nj n_j\n1 3\n2 1\n4 2\n",
    "title with a year": "Survey 2010\nj n_j\n1 3\n2 1\n4 2\n",
    "spreadsheet margins": ",Survey,,\n,,,\n,j,n_j,\n,1,3,\n,2,1,\n,4,2,\n,,,\n",
    "zero rows": "0 0\n1 3\n2 1\n3 0\n4 2\n9 0\n",
    "markdown": "| j | n_j |\n|---|---|\n| 1 | 3 |\n| 2 | 1 |\n| 4 | 2 |\n",
}


@pytest.mark.parametrize("form", FINGERPRINTS)
def test_fingerprint_forms(form):
    assert read(read_fingerprint, FINGERPRINTS[form]) == (4, 4, 2, 1, 1, 1)


COUNTS = {
    "bare": "4\n2\n1\n",
    "one row": "4, 2, 1\n",
    "one row, spaces": "1 2 4",
    "one row below labels": "oak,pine,ash\n4,2,1\n",
    "header": "count\n4\n2\n1\n",
    "labels": "oak,4\npine,2\nash,1\n",
    "labels last": "4\toak\n2\tpine\n1\tash\n",
    "labels with spaces": "species count\nred oak 4\nScots pine 2\nash 1\n",
    "labels with commas": '"oak, red",4\n"pine, Scots",2\nash,1\n',
    "labels with commas, tabs": "oak, red\t4\npine, Scots\t2\nash\t1\n",
    "labels lined up by tabs": "oak\t\t4\nScots pine\t2\nash\t\t1\n",
    "labels that are quotes": '"\t4\nthe\t2\n"a\t1\n',
    "labels that look missing": "NA,4\nnull,2\n007,1\n7,0\n",
    "labels 007 and 7": "007,4\n7,2\n8,1\n",
    "label total in a word list": "the,4\ntotal,2\nof,1\n",
    "hashtags": "#a,4\n# b,2\n#c,1\n",
    "zeros": "a,4\nb,0\nc,2\nd,0\ne,1\n",
    "R write.csv": '"","x","Freq"\n"1","oak",4\n"2","pine",2\n"3","ash",1\n',
    "R write.csv, numeric labels": '"","Var1","Freq"\n"1","10",4\n"2","20",2\n"3","30",1\n',
    "R write.csv of a vector": '"","x"\n"1",4\n"2",2\n"3",1\n',
    "R write.table": '"tree" "Freq"\n"1" "red oak" 4\n"2" "pine" 2\n"3" "ash" 1\n',
    "R write.table of a vector": '"x"\n"1" 4\n"2" 2\n"3" 1\n',
    "pandas": "tree,count\noak,4.0\npine,2.0\nash,1.0\n",
    "pandas, numeric labels": "die,count\n6,4\n3,2\n1,1\n",
    "pandas 1": ",0\noak,4\npine,2\nash,1\n",
    "pandas, unnamed column": "0,count\noak,4\npine,2\nash,1\n",
    "spellings": "a,4e0\nb,+2\nc,0.1e+01\n",
    "three decimals": "4.000\n2.000\n1.000\n",
    "uniq -c": "      4 red oak\n      2 pine, Scots\n      1 route 66\n",
    "uniq -c of numbers": "      4 1\n      2 2\n      1 3\n",
    "uniq -c on BSD": "   4 1\n   2 2\n   1 3\n",
    "uniq -c, trimmed": "4 red oak\n2 pine\n1 route 66\n",
    "shares beside": "species,count,share\noak,4,0.57\npine,2,0.29\nash,1,0.14\n",
    "notes, no labels": "count,notes\n4,checked\n2,checked\n1,checked\n",
    "title like a row": "Plot 3\n\nspecies count\noak 4\npine 2\nash 1\n",
    "notes on two lines": 'tree,count,note\noak,4,"old\ngrowth"\npine,2,\nash,1,\n',
    "title": "Trees of the north plot\r\n\r\ntree;count\r\noak;4\r\npine;2\r\nash;1\r\n",
    "comments": "# counted in 2020\n# by hand\noak 4\npine 2\nash 1\n",
}


@pytest.mark.parametrize("form", COUNTS)
def test_count_forms(form):
    assert read(read_counts, COUNTS[form]) == (4, 2, 1)


SAMPLES = {
    "lines": ("a\nb\na\nc\n", {}),
    "one row": ("1 1 2 3\n", {}),
    "one row of words": ("the cat the dog\n", {}),
    "one row, commas": ("a,b,a,c", {}),
    "labels with spaces": ("red oak\nred pine\nred oak\nwhite oak\n", {}),
    "labels with numbers": ("type 1\ntype 2\ntype 1\ntype 3\n", {}),
    "labels that look missing": ("NA\n007\nNA\n7\n", {}),
    "labels null and NA": ("null\nNA\nnan\nNA\n", {}),
    "BOM, CRLF, blanks, padding": ("\ufeffa\r\n\r\nb \r\n a\r\nc\r\n", {}),
    "composed and decomposed": ("caf\u00e9\ncafe\u0301\nb\nc\n", {}),
    "no-break space": ("red oak\nred\u00a0oak\nb\nc\n", {}),
    "stray quotes": ('"\na\n"\nb\n', {}),
    "some quoted": ('"a"\nb\na\nc\n', {}),
    "R write.csv": ('"","x"\n"1","a"\n"2","b"\n"3","a"\n"4","c"\n', {}),
    "R write.table": ('"x"\n"1" "a b"\n"2" "b"\n"3" "a b"\n"4" "c"\n', {}),
    "pandas": (",0\n0,a\n1,b\n2,a\n3,c\n", {}),
    "named column": ("plot,tree\n1,a\n1,b\n2,a\n2,c\n", {"column": "tree"}),
    "named column, title": ("Trees\n\nplot;tree\n1;a\n1;b\n2;a\n2;c\n", {"column": "Tree"}),
    "named column, spaces": ("plot tree\nx a\nx b\ny a\ny c\n", {"column": "tree"}),
    "named only column": ("tree\nred oak\nred fir\nred oak\nash\n", {"column": "tree"}),
    "position below a header": ("plot,tree\n1,a\n1,b\n2,a\n2,c\n", {"column": 2}),
    "position, no header": ("x,a\nx,b\ny,a\ny,c\n", {"column": 2}),
    "whole lines": ("Li, A\nLi, B\nLi, A\nWu, A\n", {"column": 0}),
    "header": ("tree\na\nb\na\nc\n", {"header": True}),
    "no header": ("word\na\na\nc\n", {"header": False}),
}


@pytest.mark.parametrize("form", SAMPLES)
def test_sample_forms(form):
    text, options = SAMPLES[form]
    assert read(read_sample, text, **options) == (2, 1, 1)


def test_one_labelled_row_is_no_header():
    assert read(read_counts, "oak,4\n") == (4,)
    assert read(read_fingerprint, "3,2\n") == (3, 3)


@pytest.mark.parametrize("spelling", ["1e+03", "1000.0", '"1,000"', "1 000", "1'000"])
def test_whole_numbers_however_spelt(spelling):
    assert read(read_counts, f"oak,{spelling}\npine,2\n") == (1000, 2)


def test_r_spelling_of_one_hundred_thousand():
    assert read(read_counts, '"","x"\n"1",1e+05\n"2",2\n') == (100_000, 2)


def test_uniq_twice_offers_the_order():
    text = "      3 1\n      1 2\n      2 4\n"
    assert "--column 1" in message(read_fingerprint, text)
    assert read(read_fingerprint, text, column=1) == (4, 4, 2, 1, 1, 1)
    assert read(read_fingerprint, text, column=2) == (3, 2, 2, 2, 2, 1, 1)


def test_several_count_columns_are_listed_and_never_pooled():
    text = "species,north,south\noak,4,1\npine,2,0\n"
    assert all(word in message(read_counts, text) for word in ("north", "south", "--column"))
    assert read(read_counts, text, column="north") == (4, 2)
    assert read(read_counts, text, column=3) == (1,)
    text = "j,north,south\n1,2,1\n3,1,0\n"
    assert all(word in message(read_fingerprint, text) for word in ("north", "south", "--column"))
    assert read(read_fingerprint, text, column="north") == (3, 1, 1)


def test_a_year_as_heading_is_not_counted():
    text = "species,2020\noak,4\npine,2\n"
    assert "--header" in message(read_counts, text)
    assert read(read_counts, text, header=True) == read(read_counts, text, column=2020) == (4, 2)
    assert read(read_counts, "word,3\noak,4\n", header=False) == (4, 3)


@pytest.mark.parametrize(
    ("reader", "text", "expected"),
    [
        (read_fingerprint, "0 3\n1 2\n", ["line 1", "seen 0 times"]),
        (read_fingerprint, "j n_j\n1 4\n2 2\n3+ 1\n", ["line 4", "pools", "3+"]),
        (read_fingerprint, "1 4\n2 2\n3 or more 1\n", ["line 3", "pools"]),
        (read_fingerprint, "1,4\n>1,2\n", ["line 2", "pools"]),
        (read_fingerprint, "1,4\n2,2\nTotal,6\n", ["line 3", "total"]),
        (read_fingerprint, "1 4\ntotal 4\n", ["line 2", "total"]),
        (read_fingerprint, "1,4\n2,2\n,6\n", ["line 3", "total"]),
        (read_fingerprint, "3 1\n1 4\n1 2\n", ["lines 2 and 3", "--column 1"]),
        (read_fingerprint, "0 0\n", ["no observations"]),
        (read_fingerprint, ",north,south\n1,12,9\n2,4,3\n", ["row names"]),
        (read_counts, "oak,4\npine,2\nTotal,6\n", ["line 3", "total"]),
        (read_counts, "oak,4\npine,2\n,6\n", ["line 3", "total"]),
        (read_counts, "oak,4\npine,2\nAll,6\n", ["line 3", "total"]),
        (read_counts, "4\n2\nTotal 6\n", ["line 3", "Total"]),
        (read_counts, "oak,pine,total\n4,2,6\n", ["total"]),
        (read_counts, "0.5,0.25,0.25\n", ["0.5", "whole"]),
        (read_counts, "a,28.999999999999996\nb,2\n", ["line 1", "28.999999999999996"]),
        (read_counts, "a,3\nb,-2\n", ["line 2", "-2", "negative"]),
        (read_counts, "a,NA\nb,2\nc,1\n", ["line 1", "NA"]),
        (read_counts, "a,3\nb,many\nc,1\n", ["line 2", "many"]),
        (read_counts, "tree,stems\na,\nb,2\n", ["line 2", "missing"]),
        (read_counts, "a,1.000\nb,2\n", ["line 1", "1.000", "thousands"]),
        (read_counts, "count\nabout 9\n2\n", ["line 2", "about 9"]),
        (read_counts, "ash,1\nspecies,count\nyew,2\n", ["line 2", "count"]),
        (read_sample, '"tree"\n"a"\n"a"\n', ["line 1", "--header"]),
        (read_counts, "a;1.000\nb;2\n", ["line 1", "1.000", "thousands"]),
        (read_counts, "a\t1,234\nb\t2\n", ["line 1", "1,234", "thousands"]),
        (read_counts, "a,1e999999999\n", ["line 1", "limit"]),
        (read_counts, "a,3\nb,2\na,1\n", ["lines 1 and 3", "'a'"]),
        (read_counts, "plot,tree,n\nx,a,3\nx,b,2\ny,a,1\n", ["'a'", "lines 2 and 4"]),
        (read_counts, "      2 a\n      1 b\n      1 a\n", ["sort"]),
        (read_counts, "      2 \n      1 b\n", ["line 1", "blank lines"]),
        (read_counts, "a,3\nb,2,7\nc,1\n", ["line 2", "fields is 3"]),
        (read_counts, 'a,3\n"b,2\nc,1\nd",1\n', ["line 2", "quote"]),
        (read_counts, "1,4\n2,3\n", ["--column"]),
        (read_counts, "a,0\nb,0\n", ["no observations"]),
        (read_counts, "species,count\n", ["no observations"]),
        (read_counts, "", ["no observations"]),
        (read_sample, " \n\n", ["no observations"]),
        (read_sample, "species\noak\noak\n", ["line 1", "--header"]),
        (read_sample, "My trees\n\nspecies\noak\noak\n", ["line 3", "--header"]),
        (read_sample, "roll\n6\n6\n1\n", ["line 1", "--header"]),
        (read_sample, '"x"\n"a"\n"a"\n', ["line 1", "--header"]),
        (read_sample, "plot,tree\n1,a\n1,b\n", ["'plot', 'tree'", "--column"]),
        (read_sample, "      4 oak\n      2 pine\n", ["--column"]),
        (read_sample, "oak 4\npine 2\n", ["--column"]),
        (read_sample, ",tree\n0,a\n1,\n2,a\n", ["line 3", "no observation"]),
    ],
)
def test_message_names_the_cause(reader, text, expected):
    found = message(reader, text)
    assert all(part in found for part in expected), found


@pytest.mark.parametrize("reader", [read_sample, read_counts, read_fingerprint])
def test_unknown_column_is_refused(reader):
    assert "'j', 'n_j'" in message(reader, "j,n_j\n1,2\n3,1\n", column="nope")


def test_paths_and_text_streams(tmp_path):
    path = tmp_path / "trees.csv"
    path.write_text("oak,4\npine,2\n")
    expected = Profile.from_counts([4, 2])
    assert read_counts(path) == read_counts(str(path)) == expected
    assert read_counts(io.StringIO("\ufeff4\r\n2\r\n")) == expected


def test_a_text_stream_in_the_wrong_encoding_is_named():
    with pytest.raises(InputError, match="binary mode"):
        read_counts(io.TextIOWrapper(io.BytesIO(b"ch\xeane,4\n"), "utf-8"))


def test_files_past_the_limits_are_refused():
    with pytest.raises(LimitError, match="MB"):
        read(read_sample, "a\n" * (MAX_FILE_BYTES // 2 + 1))
    with pytest.raises(LimitError, match="symbols"):
        read(read_sample, "\n".join(map(str, range(MAX_ROWS + 1))))
    with pytest.raises(LimitError, match="lines"):
        read(read_counts, "1\n" * (MAX_ROWS + 1))


LABELS = st.text("ab ,;\"'07\u00e9", min_size=1, max_size=6).map(lambda text: f"s{text}s")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.dictionaries(LABELS, st.integers(1, 50), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    st.booleans(),
)
def test_whatever_the_csv_module_writes_is_read_back(tally, delimiter, quoting, header):
    def written(names, rows):
        stream = io.StringIO()
        writer = csv.writer(stream, delimiter=delimiter, quoting=quoting)
        writer.writerows([names, *rows] if names else rows)
        return stream.getvalue()

    expected = tuple(sorted(tally.values(), reverse=True))
    assert read(read_counts, written(header and ["tree", "stems"], tally.items())) == expected
    rows = Counter(tally.values()).items()
    assert read(read_fingerprint, written(header and ["seen", "trees"], rows)) == expected
    rows = enumerate(Counter(tally).elements())
    assert read(read_sample, written(["row", "tree"], rows), column="tree") == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.text('0012,,;\t \n\n\n"#.+-eja[]{:', max_size=24),
    st.sampled_from([read_sample, read_counts, read_fingerprint]),
    st.sampled_from([None, "0", "1", "2", "j"]),
    st.sampled_from([None, True, False]),
    st.sampled_from([None, None, "1", "a", "all"]),
)
def test_any_text_gives_a_profile_or_a_message(text, reader, column, header, row):
    try:
        counts = read(reader, text, column=column, header=header, row=row)
    except InputError as error:
        assert str(error)
    else:
        assert min(counts) >= 1
