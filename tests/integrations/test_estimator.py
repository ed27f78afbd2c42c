import runpy

import numpy as np
import pytest

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from rulewsd.integrations.estimator import C45Classifier, C45RuleClassifier

ROWS = [["air", 30]] * 6 + [["road", 3]] * 4 + [["road", 40]] * 4 + [["sea", 3]] * 3
LATE = ["no"] * 10 + ["yes"] * 7


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [C45Classifier(), C45RuleClassifier()], ids=repr)
def test_scikit_learns_own_checks_pass(model):
    check_estimator(model)


def test_strings_and_numbers_in_lists_give_readable_rules():
    assert C45Classifier().fit(ROWS, LATE).export_text().splitlines() == [
        "IF x0 = 'road' AND x1 <= 3.0 THEN 'no'  # right 4 of 4",
        "IF x0 IN {'road', 'sea'} THEN 'yes'  # right 7 of 7",
        "OTHERWISE 'no'  # right 6 of 6",
    ]


def test_unseen_and_missing_values_are_decided():
    model = C45Classifier().fit(ROWS, LATE)
    assert model.predict([["rail", 40], ["sea", None]]).tolist() == ["no", "yes"]
    assert model.predict_proba([[np.nan, 40]])[0] == pytest.approx([6 / 17, 11 / 17])


def test_a_data_frame_gives_its_names_and_its_missing_values():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([*ROWS, [None, None]], columns=["route", "kilos"]).convert_dtypes()
    model = C45Classifier().fit(frame, [*LATE, "no"])
    assert "route = 'road' AND kilos <= 3.0" in model.export_text()
    assert model.predict(frame)[:-1].tolist() == LATE


def test_numbers_can_be_declared_nominal():
    model = C45RuleClassifier(nominal=[0]).fit(np.array([[1], [2], [3], [2], [2]] * 4), [1, 0, 1, 0, 0] * 4)
    assert model.export_text().startswith("IF x0 IN {1, 3} THEN 1")
    with pytest.raises(ValueError, match="lacks"):
        clone(model).set_params(nominal=["route"]).fit(ROWS, LATE)


def test_weights_can_turn_the_decision():
    assert C45Classifier().fit([[0]] * 3, [0, 0, 1], sample_weight=[1, 1, 5]).predict([[0]]) == [1]


def test_a_sparse_pipeline_learns_sets_of_columns():
    texts = [f"the {word}" for word in ("loan", "rate", "cash", "river", "mud", "reed")] * 10
    senses = (["money"] * 3 + ["shore"] * 3) * 10
    pipeline = make_pipeline(CountVectorizer(), C45RuleClassifier(max_set=30))
    assert cross_val_score(pipeline, texts, senses).tolist() == [1.0] * 5
    assert pipeline.fit(texts, senses)[-1].export_text().startswith("IF HAS ANY OF {x0, x1, x3} THEN 'money'")


def test_the_example_runs(examples, capsys):
    runpy.run_path(str(examples / "sklearn_table.py"))
    assert "IF x3 <= 0.6 THEN 'setosa'  # right 50 of 50" in capsys.readouterr().out
