"""Tables with words: ordered answers, categories, and the columns that are left out."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import xlclust
from tests.meaning.reports import table_report
from tests.meaning.surveys import AGREEMENT, customers, in_words, ratings, rows_of

RATINGS, SIDES = ratings()
TABLE, GROUPS = customers()
CITIES = np.array(["Oslo", "Bern", "Lima"])


def distances(table, **options):
    return rows_of(xlclust.cluster_table(table, k=2, **options))["Distance to center"]


def save_sheets(path, **tables):
    with pd.ExcelWriter(path) as book:
        for name, table in tables.items():
            table.to_excel(book, sheet_name=name, index=False)
    return path


def variables(result):
    return list(result.tables["Scaled centers"].columns[2:])


@pytest.mark.parametrize(
    "scale",
    [
        AGREEMENT,
        ["Very dissatisfied", "Somewhat dissatisfied", "Neutral", "Somewhat satisfied", "Very satisfied"],
        ["Not at all important", "Slightly important", "Moderately important", "Very important", "Extremely important"],
        ["NEVER", "RARELY", "SOMETIMES", "OFTEN", "ALWAYS"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["Disagree strongly", "Disagree a little", "Neither agree nor disagree", "Agree a little", "Agree strongly"],
        ["1 - Not at all likely", 2, 3, 4, "5 - Extremely likely"],
        [f"{answer} ({number})" for number, answer in enumerate(AGREEMENT, 1)],
        ["Stimme gar nicht zu", "Stimme eher nicht zu", "Teils/teils", "Stimme eher zu", "Stimme voll zu"],
    ],
    ids=lambda scale: scale[0],
)
def test_ordered_answers_cluster_as_their_numbers_do(scale):
    words = xlclust.cluster_table(in_words(RATINGS, scale), k=2)
    np.testing.assert_allclose(rows_of(words)["Distance to center"], distances(RATINGS))
    means = words.tables["Profiles"].set_index("Column").All
    assert means["Question B: mean"] == pytest.approx(RATINGS["Question B"].mean())


def test_an_answer_that_nobody_gave_to_one_question_keeps_its_place():
    table = RATINGS.assign(**{"Question A": RATINGS["Question A"].replace({2: 1})})
    np.testing.assert_allclose(distances(in_words(table)), distances(table))


def test_case_and_spacing_do_not_matter_and_a_non_answer_is_missing():
    table = in_words(RATINGS)
    table.iloc[::2] = table.iloc[::2].map(lambda answer: answer.upper().replace(" ", "  "))
    table.iloc[[3, 4], 1] = ["Don't know", "Agre"]
    expected = RATINGS.astype(float)
    expected.iloc[[3, 4], 1] = np.nan
    np.testing.assert_allclose(distances(table), distances(expected))


def test_the_notes_give_the_scale_and_the_rules_speak_in_its_words():
    result = xlclust.cluster_table(in_words(RATINGS), k=2)
    assert "Strongly disagree = 1, Disagree = 2, Neither agree nor disagree = 3, Agree = 4" in result.notes[0]
    for number, rule, covers in result.tables["Rules"][["Cluster", "Rule", "Covers"]].to_numpy():
        holds = np.ones(len(RATINGS), dtype=bool)
        for condition in rule.replace(" and Q", ", Q").split(", "):
            question, answers = condition.split(" is ")
            ends = answers.removeprefix("from ").replace(" to ", " or ").split(" or ")
            holds &= RATINGS[question].between(AGREEMENT.index(ends[0]) + 1, AGREEMENT.index(ends[-1]) + 1)
        assert holds[rows_of(result).Cluster == number].mean() == pytest.approx(covers)


def test_a_table_of_yes_and_no_is_named_for_what_the_members_said():
    table = (RATINGS > 3).map(lambda said: "Yes" if said else "No")
    result = xlclust.cluster_table(table, k=2)
    assert adjusted_rand_score(SIDES, rows_of(result).Cluster) > 0.9
    for number, name in result.tables["Overview"][["Cluster", "Name"]].to_numpy():
        for phrase in name.split(", "):
            question, answer = phrase.split(" mostly ")
            assert (table[question][rows_of(result).Cluster == number] == answer).mean() > 0.65


def test_one_yes_or_no_among_measures_is_left_out_with_a_note():
    result = xlclust.cluster_table(TABLE.assign(Member=np.where(TABLE.index % 2, "yes", "no")), k=3)
    assert "Member" not in variables(result)
    assert any('at most two values: "Member"' in note for note in result.notes)


def test_categories_are_left_out_with_a_note_unless_named():
    table = TABLE.assign(City=CITIES[GROUPS])
    assert any('no order: "City"' in note for note in xlclust.cluster_table(table, k=3).notes)
    named = xlclust.cluster_table(table, k=3, columns=["City", "Visits"])
    assert variables(named) == ["City: Bern", "City: Lima", "City: Oslo", "Visits"]
    assert named.facts["Variables"] == 2
    for number, name in named.tables["Overview"][["Cluster", "Name"]].to_numpy():
        assert name.startswith(f"City mostly {table.City[rows_of(named).Cluster == number].iloc[0]}")


def test_a_column_of_categories_weighs_as_one_variable():
    table = TABLE.assign(Letter=[chr(65 + number % 9) * 2 for number in range(150)])
    result = xlclust.cluster_table(table, k=3, columns=["Letter", "Visits", "Basket"])
    assert result.tables["K-means summary"].WCSS[0] == pytest.approx(3 * 149)


def test_categories_are_clustered_where_there_is_nothing_else():
    colours = np.array(["red", "blue", "green"])
    table = pd.DataFrame({"ID": np.arange(1, 151), "City": CITIES[GROUPS], "Colour": colours[GROUPS]})
    for each in (table, table.drop(columns="ID")):
        assert adjusted_rand_score(GROUPS, rows_of(xlclust.cluster_table(each, k=3)).Cluster) == 1


def test_a_sheet_of_categories_does_not_displace_one_of_numbers(tmp_path):
    codebook = pd.DataFrame({"Field": [f"Field {number}" for number in range(60)], "Type": ["Text", "Date"] * 30})
    path = save_sheets(tmp_path / "survey.xlsx", Codebook=codebook, Data=TABLE)
    assert xlclust.cluster_table(path, k=3).facts["Rows"] == 150


def test_sheets_are_read_with_the_categories_of_all(tmp_path):
    table = TABLE.assign(City=CITIES[GROUPS])
    path = save_sheets(tmp_path / "two.xlsx", North=table[GROUPS < 2], South=table[GROUPS == 2])
    result = xlclust.cluster_table(path, k=3, columns=["City", "Visits"])
    assert variables(result) == ["City: Bern", "City: Lima", "City: Oslo", "Visits"]
    assert rows_of(result).groupby("City").Cluster.nunique().tolist() == [1, 1, 1]


def test_a_saved_model_reads_words_as_at_the_fit():
    table = in_words(RATINGS).assign(City=CITIES[np.arange(120) % 3])
    first = table_report(table, k=2, columns=list(table))
    agreeing = table[(table["Question A"] == "Agree") & (table.City == "Lima")]
    scored = rows_of(first.updated(agreeing))
    np.testing.assert_allclose(scored["Distance to center"], rows_of(first)["Distance to center"][agreeing.index])


def test_rising_identifiers_are_not_clustered_but_a_sorted_measure_is():
    rising = 6100 + np.cumsum(np.random.default_rng(0).integers(1, 9, 150))
    for heading, is_clustered in (("Panelist", False), ("Revenue", True)):
        table = pd.concat([pd.Series(rising, name=heading), TABLE.drop(columns="Customer")], axis=1)
        assert (heading in variables(xlclust.cluster_table(table, k=3))) == is_clustered


def test_a_code_with_few_values_is_not_said_to_identify_rows():
    notes = xlclust.cluster_table(TABLE.assign(Channel=1 + TABLE.index % 2), k=3).notes
    assert notes[0].startswith('Not clustered, as codes for a few categories: "Channel".')


def test_a_column_of_error_values_is_named():
    notes = xlclust.cluster_table(TABLE.assign(Margin="#DIV/0!"), k=3).notes
    assert any("only error values" in note and '"Margin"' in note for note in notes)


def test_profiles_give_a_share_of_the_total_only_for_amounts():
    random = np.random.default_rng(0)
    table = TABLE.assign(
        Year_Birth=random.integers(1950, 2000, 150),
        Stars=random.integers(1, 6, 150),
        Spend=random.lognormal(5, 1, 150),
        Joined=pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 10, 150), "D"),
    )
    labels = list(xlclust.cluster_table(table, k=3, columns=["Visits", "Basket"]).tables["Profiles"].Column)
    assert {"Year_Birth: mean", "Stars: mean", "Spend: share of the total"} <= set(labels)
    assert not {"Year_Birth: share of the total", "Stars: share of the total"} & set(labels)
    assert not [label for label in labels if label.startswith("Joined")]


def test_four_points_beside_seven_keep_their_own_steps():
    seven = [
        "Strongly disagree",
        "Disagree",
        "Somewhat disagree",
        "Neutral",
        "Somewhat agree",
        "Agree",
        "Strongly agree",
    ]
    numbers = pd.DataFrame({"Seven": np.arange(120) % 7 + 1, "Four": np.arange(120) % 4 + 1})
    words = pd.concat([in_words(numbers.Seven, seven), in_words(numbers.Four, [*seven[:2], *seven[-2:]])], axis=1)
    np.testing.assert_allclose(distances(words), distances(numbers))


@pytest.mark.parametrize(
    "bands",
    [
        ["Under 18", "18-24", "25-34", "35 to 64", "65+"],
        ["Less than $20,000", "$20,000 - $39,999", "$40,000 - $99,999", "$100,000 - $149,999", "$150,000 or more"],
        ["Never", "1-2 times", "3-5 times", "6-10 times", "More than 10 times"],
        [1, 2, 3, 4, "5+"],
        [1, 2, 3, 4, "More than 4"],
    ],
    ids=str,
)
def test_bands_of_numbers_are_in_their_order(bands):
    np.testing.assert_allclose(distances(in_words(RATINGS, bands)), distances(RATINGS))


def test_a_kind_that_the_model_has_not_seen_is_marked():
    table = TABLE.assign(City=CITIES[GROUPS])
    saved = table_report(table, k=3, columns=["City", "Visits", "Basket"])
    (note,) = rows_of(saved.updated(table[:1].assign(City="Kyiv"))).Note
    assert note.startswith('Estimated: City (cell F2 holds "Kyiv"')


def test_a_table_sorted_by_a_measure_in_its_first_column_keeps_it():
    incomes = np.unique(np.random.default_rng(0).lognormal(10.5, 0.4, 150).round())
    table = pd.concat([pd.Series(incomes, name="Wage"), TABLE.drop(columns="Customer")], axis=1)
    assert "Wage" in variables(xlclust.cluster_table(table, k=3))


def test_long_codes_and_a_survey_tools_records_are_not_clustered():
    random = np.random.default_rng(0)
    table = RATINGS.assign(Mobile=random.integers(7 * 10**9, 8 * 10**9, 120), Progress=random.integers(80, 101, 120))
    table = table.assign(LocationLatitude=random.normal(50, 3, 120), LocationLongitude=random.normal(5, 3, 120))
    assert variables(xlclust.cluster_table(table, k=2)) == list(RATINGS)


def test_a_tick_box_is_named_in_a_note_and_is_one_or_zero_if_asked_for():
    ticked = RATINGS["Question A"] > 3
    table = RATINGS.assign(Newsletter=np.where(ticked, "Send it to me", None))
    assert any('"Newsletter"' in note for note in xlclust.cluster_table(table, k=2).notes)
    as_numbers = RATINGS.assign(Newsletter=ticked.astype(int))
    np.testing.assert_allclose(distances(table, columns=list(table)), distances(as_numbers, columns=list(table)))
