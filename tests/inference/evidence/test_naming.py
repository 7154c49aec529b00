import factored as ff
from factored.inference.evidence.naming import Namer


def test_an_event_is_named_after_the_variables_under_discussion():
    language = ff.Database({"A": [0, 1, 2]}, {"B": "int(A > 0)"}).language.whole
    assert (Namer(language).event(0b110), Namer(language, (0,)).event(0b110)) == ("B=1", "A≠0")


def test_every_event_has_a_description_that_means_it():
    db = ff.Database({"A": [0, 1, 2], "B": [0, 1]})
    names = Namer(db.language.whole)
    for event in range(1, 63):
        expression = names.event(event).replace("=", "==").replace("≠", "!=").replace(",", " and")
        described = ff.Database({"A": [0, 1, 2], "B": [0, 1]}, where=expression).outcomes
        assert described == tuple(outcome for n, outcome in enumerate(db.outcomes) if event >> n & 1)
