"""Who gets a new queue, in a crowd too large for every plan to make them all."""

from tests.support import truth

from whoknows.app.tasks import plan


def test_past_the_latest_labelers_a_queue_is_replaced_once_it_is_used(
    quiet, make_project, hire, monkeypatch
):
    monkeypatch.setattr(plan, "LATEST", 1)
    project = make_project(200, model_settles=False)
    stored = quiet.store.project(project.id)

    def after_answers_by(*labelers):
        for labeler in labelers:
            (query,) = labeler.queries().queries
            labeler.answer(query, truth(query.item.id))
        quiet.learn(project)
        return [stored.redis.lrange(stored.key("queue", index), 0, -1) for index in range(3)]

    idle, slow, fast = (hire(project, name) for name in ("idle", "slow", "fast"))
    first = after_answers_by(idle, slow, fast)
    second = after_answers_by(slow, fast)
    assert second[0] == first[0]
    assert not set(second[1]) & set(first[1])
    assert len({line.split()[0] for queue in second for line in queue}) == 3 * 8
