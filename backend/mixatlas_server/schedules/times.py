"""When a cron expression is due."""

from datetime import UTC, datetime
from functools import cache
from itertools import islice
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from mixatlas.errors import MixatlasError

_zones = cache(available_timezones)


def next_times(cron: str | None, timezone: str, after: datetime, count: int) -> list[datetime]:
    """Return the next instants, in UTC; none without an expression.

    A time of day that the clocks skip is due when they have jumped, and one that they repeat is
    due only the first time.
    """
    if timezone not in _zones():
        raise MixatlasError(f"There is no time zone {timezone!r}; name one like 'Europe/Paris'.")
    if cron is None:
        return []
    try:
        if len(cron.split()) != 5:
            raise CronSimError("It needs five fields: minute, hour, day, month and weekday")
        local = CronSim(cron, after.astimezone(ZoneInfo(timezone)))
        instants = (time.astimezone(UTC) for time in local)
        # In the hour that repeats when summer time ends, CronSim may give a time that has already
        # passed.
        times = list(islice((instant for instant in instants if instant > after), count))
    except (CronSimError, ValueError) as error:
        raise MixatlasError(f"{cron!r} is not a cron expression. {error}.") from None
    if not times:
        raise MixatlasError(f"{cron!r} would never be due.")
    return times
