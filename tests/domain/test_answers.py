"""The service and `aggregate` take and refuse the same answers."""

import pytest

from whoknows.aggregation.files import aggregate_files
from whoknows.errors import InvalidInput


@pytest.fixture
def both(operator, tmp_path):
    """Writes a file whose last answer has this cell, and gives the two ways to read it."""

    def both(column, cell, labeler="bob"):
        path = tmp_path / "answers.csv"
        rows = f"a,purrs,ann,cat,\nb,barks,{labeler},dog,{cell}\n"
        path.write_text(f"item,text,labeler,label,{column}\n{rows}")
        project = operator.create_project("pets", ["cat", "dog"])
        return project, (lambda: project.import_file(path), lambda: aggregate_files(path))

    return both


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (("confidence", 85), "3: confidence 85 is not from 0 to 1; write 85% as 0.85"),
        (("confidence", -0.1), "3: confidence -0.1 is not from 0 to 1"),
        (("difficulty", 400), "3: difficulty 400 is not from 0 to 1"),
        (("probabilities", '"{""cat"": 30}"'), "3: probability 30 is not from 0 to 1"),
        (("answered_at", "Monday"), "3: answered_at 'Monday' is not an ISO 8601 time"),
        (("confidence", 1, "b" * 201), "at most 200 characters"),
    ],
)
def test_a_wrong_answer_is_refused_everywhere(both, answer, cause):
    project, readers = both(*answer)
    for read in readers:
        with pytest.raises(InvalidInput, match=cause):
            read()
    assert (project.status().items, project.status().answers) == (0, 0)


@pytest.mark.parametrize("confidence", [0, 0.85, 1])
def test_a_confidence_from_0_to_1_is_taken_everywhere(both, confidence):
    project, (imported, aggregated) = both("confidence", confidence)
    imported()
    assert [answer.confidence for answer in project.log()][-1] == confidence
    assert aggregated().indexed.snapshots[0].answers.confidence[-1] == confidence
