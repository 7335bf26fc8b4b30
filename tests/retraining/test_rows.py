import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mixatlas.retraining.new_rows import first_matches

HASHES = st.sampled_from([0, 1, 2, 3, 2**63, 2**64 - 1])


@given(st.lists(HASHES, min_size=1), st.lists(HASHES))
def test_first_matches_agree_with_a_search_of_the_list(before, after):
    found = first_matches(np.array(before, np.uint64), np.array(after, np.uint64))
    assert found.tolist() == [before.index(each) if each in before else -1 for each in after]
