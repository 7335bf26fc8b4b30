import asyncio

from mixatlas_server.web import queue


def test_quick_requests_run_two_at_a_time_and_slow_ones_hold_nobody_up(monkeypatch):
    monkeypatch.setattr(queue, "_places", asyncio.Semaphore(2))
    running, crowds = set(), []

    async def request(name, wait):
        async with queue.in_order():
            running.add(name)
            crowds.append(len(running))
            await wait()
            running.remove(name)

    async def crowd(size, wait):
        crowds.clear()
        await asyncio.wait_for(asyncio.gather(*(request(name, wait) for name in range(size))), 20)
        return max(crowds)

    async def main():
        assert await crowd(5, asyncio.Barrier(5).wait) == 5  # None ends until all have begun.
        monkeypatch.setattr(queue, "_QUICK_SECONDS", 60)
        assert await crowd(9, lambda: asyncio.sleep(0)) == 2

    asyncio.run(main())
