import pickle
from dataclasses import FrozenInstanceError, dataclass, field, replace

import pytest

from symgame.core.records import MUCH_USED, record


@record
class Base:
    name: str
    notes: list = field(default_factory=list, compare=False)
    size: int = field(default=1, repr=False)


@record
class Longer(Base):
    more: int = 0


@record
class Alike(Base):
    pass


@dataclass(frozen=True)
class Plain(Base):
    more: int = 0


def test_a_record_is_a_frozen_dataclass():
    one = Base("a", size=2)
    assert repr(one) == "Base(name='a', notes=[])"
    assert replace(one, name="b") == Base("b", [], 2) == pickle.loads(pickle.dumps(Base("b", [], 2)))
    assert one.notes is not Base("a").notes
    with pytest.raises(FrozenInstanceError):
        one.size = 3
    with pytest.raises(TypeError, match="name"):
        Base()


def test_records_are_equal_only_in_their_class_and_all_compared_fields():
    assert len({Base("a"), Base("a", ["note"])}) == 1
    different = [Base("a"), Base("b"), Base("a", size=2), Alike("a"), Longer("a"), Longer("a", more=1), Plain("a")]
    assert [[a == b for b in different].count(True) for a in different] == [1] * len(different)


@pytest.mark.parametrize(("values", "named"), [(("a", [], 1, 2), {}), (("a",), {"name": "b"}), (("a",), {"sise": 2})])
def test_a_value_with_no_field_is_refused(values, named):
    with pytest.raises(TypeError, match="no place"):
        Base(*values, **named)


def test_a_record_that_is_much_used_stays_the_same():
    table = {Longer("a", more=1): "first"}
    made = [Longer("a", more=1) for _ in range(2 * MUCH_USED)]
    assert table[made[-1]] == "first"
    assert made[-1] != Longer("a") and made[-1].notes is not made[-2].notes
