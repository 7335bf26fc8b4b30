from mixatlas_server.caching import MiB, cached_by_size


def test_a_cache_is_bounded_by_size_yet_keeps_one_huge_result_beside_small_ones():
    loads = []

    @cached_by_size(100 * MiB, lambda megabytes: megabytes * MiB)
    def load(megabytes):
        loads.append(megabytes)
        return megabytes

    for megabytes in (500, 1, 2, 500, 1, 60, 500):
        assert load(megabytes) == megabytes
    assert loads == [500, 1, 2, 60, 500]
