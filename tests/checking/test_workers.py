from symgame.checking.workers import CALLS_A_WORKER, Call, end_workers, run_tasks


def task(name, seconds=60):
    return (yield Call(f"tests.checking.tasks:{name}", (), seconds))


def test_a_call_that_hangs_or_crashes_keeps_what_it_said_and_costs_no_other():
    replies = list(run_tasks([task("stuck", 0.5), task("crash"), task("noisy"), task("missing")], 2))
    assert [reply.values for reply in replies] == [["so far"], ["so far"], ["clean"], []]
    assert "time limit" in replies[0].trouble and "died" in replies[1].trouble and "missing" in replies[3].trouble
    assert replies[2].trouble == ""


def test_a_worker_is_replaced_after_many_calls():
    end_workers()
    replies = list(run_tasks((task("process_id") for _ in range(CALLS_A_WORKER + 1)), 1))
    assert replies[0].values == replies[-2].values != replies[-1].values


def test_workers_are_reused_between_runs():
    end_workers()
    first, second = (next(iter(list(run_tasks([task("process_id")], 1)))) for _ in range(2))
    assert first.values == second.values
